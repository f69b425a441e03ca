#include "core/builder/builder.h"

#include "core/builder/op.h"
#include "core/builder/shared_origins.h"
#include "core/builder/subtyping.h"
#include "core/ir/structural_key.h"
#include "core/ir/walk.h"

namespace relax {
namespace {

std::string_view name_of_callee(Expr callee) {
  if (const auto* global = callee->as<GlobalVar>()) return global->name;
  if (const auto* var = callee->as<Var>()) return var->name;
  return "the function";
}

StructInfo field_of(StructInfo tuple, size_t index) {
  if (!tuple->is_tuple()) fail("only a tuple can be indexed, but this is ", tuple);
  if (index >= tuple->fields.size()) {
    fail("index ", index, " is past the end of a tuple of ",
         counted(tuple->fields.size(), "field"));
  }
  return tuple->fields[index];
}

bool are_normal_leaves(const Exprs& exprs);

// Most operands are, so this is asked before anything dearer.
bool is_normal_leaf(Expr expr) {
  if (expr->kind == ExprKind::Var) return !expr->sinfo->is_void();
  if (expr->kind != ExprKind::Tuple) return expr->is_leaf();
  return expr->sinfo && are_normal_leaves(expr->as<Tuple>()->fields);
}

bool are_normal_leaves(const Exprs& exprs) {
  return std::ranges::all_of(exprs, [](Expr expr) { return is_normal_leaf(expr); });
}

bool is_normal_call(const Call* call) {
  return call->sinfo && (!call->callee || is_normal_leaf(call->callee)) &&
         are_normal_leaves(call->args);
}

}  // namespace

Expr Builder::normalize(Expr expr) {
  const auto* call = expr->as<Call>();
  if (!call) return is_normal_leaf(expr) ? expr : normalize_other(expr);
  if (call != latest_normal_call_)
    latest_normal_call_ = is_normal_call(call) ? call : normalize_call(call);
  return latest_normal_call_;
}

Expr Builder::normalize_other(Expr expr) {
  const auto leaf = [&](Expr operand) { return to_leaf(operand); };
  if (expr->as<Var>()) return tuple_expr({});
  if (const auto* tuple = expr->as<Tuple>()) {
    const Exprs fields = rewrite_each(tuple->fields, leaf);
    return fields == tuple->fields && expr->sinfo ? expr : tuple_expr(fields);
  }
  if (const auto* item = expr->as<TupleItem>()) {
    const Expr tuple = to_leaf(item->tuple);
    if (tuple == item->tuple && expr->sinfo) return expr;
    return make(TupleItem{field_of(tuple->sinfo, item->index), tuple, item->index});
  }
  if (const auto* branch = expr->as<If>()) {
    If copy = *branch;
    copy.condition = to_leaf(copy.condition);
    if (copy.condition == branch->condition && expr->sinfo) return expr;
    copy.sinfo = common_supertype(copy.then_branch->sinfo, copy.else_branch->sinfo, analyzer_);
    return make(copy);
  }
  return expr;
}

Expr Builder::normalize_call(const Call* call) {
  Call copy = *call;
  if (copy.callee) copy.callee = to_leaf(copy.callee);
  copy.args = rewrite_each(copy.args, [&](Expr arg) { return to_leaf(arg); });
  if (copy.callee == call->callee && copy.args == call->args && call->sinfo) return call;

  if (copy.op) {
    if (copy.attrs.size() != copy.op->attrs.size())
      copy.attrs = complete_attrs(*copy.op, copy.attrs);
    copy.sinfo = infer_call(CallSite(&copy, analyzer_));
    return make(copy);
  }
  const auto* global = copy.callee->as<GlobalVar>();
  const Expr definition = global ? module_.find(global->name) : nullptr;
  const StructInfo callee = (definition ? definition : copy.callee)->sinfo;
  if (callee->kind != StructKind::Func) fail("only a function can be called, but this is ", callee);
  if (callee->is_opaque && !copy.sinfo_args.empty()) {
    copy.sinfo = copy.sinfo_args.size() == 1 ? copy.sinfo_args[0] : tuple_sinfo(copy.sinfo_args);
  } else {
    copy.sinfo = call_result(name_of_callee(copy.callee), callee, types_of(copy.args), analyzer_);
  }
  return make(copy);
}

Builder::OpenScope& Builder::open_scope() {
  if (!scope_) fail("an operator can be called only inside an @R.function");
  return *scope_;
}

Expr Builder::to_leaf(Expr expr) {
  if (expr->is_leaf()) return normalize(expr);
  if (const Var* bound = value_or(open_scope().bound_operands, expr)) return bound;
  const Var* var = emit(expr);
  scope_->bound_operands[expr] = var;
  return normalize(var);
}

const Var* Builder::emit_new(Expr value, StructInfo cast, std::string_view name, bool is_dataflow) {
  const Name fresh = name.empty() ? Name(names_.fresh(is_dataflow ? "lv" : "gv")) : Name(name);
  const Var* var = make_var(fresh, cast ? cast : value->sinfo, is_dataflow);
  emit_binding({var, value, cast});
  return var;
}

const Var* Builder::emit(Expr value, std::string_view name) {
  return emit_new(normalize(value), nullptr, name, in_dataflow());
}

const Var* Builder::emit_output(Expr value, std::string_view name) {
  return emit_new(normalize(value), nullptr, name, false);
}

const Var* Builder::emit_match_cast(Expr value, StructInfo cast, std::string_view name) {
  return emit_new(to_leaf(value), cast, name, in_dataflow());
}

void Builder::emit_binding(Binding binding) {
  if (binding.origins.empty()) binding.origins = origins;
  if (binding.cast) define_sizes(binding.cast);
  unindexed_.push_back(binding);
  auto& blocks = open_scope().blocks;
  if (blocks.empty() || blocks.back().is_dataflow != scope_->is_dataflow) {
    blocks.push_back({scope_->is_dataflow, {}});
  }
  blocks.back().bindings.push_back(binding);
}

void Builder::add_origins(const Var* var, Origins more) {
  Origins& added = added_origins_[var];
  added = merge(added, more);
}

void Builder::inherit_origins(const Var* var) { origins = merge(origins, binding_of(var).origins); }

void Builder::begin_block(bool is_dataflow) {
  scope_->is_dataflow = is_dataflow;
  scope_->bound_operands = {};
}

bool Builder::in_dataflow() const { return scope_ && scope_->is_dataflow; }

void Builder::define_sizes(StructInfo sinfo) {
  for (const Scalar var : definable_size_vars(sinfo)) defined_sizes_.set(var, true);
  for (const Scalar size : sinfo->dims.value_or(Scalars())) {
    if (is_var(size)) shape_sizes_.insert(size);
  }
}

const Seq* Builder::build_seq(FunctionRef<Expr()> body) {
  OpenScope scope;
  Expr result = nullptr;
  {
    const ScopedValue innermost(scope_, &scope);
    const auto sizes = defined_sizes_.scope();
    result = body();
    begin_block(false);
    result = to_leaf(result);
  }
  for (OpenBlock& block : scope.blocks) {
    for (Binding& binding : block.bindings) {
      if (added_origins_.contains(binding.var))
        binding.origins = merge(binding.origins, std::exchange(added_origins_[binding.var], {}));
    }
  }
  const auto is_from_outside = [&](const Var* var) {
    return std::ranges::none_of(scope.blocks, [&](const OpenBlock& block) {
      return std::ranges::any_of(block.bindings,
                                 [&](const Binding& binding) { return binding.var == var; });
    });
  };
  const StructInfo sinfo = erase_undefined(
      result->sinfo, [&](Scalar var) { return is_defined(var) ? var : Scalar(); }, is_from_outside);
  const auto blocks = map_each(scope.blocks, [](const OpenBlock& block) {
    return BindingBlock{block.is_dataflow, block.bindings};
  });
  return make(Seq{sinfo, blocks, result});
}

void Builder::define_sizes_of(List<const Var*> params) {
  for (const Var* param : params) {
    if (!param->sinfo->has_size_vars) continue;
    define_sizes(param->sinfo);
    rewrite_types(param->sinfo, [&](StructInfo part) {
      for (const Scalar size : part->dims.value_or(Scalars())) {
        if (!as_int(size)) analyzer_.assume_non_negative(size);
      }
      return part;
    });
  }
}

const Seq* Builder::build_body(List<const Var*> params, FunctionRef<Expr()> body) {
  const auto sizes = defined_sizes_.scope();
  define_sizes_of(params);
  return build_seq(body);
}

void Builder::open_body(List<const Var*> known_params) {
  scope_ = &open_bodies_.emplace_back(OpenBody{{}, scope_, defined_sizes_}).scope;
  define_sizes_of(known_params);
}

const Seq* Builder::close_body(List<const Var*> params, Expr result) {
  if (open_bodies_.empty() || scope_ != &open_bodies_.back().scope)
    fail("a function cannot be ended from inside another scope");
  const OpenBody body = std::move(open_bodies_.back());
  open_bodies_.pop_back();
  scope_ = body.outer_scope;
  defined_sizes_ = body.outer_sizes;
  return build_body(params, [&] {
    for (const OpenBlock& block : body.scope.blocks) {
      begin_block(block.is_dataflow);
      for (const Binding& binding : block.bindings) emit_binding(binding);
    }
    return result;
  });
}

Builder::Bound Builder::binding_of(Expr expr) const {
  const auto indexed = [&](Expr key) {
    const Bound* bound = key->as<Var>() ? bound_.find(key->as<Var>()) : nullptr;
    return bound ? *bound : Bound{.resolved = key};
  };
  if (expr->as<Var>()) {
    for (const auto& [var, value, cast, from] : unindexed_)
      bound_[var] = cast ? Bound{nullptr, var, from} : Bound{value, indexed(value).resolved, from};
    unindexed_.clear();
  }
  return indexed(expr);
}

Expr Builder::value_of(Expr expr) const { return binding_of(expr).value; }

Expr Builder::resolve(Expr expr) const { return binding_of(expr).resolved; }

const GlobalVar* Builder::add_function(Expr function, std::string_view hint) {
  if (!functions_by_key_) {
    functions_by_key_.emplace();
    for (const Global& global : module_.functions()) {
      if (!is_public(global.function))
        functions_by_key_->try_emplace(structural_key(global.function), global);
    }
  }
  Global& twin = (*functions_by_key_)[structural_key(function)];
  if (twin.function && module_.find(twin.name) == twin.function) {
    std::vector<Origins>& gathered = gathered_origins(twin.name);
    const std::vector<Origins> more = origins_in(function);
    for (size_t i = 0; i < gathered.size(); ++i) gathered[i] = merge(gathered[i], more[i]);
  } else {
    std::string name = names_.fresh(hint);
    while (module_.find(name)) name = names_.fresh(hint);
    twin = {name, function};
    module_.set(twin.name, function);
  }
  return global_var(twin.name, twin.function->sinfo);
}

std::vector<Origins>& Builder::gathered_origins(Name function) {
  const auto [entry, added] = gathered_origins_.try_emplace(function);
  if (added) entry->second = origins_in(module_.find(function));
  return entry->second;
}

void Builder::add_origins_to(const GlobalVar* function) {
  for (Origins& gathered : gathered_origins(function->name)) gathered = merge(gathered, origins);
}

void Builder::update_function(Name name, Expr function) {
  gathered_origins_.erase(name);
  module_.set(name, function);
}

Module Builder::finish() {
  for (const Global& global : module_.functions()) {
    const auto gathered = gathered_origins_.find(global.name);
    if (gathered != gathered_origins_.end()) {
      module_.set(global.name, with_origins(global.function, gathered->second));
    }
  }
  gathered_origins_.clear();
  return module_;
}

const Function* infer_function(List<const Var*> params, const Seq* body, StructInfo declared,
                               bool is_pure, Attrs attrs, Origins origins) {
  HashSet<Scalar> sizes;
  for (const Var* param : params) {
    for (const Scalar var : definable_size_vars(param->sinfo)) sizes.insert(var);
  }
  const StructInfo inferred = erase_undefined(
      body->sinfo, [&](Scalar var) { return sizes.contains(var) ? var : Scalar(); },
      [](const Var*) { return false; });
  const StructInfo result = !declared || is_subtype(inferred, declared) ? inferred : declared;
  return make_function(params, body, result, is_pure, attrs, origins);
}

const Function* with_body(const Function* function, List<const Var*> params, const Seq* body,
                          StructInfo declared) {
  const bool is_untouched = params == function->params && body == function->body;
  if (is_untouched && body->blocks.empty()) return function;
  const Function* rebuilt =
      infer_function(params, body, is_subtype(declared, body->sinfo) ? declared : nullptr,
                     function->is_pure(), function->attrs, function->origins);
  return is_untouched && same(rebuilt->sinfo, function->sinfo) ? function : rebuilt;
}

}  // namespace relax
