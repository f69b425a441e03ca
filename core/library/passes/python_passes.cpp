// module_pass, function_pass and dataflowblock_pass, on a function or on a class.

#include "core/library/passes/python_passes.h"

#include "core/builder/rewriter.h"
#include "core/ir/module_walk.h"
#include "core/library/bindings.h"
#include "core/library/nodes/parts.h"

namespace relax::library {
namespace {

using Level = PythonPass::Level;

constexpr std::array<std::string_view, 3> method_names{"transform_module", "transform_function",
                                                       "transform_dataflowblock"};

class BlockReplacer : public Rewriter {
 public:
  BlockReplacer(Host& host, FunctionRef<Value(const Value&)> transform)
      : host_(host), transform_(transform) {}

 private:
  void rewrite_block(const BindingBlock& block) override {
    if (!block.is_dataflow) return Rewriter::rewrite_block(block);
    const Value given = transform_(block);
    emit_given(host_, *this, given.expect<BindingBlock>("the new block, or the old one"));
  }

  Host& host_;
  FunctionRef<Value(const Value&)> transform_;
};

std::optional<SourceRange> place_of(const Value& function) {
  const auto* method = function.as<python::BoundMethod>();
  const auto* defined = (method ? method->function : function).as<python::Function>();
  return defined ? std::optional(defined->def.range) : std::nullopt;
}

// Instances of the class become passes.
Value pass_class(Host& host, python::Class& type, Level level, const Pass& model) {
  const std::string_view method = method_names.at(static_cast<size_t>(level));
  if (!type.definition || !type.find(method)) fail(type.name(), " needs the method ", method);
  const Value own_init = *type.find("__init__");
  const auto init = [&host, own_init, level, model, method](Arguments& a) {
    auto& self = a.required("self").expect<python::Instance>("an instance");
    Arguments rest = a.remaining();
    auto* state = make_object<PassInstance>();
    state->positional = rest.positional;
    state->keywords = rest.keywords;
    rest.set_self(&self);
    host.call(own_init, rest);
    if (!self.state.is_none() && !self.state.as<PassInstance>())
      unsupported("a class that is both a pass and a mutator is not supported");
    Pass pass = model;
    pass.transform = PythonPass{&host, level, host.attribute(&self, method)};
    state->pass = make_object<PassObject>(std::move(pass));
    state->first_attributes = self.attributes.entries();
    self.state = state;
    return Value();
  };
  type.attributes.set("__init__", python::method(init, {own_init}));
  python::Class& base = host.native_class("tvm.transform.Pass");
  if (!type.derives_from(base)) type.order.insert(type.order.end() - 1, &base);
  return &type;
}

template <Level level>
Value decorator(Arguments& a) {
  Host& host = Host::of(a);
  const auto function = a.optional("pass_func");
  const auto opt_level = a.optional("opt_level");
  if (!opt_level) fail(a.callee, " needs an opt_level, such as opt_level=0");
  Pass model{.name = std::string(a.get("name", "").to_text()), .opt_level = opt_level->to_int()};
  model.required = strings_in(a.get("required", {}));
  a.optional("traceable");
  const auto decorate = [&host, model](const Value& given) -> Value {
    if (given.unknown()) return given;
    Pass pass = model;
    if (pass.name.empty()) pass.name = host.attribute(given, "__name__").to_text();
    if (auto* type = given.as<python::Class>()) return pass_class(host, *type, level, pass);
    if (!host.is_callable(given)) given.fail_expecting("a function or a class");
    pass.transform = PythonPass{&host, level, given};
    return script::new_object<PassObject>(std::move(pass));
  };
  if (function) return decorate(*function);
  return python::closure(
      [decorate](Arguments& inner) { return decorate(inner.required("pass_func")); });
}

constexpr Member decorators[] = {
    {"module_pass", decorator<Level::Module>},
    {"function_pass", decorator<Level::Function>},
    {"dataflowblock_pass", decorator<Level::DataflowBlock>},
};

constexpr python::Namespace namespaces[] = {
    python::module("tvm.transform", decorators),
    python::alias("tvm.transform.ModulePass", "tvm.transform.Pass"),
    python::alias("tvm.transform.FunctionPass", "tvm.transform.Pass"),
};

}  // namespace

python::Namespaces python_passes() { return namespaces; }

const PassObject* pass_object_in(const Value& value) {
  const auto* instance = value.as<python::Instance>();
  const auto* state = instance ? instance->state.as<PassInstance>() : nullptr;
  return state ? state->pass : script::object_in<PassObject>(value);
}

Module PythonPass::operator()(const Module& module, PassContext& context) const {
  const auto nested = host->deeper(6000);
  const Stage& running = *host->history.running_on();
  const auto* whole = std::get_if<Module>(&running.state);
  ModuleObject& given = whole && is_same_module(*whole, module)
                            ? *make_object<ModuleObject>(running)
                            : *make_object<ModuleObject>(module, "IRModule", host->place);
  const Value ctx = pass_context_value(context.options);
  const auto run = [&](Values arguments) {
    Value result = host->call_for_pass(function, std::move(arguments));
    result.range = place_of(function);
    return result;
  };
  if (level == Level::Module) {
    const Value result = run({&given, ctx});
    auto& object = result.expect<ModuleObject>("this pass to return a module");
    if (const Stage* stage = host->modules.nearest_stage(object)) host->history.reach(*stage);
    return object.module();
  }
  host->modules.take_from(given);
  const auto transform = [&](const Value& part) { return run({part, &given, ctx}); };
  const Module rewritten = map_functions(module, [&](const Function* old) {
    return level == Level::Function
               ? expect_node<Function>(transform(old), "this pass to return a Relax function")
               : BlockReplacer(*host, transform).rewrite_function(old);
  });
  // The pass may have added functions to the module that it was given.
  Module result = given.module();
  for (const auto& [name, updated] : relax_functions(rewritten)) result.set(name, updated);
  return result;
}

Value Host::call_for_pass(const Value& function, Values arguments) {
  const ScopedValue no_builder(python_builder, nullptr);
  const ScopedValue no_current(block_builder, nullptr);
  try {
    return python::known(call(function, std::move(arguments)));
  } catch (const python::NeedsUnknown& error) {
    throw Diagnostic(error);
  }
}

}  // namespace relax::library
