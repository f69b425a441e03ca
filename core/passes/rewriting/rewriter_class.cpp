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

#include <deque>

#include "core/analysis/patterns/explain.h"
#include "core/analysis/rename_globals.h"
#include "core/analysis/scopes.h"
#include "core/analysis/uses.h"
#include "core/builder/shared_origins.h"
#include "core/builder/substitution.h"
#include "core/builder/subtyping.h"
#include "core/ir/structural_key.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/ops/legalize_call.h"
#include "core/passes/repeated_faults.h"
#include "core/passes/rewriting/rules.h"
#include "core/support/limits.h"
#include "core/support/name_supply.h"
#include "core/support/scoped_map.h"

namespace relax::passes {
namespace {

using namespace dpl;

// Empty where `call` has no kernel.
std::string kernel_key(const Call* call, Attrs attrs) {
  Builder scratch;
  std::string key;
  try {
    scratch.build_seq([&] {
      const Expr typed = scratch.normalize(call_op(*call->op, call->args, attrs, call->sinfo_args));
      const Call* lowered = ops::as_kernel_call(Legalizer(scratch).legalize(typed->as<Call>()));
      if (lowered) key = structural_key(ops::kernel_of(lowered, scratch.module()));
      return tuple_expr({});
    });
  } catch (const Diagnostic&) {
    return {};  // The attributes do not fit these operands.
  }
  return key;
}

// An attribute by which `met` computes something else than `wanted` would. Two spellings, such as
// axis=-1 and axis=1 of a matrix, are the same where they give the same kernel.
std::optional<Name> differing_attr(const Call* wanted, const Call* met) {
  for (const NamedAttr& attr : wanted->attrs) {
    if (same_attr(attr.value, met->attrs.at(attr.name))) continue;
    const std::string own = met->op ? kernel_key(met, met->attrs) : "";
    if (own.empty() || own != kernel_key(met, wanted->attrs)) return attr.name;
    break;
  }
  return std::nullopt;
}

// A function's body, read as a pattern.
class Template {
 public:
  // Without `compares_attrs`, it matches what TVM's does.
  explicit Template(const Function* function, bool compares_attrs)
      : compares_attrs_(compares_attrs) {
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
      const Pattern part = calls.emplace_back(callee.call(each(call->args)), call).first;
      return compares_attrs_ && !call->attrs.empty() ? part.has_attrs(call->attrs) : part;
    }
    if (expr->as<PrimValue>() || expr->as<ShapeExpr>()) return wildcard().has_sinfo(expr->sinfo);
    if (const auto* function = expr->as<ExternFunc>()) return is_extern(function->symbol);
    if (!expr->is_leaf()) unsupported("a branch or a local function in a pattern is not supported");
    return is_expr(expr);
  }

  bool compares_attrs_;
  std::unordered_map<Expr, Pattern> patterns_;
};

// What TVM's rewriters take on trust about `match`, and is not so or not proved. Empty for nothing.
std::string loose_end(const Template& pattern, const MatchSite& match) {
  for (const auto& [part, call] : pattern.calls) {
    const Call* met = match.call(part);
    if (const auto name = met ? differing_attr(call, met) : std::nullopt)
      return cat("the ", *name, " of R.", call->op->name, " is not the pattern's");
  }
  for (const Capture& capture : match.captures) {
    if (capture.pattern->kind != PatternKind::HasSinfo) continue;
    const StructInfo wanted = substitute(capture.pattern->sinfo, match.sizes);
    if (fit(wanted, capture.value->sinfo, match.analyzer) != Fit::Always)
      return cat("it is not proved that ", capture.value->sinfo, " is ", wanted);
  }
  return {};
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

// One rewriter at work on one module.
struct Applier {
  Applier(const RewriterClass& rewriter, Module adopted, PassContext& context)
      : name(rewriter.name),
        exact(rewriter.functions.find_as<Function>("pattern"), /*compares_attrs=*/true),
        loose(rewriter.functions.find_as<Function>("pattern"), /*compares_attrs=*/false),
        functions(std::move(adopted)),
        context(context) {
    Module alone;
    alone.set("replacement", functions.find("replacement"));
    resembles_itself = static_cast<bool>(nearest_miss(loose.result, alone).match);
  }

  Expr replace(const Template& pattern, const MatchSite& match) {
    has_matched = true;
    if (const std::string reason = loose_end(pattern, match); !reason.empty()) {
      if (!replaced.contains(place_of(match)))
        context.tvm_differs(match.origins, cat("lets ", name, " rewrite this, although ", reason));
      return nullptr;
    }
    if (resembles_itself) replaced.insert(place_of(match));
    const auto* replacement = functions.find_as<Function>("replacement");
    if (!std::exchange(has_replaced, true) && match.in_dataflow &&
        !std::ranges::all_of(replacement->body->blocks, &BindingBlock::is_dataflow)) {
      context.remark(match.origins,
                     cat("the replacement of ", name,
                         " cuts this dataflow block, and nothing fuses across a cut. Write it "
                         "in `with R.dataflow():` to keep the block whole."));
    }
    return instantiate(replacement,
                       map_each(pattern.inputs, [&](Pattern input) { return match[input]; }));
  }

  static uint32_t place_of(const MatchSite& match) {
    return match.origins.first().value_or(SourceRange()).begin;
  }

  Name name;
  Template exact;
  Template loose;
  Module functions;
  PassContext& context;
  // Where the replacement looks like the pattern, it is no near miss of the user's.
  bool resembles_itself;
  HashSet<uint32_t> replaced;
  bool has_matched = false;
  bool has_replaced = false;
};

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
  const Template read(pattern, false);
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
  std::deque<Applier> appliers;
  std::vector<Rule> rules;
  for (const RewriterClass& rewriter : rewriters) {
    Applier& applier =
        appliers.emplace_back(rewriter, adopt(rewriter.functions, module, names), context);
    // The first finds the right order of operands that commute, and the second other spellings.
    for (const Template* pattern : {&applier.exact, &applier.loose}) {
      rules.push_back(
          {pattern->result,
           [&applier, pattern](const MatchSite& match) { return applier.replace(*pattern, match); },
           pattern->result->kind == PatternKind::Tuple});
    }
    rules.back().on_giving_up = [&, has_warned = false](Origins binding) mutable {
      if (std::exchange(has_warned, true)) return;
      context.warn(
          binding,
          cat(rewriter.name, " may miss matches from here on: it tries no more than the limit of ",
              limits::joint_match_attempts, " earlier bindings as partners"));
    };
  }

  const size_t said = context.diagnostics.size();
  Module rewritten = apply_rules(module, rules, context);
  drop_repeated_faults(context.diagnostics, said);
  for (const Applier& applier : appliers) {
    for (const Global& helper : applier.functions.functions()) {
      if (applier.has_replaced && is_helper(helper.name) && !rewritten.find(helper.name))
        rewritten.set(helper.name, helper.function);
    }
    if (applier.has_matched) continue;
    const NearestMiss miss = nearest_miss(applier.loose.result, module);
    context.remark(
        miss.origins,
        cat(applier.name, " matched nothing: ",
            miss.match ? "it matches here, but not within one scope, or another rewriter came first"
                       : miss.reason));
  }
  return rewritten;
}

}  // namespace relax::passes
