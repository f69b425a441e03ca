// Reading Relax's nodes from Python: `call.op`, `block.bindings`, `sinfo.fields`.

#include "core/library/bindings.h"
#include "core/library/nodes/parts.h"
#include "core/ops/registry.h"
#include "core/script/numpy/array.h"
#include "core/script/patterns/ready_made.h"
#include "core/script/print/python_values.h"
#include "core/script/script.h"

namespace relax::library {
namespace {

template <typename Node>
const Node& node(Arguments& a) {
  return *expect_node<Node>(a.self(), "a node that has this member");
}

// Of a node, or of what a value holds in place.
template <typename Owner, typename Type>
const Type& read(Arguments& a, Type Owner::* member) {
  if constexpr (std::derived_from<Owner, ExprNode>) {
    return node<Owner>(a).*member;
  } else if constexpr (std::same_as<Owner, StructInfoNode>) {
    return a.self<StructInfo>()->*member;
  } else {
    return a.self<Owner>().*member;
  }
}

template <auto member>
constexpr Member field(std::string_view name) {
  return {name, [](Arguments& a) -> Value { return read(a, member); }, Member::Property};
}

template <auto member>
constexpr Member optional_field(std::string_view name) {
  return {name, [](Arguments& a) { return read(a, member) ? Value(read(a, member)) : Value(); },
          Member::Property};
}

template <auto member>
constexpr Member list_field(std::string_view name) {
  return {name, [](Arguments& a) { return list_of(Host::of(a), read(a, member)); },
          Member::Property};
}

constexpr Member property(std::string_view name, Value (*get)(Arguments&)) {
  return {name, get, Member::Property};
}

std::string spelled(Host& host, Expr expr) {
  const auto nested = host.deeper();
  host.spend(10);
  const auto each = [&](Exprs parts) {
    return map_each(parts, [&](Expr part) { return spelled(host, part); });
  };
  if (const auto* var = expr->as<Var>()) return std::string(var->name);
  if (const auto* global = expr->as<GlobalVar>()) return std::string(global->name);
  if (const auto* shape = expr->as<ShapeExpr>()) return cat("R.shape([", join(shape->dims), "])");
  if (const auto* prim = expr->as<PrimValue>()) return cat("R.prim_value(", prim->value, ")");
  if (const auto* text = expr->as<StringValue>()) return string_literal(text->value);
  if (const auto* tuple = expr->as<Tuple>()) return cat("(", join(each(tuple->fields)), ")");
  if (const auto* item = expr->as<TupleItem>())
    return cat(spelled(host, item->tuple), "[", item->index, "]");
  const auto* call = expr->as<Call>();
  if (!call) return cat("<", Value(expr).describe(), ">");
  std::vector<std::string> parts = each(call->args);
  for (const NamedAttr& attr : call->attrs)
    parts.push_back(cat(attr.name, "=", script::print_attr(attr.value)));
  return cat(call->op ? cat("R.", call->op->name) : spelled(host, call->callee), "(", join(parts),
             ")");
}

std::string spelled(Host& host, const Binding& binding) {
  const std::string value = spelled(host, binding.value);
  return cat(binding.var->name, ": ", binding.var->sinfo, " = ",
             binding.cast ? cat("R.match_cast(", value, ", ", binding.cast, ")") : value);
}

Value same_as(Arguments& a) {
  const Value other = a.required("other");
  const auto* left = script::node_in<GlobalVar>(a.self());
  const auto* right = script::node_in<GlobalVar>(other);
  return left && right ? left->name == right->name : a.self().is(other);
}

Value attribute_of_call(Arguments& a, const Value& fallback) {
  const Attr* value = a.self<CallAttrs>().attrs.find(a.required("name").to_text());
  return value ? script::value_from(*value) : fallback;
}

Value attribute_names(Arguments& a) {
  return Value::list(
      map_each(a.self<CallAttrs>().attrs, [](const NamedAttr& attr) { return Value(attr.name); }));
}

Value compare_types(Arguments& a) {
  const Values given = a.rest();
  const bool compares = given.size() == 3 && given[0].to_text() == "==" &&
                        given[1].as<StructInfo>() && given[2].as<StructInfo>();
  if (!compares) return a.python.not_implemented;
  a.python.spend(given[1].to<StructInfo>()->nodes);
  return same(given[1].to<StructInfo>(), given[2].to<StructInfo>());
}

constexpr Member of_op[] = {
    {"get", [](Arguments& a) -> Value { return dpl::to_op_pattern(a.required("op_name"))->op; },
     Member::Static},
    {"list_op_names",
     [](Arguments& a) {
       return list_of(Host::of(a),
                      map_each(all_ops(), [](const Op* op) { return cat("relax.", op->name); }));
     },
     Member::Static},
    property("name",
             [](Arguments& a) -> Value { return cat("relax.", a.self<const Op*>()->name); }),
    {"same_as", same_as},
    {"__repr__",
     [](Arguments& a) -> Value { return cat("Op(relax.", a.self<const Op*>()->name, ")"); }},
};

constexpr Member of_attrs[] = {
    {"__getattr__", [](Arguments& a) { return attribute_of_call(a, a.python.not_implemented); }},
    {"__getitem__",
     [](Arguments& a) {
       const Value value = attribute_of_call(a, a.python.not_implemented);
       if (value.is(a.python.not_implemented))
         python::raise("KeyError", "the call has no such attribute");
       return value;
     }},
    {"keys", attribute_names},
};

constexpr Member of_expr[] = {
    {"same_as", same_as},
    property("span", [](Arguments&) { return Value(); }),
    property("struct_info_",
             [](Arguments& a) {
               return a.self<Expr>()->sinfo ? Value(a.self<Expr>()->sinfo) : Value();
             }),
    {"__repr__", [](Arguments& a) -> Value { return spelled(Host::of(a), a.self<Expr>()); }},
};
constexpr Member of_var[] = {
    field<&Var::name>("name_hint"),
    field<&Var::name>("name"),
    property("vid", [](Arguments& a) -> Value { return VarId{&node<Var>(a)}; }),
};
constexpr Member of_id[] = {
    property("name_hint", [](Arguments& a) -> Value { return a.self<VarId>().var->name; })};
constexpr Member of_constant[] = {property(
    "data", [](Arguments& a) -> Value { return &script::numpy::array_of(&node<Constant>(a)); })};
constexpr Member of_shape[] = {list_field<&ShapeExpr::dims>("values")};
constexpr Member of_prim[] = {field<&PrimValue::value>("value")};
constexpr Member of_string[] = {field<&StringValue::value>("value")};
constexpr Member of_dtype[] = {
    property("value", [](Arguments& a) -> Value { return cat(node<DTypeValue>(a).value); })};
constexpr Member of_extern[] = {field<&ExternFunc::symbol>("global_symbol")};
constexpr Member of_tuple[] = {list_field<&Tuple::fields>("fields")};
constexpr Member of_item[] = {field<&TupleItem::tuple>("tuple_value"),
                              field<&TupleItem::index>("index")};
constexpr Member of_call[] = {
    property("op", [](Arguments& a) { return callee_of(&node<Call>(a)); }),
    list_field<&Call::args>("args"),
    list_field<&Call::sinfo_args>("sinfo_args"),
    list_field<&Call::sinfo_args>("ty_args"),
    property("attrs",
             [](Arguments& a) {
               const Call& call = node<Call>(a);
               const Attrs attrs = call.op ? complete_attrs(*call.op, call.attrs) : call.attrs;
               return attrs.empty() ? Value() : Value(CallAttrs{attrs});
             }),
};
constexpr Member of_if[] = {field<&If::condition>("cond"), field<&If::then_branch>("true_branch"),
                            field<&If::else_branch>("false_branch")};
constexpr Member of_seq[] = {list_field<&Seq::blocks>("blocks"), field<&Seq::result>("body")};
constexpr Member of_function[] = {
    list_field<&Function::params>("params"),
    field<&Function::body>("body"),
    property("ret_struct_info",
             [](Arguments& a) -> Value { return node<Function>(a).result_sinfo(); }),
    property("is_pure", [](Arguments& a) -> Value { return node<Function>(a).is_pure(); }),
};
constexpr Member of_binding[] = {
    field<&Binding::var>("var"),
    field<&Binding::value>("value"),
    {"__repr__", [](Arguments& a) -> Value { return spelled(Host::of(a), a.self<Binding>()); }},
};
constexpr Member of_cast[] = {field<&Binding::cast>("struct_info")};
constexpr Member of_block[] = {
    list_field<&BindingBlock::bindings>("bindings"),
    {"__repr__",
     [](Arguments& a) -> Value {
       return join(map_each(a.self<BindingBlock>().bindings,
                            [&](const Binding& binding) { return spelled(Host::of(a), binding); }),
                   "\n");
     }},
};

constexpr Member of_type[] = {
    {"__operator__", compare_types},
    {"__hash__", [](Arguments& a) -> Value { return a.self<StructInfo>()->nodes; }},
    {"same_as", same_as},
    {"__repr__",
     [](Arguments& a) -> Value {
       a.python.spend(a.self<StructInfo>()->nodes);
       return script::print_type(a.self<StructInfo>());
     }},
};
constexpr Member of_tuple_type[] = {list_field<&StructInfoNode::fields>("fields")};
constexpr Member of_prim_type[] = {optional_field<&StructInfoNode::value>("value")};
constexpr Member of_tensor_type[] = {property("vdevice", [](Arguments& a) {
  const Name device = a.self<StructInfo>()->vdevice;
  return device.empty() ? Value() : Value(device);
})};
constexpr Member of_function_type[] = {list_field<&StructInfoNode::fields>("params"),
                                       optional_field<&StructInfoNode::result>("ret"),
                                       field<&StructInfoNode::is_pure>("purity")};

using python::alias;
using python::type;

constexpr python::Namespace namespaces[] = {
    type("tvm.ir.Op", of_op),
    type("tvm.ir.Attrs", of_attrs),
    type("tvm.relax.Id", of_id),
    type("tvm.relax.Expr", of_expr),
    type("tvm.relax.Var", of_var),
    type("tvm.relax.Constant", of_constant),
    type("tvm.relax.ShapeExpr", of_shape),
    type("tvm.relax.PrimValue", of_prim),
    type("tvm.relax.StringImm", of_string),
    type("tvm.relax.DataTypeImm", of_dtype),
    type("tvm.relax.ExternFunc", of_extern),
    type("tvm.relax.Tuple", of_tuple),
    type("tvm.relax.TupleGetItem", of_item),
    type("tvm.relax.Call", of_call),
    type("tvm.relax.If", of_if),
    type("tvm.relax.SeqExpr", of_seq),
    type("tvm.relax.Function", of_function),
    type("tvm.relax.Binding", of_binding),
    type("tvm.relax.VarBinding", {}, "tvm.relax.Binding"),
    type("tvm.relax.MatchCast", of_cast, "tvm.relax.Binding"),
    type("tvm.relax.BindingBlock", of_block),
    type("tvm.relax.DataflowBlock", {}, "tvm.relax.BindingBlock"),
    type("tvm.relax.StructInfo", of_type),
    type("tvm.relax.TupleStructInfo", of_tuple_type),
    type("tvm.relax.PrimStructInfo", of_prim_type),
    type("tvm.relax.TensorStructInfo", of_tensor_type),
    type("tvm.relax.FuncStructInfo", of_function_type),
    alias("tvm.ir.op", "tvm.ir"),
    alias("tvm.ir.expr", "tvm.ir"),
    alias("tvm.ir.RelaxExpr", "tvm.relax.Expr"),
    alias("tvm.relax.expr", "tvm.relax"),
    alias("tvm.relax.struct_info", "tvm.relax"),
};

}  // namespace

python::Namespaces relax_members() { return namespaces; }

}  // namespace relax::library
