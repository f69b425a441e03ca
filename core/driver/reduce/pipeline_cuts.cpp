#include "core/driver/reduce/pipeline_cuts.h"

#include "core/python/ast.h"
#include "core/script/pasted/outline.h"

namespace relax {
namespace {

using python::Node;
using python::Statement;

struct Part {
  size_t begin;
  size_t end;
  bool is_pass = false;
  std::string_view defines{};
};

class PartFinder {
 public:
  explicit PartFinder(std::string_view text) : text_(text) {
    add_block(python::parse_file(text, SourceRange{.source = Source::Pipeline}), 0, text.size());
  }

  std::vector<Part> parts;

 private:
  void add_block(python::Statements statements, size_t begin, size_t end) {
    const std::vector<script::Chunk> lines = script::outline(text_, begin, end);
    for (const Statement* statement : statements) {
      const auto line =
          std::ranges::upper_bound(lines, statement->range.begin, {}, &script::Chunk::end);
      if (line == lines.end()) return;
      const size_t next = script::next_line(text_, line->end);
      const size_t after = text_.find_first_not_of(" \t;", statement->range.end);
      const bool is_alone =
          !statement->body.empty() ||
          (line->begin == statement->range.begin && (after >= line->end || text_[after] == '#'));
      Part part{is_alone ? line->line : statement->range.begin,
                is_alone ? next : std::min(after, line->end)};
      part.defines =
          statement->kind == Statement::Kind::Assign ? statement->target->text : statement->name;
      const bool is_step = statement->kind == Statement::Kind::Expression;
      part.is_pass = is_step && !list_in(statement->value);
      parts.push_back(part);
      if (statement->kind == Statement::Kind::With) {
        add_block(statement->body, script::next_line(text_, line->body), line->end);
      } else if (is_step || (statement->value && statement->value->kind == Node::Kind::Call)) {
        add_items(statement->value);
      }
    }
  }

  // Of `A, B`, `[A, B]` or `Sequential([A, B])`; else null.
  static const Node* list_in(const Node* node) {
    if (node->kind == Node::Kind::Call && node->children.size() > 1 &&
        node->child(0)->text == "Sequential")
      node = node->child(1);
    return node->kind == Node::Kind::List || node->kind == Node::Kind::Tuple ? node : nullptr;
  }

  void add_items(const Node* node) {
    const Node* list = list_in(node);
    for (const Node* item : list ? list->children : python::Nodes()) {
      const size_t after = text_.find_first_not_of(" \t,", item->range.end);
      parts.push_back({item->range.begin, std::min(after, text_.size()), !list_in(item)});
      add_items(item);
    }
  }

  std::string_view text_;
};

std::vector<Part> parts_of(std::string_view pipeline) {
  Arena syntax;
  const ArenaScope scope(syntax);
  return PartFinder(pipeline).parts;
}

}  // namespace

size_t count_pipeline_parts(std::string_view pipeline) { return parts_of(pipeline).size(); }

size_t count_passes(std::string_view pipeline) {
  return std::ranges::count_if(parts_of(pipeline), &Part::is_pass);
}

std::optional<std::string> without_pipeline_parts(std::string_view pipeline, size_t begin,
                                                  size_t end) {
  const std::vector<Part> parts = parts_of(pipeline);
  std::string rest;
  std::vector<std::string_view> undefined;
  size_t copied = 0;
  for (const Part& part : std::span(parts).subspan(begin, end - begin)) {
    if (part.begin > copied) rest += pipeline.substr(copied, part.begin - copied);
    copied = std::max(copied, part.end);
    undefined.push_back(part.defines);
  }
  rest += pipeline.substr(copied);

  bool misses_a_name = false;
  script::for_each_dotted_name(rest, [&](std::string_view name) {
    misses_a_name = misses_a_name || contains(undefined, script::first_part(name));
  });
  try {
    parts_of(rest);
  } catch (const Diagnostic&) {
    return std::nullopt;
  }
  return misses_a_name ? std::nullopt : std::optional(rest);
}

}  // namespace relax
