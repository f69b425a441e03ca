// How a tensor is stored, in terms of the axes that it was written with.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/ir/expr.h"

namespace relax {

struct StoredAxis {
  int64_t written;    // The axis of the tensor as written.
  int64_t block = 0;  // Where not 0, this is the place within a block of that many elements.
  friend auto operator<=>(const StoredAxis&, const StoredAxis&) = default;
};

// NCHW stored as NHWC is {0, 2, 3, 1}, and as NCHW4c it is {0, 1, 2, 3, 1 in blocks of 4}.
struct Arrangement {
  static Arrangement as_written(int rank);
  // What turns the layout `written` into `desired`; nothing where their letters differ, or where
  // `written` has blocks itself. Fails on text that is no layout.
  static std::optional<Arrangement> between(std::string_view written, std::string_view desired);

  // Of the tensor as written.
  int rank() const;
  bool has_blocks() const { return static_cast<int>(axes.size()) != rank(); }
  bool is_as_written() const { return *this == as_written(rank()); }
  // Where a written axis, which may count from the end, is stored; with blocks, their numbers are.
  int64_t position_of(int64_t written) const;
  // 1 for an axis without blocks.
  int64_t block_of(int64_t written) const;
  // The layout `written`, such as "NCHW", once it is stored like this.
  std::string applied_to(std::string_view written) const;

  // With new axes, which are both written and stored at `positions`, in rising order.
  Arrangement with_axes(const std::vector<size_t>& positions) const;
  Arrangement without_axes(const std::vector<size_t>& written) const;

  friend bool operator==(const Arrangement&, const Arrangement&) = default;

  std::vector<StoredAxis> axes;
  // A scalar that has lost all its axes. TVM tells it from one that never had any, and "restores"
  // it with an R.permute_dims of no axes.
  bool is_emptied = false;
};

}  // namespace relax
