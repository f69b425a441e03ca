#include "core/ir/scalar.h"

#include <bit>

#include "core/support/diagnostic.h"
#include "core/support/limits.h"
#include "core/support/scoped_map.h"

namespace relax {

Scalar make_scalar(ScalarNode node) {
  node.has_vars = node.kind == ScalarKind::Var;
  node.has_effects = node.kind == ScalarKind::Call && (!node.callee || node.callee->has_effects);
  node.depth = 1;
  node.nodes = 1;
  for (const Scalar operand : node.operands) {
    node.has_vars = node.has_vars || operand->has_vars;
    node.has_effects = node.has_effects || operand->has_effects;
    node.depth = std::max<uint16_t>(node.depth, operand->depth + 1);
    node.nodes += operand->nodes;
    if (node.depth > limits::nesting || node.nodes > limits::tree_nodes) {
      fail("this expression is past the limit of ", limits::nesting, " levels and ",
           limits::tree_nodes, " terms");
    }
  }
  return Scalar(make(node));
}

Scalar make_scalar(ScalarKind kind, DType dtype, Scalars operands) {
  return make_scalar({.kind = kind, .dtype = dtype, .operands = operands});
}

Scalar int_imm(int64_t value, DType dtype) {
  return Scalar(make(ScalarNode{.kind = ScalarKind::Int, .dtype = dtype, .int_value = value}));
}

Scalar float_imm(double value, DType dtype) {
  if (!dtype.is_float()) fail("a floating-point literal cannot be of ", dtype);
  return make_scalar({.kind = ScalarKind::Float, .dtype = dtype, .float_value = value});
}

Scalar bool_imm(bool value) { return int_imm(value ? 1 : 0, dtypes::boolean); }

Scalar string_imm(Name value) {
  return make_scalar({.kind = ScalarKind::String, .dtype = dtypes::handle, .name = value});
}

Scalar scalar_var(Name name, DType dtype) {
  return make_scalar({.kind = ScalarKind::Var, .dtype = dtype, .name = name});
}

Scalar intrinsic(const Intrinsic& callee, DType dtype, Scalars arguments) {
  return intrinsic(callee.name, dtype, arguments);
}

Scalar intrinsic(Name name, DType dtype, Scalars arguments) {
  return make_scalar({.kind = ScalarKind::Call,
                      .dtype = dtype,
                      .name = name,
                      .callee = find_intrinsic(name),
                      .operands = arguments});
}

Scalar with_operands(Scalar scalar, Scalars operands) {
  if (operands == scalar->operands) return scalar;
  ScalarNode node = *scalar;
  node.operands = operands;
  return make_scalar(node);
}

std::optional<std::vector<int64_t>> as_ints(Scalars scalars) {
  std::vector<int64_t> values;
  for (const Scalar scalar : scalars) {
    if (scalar->kind != ScalarKind::Int) return std::nullopt;
    values.push_back(scalar->int_value);
  }
  return values;
}

bool same(Scalar a, Scalar b) {
  if (a == b) return true;
  if (!a || !b || a->kind != b->kind || is_var(a)) return false;
  return a->dtype == b->dtype && a->int_value == b->int_value &&
         std::bit_cast<uint64_t>(a->float_value) == std::bit_cast<uint64_t>(b->float_value) &&
         a->name == b->name && a->buffer == b->buffer && same(a->operands, b->operands);
}

bool same(Scalars a, Scalars b) {
  return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), [](Scalar x, Scalar y) {
           return x == y || same(x, y);
         });
}

void for_each_node(Scalar scalar, FunctionRef<void(Scalar)> visit) {
  for (const Scalar operand : scalar->operands) for_each_node(operand, visit);
  visit(scalar);
}

void for_each_var(Scalar scalar, FunctionRef<void(Scalar)> visit) {
  if (is_var(scalar)) return visit(scalar);
  for (const Scalar operand : scalar->operands) {
    if (operand->has_vars) for_each_var(operand, visit);
  }
}

bool any_node(Scalar scalar, FunctionRef<bool(Scalar)> test) {
  return test(scalar) || std::ranges::any_of(scalar->operands, [&](Scalar operand) {
           return any_node(operand, test);
         });
}

Scalar substitute(Scalar scalar, const ScalarMap& values) {
  if (!scalar->has_vars) return scalar;
  if (is_var(scalar)) return value_or(values, scalar, scalar);
  return with_operands(scalar, rewrite_each(scalar->operands, [&](Scalar operand) {
                         return substitute(operand, values);
                       }));
}

}  // namespace relax
