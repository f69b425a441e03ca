#include "core/script/dialect.h"

#include <array>

#include "core/support/text.h"

namespace relax::script {
namespace {

using enum Dialect;

struct Renaming {
  std::string_view ours;
  std::string_view theirs;
  Dialect first;
  Dialect last;
  bool is_reused = false;  // `theirs` means something else in the other dialects.
};

constexpr std::array<Renaming, 11> renamings{{
    {"T.sblock", "T.block", V0_22, V0_23},
    {"T.sblock_attr", "T.block_attr", V0_22, V0_23},
    {"T.sblock_alloc_buffer", "T.alloc_buffer", V0_22, V0_23, true},
    {"R.Object", "R.Any", V0_26, V0_27},
    {"out_sinfo", "out_ty", V0_26, V0_27},
    {"sinfo_args", "ty_args", V0_26, V0_27},
    {"struct_info", "ty", V0_26, V0_27},
    // In the metadata.
    {"struct_info_", "ty", V0_26, V0_27},
    {"relax.ShapeStructInfo", "relax.ShapeType", V0_26, V0_27},
    {"relax.TensorStructInfo", "relax.TensorType", V0_26, V0_27},
    {"relax.expr.Constant", "ir.GenericConst", V0_27, V0_27},
}};

bool holds_in(Dialect dialect, const Renaming& renaming) {
  return renaming.first <= dialect && dialect <= renaming.last;
}

}  // namespace

bool has_dropped(Dialect dialect, std::string_view option) {
  return dialect >= V0_26 && (option.ends_with("axis_separators") || option == "buffer_type");
}

std::string name_of(Dialect dialect) { return cat("0.", static_cast<int>(dialect)); }

std::optional<Dialect> dialect_named(std::string_view name) {
  // As `tvm.__version__` and a release's tag have it: 0.20.dev0, v0.25.0.
  if (name.starts_with('v')) name.remove_prefix(1);
  name = name.substr(0, name.find('.', 2));
  for (int release = 15; release <= static_cast<int>(V0_27); ++release) {
    if (name == cat("0.", release))
      return static_cast<Dialect>(std::max(release, static_cast<int>(V0_22)));
  }
  return std::nullopt;
}

std::string_view spelling_in(Dialect dialect, std::string_view ours) {
  for (const Renaming& renaming : renamings) {
    if (holds_in(dialect, renaming) && renaming.ours == ours) return renaming.theirs;
  }
  return ours;
}

std::string_view our_spelling(Dialect dialect, std::string_view written) {
  for (const Renaming& renaming : renamings) {
    if (renaming.theirs == written && (!renaming.is_reused || holds_in(dialect, renaming)))
      return renaming.ours;
  }
  return written;
}

}  // namespace relax::script
