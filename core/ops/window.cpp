#include "core/ops/window.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/ops/attributes.h"
#include "core/ops/inference.h"

namespace relax::ops {
namespace {

char capital(char letter) {
  return static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
}

}  // namespace

Layout::Layout(const CallSite& site, std::string_view name, std::string standard)
    : attribute_(name), standard_(std::move(standard)) {
  const Name text = site.attr(name).to_string();
  std::string capitals;
  bool is_valid = true;
  int64_t block = 0;
  for (const char letter : text) {
    if (letter >= '0' && letter <= '9' && block < INT32_MAX) {
      block = block * 10 + (letter - '0');
      continue;
    }
    const bool is_capital = letter == capital(letter);
    is_valid &= contains(standard_, capital(letter)) && !contains(letters_, letter) &&
                is_capital == (block == 0);
    if (is_capital) capitals += letter;
    letters_ += letter;
    block_sizes_.push_back(std::exchange(block, 0));
  }
  if (!is_valid || block != 0 || !std::ranges::is_permutation(capitals, standard_)) {
    site.fail("needs ", name, " to have the axes ", standard_, " in any order, but got ",
              string_literal(text));
  }
}

std::optional<std::vector<Scalar>> Layout::standard_sizes(const CallSite& site,
                                                          size_t index) const {
  const StructInfo x = site.tensor(index);
  if (has_rank(x) && x->ndim != rank()) {
    site.fail("needs a tensor of rank ", rank(), " for ", attribute_, "=",
              string_literal(site.attr(attribute_).to_string()), ", but got ", x);
  }
  if (!x->dims) return std::nullopt;
  std::vector<Scalar> sizes =
      map_each(standard_, [&](char letter) { return (*x->dims)[position_of(letter)]; });
  for (size_t axis = 0; axis < letters_.size(); ++axis) {
    if (block_sizes_[axis] == 0) continue;
    const Scalar block = (*x->dims)[axis];
    if (as_int(block).value_or(block_sizes_[axis]) != block_sizes_[axis]) {
      site.fail("needs blocks of ", block_sizes_[axis], " on axis ", axis, ", as ", attribute_,
                " says, but got ", *x->dims);
    }
    Scalar& size = sizes[standard_.find(capital(letters_[axis]))];
    size = site.analyzer.simplify(size * block_sizes_[axis]);
  }
  return sizes;
}

std::vector<Scalar> Layout::shape_of(const CallSite& site, const std::vector<Scalar>& sizes) const {
  std::vector<Scalar> shape =
      map_each(letters_, [&](char letter) { return sizes[standard_.find(capital(letter))]; });
  for (size_t axis = 0; axis < letters_.size(); ++axis) {
    const int64_t block = block_sizes_[axis];
    if (block == 0) continue;
    shape[position_of(capital(letters_[axis]))] = floor_div(shape[axis] + (block - 1), block);
    shape[axis] = int_imm(block);
  }
  return map_each(shape, [&](Scalar size) { return site.analyzer.simplify(size); });
}

Tensor Layout::to_standard(Kernel& k, Tensor x) const {
  if (letters_ == standard_) return x;
  std::vector<Scalar> sizes(standard_.size(), int_imm(1));
  for (size_t axis = 0; axis < letters_.size(); ++axis) {
    Scalar& size = sizes[standard_.find(capital(letters_[axis]))];
    size = size * (block_sizes_[axis] == 0 ? x.shape()[axis] : int_imm(block_sizes_[axis]));
  }
  return k.map("T_layout_trans", axes_over(sizes), [&](const Index& i) {
    Index source =
        map_each(letters_, [&](char letter) { return i[standard_.find(capital(letter))]; });
    for (size_t axis = 0; axis < letters_.size(); ++axis) {
      if (block_sizes_[axis] == 0) continue;
      source[position_of(capital(letters_[axis]))] = floor_div(source[axis], block_sizes_[axis]);
      source[axis] = floor_mod(source[axis], block_sizes_[axis]);
    }
    return x[source];
  });
}

Tensor Layout::from_standard(Kernel& k, Tensor x) const {
  if (letters_ == standard_) return x;
  return k.map(
      "T_layout_trans", axes_over(shape_of(k, x.shape().to_vector())), [&](const Index& i) {
        Index source = map_each(standard_, [&](char letter) { return i[position_of(letter)]; });
        Scalar is_inside = bool_imm(true);  // A last block may be only partly filled.
        for (size_t axis = 0; axis < letters_.size(); ++axis) {
          if (block_sizes_[axis] == 0) continue;
          const size_t whole = standard_.find(capital(letters_[axis]));
          source[whole] = source[whole] * block_sizes_[axis] + i[axis];
          is_inside = logical_and(is_inside, source[whole] < x.shape()[whole]);
        }
        return if_then_else(is_inside, x[source], number(0, x.dtype()));
      });
}

std::string spatial_letters(const CallSite& site) {
  const std::string_view name = site.call->op->name;
  return std::string("DHW").substr('3' - name[name.find_first_of("123")]);
}

std::vector<Sliding> sliding_of(const CallSite& site) {
  const std::vector<int64_t> dilation = site.attr("dilation").to_ints();
  const std::vector<int64_t> padding = site.attr("padding").to_ints();
  std::vector<Sliding> sliding;
  for (const int64_t stride : site.attr("strides").to_ints()) {
    const size_t axis = sliding.size();
    if (stride < 1 || dilation[axis] < 1)
      site.fail("needs strides and dilations of at least 1, but got ", stride, " and ",
                dilation[axis]);
    sliding.push_back({stride,
                       dilation[axis],
                       {int_imm(padding[axis]), int_imm(padding[axis + dilation.size()])}});
  }
  return sliding;
}

// In ceil mode a last window may hang over the edge, unless it would begin outside the data.
Scalar Pooled::count(const Analyzer& analyzer) const {
  const Scalar reach = room(size, int_imm(window));
  if (!rounds_up) return analyzer.simplify(floor_div(reach, stride) + 1);
  const Scalar count = floor_div(reach + (stride - 1), stride) + 1;
  const Scalar begins_outside = (count - 1) * stride >= size + padding.before;
  return analyzer.simplify(if_then_else(begins_outside, count - 1, count));
}

Scalar Pooled::divisor(Scalar i) const {
  Scalar first = i * stride - padding.before;
  const Scalar last =
      minimum(first + (window - 1) * dilation, (counts_padding ? size + padding.after : size) - 1);
  if (!counts_padding) first = first + dilation * maximum((dilation - 1 - first) / dilation, 0);
  return (last - first) / dilation + 1;
}

std::vector<Pooled> pooled_axes(const CallSite& site, Scalars sizes) {
  const std::vector<int64_t> windows = site.attr("pool_size").to_ints();
  std::vector<Pooled> axes;
  for (const Sliding& sliding : sliding_of(site)) {
    const int64_t window = windows[axes.size()];
    if (window < 1) site.fail("needs a pool_size of at least 1, but got ", window);
    axes.push_back({sliding, sizes[axes.size()], window, site.attr("ceil_mode").to_bool(),
                    site.attr("count_include_pad").to_bool()});
  }
  return axes;
}

Attrs canonicalize_window(Attrs attrs, size_t spatial_rank, std::string_view layout_name) {
  for (const std::string_view name :
       {"pool_size", "output_size", "strides", "dilation", "padding", "output_padding"}) {
    if (!attrs.has(name) || attrs.at(name).is_none()) continue;
    const std::vector<int64_t> given = attrs.at(name).to_ints();
    const size_t wanted = name == "padding" ? 2 * spatial_rank : spatial_rank;
    if (given.size() != 1 && given.size() != spatial_rank && given.size() != wanted) {
      fail(name, " needs one number, or one for each of ",
           counted(spatial_rank, "spatial dimension"),
           wanted == spatial_rank ? "" : ", or two for each", ", but got [", join(given), "]");
    }
    std::vector<int64_t> values;
    while (values.size() < wanted) values.push_back(given[values.size() % given.size()]);
    attrs = attrs.with(name, values);
  }
  return attrs.at("out_layout").is_none() ? attrs.with("out_layout", attrs.at(layout_name)) : attrs;
}

Op with_pooling_attrs(Name layout, bool counts_padding, Op record) {
  record.attrs = {ints_attr("pool_size", 1),     ints_attr("strides", 1),
                  ints_attr("padding", 0),       ints_attr("dilation", 1),
                  bool_attr("ceil_mode", false), bool_attr("count_include_pad", counts_padding),
                  string_attr("layout", layout), string_attr("out_layout", none)};
  record.printed_attrs = {"pool_size", "strides",           "dilation", "padding",
                          "ceil_mode", "count_include_pad", "layout",   "out_layout"};
  return record;
}

bool declines_other_layout(Kernel& k, std::string_view layout_name) {
  if (k.attr("out_layout").to_string() == k.attr(layout_name).to_string()) return false;
  k.decline(
      cat("out_layout differs from ", layout_name, ", which TVM 0.25 has no kernel for either"));
  return true;
}

const Call* with_sizes_spread(const CallSite& site, size_t count, Attrs attrs) {
  std::vector<Expr> args = site.call->args.to_vector();
  if (const Scalar lone = args[1]->sinfo->value) args[1] = shape_expr(std::vector(count, lone));
  return call_op(*site.call->op, args, attrs);
}

std::optional<Scalars> target_sizes(const CallSite& site, size_t count) {
  const StructInfo size = shape_operand(site, 1);
  if (std::cmp_not_equal(size->ndim, count))
    site.fail("needs a size of ", count, " numbers, but got ", size);
  return site.arg(1)->as<ShapeExpr>() ? size->dims : std::nullopt;
}

}  // namespace relax::ops
