// Structured data crosses to JavaScript as JSON text, which follows the types in wasm/src/.
#pragma once

#include <nlohmann/json.hpp>

#include "core/driver/source_text.h"
#include "core/ir/origins.h"

namespace relax {

using nlohmann::json;

std::string to_text(const json& value);
json range_in(const SourceText& source, size_t begin, size_t end);
// Those in the module's text.
json origins_in(const SourceText& module, Origins origins);
json diagnostics_in(const SourceText& module, const SourceText& pipeline,
                    const std::vector<Diagnostic>& diagnostics);

template <typename T>
json or_null(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

}  // namespace relax
