#include "core/driver/text_callbacks.h"

#include "core/builder/shared_origins.h"
#include "core/driver/source_text.h"
#include "core/script/read/evaluator.h"
#include "core/script/script.h"

namespace relax {
namespace {

void quoting_errors(std::string_view text, FunctionRef<void()> read) {
  try {
    read();
  } catch (const Diagnostic& error) {
    std::string quoted = SourceText(text).format(error, "returned");
    quoted.pop_back();
    fail("the callback returned text that cannot be read:\n", quoted);
  }
}

Module read_with_own_origins(std::string_view text) {
  Module module;
  quoting_errors(text, [&] { module = script::read_module(text); });
  return module;
}

// What tells a statement from its neighbours: `y` in `y: R.Tensor = ...`, or a block's heading.
std::string_view label_at(std::string_view text, size_t offset) {
  const size_t line = text.rfind('\n', offset) + 1;
  const size_t begin = text.find_first_not_of(' ', line);
  const std::string_view label = text.substr(begin, text.find_first_of(":=\n", begin) - begin);
  return label.substr(0, label.find_last_not_of(' ') + 1);
}

// The origins in `function`, by the labels of its printed statements.
std::map<std::string, Origins, std::less<>> origins_by_label(Name name, Expr function) {
  Module alone;
  alone.set(name, function);
  const script::Printed printed = script::print_module(alone);
  std::map<std::string, Origins, std::less<>> labelled;
  for (const script::PrintedSpan& span : printed.spans) {
    Origins& origins = labelled[std::string(label_at(printed.text, span.begin))];
    origins = merge(origins, span.origins);
  }
  return labelled;
}

Module with_origins_from(const Module& earlier, Module returned, std::string_view text) {
  for (const auto& [name, function] : std::vector(returned.functions())) {
    const Expr original = earlier.find(name);
    const auto labelled =
        original ? origins_by_label(name, original) : std::map<std::string, Origins, std::less<>>();
    Origins latest;  // A new statement belongs with the one before it.
    returned.set(name, map_origins(function, [&](Origins own) {
                   const auto found = own.empty()
                                          ? labelled.end()
                                          : labelled.find(label_at(text, own.first()->begin));
                   if (found != labelled.end()) latest = found->second;
                   return latest;
                 }));
  }
  return returned;
}

}  // namespace

Pass text_pass(PassInfo info, TextTransform transform) {
  return module_pass(std::move(info), [transform = std::move(transform)](const Module& module,
                                                                         PassContext& /*context*/) {
    const std::string given = script::print_module(module, true).text;
    const std::string returned = transform(given);
    if (returned == given) return module;
    return with_origins_from(module, read_with_own_origins(returned), returned);
  });
}

Module read_returned_module(std::string_view text) {
  return with_origins_from({}, read_with_own_origins(text), text);
}

StructInfo read_returned_type(std::string_view text) {
  StructInfo sinfo = nullptr;
  quoting_errors(text, [&] {
    sinfo = script::PlainEvaluator()
                .evaluate(python::parse_expression(Name(text), {}))
                .to<StructInfo>();
  });
  return sinfo;
}

}  // namespace relax
