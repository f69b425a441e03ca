// What the operators on images share: a layout that says which axis is which, and a window that
// slides along the spatial ones.
#pragma once

#include <string>
#include <vector>

#include "core/builder/op.h"
#include "core/ops/stages.h"

namespace relax::ops {

// A letter for each axis, as in "NHWC". In "NCHW4c", C is split into blocks of 4 on a further axis.
class Layout {
 public:
  // The attribute `name`, which must have the axes of `standard`, such as "NCHW", in any order.
  Layout(const CallSite& site, std::string_view name, std::string standard);

  const std::string& letters() const { return letters_; }
  int rank() const { return static_cast<int>(letters_.size()); }
  bool has_blocks() const { return letters_.size() != standard_.size(); }
  size_t position_of(char letter) const { return letters_.find(letter); }

  // The sizes of the operand at `index` in the standard order, where they are known. Fails on
  // another rank.
  std::optional<std::vector<Scalar>> standard_sizes(const CallSite& site, size_t index) const;
  // From sizes in the standard order.
  std::vector<Scalar> shape_of(const CallSite& site, const std::vector<Scalar>& sizes) const;

  // A stage that moves a tensor from this layout to the standard one, and one that moves it back.
  // Each gives `x` itself where the two are the same.
  Tensor to_standard(Kernel& k, Tensor x) const;
  Tensor from_standard(Kernel& k, Tensor x) const;

 private:
  std::string_view attribute_;
  std::string standard_;
  std::string letters_;
  std::vector<int64_t> block_sizes_;  // For each axis; 0 for a capital letter.
};

// "W", "HW" or "DHW", for an operator whose name has "1d", "2d" or "3d".
std::string spatial_letters(const CallSite& site);
// Such as "NCHW".
inline std::string standard_layout(const CallSite& site) {
  return cat("NC", spatial_letters(site));
}

// How the window moves along one spatial axis.
struct Sliding {
  int64_t stride;
  int64_t dilation;
  Margin padding;

  // How far the window can go along `size` elements and their padding.
  Scalar room(Scalar size, Scalar window) const {
    return size + padding.before + padding.after - dilation * (window - 1) - 1;
  }
};
std::vector<Sliding> sliding_of(const CallSite& site);

// How a pooling's windows lie along one spatial axis of `size`.
struct Pooled : Sliding {
  // How many windows there are.
  Scalar count(const Analyzer& analyzer) const;
  // How many elements window `i` averages.
  Scalar divisor(Scalar i) const;

  Scalar size;
  int64_t window;
  bool rounds_up;
  bool counts_padding;
};
// `sizes` are those of the spatial axes.
std::vector<Pooled> pooled_axes(const CallSite& site, Scalars sizes);

// Gives each attribute that has a value per spatial axis that many, the padding twice as many, and
// out_layout the value of `layout_name` where it has none.
Attrs canonicalize_window(Attrs attrs, size_t spatial_rank, std::string_view layout_name);

// `record` with the attributes that a pooling and its gradient share.
Op with_pooling_attrs(Name layout, bool counts_padding, Op record);

// Declines to lower, and says so, where the result's layout is not that of `layout_name`.
bool declines_other_layout(Kernel& k, std::string_view layout_name);

// For an operator whose second operand is the result's `count` spatial sizes. As written, a lone
// number stands for all of them.
const Call* with_sizes_spread(const CallSite& site, size_t count, Attrs attrs);
std::optional<Scalars> target_sizes(const CallSite& site, size_t count);

}  // namespace relax::ops
