// Decides which lines run, and in what order. What a line does to names is in assignments.cpp, and
// what it does to modules in stage_maker.cpp.

#include "core/script/pasted/trace.h"

#include <array>

#include "core/script/pasted/assignments.h"
#include "core/script/pasted/own_functions.h"
#include "core/script/pasted/stage_maker.h"
#include "core/support/limits.h"
#include "core/support/scoped_map.h"

namespace relax::script {
namespace {

using python::Node;
using python::Statement;

// Whether a body runs.
enum class Runs : uint8_t { No, Yes, Perhaps };

// The statement, if any, because of which the lines that follow do not run.
enum class Jump : uint8_t { None, Continue, Break, Return };

class Tracer {
 public:
  explicit Tracer(std::string_view code) : code_(code), names_(code, trace.definitions) {}

  Trace trace;

  // The script, or the body of a function; and then the tests that it defines and never calls.
  void follow_scope(FunctionRef<void()> follow_lines) {
    const size_t first = functions_.size();
    follow_lines();
    for (size_t i = first, end = functions_.size(); i < end; ++i) {
      if (functions_[i].runs_alone && !functions_[i].was_called) call(functions_[i], nullptr, {});
    }
  }

  void follow(const std::vector<Chunk>& chunks) {
    allowance_.spend(chunks.size());
    Runs earlier_branch = Runs::Perhaps;
    for (const Chunk& chunk : chunks) {
      if (frame_.jump != Jump::None) return;
      const SourceRange place{static_cast<uint32_t>(chunk.heading),
                              static_cast<uint32_t>(chunk.body)};
      located(place, [&] { follow_chunk(with_body_apart(code_, chunk), earlier_branch); });
    }
  }

 private:
  // Of the script, or of the call that is being followed.
  struct Frame {
    bool is_call = false;
    bool is_in_loop = false;
    Jump jump = Jump::None;
    Meaning result{};
  };

  // A loop meets the same headings again and again.
  const Statement* parsed_heading(const Chunk& chunk) {
    const auto [heading, is_new] = headings_.try_add(chunk.heading);
    if (is_new) heading = heading_of(code_, chunk);
    return heading;
  }

  void follow_chunk(const Chunk& chunk, Runs& earlier_branch) {
    const std::vector<std::string_view> words = names_.words_in({chunk.heading, chunk.body});
    const std::string_view keyword = words.empty() ? "" : words[0];
    if (keyword != "elif" && keyword != "else")
      earlier_branch = keyword == "if" ? Runs::No : Runs::Perhaps;
    if (keyword == "import" || keyword == "from") {
      // A sentence may start with these words too.
      if (statements_in(code_, {chunk.begin, chunk.end}).size() == 1)
        trace.imports.push_back(chunk);
    } else if ((keyword == "class" || keyword == "def") && words.size() > 1) {
      follow_definition(chunk, words[1], keyword == "def");
    } else if (chunk.body == chunk.end) {
      follow_line({chunk.heading, chunk.body});
    } else if (keyword == "if" || keyword == "elif" || keyword == "else") {
      follow_branch(chunk, keyword, earlier_branch);
    } else if (keyword != "except" && keyword != "File") {  // A traceback quotes the script.
      follow_compound(chunk, keyword);
    }
  }

  void follow_text(Span text) {
    const ScopedValue deeper(body_depth_, body_depth_ + 1);
    if (body_depth_ > limits::script_nesting) {
      fail("the script's blocks and calls are nested past the limit of ", limits::script_nesting,
           " levels");
    }
    follow(outline(code_, text.begin, text.end));
  }

  void follow_body(const Chunk& chunk, Runs runs = Runs::Yes) {
    const ScopedValue doubt(names_.is_in_doubt, names_.is_in_doubt || runs == Runs::Perhaps);
    follow_text({chunk.body, chunk.end});
  }

  void follow_definition(const Chunk& chunk, std::string_view name, bool is_function) {
    const std::string_view decorator = decorator_of(code_, chunk);
    if (decorator.ends_with("ir_module"))
      return names_.set(name, {.stage = stages_.of_class(name, chunk)});
    const bool is_script = decorator.starts_with("R.") || decorator.starts_with("T.");
    const bool is_pass = decorator == "R.rewriter" || decorator.ends_with("_pass");
    if (!is_script && !is_pass) return follow_python_definition(chunk, name, is_function);
    Definition& definition = names_.define(chunk, {chunk.begin, chunk.end});
    definition.is_pass = is_pass;
    definition.is_unknown = !is_script;
    const bool is_loose = decorator == "R.function" || decorator == "T.prim_func";
    names_.set(name, {.stage = is_loose ? stages_.of_loose_function(definition) : nullptr,
                      .definition = &definition});
  }

  void follow_python_definition(const Chunk& chunk, std::string_view name, bool is_function) {
    const Span whole{chunk.begin, chunk.end};
    const auto mentions = [&](std::string_view piece) { return has(whole.in(code_), piece); };
    names_.forget(name, whole);
    if (const Statement* heading = is_function ? parsed_heading(chunk) : nullptr) {
      const bool runs_alone = heading->parameters.empty() || name.starts_with("test") ||
                              mentions("@I.ir_module") || mentions("@R.function");
      functions_.push_back({chunk, heading, runs_alone});
      names_.set(name, {.definition = names_[name].definition, .function = &functions_.back()});
    } else if (mentions("@I.ir_module") || mentions(" def test")) {
      follow_scope([&] { follow_body(chunk); });
    }
  }

  Runs truth_of(const Node* condition) const {
    const auto text_of = [&](const Node* node) { return span_of(node).in(code_); };
    if (condition->kind == Node::Kind::Binary && text_of(condition->child(0)) == "__name__" &&
        condition->text == "==" && condition->child(1)->text == "__main__")
      return Runs::Yes;
    const bool is_negated = condition->kind == Node::Kind::Unary && condition->text == "not";
    const std::string_view value =
        text_of(names_.as_written(is_negated ? condition->child(0) : condition));
    if (!contains(std::array{"True", "False", "None"}, value)) return Runs::Perhaps;
    return (value == "True") != is_negated ? Runs::Yes : Runs::No;
  }

  // `earlier` is whether a branch before this one ran.
  void follow_branch(const Chunk& chunk, std::string_view keyword, Runs& earlier) {
    if (earlier == Runs::Yes) return;
    Runs runs = Runs::Yes;
    if (keyword != "else") {
      const Statement* heading = parsed_heading(chunk);
      runs = heading && heading->value ? truth_of(heading->value) : Runs::Perhaps;
    }
    if (runs == Runs::No) return;
    if (earlier == Runs::No) earlier = runs;
    follow_body(chunk, earlier);
  }

  void follow_compound(const Chunk& chunk, std::string_view keyword) {
    if (keyword == "try" || keyword == "finally") return follow_body(chunk);
    const Statement* heading = parsed_heading(chunk);
    if (heading && heading->kind == Statement::Kind::With) return follow_with(chunk, heading);
    if (heading && heading->kind == Statement::Kind::For) {
      const Node* items = names_.as_written(heading->value);
      if (is_sequence(items) && heading->target->kind == Node::Kind::Name)
        return follow_loop(chunk, heading->target->text, items->children);
      forget_each(heading->target);
    }
    follow_body(chunk, Runs::Perhaps);
  }

  void follow_with(const Chunk& chunk, const Statement* heading) {
    const ScopedValue outer(stages_.context, stages_.context);
    for (const Statement* with = heading; with->value; with = with->body[0]) {
      const Node* context = names_.as_written(with->value);
      if (last_part(names_.callee_of(context)) == "PassContext") stages_.context = context;
      if (with->target) forget_each(with->target);
    }
    follow_body(chunk);
  }

  void follow_loop(const Chunk& chunk, std::string_view variable, python::Nodes items) {
    const ScopedValue in_loop(frame_.is_in_loop, true);
    for (const Node* item : items) {
      if (item != items[0]) allowance_.spend_on_rereading(chunk.end - chunk.body);
      names_.hand_on(variable, item, evaluate(item));
      follow_body(chunk);
      if (frame_.jump == Jump::Return || std::exchange(frame_.jump, Jump::None) == Jump::Break)
        return;
    }
  }

  void forget_each(const Node* targets) {
    for (const std::string_view name : names_.words_in(span_of(targets)))
      names_.forget(name, span_of(targets));
  }

  void follow_line(Span line) {
    const python::Statements statements = statements_in(code_, line);
    if (statements.empty() || !statements[0]->body.empty()) return assignments_.follow_unread(line);
    for (const Statement* statement : statements) {
      if (frame_.jump == Jump::None) follow_simple(*statement);
    }
  }

  void follow_simple(const Statement& statement) {
    using enum Statement::Kind;
    const Meaning meaning = evaluate(statement.value);
    if (statement.kind == Assign) return assignments_.follow(statement, meaning);
    if (statement.kind == Expression) return assignments_.follow_method(statement.value);
    // A jump that may not happen is not made: of two paths, the longer one is followed.
    if (names_.is_in_doubt) return;
    if (statement.kind == Break && frame_.is_in_loop) frame_.jump = Jump::Break;
    if (statement.kind == Continue && frame_.is_in_loop) frame_.jump = Jump::Continue;
    if (statement.kind == Return && frame_.is_call) {
      frame_.jump = Jump::Return;
      if (statement.value) frame_.result = names_.handed_on("", statement.value, meaning);
    }
  }

  // Without a `node`, as a test runner would call it.
  Meaning call(OwnFunction& function, const Node* node, const std::vector<Meaning>& given) {
    if (function.is_running || (node && names_.is_in_doubt && function.runs_alone)) return {};
    if (std::exchange(function.was_called, true))
      allowance_.spend_on_rereading(function.chunk.end - function.chunk.begin);
    const ScopedValue running(function.is_running, true);
    const ScopedValue called(frame_, {.is_call = true});
    names_.locally([&] {
      bind_parameters(function, node, given, names_, allowance_);
      if (!node) {
        for (const Span taken : bind_test_cases(function, names_, allowance_))
          trace.test_cases.push_back(taken);
      }
      follow_scope([&] { follow_body(function.chunk); });
    });
    return frame_.result;
  }

  // Passes that are applied anywhere inside `node` are recorded.
  Meaning evaluate(const Node* node) {
    if (!node) return {};
    if (node->kind == Node::Kind::Name) {
      Meaning meaning = names_[node->text];
      if (!meaning.definition) meaning.value = node;
      return meaning;
    }
    // The parser bounds one expression, but not those of the functions that it calls.
    const ScopedValue deeper(expression_depth_, expression_depth_ + 1);
    if (expression_depth_ > limits::nesting)
      fail("this is nested deeper than the limit of ", limits::nesting, " levels");
    if (node->kind == Node::Kind::Keyword) return evaluate(node->child(0));
    if (node->kind == Node::Kind::Conditional) {
      if (const Runs first = truth_of(node->child(0)); first != Runs::Perhaps)
        return {.stage = evaluate(node->child(first == Runs::Yes ? 1 : 2)).stage, .value = node};
    }
    return evaluate_parts(node);
  }

  Meaning evaluate_parts(const Node* node) {
    using enum Node::Kind;
    const bool may_not_run = contains(std::array{Conditional, Lambda, Comprehension}, node->kind);
    const ScopedValue doubt(names_.is_in_doubt, names_.is_in_doubt || may_not_run);
    std::vector<Meaning> parts;
    const Stage* inner = nullptr;
    for (const Node* child : node->children) {
      parts.push_back(evaluate(child));
      if (!inner) inner = parts.back().stage;
    }
    if (node->kind != Call) {
      const bool holds = node->kind == Dict || (node->kind == Attribute && node->text == "clone");
      return {.stage = holds ? inner : nullptr, .value = node};
    }
    if (parts[0].function) return call(*parts[0].function, node, parts);
    if (last_part(names_.callee_of(node)) == "from_source" && node->children.size() > 1)
      return {.stage = module_in_string(span_of(names_.as_written(node->child(1)))), .value = node};
    return {.stage = stages_.after_call(node, parts[0], inner), .value = node};
  }

  const Stage* module_in_string(Span string) {
    constexpr size_t quotes = 3;
    const std::string_view text = string.in(code_);
    if (!text.ends_with(R"(""")") && !text.ends_with("'''")) return nullptr;
    if (text.starts_with('f') || text.size() < 2 * quotes) return nullptr;
    if (!read_strings_.insert(string.begin)) allowance_.spend_on_rereading(text.size());
    stages_.last_written = nullptr;
    follow_text({string.begin + text.find(text.back()) + quotes, string.end - quotes});
    return stages_.last_written;
  }

  std::string_view code_;
  ScriptNames names_;
  Assignments assignments_{names_, trace.lost};
  StageMaker stages_{trace, names_};
  Allowance allowance_;
  std::deque<OwnFunction> functions_;
  HashMap<size_t, const Statement*> headings_;  // By where they start.
  HashSet<size_t> read_strings_;
  Frame frame_;
  unsigned body_depth_ = 0;
  unsigned expression_depth_ = 0;
};

}  // namespace

Trace trace_script(std::string_view code, const std::vector<Chunk>& chunks) {
  Tracer tracer(code);
  tracer.follow_scope([&] { tracer.follow(chunks); });
  return std::move(tracer.trace);
}

}  // namespace relax::script
