#include "core/script/pasted/trace.h"

#include <array>
#include <unordered_set>

#include "core/script/pasted/stage_maker.h"
#include "core/support/scoped_map.h"

namespace relax::script {

// One of the script's own Python functions.
struct Helper {
  Chunk chunk;
  const python::Statement* heading;
  bool runs_alone;  // As a test or a `main`, it is taken to be called even where no line does so.
  bool was_called = false;
  bool is_running = false;
};

namespace {

using python::Node;
using python::Statement;

// A loop or a call counts its body each time.
constexpr size_t most_statements = 1'000'000;
constexpr size_t bytes_of_a_statement = 16;
constexpr unsigned deepest_body = 16;

// Whether a body runs.
enum class Runs : uint8_t { No, Yes, Perhaps };

bool has(std::string_view text, std::string_view piece) {
  return text.find(piece) != std::string_view::npos;
}

bool has_script(std::string_view text) {
  return has(text, "@I.ir_module") || has(text, "@R.function");
}

bool is_sequence(const Node* node) {
  return node->kind == Node::Kind::List || node->kind == Node::Kind::Tuple;
}

class Tracer {
 public:
  explicit Tracer(std::string_view code) : code_(code), names_(code, trace.definitions) {}

  Trace trace;

  // The script, or the body of a function; and then the tests that it defines and never calls.
  void follow_scope(FunctionRef<void()> follow_lines) {
    const size_t first = helpers_.size();
    follow_lines();
    for (size_t i = first, end = helpers_.size(); i < end; ++i) {
      if (helpers_[i].runs_alone && !helpers_[i].was_called) call(helpers_[i], nullptr, {});
    }
  }

  void follow(const std::vector<Chunk>& chunks) {
    Runs earlier_branch = Runs::Perhaps;
    for (const Chunk& chunk : chunks) {
      if (result_) return;
      count(1);
      const std::vector<std::string_view> words = names_.words_in({chunk.heading, chunk.body});
      const std::string_view keyword = words.empty() ? "" : words[0];
      if (keyword != "elif" && keyword != "else")
        earlier_branch = keyword == "if" ? Runs::No : Runs::Perhaps;
      if (keyword == "import" || keyword == "from") {
        trace.imports.push_back(chunk);
      } else if ((keyword == "class" || keyword == "def") && words.size() > 1) {
        follow_definition(chunk, words[1], keyword == "def");
      } else if (chunk.body == chunk.end) {
        follow_line(chunk, words);
      } else if (keyword == "if" || keyword == "elif" || keyword == "else") {
        follow_branch(chunk, keyword, earlier_branch);
      } else if (keyword != "except" && keyword != "File") {  // A traceback quotes the script.
        follow_compound(chunk, keyword);
      }
    }
  }

 private:
  std::string_view text_of(Span span) const { return names_.text_of(span); }

  void count(size_t statements) {
    followed_ += statements;
    if (followed_ > most_statements)
      fail("the script is past the limit of ", most_statements, " Python statements");
  }

  // Nothing where `text`, which stands at `begin`, is Python that we do not read.
  static python::Statements parsed(const std::string& text, size_t begin) {
    try {
      return python::parse_file(Name(text), {.begin = static_cast<uint32_t>(begin)});
    } catch (const Diagnostic&) {
      return {};
    }
  }

  // From `begin`, without the body, and with a blank for each star before a parameter.
  const Statement* heading_of(const Chunk& chunk, size_t begin) const {
    std::string text = cat(text_of({begin, chunk.body}), "\n pass");
    if (text.starts_with("def ")) {
      for (size_t at = 0; (at = text.find('*', at + 1)) != std::string::npos;) {
        if (contains(std::array{'(', ','}, text[text.find_last_not_of(" \t\r\n", at - 1)]))
          text[at] = text[at + 1] == ',' ? '_' : ' ';
      }
    }
    const python::Statements statements = parsed(text, begin);
    return statements.empty() ? nullptr : statements[0];
  }

  void follow_text(size_t begin, size_t end) {
    const ScopedValue deeper(depth_, depth_ + 1);
    if (depth_ < deepest_body) follow(outline(code_, begin, end));
  }

  void follow_body(const Chunk& chunk, Runs runs = Runs::Yes) {
    const ScopedValue doubt(is_in_doubt_, is_in_doubt_ || runs == Runs::Perhaps);
    if (runs != Runs::No) follow_text(next_line(code_, chunk.body), chunk.end);
  }

  void follow_definition(const Chunk& chunk, std::string_view name, bool is_function) {
    const std::string_view decorator = decorator_of(code_, chunk);
    const Span whole{chunk.begin, chunk.end};
    if (decorator.ends_with("ir_module")) {
      const auto& module = trace.modules.emplace_back(
          WrittenModule{std::string(name), {chunk}, names_.needs_of(whole)});
      written_ = &trace.stages.emplace_back(Stage{&module});
      return names_.set(name, {.stage = written_});
    }
    const bool is_script = decorator.starts_with("R.") || decorator.starts_with("T.");
    const bool is_pass = decorator == "R.rewriter" || decorator.ends_with("_pass");
    const bool holds_module = !is_script && has_script(text_of(whole));
    const Statement* heading =
        is_function && !is_script && !is_pass ? heading_of(chunk, chunk.heading) : nullptr;
    if (heading) {
      names_.forget(name, whole);
      const bool runs_alone =
          holds_module || heading->parameters.empty() || name.starts_with("test");
      return names_.set(name,
                        {.definition = names_[name].definition,
                         .helper = &helpers_.emplace_back(Helper{chunk, heading, runs_alone})});
    }
    if (!is_script && (has(text_of(whole), "@I.ir_module") || has(text_of(whole), " def test")))
      return follow_scope([&] { follow_body(chunk); });
    if (!is_script && !is_pass) return names_.forget(name, whole);
    Definition& definition = names_.define(chunk, whole);
    definition.is_pass = is_pass;
    definition.is_unknown = !is_script;
    const bool is_loose = decorator == "R.function" || decorator == "T.prim_func";
    if (is_loose) written_ = add_loose_function(definition);
    names_.set(name, {.stage = is_loose ? written_ : nullptr, .definition = &definition});
  }

  const Stage* add_loose_function(const Definition& function) {
    if (!loose_) {
      loose_ = &trace.modules.emplace_back(WrittenModule{std::string(loose_functions)});
      loose_stage_ = &trace.stages.emplace_back(Stage{loose_});
    }
    if (!loose_places_.insert(function.chunk.begin).second) return loose_stage_;
    loose_->chunks.push_back(function.chunk);
    loose_->needs.insert(loose_->needs.end(), function.needs.begin(), function.needs.end());
    return loose_stage_;
  }

  Runs truth_of(const Node* condition) const {
    if (has(text_of(span_of(condition)), "__name__")) return Runs::Yes;
    const bool is_negated = condition->kind == Node::Kind::Unary && condition->text == "not";
    const std::string_view value =
        text_of(span_of(names_.as_written(is_negated ? condition->child(0) : condition)));
    if (!contains(std::array{"True", "False", "None"}, value)) return Runs::Perhaps;
    return (value == "True") != is_negated ? Runs::Yes : Runs::No;
  }

  // `earlier` is whether a branch before this one ran.
  void follow_branch(const Chunk& chunk, std::string_view keyword, Runs& earlier) {
    if (earlier == Runs::Yes) return;
    Runs runs = Runs::Yes;
    if (keyword != "else") {
      const Statement* heading = heading_of(chunk, chunk.heading + keyword.find("if"));
      runs = heading && heading->value ? truth_of(heading->value) : Runs::Perhaps;
    }
    if (runs == Runs::No) return;
    if (earlier == Runs::No) earlier = runs;
    follow_body(chunk, earlier);
  }

  void follow_compound(const Chunk& chunk, std::string_view keyword) {
    if (keyword == "try" || keyword == "finally") return follow_body(chunk);
    const Statement* heading = heading_of(chunk, chunk.heading);
    if (heading && heading->kind == Statement::Kind::With) {
      const ScopedValue outer(stages_.context, stages_.context);
      for (const Statement* with = heading; with->value; with = with->body[0]) {
        const Node* context = names_.as_written(with->value);
        if (last_part(names_.callee_of(context)) == "PassContext") stages_.context = context;
      }
      return follow_body(chunk);
    }
    if (heading && heading->kind == Statement::Kind::For) {
      const Node* items = names_.as_written(heading->value);
      if (is_sequence(items) && heading->target->kind == Node::Kind::Name) {
        for (const Node* item : items->children) {
          if (item != items->child(0)) count((chunk.end - chunk.body) / bytes_of_a_statement);
          hand_on(heading->target->text, item, evaluate(item));
          follow_body(chunk);
        }
        return;
      }
      for (const std::string_view name : names_.words_in(span_of(heading->target)))
        names_.forget(name, span_of(heading->target));
    }
    follow_body(chunk, Runs::Perhaps);
  }

  void follow_line(const Chunk& chunk, const std::vector<std::string_view>& words) {
    const Span line{chunk.heading, chunk.body};
    const python::Statements statements = parsed(std::string(text_of(line)), line.begin);
    if (!statements.empty() && statements[0]->body.empty()) {
      for (const Statement* statement : statements) follow_simple(*statement);
      return;
    }
    if (has(text_of(line), "transform.") && has(text_of(line), ")(")) trace.lost.push_back(line);
    for (const std::string_view word : words) {
      if (!code_.substr(word.data() + word.size() - code_.data()).starts_with(" = ")) break;
      lose(word, line);
    }
  }

  void follow_simple(const Statement& statement) {
    if (!statement.value) return;
    const Span whole{statement.range.begin, statement.range.end};
    const Meaning meaning = evaluate(statement.value);
    if (statement.kind == Statement::Kind::Return && !is_in_doubt_ && is_in_call_)
      result_ = handed_on("", statement.value, meaning);
    if (statement.kind == Statement::Kind::Expression) follow_method(statement.value);
    if (statement.kind != Statement::Kind::Assign) return;

    const Node* target = statement.target;
    const std::vector<std::string_view> targets = names_.words_in(span_of(target));
    if (targets.empty()) return;
    if (target->kind == Node::Kind::Subscript || target->kind == Node::Kind::Attribute)
      return lose(first_part(targets[0]), whole);
    if (meaning.stage && target->kind == Node::Kind::Name) {
      const Stage* earlier = names_[target->text].stage;
      if (is_in_doubt_ && earlier && earlier != meaning.stage) return lose(target->text, whole);
      return names_.set(target->text, {.stage = meaning.stage});
    }
    if (!statement.name.empty())
      return grow(target->text, cat(target->text, " ", statement.name, " ("), statement.value, ")");

    const bool is_result = meaning.is_handed_on && statement.value->kind == Node::Kind::Call;
    Definition& definition =
        is_result ? names_.define_as(text_of(span_of(target)), *meaning.definition)
                  : names_.define(cat(text_of(span_of(target)), " = "), span_of(statement.value));
    definition.is_pass = definition.is_pass || names_.is_pass(statement.value);
    for (const std::string_view name : targets) {
      if (is_in_doubt_ || names_[name].stage) {
        lose(name, whole);
      } else {
        names_.set(name, {.definition = &definition,
                          .value = target->kind == Node::Kind::Name ? meaning.value : nullptr});
      }
    }
  }

  // `name` is changed at `place`, in a way that cannot be followed. A module goes on without that.
  void lose(std::string_view name, Span place) {
    if (!names_[name].stage) return names_.forget(name, place);
    trace.lost.push_back(place);
  }

  // `passes.append(p)` is `passes = [*passes, p]`.
  void follow_method(const Node* call) {
    static constexpr std::array changing{"append", "clear",  "extend",  "fill", "insert",
                                         "pop",    "remove", "reverse", "sort", "update"};
    const std::string_view name = first_part(names_.callee_of(call));
    const std::string_view method = last_part(names_.callee_of(call));
    if (!contains(changing, method) || (!names_[name].definition && !names_[name].stage)) return;
    const bool adds = (method == "append" || method == "extend") && call->children.size() == 2 &&
                      call->child(0)->children.size() == 1 &&
                      call->child(0)->child(0)->kind == Node::Kind::Name;
    if (!adds) return lose(name, span_of(call));
    grow(name, cat("[*", name, method == "append" ? ", " : ", *"), call->child(1), "]");
  }

  void grow(std::string_view name, std::string_view opening, const Node* more,
            std::string_view closing) {
    const Definition* earlier = names_[name].definition;
    if (is_in_doubt_ || !earlier) return lose(name, span_of(more));
    Definition& definition = names_.define(cat(name, " = ", opening), span_of(more));
    definition.closing = closing;
    definition.needs.push_back(earlier);
    definition.is_unknown = definition.is_unknown || earlier->is_unknown;
    names_.set(name, {.definition = &definition});
  }

  // What `name` holds once it is given `node`, which means `meaning`.
  Meaning handed_on(std::string_view name, const Node* node, Meaning meaning) {
    if (meaning.stage || meaning.helper || (node->kind == Node::Kind::Name && node->text == name))
      return meaning;
    Definition& definition = meaning.is_handed_on && node->kind == Node::Kind::Call
                                 ? names_.define_as(name, *meaning.definition)
                                 : names_.define(cat(name, " = "), span_of(node));
    definition.is_pass = definition.is_pass || names_.is_pass(node);
    return {.definition = &definition, .value = meaning.value, .is_handed_on = true};
  }

  void hand_on(std::string_view name, const Node* node, const Meaning& meaning) {
    names_.set(name, handed_on(name, node, meaning));
  }

  // Without a `node`, as a test runner would call it.
  Meaning call(Helper& helper, const Node* node, const std::vector<Meaning>& given) {
    if (helper.is_running || (node && is_in_doubt_ && helper.runs_alone)) return {};
    if (std::exchange(helper.was_called, true))
      count((helper.chunk.end - helper.chunk.begin) / bytes_of_a_statement);
    const ScopedValue running(helper.is_running, true);
    const ScopedValue in_call(is_in_call_, true);
    const ScopedValue outer_result(result_, std::nullopt);
    Meaning result;
    names_.locally([&] {
      bind_parameters(helper, node, given);
      if (!node) bind_test_case(helper.chunk);
      follow_scope([&] { follow_body(helper.chunk); });
      result = result_.value_or(Meaning());
    });
    return result;
  }

  void bind_parameters(const Helper& helper, const Node* call, const std::vector<Meaning>& given) {
    const python::Nodes arguments = call ? call->children : python::Nodes();
    const bool is_spread = std::ranges::any_of(arguments, [](const Node* node) {
      return node->kind == Node::Kind::Starred ||
             (node->kind == Node::Kind::Keyword && node->text.empty());
    });
    const auto needs =
        map_each(arguments, [&](const Node* node) { return names_.needs_of(span_of(node)); });
    size_t position = 0;
    for (const python::Parameter& parameter : helper.heading->parameters) {
      count(arguments.size() / bytes_of_a_statement);
      const std::string_view name = parameter.name;
      const size_t begin = parameter.range.begin;
      const bool is_starred = code_[begin - 1] == '*' || code_[begin] == '*';
      position = is_starred ? arguments.size() : position + 1;
      size_t at = 1;
      while (at < arguments.size() &&
             (arguments[at]->kind == Node::Kind::Keyword ? arguments[at]->text != name
                                                         : at != position))
        ++at;
      if (at >= arguments.size() && parameter.fallback && !is_spread) {
        hand_on(name, parameter.fallback, {.value = parameter.fallback});
      } else if (at >= arguments.size() || arguments[at]->kind == Node::Kind::Starred ||
                 // An earlier parameter may hide a name that this argument uses.
                 (!given[at].stage && needs[at] != names_.needs_of(span_of(arguments[at])))) {
        names_.forget(name, {begin, begin});
      } else {
        const bool is_keyword = arguments[at]->kind == Node::Kind::Keyword;
        hand_on(name, is_keyword ? arguments[at]->child(0) : arguments[at], given[at]);
      }
    }
  }

  // Of `@pytest.mark.parametrize("a, b", [...])`, the first case.
  void bind_test_case(const Chunk& chunk) {
    const std::string_view decorators = text_of({chunk.begin, chunk.heading});
    for (size_t at = 0; (at = decorators.find("parametrize(", at + 1)) != std::string::npos;) {
      const size_t begin = chunk.begin + at;
      const size_t end = outline(code_, begin, chunk.heading).front().body;
      count(1 + decorators.size() / bytes_of_a_statement);
      const python::Statements line = parsed(std::string(text_of({begin, end})), begin);
      const Node* call = line.empty() ? nullptr : line[0]->value;
      if (!call || call->kind != Node::Kind::Call || call->children.size() < 3) continue;
      const Node* cases = names_.as_written(call->child(2));
      if (call->child(1)->kind != Node::Kind::String || !is_sequence(cases) ||
          cases->children.empty())
        continue;
      const std::string_view targets = call->child(1)->text;
      const Span first = trace.test_cases.emplace_back(span_of(cases->child(0)));
      const Definition& definition = names_.define(cat(targets, " = "), first);
      for_each_dotted_name(targets, [&](std::string_view name) {
        names_.set(name, {.definition = &definition,
                          .value = name == targets ? cases->child(0) : nullptr});
      });
    }
  }

  // Passes that are applied anywhere inside `node` are recorded.
  Meaning evaluate(const Node* node) {
    if (!node) return {};
    if (node->kind == Node::Kind::Name) {
      Meaning meaning = names_[node->text];
      if (!meaning.definition) meaning.value = node;
      return meaning;
    }
    if (node->kind == Node::Kind::Keyword) return evaluate(node->child(0));
    std::vector<Meaning> parts;
    const Stage* inner = nullptr;
    for (const Node* child : node->children) {
      parts.push_back(evaluate(child));
      if (!inner) inner = parts.back().stage;
    }
    if (node->kind == Node::Kind::Call) {
      if (parts[0].helper) return call(*parts[0].helper, node, parts);
      return {.stage = stage_after(node, parts[0], inner), .value = node};
    }
    const bool holds = node->kind == Node::Kind::Dict ||
                       (node->kind == Node::Kind::Attribute && node->text == "clone");
    return {.stage = holds ? inner : nullptr, .value = node};
  }

  // Null unless `call`, of `head` and with the module `inner` among its arguments, gives a module.
  const Stage* stage_after(const Node* call, const Meaning& head, const Stage* inner) {
    const std::string_view callee = names_.callee_of(call);
    if (last_part(callee) == "from_source" && call->children.size() > 1)
      return module_in_string(span_of(names_.as_written(call->child(1))));
    if (has(callee, "IRModule") || callee.ends_with(".clone") || last_part(callee) == "deepcopy")
      return inner;
    const Node* pass = call->child(0);
    const bool is_build = callee.ends_with("relax.build") || callee == "tvm.compile";
    const bool is_made =
        pass->kind == Node::Kind::Call || (head.value && head.value->kind == Node::Kind::Call);
    if (!is_build && !names_.is_pass(pass) && !(inner && is_made)) return nullptr;
    // A printed module is often pasted above lines that call it `mod` without saying so.
    const Node* subject = call->children.size() > 1 ? call->child(1) : nullptr;
    if (!inner && subject && subject->kind == Node::Kind::Name && has(subject->text, "mod") &&
        !names_[subject->text].definition)
      inner = written_;
    if (inner && !is_in_doubt_)
      return is_build ? stages_.built(inner, call) : stages_.after_pass(inner, pass, head);
    if (inner || (head.value && !is_build)) trace.lost.push_back(span_of(call));
    return inner;
  }

  const Stage* module_in_string(Span string) {
    constexpr size_t quotes = 3;
    const std::string_view text = text_of(string);
    if (!text.ends_with(R"(""")") && !text.ends_with("'''")) return nullptr;
    if (text.starts_with('f') || text.size() < 2 * quotes) return nullptr;
    if (!read_strings_.insert(string.begin).second) count(text.size() / bytes_of_a_statement);
    written_ = nullptr;
    follow_text(string.begin + text.find(text.back()) + quotes, string.end - quotes);
    return written_;
  }

  std::string_view code_;
  ScriptNames names_;
  StageMaker stages_{trace, names_};
  std::deque<Helper> helpers_;
  std::optional<Meaning> result_;   // Once the function that is being followed has returned.
  const Stage* written_ = nullptr;  // The latest module that a definition gave.
  WrittenModule* loose_ = nullptr;
  const Stage* loose_stage_ = nullptr;
  std::unordered_set<size_t> loose_places_;
  std::unordered_set<size_t> read_strings_;
  bool is_in_call_ = false;
  bool is_in_doubt_ = false;  // Whether these lines run is not known.
  unsigned depth_ = 0;
  size_t followed_ = 0;
};

}  // namespace

std::string_view decorator_of(std::string_view code, const Chunk& chunk) {
  const std::string_view decorators = code.substr(chunk.begin, chunk.heading - chunk.begin);
  std::string_view last;
  for_each_dotted_name(decorators, [&](std::string_view name) {
    if (*(name.data() - 1) == '@') last = name;
  });
  return last;
}

Trace trace_script(std::string_view code, const std::vector<Chunk>& chunks) {
  Tracer tracer(code);
  tracer.follow_scope([&] { tracer.follow(chunks); });
  return std::move(tracer.trace);
}

}  // namespace relax::script
