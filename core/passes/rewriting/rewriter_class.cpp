// Replaces one computation by another, both written as functions of the same parameters.
//
//   def pattern(a):      return R.multiply(a, R.sigmoid(a))
//   def replacement(a):  return R.nn.silu(a)
//
//   s = R.sigmoid(x)
//   y = R.multiply(x, s)       =>     y = R.nn.silu(x)
//
// Each parameter of `pattern` becomes a wildcard, and its body a dataflow pattern. At a match, the
// body of `replacement` is inlined, with its parameters bound to what the wildcards matched.
#include "core/passes/rewriting/rewriter_class.h"

#include "core/analysis/patterns/explain.h"
#include "core/analysis/rename_globals.h"
#include "core/analysis/scopes.h"
#include "core/analysis/uses.h"
#include "core/builder/shared_origins.h"
#include "core/builder/substitution.h"
#include "core/builder/subtyping.h"
#include "core/ir/structural_key.h"
#include "core/ir/walk.h"
#include "core/passes/rewriting/rules.h"
#include "core/support/limits.h"
#include "core/support/name_supply.h"
#include "core/support/scoped_map.h"

namespace relax::passes {
namespace {

using namespace dpl;

// A function's body, read as a pattern.
class Template {
 public:
  explicit Template(const Function* function) {
    for (const Var* param : function->params) {
      inputs.push_back(wildcard().has_sinfo(param->sinfo));
      patterns_[param] = inputs.back();
    }
    for_each_binding(function->body, [&](const Binding& binding) {
      const Pattern value = located(binding.origins, [&] { return read(binding.value); });
      patterns_[binding.var] = binding.cast ? value.has_sinfo(binding.cast) : value;
    });
    result = read(function->body->result);
  }

  std::vector<Pattern> inputs;
  std::vector<std::pair<Pattern, const Call*>> calls;
  Pattern result;

 private:
  Pattern read(Expr expr) {
    const auto each = [&](Exprs parts) {
      return map_each(parts, [&](Expr part) { return read(part); });
    };
    if (const Pattern known = value_or(patterns_, expr)) return known;
    if (const auto* tuple = expr->as<Tuple>()) return is_tuple(each(tuple->fields));
    if (const auto* item = expr->as<TupleItem>()) return read(item->tuple).item(item->index);
    if (const auto* call = expr->as<Call>()) {
      const Pattern callee = call->op ? is_op(call->op->name) : read(call->callee);
      return calls.emplace_back(callee.call(each(call->args)), call).first;
    }
    if (expr->as<PrimValue>() || expr->as<ShapeExpr>()) return wildcard().has_sinfo(expr->sinfo);
    if (const auto* function = expr->as<ExternFunc>()) return is_extern(function->symbol);
    if (!expr->is_leaf()) unsupported("a branch or a local function in a pattern is not supported");
    return is_expr(expr);
  }

  std::unordered_map<Expr, Pattern> patterns_;
};

// The two things that TVM's rewriters take on trust, and so ours do.
void warn_of_loose_match(const Template& pattern, const MatchSite& match, Name rewriter,
                         PassContext& context) {
  for (const auto& [part, call] : pattern.calls) {
    const Call* met = match.call(part);
    for (const NamedAttr& attr : met ? call->attrs : Attrs()) {
      if (same_attr(attr.value, met->attrs.at(attr.name))) continue;
      context.warn(match.origins,
                   cat(rewriter, " rewrote this although the ", attr.name, " of R.", call->op->name,
                       " is not the pattern's: a rewriter does not compare attributes"));
    }
  }
  for (const Pattern input : pattern.inputs) {
    const StructInfo wanted = substitute(input->sinfo, match.sizes);
    if (fit(wanted, match[input]->sinfo, match.analyzer) == Fit::Always) continue;
    context.warn(match.origins, cat(rewriter, " rewrote this although it is not proved that ",
                                    match[input]->sinfo, " is ", wanted));
  }
}

// The body of `replacement`, after a block that binds its parameters to `values`.
const Seq* instantiate(const Function* replacement, const std::vector<Expr>& values) {
  ScalarMap sizes;
  for (size_t i = 0; i < values.size(); ++i)
    match_sizes(replacement->params[i]->sinfo, values[i]->sinfo, sizes);
  for (const Scalar var : size_vars_defined_in(replacement))
    sizes.try_emplace(var, make_scalar(*var));
  const Function* copy = with_fresh_variables(replacement, sizes);

  std::vector<Binding> inputs;
  VarMap exactly_typed;
  for (size_t i = 0; i < values.size(); ++i) {
    const StructInfo sinfo = values[i]->sinfo;
    const Var* param = copy->params[i];
    inputs.push_back(
        {make_var(param->name, sinfo), values[i], same(param->sinfo, sinfo) ? nullptr : sinfo});
    exactly_typed[param] = inputs.back().var;
  }
  const Seq* body = substitute(copy, exactly_typed)->body;
  std::vector<BindingBlock> blocks{{true, inputs}};
  blocks.insert(blocks.end(), body->blocks.begin(), body->blocks.end());
  return make(Seq{body->sinfo, blocks, body->result});
}

bool is_helper(std::string_view name) { return name != "pattern" && name != "replacement"; }

// The class's functions as they may join `module`: under names that are free there, and without
// their places in the pipeline's text.
Module adopt(const Module& functions, const Module& module, NameSupply& names) {
  NewNames new_names;
  for (const Global& global : functions.functions()) {
    if (!is_helper(global.name)) continue;
    const Expr namesake = module.find(global.name);
    if (namesake && structural_key(namesake) == structural_key(global.function)) continue;
    new_names[global.name] = names.fresh(global.name);
  }
  Module adopted = rename_globals(functions, new_names);
  for (const Global& global : adopted.functions())
    adopted.set(global.name, map_origins(global.function, [](Origins) { return Origins(); }));
  return adopted;
}

}  // namespace

void check_rewriter(const RewriterClass& rewriter) {
  const auto* pattern = rewriter.functions.find_as<Function>("pattern");
  const auto* replacement = rewriter.functions.find_as<Function>("replacement");
  if (!pattern || !replacement)
    fail("a rewriter needs two @R.function definitions, named pattern and replacement");
  const auto signature_of = [](const Function* function) {
    return signature_key(function->params, function->result_sinfo(), function->is_pure());
  };
  if (signature_of(pattern) != signature_of(replacement)) {
    fail_at(replacement->origins.first(),
            "the replacement must take and give what the pattern does, which is ", pattern->sinfo,
            ", but it is ", replacement->sinfo);
  }
  for (const Global& global : rewriter.functions.functions()) {
    if (is_helper(global.name) && is_public(global.function))
      fail("a rewriter's other functions must have private=True, but ", global.name, " does not");
  }
  const Template read(pattern);
  const std::vector<const Var*> used = free_vars(remove_unused_bindings(pattern)->body);
  for (const Var* param : pattern->params) {
    if (!contains(used, param)) {
      fail_at(pattern->origins.first(), "the pattern's result does not depend on ", param->name,
              ", so no match can say what it is");
    }
  }
}

Module apply_rewriters(const Module& module, PassContext& context,
                       const std::vector<RewriterClass>& rewriters) {
  NameSupply names("_");
  for (const Global& global : module.functions()) names.fresh(global.name);
  std::vector<Global> helpers;
  std::vector<size_t> matches(rewriters.size());
  std::vector<Rule> rules;
  for (const RewriterClass& rewriter : rewriters) {
    const Template pattern(rewriter.functions.find_as<Function>("pattern"));
    const auto replace =
        [&, pattern, &count = matches[rules.size()],
         functions = adopt(rewriter.functions, module, names)](const MatchSite& match) -> Expr {
      warn_of_loose_match(pattern, match, rewriter.name, context);
      const auto* replacement = functions.find_as<Function>("replacement");
      if (count++ == 0) {
        helpers.insert(helpers.end(), functions.functions().begin(), functions.functions().end());
        if (match.in_dataflow &&
            !std::ranges::all_of(replacement->body->blocks, &BindingBlock::is_dataflow)) {
          context.remark(match.origins,
                         cat("the replacement of ", rewriter.name,
                             " cuts this dataflow block, and nothing fuses across a cut. Write it "
                             "in `with R.dataflow():` to keep the block whole."));
        }
      }
      return instantiate(replacement,
                         map_each(pattern.inputs, [&](Pattern input) { return match[input]; }));
    };
    rules.push_back({pattern.result, replace, pattern.result->kind == PatternKind::Tuple});
    rules.back().on_giving_up = [&, has_warned = false](Origins binding) mutable {
      if (std::exchange(has_warned, true)) return;
      context.warn(
          binding,
          cat(rewriter.name, " may miss matches from here on: it tries no more than the limit of ",
              limits::joint_match_attempts, " earlier bindings as partners"));
    };
  }

  Module rewritten = apply_rules(module, rules);
  for (const Global& helper : helpers) {
    if (is_helper(helper.name) && !rewritten.find(helper.name))
      rewritten.set(helper.name, helper.function);
  }
  for (size_t i = 0; i < rules.size(); ++i) {
    if (matches[i] > 0) continue;
    const NearestMiss miss = nearest_miss(rules[i].pattern, module);
    context.remark(
        miss.origins,
        cat(rewriters[i].name, " matched nothing: ",
            miss.match ? "it matches here, but not within one scope, or another rewriter came first"
                       : miss.reason));
  }
  return rewritten;
}

}  // namespace relax::passes
