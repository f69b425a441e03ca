#include "core/analysis/patterns/explain.h"

#include "core/ir/module_walk.h"
#include "core/ir/walk.h"

namespace relax::dpl {
namespace {

using Kind = PatternKind;

std::string kind_of(Expr value) {
  if (const auto* call = value->as<Call>())
    return call->op ? cat("a call of R.", call->op->name) : "a call of a function";
  if (const auto* item = value->as<TupleItem>()) return cat("field ", item->index, " of a tuple");
  if (const auto* tuple = value->as<Tuple>())
    return "a tuple of " + counted(tuple->fields.size(), "field");
  if (const auto* global = value->as<GlobalVar>()) return cat("the function ", global->name);
  if (const auto* function = value->as<ExternFunc>()) return string_literal(function->symbol);
  if (value->as<Var>()) return "a value that is not computed here";
  return value->as<Constant>() ? "a constant" : cat(value->sinfo);
}

std::string name_of(Expr written) {
  return written->as<Var>() ? std::string(written->as<Var>()->name) : "an operand";
}

std::string wanted_by(Pattern pattern) {
  const std::string named = pattern->name.empty() ? "" : cat(" named ", pattern->name);
  switch (pattern->kind) {
    case Kind::Var: return "a parameter" + named;
    case Kind::DataflowVar: return "a dataflow variable from a match_cast" + named;
    case Kind::GlobalVar: return "a function of the module" + named;
    case Kind::ExternFunc: return "an external function" + named;
    case Kind::Constant: return "a constant";
    case Kind::Op: return cat("R.", pattern->op->name);
    case Kind::Shape: return cat("the shape ", pattern->dims);
    case Kind::Call:
      return pattern->parts[0]->op ? "a call of " + wanted_by(pattern->parts[0]) : "another call";
    case Kind::Tuple:
    case Kind::UnorderedTuple: return "a tuple of " + counted(pattern->parts.size(), "field");
    case Kind::TupleItem:
      return pattern->index ? cat("field ", *pattern->index, " of a tuple") : "a field of a tuple";
    case Kind::HasDType: return cat("the dtype ", pattern->dtype);
    case Kind::HasShape: return cat("the shape ", pattern->dims);
    case Kind::HasSinfo: return cat(pattern->sinfo);
    case Kind::HasAttrs:
      return "another value of " +
             join(map_each(pattern->attrs, [](const NamedAttr& attr) { return attr.name; }),
                  " or ");
    default: return "something else";
  }
}

std::string explain(const Mismatch& mismatch) {
  const auto& [pattern, value, written, binding, op] = mismatch.at;
  if (mismatch.earlier) {
    return cat("the pattern wants the same value twice, but meets ", name_of(mismatch.earlier),
               " and ", name_of(written));
  }
  const auto* call = value->as<Call>();
  if (call && call->op && pattern->kind == Kind::Call && pattern->parts[0]->op == call->op &&
      call->args.size() != pattern->parts.size() - 1) {
    return cat("R.", call->op->name, " has ", counted(call->args.size(), "operand"),
               ", where the pattern gives it ", pattern->parts.size() - 1);
  }
  const bool is_about_type = pattern->kind >= Kind::HasDType && pattern->kind <= Kind::HasSinfo;
  return cat(name_of(written), " is ", is_about_type ? cat(value->sinfo) : kind_of(value),
             ", where the pattern wants ", wanted_by(pattern));
}

// For where not even the last step of `pattern` is found.
std::string nothing_like(Pattern pattern) {
  if (pattern->kind == Kind::Op) {
    return cat("it is the operator R.", pattern->op->name,
               " and not a call of it; give it operands, such as (wildcard(), wildcard())");
  }
  if (pattern->kind != Kind::Call || !pattern->parts[0]->op)
    return "the module has nothing like its last step";
  return cat("at this step, the module has no call of R.", pattern->parts[0]->op->name);
}

}  // namespace

NearestMiss nearest_miss(Pattern pattern, const Module& module) {
  const Analyzer analyzer;
  NearestMiss nearest{{}, nothing_like(pattern)};
  size_t progress = 0;
  for (const NamedFunction& global : relax_functions(module)) {
    KnownValues known;
    Matcher matcher(known, analyzer);
    for_each_binding(global.function, [&](const Binding& binding) {
      known.add(binding);
      if (nearest.match || binding.cast) return;
      if (matcher.match(pattern, binding.var)) {
        nearest = {binding.origins, "", binding.value};
      } else if (matcher.mismatch().progress > progress) {
        progress = matcher.mismatch().progress;
        nearest = {binding.origins, explain(matcher.mismatch())};
      }
    });
  }
  return nearest;
}

}  // namespace relax::dpl
