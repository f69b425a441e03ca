#include "core/script/pasted/trace.h"

#include <array>
#include <unordered_map>
#include <unordered_set>

#include "core/script/python/ast.h"
#include "core/support/scoped_map.h"

namespace relax::script {
namespace {

using python::Node;
using python::Statement;

// A loop over a list counts its body once for each item.
constexpr size_t most_statements = 1'000'000;
constexpr unsigned deepest_body = 16;

Span span_of(const Node* node) { return {node->range.begin, node->range.end}; }

// What a name holds.
struct Meaning {
  const Stage* stage = nullptr;
  const Definition* definition = nullptr;
  const Node* value = nullptr;  // As written; for a loop's variable, the item that it is at.
};

class Tracer {
 public:
  explicit Tracer(std::string_view code) : code_(code) {}

  Trace trace;

  void follow(const std::vector<Chunk>& chunks) {
    for (const Chunk& chunk : chunks) {
      if (++followed_ > most_statements)
        fail("the script is past the limit of ", most_statements, " Python statements");
      const std::vector<std::string_view> words = words_in({chunk.heading, chunk.body});
      const std::string_view keyword = words.empty() ? "" : words[0];
      if (keyword == "import" || keyword == "from") {
        trace.imports.push_back(chunk);
      } else if ((keyword == "class" || keyword == "def") && words.size() > 1) {
        follow_definition(chunk, words[1], keyword == "def" && words.size() == 2);
      } else if (chunk.body < chunk.end) {
        follow_compound(chunk, keyword);
      } else {
        for (const Statement* statement : parsed(chunk, "")) follow_simple(chunk, *statement);
      }
    }
  }

 private:
  std::string_view text_of(Span span) const {
    return code_.substr(span.begin, span.end - span.begin);
  }

  std::vector<std::string_view> words_in(Span span) const {
    std::vector<std::string_view> words;
    for_each_dotted_name(text_of(span), [&](std::string_view word) { words.push_back(word); });
    return words;
  }

  // The heading, with `body` after it. Nothing where that is Python that we do not read.
  python::Statements parsed(const Chunk& chunk, std::string_view body) const {
    try {
      return python::parse_file(Name(cat(text_of({chunk.heading, chunk.body}), body)),
                                {.begin = static_cast<uint32_t>(chunk.heading)});
    } catch (const Diagnostic&) {
      return {};
    }
  }

  std::vector<const Definition*> needs_of(Span span) const {
    std::vector<const Definition*> needs;
    std::unordered_set<const Definition*> met{nullptr};
    for_each_dotted_name(text_of(span), [&](std::string_view word) {
      const Definition* definition = value_or(names_, first_part(word)).definition;
      if (met.insert(definition).second) needs.push_back(definition);
    });
    return needs;
  }

  void follow_body(const Chunk& chunk) {
    const ScopedValue deeper(depth_, depth_ + 1);
    if (depth_ < deepest_body) follow(outline(code_, next_line(code_, chunk.body), chunk.end));
  }

  void follow_definition(const Chunk& chunk, std::string_view name, bool takes_nothing) {
    const std::string_view decorator = decorator_of(code_, chunk);
    const Span whole{chunk.begin, chunk.end};
    if (decorator.ends_with("ir_module")) {
      const auto& module =
          trace.modules.emplace_back(WrittenModule{std::string(name), {chunk}, needs_of(whole)});
      names_[name] = {.stage = &trace.stages.emplace_back(Stage{&module})};
      return;
    }
    const bool is_script = decorator.starts_with("R.") || decorator.starts_with("T.");
    // A test or a `main` is taken to be called.
    if (!is_script && (takes_nothing || text_of(whole).find("@I.ir_module") != std::string::npos))
      return follow_body(chunk);
    Meaning meaning{.definition = &trace.definitions.emplace_back(
                        Definition{chunk, needs_of(whole), is_script,
                                   decorator == "R.rewriter" || decorator.ends_with("_pass")})};
    if (decorator == "R.function" || decorator == "T.prim_func")
      meaning.stage = add_loose_function(*meaning.definition);
    names_[name] = meaning;
  }

  const Stage* add_loose_function(const Definition& function) {
    if (!loose_) {
      loose_ = &trace.modules.emplace_back(WrittenModule{std::string(loose_functions)});
      loose_stage_ = &trace.stages.emplace_back(Stage{loose_});
    }
    loose_->chunks.push_back(function.chunk);
    loose_->needs.insert(loose_->needs.end(), function.needs.begin(), function.needs.end());
    return loose_stage_;
  }

  void follow_compound(const Chunk& chunk, std::string_view keyword) {
    if (keyword == "try" ||
        text_of({chunk.heading, chunk.body}).find("__name__") != std::string::npos)
      return follow_body(chunk);
    const python::Statements heading = parsed(chunk, "\n pass");
    if (!heading.empty() && heading[0]->kind == Statement::Kind::With) {
      const ScopedValue outer(context_, context_);
      for (const Statement* with = heading[0]; with->value; with = with->body[0]) {
        const Node* context = as_written(with->value);
        if (last_part(callee_of(context)) == "PassContext") context_ = span_of(context);
      }
      return follow_body(chunk);
    }
    if (!heading.empty() && heading[0]->kind == Statement::Kind::For) {
      const Node* items = as_written(heading[0]->value);
      if (items->kind == Node::Kind::List || items->kind == Node::Kind::Tuple) {
        for (const Node* item : items->children) {
          names_[heading[0]->target->text] = {.value = item};
          follow_body(chunk);
        }
        return;
      }
    }
    // Whether this body runs is not known, so its passes are not taken.
    const auto is_pass = [](std::string_view word) {
      return word.find("transform.") != std::string_view::npos;
    };
    if (std::ranges::any_of(words_in({chunk.body, chunk.end}), is_pass))
      trace.lost.push_back({chunk.heading, chunk.body});
  }

  void follow_simple(const Chunk& chunk, const Statement& statement) {
    if (!statement.value) return;
    const Stage* stage = stage_of(statement.value);
    if (statement.kind != Statement::Kind::Assign) return;
    const Node* target = statement.target;
    const Node* changed = target->kind == Node::Kind::Subscript ? target->child(0) : target;
    if (!stage && value_or(names_, changed->text).stage) {
      trace.lost.push_back({statement.range.begin, statement.range.end});
    } else if (stage) {
      if (target->kind == Node::Kind::Name) names_[target->text] = {.stage = stage};
    } else if (target->kind != Node::Kind::Subscript && target->kind != Node::Kind::Attribute) {
      const Definition& definition = trace.definitions.emplace_back(
          Definition{chunk, needs_of(span_of(statement.value)), is_constant(statement.value),
                     is_pass(statement.value)});
      for (const std::string_view name : words_in(span_of(target)))
        names_[name] = {.definition = &definition, .value = statement.value};
    }
  }

  const Node* as_written(const Node* node) const {
    const Node* value =
        node->kind == Node::Kind::Name ? value_or(names_, node->text).value : nullptr;
    return value ? value : node;
  }

  std::string_view callee_of(const Node* node) const {
    return node->kind == Node::Kind::Call ? text_of(span_of(node->child(0))) : "";
  }

  bool is_constant(const Node* value) const {
    static constexpr std::array<std::string_view, 20> known{
        "R",   "T",   "I",   "TypeVar", "True", "False", "None", "range", "float", "int",
        "len", "min", "max", "for",     "in",   "math",  "sum",  "tuple", "list",  "zip"};
    if (callee_of(value) == "tvm.ir.load_json") return true;
    // Other names are keywords of calls, or a comprehension's variables.
    return std::ranges::all_of(words_in(span_of(value)), [&](std::string_view word) {
      const Definition* definition = value_or(names_, first_part(word)).definition;
      if (definition) return definition->is_constant;
      const bool is_called = code_.substr(word.end() - code_.begin(), 1) == "(";
      const bool is_number = word[0] >= '0' && word[0] <= '9';
      return contains(known, first_part(word)) || is_number ||
             (!is_called && word == first_part(word) && !value_or(names_, word).stage);
    });
  }

  bool is_pass(const Node* node) const {
    if (node->kind == Node::Kind::Name) {
      const Meaning meaning = value_or(names_, node->text);
      return meaning.definition ? meaning.definition->is_pass
                                : meaning.value && meaning.value->kind == Node::Kind::Call;
    }
    if (node->kind == Node::Kind::Binary) return is_pass(node->child(0));
    if (node->kind != Node::Kind::Call) return false;
    const std::string_view callee = callee_of(node);
    const std::string_view name = last_part(callee);
    return callee.find("transform.") != std::string_view::npos || name == "Sequential" ||
           name.ends_with("_pipeline") || is_pass(node->child(0));
  }

  // Null unless `node` gives a module. Passes that are applied anywhere inside it are recorded.
  const Stage* stage_of(const Node* node) {
    if (!node) return nullptr;
    if (node->kind == Node::Kind::Name) return value_or(names_, node->text).stage;
    const Stage* inner = nullptr;
    for (const Node* child : node->children) {
      if (const Stage* stage = stage_of(child); !inner) inner = stage;
    }
    if (node->kind == Node::Kind::Keyword || node->kind == Node::Kind::Dict) return inner;
    if (node->kind == Node::Kind::Attribute) return node->text == "clone" ? inner : nullptr;
    if (node->kind != Node::Kind::Call || !inner) return nullptr;

    const std::string_view callee = callee_of(node);
    if (callee.find("IRModule") != std::string_view::npos || callee.ends_with(".clone") ||
        last_part(callee) == "deepcopy")
      return inner;
    if (callee.ends_with("relax.build") || callee == "tvm.compile") return built(inner, node);
    const Node* pass = node->child(0);
    return pass->kind == Node::Kind::Call || is_pass(pass) ? after_pass(inner, pass) : nullptr;
  }

  Stage* after_pass(const Stage* earlier, const Node* pass) {
    if (!value_or(names_, pass->text).definition) pass = as_written(pass);
    return &trace.stages.emplace_back(Stage{earlier->module, earlier, span_of(pass), false,
                                            context_, needs_of_both(span_of(pass), context_),
                                            earlier->passes + 1});
  }

  // A build runs the default pipeline, unless it is given another's name, a pass or None.
  const Stage* built(const Stage* earlier, const Node* call) {
    const Node* pipeline = argument(call, {"relax_pipeline", "pipeline"}, 3);
    if (pipeline && pipeline->text == "None" && pipeline->kind == Node::Kind::Name) return earlier;
    const bool is_named = pipeline && as_written(pipeline)->kind == Node::Kind::String;
    // A target's own pipeline is one that we lack, so the default stands in for it.
    const bool is_own = pipeline && is_pass(pipeline) &&
                        last_part(callee_of(as_written(pipeline))) != "get_default_pipeline";
    if (pipeline && !is_named && !is_own) trace.lost.push_back(span_of(pipeline));
    Stage* stage =
        is_own ? after_pass(earlier, pipeline)
               : &trace.stages.emplace_back(Stage{earlier->module, earlier, span_of(call), true,
                                                  context_, needs_of(context_), earlier->passes});
    if (is_named) stage->pipeline_name = span_of(as_written(pipeline));
    if (const Node* params = argument(call, {"params"}, 2); params && params->text != "None")
      stage->params = span_of(params);
    return stage;
  }

  // Null where the call has it neither by one of the keywords nor at that position.
  static const Node* argument(const Node* call, const std::vector<std::string_view>& keywords,
                              size_t position) {
    for (size_t i = 1; i < call->children.size(); ++i) {
      const Node* given = call->child(i);
      const bool is_keyword = given->kind == Node::Kind::Keyword;
      if (is_keyword ? contains(keywords, given->text) : i == position + 1)
        return is_keyword ? given->child(0) : given;
    }
    return nullptr;
  }

  std::vector<const Definition*> needs_of_both(Span first, Span second) const {
    std::vector<const Definition*> needs = needs_of(first);
    for (const Definition* more : needs_of(second)) needs.push_back(more);
    return needs;
  }

  std::string_view code_;
  std::unordered_map<std::string_view, Meaning> names_;
  Span context_{};
  WrittenModule* loose_ = nullptr;
  const Stage* loose_stage_ = nullptr;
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
  tracer.follow(chunks);
  return std::move(tracer.trace);
}

}  // namespace relax::script
