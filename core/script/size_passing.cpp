#include "core/script/size_passing.h"

#include <unordered_set>

#include "core/analysis/call_graph.h"
#include "core/builder/rewriter.h"
#include "core/ir/tir_rewriter.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/ops/memory.h"

namespace relax::script {
namespace {

bool is_dyn(const Call* call) { return call->op == &ops::call_tir_dyn; }

// Null unless `call` is direct, a call_tir or a call_tir_dyn.
const GlobalVar* callee_of(const Call* call) {
  if (!call->op) return call->callee->as<GlobalVar>();
  const bool calls_kernel =
      ops::as_kernel_call(call) || (is_dyn(call) && call->args[1]->as<Tuple>());
  return calls_kernel ? call->args[0]->as<GlobalVar>() : nullptr;
}

Exprs arguments_of(const Call* call) { return call->op ? ops::kernel_inputs_of(call) : call->args; }

// A lowered call does not say which arguments are outputs, so they are taken to be the buffers up to `end` that the kernel writes.
size_t first_output(const PrimFunc* kernel, size_t end) {
  std::unordered_set<Scalar> written;
  for_each_stmt(kernel->body, [&](Stmt stmt) {
    if (const auto* store = stmt->as<Store>()) written.insert(store->buffer->data);
    if (const auto* block = stmt->as<Block>(); block && block->writes) {
      for (const Region& region : *block->writes) written.insert(region.buffer->data);
    }
  });
  while (end > 0 && kernel->params[end - 1].buffer &&
         written.contains(kernel->params[end - 1].buffer->data))
    --end;
  return end;
}

// The shape that a call in the order of the IR passes, or null.
Expr sizes_of(const Call* call) {
  if (is_dyn(call)) return arguments_of(call).empty() ? nullptr : arguments_of(call).back();
  return call->op && call->args.size() > 2 ? call->args[2] : nullptr;
}

std::optional<SizePlace> place_to_print(const Call* call, const PrimFunc* kernel) {
  const Expr sizes = sizes_of(call);
  if (!sizes || sizes->sinfo->kind != StructKind::Shape || !sizes->sinfo->dims) return std::nullopt;
  const size_t count = sizes->sinfo->dims->size();
  const size_t others = arguments_of(call).size() - (is_dyn(call) ? 1 : 0);
  if (others + count > kernel->params.size()) return std::nullopt;
  if (!is_dyn(call)) return SizePlace{others, count};
  const size_t first = first_output(kernel, others);
  return first < others ? std::optional(SizePlace{first, count}) : std::nullopt;
}

// A scalar argument is a size where it is symbolic, or the kernel's buffers are.
std::optional<SizePlace> place_as_read(const Call* call, const PrimFunc* kernel) {
  const Exprs arguments = arguments_of(call);
  if (is_dyn(call) || sizes_of(call) || arguments.size() > kernel->params.size())
    return std::nullopt;
  const bool is_symbolic = std::ranges::any_of(kernel->params, [](const KernelParam& param) {
    return param.buffer && !as_ints(param.buffer->shape);
  });
  const auto is_size = [&](Expr argument) {
    const auto* prim = argument->as<PrimValue>();
    return prim && prim->value->dtype == dtypes::int64 && (is_symbolic || !as_int(prim->value));
  };
  if (std::ranges::none_of(arguments, is_size)) return std::nullopt;
  const size_t end = call->op ? arguments.size() : first_output(kernel, arguments.size());
  size_t first = end;
  while (first > 0 && is_size(arguments[first - 1])) --first;
  // A lowered call must print as it was written.
  const bool prints_back =
      call->op || (end < arguments.size() && first_output(kernel, first) == first);
  return first < end && prints_back ? std::optional(SizePlace{first, end - first}) : std::nullopt;
}

SizePlaces agreed_places(const Module& module,
                         std::optional<SizePlace> (*place_in)(const Call*, const PrimFunc*)) {
  SizePlaces places;
  std::unordered_map<std::string_view, int> dissenting_uses;
  for (const Global& global : module.functions()) {
    for_each_expr(global.function, [&](Expr expr) {
      if (const auto* use = expr->as<GlobalVar>()) ++dissenting_uses[use->name];
      const GlobalVar* callee = expr->as<Call>() ? callee_of(expr->as<Call>()) : nullptr;
      const auto* kernel = callee ? module.find_as<PrimFunc>(callee->name) : nullptr;
      const auto place = kernel ? place_in(expr->as<Call>(), kernel) : std::nullopt;
      if (place && places.try_emplace(callee->name, *place).first->second == *place)
        --dissenting_uses[callee->name];
    });
  }
  std::erase_if(places, [&](const auto& entry) { return dissenting_uses[entry.first] != 0; });
  return places;
}

const Call* with_sizes_last(const Call* call, SizePlace place, const GlobalVar* kernel) {
  std::vector<Expr> arguments = arguments_of(call).to_vector();
  const Expr sizes =
      shape_expr(map_each(arguments_of(call).slice(place.first, place.first + place.count),
                          [](Expr size) { return size->sinfo->value; }));
  arguments.erase(arguments.begin() + place.first, arguments.begin() + place.first + place.count);
  if (call->op)
    return call_op(*call->op, {kernel, tuple_expr(arguments), sizes}, call->attrs,
                   call->sinfo_args);
  arguments.push_back(sizes);
  return call_op(ops::call_tir_dyn, {kernel, tuple_expr(arguments)});
}

}  // namespace

SizePlaces size_places_of(const Module& module) { return agreed_places(module, place_to_print); }

List<KernelParam> params_with_sizes_at(SizePlace place, const PrimFunc* kernel) {
  std::vector<KernelParam> params = kernel->params.to_vector();
  std::rotate(params.begin() + place.first, params.end() - place.count, params.end());
  return params;
}

Exprs arguments_with_sizes_at(SizePlace place, const Call* call) {
  std::vector<Expr> arguments = arguments_of(call).to_vector();
  if (is_dyn(call)) arguments.pop_back();
  const auto sizes = map_each(*sizes_of(call)->sinfo->dims, prim_value);
  arguments.insert(arguments.begin() + place.first, sizes.begin(), sizes.end());
  return arguments;
}

std::set<std::string_view> functions_taking_sizes(const Module& module) {
  std::set<std::string_view> names;
  for (const auto& [name, global] : module.functions()) {
    const auto* function = global->as<Function>();
    if (!function || is_public(function) ||
        std::ranges::none_of(function->sinfo->fields,
                             [](StructInfo type) { return static_cast<bool>(type->value); }))
      continue;
    bool reads_one = false;
    for_each_use(function->body, [&](const Var* var) {
      reads_one = reads_one || (var->sinfo->value && contains(function->params, var));
    });
    if (!reads_one) names.insert(name);
  }
  if (names.empty()) return names;
  std::unordered_map<std::string_view, int> other_uses;
  for (const Global& global : module.functions()) {
    for_each_expr(global.function, [&](Expr expr) {
      if (const auto* use = expr->as<GlobalVar>()) ++other_uses[use->name];
      const auto* call = expr->as<Call>();
      const GlobalVar* callee = global_callee(expr);
      const auto is_known = [](StructInfo param, Expr argument) {
        return !param->value || argument->sinfo->value;
      };
      if (callee && std::ranges::equal(callee->sinfo->fields, call->args, is_known))
        --other_uses[callee->name];
    });
  }
  std::erase_if(names, [&](std::string_view name) { return other_uses[name] != 0; });
  return names;
}

Module with_sizes_last(const Module& module) {
  const SizePlaces places = agreed_places(module, place_as_read);
  if (places.empty()) return module;
  Module reordered = module;
  for (const auto& [name, place] : places) {
    const auto* kernel = module.find_as<PrimFunc>(name);
    std::vector<KernelParam> params = kernel->params.to_vector();
    std::rotate(params.begin() + place.first, params.begin() + place.first + place.count,
                params.end());
    reordered.set(name, make_prim_func(params, kernel->body, kernel->attrs, kernel->result_dtype,
                                       kernel->origins));
  }
  return rewrite_values(reordered, [&](Expr value, Builder&) -> Expr {
    const GlobalVar* callee = value->as<Call>() ? callee_of(value->as<Call>()) : nullptr;
    const auto place = callee ? places.find(callee->name) : places.end();
    if (place == places.end()) return value;
    return with_sizes_last(value->as<Call>(), place->second,
                           global_var(callee->name, reordered.find(callee->name)->sinfo));
  });
}

}  // namespace relax::script
