// The functions of `T.` that give values. Those that are statements are the kernel reader's.

#include <array>
#include <cmath>

#include "core/ir/intrinsics.h"
#include "core/ir/numbers.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/script/read/evaluator.h"
#include "core/script/read/targets.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

// T.int64(3) is a literal, T.int64(x) a conversion, and T.int64() a new variable.
Scalar typed_value(DType dtype, Arguments& arguments) {
  const auto value = arguments.optional("expr");
  if (!value) {
    return make_scalar({.kind = ScalarKind::Var,
                        .dtype = dtype,
                        .is_size_var = arguments.get("is_size_var", false).to_bool(),
                        .name = "v"});
  }
  if (dtype.is_handle()) {
    const Buffer pointee =
        make_buffer({.dtype = value->to<DType>(),
                     .scope = arguments.get("storage_scope", "global").to_string()});
    return make_scalar({.kind = ScalarKind::Var, .dtype = dtype, .name = "v", .buffer = pointee});
  }
  if (value->is_string() || value->as<double>()) return literal(float_from(*value), dtype);
  if (const auto* number = value->as<int64_t>();
      number && dtype.is_integer() && wrap_to(dtype, *number) != *number) {
    fail(*number, " does not fit in ", dtype);
  }
  return cast(value->to<Scalar>(dtypes::int64), dtype);
}

// Rounding and bit operations on literals give a literal. Null for anything else.
Scalar fold_intrinsic(std::string_view name, Scalar a, Scalar b) {
  if (a->kind == ScalarKind::Float) {
    const double x = a->float_value;
    if (name == "floor" || name == "ceil")
      return float_imm(name == "ceil" ? std::ceil(x) : std::floor(x), a->dtype);
    if (name == "round" || name == "nearbyint") return float_imm(std::nearbyint(x), a->dtype);
    return name == "trunc" ? float_imm(std::trunc(x), a->dtype) : Scalar();
  }
  if (name.starts_with("shift_") && is_int(b, 0)) return a;
  if (!as_int(a) || !as_int(b) || !a->dtype.is_int()) return {};
  const int64_t x = a->int_value;
  const int64_t y = b->int_value;
  if (name == "bitwise_and") return int_imm(x & y, a->dtype);
  if (name == "bitwise_or") return int_imm(x | y, a->dtype);
  if (name == "bitwise_xor") return int_imm(x ^ y, a->dtype);
  if (!name.starts_with("shift_") || y < 0 || std::cmp_greater_equal(y, a->dtype.bits)) return {};
  return int_imm(wrap_to(a->dtype, name == "shift_left" ? x << y : x >> y), a->dtype);
}

Scalar call_intrinsic(const Intrinsic& callee, Arguments& arguments, Dialect dialect) {
  using enum Intrinsic::Result;
  std::vector<Value> values = arguments.rest();
  DType dtype = callee.dtype;
  const auto named = arguments.optional("dtype");
  if (named) dtype = named->to<DType>();
  // TVM prints these two with more than it takes.
  if (callee.name == "dp4a" && !values.empty() && !values[0].is_string()) {
    values.insert(values.begin(), "int32");
    if (values.size() == 3) values.emplace_back(0);
  }
  if (callee.name == "ptr_byte_offset" && !values.empty() && values.back().is_string())
    values.back() = intrinsic("type_annotation", values.back().to<DType>(), {});
  if (!named && (callee.result == NamedFirst || callee.result == NamedLast)) {
    if (values.empty()) fail(arguments.callee, " needs a dtype");
    const auto place = callee.result == NamedFirst ? values.begin() : values.end() - 1;
    dtype = place->to<DType>();
    values.erase(place);
  }
  if (callee.arity >= 0 && std::ssize(values) != callee.arity) {
    fail(arguments.callee, " takes ", counted(static_cast<size_t>(callee.arity), "argument"),
         ", but is given ", values.size());
  }
  auto operands = map_each(values, [](const Value& value) { return value.to<Scalar>(); });
  if (&callee == &intrinsics::storage_sync && dialect >= Dialect::V0_25) {
    // The defaults of `is_load` and `num_blocks`.
    if (operands.size() == 1) operands.push_back(bool_imm(false));
    if (operands.size() == 2) operands.push_back(int_imm(-1, dtypes::int32));
  }
  if (callee.result == OfOperands) {
    unify_dtypes(operands.front(), operands.back());
    dtype = operands[0]->dtype;
    const bool rounds =
        contains(std::array{"floor", "ceil", "trunc", "round", "nearbyint"}, callee.name);
    if (rounds && dtype.is_integer()) return operands[0];
    if (const Scalar folded = fold_intrinsic(callee.name, operands.front(), operands.back()))
      return folded;
  }
  if (callee.result == OfFirst) dtype = operands[0]->dtype;
  if (callee.result == OfSecond) dtype = operands[1]->dtype;
  return intrinsic(callee.name, dtype, operands);
}

// T.Add(a, b), T.Select(c, a, b) and the other nodes by their class, which fold nothing.
Scalar construct(ScalarKind kind, Arguments& arguments, DType whole) {
  const auto operand = [&](std::string_view name) {
    return arguments.required(name).to<Scalar>(whole);
  };
  if (kind == ScalarKind::Cast) {
    const auto dtype = arguments.required("dtype").to<DType>();
    return make_scalar(kind, dtype, {operand("value")});
  }
  Scalar a = operand("a");
  if (kind == ScalarKind::Not) return make_scalar(kind, a->dtype, {a});
  if (kind == ScalarKind::Broadcast) return vector_of(kind, {a}, operand("lanes"));
  Scalar b = operand("b");
  if (kind == ScalarKind::Select) return select(a, b, operand("c"));
  unify_dtypes(a, b);
  if (kind == ScalarKind::Ramp) return vector_of(kind, {a, b}, operand("lanes"));
  const bool is_function =
      kind == ScalarKind::Min || kind == ScalarKind::Max || kind == ScalarKind::Mod;
  return is_function ? binary(kind, a, b) : unfolded(kind, a, b);
}

std::optional<Scalar> call_arithmetic(std::string_view name, Arguments& arguments, DType whole) {
  const auto operand = [&](std::string_view parameter) {
    return arguments.required(parameter).to<Scalar>(whole);
  };
  const auto on_two = [&](Scalar (*function)(Operand, Operand)) {
    const Scalar a = operand("a");
    return function(a, operand("b"));
  };
  if (name == "floordiv" || name == "indexdiv") return on_two(floor_div);
  if (name == "floormod" || name == "indexmod") return on_two(floor_mod);
  if (name == "truncdiv" || name == "div") return on_two(operator/);
  if (name == "ceildiv")
    return on_two([](Operand a, Operand b) { return floor_div(a + b - 1, b); });
  if (name == "ramp") return construct(ScalarKind::Ramp, arguments, whole);
  if (name == "broadcast") return construct(ScalarKind::Broadcast, arguments, whole);
  if (name == "all" || name == "any") {
    Scalar result = operand("condition");
    for (const Value& more : arguments.rest())
      result = binary(name == "all" ? ScalarKind::And : ScalarKind::Or, result, more.to<Scalar>());
    return result;
  }
  if (name == "abs") return absolute(operand("x"));
  if (name == "infinity") return literal(INFINITY, arguments.required("dtype").to<DType>());
  if (name == "isinf" || name == "isfinite") {
    const Scalar x = operand("x");
    if (!x->dtype.is_float()) return bool_imm(name == "isfinite");
    const Scalar is_number = logical_not(intrinsic("isnan", dtypes::boolean, {x}));
    const Scalar is_infinite =
        logical_and(equal(absolute(x), literal(INFINITY, x->dtype)), is_number);
    return name == "isinf" ? is_infinite : logical_and(logical_not(is_infinite), is_number);
  }
  if (name == "min_value") return lowest_value(arguments.required("dtype").to<DType>());
  if (name == "max_value") return highest_value(arguments.required("dtype").to<DType>());
  if (name == "cast") {
    const Scalar value = operand("value");
    return cast(value, arguments.required("dtype").to<DType>());
  }
  if (name != "if_then_else") return std::nullopt;
  const Scalar condition = operand("cond");
  const Scalar then_value = operand("t");
  const Scalar else_value = operand("f");
  arguments.optional("dtype");
  return if_then_else(condition, then_value, else_value);
}

}  // namespace

Buffer read_buffer(Evaluator& evaluator, Arguments& arguments, Name default_scope) {
  BufferNode buffer{.name = evaluator.assigned_name};
  const auto index_dtype = [&] {
    return buffer.shape.empty() ? dtypes::int32 : buffer.shape[0]->dtype;
  };
  const auto sizes = [&](const Value& value, DType of_new_names) -> Scalars {
    return map_each(value.to_items(), [&](const Value& item) {
      const Scalar size = evaluator.to_size(item, item.is_string() ? of_new_names : dtypes::int32);
      if (!size->dtype.is_integer()) item.fail_expecting("an integer size");
      return size;
    });
  };
  buffer.shape = sizes(arguments.required("shape"), dtypes::int64);
  if (std::ssize(buffer.shape) > limits::tensor_rank)
    fail("a rank of ", buffer.shape.size(), " is past the limit of ", limits::tensor_rank);
  buffer.dtype = arguments.get("dtype", "float32").to<DType>();
  if (const auto data = arguments.optional("data")) buffer.data = data->to<Scalar>();
  if (const auto strides = arguments.optional("strides"))
    buffer.strides = sizes(*strides, index_dtype());
  if (const auto offset = arguments.optional("elem_offset"))
    buffer.elem_offset =
        evaluator.to_size(*offset, offset->is_string() ? index_dtype() : dtypes::int32);
  buffer.scope = arguments.get("scope", default_scope).to_string();
  if (const int64_t align = arguments.get("align", 0).to_int(); align > 0) buffer.align = align;
  if (const int64_t factor = arguments.get("offset_factor", 0).to_int(); factor > 0) {
    buffer.offset_factor = factor;
    if (!buffer.elem_offset) buffer.elem_offset = scalar_var("elem_offset", index_dtype());
  }
  for (const char* option : {"buffer_type", "axis_separators", "layout", "annotations"}) {
    if (const auto value = arguments.given(option))
      buffer.options = buffer.options.with(option, value->to<Attr>());
  }
  return make_buffer(buffer);
}

std::optional<Value> call_tir_builtin(Evaluator& evaluator, Arguments& arguments) {
  const std::string_view name = arguments.callee.substr(2);
  if (const auto dtype = DType::parse(name)) return typed_value(*dtype, arguments);
  if (const auto kind = kind_with_class_name(name))
    return construct(*kind, arguments, evaluator.whole_dtype);
  if (const auto result = call_arithmetic(name, arguments, evaluator.whole_dtype)) return *result;
  if (const Intrinsic* callee = find_intrinsic(name);
      callee && callee->result != Intrinsic::Result::Internal)
    return call_intrinsic(*callee, arguments, evaluator.dialect);
  if (name == "call_intrin") {
    const auto dtype = arguments.required("dtype").to<DType>();
    const Name full = arguments.required("func_name").to_string();
    const Intrinsic* callee = find_intrinsic(full.substr(full.find('.') + 1));
    if (!callee || callee->result == Intrinsic::Result::Internal)
      unsupported("the intrinsic ", string_literal(full), " is not supported");
    const auto operands = Value::tuple(arguments.rest()).to<Scalars>();
    if (callee->arity >= 0 && std::ssize(operands) != callee->arity)
      fail(full, " takes ", counted(static_cast<size_t>(callee->arity), "argument"));
    return intrinsic(*callee, dtype, operands);
  }
  if (name == "Shuffle") {
    std::vector<Scalar> operands = arguments.required("vectors").to<Scalars>().to_vector();
    const auto indices = arguments.required("indices").to<Scalars>();
    if (operands.empty() || indices.empty() || indices.size() > UINT16_MAX)
      fail("T.Shuffle needs a list of vectors, and one of the lanes to take from them");
    operands.insert(operands.end(), indices.begin(), indices.end());
    // The result's lanes say where the indices start.
    return intrinsic(intrinsics::shuffle,
                     operands[0]->dtype.with_lanes(static_cast<int>(indices.size())), operands);
  }
  if (name == "Let") {
    const auto body = arguments.required("expr").to<Scalar>();
    const auto bindings =
        arguments.required("where").expect<python::Dict>("{variable: value}").entries();
    if (bindings.size() != 1 || !is_var(bindings[0].key.to<Scalar>()))
      fail("T.Let binds one variable");
    return make_scalar(ScalarKind::Let, body->dtype,
                       {body, bindings[0].key.to<Scalar>(), bindings[0].value.to<Scalar>()});
  }
  if (name == "dynamic") {
    const Name written = arguments.required("name").to_string();
    return SizeModel{scalar_var(written, arguments.get("dtype", "int64").to<DType>())};
  }
  if (name == "StringImm") return string_imm(arguments.required("value").to_string());
  if (name == "IntImm" || name == "FloatImm")
    return typed_value(arguments.required("dtype").to<DType>(), arguments);
  if (name == "var") return typed_value(arguments.required("dtype").to<DType>(), arguments);
  if (name == "Buffer") return read_buffer(evaluator, arguments);
  if (name == "index_map") return evaluator.to_index_map(arguments.required("mapping"));
  if (name == "meta_var") return arguments.required("value");
  if (name == "target") {
    const Attrs target = read_target(arguments.required("target_config"));
    const auto host = arguments.optional("host");
    return OpaqueAttr{"T.target", {host ? target.with("host", read_target(*host)) : target}};
  }
  if (name == "comm_reducer") {
    const Value combiner = arguments.required("combiner");
    const Value identity = arguments.required("identity");
    const auto dtypes = map_each(identity.to<Scalars>(), [](Scalar value) { return value->dtype; });
    if (dtypes.empty()) identity.fail_expecting("at least one value");
    return OpaqueAttr{"T.comm_reducer",
                      {evaluator.to_index_map(combiner, dtypes), identity.to<Attr>()}};
  }
  return std::nullopt;
}

}  // namespace relax::script
