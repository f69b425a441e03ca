// From a name in pipeline text to its record in the table of passes, or to why it has none.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/passes/table.h"

namespace relax {

// `tvm.relax.transform.FuseOps` is `FuseOps`.
std::string_view without_packages(std::string_view path);

std::vector<std::string_view> pass_names();

// Fails where `path` names no pass, saying what the user may have meant.
const PassRecord& record_named(std::string_view path, bool for_relay);

[[noreturn]] void fail_on_unknown_pass(std::string_view name, bool for_relay);

// Lists the passes that take a Relay module, for the end of a message.
std::string relay_passes_hint();

}  // namespace relax
