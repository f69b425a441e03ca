// The one list of passes. Argument checking, the page's picker and the manual all come from it.
#pragma once

#include <variant>

#include "core/passes/pass.h"

namespace relax {

using StructInfoTable = std::vector<std::pair<std::string, StructInfo>>;

// monostate is None.
using PassArgument = std::variant<std::monostate, bool, int64_t, std::string,
                                  std::vector<std::string>, Pass, StructInfoTable>;

struct PassParameter {
  // A Callback is a Python function in TVM. Pipeline text can only leave it None.
  enum class Type : uint8_t { Bool, Int, String, Strings, Pass, StructInfoTable, Callback };

  std::string_view name;
  Type type;
  std::string_view summary;
  std::string_view fallback;  // As pipeline text; empty where the argument is required.
  std::string_view example{};
};

struct PassRecord {
  std::string_view name;
  std::string_view group;
  std::string_view summary;
  std::vector<PassParameter> parameters{};
  std::vector<std::string_view> after{};  // What should run earlier for it to have work.
  int64_t opt_level = 0;
  std::string_view context_name{};  // See Pass.
  // `arguments` has one value for each parameter.
  Module (*run)(const Module&, const std::vector<PassArgument>& arguments, PassContext&);
};

const std::vector<PassRecord>& all_passes();
// Null where we have none of that name.
const PassRecord* find_pass(std::string_view name);
// Whether TVM 0.25 has a Relax pass of that name, whether or not we do.
bool is_pass_of_tvm(std::string_view name);

Pass make_pass(const PassRecord& record, std::vector<PassArgument> arguments);

}  // namespace relax
