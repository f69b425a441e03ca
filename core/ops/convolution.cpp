// Convolutions in one, two and three dimensions, and their transposes.
#include <algorithm>
#include <cctype>
#include <utility>

#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"
#include "core/ops/window.h"

namespace relax::ops {
namespace {

Scalar output_size(const CallSite& site, const Sliding& sliding, Scalar size, Scalar window) {
  return site.analyzer.simplify(floor_div(sliding.room(size, window), sliding.stride) + 1);
}

void check_groups(const CallSite& site, Scalar channels, std::string_view which) {
  const int64_t groups = site.attr("groups").to_int();
  if (proves_different(site, floor_mod(channels, groups), int_imm(0))) {
    site.fail("cannot share ", channels, " ", which, " channels evenly among ", groups, " groups");
  }
}

// Does the checks that all convolutions share. `sizes_from` gets the data's and the weight's sizes
// in the standard order, and gives the result's.
using Sizes = std::vector<Scalar>;
StructInfo infer_with(const CallSite& site, std::string_view weight_channels,
                      FunctionRef<Sizes(const Sizes&, const Sizes&)> sizes_from) {
  const std::string space = spatial_letters(site);

  const auto data = Layout(site, "data_layout", cat("NC", space)).standard_sizes(site, 0);
  const auto weight =
      Layout(site, "kernel_layout", cat(weight_channels, space)).standard_sizes(site, 1);
  const Layout out_layout(site, "out_layout", cat("NC", space));
  if (site.attr("groups").to_int() < 1)
    site.fail("needs at least one group, but got ", site.attr("groups").to_int());

  DType dtype = site.attr("out_dtype").to_dtype();
  if (dtype.is_void()) dtype = common_dtype(site, site.tensor(0), site.tensor(1));
  const Name vdevice = common_vdevice(site, site.tensor(0), site.tensor(1));
  if (!data || !weight) return tensor_sinfo_of_rank(out_layout.rank(), dtype, vdevice);
  return tensor_sinfo(out_layout.shape_of(site, sizes_from(*data, *weight)), dtype, vdevice);
}

StructInfo infer_convolution(const CallSite& site) {
  return infer_with(site, "OI", [&](const Sizes& data, const Sizes& weight) {
    const int64_t groups = site.attr("groups").to_int();
    if (proves_different(site, data[1], weight[1] * groups)) {
      site.fail("got data of ", data[1], " channels, but the weight reads ", weight[1],
                groups == 1 ? "" : cat(" in each of ", groups, " groups"),
                "; the weight must read them all");
    }
    check_groups(site, weight[0], "output");
    Sizes sizes{data[0], weight[0]};
    for (const Sliding& sliding : sliding_of(site))
      sizes.push_back(output_size(site, sliding, data[sizes.size()], weight[sizes.size()]));
    return sizes;
  });
}

// The layouts have no blocks, and the result is in that of the data.
Tensor convolve(Kernel& k, Tensor x, std::string_view data_layout, Tensor weight,
                std::string_view weight_layout) {
  const std::string space = spatial_letters(k);
  const int64_t groups = k.attr("groups").to_int();
  const Scalar filters = weight.shape()[weight_layout.find('O')];
  const Scalar group_channels = floor_div(x.shape()[data_layout.find('C')], groups);
  const std::vector<Sliding> sliding = sliding_of(k);

  // Loops follow the data's layout. Each axis gives an index into the padded data, and perhaps one
  // into the weight.
  const Axis filter("ff", filters);
  Axes axes;
  Axes reduced;
  Index in_data;
  Index in_weight(weight.rank());
  in_weight[weight_layout.find('O')] = filter.var;
  std::vector<Margin> margins(x.rank());
  size_t spatial_axes = 0;
  for (const char letter : data_layout) {
    const Scalar size = x.shape()[axes.size()];
    if (letter == 'N') {
      in_data.push_back(axes.emplace_back("nn", size).var);
    } else if (letter == 'C') {
      axes.push_back(filter);
      const Scalar channel = reduced.emplace_back("rc", group_channels).var;
      in_data.push_back(groups == 1
                            ? channel
                            : floor_div(filter.var, floor_div(filters, groups)) * group_channels +
                                  channel);
      in_weight[weight_layout.find('I')] = channel;
    } else {
      const Sliding& slide = sliding[space.find(letter)];
      const Scalar window = weight.shape()[weight_layout.find(letter)];
      const char name = "yxz"[spatial_axes++];
      margins[axes.size()] = slide.padding;
      const Scalar place =
          axes.emplace_back(cat(name, name), output_size(k, slide, size, window)).var;
      const Scalar tap = reduced.emplace_back(cat('r', name), window).var;
      in_data.push_back(place * slide.stride + tap * slide.dilation);
      in_weight[weight_layout.find(letter)] = tap;
    }
  }

  const Tensor padded = pad(k, "pad_temp", x, margins, number(0, x.dtype()));
  std::string stage = cat(groups == 1 ? "" : "group_", k.name, "_");
  for (const char letter : data_layout) stage += static_cast<char>(std::tolower(letter));
  return k.reduce(stage, Reducer::Sum, axes, reduced, [&](const Index&, const Index&) {
    return cast(padded[in_data], k.result_dtype()) * cast(weight[in_weight], k.result_dtype());
  });
}

// TVM pairs the spatial axes of the data, of the weight and of the attributes by their order, and
// not by their letters.
bool mixes_up_axes_in_tvm(const Kernel& k, std::string data, std::string weight) {
  const std::string space = spatial_letters(k);
  const auto is_not_spatial = [&](char letter) { return !contains(space, letter); };
  std::erase_if(data, is_not_spatial);
  std::erase_if(weight, is_not_spatial);
  const std::vector<Sliding> sliding = sliding_of(k);
  return data != weight || std::ranges::any_of(all_axes(space.size()), [&](size_t n) {
           const Sliding& taken = sliding[n];
           const Sliding& meant = sliding[space.find(data[n])];
           return taken.stride != meant.stride || taken.dilation != meant.dilation ||
                  !same(taken.padding.before, meant.padding.before) ||
                  !same(taken.padding.after, meant.padding.after);
         });
}

void lower_convolution(Kernel& k) {
  const std::string space = spatial_letters(k);
  const Layout data_layout(k, "data_layout", cat("NC", space));
  const Layout weight_layout(k, "kernel_layout", cat("OI", space));
  if (declines_other_layout(k, "data_layout")) return;
  if (data_layout.has_blocks() || weight_layout.has_blocks())
    return k.decline(
        "a layout splits an axis into blocks, which TVM 0.25 has no kernel for either");
  if (mixes_up_axes_in_tvm(k, data_layout.letters(), weight_layout.letters()))
    k.tvm_differs("mixes up the spatial axes where a layout has them in another order than ",
                  space);
  const Tensor x = k.input(0);
  k.output(convolve(k, x, data_layout.letters(), k.input(1), weight_layout.letters()));
}

// Gives `convolution` its operands in the standard layouts, and takes its result from there.
void run_in_any_layout(Kernel& k, std::string_view weight_channels,
                       FunctionRef<Tensor(Tensor, Tensor)> convolution) {
  const std::string space = spatial_letters(k);
  const Tensor x = Layout(k, "data_layout", cat("NC", space)).to_standard(k, k.input(0));
  const Tensor weight =
      Layout(k, "kernel_layout", cat(weight_channels, space)).to_standard(k, k.input(1));
  k.output(Layout(k, "out_layout", cat("NC", space)).from_standard(k, convolution(x, weight)));
}

void run_convolution(Kernel& k) {
  // Where there is a kernel, it gives the order of the sums, and so the last bits.
  lower_convolution(k);
  if (std::exchange(k.declined_because, {}).empty()) return;
  run_in_any_layout(k, "OI", [&](Tensor x, Tensor weight) {
    return convolve(k, x, standard_layout(k), weight, cat("OI", spatial_letters(k)));
  });
}

// By the data, the filters run backwards. By the filters, the result's gradient slides over the
// data as a filter would, with batch and channels changing places, and strides with dilation.
void conv2d_gradient(Backward& b) {
  const Attrs attrs = b.call->attrs;
  if (b.attr("data_layout").to_string() != "NCHW" || b.attr("out_layout").to_string() != "NCHW" ||
      b.attr("kernel_layout").to_string() != "OIHW") {
    b.unsupported(
        "in layouts other than NCHW and OIHW is not supported by Gradient; run ConvertLayout ",
        "after it");
  }
  const Scalars data = b.sizes(0);
  const Scalars filter = b.sizes(1);
  // The rows and columns at the far end that no window reached.
  std::vector<int64_t> unreached;
  bool is_too_large = false;
  for (const Sliding& along : sliding_of(b)) {
    const size_t axis = 2 + unreached.size();
    const auto rest =
        as_int(b.analyzer.simplify(floor_mod(along.room(data[axis], filter[axis]), along.stride)));
    if (!rest) b.unsupported("with a stride along a symbolic size is not supported by Gradient");
    unreached.push_back(*rest);
    is_too_large = is_too_large || *rest >= along.dilation;
  }
  b.give(0, op("nn.conv2d_transpose", {b.grad, b.arg(1)},
               attrs.with("kernel_layout", Name("IOHW")).with("output_padding", unreached)));

  Term x = b.arg(0);
  if (const int64_t groups = b.attr("groups").to_int(); groups > 1) {
    const Scalar each = floor_div(data[1], groups);
    x = op("reshape", {x, shape_expr({data[0], int_imm(groups), each, data[2], data[3]})});
    x = op("reshape",
           {permuted(x, {1, 0, 2, 3, 4}), shape_expr({data[0] * groups, each, data[2], data[3]})});
  }
  const Term by_filter = op("nn.conv2d", {x, b.grad},
                            attrs.with("strides", b.attr("dilation"))
                                .with("dilation", b.attr("strides"))
                                .with("data_layout", Name("CNHW"))
                                .with("kernel_layout", Name("IOHW"))
                                .with("out_layout", Name("CNHW")));
  const Scalar zero = int_imm(0);
  b.give(1, is_too_large ? sliced(by_filter, {zero, int_imm(1), int_imm(2), int_imm(3)},
                                  {zero, zero, zero, zero}, filter)
                         : by_filter);
}

Scalar transposed_size(const CallSite& site, size_t axis, Scalar size, Scalar window) {
  const auto [stride, dilation, padding] = sliding_of(site)[axis];
  const int64_t extra = site.attr("output_padding").to_ints()[axis];
  if (extra >= stride)
    site.fail("needs an output_padding less than the stride, but got ", extra, " and ", stride);
  return site.analyzer.simplify((size - 1) * stride - (padding.before + padding.after) +
                                dilation * (window - 1) + extra + 1);
}

StructInfo infer_transposed(const CallSite& site) {
  return infer_with(site, "IO", [&](const Sizes& data, const Sizes& weight) {
    if (proves_different(site, data[1], weight[0]))
      site.fail("got data of ", data[1], " channels, but the weight reads ", weight[0],
                "; the weight must read them all");
    check_groups(site, weight[0], "input");
    Sizes sizes{data[0], weight[1] * site.attr("groups").to_int()};
    for (size_t axis = 2; axis < data.size(); ++axis)
      sizes.push_back(transposed_size(site, axis - 2, data[axis], weight[axis]));
    return sizes;
  });
}

// Puts `stride - 1` zeros between neighbours along each spatial axis.
Tensor spread_out(Kernel& k, Tensor x, const std::vector<Sliding>& sliding) {
  Sizes shape = x.shape().to_vector();
  for (size_t axis = 2; axis < x.rank(); ++axis)
    shape[axis] = k.analyzer.simplify((shape[axis] - 1) * sliding[axis - 2].stride + 1);
  return k.map("data_dilate", axes_over(shape, "i"), [&](Index i) {
    Scalar is_element = bool_imm(true);
    for (size_t axis = 2; axis < x.rank(); ++axis) {
      is_element = logical_and(is_element, equal(floor_mod(i[axis], sliding[axis - 2].stride), 0));
      i[axis] = floor_div(i[axis], sliding[axis - 2].stride);
    }
    return if_then_else(is_element, x[i], number(0, x.dtype()));
  });
}

// A plain convolution of the data, spread out and padded, with the weight turned round.
Tensor convolve_transposed(Kernel& k, Tensor x, Tensor weight) {
  const std::string space = spatial_letters(k);
  const std::vector<Sliding> sliding = sliding_of(k);
  const int64_t groups = k.attr("groups").to_int();
  const Scalar group_filters = weight.shape()[1];
  const Scalar group_channels = floor_div(x.shape()[1], groups);

  const bool swaps_names = space == "HW" && groups > 1;
  Axes weight_axes{{swaps_names ? "i" : "o", group_filters},
                   {swaps_names ? "o" : "i", x.shape()[1]}};
  Axes axes{{"b", x.shape()[0]}, {"c", group_filters * groups}};
  Axes reduced{{"dc", group_channels}};
  std::vector<Margin> margins(2);
  for (size_t n = 0; n < space.size(); ++n) {
    const char letter = static_cast<char>(std::tolower(space[n]));
    const Scalar window = weight.shape()[n + 2];
    const auto [before, after] = sliding[n].padding;
    const Scalar reach = (window - 1) * sliding[n].dilation;
    margins.push_back({reach - before, reach - after + k.attr("output_padding").to_ints()[n]});
    weight_axes.emplace_back(cat(letter), window);
    axes.emplace_back(cat(letter), transposed_size(k, n, x.shape()[n + 2], window));
    reduced.emplace_back(cat('d', letter), window);
  }

  const Tensor padded =
      pad(k, "data_pad", spread_out(k, x, sliding), margins, number(0, x.dtype()));
  const Tensor turned =
      k.map(space == "W" ? "kernel" : "kernel_transform", weight_axes, [&](Index i) {
        std::swap(i[0], i[1]);
        for (size_t axis = 2; axis < i.size(); ++axis) i[axis] = weight.shape()[axis] - 1 - i[axis];
        return weight[i];
      });
  return k.reduce("compute", Reducer::Sum, axes, reduced, [&](Index i, Index tap) {
    const Scalar filter = groups == 1 ? i[1] : floor_mod(i[1], group_filters);
    if (groups != 1) tap[0] = floor_div(i[1], group_filters) * group_channels + tap[0];
    i[1] = tap[0];
    for (size_t axis = 2; axis < i.size(); ++axis)
      i[axis] = i[axis] + tap[axis - 1] * sliding[axis - 2].dilation;
    return cast(padded[i], k.result_dtype()) *
           cast(turned[with_inserted(tap, 0, filter)], k.result_dtype());
  });
}

void run_transposed(Kernel& k) {
  run_in_any_layout(k, "IO",
                    [&](Tensor x, Tensor weight) { return convolve_transposed(k, x, weight); });
}

void lower_transposed(Kernel& k) {
  const std::string space = spatial_letters(k);
  if (declines_other_layout(k, "data_layout")) return;
  if (k.attr("data_layout").to_string() != cat("NC", space) ||
      k.attr("kernel_layout").to_string() != cat("IO", space) ||
      std::ranges::any_of(sliding_of(k),
                          [](const Sliding& slide) { return slide.dilation != 1; })) {
    return k.decline(cat("only the layouts NC", space, " and IO", space,
                         " without dilation have a kernel, in TVM 0.25 too"));
  }
  run_transposed(k);
}

void convolution_layout(LayoutSite& site) {
  Arrangement data = layouts::unpacked(site.held(0));
  Arrangement weight = layouts::unpacked(site.held(1));
  Arrangement result = data;
  if (const auto* desired = site.desired()) {
    if (desired->size() < 2)
      site.fail(R"(needs desired layouts for its data and its weight, such as ["NHWC", "OHWI"])");
    data = layouts::toward(site, "data_layout", (*desired)[0], site.tensor(0));
    weight = layouts::toward(site, "kernel_layout", (*desired)[1], site.tensor(1));
    result = layouts::toward(site, "out_layout", (*desired)[desired->size() > 2 ? 2 : 0],
                             site.call->sinfo);
    if (!site.remark.empty()) return;
  }
  site.taken = {data, weight};
  site.result = result;
  layouts::rename(site, "data_layout", data);
  layouts::rename(site, "kernel_layout", weight);
  layouts::rename(site, "out_layout", result);
}

Attrs canonicalize(Attrs attrs, size_t spatial_rank) {
  return canonicalize_window(attrs, spatial_rank, "data_layout");
}

Op convolution(std::string_view name, std::string_view summary, std::string_view space,
               Attrs (*canonicalize)(Attrs)) {
  return {.name = name,
          .summary = summary,
          .inputs = {"data", "weight"},
          .attrs = {ints_attr("strides", 1), ints_attr("padding", 0), ints_attr("dilation", 1),
                    int_attr("groups", 1), string_attr("data_layout", Name(cat("NC", space))),
                    string_attr("kernel_layout", Name(cat("OI", space))),
                    string_attr("out_layout", none), dtype_attr("out_dtype", none)},
          .canonicalize = canonicalize,
          .infer = infer_convolution,
          .lower = lower_convolution,
          .run = run_convolution,
          .layout = convolution_layout,
          .precision = Precision::Half};
}

Op transposed(std::string_view name, std::string_view summary, std::string_view space,
              Attrs (*canonicalize)(Attrs)) {
  Op record = convolution(name, summary, space, canonicalize);
  std::ranges::find(record.attrs, "kernel_layout", &AttrSpec::name)->fallback =
      Name(cat("IO", space));
  record.attrs.insert(std::ranges::find(record.attrs, "dilation", &AttrSpec::name),
                      ints_attr("output_padding", 0));
  record.infer = infer_transposed;
  record.lower = lower_transposed;
  record.run = run_transposed;
  return record;
}

}  // namespace

std::vector<Op> convolution_ops() {
  const auto in_1d = [](Attrs attrs) { return canonicalize(attrs, 1); };
  const auto in_2d = [](Attrs attrs) { return canonicalize(attrs, 2); };
  const auto in_3d = [](Attrs attrs) { return canonicalize(attrs, 3); };
  return {
      convolution("nn.conv1d", "Slides filters along a sequence.", "W", in_1d),
      with_gradient(conv2d_gradient,
                    convolution("nn.conv2d", "Slides filters over an image.", "HW", in_2d)),
      convolution("nn.conv3d", "Slides filters through a volume.", "DHW", in_3d),
      transposed("nn.conv1d_transpose", "The gradient of conv1d by its data; stretches a sequence.",
                 "W", in_1d),
      transposed("nn.conv2d_transpose", "The gradient of conv2d by its data; enlarges an image.",
                 "HW", in_2d),
      transposed("nn.conv3d_transpose", "The gradient of conv3d by its data; enlarges a volume.",
                 "DHW", in_3d),
  };
}

}  // namespace relax::ops
