// `rewrite_bindings`: a function of the script's gives new values for the variables of each match.

#include "core/library/functors/pattern_graph.h"

#include "core/analysis/uses.h"
#include "core/ir/walk.h"
#include "core/library/bindings.h"
#include "core/library/nodes/parts.h"
#include "core/ops/calls.h"
#include "core/passes/rewriting/several_results.h"
#include "core/script/patterns/language.h"
#include "core/support/limits.h"

namespace relax::library {
namespace {

using Replacements = HashMap<const Var*, Expr>;

// Those that are no part of another.
List<dpl::Pattern> results_of(Host& host, const PatternGraph& graph) {
  HashSet<const dpl::PatternNode*> parts;
  for (std::vector<dpl::Pattern> open = graph.made; !open.empty();) {
    const dpl::Pattern whole = open.back();
    open.pop_back();
    host.spend(1 + whole->parts.size());
    for (const dpl::Pattern part : whole->parts) {
      if (parts.insert(part.operator->())) open.push_back(part);
    }
  }
  std::vector<dpl::Pattern> results = graph.made;
  std::erase_if(results,
                [&](dpl::Pattern pattern) { return parts.contains(pattern.operator->()); });
  if (results.empty() || results.size() > limits::nesting)
    fail("a PatternContext needs from 1 to ", limits::nesting,
         " calls of patterns inside its `with`");
  return results;
}

class BlockRewriter {
 public:
  BlockRewriter(Host& host, List<dpl::Pattern> results, const Value& rewriter)
      : host_(host), results_(results), rewriter_(rewriter) {}

  // One match at a time, since a replacement may make or unmake others.
  const Function* rewrite(const Function* function) {
    for (size_t round = 0; round <= limits::rewriting_rounds; ++round) {
      spend_on_walk(host_, function);
      replacements_ = {};
      for (const BindingBlock& block : function->body->blocks) {
        if (block.is_dataflow && replacements_.empty()) ask(block);
      }
      if (replacements_.empty()) return function;
      const Seq* body = builder_.build_body(function->params, [&] {
        for (const BindingBlock& block : function->body->blocks) emit(block);
        return function->body->result;
      });
      function = remove_unused_bindings(
          with_body(function, function->params, body, function->result_sinfo()));
    }
    fail("rewriting does not come to an end within the limit of ", limits::rewriting_rounds,
         " rounds");
  }

 private:
  void ask(const BindingBlock& block) {
    dpl::KnownValues known;
    auto* values = make_object<python::Dict>();
    for (const Binding& binding : block.bindings) {
      known.add(binding);
      values->set(host_, binding.var, binding.value);
    }
    dpl::Matcher matcher(known, builder_.analyzer());
    const auto give_up = [](Origins origins) {
      fail_at(origins.first(), "this has too many possible partners to match");
    };
    for (const dpl::JointMatch& joint :
         match_several(results_, make(Seq{{}, {block}, tuple_expr({})}), matcher, give_up, true)) {
      const Value given = host_.call(rewriter_, {variables_of(joint), values});
      for (const auto& entry :
           given.expect<python::Dict>("a dictionary of new values by variable").entries()) {
        if (!values->find(host_, entry.key))
          fail_at(rewriter_.range, var_in(entry.key)->name,
                  " is not bound in the block that has matched");
        if (!values->find(host_, entry.key)->is(entry.value) && !entry.key.is(entry.value))
          replacements_[var_in(entry.key)] = entry.value.to<Expr>();
      }
      if (!replacements_.empty()) return;
    }
  }

  Value variables_of(const dpl::JointMatch& joint) {
    auto* variables = make_object<python::Dict>();
    const auto add = [&](dpl::Pattern pattern, Expr var) {
      variables->set(host_, script::new_object<dpl::PatternObject>(pattern), var);
    };
    for (const dpl::Capture& capture : joint.match.captures) {
      if (capture.written) add(capture.pattern, capture.written);
    }
    for (size_t i = 0; i < results_.size(); ++i) add(results_[i], joint.results[i]->var);
    return variables;
  }

  void emit(const BindingBlock& block) {
    builder_.begin_block(block.is_dataflow);
    waiting_ = {};
    for (const Binding& binding : block.bindings) waiting_[binding.var] = &binding;
    for (const Binding& binding : block.bindings) emit(binding.var);
  }

  // A replacement may need a value that came after it.
  void emit(const Var* var) {
    const auto nested = host_.deeper();
    if (contains(open_, var))
      fail_at(rewriter_.range, "the new value of ", var->name, " depends on itself");
    const Binding* old = std::exchange(waiting_[var], nullptr);
    if (!old) return;
    Binding binding = *old;
    binding.value = value_or(replacements_, var, binding.value);
    open_.push_back(var);
    for_each_use(binding.value, [&](const Var* used) { emit(used); });
    open_.pop_back();
    const ScopedValue from(builder_.origins, binding.origins);
    emit_given(host_, builder_, binding);
  }

  Host& host_;
  List<dpl::Pattern> results_;
  Value rewriter_;
  Builder& builder_ = *make_object<Builder>();
  Replacements replacements_;
  HashMap<const Var*, const Binding*> waiting_;
  std::vector<const Var*> open_;
};

Value rewrite_bindings(Arguments& a) {
  Host& host = Host::of(a);
  const List<dpl::Pattern> results =
      results_of(host, a.required("ctx").expect<PatternGraph>("a PatternContext"));
  const Value rewriter = a.required("rewriter");
  const Function* function = relax_function_in(a.required("func"));
  for_each_expr(function->body, [](Expr part) {
    if (as_call_of(ops::call_tir_inplace, part) || as_call_of(ops::call_inplace_packed, part) ||
        part->as<If>() || part->as<Function>())
      unsupported(
          "rewrite_bindings is not supported in a function with branches, local functions or "
          "in-place calls");
  });
  const ScopedValue no_builder(host.python_builder, nullptr);
  return host.modules.derive(function, BlockRewriter(host, results, rewriter).rewrite(function),
                             "rewrite_bindings", host.place);
}

Value enter(Arguments& a) {
  a.self<PatternGraph>().outer = std::exchange(Host::of(a).pattern_graph, &a.self<PatternGraph>());
  return a.self();
}

Value leave(Arguments& a) {
  a.ignore_rest();
  if (PatternGraph*& open = Host::of(a).pattern_graph) open = open->outer;
  return {};
}

// A call already says that it uses its operands.
Value used_by(Arguments& a) {
  const dpl::Pattern user = dpl::to_pattern(a.required("other"));
  const auto place =
      std::ranges::find(user->parts, dpl::to_pattern(a.self())) - user->parts.begin();
  const int64_t index = a.get("index", -1).to_int();
  if (user->kind != dpl::PatternKind::Call || place == std::ssize(user->parts) ||
      (index >= 0 && index + 1 != place))
    unsupported("this used_by is not supported; write the user as a call of what it uses");
  return a.self();
}

constexpr Member of_context[] = {
    {"__new__", [](Arguments& /*a*/) -> Value { return make_object<PatternGraph>(); }},
    {"__enter__", enter},
    {"__exit__", leave, Member::KeepsUnknown},
};
constexpr Member of_pattern[] = {{"used_by", used_by}};
constexpr Member functions[] = {{"rewrite_bindings", rewrite_bindings, Member::BuildsIr}};

constexpr python::Namespace namespaces[] = {
    python::module("tvm.relax.dpl", functions),
    python::type("tvm.relax.dpl.PatternContext", of_context),
    python::type("tvm.relax.dpl.DFPattern", of_pattern),
};

}  // namespace

python::Namespaces pattern_graphs() { return namespaces; }

}  // namespace relax::library
