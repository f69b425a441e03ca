#include "core/analysis/copying_kernels.h"

#include "core/arith/analyzer.h"
#include "core/ir/scalar_ops.h"

namespace relax {
namespace {

// The place of an element in row-major order. Simplifying axis by axis lets each quotient meet its
// remainder.
Scalar offset_of(Scalars indices, Scalars shape, const ScalarMap& fixed, const Analyzer& analyzer) {
  Scalar offset = int_imm(0);
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    Scalar index = indices[axis];
    // R.tile wraps an index around even where it never reaches the end.
    if (index->kind == ScalarKind::FloorMod && analyzer.proves(index->operands[0] >= 0) &&
        analyzer.proves(index->operands[0] < index->operands[1])) {
      index = index->operands[0];
    }
    offset = analyzer.simplify(offset * shape[axis] + substitute(index, fixed));
  }
  return offset;
}

// Whether `load` has the digits of the store's offset as its indices, as a lowered R.reshape does.
bool unravels(const Store* store, Scalar load, const Analyzer& analyzer) {
  Scalar rest = int_imm(0);
  for (size_t axis = 0; axis < store->indices.size(); ++axis)
    rest = rest * store->buffer->shape[axis] + store->indices[axis];
  for (size_t axis = load->operands.size(); axis-- > 0;) {
    const Scalar size = load->buffer->shape[axis];
    if (is_int(size, 0)) return false;
    const Scalar digit = Analyzer().simplify(floor_mod(rest, size));
    if (!analyzer.proves_equal(digit, load->operands[axis])) return false;
    rest = floor_div(rest, size);
  }
  return true;
}

}  // namespace

bool copies_in_order(const PrimFunc* kernel) {
  std::vector<Buffer> buffers;
  for (const KernelParam& param : kernel->params) {
    if (param.buffer) buffers.push_back(param.buffer);
  }
  const auto* root = kernel->body->as<Block>();
  if (buffers.size() < 2 || !root) return false;

  Analyzer analyzer;
  Stmt inner = root->body;
  while (const auto* loop = inner->as<For>()) {
    analyzer.bind(loop->var, loop->range);
    inner = loop->body;
  }
  const auto* block = inner->as<Block>();
  const auto* store = block ? block->body->as<Store>() : nullptr;
  if (!store || store->buffer != buffers.back()) return false;
  const Scalar load = store->value;
  if (load->kind != ScalarKind::Load || load->buffer != buffers.front()) return false;
  ScalarMap fixed;
  for (const BlockAxis& axis : block->axes) {
    if (axis.kind != AxisKind::Spatial) return false;
    analyzer.bind(axis.var, axis.domain);
    if (is_int(axis.domain.extent, 1)) fixed[axis.var] = cast(axis.domain.min, axis.var->dtype);
  }
  return analyzer.proves_equal(offset_of(load->operands, load->buffer->shape, fixed, analyzer),
                               offset_of(store->indices, store->buffer->shape, fixed, analyzer)) ||
         unravels(store, load, analyzer);
}

}  // namespace relax
