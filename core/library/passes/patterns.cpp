// `relax.dpl` and the back ends' ready-made patterns, which script/patterns/ reads.

#include "core/library/bindings.h"
#include "core/library/functors/pattern_graph.h"
#include "core/script/patterns/language.h"

namespace relax::library {
namespace {

Value use(const Value& pattern, std::string_view how, Arguments& a) {
  a.callee = how;
  const dpl::Pattern made = dpl::use_pattern(dpl::to_pattern(pattern), a, Host::of(a));
  if (PatternGraph* graph = Host::of(a).pattern_graph) graph->made.push_back(made);
  return script::new_object<dpl::PatternObject>(made);
}

Value operate(Arguments& a) {
  const std::string_view symbol = a.required("symbol").to_text();
  if (symbol == "==" || symbol == "!=") {
    const auto* left = script::object_in<dpl::PatternObject>(a.required("left"));
    const auto* right = script::object_in<dpl::PatternObject>(a.required("right"));
    return (left && right && left->pattern == right->pattern) == (symbol == "==");
  }
  return use(a.required("pattern"), symbol, a);
}

constexpr Member of_pattern[] = {
    {"__call__", [](Arguments& a) { return use(a.self(), dpl::pattern_call, a); }},
    {"__getitem__", [](Arguments& a) { return use(a.self(), "[]", a); }},
    {"__operator__", operate},
    {"__hash__", [](Arguments& a) -> Value { return dpl::to_pattern(a.self())->depth; }},
    {"__iter__", [](Arguments&) -> Value { fail("a pattern has no items to go through"); }},
    {"__getattr__",
     [](Arguments& a) {
       const Name name = a.required("name").to_string();
       return python::closure(
           [pattern = a.self(), name](Arguments& inner) { return use(pattern, name, inner); });
     }},
};

constexpr python::Namespace namespaces[] = {
    python::module("tvm.relax.dpl"),
    python::module("tvm.relax.backend"),
    python::module("tvm.relax.backend.patterns"),
    python::type("tvm.relax.dpl.DFPattern", of_pattern),
    python::alias("tvm.relax.dpl.pattern", "tvm.relax.dpl"),
};

}  // namespace

python::Namespaces patterns() { return namespaces; }

std::optional<Value> pattern_member(std::string_view package, std::string_view name) {
  const bool holds_patterns = package == "tvm.relax.dpl" || package == "tvm.relax.backend.patterns";
  if (!holds_patterns || !dpl::is_pattern_function(name)) return std::nullopt;
  const Name path = cat(package.ends_with("patterns") ? "patterns." : "", name);
  return python::closure([path](Arguments& a) {
    a.callee = path;
    return dpl::call_pattern_function(path, a, Host::of(a));
  });
}

}  // namespace relax::library
