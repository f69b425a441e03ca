#include "core/script/pasted/own_functions.h"

#include <algorithm>

namespace relax::script {
namespace {

using python::Node;

// `*items` or `**table`.
bool is_spread(const Node* argument) {
  return argument->kind == Node::Kind::Starred ||
         (argument->kind == Node::Kind::Keyword && argument->text.empty());
}

// Among a call's children, of which the first is the callee. Past their end where there is none.
size_t index_of_argument(python::Nodes children, std::string_view name, size_t position) {
  for (size_t at = 1; at < children.size(); ++at) {
    const bool is_keyword = children[at]->kind == Node::Kind::Keyword;
    if (is_keyword ? children[at]->text == name : at == position) return at;
  }
  return children.size();
}

}  // namespace

void bind_parameters(const OwnFunction& function, const Node* call,
                     const std::vector<Meaning>& given, ScriptNames& names, Allowance& allowance) {
  const python::Nodes arguments = call ? call->children : python::Nodes();
  const bool has_spread = std::ranges::any_of(arguments, is_spread);
  const auto needs_of = [&](const Node* argument) { return names.needs_of(span_of(argument)); };
  const auto needs = map_each(arguments, needs_of);
  // An earlier parameter may hide a name that an argument uses.
  const auto is_hidden = [&](size_t at) {
    return !given[at].stage && needs[at] != needs_of(arguments[at]);
  };
  size_t position = 0;
  for (const python::Parameter& parameter : function.heading->parameters) {
    allowance.spend_on_rereading(arguments.size());
    const size_t begin = parameter.range.begin;
    const bool is_starred = has(names.text_of({begin - 1, begin + 1}), "*");
    position = is_starred ? arguments.size() : position + 1;
    const size_t at = index_of_argument(arguments, parameter.name, position);
    const bool is_given = at < arguments.size();
    if (!is_given && parameter.fallback && !has_spread) {
      names.hand_on(parameter.name, parameter.fallback, {.value = parameter.fallback});
    } else if (!is_given || is_spread(arguments[at]) || is_hidden(at)) {
      names.forget(parameter.name, {begin, begin});
    } else {
      const bool is_keyword = arguments[at]->kind == Node::Kind::Keyword;
      names.hand_on(parameter.name, is_keyword ? arguments[at]->child(0) : arguments[at],
                    given[at]);
    }
  }
}

std::vector<Span> bind_test_cases(const OwnFunction& test, ScriptNames& names,
                                  Allowance& allowance) {
  std::vector<Span> taken;
  const std::string_view decorators = names.text_of({test.chunk.begin, test.chunk.heading});
  for (size_t at = 0; (at = decorators.find("parametrize(", at + 1)) != std::string::npos;) {
    const size_t begin = test.chunk.begin + at;
    const size_t end = outline(names.code(), begin, test.chunk.heading).front().body;
    allowance.spend_on_rereading(decorators.size());
    const python::Statements line = statements_in(names.code(), {begin, end});
    const Node* call = line.empty() ? nullptr : line[0]->value;
    if (!call || call->kind != Node::Kind::Call || call->children.size() < 3) continue;
    const Node* cases = names.as_written(call->child(2));
    if (call->child(1)->kind != Node::Kind::String || !is_sequence(cases) ||
        cases->children.empty())
      continue;
    const std::string_view targets = call->child(1)->text;
    const Node* first = cases->child(0);
    taken.push_back(span_of(first));
    const Definition& definition = names.define(cat(targets, " = "), span_of(first));
    for_each_dotted_name(targets, [&](std::string_view name) {
      names.set(name, {.definition = &definition, .value = name == targets ? first : nullptr});
    });
  }
  return taken;
}

}  // namespace relax::script
