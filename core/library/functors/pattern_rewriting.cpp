// `rewrite_call`, and matching a pattern by hand.

#include "core/library/bindings.h"
#include "core/library/nodes/parts.h"
#include "core/passes/rewriting/rules.h"
#include "core/script/patterns/language.h"

namespace relax::library {
namespace {

// What each part of the pattern has matched.
Value captures_of(Host& host, const dpl::Match& match) {
  auto* captures = make_object<python::Dict>();
  for (const dpl::Capture& capture : match.captures) {
    captures->set(host, script::new_object<dpl::PatternObject>(capture.pattern),
                  capture.value ? Value(capture.value) : Value(capture.op));
  }
  return captures;
}

Value rewrite_call(Arguments& a) {
  Host& host = Host::of(a);
  const SourceRange place = host.place;
  const dpl::Pattern pattern = dpl::to_pattern(a.required("pattern"));
  const Value rewriter = a.required("rewriter");
  const Function* function = relax_function_in(a.required("func"));
  spend_on_walk(host, function);
  const auto replace = [&](const dpl::MatchSite& match) -> Expr {
    const ScopedValue no_builder(host.python_builder, nullptr);
    const auto nested = host.deeper(4000);
    const Expr matched = match[pattern];
    const Value given = host.call(rewriter, {matched, captures_of(host, match)});
    if (given.is_none())
      fail_at(rewriter.range, "this gives None; to leave a match, return the expression itself");
    return given.is(matched) ? nullptr : given.to<Expr>();
  };
  const Function* result = nullptr;
  host.unmetered([&] {
    ModuleMemory memory(host.modules.around(function));
    result = dpl::apply_rules(function, {{pattern, replace}}, {memory});
  });
  return host.modules.derive(function, result, "rewrite_call", place);
}

// None where it does not match.
Value extract(Arguments& a) {
  const Expr expr = a.required("expr").to<Expr>();
  dpl::KnownValues known;
  if (const auto values = a.optional("var2val")) {
    for (const auto& entry : values->expect<python::Dict>("a dictionary").entries()) {
      a.python.spend(2);
      known.add({var_in(entry.key), entry.value.to<Expr>()});
    }
  }
  if (!expr->sinfo) fail("this expression has no struct info until it is normalized");
  const Analyzer analyzer;
  const auto match = dpl::Matcher(known, analyzer).match(dpl::to_pattern(a.self()), expr);
  return match ? captures_of(Host::of(a), *match) : Value();
}

constexpr Member functions[] = {{"rewrite_call", rewrite_call, Member::BuildsIr}};
constexpr Member of_pattern[] = {
    {"extract_matched_expr", extract},
    {"match", [](Arguments& a) -> Value { return !extract(a).is_none(); }},
};

constexpr python::Namespace namespaces[] = {
    python::module("tvm.relax.dpl", functions),
    python::type("tvm.relax.dpl.DFPattern", of_pattern),
    python::alias("tvm.relax.dpl.rewrite", "tvm.relax.dpl"),
};

}  // namespace

python::Namespaces pattern_rewriting() { return namespaces; }

}  // namespace relax::library
