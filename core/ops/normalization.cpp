// Operators that shift and scale a tensor by statistics of its own elements.
#include <algorithm>
#include <utility>

#include "core/ir/numbers.h"
#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"
#include "core/support/sorting.h"

namespace relax::ops {
namespace {

// Checks that every operand after the first has the sizes of `x` along `axes`.
// False where symbolic sizes leave that open.
bool check_parameters(const CallSite& site, const std::vector<int64_t>& axes) {
  const StructInfo x = float_tensor(site, 0);
  const std::vector<size_t> positions =
      has_rank(x) ? checked_axes(site, axes, x->ndim) : std::vector<size_t>();
  std::optional<Scalars> expected;
  bool is_certain = true;
  if (x->dims) expected = entries_at(*x->dims, positions);
  for (size_t index = 1; index < site.call->args.size(); ++index) {
    const StructInfo parameter = site.tensor(index);
    const std::string_view name = input_name(site, index);
    if (parameter->dtype != x->dtype)
      site.fail("needs ", name, " in the data's dtype, but got ", parameter, " for ", x);
    if (std::cmp_not_equal(parameter->ndim, axes.size())) {
      site.fail("needs ", name, " of rank ", axes.size(), ", to match the axes [", join(axes),
                "] of ", x, ", but got ", parameter);
    }
    if (!expected) expected = parameter->dims;
    for (size_t axis = 0; parameter->dims && axis < axes.size(); ++axis) {
      if (proves_different(site, (*expected)[axis], (*parameter->dims)[axis])) {
        site.fail("needs ", name, " of shape ", *expected, ", the data's sizes along [", join(axes),
                  "], but got ", *parameter->dims);
      }
      is_certain &= site.analyzer.proves_equal((*expected)[axis], (*parameter->dims)[axis]);
    }
  }
  return is_certain;
}

StructInfo operand_type(const CallSite& site, size_t index, bool keeps_shape) {
  const StructInfo x = site.tensor(index);
  return keeps_shape ? x : with_rank(x, x->ndim);
}

Scalar epsilon(const Kernel& k, DType dtype) { return number(k.attr("epsilon").to_float(), dtype); }

// How many elements each statistic covers.
Scalar count_along(Tensor x, const std::vector<size_t>& axes, DType dtype) {
  Scalar count = number(1, dtype);
  for (const size_t axis : axes) count = count * x.shape()[axis];
  return count;
}

std::vector<size_t> sorted_axes(const Kernel& k, size_t rank) {
  std::vector<size_t> axes = checked_axes(k, k.attr("axes").to_ints(), rank);
  sort_by(axes);
  return axes;
}

// The axes that a scale or a shift runs along, in the order of its own.
std::vector<size_t> parameter_axes(Kernel& k, Tensor x) {
  std::vector<size_t> given = checked_axes(k, k.attr("axes").to_ints(), x.rank());
  std::vector<size_t> sorted = sorted_axes(k, x.rank());
  const auto are_alike = [&](size_t a, size_t b) {
    return a == b || (is_int(x.shape()[a], 1) && is_int(x.shape()[b], 1));
  };
  const bool is_read =
      !k.call->attrs.has("scale") || k.attr("scale").to_bool() || k.attr("center").to_bool();
  if (!is_read || std::ranges::equal(given, sorted, are_alike)) return sorted;
  k.tvm_differs(
      "indexes its parameters by the axes in ascending order, and not in the order given");
  return given;
}

Scalar scaled_and_shifted(Kernel& k, Scalar normal, Scalar gamma, Scalar beta) {
  const bool scales = k.attr("scale").to_bool();
  const bool shifts = k.attr("center").to_bool();
  if (!scales || !shifts) k.tvm_differs("applies gamma and beta whatever scale and center say");
  if (scales) normal = normal * gamma;
  return shifts ? normal + beta : normal;
}

// Sums of half floats would lose too much.
DType accumulator_for(DType dtype) { return dtype.bits < 32 ? dtypes::float32 : dtype; }

StructInfo infer_batch_norm(const CallSite& site) {
  const bool fits = check_parameters(site, {site.attr("axis").to_int()});
  return tuple_sinfo(
      {operand_type(site, 0, fits), operand_type(site, 3, fits), operand_type(site, 4, fits)});
}

// Its constants are float32, so half floats are normalised in that.
void lower_batch_norm(Kernel& k) {
  const Tensor x = k.input(0);
  const Tensor gamma = k.input(1);
  const Tensor beta = k.input(2);
  const Tensor moving_mean = k.input(3);
  const Tensor moving_variance = k.input(4);
  const size_t axis = axis_attr(k, x.rank());
  const Scalars channel_shape =
      with_entry(std::vector(x.rank(), int_imm(1)), axis, x.shape()[axis]);
  const auto per_channel = [&](Tensor vector) { return reshape(k, vector, channel_shape); };
  const auto output_normalized = [&](Tensor centered, Tensor variance) {
    Tensor result = divide(
        k, centered, apply(k, "sqrt", add(k, per_channel(variance), epsilon(k, dtypes::float32))));
    if (k.attr("scale").to_bool()) result = multiply(k, result, per_channel(gamma));
    k.output(k.attr("center").to_bool() ? add(k, result, per_channel(beta)) : result);
  };

  if (!k.attr("training").to_bool()) {
    output_normalized(subtract(k, x, per_channel(moving_mean)), moving_variance);
    k.output(multiply(k, moving_mean, number(1, x.dtype())));
    k.output(multiply(k, moving_variance, number(1, x.dtype())));
    return;
  }

  std::vector<size_t> others = all_axes(x.rank());
  std::erase(others, axis);
  const Tensor mean = mean_along(k, x, others);
  const Tensor spread_mean = per_channel(mean);
  const auto centered = [&] { return subtract(k, x, spread_mean); };
  const Tensor variance = mean_along(k, multiply(k, centered(), centered()), others);
  output_normalized(centered(), variance);
  const double momentum = k.attr("momentum").to_float();
  const auto updated = [&](Tensor moving, Tensor current) {
    return add(k, multiply(k, float_imm(1 - momentum), moving),
               multiply(k, float_imm(momentum), current));
  };
  k.output(updated(moving_mean, mean));
  k.output(updated(moving_variance, variance));
}

StructInfo infer_along_axes(const CallSite& site) {
  return operand_type(site, 0, check_parameters(site, site.attr("axes").to_ints()));
}

void lower_layer_norm(Kernel& k) {
  const Tensor x = k.input(0);
  const Tensor gamma = k.input(1);
  const Tensor beta = k.input(2);
  const std::vector<size_t> axes = sorted_axes(k, x.rank());
  const DType wide = accumulator_for(x.dtype());
  const Scalar count = count_along(x, axes, wide);
  const ReductionAxes loops(x.shape(), axes, false);
  const Scalar element = cast(x[loops.source], wide);
  const Name name = x.buffer()->name;
  const std::vector<size_t> along = parameter_axes(k, x);

  const Tensor sum = k.reduce(cat(name, "_sum"), Reducer::Sum, loops.kept, loops.reduced,
                              [&](const Index&, const Index&) { return element; });
  const Tensor mean =
      each_element(k, cat(name, "_mean"), sum, [&](Scalar total) { return total / count; });
  const Tensor squares = k.reduce(cat(name, "_var_sum"), Reducer::Sum, loops.kept, loops.reduced,
                                  [&](const Index& row, const Index&) {
                                    return (element - mean[row]) * (element - mean[row]);
                                  });
  k.output(k.map("T_layer_norm", axes_over(x.shape()), [&](const Index& i) {
    const Index row = entries_except(i, axes);
    const Scalar normal =
        (cast(x[i], wide) - mean[row]) * math("rsqrt", squares[row] / count + epsilon(k, wide));
    return scaled_and_shifted(k, cast(normal, x.dtype()), gamma[entries_at(i, along)],
                              beta[entries_at(i, along)]);
  }));
}

void lower_rms_norm(Kernel& k) {
  const Tensor input = k.input(0);
  const DType wide = accumulator_for(input.dtype());
  if (wide != dtypes::float32) k.tvm_differs("computes float64 in float32");
  const Tensor x = converted(k, input, wide);
  const Tensor weight = converted(k, k.input(1), wide);
  const std::vector<size_t> along = parameter_axes(k, x);
  const std::vector<size_t> axes = sorted_axes(k, x.rank());
  const Tensor squares = reduce_along(k, Reducer::Sum, multiply(k, x, x), axes);
  const Tensor scale = each_element(k, "rsqrt", squares, [&](Scalar total) {
    return math("rsqrt", total / count_along(x, axes, x.dtype()) + epsilon(k, wide));
  });
  const Tensor result = k.map("T_rms_norm", axes_over(x.shape()), [&](const Index& i) {
    return scale[entries_except(i, axes)] * x[i] * weight[entries_at(i, along)];
  });
  k.output(converted(k, result, input.dtype()));
}

// Normalises `x` along `axes` from the sums of its elements and of their squares, then scales and
// shifts it along `channel_axes`.
Tensor normalize_by_moments(Kernel& k, Name data_name, Tensor x, const std::vector<size_t>& axes,
                            Tensor gamma, Tensor beta, const std::vector<size_t>& channel_axes) {
  const DType wide = accumulator_for(x.dtype());
  const ReductionAxes loops(x.shape(), axes, false);
  const Scalar element = cast(x[loops.source], wide);
  const auto add_up = [](const Kernel::Values& totals, const Kernel::Values& terms) {
    return Kernel::Values{totals[0] + terms[0], totals[1] + terms[1]};
  };
  const std::vector<Tensor> sums =
      k.reduce_together(cat(data_name, "_red_temp"), loops.kept, loops.reduced,
                        {number(0, wide), number(0, wide)}, {element, element * element}, add_up);
  const Scalar exact = count_along(x, axes, dtypes::float64);
  const bool is_count_exact =
      x.dtype() == wide || (exact->kind == ScalarKind::Float &&
                            round_to(x.dtype(), exact->float_value) == exact->float_value);
  if (!is_count_exact)
    k.tvm_differs("counts the elements in ", x.dtype(), ", which rounds the count or overflows");
  const Scalar count = cast(count_along(x, axes, is_count_exact ? x.dtype() : wide), wide);
  return k.map(cat("T_", k.name), axes_over(x.shape()), [&](const Index& i) {
    const Index group = entries_except(i, axes);
    const Scalar mean = sums[0][group] / count;
    const Scalar variance = sums[1][group] / count - mean * mean;
    const Scalar normal = (cast(x[i], wide) - mean) * math("rsqrt", variance + epsilon(k, wide));
    const Index channel = entries_at(i, channel_axes);
    return scaled_and_shifted(k, cast(normal, gamma.dtype()), gamma[channel], beta[channel]);
  });
}

StructInfo infer_per_channel(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const int64_t channel_axis = site.attr("channel_axis").to_int();
  check_parameters(site, {channel_axis});
  if (has_rank(x) && contains(checked_axes(site, site.attr("axes").to_ints(), x->ndim),
                              checked_axis(site, channel_axis, x->ndim))) {
    site.fail("needs axes other than the channel axis ", channel_axis, ", but got [",
              join(site.attr("axes").to_ints()), "]");
  }
  return x;
}

void lower_instance_norm(Kernel& k) {
  const Tensor x = k.input(0);
  const Tensor gamma = k.input(1);
  const Tensor beta = k.input(2);
  const size_t channel = checked_axis(k, k.attr("channel_axis").to_int(), x.rank());
  k.output(normalize_by_moments(k, x.buffer()->name, x, sorted_axes(k, x.rank()), gamma, beta,
                                {channel}));
}

StructInfo infer_group_norm(const CallSite& site) {
  const StructInfo x = infer_per_channel(site);
  const int64_t groups = site.attr("num_groups").to_int();
  if (groups < 1) site.fail("needs at least one group, but got ", groups);
  if (!x->dims) return x;
  const Scalar channels =
      (*x->dims)[checked_axis(site, site.attr("channel_axis").to_int(), x->ndim)];
  if (proves_different(site, floor_mod(channels, groups), int_imm(0))) {
    site.fail("cannot share ", channels, " channels evenly among ", groups, " groups");
  }
  return x;
}

void lower_group_norm(Kernel& k) {
  const Tensor x = k.input(0);
  const Tensor gamma = k.input(1);
  const Tensor beta = k.input(2);
  const size_t channel = checked_axis(k, k.attr("channel_axis").to_int(), x.rank());
  const Scalar groups = int_imm(k.attr("num_groups").to_int());
  const Scalar group_size = floor_div(x.shape()[channel], groups);

  // The channel axis becomes two: the group, and the channel within it.
  Tensor grouped =
      reshape(k, x, with_inserted(with_entry(x.shape(), channel, group_size), channel, groups));
  if (x.dtype() == dtypes::float16) grouped = converted(k, grouped, dtypes::float32);
  std::vector<size_t> axes = map_each(
      sorted_axes(k, x.rank()), [&](size_t axis) { return axis < channel ? axis : axis + 1; });
  axes.push_back(channel + 1);
  sort_by(axes);
  const Tensor result = normalize_by_moments(
      k, x.buffer()->name, grouped, axes, reshape(k, gamma, {groups, group_size}),
      reshape(k, beta, {groups, group_size}), {channel, channel + 1});
  k.output(reshape(k, result, x.shape()));
}

void normalization_layout(LayoutSite& site) {
  const bool is_batch_norm = site.attrs.has("axis");
  std::vector<int64_t> axes = is_batch_norm ? std::vector<int64_t>() : site.attr("axes").to_ints();
  // Scales and shifts have no blocks, so the axes that they span cannot have any.
  const bool keeps_blocks =
      !is_batch_norm && !site.attrs.has("channel_axis") &&
      std::ranges::all_of(axes, [&](int64_t axis) { return site.held(0).block_of(axis) == 1; });
  const Arrangement data = keeps_blocks ? site.held(0) : layouts::unpacked(site.held(0));
  site.use(data);
  site.arranged_results = 1;
  if (is_batch_norm) return layouts::move_axis(site, "axis", data);
  for (int64_t& axis : axes) axis = data.position_of(axis);
  site.set("axes", axes);
  if (site.attrs.has("channel_axis")) layouts::move_axis(site, "channel_axis", data);
}

}  // namespace

std::vector<Op> normalization_ops() {
  const AttrSpec epsilon = float_attr("epsilon", 1e-5);
  const AttrSpec center = bool_attr("center", true);
  const AttrSpec scale = bool_attr("scale", true);
  return {
      {.name = "nn.batch_norm",
       .summary = "Normalises each channel over the batch; also gives the updated moving mean and "
                  "variance.",
       .inputs = {"data", "gamma", "beta", "moving_mean", "moving_var"},
       .attrs = {int_attr("axis"), epsilon, center, scale, float_attr("momentum", 0.1),
                 bool_attr("training", true)},
       .infer = infer_batch_norm,
       .lower = lower_batch_norm,
       .layout = normalization_layout},
      {.name = "nn.layer_norm",
       .summary = "Normalises to mean 0 and variance 1 along some axes, then scales and shifts.",
       .inputs = {"data", "gamma", "beta"},
       .attrs = {ints_attr("axes"), epsilon, center, scale},
       .infer = infer_along_axes,
       .lower = lower_layer_norm,
       .layout = normalization_layout,
       .precision = Precision::Follow},
      {.name = "nn.rms_norm",
       .summary = "Divides by the root mean square along some axes, then scales.",
       .inputs = {"data", "weight"},
       .attrs = {ints_attr("axes", -1), epsilon},
       .infer = infer_along_axes,
       .lower = lower_rms_norm,
       .layout = normalization_layout,
       .precision = Precision::Follow},
      {.name = "nn.instance_norm",
       .summary = "Normalises each channel of each sample by itself.",
       .inputs = {"data", "gamma", "beta"},
       .attrs = {int_attr("channel_axis"), ints_attr("axes"), epsilon, center, scale},
       .infer = infer_per_channel,
       .lower = lower_instance_norm,
       .layout = normalization_layout,
       .precision = Precision::Follow},
      {.name = "nn.group_norm",
       .summary = "Normalises each group of channels of each sample.",
       .inputs = {"data", "gamma", "beta"},
       .attrs = {int_attr("num_groups"), int_attr("channel_axis"), ints_attr("axes"), epsilon,
                 center, scale},
       .infer = infer_group_norm,
       .lower = lower_group_norm,
       .layout = normalization_layout,
       .precision = Precision::Follow},
  };
}

}  // namespace relax::ops
