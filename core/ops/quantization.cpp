// Between floats and the small numbers that stand for them: float = (small - zero_point) * scale.
#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

bool is_one_value(Scalars shape) {
  return shape.empty() || (shape.size() == 1 && is_int(shape[0], 1));
}

bool is_plain_float(DType dtype) { return dtype == dtypes::float16 || dtype == dtypes::float32; }

bool is_small(DType dtype) {
  return dtype.is_integer() ? dtype.bits <= 16 : dtype.is_float() && dtype.bits == 8;
}

StructInfo infer_conversion(const CallSite& site, bool quantizes) {
  const StructInfo x = site.tensor(0);
  const DType result = site.attr("out_dtype").to_dtype();
  const DType small = quantizes ? result : x->dtype;
  const bool is_wide_source = !quantizes && (small == dtypes::int32 || is_plain_float(small));
  if (!is_plain_float(quantizes ? x->dtype : result) || (!is_small(small) && !is_wide_source)) {
    site.fail("converts between float16 or float32 and a dtype of 8 or 16 bits, but was asked for ",
              x->dtype, " to ", result);
  }
  if (!is_plain_float(site.tensor(1)->dtype))
    site.fail("needs a float16 or float32 scale, but got ", site.tensor(1));
  const DType zero = site.tensor(2)->dtype;
  if (zero != dtypes::float16 && (!zero.is_integer() || zero.bits > 32)) {
    site.fail("needs a zero_point of float16 or an integer of at most 32 bits, but got ",
              site.tensor(2));
  }

  const size_t axis = x->ndim > 0 ? axis_attr(site, x->ndim) : 0;
  for (size_t index = 1; index <= 2; ++index) {
    const std::optional<Scalars> shape = site.tensor(index)->dims;
    if (!shape || !x->dims || is_one_value(*shape)) continue;
    if (shape->size() != 1 || x->ndim == 0 ||
        proves_different(site, shape->front(), (*x->dims)[axis])) {
      site.fail("needs one ", input_name(site, index), ", or one for each position on axis ", axis,
                " of ", *x->dims, ", but got shape ", *shape);
    }
  }
  return with_dtype(x, result);
}

StructInfo infer_quantize(const CallSite& site) { return infer_conversion(site, true); }
StructInfo infer_dequantize(const CallSite& site) { return infer_conversion(site, false); }

Scalar saturated(Scalar value, DType dtype) {
  return maximum(minimum(value, cast(highest_value(dtype), value->dtype)),
                 cast(lowest_value(dtype), value->dtype));
}

// `formula` gets an element, its scale and its zero point.
void lower_with(Kernel& k, Name stage, FunctionRef<Scalar(Scalar, Scalar, Scalar)> formula) {
  const Tensor x = k.input(0);
  const Tensor scale = k.folded_input(1);
  const Tensor zero_point = k.folded_input(2);
  k.output(k.map(stage, axes_over(x.shape(), "i"), [&](const Index& i) {
    const auto read = [&](Tensor parameter) {
      return parameter[is_one_value(parameter.shape()) ? Index(parameter.rank(), int_imm(0))
                                                       : Index{i[axis_attr(k, x.rank())]}];
    };
    return cast(formula(x[i], read(scale), read(zero_point)), k.result_dtype());
  }));
}

void lower_quantize(Kernel& k) {
  lower_with(k, "quantized", [&](Scalar x, Scalar scale, Scalar zero_point) {
    if (x->dtype.bits == 16 && scale->dtype.bits == 16 && k.result_dtype().bits == 16) {
      k.tvm_differs("counts in float16, which lacks most values of ", k.result_dtype());
      x = cast(x, dtypes::float32);
    }
    const Scalar steps = k.result_dtype().is_integer() ? math("round", x / scale) : x / scale;
    return saturated(steps + zero_point, k.result_dtype());
  });
}

void lower_dequantize(Kernel& k) {
  lower_with(k, "dequantized", [&](Scalar x, Scalar scale, Scalar zero_point) {
    DType wide = x->dtype.is_float() ? dtypes::float32 : dtypes::int32;
    const DType zero = zero_point->dtype;
    if (x->dtype.is_integer() &&
        (zero.is_float() ? x->dtype.bits > 8 : zero.is_uint() && zero.bits == 32)) {
      k.tvm_differs("subtracts the zero point in ", zero, ", which cannot hold the difference");
      wide = zero.is_float() ? dtypes::float32 : dtypes::int64;
    }
    const Scalar value = (cast(x, wide) - zero_point) * cast(scale, dtypes::float32);
    return k.result_dtype() == dtypes::float32 ? value : saturated(value, k.result_dtype());
  });
}

Op conversion(std::string_view name, std::string_view summary, const char* dtype,
              StructInfo (*infer)(const CallSite&), void (*lower)(Kernel&)) {
  return {.name = name,
          .summary = summary,
          .inputs = {"data", "scale", "zero_point"},
          .attrs = {int_attr("axis", -1), dtype_attr("out_dtype", dtype)},
          .printed_attrs = {"out_dtype", "axis"},
          .infer = infer,
          .lower = lower};
}

}  // namespace

std::vector<Op> quantization_ops() {
  return {conversion("quantize", "round(data / scale) + zero_point, in a small dtype.", "int8",
                     infer_quantize, lower_quantize),
          conversion("dequantize", "(data - zero_point) * scale, as floats.", "float32",
                     infer_dequantize, lower_dequantize)};
}

}  // namespace relax::ops
