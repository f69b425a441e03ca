#include "wasm/json.h"

namespace relax {

// A message may quote text that is not UTF-8, through an escape in a string.
std::string to_text(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

json range_in(const SourceText& source, size_t begin, size_t end) {
  return {{"from", source.utf16_offset(begin)}, {"to", source.utf16_offset(end)}};
}

json origins_in(const SourceText& module, Origins origins) {
  json ranges = json::array();
  for (const SourceRange range : origins.ranges()) {
    if (range.source == Source::Module) ranges.push_back(range_in(module, range.begin, range.end));
  }
  return ranges;
}

json diagnostics_in(const SourceText& module, const SourceText& pipeline,
                    const std::vector<Diagnostic>& diagnostics) {
  return map_each(diagnostics, [&](const Diagnostic& diagnostic) {
    const SourceRange range = diagnostic.range.value_or(SourceRange());
    const bool in_module = range.source == Source::Module;
    const SourceText& source = in_module ? module : pipeline;
    json entry = range_in(source, range.begin, range.end);
    entry.update({{"severity", name_of(diagnostic.severity)},
                  {"code", diagnostic.code.name},
                  {"source", in_module ? "module" : "passes"},
                  {"line", source.line_of(range.begin)},
                  {"column", source.column_of(range.begin)},
                  {"message", diagnostic.message}});
    if (!diagnostic.subject.empty()) entry["subject"] = diagnostic.subject;
    return entry;
  });
}

}  // namespace relax
