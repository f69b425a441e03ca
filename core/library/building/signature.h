// Functions of Python that are an operator under another name, with other names for its parameters.
#pragma once

#include "core/library/bindings.h"

namespace relax::library {

struct Signature {
  std::string_view name;
  std::string_view op;
  // The function's, in order. Each is the operator's at that position, or is written `ours>theirs`.
  std::string_view parameters;
};

// Takes the function's arguments, and gives them under the operator's names. None is left out.
std::vector<Arguments::Keyword> keywords_for(const Signature& signature, Arguments& arguments);

// "relu" for a call of `topi.nn.relu`.
std::string_view function_name(const Arguments& arguments);

template <const auto& table>
const Signature& signature_in(const Arguments& arguments) {
  return *std::ranges::find(table, function_name(arguments), &Signature::name);
}

// A member for each name or signature of `table`.
template <const auto& table, Value (*run)(Arguments&), int traits = Member::BuildsIr>
constexpr auto members_of = [] {
  std::array<Member, table.size()> members{};
  for (size_t i = 0; i < table.size(); ++i) {
    if constexpr (requires { table[i].name; }) {
      members[i] = {table[i].name, run, traits};
    } else {
      members[i] = {table[i], run, traits};
    }
  }
  return members;
}();

}  // namespace relax::library
