// Making Relax's nodes from Python: `relax.Call(...)`, `relax.Function(...)`. A scope is put into
// normal form as it is made, since the printer and the passes take no other.

#include "core/builder/subtyping.h"
#include "core/library/bindings.h"
#include "core/library/building/block_builder.h"
#include "core/library/nodes/parts.h"
#include "core/support/limits.h"

namespace relax::library {
namespace {

Exprs exprs_in(const Value& value) { return script::to_exprs(value.to_items().to_vector()); }

// Every constructor of TVM's ends in this argument.
Value made(Arguments& a, const Value& node) {
  a.given("span");
  return node;
}

Value as_in_tvmscript(Arguments& a, std::string_view path) {
  std::erase_if(a.keywords, [](const auto& keyword) { return keyword.name == "span"; });
  Arguments rest = a.remaining();
  return a.python.call(a.python.import_path(path), rest);
}

template <bool is_dataflow>
Value variable(Arguments& a) {
  const Value hint = a.required("name_hint");
  const Name name = hint.as<VarId>() ? hint.as<VarId>()->var->name : hint.to_string();
  const Value sinfo = a.get("struct_info", a.keywords.empty() ? Value() : a.get("ty", {}));
  return made(
      a, make_var(name, sinfo.is_none() ? object_sinfo() : sinfo.to<StructInfo>(), is_dataflow));
}

Value call(Arguments& a) {
  const Value callee = a.required("op");
  const Exprs args = exprs_in(a.required("args"));
  const Value given = a.get("attrs", {});
  const Attrs attrs = given.as<CallAttrs>() ? given.as<CallAttrs>()->attrs : given.to<Attrs>();
  const auto declared = a.get("sinfo_args", Value::tuple({})).to<List<StructInfo>>();
  if (!callee.as<const Op*>()) return made(a, call_function(callee.to<Expr>(), args, declared));
  const Op& op = **callee.as<const Op*>();
  const auto needed = static_cast<size_t>(
      std::ranges::count_if(op.inputs, [](const relax::Input& input) { return !input.fallback; }));
  if (args.size() < needed || (args.size() > op.inputs.size() && !op.is_variadic))
    fail("relax.", op.name, " takes ", counted(needed, "operand"), ", but is given ", args.size());
  return made(a, call_op(op, args, complete_attrs(op, attrs), declared));
}

// With the sizes that the function being written has defined, if there is one.
const Seq* scope_of(Host& host, List<const Var*> params, List<BindingBlock> blocks, Expr result) {
  Builder& builder = host.python_builder ? *host.python_builder : *make_object<Builder>();
  const Seq* seq = builder.build_body(params, [&] {
    for (const BindingBlock& block : blocks) emit_given(host, builder, block);
    builder.begin_block(false);
    return BlockBuilder(builder).normalize(host, result);
  });
  spend_on_walk(host, seq);
  return seq;
}

const Seq* scope_in(Host& host, const Value& value, List<const Var*> params = {}) {
  const auto* seq = script::node_in<Seq>(value);
  return seq ? scope_of(host, params, seq->blocks, seq->result)
             : scope_of(host, params, {}, value.to<Expr>());
}

Value sequence(Arguments& a) {
  const auto blocks = List<BindingBlock>::of_each(
      a.required("blocks").to_items(),
      [](const Value& block) { return block.expect<BindingBlock>("a block of bindings"); });
  return made(a, scope_of(Host::of(a), {}, blocks, a.required("body").to<Expr>()));
}

Value branch(Arguments& a) {
  return made(a, make(If{{},
                         a.required("cond").to<Expr>(),
                         scope_in(Host::of(a), a.required("true_branch")),
                         scope_in(Host::of(a), a.required("false_branch"))}));
}

Value function(Arguments& a) {
  const auto params = List<const Var*>::of_each(a.required("params").to_items(), var_in);
  const Seq* body = scope_in(Host::of(a), a.required("body"), params);
  const auto declared = a.optional("ret_struct_info");
  const bool is_pure = a.get("is_pure", true).to_bool();
  const auto attrs = a.get("attrs", {}).to<Attrs>();
  return made(a, infer_function(params, body, declared ? declared->to<StructInfo>() : nullptr,
                                is_pure, attrs, Host::of(a).origins_here()));
}

template <bool is_cast>
Value binding(Arguments& a) {
  return made(a, Binding{var_in(a.required("var")), a.required("value").to<Expr>(),
                         is_cast ? a.required("struct_info").to<StructInfo>() : nullptr});
}

template <bool is_dataflow>
Value block(Arguments& a) {
  const auto bindings =
      List<Binding>::of_each(a.required("bindings").to_items(),
                             [](const Value& item) { return item.expect<Binding>("a binding"); });
  return made(a, BindingBlock{is_dataflow, bindings});
}

Value tensor_type(Arguments& a) {
  const bool has_dtype = a.positional.size() > 1 ||
                         std::ranges::count(a.keywords, "dtype", &Arguments::Keyword::name) > 0;
  if (!has_dtype) a.keywords.push_back({"dtype", "float32"});
  return as_in_tvmscript(a, "R.Tensor");
}

Value shape_of(Arguments& a) {
  const StructInfo sinfo = a.required("expr").to<Expr>()->sinfo;
  if (!sinfo || !sinfo->is_tensor()) fail("get_shape_of needs a tensor whose type is known");
  return a.python.attribute(sinfo, "shape");
}

template <Value (*make)(Arguments&)>
constexpr Member maker[] = {{"__new__", make, Member::BuildsIr}};

// A class that takes the arguments of one of TVMScript's functions.
template <const auto& path>
constexpr Member like[] = {
    {"__new__", [](Arguments& a) { return as_in_tvmscript(a, path); }, Member::BuildsIr}};
constexpr char r_const[] = "R.const", r_prim_value[] = "R.prim_value", r_str[] = "R.str",
               r_dtype[] = "R.dtype", r_extern[] = "R.ExternFunc", r_item[] = "R.TupleGetItem",
               r_object[] = "R.Object", r_prim[] = "R.Prim", r_shape[] = "R.Shape",
               r_callable[] = "R.Callable";

Value tuple(Arguments& a) { return made(a, tuple_expr(exprs_in(a.required("fields")))); }
Value shape(Arguments& a) {
  return made(a, shape_expr(Host::of(a).to_shape(a.required("values"))));
}
Value tuple_type(Arguments& a) {
  return made(a, tuple_sinfo(a.required("fields").to<List<StructInfo>>()));
}

constexpr Member functions[] = {
    {"get_shape_of", shape_of},
    {"convert_to_expr", [](Arguments& a) -> Value { return a.required("value").to<Expr>(); }},
};

using python::alias;
using python::type;

constexpr python::Namespace namespaces[] = {
    type("tvm.relax.Var", maker<variable<false>>),
    type("tvm.relax.DataflowVar", maker<variable<true>>),
    type("tvm.relax.Constant", like<r_const>),
    type("tvm.relax.ShapeExpr", maker<shape>),
    type("tvm.relax.PrimValue", like<r_prim_value>),
    type("tvm.relax.StringImm", like<r_str>),
    type("tvm.relax.DataTypeImm", like<r_dtype>),
    type("tvm.relax.ExternFunc", like<r_extern>),
    type("tvm.relax.Tuple", maker<tuple>),
    type("tvm.relax.TupleGetItem", like<r_item>),
    type("tvm.relax.Call", maker<call>),
    type("tvm.relax.If", maker<branch>),
    type("tvm.relax.SeqExpr", maker<sequence>),
    type("tvm.relax.Function", maker<function>),
    type("tvm.relax.VarBinding", maker<binding<false>>),
    type("tvm.relax.MatchCast", maker<binding<true>>),
    type("tvm.relax.BindingBlock", maker<block<false>>),
    type("tvm.relax.DataflowBlock", maker<block<true>>),
    type("tvm.relax.ObjectStructInfo", like<r_object>),
    type("tvm.relax.PrimStructInfo", like<r_prim>),
    type("tvm.relax.ShapeStructInfo", like<r_shape>),
    type("tvm.relax.TensorStructInfo", maker<tensor_type>),
    type("tvm.relax.TupleStructInfo", maker<tuple_type>),
    type("tvm.relax.FuncStructInfo", like<r_callable>),
    python::module("tvm.relax", functions),
    alias("tvm.relax.extern", "R.ExternFunc"),
    alias("tvm.relax.call_tir", "R.call_tir"),
    alias("tvm.relax.call_tir_inplace", "R.call_tir_inplace"),
    alias("tvm.relax.call_tir_with_grad", "R.call_tir_with_grad"),
    alias("tvm.relax.call_dps_packed", "R.call_dps_packed"),
    alias("tvm.relax.call_pure_packed", "R.call_pure_packed"),
};

void spend_at_depth(Host& host, Expr expr, unsigned depth) {
  if (depth > limits::nesting)
    fail("scopes here nest deeper than the limit of ", limits::nesting / 4, " levels");
  host.spend(1);
  const auto into = [&](Expr part) { spend_at_depth(host, part, depth + 2); };
  if (const auto* function = expr->as<Function>()) into(function->body);
  if (const auto* branch = expr->as<If>()) {
    into(branch->then_branch);
    into(branch->else_branch);
  }
  for (const BindingBlock& block :
       expr->as<Seq>() ? expr->as<Seq>()->blocks : List<BindingBlock>()) {
    for (const Binding& binding : block.bindings) into(binding.value);
  }
}

}  // namespace

python::Namespaces relax_constructors() { return namespaces; }

void spend_on_walk(Host& host, Expr expr) { spend_at_depth(host, expr, 0); }

void emit_given(Host& host, Builder& builder, Binding binding) {
  host.spend(2);
  binding.value = BlockBuilder(builder).normalize(host, binding.value);
  if (binding.cast) binding.value = builder.to_leaf(binding.value);
  if (binding.origins.empty() && builder.origins.empty()) binding.origins = host.origins_here();
  if (!binding.cast && fit(binding.var->sinfo, binding.value->sinfo) == Fit::Never) {
    fail(binding.var->name, " is ", binding.var->sinfo, ", but is bound to a value of ",
         binding.value->sinfo);
  }
  builder.emit_binding(binding);
}

void emit_given(Host& host, Builder& builder, const BindingBlock& block) {
  builder.begin_block(block.is_dataflow);
  for (const Binding& binding : block.bindings) emit_given(host, builder, binding);
}

}  // namespace relax::library
