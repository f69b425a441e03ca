// State that lasts from one call to the next. An exported function takes each effect's objects after
// its inputs, and returns what has become of them.

#include "core/library/building/block_builder.h"
#include "core/library/nn/modules.h"
#include "core/python/builtins/builtins.h"

namespace relax::library::nn {
namespace {

Value bound(Arguments& a, Expr value, std::string_view name = {}) {
  return BlockBuilder::current(Host::of(a), a.callee).emit(Host::of(a), value, name);
}

Expr call_runtime(Arguments& a, std::string_view op, const Values& operands, StructInfo result,
                  Keywords options = {}) {
  options.push_back({"sinfo_args", result});
  return call(a, op, operands, options);
}

// An effect of one object, which it keeps under this name while a function is exported.
constexpr std::string_view state = "cache";

Value create(Arguments& a) {
  return Value::list(
      {keep(a, state, make_var(a.required("name_hint").to_string(), object_sinfo()))});
}

Value set_state(Arguments& a) {
  const Value given = a.required("state_vars");
  if (given.to_items().size() != 1) given.fail_expecting("one variable");
  keep(a, state, given.to_items()[0]);
  return {};
}

Value finalize(Arguments& a) {
  const Value last = own(a, state);
  keep(a, state, {});
  return Value::list({last});
}

Value start_with(Arguments& a, Expr value) {
  const Name name = a.required("name_hint").to_string();
  a.ignore_rest();
  return Value::list({bound(a, value, name)});
}

Value make_cache(Arguments& a) {
  keep(a, "init_seq_len", a.required("init_seq_len"));
  keep(a, "unit_shape", Value::list(a.required("unit_shape").to_items().to_vector()));
  keep(a, "dtype", a.get("dtype", cat(default_dtype(Host::of(a)))));
  keep(a, state, {});
  return {};
}

const ShapeExpr* shape_with_length(Arguments& a, const Value& length) {
  Values sizes = own(a, "unit_shape").to_items().to_vector();
  sizes.insert(sizes.begin(), length);
  return shape_expr(Host::of(a).to_shape(Value::list(sizes)));
}

Value start_cache(Arguments& a) {
  const ShapeExpr* shape = shape_with_length(a, own(a, "init_seq_len"));
  const Expr zeros = call(a, "zeros", {shape, own(a, "dtype")});
  return start_with(
      a, call_runtime(a, "call_pure_packed",
                      {"vm.builtin.attention_kv_cache_create", zeros, shape, 0}, object_sinfo()));
}

Value cache(Arguments& a) {
  const Value held = own(a, state);
  if (held.is_none())
    fail("a KVCache can be used only in a method that is exported with an effect_mode");
  return held;
}

Value view(Arguments& a) {
  const ShapeExpr* shape = shape_with_length(a, a.required("seq_len"));
  const StructInfo type = tensor_sinfo(shape->dims, own(a, "dtype").to<DType>());
  return make_object<Tensor>(
      bound(a, call_runtime(a, "call_pure_packed",
                            {"vm.builtin.attention_kv_cache_view", cache(a), shape}, type))
          .to<Expr>());
}

Value append(Arguments& a) {
  const Value element = a.required("new_element");
  const auto dtype = own(a, "dtype").to<DType>();
  if (tensor_in(element).dtype() != dtype)
    python::raise("TypeError", "this cache holds ", dtype, ", but is given ",
                  tensor_in(element).dtype());
  keep(a, state,
       bound(a, call_runtime(a, "call_inplace_packed",
                             {"vm.builtin.attention_kv_cache_append", cache(a), element},
                             object_sinfo(), {{"inplace_indices", Value::list({0})}})));
  return {};
}

Value convert_cache(Arguments& a) {
  if (const auto dtype = a.optional("dtype")) keep(a, "dtype", *dtype);
  return {};
}

Value make_object_wrapper(Arguments& a) {
  const Value value = a.required("_expr");
  const Name name = a.required("_name").to_string();
  keep(a, "_expr", script::node_in<Var>(value) ? value : bound(a, value.to<Expr>(), name));
  return {};
}

constexpr int builds = Member::Mutates | Member::BuildsIr;
constexpr Member of_effect[] = {{"__init__", python::do_nothing}, {"to", python::do_nothing}};
constexpr Member of_one_object[] = {
    {"create", create, builds}, {"set_state", set_state, builds}, {"finalize", finalize, builds}};
constexpr Member of_io[] = {
    {"emit_init", [](Arguments& a) { return start_with(a, call(a, "null_value", {})); }, builds}};
constexpr Member of_cache[] = {
    {"__init__", make_cache, builds},       {"emit_init", start_cache, builds},
    {"view", view, Member::BuildsIr},       {"append", append, builds},
    {"to", convert_cache, Member::Mutates},
};
constexpr Member of_object[] = {{"__init__", make_object_wrapper, builds}};

using python::type;

constexpr python::Namespace namespaces[] = {
    type("tvm.relax.frontend.nn.Effect", of_effect),
    type("nn.EffectOfOneObject", of_one_object, "tvm.relax.frontend.nn.Effect"),
    type("tvm.relax.frontend.nn.IOEffect", of_io, "nn.EffectOfOneObject"),
    type("tvm.relax.frontend.nn.KVCache", of_cache, "nn.EffectOfOneObject"),
    type("tvm.relax.frontend.nn.Object", of_object),
};

}  // namespace

python::Namespaces effects() { return namespaces; }

}  // namespace relax::library::nn
