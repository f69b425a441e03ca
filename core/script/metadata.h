// The JSON in which a printed module carries the values of its constants.
#pragma once

#include <string>
#include <vector>

#include "core/ir/expr.h"
#include "core/script/dialect.h"

namespace relax::script {

// As in `metadata["relax.expr.Constant"][0]`.
inline constexpr std::string_view constant_table = "relax.expr.Constant";
inline constexpr std::string_view string_table = "ffi.String";
inline constexpr std::string_view tensor_table = "ffi.Tensor";

struct Metadata {
  std::vector<const Constant*> constants;
  std::vector<Name> strings;        // Attributes of more than one line.
  std::vector<TensorData> tensors;  // Attributes too.

  bool empty() const { return constants.empty() && strings.empty() && tensors.empty(); }
};

// In the format of any release.
Metadata read_metadata(std::string_view json);
std::string write_metadata(const Metadata& metadata, Dialect dialect);

}  // namespace relax::script
