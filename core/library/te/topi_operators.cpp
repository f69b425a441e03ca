// The functions of `topi` that compute what one of our operators does.
#include <cmath>

#include "core/ir/scalar_ops.h"
#include "core/library/building/signature.h"
#include "core/library/te/operator_stages.h"
#include "core/python/operators.h"

namespace relax::library::te {
namespace {

using Keywords = std::vector<Arguments::Keyword>;

constexpr auto of_topi = std::to_array<Signature>({
    {"sum", "sum", "data axis keepdims"},
    {"max", "max", "data axis keepdims"},
    {"min", "min", "data axis keepdims"},
    {"prod", "prod", "data axis keepdims"},
    {"any", "max", "data axis keepdims"},
    {"all", "min", "data axis keepdims"},
    {"argmax", "argmax", "data axis keepdims"},
    {"argmin", "argmin", "data axis keepdims"},
    {"collapse_sum", "collapse_sum_to", "data target_shape"},
    {"cast", "astype", "x dtype"},
    {"reshape", "reshape", "a newshape"},
    {"transpose", "permute_dims", "a axes"},
    {"squeeze", "squeeze", "a axis"},
    {"concatenate", "concat", "a_tuple axis"},
    {"stack", "stack", "tensors axis"},
    {"split", "split", "ary indices_or_sections axis"},
    {"broadcast_to", "broadcast_to", "data shape"},
    {"tile", "tile", "a reps"},
    {"repeat", "repeat", "a repeats axis"},
    {"where", "where", "condition x y"},
    {"take", "take", "a indices axis"},
    {"strided_slice", "strided_slice", "a begin>begin end>end strides>strides axes>axes"},
});
constexpr auto of_nn = std::to_array<Signature>({
    {"relu", "nn.relu", "x"},
    {"leaky_relu", "nn.leakyrelu", "x alpha"},
    {"softmax", "nn.softmax", "x axis"},
    {"log_softmax", "nn.log_softmax", "x axis"},
    {"softplus", "nn.softplus", "x beta threshold"},
    {"prelu", "nn.prelu", "x slope axis"},
    {"layer_norm", "nn.layer_norm", "data gamma beta axis epsilon"},
    {"rms_norm", "nn.rms_norm", "data weight axis epsilon"},
    {"conv1d", "nn.conv1d",
     "data kernel strides padding dilation groups data_layout kernel_layout out_dtype>out_dtype"},
    {"conv2d", "nn.conv2d",
     "input filter strides padding dilation data_layout>data_layout kernel_layout>kernel_layout "
     "out_dtype>out_dtype"},
    {"add", "add", "lhs rhs"},
    {"group_norm", "nn.group_norm", "data gamma beta num_groups channel_axis axes epsilon"},
    {"instance_norm", "nn.instance_norm", "data gamma beta channel_axis axis epsilon"},
    {"batch_norm", "nn.batch_norm",
     "data gamma beta moving_mean moving_var axis>axis epsilon center scale training>training "
     "momentum>momentum"},
    {"group_conv2d_nchw", "nn.conv2d",
     "Input Filter stride padding dilation groups out_dtype>out_dtype"},
    {"conv2d_transpose_nchw", "nn.conv2d_transpose",
     "Input Filter strides padding out_dtype>out_dtype output_padding>output_padding"},
    {"conv2d_nhwc", "nn.conv2d", "Input Filter stride padding dilation out_dtype>out_dtype"},
    {"conv2d_nchw", "nn.conv2d", "Input Filter stride padding dilation out_dtype>out_dtype"},
});

constexpr auto of_image = std::to_array<Signature>({
    {"resize2d", "image.resize2d",
     "data roi>roi size>size layout method coordinate_transformation_mode rounding_method "
     "bicubic_alpha bicubic_exclude extrapolation_value out_dtype"},
});

constexpr auto unary = std::to_array<std::string_view>(
    {"exp",   "log",   "sqrt",  "rsqrt",    "sigmoid",     "erf",        "sin",  "cos",
     "tan",   "asin",  "acos",  "atan",     "sinh",        "cosh",       "tanh", "asinh",
     "acosh", "atanh", "abs",   "negative", "sign",        "floor",      "ceil", "trunc",
     "round", "isnan", "isinf", "isfinite", "logical_not", "bitwise_not"});
constexpr auto binary = std::to_array<std::string_view>(
    {"add",         "subtract",   "multiply",    "divide",        "floor_divide", "mod",
     "floor_mod",   "power",      "maximum",     "minimum",       "equal",        "not_equal",
     "less",        "less_equal", "greater",     "greater_equal", "logical_and",  "logical_or",
     "bitwise_and", "bitwise_or", "bitwise_xor", "left_shift",    "right_shift"});

Value apply(Arguments& a, std::string_view op, Values operands, Keywords keywords = {},
            const Variation& variation = {}) {
  return value_of(apply_operator(
      Host::of(a), op, {a.python, a.callee, std::move(operands), std::move(keywords)}, variation));
}

Value each_element(Arguments& a) {
  return apply(a, function_name(a), {tensor_in(a.required("x"))});
}

// A number is written into the formula.
Value as_operand(const Value& value, DType dtype) {
  return value.as<Tensor>() ? value : Value(prim_value(cast(value.to<Scalar>(), dtype)));
}

Value each_pair(Arguments& a) {
  const Value left = a.required("lhs");
  const Value right = a.required("rhs");
  if (!left.as<Tensor>()) tensor_in(left.as<Expr>() ? left : right);
  // Operands of two dtypes meet as scalars do.
  const auto element_of = [](const Value& operand) {
    return operand.as<Tensor>() ? scalar_var("x", operand.as<Tensor>()->buffer->dtype)
                                : operand.to<Scalar>();
  };
  Scalar x = element_of(left);
  Scalar y = element_of(right);
  unify_dtypes(x, y);
  return apply(a, function_name(a), {as_operand(left, x->dtype), as_operand(right, x->dtype)}, {},
               {.read_as = x->dtype});
}

Value* find(Keywords& keywords, std::string_view name) {
  const auto found = std::ranges::find(keywords, name, &Arguments::Keyword::name);
  return found == keywords.end() ? nullptr : &found->value;
}

void give_default(Keywords& keywords, std::string_view name, const Value& value) {
  if (!find(keywords, name)) keywords.push_back({name, value});
}

// "SAME" pads by as much as the dilated filter is larger than one element, the odd one before.
Value same_padding(Keywords& keywords) {
  const Scalars filter = tensor_in(keywords[1].value).shape();
  const Value* layout = find(keywords, "kernel_layout");
  const Value* dilation = find(keywords, "dilation");
  const List<Value> steps = dilation ? dilation->to_items() : List<Value>{1};
  const size_t first = layout && !layout->to_text().starts_with('O') ? 0 : 2;
  Values margins(2 * (std::max<size_t>(filter.size(), 2) - 2));
  for (size_t n = 0; n < margins.size() / 2 && !steps.empty(); ++n) {
    const Scalar total = (filter[first + n] - 1) * steps[n % steps.size()].to<Scalar>();
    margins[n] = Value(floor_div(total + 1, 2)).to_int();
    margins[n + margins.size() / 2] = Value(floor_div(total, 2)).to_int();
  }
  return Value::list(margins);
}

void complete_convolution(const Signature& signature, Keywords& keywords) {
  std::erase_if(keywords, [](const Arguments::Keyword& keyword) {
    return keyword.name != "data" && keyword.name != "weight" && keyword.value.is_string() &&
           (keyword.value.to_text().empty() || keyword.value.to_text() == "VALID");
  });
  if (signature.name.ends_with("nhwc")) {
    give_default(keywords, "data_layout", "NHWC");
    give_default(keywords, "out_dtype", "float32");
  }
  const Value* layout = find(keywords, "data_layout");
  if (layout && layout->to_text().ends_with('C'))
    give_default(keywords, "kernel_layout", signature.op == "nn.conv1d" ? "WIO" : "HWIO");
  if (Value* padding = find(keywords, "padding");
      padding && padding->is_string() && padding->to_text() == "SAME")
    *padding = same_padding(keywords);
}

// Where topi leaves out, or spells differently, what the operator needs.
void complete(const Signature& signature, Keywords& keywords) {
  if (const Value* begin = signature.op == "strided_slice" ? find(keywords, "begin") : nullptr)
    give_default(
        keywords, "axes",
        Value::tuple(Value(make_object<python::RangeObject>(0, std::ssize(begin->to_items()), 1))
                         .to_items()));
  if (signature.op == "image.resize2d") give_default(keywords, "rounding_method", "");
  if (signature.op == "nn.batch_norm") {
    give_default(keywords, "axis", 1);
    give_default(keywords, "training", false);
  }
  if (signature.op.starts_with("nn.conv")) complete_convolution(signature, keywords);
}

template <const auto& table>
Value mapped(Arguments& a) {
  const Signature& signature = signature_in<table>(a);
  Keywords keywords = keywords_for(signature, a);
  for (const Arguments::Keyword& keyword : keywords) {
    if (keyword.value.as<Expr>()) tensor_in(keyword.value);
  }
  const Variation variation{.stage_name = signature.op == "strided_slice" && !find(keywords, "axes")
                                              ? "T_strided_slice"
                                              : "",
                            .gives_positions = signature.op.starts_with("arg"),
                            .counts_wide = signature.op == "tile"};
  complete(signature, keywords);
  const Value result = apply(a, signature.op, {}, keywords, variation);
  if (signature.name == "conv2d_nhwc")
    free_layout(Host::of(a), tensor_in(result), tensor_in(keywords[1].value));
  return result;
}

Value einsum(Arguments& a) {
  const Value subscripts = a.required("subscripts");
  return apply(a, "einsum", {Value::list(a.rest()), subscripts});
}

Value one_hot(Arguments& a) {
  const Tensor indices = tensor_in(a.required("indices"));
  const Values values{a.required("on_value"), a.required("off_value"), a.required("depth"),
                      a.required("axis")};
  const auto dtype = a.required("dtype").to<DType>();
  return apply(
      a, "one_hot",
      {indices, as_operand(values[0], dtype), as_operand(values[1], dtype), values[2], values[3]});
}

Value upsampling(Arguments& a) {
  const Tensor data = tensor_in(a.required("data"));
  const Values scales{a.required("scale_h"), a.required("scale_w")};
  const Value layout = a.get("layout", "NCHW");
  std::string_view method = a.get("method", "nearest_neighbor").to_text();
  if (method.starts_with("bi")) method.remove_prefix(2);
  Values sizes;
  for (const char axis : {'H', 'W'}) {
    const size_t position = layout.to_text().find(axis);
    if (position >= data.shape().size()) layout.fail_expecting("a layout that fits the tensor");
    const Scalar size = data.shape()[position];
    const Value& scale = scales[sizes.size()];
    sizes.emplace_back(as_int(size) && scale.as<double>()
                           ? int_imm(python::integer_from(std::nearbyint(
                                         static_cast<double>(*as_int(size)) * scale.to_float())),
                                     size->dtype)
                           : size * scale.to_int());
  }
  const char* mode = a.get("align_corners", false).to_bool() ? "align_corners" : "asymmetric";
  return apply(a, "image.resize2d", {data, Value::list(sizes)},
               {{"layout", layout},
                {"method", method},
                {"coordinate_transformation_mode", mode},
                {"rounding_method", ""}});
}

Value flip(Arguments& a) {
  const Tensor data = tensor_in(a.required("a"));
  return apply(a, "flip", {data, a.get("axis", 0)});
}

Value clip(Arguments& a) {
  const Tensor data = tensor_in(a.required("x"));
  const Value low = as_operand(a.required("a_min"), data.buffer->dtype);
  return apply(a, "clip", {data, low, as_operand(a.required("a_max"), data.buffer->dtype)});
}

std::string_view kind_of_pool(const Value& kind) {
  if (kind.to_text() != "max" && kind.to_text() != "avg") kind.fail_expecting(R"("max" or "avg")");
  return kind.to_text();
}

Value pool(Arguments& a) {
  const Tensor data = tensor_in(a.required("data"));
  Keywords keywords{{"pool_size", a.required("kernel")},
                    {"strides", a.required("stride")},
                    {"dilation", a.required("dilation")},
                    {"padding", a.required("padding")}};
  const std::string_view kind = kind_of_pool(a.required("pool_type"));
  keywords.push_back({"ceil_mode", a.get("ceil_mode", false)});
  if (const auto layout = a.optional("layout")) keywords.push_back({"layout", *layout});
  keywords.push_back({"count_include_pad", a.get("count_include_pad", true)});
  return apply(a, cat("nn.", kind, "_", function_name(a)), {data}, keywords);
}

// The windows must divide the height and the width.
Tensor adaptive_max_pool(Host& host, Tensor data, Scalars counts, std::string_view layout) {
  Index shape = data.shape().to_vector();
  const std::array spatial{layout.find('H'), layout.find('W')};
  if (counts.size() != 2 || std::ranges::max(spatial) >= shape.size())
    fail("adaptive pooling needs a height and a width");
  Axes taps;
  for (const size_t axis : spatial) {
    const Scalar count = counts[taps.size()];
    if (is_int(count, 0) || !is_int(Analyzer().simplify(floor_mod(shape[axis], count)), 0))
      unsupported("adaptive max pooling with uneven windows is not supported");
    taps.emplace_back(cat("rv", taps.size()), floor_div(std::exchange(shape[axis], count), count));
  }
  const Axes axes = axes_over(shape);
  Index source = index_of(axes);
  for (size_t n = 0; n < taps.size(); ++n)
    source[spatial.at(n)] = source[spatial.at(n)] * taps[n].extent + taps[n].var;
  return reduced(host, "adaptive_pool_max", Reducer::Max, axes, taps, data[source],
                 {{"schedule_rule", Name("meta_schedule.adaptive_pool_max")}});
}

template <bool is_global>
Value adaptive_pool(Arguments& a) {
  const Tensor data = tensor_in(a.required("data"));
  const Value size = is_global ? Value::tuple({1, 1}) : a.required("output_size");
  const std::string_view kind = kind_of_pool(a.required("pool_type"));
  const Value layout = a.get("layout", "NCHW");
  if (kind == "max") return adaptive_max_pool(Host::of(a), data, shape_in(size), layout.to_text());
  return apply(a, "nn.adaptive_avg_pool2d", {data, size, layout});
}

constexpr int builds = Member::BuildsIr;
constexpr Member more_of_topi[] = {{"einsum", einsum, builds},
                                   {"one_hot", one_hot, builds},
                                   {"flip", flip, builds},
                                   {"clip", clip, builds}};
constexpr Member more_of_nn[] = {{"upsampling", upsampling, builds},
                                 {"pool1d", pool, builds},
                                 {"pool2d", pool, builds},
                                 {"pool3d", pool, builds},
                                 {"adaptive_pool", adaptive_pool<false>, builds},
                                 {"global_pool", adaptive_pool<true>, builds}};

constexpr python::Namespace namespaces[] = {
    python::module("tvm.topi", members_of<unary, each_element>),
    python::module("tvm.topi", members_of<binary, each_pair>),
    python::module("tvm.topi", members_of<of_topi, mapped<of_topi>>),
    python::module("tvm.topi", more_of_topi),
    python::module("tvm.topi.nn", members_of<of_nn, mapped<of_nn>>),
    python::module("tvm.topi.nn", more_of_nn),
    python::module("tvm.topi.image", members_of<of_image, mapped<of_image>>),
};

}  // namespace

python::Namespaces topi_operators() { return namespaces; }

}  // namespace relax::library::te
