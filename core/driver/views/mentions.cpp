#include "core/driver/views/mentions.h"

#include <algorithm>

namespace relax {
namespace {

constexpr uint32_t undefined = UINT32_MAX;

// How many words open the line as what it binds: `a, b =`, `a:` or `for a, b in`.
size_t count_targets(std::span<const Word> line) {
  for (size_t at = 0; at < line.size(); ++at) {
    const Word& word = line[at];
    if (word.is('=') || (at == 1 && word.is(':') && line.size() > 2)) return at;
    if (word.text == "in") return line[0].text == "for" ? at : 0;
    if (word.kind != Word::Kind::Name && !word.is(',')) break;
  }
  return 0;
}

}  // namespace

void MentionFinder::add(std::span<const Word> line, bool opens_function) {
  if (opens_function) {
    if (!std::exchange(has_met_function_, true)) outer_ = std::move(locals_);
    locals_ = {};
    const std::string_view name = line[1].text.substr(is_relay_ ? 1 : 0);
    functions_[name] = mention(name);
  }
  const size_t first = opens_function ? 2 : 0;
  return is_relay_ ? add_relay_line(line, first) : add_script_line(line, first);
}

void MentionFinder::add_script_line(std::span<const Word> line, size_t first) {
  const bool is_heading = line[0].text == "def";
  const size_t targets = is_heading ? 0 : count_targets(line);
  // A statement's own value does not see what it binds.
  std::vector<std::pair<std::string_view, uint32_t>> bound;
  for (size_t at = first; at < line.size(); ++at) {
    const Word& word = line[at];
    if (word.kind != Word::Kind::Name || (at == 0 && word.text == "for")) continue;
    const size_t dot = word.text.find('.');
    const std::string_view head = word.text.substr(0, dot);
    const Word& previous = line[at == 0 ? 0 : at - 1];
    if (dot != std::string_view::npos && (head == "cls" || head == "Module")) {
      use_function(word.text.substr(dot + 1));
    } else if (is_heading &&
               (at == 1 || (word.depth == 1 && (previous.is('(') || previous.is(','))))) {
      locals_[word.text] = mention(word.text);
    } else if (dot == std::string_view::npos && (at < targets || previous.text == "as")) {
      bound.emplace_back(word.text, mention(word.text));
    } else if (at + 1 == line.size() || !line[at + 1].is('=')) {
      use(head);
    }
  }
  for (const auto& [name, place] : bound) locals_[name] = place;
}

// Each variable is bound once, before it is used.
void MentionFinder::add_relay_line(std::span<const Word> line, size_t first) {
  for (const Word& word : line.subspan(first)) {
    if (word.kind != Word::Kind::Name) continue;
    if (word.text.starts_with('@')) use_function(word.text.substr(1));
    if (!word.text.starts_with('%')) continue;
    std::string_view name = word.text;
    // A field's number follows a dot, but so may a part of a name.
    while (!locals_.contains(name) && name.find('.') != std::string_view::npos)
      name = name.substr(0, name.rfind('.'));
    const bool is_field =
        word.text.find_first_not_of(".0123456789", name.size()) == std::string_view::npos;
    if (locals_.contains(name) && is_field && (&word == &line.back() || !(&word)[1].is(':'))) {
      use(name);
    } else {
      locals_[word.text] = mention(word.text);
    }
  }
}

void MentionFinder::use(std::string_view name) {
  const uint32_t* local = locals_.find(name);
  if (const uint32_t* definition = local ? local : outer_.find(name)) mention(name, *definition);
}

void MentionFinder::use_function(std::string_view name) {
  calls_.push_back(mentions_.size());
  mention(name, undefined);
}

uint32_t MentionFinder::mention(std::string_view name, std::optional<uint32_t> definition) {
  const auto begin = static_cast<uint32_t>(name.data() - text_.data());
  mentions_.push_back(
      {begin, begin + static_cast<uint32_t>(name.size()), definition.value_or(begin)});
  return begin;
}

std::vector<TextOutline::Mention> MentionFinder::take() {
  for (const size_t index : calls_) {
    TextOutline::Mention& call = mentions_[index];
    call.definition =
        value_or(functions_, text_.substr(call.begin, call.end - call.begin), undefined);
  }
  std::erase_if(mentions_, [](const auto& each) { return each.definition == undefined; });
  return std::move(mentions_);
}

}  // namespace relax
