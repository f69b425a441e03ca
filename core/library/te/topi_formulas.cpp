// The functions of `topi` whose loops or names no operator has.
#include "core/ir/scalar_ops.h"
#include "core/library/building/signature.h"
#include "core/library/te/operator_stages.h"
#include "core/ops/stages.h"
#include "core/python/subscripts.h"
#include "core/support/limits.h"

namespace relax::library::te {
namespace {

Tensor tensor_of_rank(const Value& value, size_t rank) {
  const Tensor tensor = tensor_in(value);
  if (tensor.shape().size() != rank)
    fail_at(value.range, tensor.buffer->name, " must have ", rank, " dimensions, but has ",
            tensor.shape().size());
  return tensor;
}

// One side of a product of matrices, or of batches of them.
struct Factor {
  Factor(const Value& value, size_t rank) : tensor(tensor_of_rank(value, rank)) {}

  Scalar size(bool of_sum) const {
    return tensor.shape()[tensor.shape().size() - (of_sum == sums_over_last ? 1 : 2)];
  }
  Scalar at(Index batch, Scalar kept, Scalar summed) const {
    if (!batch.empty() && is_int(tensor.shape()[0], 1)) batch[0] = int_imm(0, batch[0]->dtype);
    batch.insert(batch.end(), {sums_over_last ? kept : summed, sums_over_last ? summed : kept});
    return tensor[batch];
  }

  Tensor tensor;
  bool sums_over_last = true;
};

Tensor product(Host& host, Name name, const std::vector<Name>& loops, const Factor& a,
               const Factor& b, DType dtype) {
  const auto differ = [](Scalar x, Scalar y) {
    return as_int(x) && as_int(y) && as_int(x) != as_int(y);
  };
  if (differ(a.size(true), b.size(true)))
    fail("the axes to sum over have different sizes, ", a.size(true), " and ", b.size(true));
  Axes axes;
  if (loops.size() == 3) {
    const Scalar first = a.tensor.shape()[0];
    const Scalar second = b.tensor.shape()[0];
    if (differ(first, second) && !is_int(first, 1) && !is_int(second, 1))
      fail("the batches have different sizes, ", first, " and ", second);
    axes.emplace_back(loops[0], is_int(first, 1) ? second : first);
  }
  const Index batch = index_of(axes);
  const Scalar row = axes.emplace_back(loops[axes.size()], a.size(false)).var;
  const Scalar column = axes.emplace_back(loops[axes.size()], b.size(false)).var;
  const Axis k("k", a.size(true));
  if (dtype.is_void()) dtype = a.tensor.buffer->dtype;
  return reduced(host, name, Reducer::Sum, axes, {k},
                 cast(a.at(batch, row, k.var), dtype) * cast(b.at(batch, column, k.var), dtype));
}

std::string with_layouts(std::string_view name, const Factor& a, const Factor& b) {
  return cat(name, a.sums_over_last ? "_N" : "_T", b.sums_over_last ? "T" : "N");
}

Value matmul(Arguments& a) {
  Factor left(a.required("a"), 2);
  Factor right(a.required("b"), 2);
  left.sums_over_last = !a.get("transp_a", false).to_bool();
  right.sums_over_last = a.get("transp_b", false).to_bool();
  return product(Host::of(a), "T_matmul", {"ax0", "ax1"}, left, right, {});
}

template <bool is_dense>
Value layer(Arguments& a) {
  Host& host = Host::of(a);
  Factor left(a.required(is_dense ? "data" : "tensor_a"), 2);
  Factor right(a.required(is_dense ? "weight" : "tensor_b"), 2);
  const auto bias = a.optional("bias");
  const auto dtype = a.get("out_dtype", {}).to<DType>();
  if (!is_dense) {
    left.sums_over_last = !a.get("transpose_a", false).to_bool();
    right.sums_over_last = a.get("transpose_b", false).to_bool();
  }
  const Tensor result =
      product(host, with_layouts("T_matmul", left, right), {"i0", "i1"}, left, right, dtype);
  free_layout(host, result, right.tensor);
  if (!bias) return result;
  const Tensor shift = tensor_in(*bias);
  const Tensor converted = map(host, "compute", axes_over(shift.shape(), "i"), [&](const Index& i) {
    return cast(shift[i], result.buffer->dtype);
  });
  return apply_operator(host, "add", {host, a.callee, {result, converted}})[0];
}

Value batch_matmul(Arguments& a) {
  Factor left(a.required("tensor_a"), 3);
  Factor right(a.required("tensor_b"), 3);
  if (const auto shape = a.optional("oshape"))
    unsupported_at(shape->range, "oshape is not supported");
  const auto dtype = a.get("out_dtype", {}).to<DType>();
  left.sums_over_last = !a.get("transpose_a", false).to_bool();
  right.sums_over_last = a.get("transpose_b", true).to_bool();
  const Tensor result = product(Host::of(a), with_layouts("T_batch_matmul", left, right),
                                {"b", "i", "j"}, left, right, dtype);
  free_layout(Host::of(a), result, right.tensor);
  return result;
}

Tensor padded(Host& host, Name name, Tensor data, Scalars before, Scalars after, Scalar fill) {
  Index shape;
  for (size_t i = 0; i < before.size(); ++i)
    shape.push_back(Analyzer().simplify(data.shape()[i] + before[i] + after[i]));
  return map(host, name, axes_over(shape, "i"), [&](Index index) {
    Index inside;
    for (size_t i = 0; i < index.size(); ++i) {
      if (is_int(before[i], 0) && is_int(after[i], 0)) continue;
      inside.insert(inside.end(), {index[i] >= before[i], index[i] < data.shape()[i] + before[i]});
      index[i] = index[i] - before[i];
    }
    return inside.empty()
               ? data[index]
               : if_then_else(ops::all_of(inside), data[index], cast(fill, data.buffer->dtype));
  });
}

Scalars one_for_each_axis(const Value& given, Tensor data) {
  const Scalars sizes = shape_in(given);
  if (sizes.size() != data.shape().size())
    fail_at(given.range, "there must be a number for each of the ",
            counted(data.shape().size(), "dimension"));
  return sizes;
}

Value pad(Arguments& a) {
  const Tensor data = tensor_in(a.required("data"));
  const Value given = a.required("pad_before");
  const Scalars after = one_for_each_axis(a.get("pad_after", given), data);
  const auto fill = a.get("pad_value", 0.0).to<Scalar>();
  return padded(Host::of(a), a.get("name", "PadInput").to_string(), data,
                one_for_each_axis(given, data), after, fill);
}

Value dilate(Arguments& a) {
  const Tensor data = tensor_in(a.required("data"));
  const Scalars strides = one_for_each_axis(a.required("strides"), data);
  const Scalar fill = cast(a.get("dilation_value", 0.0).to<Scalar>(), data.buffer->dtype);
  Index shape;
  for (const Scalar stride : strides) {
    if (is_int(stride, 0)) fail("a stride cannot be 0");
    shape.push_back(Analyzer().simplify((data.shape()[shape.size()] - 1) * stride + 1));
  }
  return map(Host::of(a), a.get("name", "DilatedInput").to_string(), axes_over(shape, "i"),
             [&](Index index) {
               Index on_grid;
               for (size_t i = 0; i < index.size(); ++i) {
                 if (is_int(strides[i], 1)) continue;
                 on_grid.push_back(equal(floor_mod(index[i], strides[i]), 0));
                 index[i] = floor_div(index[i], strides[i]);
               }
               return on_grid.empty() ? data[index]
                                      : if_then_else(ops::all_of(on_grid), data[index], fill);
             });
}

// For the height and the width, from one number or two.
Scalars pair_in(const Value& value) {
  const Scalars given = value.is_string() ? Scalars() : shape_in(value);
  if (given.empty() || given.size() > 2)
    unsupported_at(value.range, "only one number or two are supported here");
  return {given.front(), given.back()};
}

// Each channel has filters of its own, as many as the second size of `Filter`.
Value depthwise_conv2d(Arguments& a) {
  Host& host = Host::of(a);
  const Tensor input = tensor_of_rank(a.required("Input"), 4);
  const Tensor filter = tensor_of_rank(a.required("Filter"), 4);
  const Scalars strides = pair_in(a.required("stride"));
  const Scalars padding = pair_in(a.required("padding"));
  const Scalars dilation = pair_in(a.required("dilation"));
  const auto dtype = a.get("out_dtype", cat(input.buffer->dtype)).to<DType>();
  const Scalar zero = int_imm(0, dtypes::int32);
  const Scalars margins{zero, zero, padding[0], padding[1]};
  const Tensor x = padded(host, "PaddedInput", input, margins, margins, zero);
  const Scalar copies = filter.shape()[1];
  Axes axes{{"b", x.shape()[0]}, {"c", x.shape()[1] * copies}};
  const Axes taps{{"di", filter.shape()[2]}, {"dj", filter.shape()[3]}};
  Index source{axes[0].var, floor_div(axes[1].var, copies)};
  for (size_t n = 0; n < 2; ++n) {
    const Scalar room = x.shape()[2 + n] - ((taps[n].extent - 1) * dilation[n] + 1);
    if (as_int(room).value_or(0) < 0) fail("the filter is larger than the padded input");
    axes.emplace_back(n == 0 ? "i" : "j", Analyzer().simplify(floor_div(room, strides[n]) + 1));
    source.push_back(axes.back().var * strides[n] + taps[n].var * dilation[n]);
  }
  const Scalar weight =
      filter[{source[1], floor_mod(axes[1].var, copies), taps[0].var, taps[1].var}];
  return reduced(host, "DepthwiseConv2d", Reducer::Sum, axes, taps,
                 cast(x[source], dtype) * cast(weight, dtype));
}

Value expand_dims(Arguments& a) {
  const Tensor data = tensor_in(a.required("a"));
  const Value given = a.required("axis");
  const auto axis = static_cast<ptrdiff_t>(python::position_in(data.shape().size() + 1, given));
  const int64_t count = a.get("num_newaxis", 1).to_int();
  if (count < 0 || count + std::ssize(data.shape()) > limits::tensor_rank)
    fail("num_newaxis cannot be ", count);
  Index shape = data.shape().to_vector();
  shape.insert(shape.begin() + axis, static_cast<size_t>(count), int_imm(1, dtypes::int32));
  return map(Host::of(a), "T_expand_dims", axes_over(shape), [&](Index index) {
    index.erase(index.begin() + axis, index.begin() + axis + static_cast<ptrdiff_t>(count));
    return data[index];
  });
}

Value elemwise_sum(Arguments& a) {
  const auto terms = map_each(a.required("xs").to_items(), tensor_in);
  const auto differs = [&](Tensor term) { return !same(term.shape(), terms[0].shape()); };
  if (terms.empty() || std::ranges::any_of(terms, differs))
    fail("elemwise_sum needs tensors of one shape");
  return map(Host::of(a), "T_elemwise_sum", axes_over(terms[0].shape()), [&](const Index& i) {
    Scalar total = terms[0][i];
    for (size_t n = 1; n < terms.size(); ++n) total = total + terms[n][i];
    return total;
  });
}

template <size_t channel_axis>
Value scale_shift(Arguments& a) {
  const Tensor x = tensor_of_rank(a.required("Input"), 4);
  const Tensor scale = tensor_of_rank(a.required("Scale"), 1);
  const Tensor shift = tensor_of_rank(a.required("Shift"), 1);
  Axes axes;
  for (const char letter : std::string_view(channel_axis == 1 ? "bcij" : "bijc"))
    axes.emplace_back(cat(letter), x.shape()[axes.size()]);
  return map(Host::of(a), "ScaleShift", axes, [&](const Index& i) {
    return x[i] * scale[{i[channel_axis]}] + shift[{i[channel_axis]}];
  });
}

Value logarithm(Arguments& a) {
  const Tensor x = tensor_in(a.required("x"));
  return map(Host::of(a), "compute", axes_over(x.shape(), "i"),
             [&](const Index& i) { return math(function_name(a), x[i]); });
}

Value identity(Arguments& a) {
  const Tensor x = tensor_in(a.required("x"));
  return map(Host::of(a), "compute", axes_over(x.shape(), "i"),
             [&](const Index& i) { return x[i]; });
}

Value filled(Arguments& a, Name name, Scalars shape, DType dtype) {
  const Scalar value = cast(a.required("fill_value").to<Scalar>(), dtype);
  return map(Host::of(a), name, axes_over(shape), [&](const Index& /*i*/) { return value; });
}

Value full(Arguments& a) {
  const Scalars shape = shape_in(a.required("shape"));
  return filled(a, "T_full", shape, a.required("dtype").to<DType>());
}

Value full_like(Arguments& a) {
  const Tensor x = tensor_in(a.required("x"));
  return filled(a, "T_full_like", x.shape(), x.buffer->dtype);
}

Value flatten(Arguments& a) {
  const Tensor x = tensor_in(a.required("data"));
  if (x.shape().empty()) fail(x.buffer->name, " has no dimension to keep");
  const Scalars rest = x.shape().slice(1, x.shape().size());
  Scalar size = int_imm(1, dtypes::int32);
  for (const Scalar each : rest) size = size * each;
  return map(Host::of(a), "compute", {{"i", x.shape()[0]}, {"j", size}}, [&](const Index& i) {
    Index source = ops::index_at(i[1], rest);
    source.insert(source.begin(), i[0]);
    return x[source];
  });
}

constexpr int builds = Member::BuildsIr;
constexpr Member of_topi[] = {
    {"matmul", matmul, builds},
    {"identity", identity, builds},
    {"full", full, builds},
    {"full_like", full_like, builds},
    {"expand_dims", expand_dims, builds},
    {"elemwise_sum", elemwise_sum, builds},
    {"log2", logarithm, builds},
    {"log10", logarithm, builds},
};
constexpr Member of_nn[] = {
    {"dense", layer<true>, builds},
    {"matmul", layer<false>, builds},
    {"batch_matmul", batch_matmul, builds},
    {"pad", pad, builds},
    {"flatten", flatten, builds},
    {"dilate", dilate, builds},
    {"scale_shift_nchw", scale_shift<1>, builds},
    {"scale_shift_nhwc", scale_shift<3>, builds},
    {"depthwise_conv2d_nchw", depthwise_conv2d, builds},
};

constexpr python::Namespace namespaces[] = {python::module("tvm.topi", of_topi),
                                            python::module("tvm.topi.nn", of_nn)};

}  // namespace

python::Namespaces topi_formulas() { return namespaces; }

}  // namespace relax::library::te
