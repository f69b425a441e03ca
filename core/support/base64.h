#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace relax {

std::string to_base64(std::string_view bytes);
// Nothing where `text` has a character outside the alphabet.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace relax
