#include "core/library/te/operator_stages.h"

#include "core/builder/loop_nest.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/tir_rewriter.h"
#include "core/ops/legalize_call.h"

namespace relax::library::te {
namespace {

// Puts the script's tensors in the place of a kernel's parameters.
struct Rereader final : TirRewriter {
  using TirRewriter::rewrite;
  Buffer rewrite(Buffer buffer) override { return value_or(buffers, buffer, buffer); }
  Scalar rewrite(Scalar scalar) override {
    const Scalar made = TirRewriter::rewrite(scalar);
    return scalar->kind == ScalarKind::Load ? cast(made, scalar->dtype) : made;
  }
};

// Relax counts in int64. The stages are brought back to int32 unless a static size that was
// given is an int64.
class Translation {
 public:
  Translation(Host& host, const Variation& variation)
      : host_(host),
        variation_(variation),
        index_dtype_(variation.counts_wide ? DType() : dtypes::int32) {}

  Value to_relax(const Value& value) {
    const auto nested = host_.deeper();
    host_.spend(2);
    if (value.is_sequence())
      return Value::list(
          map_each(value.to_items(), [&](const Value& item) { return to_relax(item); }));
    if (const auto* size = value.as<Scalar>(); size && (*size)->dtype.is_integer())
      return wide(*size);
    const auto* tensor = value.as<Tensor>();
    if (!tensor) return value;
    const Scalars shape = rewrite_each(tensor->shape(), [&](Scalar size) { return wide(size); });
    const Var* var = make_var(tensor->buffer->name, tensor_sinfo(shape, variation_.read_as.is_void()
                                                                            ? tensor->buffer->dtype
                                                                            : variation_.read_as));
    tensors_[var] = tensor->buffer;
    return var;
  }

  std::vector<Tensor> to_tensors(const Kernel& kernel) {
    const Formulas formulas = kernel.formulas();
    const std::vector<Expr> operands = flat_operands(kernel.call);
    for (const auto& [position, buffer] : formulas.operands) {
      const Buffer given = value_or(tensors_, operands[position]);
      if (!buffer || !given)
        unsupported("this argument of R.", kernel.call->op->name, " must be a te.Tensor here");
      of_buffers_.buffers[buffer] = given;
    }
    variables_ = formulas.callers_sizes;
    for (const Stage& stage : formulas.stages) {
      const bool is_last = &stage == &formulas.stages.back();
      add_operation(host_, translate(stage),
                    is_last ? kernel.tvm_faults : std::vector<std::string>());
    }
    return map_each(formulas.outputs,
                    [&](Buffer output) { return Tensor{of_buffers_.buffers.at(output)}; });
  }

 private:
  Scalar wide(Scalar size) {
    if (size->dtype == dtypes::int64 && as_int(size)) index_dtype_ = {};
    return cast(size, dtypes::int64);
  }

  Scalar index(Scalar size) {
    return as_index_in(index_dtype_, of_buffers_.rewrite(size), variables_);
  }

  Stage translate(Stage stage) {
    if (!variation_.stage_name.empty()) stage.name = variation_.stage_name;
    for (Axes* axes : {&stage.spatial, &stage.reduced}) {
      for (Axis& axis : *axes) {
        Axis own(axis.name, index(axis.extent));
        own.var = scalar_var(axis.var->name, own.extent->dtype);
        variables_[axis.var] = own.var;
        axis = own;
      }
    }
    if (variation_.gives_positions && !stage.reduced.empty())
      narrows_positions_ = stage.reduced[0].var->dtype == dtypes::int32;
    for (Buffer& output : stage.outputs) {
      const Scalars shape = rewrite_each(output->shape, [&](Scalar size) { return index(size); });
      const Buffer own =
          placeholder(
              variation_.stage_name.empty() ? output->name : stage.name, shape,
              narrows_positions_ && &output == stage.outputs.data() ? index_dtype_ : output->dtype)
              .buffer;
      of_buffers_.buffers[std::exchange(output, own)] = own;
    }
    for (Buffer& input : stage.inputs) input = of_buffers_.rewrite(input);
    for (Scalar& position : stage.position) position = index(position);
    for (Index* values : {&stage.values, &stage.initial_values}) {
      for (size_t i = 0; i < values->size(); ++i) {
        const Scalar value =
            narrows_positions_ && i == 0
                ? index((*values)[i])
                : with_indices_in(index_dtype_, of_buffers_.rewrite((*values)[i]), variables_);
        (*values)[i] = cast(value, stage.outputs[i]->dtype);
      }
    }
    return stage;
  }

  Host& host_;
  Variation variation_;
  DType index_dtype_;  // Void leaves them as they are.
  bool narrows_positions_ = false;
  HashMap<Expr, Buffer> tensors_;
  Rereader of_buffers_;
  ScalarMap variables_;
};

}  // namespace

std::vector<Tensor> apply_operator(Host& host, std::string_view name, Arguments arguments,
                                   const Variation& variation) {
  Translation translation(host, variation);
  for (Value& argument : arguments.positional) argument = translation.to_relax(argument);
  for (Arguments::Keyword& keyword : arguments.keywords)
    keyword.value = translation.to_relax(keyword.value);
  Builder aside;
  std::vector<Tensor> results;
  aside.build_seq([&] {
    const auto* call =
        aside.normalize(script::call_operator(host, name, arguments).value())->as<Call>();
    if (!has_known_shape(call->sinfo))
      fail("the shape of the result cannot be told from these shapes");
    if (!call->op->lower) unsupported("this use of ", arguments.callee, " is not supported");
    Kernel kernel(call, aside);
    call->op->lower(kernel);
    if (!kernel.declined_because.empty())
      unsupported("this use of ", arguments.callee, " is not supported, because ",
                  kernel.declined_because);
    results = translation.to_tensors(kernel);
    return tuple_expr({});
  });
  return results;
}

Tensor map(Host& host, Name name, const Axes& axes, FunctionRef<Scalar(const Index&)> element) {
  return add_operation(host, stage_of(name, axes, {element(index_of(axes))}))[0];
}

Tensor reduced(Host& host, Name name, Reducer reducer, const Axes& axes, const Axes& along,
               Scalar term, Attrs annotations) {
  Stage stage = stage_of(name, axes, {term});
  stage.annotations = annotations;
  reduce_over(stage, along, {identity_of(reducer, term->dtype)},
              [&](const Index& totals, const Index& terms) {
                return Index{accumulate(reducer, totals[0], terms[0])};
              });
  return add_operation(host, std::move(stage))[0];
}

}  // namespace relax::library::te
