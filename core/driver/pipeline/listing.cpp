#include "core/driver/pipeline/listing.h"

#include <array>
#include <cctype>
#include <set>

#include "core/driver/pipeline/statement_text.h"
#include "core/driver/views/words.h"
#include "core/library/passes/pass_names.h"

namespace relax {
namespace {

using python::Node;
using python::Statement;

constexpr size_t most_bytes = 1 << 18;
// Of a statement in comments. Prose with an open bracket is followed no further.
constexpr size_t most_commented_lines = 200;

struct Item {
  SourceRange range;
  const Node* value;           // May be null.
  const Statement* statement;  // Null for an item of a list.
};

SourceRange between(size_t begin, size_t end) {
  return {static_cast<uint32_t>(begin), static_cast<uint32_t>(end), Source::Pipeline};
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

std::string_view comment_in(std::string_view line) {
  return trimmed(line.substr(std::min(line.find('#'), line.size())));
}

std::string path_of(const Node* node) {
  if (node->kind == Node::Kind::Name) return std::string(node->text);
  const std::string owner = node->kind == Node::Kind::Attribute ? path_of(node->child(0)) : "";
  return owner.empty() ? "" : cat(owner, ".", node->text);
}

std::string callee_of(const Node* node) {
  return path_of(node->kind == Node::Kind::Call ? node->child(0) : node);
}

// Of `[A, B]` or `Sequential([A, B])`; else null.
const Node* list_in(const Node* node) {
  if (node->kind == Node::Kind::Call && node->children.size() > 1 &&
      without_packages(callee_of(node)) == "Sequential") {
    node = node->child(1);
    if (node->kind == Node::Kind::Keyword) node = node->child(0);
  }
  return node->kind == Node::Kind::List ? node : nullptr;
}

// `A(); B()` and `A, B` are two items each.
std::vector<Item> items_of(python::Statements statements, std::string_view text) {
  std::vector<Item> items;
  for (const Statement* statement : statements) {
    const bool is_expression = statement->kind == Statement::Kind::Expression;
    if (is_expression && statement->value->kind == Node::Kind::Tuple &&
        !statement->value->children.empty()) {
      for (const Node* part : statement->value->children) items.push_back({part->range, part, {}});
    } else {
      items.push_back({extent_of(*statement, text), statement->value, statement});
    }
  }
  return items;
}

// A statement goes on while a bracket is open, after a decorator, and through its indented body.
size_t lines_of_statement(std::span<const std::string_view> lines) {
  size_t count = 1;
  int depth = 0;
  bool has_body = false;
  for (size_t at = 0; at < std::min(lines.size(), most_commented_lines); ++at) {
    const std::string_view line = lines[at];
    const bool is_in_body = has_body && (line.empty() || line[0] == ' ' || line[0] == '\t');
    if (at > 0 && depth <= 0 && !is_in_body && !lines[at - 1].starts_with('@')) break;
    if (!line.empty()) count = at + 1;
    for (Words words(line); const auto word = words.next();) {
      depth += word->is('(') || word->is('[') || word->is('{') ? 1 : 0;
      depth -= word->is(')') || word->is(']') || word->is('}') ? 1 : 0;
      has_body = has_body || (depth == 0 && word->is(':'));
    }
  }
  return count;
}

class Lister {
 public:
  Lister(std::string_view text, std::set<std::string>& defined) : text_(text), defined_(defined) {}

  PipelineListing list(const std::vector<Item>& items, size_t begin, size_t end) {
    PipelineListing listing;
    for (const Item& item : items) {
      read_comments(begin, item.range.begin, listing);
      begin = add(entry_for(item), listing).range.end;
    }
    read_comments(begin, end, listing);
    return listing;
  }

 private:
  static const ListedEntry& add(ListedEntry entry, PipelineListing& listing) {
    entry.above = std::exchange(listing.below, {});
    return listing.entries.emplace_back(std::move(entry));
  }

  ListedEntry entry_for(const Item& item) {
    ListedEntry entry{.range = item.range};
    const Statement* statement = item.statement;
    const bool is_expression = !statement || statement->kind == Statement::Kind::Expression;
    if (item.value) entry.callee = without_packages(callee_of(item.value));
    if (statement) {
      const auto names = names_bound_by(*statement);
      entry.target = join(names);
      for (const std::string_view name : names) defined_.emplace(name);
    }
    if (is_expression) {
      entry.call = call_in(item.value);
      entry.is_unknown_name = !path_of(item.value).empty() && !looks_like_pass(item.value);
    }
    if (statement && statement->kind == Statement::Kind::With) {
      add_block(*statement, entry);
    } else if (is_expression || statement->kind == Statement::Kind::Assign) {
      add_list(list_in(item.value), entry);
    }
    entry.code = dedented(text_, entry.range);
    return entry;
  }

  size_t end_of_line(size_t offset) const {
    return std::min(text_.find('\n', offset), text_.size());
  }

  void add_block(const Statement& with, ListedEntry& entry) {
    // `with a, b:` is one inside the other, and both start at the keyword.
    const Statement* inner = &with;
    while (inner->body[0]->range.begin == with.range.begin) inner = inner->body[0];
    const size_t colon = text_.find(':', inner->range.end) + 1;
    // The comments under its last statement are its own, as far as they are indented.
    size_t end = end_of_line(entry.range.end);
    const size_t indent = indent_at(text_, entry.range.begin);
    for (size_t line = end + 1; line < text_.size(); line = end_of_line(line) + 1) {
      const std::string_view rest = trimmed(text_.substr(line, end_of_line(line) - line));
      if (rest.empty()) continue;
      if (!rest.starts_with('#') || indent_at(text_, line) <= indent) break;
      end = end_of_line(line);
    }
    std::vector<Item> items = items_of(inner->body, text_);
    std::erase_if(items, [](const Item& item) {
      return item.statement && item.statement->kind == Statement::Kind::Pass;
    });
    PipelineListing body = list(items, colon, end);
    body.head = dedented(text_, between(entry.range.begin, colon));
    entry.range.end = static_cast<uint32_t>(end);
    entry.body = std::make_shared<PipelineListing>(std::move(body));
  }

  void add_list(const Node* passes, ListedEntry& entry) {
    const auto is_pass = [&](const Node* item) { return looks_like_pass(item); };
    if (!passes || !std::ranges::all_of(passes->children, is_pass)) return;
    const auto items = map_each(passes->children,
                                [](const Node* item) { return Item{item->range, item, nullptr}; });
    const auto [opener, closer] = std::pair(passes->range.begin + 1, passes->range.end - 1);
    PipelineListing body = list(items, opener, closer);
    body.head = dedented(text_, between(entry.range.begin, opener));
    body.tail = dedented(text_, between(closer, entry.range.end));
    entry.body = std::make_shared<PipelineListing>(std::move(body));
  }

  std::optional<ListedCall> call_in(const Node* node) const {
    const std::string path = callee_of(node);
    const PassRecord* record = find_pass(without_packages(path));
    if (!record || defined_.contains(path)) return std::nullopt;
    ListedCall call{std::string(record->name), path, {}};
    if (node->kind != Node::Kind::Call) return call;
    for (Words words(written(node->range)); const auto word = words.next();) {
      if (word->kind == Word::Kind::Comment) return std::nullopt;
    }
    for (const Node* argument : node->children.slice(1, node->children.size())) {
      const bool is_keyword = argument->kind == Node::Kind::Keyword;
      const std::string keyword(is_keyword ? argument->text : "");
      const bool is_repeated = std::ranges::find(call.arguments, keyword,
                                                 &ListedArgument::keyword) != call.arguments.end();
      if (is_keyword ? keyword.empty() || is_repeated : argument->kind == Node::Kind::Starred)
        return std::nullopt;
      call.arguments.push_back(listed(keyword, is_keyword ? argument->child(0) : argument));
    }
    if (!record->parameters.empty() && record->parameters[0].type == PassParameter::Type::Rules)
      return with_one_argument(std::move(call));
    return call;
  }

  // All the positional arguments are the value of one parameter.
  static std::optional<ListedCall> with_one_argument(ListedCall call) {
    const auto is_named = [](const ListedArgument& argument) { return !argument.keyword.empty(); };
    if (std::ranges::any_of(call.arguments, is_named)) return std::nullopt;
    const auto codes =
        map_each(call.arguments, [](const ListedArgument& argument) { return argument.code; });
    if (codes.size() > 1) call.arguments = {ListedArgument{"", join(codes)}};
    return call;
  }

  ListedArgument listed(const std::string& keyword, const Node* value) const {
    const auto is_string = [](const Node* node) { return node->kind == Node::Kind::String; };
    ListedArgument argument{keyword, dedented(text_, value->range)};
    if (is_string(value)) argument.string = value->text;
    if (value->kind == Node::Kind::List && std::ranges::all_of(value->children, is_string)) {
      argument.strings =
          map_each(value->children, [](const Node* item) { return std::string(item->text); });
    }
    return argument;
  }

  std::string_view written(SourceRange range) const {
    return text_.substr(range.begin, range.end - range.begin);
  }

  // Prose can be Python too, as `TODO(anna)` and `cleaning` are.
  bool looks_like_pass(const Node* node) const {
    if (node->kind == Node::Kind::List)
      return !node->children.empty() && looks_like_pass(node->child(0));
    if (node->kind == Node::Kind::Binary && node->text == "|")
      return looks_like_pass(node->child(0));
    const std::string path = callee_of(node);
    const std::string_view name = without_packages(path);
    if (find_pass(name) || defined_.contains(path)) return true;
    if (node->kind != Node::Kind::Call || name.empty()) return false;
    if (path.find('.') != std::string::npos || name.ends_with("_pipeline") || name == "print")
      return true;
    const bool is_capitalised =
        name.size() > 1 && std::isupper(static_cast<unsigned char>(name[0])) != 0 &&
        name.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string_view::npos;
    const auto is_stray_word = [&](const Node* argument) {
      return argument->kind == Node::Kind::Name && !looks_like_pass(argument) &&
             !contains(std::array{"True", "False", "None", "mod"}, argument->text);
    };
    return is_capitalised &&
           std::ranges::none_of(node->children.slice(1, node->children.size()), is_stray_word);
  }

  // Between two items there are only comments, blanks and punctuation.
  void read_comments(size_t begin, size_t end, PipelineListing& listing) {
    std::vector<std::string_view> comments;
    std::vector<std::string_view> bare;
    for (size_t line = begin; line < end; line = end_of_line(line) + 1) {
      const size_t stop = std::min(end_of_line(line), end);
      const std::string_view whole = text_.substr(line, stop - line);
      const std::string_view comment = comment_in(whole);
      const bool ends_code = line == begin && begin > 0;
      if (ends_code && !listing.entries.empty()) {
        if (!comment.empty()) listing.entries.back().remark = comment;
      } else if (!comment.empty() || (!ends_code && stop < end && trimmed(whole).empty())) {
        comments.push_back(comment);
        bare.push_back(comment.empty() ? comment
                                       : comment.substr(comment.starts_with("# ") ? 2 : 1));
      }
      if (stop == end) break;
    }
    for (size_t at = 0; at < comments.size();) {
      const auto lines = std::span(bare).subspan(at);
      const size_t count = lines_of_statement(lines);
      if (auto entry = switched_off(join(lines.first(count), "\n"))) {
        const std::string_view last = comments[at + count - 1];
        entry->range =
            between(comments[at].data() - text_.data(), last.data() + last.size() - text_.data());
        add(std::move(*entry), listing);
        at += count;
      } else {
        listing.below.emplace_back(comments[at++]);
      }
    }
  }

  std::optional<ListedEntry> switched_off(const std::string& code) {
    if (code.empty() || code[0] == ' ' || code[0] == '#') return std::nullopt;
    std::vector<Item> items;
    try {
      items = items_of(python::parse_file(code, between(0, 0)), code);
    } catch (const Diagnostic&) {
      return std::nullopt;
    }
    if (items.size() != 1 || !is_code(items[0])) return std::nullopt;
    ListedEntry entry = Lister(code, defined_).entry_for(items[0]);
    entry.remark = comment_in(std::string_view(code).substr(entry.range.end));
    entry.is_enabled = false;
    entry.body = nullptr;
    return entry;
  }

  bool is_code(const Item& item) const {
    if (!item.statement || item.statement->kind == Statement::Kind::Expression)
      return looks_like_pass(item.value);
    if (item.statement->kind == Statement::Kind::Assign) return !item.statement->annotation;
    return item.statement->kind == Statement::Kind::Import || !item.statement->body.empty();
  }

  std::string_view text_;
  std::set<std::string>& defined_;
};

}  // namespace

PipelineListing list_pipeline(std::string_view text) {
  if (text.size() > most_bytes)
    fail_at(between(0, 0), "a text of more than ", most_bytes >> 10, " KB is not shown as a list");
  Arena syntax;
  const ArenaScope scope(syntax);
  std::set<std::string> defined;
  const auto items = items_of(python::parse_file(text, between(0, 0)), text);
  return Lister(text, defined).list(items, 0, text.size());
}

}  // namespace relax
