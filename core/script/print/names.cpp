#include "core/script/print/names.h"

#include <cctype>
#include <charconv>

#include "core/support/text.h"

namespace relax::script {

const std::string& Names::define_in(std::vector<const void*>& scope, const void* node,
                                    std::string_view hint) {
  if (const std::string* known = find(node)) return *known;
  std::string base(hint.empty() ? "v" : hint);
  for (char& letter : base) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  std::string name = base;
  while (!taken_.insert(name).second) name = cat(base, "_", ++last_suffix_[base]);
  scope.push_back(node);
  return names_[node] = std::move(name);
}

void Names::alias(const void* node, std::string_view text) {
  if (names_.try_emplace(node, text).second) scopes_.back().push_back(node);
}

const std::string* Names::find(const void* node) const {
  const auto entry = names_.find(node);
  return entry == names_.end() ? nullptr : &entry->second;
}

void Names::close_scope() {
  for (const void* node : scopes_.back()) {
    const std::string name = std::move(names_.extract(node).mapped());
    taken_.erase(name);
    // The search for a suffix must find this one free again.
    const size_t separator = name.rfind('_');
    const auto last = separator == std::string::npos ? last_suffix_.end()
                                                     : last_suffix_.find(name.substr(0, separator));
    int suffix = 0;
    if (last != last_suffix_.end())
      std::from_chars(name.data() + separator + 1, name.data() + name.size(), suffix);
    if (suffix > 0) last->second = std::min(last->second, suffix - 1);
  }
  scopes_.pop_back();
}

}  // namespace relax::script
