#include "core/ops/loop_kernel.h"

#include "core/ir/tir_rewriter.h"
#include "core/ops/shapes.h"
#include "core/ops/stages.h"

namespace relax::ops {
namespace {

class BlockFiller : public TirRewriter {
 public:
  BlockFiller(Name placeholder, Name name, Stmt body)
      : placeholder_(placeholder), name_(name), body_(body) {}

  using TirRewriter::rewrite;
  Stmt rewrite(Stmt stmt) override {
    const auto* block = stmt->as<Block>();
    if (!block || block->name != placeholder_) return TirRewriter::rewrite(stmt);
    Block filled{{}, name_, {}, rewrite(body_)};
    filled.reads = filled.writes = List<Region>();
    filled.origins = block->origins;
    return make(filled);
  }

 private:
  Name placeholder_;
  Name name_;
  Stmt body_;
};

Index first_position(Scalars shape) {
  Index zeros(shape.size(), int_imm(0));
  return zeros;
}

}  // namespace

void LoopKernel::redeclare(Tensor tensor, const BufferNode& declaration) {
  redeclared_[tensor.buffer()] = make_buffer(declaration);
}

Tensor LoopKernel::at_any_offset(Tensor operand) {
  if (!operand.buffer()) return operand;
  BufferNode declaration = *operand.buffer();
  declaration.elem_offset = scalar_var(cat(declaration.name, "_elem_offset"));
  declaration.offset_factor = 1;
  redeclare(operand, declaration);
  return operand;
}

Tensor LoopKernel::opaque(const BufferNode& result, const std::vector<Tensor>& sources,
                          FunctionRef<Stmt(Tensor)> statements, Name block) {
  // Until the kernel is finished, a formula that reads the same tensors holds the block's place.
  const Scalars reads = map_each(sources, [](Tensor x) { return x[first_position(x.shape())]; });
  const Tensor filled =
      scatter(result, {}, first_position(result.shape), intrinsic("opaque", result.dtype, reads));
  placeholder_ = result.name;
  block_name_ = block.empty() ? result.name : block;
  block_body_ = statements(filled);
  return filled;
}

LoweredKernel LoopKernel::finish_with_loops(Origins origins) const {
  LoweredKernel lowered = finish(origins);
  BlockFiller filler(placeholder_, block_name_, block_body_);
  filler.buffers = redeclared_;
  const PrimFunc* filled = filler.rewrite_kernel(lowered.function);
  // Alone in its kernel, the block serves as the root.
  const auto* root = filled->body->as<Block>();
  const Stmt body = root->allocations.empty() ? root->body : filled->body;
  lowered.function = make_prim_func(filled->params, body, filled->attrs);
  return lowered;
}

Lines::Lines(Scalars shape, size_t axis)
    : length(shape[axis]),
      stride(product_of(shape.slice(axis + 1, shape.size()))),
      count(product_of(shape.slice(0, axis)) * stride) {}

Stmt loop(LoopKind kind, Scalar extent, FunctionRef<Stmt(Scalar)> body) {
  if (is_int(extent, 0)) return sequence({});  // Its body would divide by an empty size.
  const Scalar var = scalar_var("v");
  return make(For{{}, var, {int_imm(0), Analyzer().simplify(extent)}, body(var), kind});
}

Stmt when(Scalar condition, const std::vector<Stmt>& body) {
  return make(IfElse{{}, condition, sequence(body), nullptr});
}

Stmt write(Tensor x, const Index& index, Scalar value) {
  return make(Store{{}, x.buffer(), index, cast(value, x.dtype())});
}

Tensor local(Name name, DType dtype, Scalar size) {
  return Tensor(make_buffer({.name = name, .dtype = dtype, .shape = {size}, .scope = "local"}));
}

Stmt declare(Tensor local) { return make(Declare{{}, local.buffer(), Declare::Form::Allocation}); }

Scalar read_flat(Tensor x, Scalar offset) { return x[unwrapped_index_at(offset, x.shape())]; }

Stmt write_flat(Tensor x, Scalar offset, Scalar value) {
  return write(x, unwrapped_index_at(offset, x.shape()), value);
}

void output_in_steps(LoopKernel& k, Name block, Tensor like, const std::vector<Tensor>& sources,
                     FunctionRef<std::vector<Stmt>(Tensor)> steps) {
  const auto in_order = [&](Tensor out) -> Stmt {
    return make(
        Annotated{{}, int64_t{0}, "pragma_scope", string_imm("seq"), {}, sequence(steps(out))});
  };
  const Tensor result =
      k.opaque({.name = block, .dtype = like.dtype(), .shape = like.shape()}, sources, in_order);
  BufferNode declaration = *result.buffer();
  declaration.name = "out_buf";
  k.redeclare(result, declaration);
  k.output(result);
}

}  // namespace relax::ops
