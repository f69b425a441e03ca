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

// What no release prints, each with the name that we know it by: TVM's spellings after 0.27, and
// its other names for one thing.
constexpr std::array<std::pair<std::string_view, std::string_view>, 26> synonyms{{
    {"T.macro", "T.inline"},
    {"I.dynamic", "T.dynamic"},
    {"T.Tensor", "T.Buffer"},
    {"T.function", "T.prim_func"},
    {"T.alloc_tensor", "T.alloc_buffer"},
    {"T.decl_tensor", "T.decl_buffer"},
    {"T.match_tensor", "T.match_buffer"},
    {"T.sblock_alloc_tensor", "T.sblock_alloc_buffer"},
    {"T.Bind", "T.bind"},
    {"T.tvm_call_packed", "T.call_packed"},
    {"T.tvm_call_cpacked", "T.call_cpacked"},
    {"T.tvm_call_packed_lowered", "T.call_packed_lowered"},
    {"T.tvm_call_cpacked_lowered", "T.call_cpacked_lowered"},
    {"T.boolean", "T.bool"},
    {"T.bf16", "T.bfloat16"},
    {"T.f16", "T.float16"},
    {"T.f32", "T.float32"},
    {"T.f64", "T.float64"},
    {"T.i8", "T.int8"},
    {"T.i16", "T.int16"},
    {"T.i32", "T.int32"},
    {"T.i64", "T.int64"},
    {"T.u8", "T.uint8"},
    {"T.u16", "T.uint16"},
    {"T.u32", "T.uint32"},
    {"T.u64", "T.uint64"},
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
  if (!written.starts_with("T.") && !written.starts_with("I.")) return written;
  for (const auto& [other, ours] : synonyms) {
    if (other == written) return ours;
  }
  return written;
}

}  // namespace relax::script
