#include "core/python/modules/modules.h"

namespace relax::python {
namespace {

Value dedent(Arguments& a) {
  const List<Value> lines = a.python.call_method(a.required("text"), "split", {"\n"}).to_items();
  std::optional<std::string_view> margin;
  for (const Value& line : lines) {
    const std::string_view blanks =
        line.to_text().substr(0, line.to_text().find_first_not_of(" \t"));
    if (blanks == line.to_text()) continue;
    margin = blanks.substr(
        0, std::ranges::mismatch(blanks, margin.value_or(blanks)).in1 - blanks.begin());
  }
  return join(
      map_each(lines,
               [&](const Value& line) {
                 const bool is_blank =
                     line.to_text().find_first_not_of(" \t") == std::string_view::npos;
                 return line.to_text().substr(is_blank ? line.to_text().size() : margin->size());
               }),
      "\n");
}

constexpr Member functions[] = {{"dedent", dedent}};
constexpr Namespace namespaces[] = {module("textwrap", functions)};

}  // namespace

Namespaces textwrap_namespaces() { return namespaces; }

}  // namespace relax::python
