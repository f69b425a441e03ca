// For any sum of products that is a product of matrices in disguise, as a convolution is. It is first
// written as C[b, i, j] += A[b, i, k] * B[b, j, k]. A block of threads then computes a tile of C from
// tiles of A and B in shared memory, and each thread a 4 by 4 piece of that, in registers.
#include <charconv>

#include "core/ir/scalar_ops.h"
#include "core/schedule/rules/preparing.h"
#include "core/schedule/rules/rules.h"
#include "core/tir/dependence.h"

namespace relax::schedule {
namespace {

// What an axis is to the product, by which of A, B and C it indexes.
enum class Role : uint8_t { Batch, Row, Column, Term, None };

struct Product {
  Block block;
  std::vector<Role> roles;  // For each axis.
  std::array<Region, 3> operands;

  Scalar size(Role role) const {
    Scalar all = int_imm(1);
    for (size_t i = 0; i < roles.size(); ++i) {
      if (roles[i] == role) all = all * block.axes[i].domain.extent;
    }
    return all;
  }

  // From `axes` to one index for each of `wanted`.
  Attr map(List<BlockAxis> axes, std::initializer_list<Role> wanted) const {
    return axis_map(axes, [&](Scalars inputs) {
      return map_each(wanted, [&](Role role) {
        Scalar flat = int_imm(0, inputs[0]->dtype);
        for (size_t i = 0; i < axes.size(); ++i) {
          const auto* own = std::ranges::find(block.axes, axes[i].var, &BlockAxis::var);
          if (roles[own - block.axes.begin()] == role)
            flat = flat * axes[i].domain.extent + inputs[i];
        }
        return flat;
      });
    });
  }

  List<BlockAxis> axes_of(const Region& operand) const {
    const std::vector<Scalar> used = axes_in(operand, block);
    std::vector<BlockAxis> axes = block.axes.to_vector();
    std::erase_if(axes, [&](const BlockAxis& axis) {
      const bool is_whole_index = std::ranges::count(operand.ranges, axis.var, &Range::min) > 0;
      return !is_whole_index && (is_int(axis.domain.extent, 1) || !contains(used, axis.var));
    });
    return axes;
  }
};

std::optional<Product> as_product(const Block& block) {
  if (block.reads->size() != 2 || block.writes->size() != 1) return std::nullopt;
  Product product{block, {}, {(*block.reads)[0], (*block.reads)[1], (*block.writes)[0]}};
  for (const BlockAxis& axis : block.axes) {
    const auto is_in = [&](size_t operand) {
      return contains(axes_in(product.operands.at(operand), block), axis.var);
    };
    Role role = Role::None;
    if (is_in(0) && is_in(1)) role = is_in(2) ? Role::Batch : Role::Term;
    if (is_in(0) != is_in(1) && is_in(2)) role = is_in(0) ? Role::Row : Role::Column;
    if (is_int(axis.domain.extent, 1)) {
      role = Role::None;
    } else if (role == Role::None || (role == Role::Term) != (axis.kind == AxisKind::Reduce)) {
      return std::nullopt;
    }
    product.roles.push_back(role);
  }
  for (const Role role : {Role::Row, Role::Column, Role::Term}) {
    if (!contains(product.roles, role)) return std::nullopt;
  }
  return product;
}

// Whether TVM would use them.
bool suits_tensor_cores(const Product& product, const Target& target) {
  const Attr* arch = target.options.find("arch");
  const std::string_view name = arch ? arch->to_string() : Name();
  int generation = 0;
  if (!name.starts_with("sm_") ||
      std::from_chars(name.data() + 3, name.data() + name.size(), generation).ptr !=
          name.data() + name.size())
    return false;
  const auto is_large = [&](Role role) { return as_int(product.size(role)).value_or(65) > 64; };
  const DType input = product.operands[0].buffer->dtype;
  const DType output = product.operands[2].buffer->dtype;
  const bool suits = input == product.operands[1].buffer->dtype &&
                     (input == dtypes::float16 ||
                      (input == DType{DType::Code::Int, 8} && output == dtypes::int32));
  return generation >= 70 && suits && is_large(Role::Row) && is_large(Role::Column) &&
         is_large(Role::Term);
}

void write_as_matrices(Plan& plan, Ref block, const Product& product) {
  using enum Role;
  const auto region = [](const char* kind, int index) { return Argument::list({kind, index}); };
  const auto lay_out = [&](Ref copy, const char* kind, size_t operand, Role outer, Role inner) {
    const Attr map =
        product.map(product.axes_of(product.operands.at(operand)), {Batch, outer, inner});
    plan.call("transform_layout", {copy, region(kind, 0), map});
  };
  lay_out(plan.one("reindex", {block, region("read", 0)}), "write", 0, Row, Term);
  lay_out(plan.one("reindex", {block, region("read", 1)}), "write", 1, Column, Term);
  lay_out(plan.one("reindex", {block, region("write", 0)}), "read", 2, Row, Column);
  plan.call("transform_block_layout",
            {block, product.map(product.block.axes, {Batch, Row, Column, Term})});
}

// All that leads to the block is computed as it is fetched.
void inline_producers(Plan& plan, Ref block) {
  for (bool goes_on = true; goes_on;) {
    goes_on = false;
    for (const Ref producer : plan.producers(block))
      goes_on = plan.attempt("compute_inline", {producer}) || goes_on;
  }
}

// All that comes after the block, with whatever else that needs, is computed as it is stored.
void inline_consumers(Plan& plan, Ref block) {
  for (bool goes_on = true; goes_on;) {
    goes_on = false;
    for (const Ref consumer : plan.consumers(block)) {
      if (tir::is_output(plan.at(consumer))) continue;
      goes_on = plan.attempt("compute_inline", {consumer}) || goes_on;
    }
    for (const Ref consumer : goes_on ? Refs() : plan.consumers(block)) {
      for (const Ref other : plan.producers(consumer)) {
        if (&plan.at(other) != &plan.at(block))
          goes_on = plan.attempt("compute_inline", {other}) || goes_on;
      }
      goes_on = goes_on || plan.attempt("reverse_compute_inline", {consumer});
    }
  }
}

struct Tiles {
  int64_t row_threads;
  int64_t column_threads;
  int64_t terms;  // That are fetched at once.
  int64_t lanes;
};

void tile(Plan& plan, Ref block, const Tiles& tiles) {
  constexpr int64_t piece = 4;
  const auto vectorize = [&](Ref loop) {
    plan.vectorize(plan.split(loop, {rest, tiles.lanes})[1]);
  };
  plan.call("pad_einsum",
            {block, Attr(std::vector<int64_t>{1, tiles.row_threads * piece,
                                              tiles.column_threads * piece, tiles.terms})});
  const Refs loops = plan.loops(block);
  const auto rows = plan.split(loops[1], {rest, 1, tiles.row_threads, piece});
  const auto columns = plan.split(loops[2], {rest, 1, tiles.column_threads, piece});
  const auto [round, term] = plan.split(loops[3], {rest, tiles.terms});
  plan.reorder({columns[0], rows[0], columns[1], rows[1], columns[2], rows[2], round, term, rows[3],
                columns[3]});
  plan.bind(plan.fuse({loops[0], columns[0]}), "blockIdx.y");
  plan.bind(columns[1], "vthread.y");
  plan.bind(columns[2], "threadIdx.y");
  plan.bind(rows[0], "blockIdx.x");
  plan.bind(rows[1], "vthread.x");
  plan.bind(rows[2], "threadIdx.x");
  plan.unroll_inside(rows[2], 256);
  vectorize(columns[3]);

  const Ref store = plan.cache_write(block, "local");
  vectorize(plan.reverse_compute_at(store, rows[2]).back());
  for (const int operand : {0, 1}) {
    const Ref fetch = plan.cache_read(block, operand, "shared");
    const auto [y, x, step, lane] =
        plan.split(plan.fuse(plan.compute_at(fetch, round)),
                   {tiles.column_threads, tiles.row_threads, rest, tiles.lanes});
    plan.bind(y, "threadIdx.y");
    plan.bind(x, "threadIdx.x");
    plan.vectorize(lane);
    // Rows that start in different banks of shared memory can be read at once.
    if (tiles.lanes > 1) plan.call("storage_align", {fetch, 0, 1, 8, tiles.lanes});
    inline_producers(plan, fetch);
  }
  inline_consumers(plan, store);
  plan.decompose_reduction(block, round);
}

}  // namespace

bool schedule_matmul(Plan& plan, const Target& target) {
  if (count_reductions(plan.root()) != 1) return false;
  const Refs blocks = plan.blocks();
  const Ref block =
      *std::ranges::find_if(blocks, [&](Ref each) { return is_reduction(plan.node(each)); });
  const auto product = as_product(plan.node(block));
  if (!product) return false;
  const bool is_cuda = is_cuda_not_webgpu(target);
  if (suits_tensor_cores(*product, target)) plan.left_out = "tensor cores";
  write_as_matrices(plan, block, *product);
  tile(plan, block, is_cuda ? Tiles{8, 16, 16, 2} : Tiles{8, 8, 8, 1});
  return true;
}

}  // namespace relax::schedule
