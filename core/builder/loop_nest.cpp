#include "core/builder/loop_nest.h"

#include <algorithm>
#include <ranges>

#include "core/arith/analyzer.h"

namespace relax {
namespace {

// A kernel indexes with one dtype, whatever its formulas were written in. Integers that are compared in
// a condition count as indices, and the other values keep their dtypes.
enum class Role : uint8_t { Value, Condition, Index };

bool is_choice(Scalar scalar) {
  return scalar->kind == ScalarKind::Select || is_call(scalar, intrinsics::if_then_else);
}

Scalar convert(DType dtype, Scalar scalar, Role role, const ScalarMap& variables) {
  if (dtype.is_void()) return substitute(scalar, variables);
  const ScalarKind kind = scalar->kind;
  const bool converts = role == Role::Index && scalar->dtype.is_int() && scalar->dtype.bits >= 32;
  if (kind == ScalarKind::Int) return converts ? cast(scalar, dtype) : scalar;
  if (kind == ScalarKind::Var) return substitute(scalar, variables);

  if (kind == ScalarKind::Load) role = Role::Index;
  // A count that is only made of indices narrows with them.
  const auto is_load = [](Scalar node) { return node->kind == ScalarKind::Load; };
  if (dtype == dtypes::int32 && kind == ScalarKind::Cast && !any_node(scalar, is_load))
    role = Role::Index;
  if (role == Role::Condition && is_comparison(kind) && scalar->operands[0]->dtype.is_int()) {
    role = Role::Index;
  }
  size_t position = 0;
  const Scalars operands = rewrite_each(scalar->operands, [&](Scalar operand) {
    return convert(dtype, operand, position++ == 0 && is_choice(scalar) ? Role::Condition : role,
                   variables);
  });

  if (kind == ScalarKind::Cast && converts) return cast(operands[0], dtype);
  if (operands == scalar->operands) return scalar;
  if (kind >= ScalarKind::Add && kind <= ScalarKind::Or)
    return binary(kind, operands[0], operands[1]);
  if (kind == ScalarKind::Select) return select(operands[0], operands[1], operands[2]);
  if (is_choice(scalar)) return if_then_else(operands[0], operands[1], operands[2]);
  return with_operands(scalar, operands);
}

// Whether TVM's own widening rebuilds `value`, which shows in the dtype of a block's lone axis.
bool is_rebuilt(Scalar value) {
  constexpr std::string_view rebuilt[] = {"if_then_else", "pow",        "shift_left", "shift_right",
                                          "bitwise_and",  "bitwise_or", "bitwise_xor"};
  return convert(dtypes::int64, value, Role::Value, {}) != value ||
         any_node(value, [&](Scalar node) {
           return node->kind == ScalarKind::Load
                      ? !node->operands.empty()
                      : node->kind == ScalarKind::Call && contains(rebuilt, node->name);
         });
}

// One block and its loops. A stage has two where the extent of a reduction depends on the position.
class Level {
 public:
  explicit Level(DType index_dtype) : dtype_(index_dtype) {}

  void add_loop(const Axis& axis, AxisKind kind, const ScalarMap& outer_variables) {
    const auto bound = [&](Scalar size) {
      return convert(dtype_, Analyzer().simplify(size), Role::Index, outer_variables);
    };
    const Scalar start = axis.start ? bound(axis.start) : int_imm(0, dtype_of(axis));
    const Scalar extent = bound(axis.extent);
    const Scalar loop_var = scalar_var(axis.name, dtype_of(axis));
    loops_.emplace_back(loop_var, Range{cast(start, loop_var->dtype), extent});
    add_axis(axis, kind, {start, extent}, loop_var);
  }

  // An axis that the block around this one has already fixed at `value`.
  void add_fixed(const Axis& axis, AxisKind kind, Scalar value) {
    add_axis(axis, kind, {value, int_imm(1, dtype_of(axis))}, value);
    // TVM does so where it has widened the axis.
    axes_.back().prints_extent_as_end = axis.var->dtype != dtype_of(axis);
  }

  // A block needs an axis even where it has no loop.
  void add_lone_axis(DType dtype) {
    axes_.push_back({scalar_var("vi", dtype),
                     {int_imm(0, dtype), int_imm(1, dtype)},
                     AxisKind::Spatial,
                     int_imm(0, dtype_.is_void() ? dtype : dtype_)});
  }

  Stmt assign(const Stage& stage, const std::vector<Scalar>& values, bool through_lets) const {
    const auto position = map_each(
        stage.position, [&](Scalar i) { return convert(dtype_, i, Role::Index, variables); });
    std::vector<Stmt> lets;
    std::vector<Stmt> stores;
    for (size_t i = 0; i < values.size(); ++i) {
      Scalar value = convert(dtype_, values[i], Role::Value, variables);
      if (through_lets) {
        const Scalar var = scalar_var(cat("v_", stage.outputs[i]->name), value->dtype);
        lets.push_back(make(Let{{}, var, value}));
        value = var;
      }
      stores.push_back(make(Store{{}, stage.outputs[i], position, value}));
    }
    lets.insert(lets.end(), stores.begin(), stores.end());
    return sequence(lets);
  }

  Stmt wrap(Block block) const {
    block.axes = axes_;
    Stmt nest = make(block);
    for (const auto& [var, range] : std::views::reverse(loops_))
      nest = make(For{{}, var, range, nest});
    return nest;
  }

  ScalarMap variables;  // From each axis in the formula to the block's own.

 private:
  DType dtype_of(const Axis& axis) const { return dtype_.is_void() ? axis.var->dtype : dtype_; }

  void add_axis(const Axis& axis, AxisKind kind, Range domain, Scalar value) {
    const Scalar var = scalar_var(axis.var->name, dtype_of(axis));
    variables[axis.var] = var;
    axes_.push_back({var, domain, kind, value});
  }

  DType dtype_;
  std::vector<std::pair<Scalar, Range>> loops_;
  std::vector<BlockAxis> axes_;
};

bool depends_on(const Index& position, const Axis& axis) {
  const auto is_position = [&](Scalar node) { return contains(position, node); };
  return any_node(Analyzer().simplify(axis.extent), is_position) ||
         (axis.start && any_node(axis.start, is_position));
}

}  // namespace

bool restarts_in_tvm(const Axes& spatial, const Axes& reduced) {
  const Index position = index_of(spatial);
  const auto is_ragged = [&](const Axis& axis) { return depends_on(position, axis); };
  return std::ranges::any_of(reduced, is_ragged) &&
         std::ranges::any_of(reduced, [&](const Axis& axis) {
           return !is_ragged(axis) && !is_int(Analyzer().simplify(axis.extent), 1);
         });
}

Scalar with_indices_in(DType dtype, Scalar value, const ScalarMap& variables) {
  return convert(dtype, value, Role::Value, variables);
}

Scalar as_index_in(DType dtype, Scalar index, const ScalarMap& variables) {
  return convert(dtype, index, Role::Index, variables);
}

Stmt loop_nest(const Stage& stage, Name block_name, Origins origins, DType index_dtype) {
  const Index position = index_of(stage.spatial);
  const bool nests_all = restarts_in_tvm(stage.spatial, stage.reduced);
  const auto is_ragged = [&](const Axis& axis) { return nests_all || depends_on(position, axis); };
  const auto block_in = [&](const Level& level, Name name, Stmt body, bool has_init) {
    Block block{{}, name, {}, body};
    if (has_init) block.init = level.assign(stage, stage.initial_values, false);
    block.annotations = stage.annotations;
    block.origins = origins;
    return block;
  };
  const auto computing_block = [&](const Level& level) {
    // Values that are reduced together each depend on the others' old values.
    const Stmt body = level.assign(stage, stage.values, stage.values.size() > 1);
    return block_in(level, block_name, body, !stage.initial_values.empty());
  };

  Level outer(index_dtype);
  if (stage.spatial.empty() && stage.reduced.empty()) {
    const bool is_wide =
        index_dtype == dtypes::int64 && std::ranges::any_of(stage.values, is_rebuilt);
    outer.add_lone_axis(is_wide ? dtypes::int64 : dtypes::int32);
  }
  for (const Axis& axis : stage.spatial) outer.add_loop(axis, AxisKind::Spatial, {});
  for (const Axis& axis : stage.reduced) {
    if (!is_ragged(axis)) outer.add_loop(axis, AxisKind::Reduce, {});
  }
  if (std::ranges::none_of(stage.reduced, is_ragged)) return outer.wrap(computing_block(outer));

  Level inner(index_dtype);
  for (const Axis& axis : stage.spatial)
    inner.add_fixed(axis, AxisKind::Spatial, outer.variables[axis.var]);
  for (const Axis& axis : stage.reduced) {
    if (is_ragged(axis)) {
      inner.add_loop(axis, AxisKind::Reduce, outer.variables);
    } else {
      inner.add_fixed(axis, AxisKind::Reduce, outer.variables[axis.var]);
    }
  }
  const bool outer_reduces = !std::ranges::all_of(stage.reduced, is_ragged);
  return outer.wrap(
      block_in(outer, cat(block_name, "_l1"), inner.wrap(computing_block(inner)), outer_reduces));
}

}  // namespace relax
