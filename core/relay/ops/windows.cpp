// Operators on images, whose axes a layout such as "NCHW" names: convolutions, pools and resizing.

#include <charconv>
#include <cmath>
#include <map>

#include "core/ir/numbers.h"
#include "core/relay/ops/op.h"

namespace relax::relay {
namespace {

// Sizes by their capital letters. The `C` of "NCHW4c" is the product of both its axes.
using Axes = std::map<char, Size>;

struct LayoutAxis {
  char letter;
  int64_t block = 0;  // Of a `4c`.
};

std::vector<LayoutAxis> parse_layout(std::string_view layout) {
  std::vector<LayoutAxis> axes;
  const char* end = layout.data() + layout.size();
  for (const char* next = layout.data(); next != end; ++next) {
    int64_t block = 0;
    next = std::from_chars(next, end, block).ptr;
    const char first = block > 0 ? 'a' : 'A';
    if (next == end || block < 0 || *next < first || *next > first + 25)
      fail('"', layout, "\" is not a layout");
    axes.push_back({static_cast<char>(*next - first + 'A'), block});
  }
  return axes;
}

Axes axes_of(const Shape& shape, std::string_view layout) {
  const std::vector<LayoutAxis> letters = parse_layout(layout);
  if (letters.size() != shape.size())
    fail("the layout ", layout, " does not fit the shape ", shape);
  Axes axes;
  for (size_t i = 0; i < shape.size(); ++i)
    axes[letters[i].letter] = axes[letters[i].letter] * shape[i];
  return axes;
}

Size& at(Axes& axes, char letter) {
  if (!axes.contains(letter)) fail("a layout lacks the axis ", letter);
  return axes[letter];
}

Shape shape_of(Axes axes, std::string_view layout) {
  const std::vector<LayoutAxis> letters = parse_layout(layout);
  for (const auto& [letter, block] : letters) {
    if (block > 0) at(axes, letter) = (at(axes, letter) + block - 1) / block;
  }
  return map_each(letters, [&](const LayoutAxis& axis) {
    return axis.block > 0 ? Size(axis.block) : at(axes, axis.letter);
  });
}

std::string_view spatial_letters(size_t rank) { return std::string_view("DHW").substr(3 - rank); }

// An attribute with a number for each spatial axis.
Shape per_axis(const OpCall& call, std::string_view name, size_t rank) {
  const Shape values = call.sizes(name);
  if (values.size() < rank) fail(name, " needs ", counted(rank, "number"));
  return values;
}

// Both sides together.
Size padding_of(const OpCall& call, size_t axis, size_t rank) {
  const Shape padding = call.sizes("padding");
  if (padding.size() == 2 * rank) return padding[axis] + padding[axis + rank];
  if (padding.size() != 1 && padding.size() != rank)
    fail("padding needs 1, ", rank, " or ", 2 * rank, " numbers");
  return padding[padding.size() == 1 ? 0 : axis] * 2;
}

// Moves a window over the spatial axes. A transposed convolution undoes that.
void slide(const OpCall& call, Axes& axes, const Shape& window, size_t rank) {
  for (size_t i = 0; i < rank; ++i) {
    Size& size = at(axes, spatial_letters(rank)[i]);
    const Size stride = per_axis(call, "strides", rank)[i];
    const Size reach = (window[i] - 1) * per_axis(call, "dilation", rank)[i] + 1;
    const Size padding = padding_of(call, i, rank);
    if (call.has("output_padding")) {
      size = (size - 1) * stride + reach - padding + per_axis(call, "output_padding", rank)[i];
    } else {
      const bool rounds_up = call.has("ceil_mode") && call.flag("ceil_mode");
      size = (size + padding - reach + (rounds_up ? stride - 1 : 0)) / stride + 1;
    }
  }
}

Type convolve(const OpCall& call, size_t rank) {
  Axes data = axes_of(call.shape(0), call.string("data_layout"));
  const std::string_view kernel_layout = call.string("kernel_layout");
  const Size groups = call.integer("groups");
  const bool is_transposed = call.has("output_padding");
  if (!call.knows(1) && !(call.has("channels") && call.has("kernel_size"))) return nullptr;

  // The weight that the data and the attributes call for, completed from the one that is given.
  Axes weight = call.knows(1) ? axes_of(call.shape(1), kernel_layout) : Axes();
  const bool is_depthwise = !is_transposed && rank == 2 && groups != 1 && call.knows(1) &&
                            groups == at(data, 'C') && groups == at(weight, 'O');
  Size channels = Size::any();
  if (call.has("channels")) {
    channels = call.integer("channels");
  } else {
    channels = at(weight, 'O') * (is_transposed ? groups : 1);
  }
  weight['I'] = is_transposed ? at(data, 'C') : at(data, 'C') / groups;
  weight['O'] = is_transposed ? channels / groups : channels;
  if (is_depthwise) {
    weight['I'] = channels / groups;
    weight['O'] = groups;
  }
  Shape window;
  for (size_t i = 0; i < rank; ++i) {
    const char letter = spatial_letters(rank)[i];
    if (call.has("kernel_size")) weight[letter] = per_axis(call, "kernel_size", rank)[i];
    window.push_back(at(weight, letter));
  }
  call.require(1, shape_of(weight, kernel_layout), call.dtype(call.knows(1) ? 1 : 0));

  slide(call, data, window, rank);
  data['C'] = channels;
  const std::string_view layout = call.string("out_layout");
  return tensor_type(shape_of(data, layout.empty() ? call.string("data_layout") : layout),
                     call.dtype_or("out_dtype", call.dtype(0)));
}

// The first input, with its axes changed by `change`.
Type resized(const OpCall& call, FunctionRef<void(Axes&)> change) {
  Axes axes = axes_of(call.shape(0), call.string("layout"));
  change(axes);
  return tensor_type(
      shape_of(axes, call.string("layout")),
      call.has("out_dtype") ? call.dtype_or("out_dtype", call.dtype(0)) : call.dtype(0));
}

Type with_spatial_sizes(const OpCall& call, const Shape& sizes, size_t rank) {
  if (sizes.size() > 1 && sizes.size() != rank) fail("the size needs ", counted(rank, "number"));
  return resized(call, [&](Axes& axes) {
    for (size_t i = 0; i < rank && !sizes.empty(); ++i)
      at(axes, spatial_letters(rank)[i]) = sizes[sizes.size() == 1 ? 0 : i];
  });
}

template <size_t rank>
Type convolution(const OpCall& call) {
  return convolve(call, rank);
}

template <size_t rank>
Type pool(const OpCall& call) {
  return resized(call,
                 [&](Axes& axes) { slide(call, axes, per_axis(call, "pool_size", rank), rank); });
}

template <size_t rank>
Type adaptive_pool(const OpCall& call) {
  return with_spatial_sizes(call, call.sizes("output_size"), rank);
}

template <size_t rank>
Type resize(const OpCall& call) {
  return with_spatial_sizes(call, per_axis(call, "size", rank), rank);
}

Type global_pool(const OpCall& call) { return with_spatial_sizes(call, {1}, 2); }

Type upsampling(const OpCall& call) {
  return resized(call, [&](Axes& axes) {
    for (const auto& [letter, scale] : {std::pair('H', "scale_h"), std::pair('W', "scale_w")}) {
      Size& size = at(axes, letter);
      const double scaled = static_cast<double>(size.value) * call.attribute(scale).real;
      if (!size.is_any()) size = truncate_to_int(std::nearbyint(scaled));
    }
  });
}

Type depth_to_space(const OpCall& call) {
  const Size block = call.integer("block_size");
  return resized(call, [&](Axes& axes) {
    at(axes, 'C') = at(axes, 'C') / (block * block);
    for (const char letter : {'H', 'W'}) at(axes, letter) = at(axes, letter) * block;
  });
}

Type space_to_depth(const OpCall& call) {
  const Size block = call.integer("block_size");
  return resized(call, [&](Axes& axes) {
    at(axes, 'C') = at(axes, 'C') * block * block;
    for (const char letter : {'H', 'W'}) at(axes, letter) = at(axes, letter) / block;
  });
}

Type layout_transform(const OpCall& call) {
  const Axes axes = axes_of(call.shape(0), call.string("src_layout"));
  return tensor_type(shape_of(axes, call.string("dst_layout")), call.dtype(0));
}

}  // namespace

std::vector<Op> window_ops() {
  constexpr std::string_view conv1d = R"(strides=[1], padding=[0, 0], dilation=[1], groups=1,
      channels=None, kernel_size=None, data_layout="NCW", kernel_layout="OIW", out_layout="",
      out_dtype="")";
  constexpr std::string_view conv2d = R"(strides=[1, 1], padding=[0, 0], dilation=[1, 1], groups=1,
      channels=None, kernel_size=None, data_layout="NCHW", kernel_layout="OIHW", out_layout="",
      out_dtype="")";
  constexpr std::string_view conv3d = R"(strides=[1, 1, 1], padding=[0, 0, 0], dilation=[1, 1, 1],
      groups=1, channels=None, kernel_size=None, data_layout="NCDHW", kernel_layout="OIDHW",
      out_layout="", out_dtype="")";
  constexpr std::string_view transposed1d = R"(channels=None, kernel_size=None, strides=[1],
      output_padding=[0], padding=[0], dilation=[1], groups=1, data_layout="NCW",
      kernel_layout="IOW", out_layout="", out_dtype="")";
  constexpr std::string_view transposed2d = R"(channels=None, kernel_size=None, strides=[1, 1],
      output_padding=[0, 0], padding=[0, 0], dilation=[1, 1], groups=1, data_layout="NCHW",
      kernel_layout="IOHW", out_layout="", out_dtype="")";
  constexpr std::string_view transposed3d = R"(channels=None, kernel_size=None, strides=[1, 1, 1],
      output_padding=[0, 0, 0], padding=[0, 0, 0], dilation=[1, 1, 1], groups=1,
      data_layout="NCDHW", kernel_layout="IODHW", out_layout="", out_dtype="")";

  static const std::string pool1d =
      R"(pool_size, strides=[1], dilation=[1], padding=[0], layout="NCW", out_layout="",
      ceil_mode=False)";
  static const std::string pool2d =
      R"(pool_size, strides=[1, 1], dilation=[1, 1], padding=[0, 0], layout="NCHW", out_layout="",
      ceil_mode=False)";
  static const std::string pool3d =
      R"(pool_size, strides=[1, 1, 1], dilation=[1, 1, 1], padding=[0, 0, 0], layout="NCDHW",
      out_layout="", ceil_mode=False)";
  static const std::string average1d = pool1d + ", count_include_pad=False";
  static const std::string average2d = pool2d + ", count_include_pad=False";
  static const std::string average3d = pool3d + ", count_include_pad=False";
  constexpr std::string_view adaptive1d = R"(output_size=[], layout="NCW", out_layout="")";
  constexpr std::string_view adaptive2d = R"(output_size=[], layout="NCHW", out_layout="")";
  constexpr std::string_view adaptive3d = R"(output_size=[], layout="NCDHW", out_layout="")";
  constexpr std::string_view global = R"(layout="NCHW", out_layout="")";

  constexpr std::string_view sampling = R"(method="linear",
      coordinate_transformation_mode="half_pixel", rounding_method="round", cubic_alpha=-0.5f,
      cubic_exclude=0, extrapolation_value=0f, out_dtype="")";
  static const std::string resize1d = cat(R"(size=None, roi=None, layout="NCW", )", sampling);
  static const std::string resize2d = cat(R"(size=None, roi=None, layout="NCHW", )", sampling);
  static const std::string resize3d = cat(R"(size=None, roi=None, layout="NCDHW", )", sampling);
  constexpr std::string_view blocks = R"(block_size=1, layout="NCHW", mode="DCR")";
  return {
      {"nn.conv1d", 2, conv1d, convolution<1>, Weights::Inferred},
      {"nn.conv2d", 2, conv2d, convolution<2>, Weights::Inferred},
      {"nn.contrib_conv2d_NCHWc", 2, conv2d, convolution<2>, Weights::Inferred},
      {"nn.conv3d", 2, conv3d, convolution<3>, Weights::Inferred},
      {"qnn.conv2d", 6, conv2d, convolution<2>, Weights::Inferred},
      {"nn.conv1d_transpose", 2, transposed1d, convolution<1>, Weights::Inferred},
      {"nn.conv2d_transpose", 2, transposed2d, convolution<2>, Weights::Inferred},
      {"nn.conv3d_transpose", 2, transposed3d, convolution<3>, Weights::Inferred},
      {"qnn.conv2d_transpose", 6, transposed2d, convolution<2>, Weights::Inferred},
      {"nn.max_pool1d", 1, pool1d, pool<1>},
      {"nn.max_pool2d", 1, pool2d, pool<2>},
      {"nn.max_pool3d", 1, pool3d, pool<3>},
      {"nn.avg_pool1d", 1, average1d, pool<1>},
      {"nn.avg_pool2d", 1, average2d, pool<2>},
      {"nn.avg_pool3d", 1, average3d, pool<3>},
      {"qnn.avg_pool2d", 5, average2d, pool<2>},
      {"nn.adaptive_avg_pool1d", 1, adaptive1d, adaptive_pool<1>},
      {"nn.adaptive_avg_pool2d", 1, adaptive2d, adaptive_pool<2>},
      {"nn.adaptive_avg_pool3d", 1, adaptive3d, adaptive_pool<3>},
      {"nn.adaptive_max_pool1d", 1, adaptive1d, adaptive_pool<1>},
      {"nn.adaptive_max_pool2d", 1, adaptive2d, adaptive_pool<2>},
      {"nn.adaptive_max_pool3d", 1, adaptive3d, adaptive_pool<3>},
      {"nn.global_avg_pool2d", 1, global, global_pool},
      {"nn.global_max_pool2d", 1, global, global_pool},
      {"image.resize1d", 1, resize1d, resize<1>},
      {"image.resize2d", 1, resize2d, resize<2>},
      {"image.resize3d", 1, resize3d, resize<3>},
      {"nn.upsampling", 1,
       R"(scale_h: float, scale_w: float, layout="NCHW", method="nearest_neighbor",
       align_corners=False)",
       upsampling},
      {"nn.depth_to_space", 1, blocks, depth_to_space},
      {"nn.space_to_depth", 1, blocks, space_to_depth},
      {"layout_transform", 1, "src_layout, dst_layout", layout_transform},
  };
}

}  // namespace relax::relay
