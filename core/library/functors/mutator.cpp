// relax.PyExprMutator, on the Rewriter that our own passes use. Each of its hooks asks the script's
// class first, and each method of the base class is the Rewriter's own way.

#include "core/builder/rewriter.h"
#include "core/library/bindings.h"
#include "core/library/building/block_builder.h"
#include "core/library/functors/hooks.h"

namespace relax::library {
namespace {

class Mutator final : public python::Object, public Rewriter {
 public:
  Mutator(Host& host, python::Instance& self, Module module)
      : Rewriter(std::move(module)), host_(host), self_(self) {}
  std::string_view class_name() const override { return "object"; }

  // What Python calls runs in this.
  Value serve(FunctionRef<Value()> work) {
    const ScopedValue emitting(host_.python_builder, this);
    const ScopedValue here(origins, origins.empty() ? host_.origins_here() : origins);
    Value result;
    host_.unmetered([&] { result = work(); });
    return result;
  }

  Value visit(const Value& node) {
    const Value result = ask(hook_for(node), node, [&] { return visit_parts(node); });
    if (node.as<const Op*>()) return result;
    const Expr normal = builder.normalize(host_, result.to<Expr>());
    if (!script::node_in<Function>(node) || !normal->as<Function>()) return normal;
    Function placed = *normal->as<Function>();
    placed.origins = script::node_in<Function>(node)->origins;
    return host_.modules.derive(
        node.to<Expr>(), placed.origins == normal->as<Function>()->origins ? normal : make(placed),
        self_.type->name(), host_.place);
  }

  Value visit_parts(const Value& node) {
    hook_for(node);
    if (node.as<const Op*>()) return node;
    const Expr expr = node.to<Expr>();
    if (const auto* seq = expr->as<Seq>())
      return build_body(params_, [&] { return Rewriter::rewrite_scope(seq); });
    const auto* call = expr->as<Call>();
    if (!call || !call->op || !overrides("visit_op_")) return Rewriter::rewrite(expr);
    const Value op = call_hook(host_, &self_, "visit_op_", call->op);
    if (op.is(call->op)) return Rewriter::rewrite(expr);
    const Value attrs = call->attrs.empty() ? Value() : CallAttrs{call->attrs};
    return Rewriter::rewrite(
        host_
            .call(&host_.native_class("tvm.relax.Call"),
                  {op, script::tuple_of(call->args), attrs, script::tuple_of(call->sinfo_args)})
            .to<Expr>());
  }

  Value visit_in_new_scope(const Value& node) {
    const auto* seq = script::node_in<Seq>(node);
    return build_seq([&] { return seq ? rewrite_scope(seq) : rewrite(node.to<Expr>()); });
  }

  Value visit(const BindingBlock& block) {
    return ask(hook_for(block), block, [&] { return visit_parts(block); });
  }

  Value visit_parts(const BindingBlock& block) {
    const Seq* seq = build_body(params_, [&] {
      begin_block(block.is_dataflow);
      Rewriter::rewrite_block(block);
      return tuple_expr({});
    });
    if (seq->blocks.size() > 1) fail("a block cannot be opened inside another");
    return seq->blocks.empty() ? BindingBlock{block.is_dataflow, {}} : seq->blocks[0];
  }

  Value visit(const Binding& binding) {
    return ask(hook_for(binding), binding, [&] { return visit_parts(binding); });
  }

  Value visit_parts(const Binding& binding) {
    Rewriter::rewrite_binding(binding);
    return {};
  }

  Value visit_definition(const Var* var) {
    return ask(definition_hook_for(var), var,
               [&] { return var->is_dataflow ? define_as_any(var) : define(var); });
  }
  Value define_as_any(const Var* var) {
    return ask("visit_var_def_", var, [&] { return define(var); });
  }
  Value define(const Var* var) { return Rewriter::rewrite_definition(var); }

  void remap(const Var* var, const Var* replacement) { replace(var, replacement); }
  Value remapped(const Var* var) {
    const Expr now = Rewriter::rewrite(var);
    return now == var ? Value() : Value(now);
  }

  BlockBuilder builder{*this};

 private:
  bool overrides(std::string_view hook) {
    host_.spend(1);
    const Value* method = self_.type->find(hook);
    return method && !method->as<python::Native>();
  }

  Value ask(std::string_view hook, const Value& node, FunctionRef<Value()> otherwise) {
    const auto* function = script::node_in<Function>(node);
    const ScopedValue inside(params_, function ? function->params : params_);
    if (!overrides(hook)) {
      const auto nested = host_.deeper(1500);
      return otherwise();
    }
    Value result = python::known(call_hook(host_, &self_, hook, node));
    const bool gives_nothing = node.as<Binding>() != nullptr;
    if (result.is_none() && !gives_nothing) {
      const auto* method = self_.type->find(hook)->as<python::Function>();
      fail_at(method ? method->def.range : host_.place, hook,
              " gives None; it must return the new node, or the old one to leave it");
    }
    return result;
  }

  Expr rewrite(Expr expr) override {
    return ask("visit_expr", expr, [&] { return visit(expr); }).to<Expr>();
  }

  Expr rewrite_scope(const Seq* seq) override {
    if (!overrides("visit_seq_expr_") && !overrides("visit_expr"))
      return Rewriter::rewrite_scope(seq);
    const Expr given = rewrite(seq);
    if (!given->as<Seq>()) return given;
    for (const BindingBlock& block : given->as<Seq>()->blocks) emit_given(host_, *this, block);
    return given->as<Seq>()->result;
  }

  void rewrite_block(const BindingBlock& block) override {
    if (!overrides("visit_binding_block") && !overrides(hook_for(block)))
      return Rewriter::rewrite_block(block);
    const Value given = ask("visit_binding_block", block, [&] { return visit(block); });
    emit_given(host_, *this, given.expect<BindingBlock>("a block of bindings"));
  }

  void rewrite_binding(const Binding& binding) override {
    ask("visit_binding", binding, [&] { return visit(binding); });
  }

  const Var* rewrite_definition(const Var* var) override {
    return var_in(ask("visit_var_def", var, [&] { return visit_definition(var); }));
  }

  Host& host_;
  python::Instance& self_;
  List<const Var*> params_;  // Of the function that is being visited.
};

Mutator& start(Arguments& a, Module module) {
  auto& self = a.self<python::Instance>();
  auto* mutator = make_object<Mutator>(Host::of(a), self, std::move(module));
  self.state = mutator;
  self.attributes.set("builder_", &mutator->builder);
  return *mutator;
}

Mutator& mutator_of(Arguments& a) {
  auto* mutator = a.self<python::Instance>().state.as<Mutator>();
  if (!mutator) fail("this mutator's __init__ must call super().__init__(mod) first");
  return *mutator;
}

// A method of one argument.
template <Value (*work)(Mutator&, const Value&)>
Value serving(Arguments& a) {
  const Values given = a.rest();
  if (given.size() != 1) python::raise("TypeError", a.callee, " takes one argument");
  Mutator& mutator = mutator_of(a);
  return mutator.serve([&] { return work(mutator, given[0]); });
}

const BindingBlock& block_in(const Value& value) { return value.expect<BindingBlock>("a block"); }
const Binding& binding_in(const Value& value) { return value.expect<Binding>("a binding"); }

Value expression(Mutator& m, const Value& node) { return m.visit(node); }
Value expression_parts(Mutator& m, const Value& node) { return m.visit_parts(node); }
Value in_new_scope(Mutator& m, const Value& node) { return m.visit_in_new_scope(node); }
Value block(Mutator& m, const Value& node) { return m.visit(block_in(node)); }
Value block_parts(Mutator& m, const Value& node) { return m.visit_parts(block_in(node)); }
Value binding(Mutator& m, const Value& node) { return m.visit(binding_in(node)); }
Value binding_parts(Mutator& m, const Value& node) { return m.visit_parts(binding_in(node)); }
Value definition(Mutator& m, const Value& node) { return m.visit_definition(var_in(node)); }
Value plain_definition(Mutator& m, const Value& node) { return m.define(var_in(node)); }
Value dataflow_definition(Mutator& m, const Value& node) { return m.define_as_any(var_in(node)); }
Value remapped(Mutator& m, const Value& id) { return m.remapped(id.expect<VarId>("var.vid").var); }
Value bound_value(Mutator& m, const Value& var) {
  const Expr value = m.value_of(var.to<Expr>());
  return value ? Value(value) : Value();
}

constexpr auto hooks = default_hooks(serving<expression_parts>);
constexpr Member methods[] = {
    {"__init__",
     [](Arguments& a) {
       python::Class& type = a.python.class_of(a.self());
       if (type.definition && !type.find(decorated))
         Host::of(a).warn({Severity::Warning, type.definition->range,
                           "TVM cannot run this class without @relax.expr_functor.mutator"});
       const auto given = a.optional("mod");
       start(a, given ? Host::of(a).contents_of(*given) : Module());
       return Value();
     }},
    {"visit_expr", serving<expression>, Member::BuildsIr},
    {"visit_expr_post_order", serving<expression_parts>},
    {"visit_with_new_scope", serving<in_new_scope>},
    {"visit_binding_block", serving<block>},
    {"visit_binding_block_", serving<block_parts>},
    {"visit_dataflow_block_", serving<block_parts>},
    {"visit_binding", serving<binding>},
    {"visit_var_binding_", serving<binding_parts>},
    {"visit_match_cast_", serving<binding_parts>},
    {"visit_var_def", serving<definition>},
    {"visit_var_def_", serving<plain_definition>},
    {"visit_dataflow_var_def_", serving<dataflow_definition>},
    {"lookup_binding", serving<bound_value>},
    {"get_var_remap", serving<remapped>},
    {"set_var_remap",
     [](Arguments& a) {
       const Var* var = a.required("vid").expect<VarId>("var.vid").var;
       mutator_of(a).remap(var, var_in(a.required("var")));
       return Value();
     }},
    {"with_struct_info",
     [](Arguments& a) -> Value {
       const Var* var = var_in(a.required("var"));
       const auto* sinfo = a.required("struct_info").to<StructInfo>();
       return same(sinfo, var->sinfo) ? var : make_var(var->name, sinfo, var->is_dataflow);
     }},
};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.relax.PyExprMutator", hooks),
    python::type("tvm.relax.PyExprMutator", methods),
    python::alias("tvm.relax.expr_functor.PyExprMutator", "tvm.relax.PyExprMutator"),
};

}  // namespace

python::Namespaces mutator() { return namespaces; }

}  // namespace relax::library
