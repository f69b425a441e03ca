// What to say of a name that we do not know: a slip, or a part of TVM that is not supported.
#pragma once

#include <string_view>
#include <vector>

namespace relax::script {

[[noreturn]] void fail_on_unknown_name(std::string_view name,
                                       const std::vector<std::string_view>& in_scope);
[[noreturn]] void fail_on_unknown_function(std::string_view path);

// Fails if `path` is an operator that TVM has and we lack, before its arguments can be blamed.
void reject_unknown_operator(std::string_view path);

}  // namespace relax::script
