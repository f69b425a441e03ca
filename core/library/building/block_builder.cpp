#include "core/library/building/block_builder.h"

#include "core/analysis/well_formed.h"
#include "core/builder/subtyping.h"
#include "core/ir/spelling.h"
#include "core/library/bindings.h"
#include "core/library/error_of.h"
#include "core/library/nodes/parts.h"
#include "core/passes/form/form.h"

namespace relax::library {
namespace {

// Inside a pass, what is emitted stems from the binding that is being rewritten.
ScopedValue<Origins> placed(Host& host, Builder& builder) {
  return {builder.origins, builder.origins.empty() ? host.origins_here() : builder.origins};
}

std::optional<List<const Var*>> params_in(const std::optional<Value>& given) {
  if (!given) return std::nullopt;
  return List<const Var*>::of_each(given->to_items(), var_in);
}

// What `with` is given: a function, or else a dataflow block.
struct Section final : python::Object {
  Section(BlockBuilder& owner, std::optional<BlockBuilder::Heading> heading)
      : owner(owner), heading(heading) {}
  std::string_view class_name() const override { return "tvm.relax.BlockBuilderScope"; }
  void for_each_part(FunctionRef<void(const Value&)> visit) const override { visit(&owner); }

  // Unless the owner has been lost.
  Builder& builder() const { return Value(&owner).expect<BlockBuilder>("a BlockBuilder").builder; }

  BlockBuilder& owner;
  std::optional<BlockBuilder::Heading> heading;
};

BlockBuilder& self(Arguments& a) { return a.self<BlockBuilder>(); }

void require_function(const Builder& builder) {
  if (!builder.is_in_scope()) fail("this must stand inside `with builder.function(...)`");
}

Value function(Arguments& a) {
  BlockBuilder::Heading heading{a.required("name").to_string(), params_in(a.optional("params"))};
  heading.attrs = a.get("attrs", {}).to<Attrs>();
  heading.is_pure = a.get("pure", true).to_bool();
  heading.is_private = a.get("private", false).to_bool();
  return make_object<Section>(self(a), heading);
}

Value enter(Arguments& a) {
  const Section& section = a.self<Section>();
  Builder& builder = section.builder();
  if (section.heading) {
    section.owner.begin_function(Host::of(a), *section.heading);
  } else {
    require_function(builder);
    builder.begin_block(true);
  }
  return {};
}

Value leave(Arguments& a) {
  const Section& section = a.self<Section>();
  const bool has_failed = !a.get("type", {}).is_none();
  a.ignore_rest();
  Builder& builder = section.builder();
  if (!section.heading) {
    if (builder.is_in_scope()) builder.begin_block(false);
    return {};
  }
  // The error that is on its way is the one to tell.
  const auto error = error_of({}, [&] { section.owner.leave_function(Host::of(a)); });
  if (error && !has_failed) throw Diagnostic(*error);
  return {};
}

std::string_view name_hint(Arguments& a) { return a.get("name_hint", "").to_text(); }

Value emit(Arguments& a) {
  const Expr value = a.required("expr").to<Expr>();
  return self(a).emit(Host::of(a), value, name_hint(a));
}

Value emit_output(Arguments& a) {
  const Expr value = a.required("output").to<Expr>();
  return self(a).emit_output(Host::of(a), value, name_hint(a));
}

Value match_cast(Arguments& a) {
  const Expr value = a.required("value").to<Expr>();
  const auto* cast = a.required("struct_info").to<StructInfo>();
  return self(a).match_cast(Host::of(a), value, cast, name_hint(a));
}

Value emit_func_output(Arguments& a) {
  const Expr result = a.required("output").to<Expr>();
  return self(a).end_function(Host::of(a), result, params_in(a.optional("params")));
}

Value add_func(Arguments& a) {
  const Expr function = function_in(a.required("func"));
  return self(a).builder.add_function(function, without_dots(a.required("func_name").to_text()));
}

Value update_func(Arguments& a) {
  const Name name = name_in(a.required("gv"));
  self(a).builder.update_function(name, function_in(a.required("updated_func")));
  return {};
}

// In the end a public function is called by its symbol.
template <bool is_final>
Value module_so_far(Arguments& a) {
  a.python.spend(self(a).builder.module().functions().size());
  const Module module = self(a).builder.finish();
  Host& host = Host::of(a);
  for (const Global& global : module.functions()) {
    const auto* function = global.function->as<Function>();
    for (const BindingBlock& block : function ? function->body->blocks : List<BindingBlock>())
      host.spend(2 * block.bindings.size());
  }
  const auto flaw = host.history.running_on() ? std::nullopt : find_ill_formed(module);
  if (flaw)
    host.warn({Severity::Warning, flaw->range.value_or(host.place),
               cat("this module is ill-formed: ", flaw->message), codes::ill_formed});
  return host.modules.add(is_final ? passes::normalize_global_var(module) : module, "BlockBuilder",
                          a.python.place);
}

Value make_builder(Arguments& a) {
  const auto given = a.optional("mod");
  return &BlockBuilder::make_new(given ? Host::of(a).contents_of(*given) : Module());
}

constexpr int builds = Member::Mutates | Member::BuildsIr;

constexpr Member of_builder[] = {
    {"__new__", make_builder, Member::BuildsIr},
    {"current",
     [](Arguments& a) {
       return Host::of(a).block_builder ? Value(Host::of(a).block_builder) : Value();
     },
     Member::Static},
    {"function", function, builds},
    {"dataflow", [](Arguments& a) -> Value { return make_object<Section>(self(a), std::nullopt); }},
    {"emit", emit, builds},
    {"emit_output", emit_output, builds},
    {"match_cast", match_cast, builds},
    {"emit_func_output", emit_func_output, builds},
    {"emit_normalized",
     [](Arguments& a) {
       require_function(self(a).builder);
       emit_given(Host::of(a), self(a).builder, a.required("binding").expect<Binding>("a binding"));
       return Value();
     },
     builds},
    {"normalize",
     [](Arguments& a) -> Value {
       return self(a).normalize(Host::of(a), a.required("expr").to<Expr>());
     },
     builds},
    {"add_func", add_func, builds},
    {"update_func", update_func, builds},
    {"get", module_so_far<false>, Member::BuildsIr},
    {"finalize", module_so_far<true>, Member::BuildsIr},
    {"get_unique_name",
     [](Arguments& a) -> Value {
       return self(a).builder.fresh_name(a.required("name_prefix").to_text());
     },
     builds},
    {"lookup_binding",
     [](Arguments& a) {
       const Expr value = self(a).builder.value_of(a.required("var").to<Expr>());
       return value ? Value(value) : Value();
     }},
    {"current_block_is_dataflow",
     [](Arguments& a) -> Value { return self(a).builder.in_dataflow(); }},
};
constexpr Member of_section[] = {{"__enter__", enter}, {"__exit__", leave, Member::KeepsUnknown}};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.relax.BlockBuilder", of_builder),
    python::type("tvm.relax.BlockBuilderScope", of_section),
    python::alias("tvm.relax.block_builder", "tvm.relax"),
};

}  // namespace

python::Namespaces block_builder() { return namespaces; }

std::string without_dots(std::string_view hint) {
  std::string name(hint);
  std::ranges::replace(name, '.', '_');
  return name;
}

BlockBuilder& BlockBuilder::make_new(Module module) {
  return *make_object<BlockBuilder>(*make_object<Builder>(std::move(module)));
}

BlockBuilder& BlockBuilder::current(Host& host, std::string_view asker) {
  if (!host.block_builder) fail(asker, " can be used only while a function is being built");
  return *host.block_builder;
}

void BlockBuilder::begin_function(Host& host, Heading heading) {
  builder.open_body(heading.params.value_or(List<const Var*>()));
  const auto here = placed(host, builder);
  open_.push_back({heading, builder.origins, host.block_builder});
  host.use_builder(this);
}

const GlobalVar* BlockBuilder::end_function(Host& host, Expr result,
                                            std::optional<List<const Var*>> params) {
  if (open_.empty()) fail("emit_func_output must stand inside `with builder.function(...)`");
  const auto [heading, origins, outer, has_ended] = open_.back();
  if (has_ended) fail("emit_func_output has been called already for ", heading.name);
  if (params.has_value() == heading.params.has_value()) {
    fail("the parameters of ", heading.name, " must be given once: to function(...), or else to ",
         "emit_func_output(...)");
  }
  if (!params) params = heading.params;
  if (builder.in_dataflow())
    fail("emit_func_output must follow the dataflow block; inside it, use emit_output");
  const auto here = placed(host, builder);
  const Seq* body = builder.close_body(*params, normalize(host, result));
  open_.back().has_ended = true;
  const Attrs attrs =
      heading.is_private ? heading.attrs : heading.attrs.with("global_symbol", heading.name);
  return builder.add_function(
      infer_function(*params, body, nullptr, heading.is_pure, attrs, origins), heading.name);
}

void BlockBuilder::leave_function(Host& host) {
  if (open_.empty()) fail("this function has not been entered");
  const OpenFunction function = open_.back();
  open_.pop_back();
  host.use_builder(function.outer);
  if (function.has_ended) return;
  builder.close_body({}, tuple_expr({}));
  fail_at(function.origins.first(), function.heading.name,
          " has no result; end it with emit_func_output(...)");
}

const GlobalVar* BlockBuilder::add_dataflow_function(Host& host, Heading heading,
                                                     FunctionRef<Expr()> body) {
  begin_function(host, heading);
  try {
    builder.begin_block(true);
    const Var* output = emit_output(host, body());
    builder.begin_block(false);
    const GlobalVar* function = end_function(host, output);
    leave_function(host);
    return function;
  } catch (const Diagnostic&) {
    // The script may catch it and go on.
    error_of({}, [&] { leave_function(host); });
    throw;
  }
}

Expr BlockBuilder::normalize(Host& host, Expr expr) {
  const auto here = placed(host, builder);
  const ScopedValue chosen(host.python_builder, &builder);
  host.spend(4);
  Expr normal = nullptr;
  host.unmetered([&] { normal = host.normalize(expr); });
  return normal;
}

const Var* BlockBuilder::bind_new(Host& host, Expr value, std::string_view name_hint,
                                  FunctionRef<const Var*(Expr, std::string_view)> emit) {
  require_function(builder);
  const auto here = placed(host, builder);
  const Expr normal = normalize(host, value);
  if (normal->as<Seq>() || normal->as<PrimFunc>()) Value(normal).fail_expecting("a value to bind");
  return emit(normal, name_hint.empty() ? "" : builder.fresh_name(without_dots(name_hint)));
}

const Var* BlockBuilder::emit(Host& host, Expr value, std::string_view name_hint) {
  return bind_new(host, value, name_hint,
                  [&](Expr normal, std::string_view name) { return builder.emit(normal, name); });
}

const Var* BlockBuilder::emit_output(Host& host, Expr value, std::string_view name_hint) {
  if (!builder.in_dataflow())
    fail("emit_output must stand inside `with builder.dataflow()`; outside, use emit");
  return bind_new(host, value, name_hint, [&](Expr normal, std::string_view name) {
    return builder.emit_output(normal, name);
  });
}

const Var* BlockBuilder::match_cast(Host& host, Expr value, StructInfo cast,
                                    std::string_view name_hint) {
  return bind_new(host, value, name_hint, [&](Expr normal, std::string_view name) {
    check_cast(normal->sinfo, cast, builder.analyzer());
    return builder.emit_match_cast(normal, cast, name);
  });
}

void Host::use_builder(BlockBuilder* builder) {
  block_builder = builder;
  python_builder = builder ? &builder->builder : nullptr;
}

}  // namespace relax::library
