#include "core/driver/views/text_outline.h"

#include <algorithm>
#include <span>

#include "core/driver/views/mentions.h"
#include "core/driver/views/short_type.h"
#include "core/support/hash_map.h"

namespace relax {
namespace {

using Line = std::span<const Word>;

class Outliner {
 public:
  Outliner(std::string_view text, bool is_relay) : text_(text), is_relay_(is_relay) {}

  TextOutline outline;

  // Says whether a function of the module starts there.
  bool add(Line line) {
    const bool opens = is_relay_ ? follow_relay(line) : follow_script(line);
    if (is_relay_) {
      add_relay_types(line);
    } else {
      add_script_types(line);
    }
    if (indent_) outline.functions.back().end = end_of(line.back());
    if (is_relay_ && line.back().is('}') && line.back().depth == 0) indent_.reset();
    return opens;
  }

 private:
  uint32_t begin_of(const Word& word) const {
    return static_cast<uint32_t>(word.text.data() - text_.data());
  }
  uint32_t end_of(const Word& word) const {
    return begin_of(word) + static_cast<uint32_t>(word.text.size());
  }

  bool follow_script(Line line) {
    const uint32_t begin = begin_of(line[0]);
    const size_t indent = begin - (text_.substr(0, begin).rfind('\n') + 1);
    if (indent_ && indent > *indent_) return false;
    indent_.reset();
    if (line.size() > 1 && line[0].is('@')) {
      decorated_at_ = decorated_at_.value_or(begin);
      is_prim_func_ = is_prim_func_ || line[1].text.ends_with("prim_func");
      return false;
    }
    const bool opens = line.size() > 2 && line[0].text == "def";
    if (opens) open(line, line[1].text, decorated_at_.value_or(begin), indent);
    decorated_at_.reset();
    is_prim_func_ = false;
    return opens;
  }

  bool follow_relay(Line line) {
    const bool opens = line.size() > 2 && line[0].text == "def" && line[1].text.starts_with('@');
    if (opens) open(line, line[1].text.substr(1), begin_of(line[0]), 0);
    return opens;
  }

  void open(Line heading, std::string_view name, uint32_t begin, size_t indent) {
    const auto opener =
        std::ranges::find_if(heading, [](const Word& word) { return word.is('('); });
    TextOutline::Function function{name, is_prim_func_, begin, begin, begin, begin, 0};
    for (auto word = opener; word != heading.end() && word + 1 != heading.end(); ++word) {
      if (word == opener) function.parameters_begin = function.parameters_end = end_of(*word);
      if (word[1].depth == 0) break;
      if (word == opener || (word->is(',') && word->depth == 1)) ++function.parameter_count;
      function.parameters_end = end_of(word[1]);
    }
    outline.functions.push_back(function);
    indent_ = indent;
  }

  // The word after a type that starts at `first`.
  static size_t end_of_type(Line line, size_t first) {
    const int depth = line[first].depth;
    size_t last = first;
    for (; last < line.size() && line[last].depth >= depth; ++last) {
      const Word& word = line[last];
      if (word.depth == depth && (word.is(',') || word.is('=') || word.is(':') || word.is('{')))
        break;
    }
    return last;
  }

  void add_script_types(Line line) {
    const bool is_heading = line[0].text == "def";
    for (size_t at = 1; at + 1 < line.size(); ++at) {
      const Word& word = line[at];
      const bool annotates = is_heading ? (word.is(':') && word.depth == 1) || word.text == "->"
                                        : word.is(':') && at == 1 && line[0].text != "else";
      if (annotates) {
        const size_t end = end_of_type(line, at + 1);
        if (end > at + 1)
          add_type(end_of(line[at - 1]), begin_of(line[at + 1]), end_of(line[end - 1]));
        at = std::max(at, end - 1);
      } else if (word.text == "R.Tensor" && line[at + 1].is('(')) {
        for (at += 2; at < line.size() && line[at].depth > word.depth;) ++at;
        if (at < line.size()) add_type(begin_of(word), begin_of(word), end_of(line[at]));
      }
    }
  }

  // Relay prints a variable's type twice: after a colon, and in a comment.
  void add_relay_types(Line line) {
    static constexpr std::string_view opener = "/* ty=";
    static constexpr std::string_view closer = " */";
    for (size_t at = 1; at < line.size(); ++at) {
      const Word& word = line[at];
      if (word.text == "->" && word.depth == line.back().depth && line.back().is('{') &&
          at + 2 < line.size())
        return add_type(end_of(line[at - 1]), begin_of(line[at + 1]), end_of(line.end()[-2]));
      if (!word.text.starts_with(opener) || !word.text.ends_with(closer) ||
          word.text.size() <= opener.size() + closer.size())
        continue;
      const std::string_view type =
          word.text.substr(opener.size(), word.text.size() - opener.size() - closer.size());
      const uint32_t previous = end_of(line[at - 1]);
      const auto size = static_cast<uint32_t>(type.size());
      const bool is_twice = text_.substr(0, previous).ends_with(type) &&
                            text_.substr(0, previous - size).ends_with(": ");
      outline.types.push_back({is_twice ? previous - size - 2 : previous,
                               is_twice ? previous - size : begin_of(word), end_of(word),
                               label_of(type)});
    }
  }

  void add_type(uint32_t lead, uint32_t begin, uint32_t end) {
    outline.types.push_back({lead, begin, end, label_of(text_.substr(begin, end - begin))});
  }

  uint32_t label_of(std::string_view type) {
    const auto [label, is_new] = labels_.try_add(type, static_cast<uint32_t>(labels_.size()));
    if (is_new) outline.labels.push_back(short_type(type));
    return label;
  }

  std::string_view text_;
  bool is_relay_;
  std::optional<size_t> indent_;  // Of the function that is open.
  std::optional<uint32_t> decorated_at_;
  bool is_prim_func_ = false;
  HashMap<std::string_view, uint32_t> labels_;
};

}  // namespace

TextOutline outline_of_text(std::string_view text, bool is_relay, bool with_mentions) {
  Outliner outliner(text, is_relay);
  MentionFinder mentions(text, is_relay);
  std::vector<Word> line;
  for (Words words(text, is_relay);;) {
    const std::optional<Word> word = words.next();
    if (word && word->kind != Word::Kind::LineEnd) {
      if (is_relay || word->kind != Word::Kind::Comment) line.push_back(*word);
      continue;
    }
    // Python's lines go on inside brackets, while Relay's functions are inside braces.
    if (!line.empty() && (!word || is_relay || word->depth == 0)) {
      const bool opens_function = outliner.add(line);
      if (with_mentions) mentions.add(line, opens_function);
      line.clear();
    }
    if (!word) break;
  }
  outliner.outline.mentions = mentions.take();
  return std::move(outliner.outline);
}

}  // namespace relax
