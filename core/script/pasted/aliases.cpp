#include <array>
#include <map>

#include "core/script/pasted/cleaning.h"
#include "core/script/pasted/outline.h"

namespace relax::script {
namespace {

using Aliases = std::map<std::string_view, std::string>;

std::string usual_spelling(std::string path) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 8> prefixes{{
      {"tvm.script.parser", "tvm.script"},
      {"tvm.script.relax", "R"},
      {"tvm.script.tir", "T"},
      {"tvm.script.tirx", "T"},
      {"tvm.script.s_tir", "Ts"},
      {"tvm.script.ir", "I"},
      {"tvm.script.ir_module", "I.ir_module"},
      {"tvm.relax", "relax"},
  }};
  for (const auto& [full, usual] : prefixes) {
    if (path == full || path.starts_with(cat(full, "."))) path.replace(0, full.size(), usual);
  }
  return path;
}

// `from a.b import c as d, e` or `import a.b as c`.
void read_import(std::string_view statement, Aliases& aliases) {
  std::vector<std::string_view> words;
  for_each_dotted_name(statement, [&](std::string_view word) { words.push_back(word); });
  const bool is_from = words[0] == "from";
  for (size_t i = is_from ? 3 : 1; i < words.size(); ++i) {
    const std::string full = is_from ? cat(words[1], ".", words[i]) : std::string(words[i]);
    const bool is_renamed = i + 2 < words.size() && words[i + 1] == "as";
    if (is_renamed) i += 2;
    if (first_part(full) == "tvm" && (is_from || is_renamed) && usual_spelling(full) != words[i])
      aliases[words[i]] = full;
  }
}

Aliases aliases_in(std::string_view text) {
  Aliases aliases;
  for (size_t at = 0; (at = text.find("import ", at)) != std::string_view::npos;) {
    const size_t line = text.find_last_of("\r\n", at) + 1;
    const size_t begin = text.find_first_not_of(" \t", line);
    const size_t end = next_line(text, at);
    // A list in brackets may go on over lines.
    const bool is_open = text.substr(at, end - at).find('(') != std::string_view::npos;
    at = is_open ? std::max(end, std::min(text.find(')', at), text.size())) : end;
    const std::string_view statement = text.substr(begin, at - begin);
    if (statement.starts_with("import ") || statement.starts_with("from "))
      read_import(statement, aliases);
  }
  return aliases;
}

}  // namespace

Excerpt with_usual_names(Excerpt code) {
  const std::string_view text = code.text();
  const Aliases aliases = aliases_in(text);
  if (aliases.empty() && text.find("tvm.script.") == std::string_view::npos) return code;
  Excerpt renamed;
  size_t copied = 0;
  for_each_dotted_name(text, [&](std::string_view name) {
    const size_t begin = name.data() - text.data();
    const size_t end = begin + name.size();
    const std::string_view root = first_part(name);
    const auto alias = aliases.find(root);
    if (alias == aliases.end() && !name.starts_with("tvm.script.")) return;
    // A bare name that is neither called nor a decorator may be a variable that hides the import.
    if (root == name && text.substr(end, 1) != "(" && !text.substr(0, begin).ends_with('@')) return;
    if (text.substr(0, begin).ends_with("import ") || text.substr(0, begin).ends_with("from "))
      return;
    renamed.copy(code, copied, begin);
    const std::string full(alias == aliases.end() ? root : alias->second);
    renamed.write(usual_spelling(cat(full, name.substr(root.size()))), code.place_of(begin, end));
    copied = end;
  });
  renamed.copy(code, copied, text.size());
  return renamed;
}

}  // namespace relax::script
