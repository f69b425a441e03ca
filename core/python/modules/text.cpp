// `textwrap` and `string`.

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

constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr Member constants[] = {
    {"ascii_letters", [](Arguments&) -> Value { return letters; }, Member::Property},
    {"ascii_lowercase", [](Arguments&) -> Value { return letters.substr(0, 26); },
     Member::Property},
    {"ascii_uppercase", [](Arguments&) -> Value { return letters.substr(26); }, Member::Property},
    {"digits", [](Arguments&) -> Value { return "0123456789"; }, Member::Property},
    {"punctuation", [](Arguments&) -> Value { return R"-(!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~)-"; },
     Member::Property},
};

constexpr Namespace namespaces[] = {module("textwrap", functions), module("string", constants)};

}  // namespace

Namespaces text_namespaces() { return namespaces; }

}  // namespace relax::python
