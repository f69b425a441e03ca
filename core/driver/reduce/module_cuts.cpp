#include "core/driver/reduce/module_cuts.h"

#include <set>

#include "core/analysis/call_graph.h"
#include "core/analysis/num_input.h"
#include "core/analysis/scopes.h"
#include "core/builder/rewriter.h"
#include "core/driver/reduce/binding_cuts.h"
#include "core/ir/function_attrs.h"
#include "core/ir/tir_rewriter.h"
#include "core/ir/walk.h"

namespace relax {
namespace {

constexpr int64_t small_size = 2;  // A size of 1 would broadcast, and so change the program.

// The functions that no other one names.
std::vector<std::string_view> entries_of(const Module& module) {
  FunctionNames named;
  for (const Global& global : module.functions()) {
    for_each_global(global.function, [&](std::string_view name) {
      if (name != global.name) named.insert(name);
    });
  }
  std::vector<std::string_view> entries = module.names();
  std::erase_if(entries, [&](std::string_view name) { return named.contains(name); });
  return entries;
}

// What only they called takes their place as the public functions.
Module drop_functions(const Module& module, std::span<const std::string_view> unwanted) {
  const FunctionNames names(unwanted.begin(), unwanted.end());
  Module rest = module;
  rest.remove_if([&](const Global& global) { return names.contains(global.name); });
  if (std::ranges::any_of(rest.functions(), is_public, &Global::function)) return rest;
  for (const std::string_view name : entries_of(rest)) {
    if (const auto* function = rest.find_as<Function>(name))
      rest.set(Name(name), with_attr(function, symbol_attr, Name(name)));
  }
  return rest;
}

std::vector<const Var*> bound_in(const Module& module, bool only_branches) {
  std::vector<const Var*> vars;
  for (const Global& global : module.functions()) {
    for_each_binding(global.function, [&](const Binding& binding) {
      if (!only_branches || binding.value->as<If>()) vars.push_back(binding.var);
    });
  }
  return vars;
}
std::vector<const Var*> bindings_of(const Module& module) { return bound_in(module, false); }
std::vector<const Var*> branches_of(const Module& module) { return bound_in(module, true); }

Vars set_of(std::span<const Var* const> vars) { return {vars.begin(), vars.end()}; }

Module cut_bindings(const Module& module, std::span<const Var* const> vars) {
  const std::vector<std::string_view> entries = entries_of(module);
  return cut_out(module, {entries.begin(), entries.end()}, set_of(vars));
}

Module bypass_bindings(const Module& module, std::span<const Var* const> vars) {
  return bypass(module, set_of(vars));
}

template <bool takes_then>
Module flatten_branches(const Module& module, std::span<const Var* const> vars) {
  return take_branches(module, set_of(vars), takes_then);
}

Module change_entries(const Module& module, FunctionRef<const Function*(const Function*)> change) {
  Module result = module;
  for (const std::string_view name : entries_of(module)) {
    if (const auto* function = module.find_as<Function>(name))
      result.set(Name(name), change(function));
  }
  return result;
}

std::vector<const Var*> unused_parameters_of(const Module& module) {
  std::vector<const Var*> unused;
  change_entries(module, [&](const Function* function) {
    const Vars used = used_vars(function->body);
    std::ranges::copy_if(function->params, std::back_inserter(unused),
                         [&](const Var* param) { return !used.contains(param); });
    return function;
  });
  return unused;
}

Module drop_parameters(const Module& module, std::span<const Var* const> vars) {
  const Vars unwanted = set_of(vars);
  return change_entries(module, [&](const Function* function) {
    const Attr* declared = function->attrs.find(num_input_attr);
    std::vector<const Var*> params;
    size_t inputs = 0;
    for (int64_t i = 0; i < std::ssize(function->params); ++i) {
      if (unwanted.contains(function->params[i])) continue;
      params.push_back(function->params[i]);
      if (declared && i < declared->to_int()) ++inputs;
    }
    const Attrs attrs = declared ? with_num_input(function->attrs, inputs) : function->attrs;
    return infer_function(params, function->body, nullptr, function->is_pure(), attrs);
  });
}

// Those that would print as metadata.
std::vector<Expr> constants_of(const Module& module) {
  std::vector<Expr> constants;
  change_entries(module, [&](const Function* function) {
    for_each_expr(function, [&](Expr expr) {
      if (expr->as<Constant>() && expr->sinfo->ndim > 0) constants.push_back(expr);
    });
    return function;
  });
  return constants;
}

Module constants_to_parameters(const Module& module, std::span<const Expr> constants) {
  struct Lifter : Rewriter {
    Expr rewrite(Expr expr) override {
      if (!unwanted.contains(expr)) return Rewriter::rewrite(expr);
      return inputs.emplace_back(make_var("weight", expr->sinfo));
    }
    std::unordered_set<Expr> unwanted;
    std::vector<const Var*> inputs;
  };
  return change_entries(module, [&](const Function* function) {
    Lifter lifter;
    lifter.unwanted = {constants.begin(), constants.end()};
    const Function* lifted = lifter.rewrite_function(function);
    return with_inputs(lifted, lifter.inputs);
  });
}

std::vector<int64_t> large_sizes_of(const Module& module) {
  std::set<int64_t> sizes;
  for (const Global& global : module.functions()) {
    for_each_size(global.function->sinfo, [&](Scalar size) {
      if (as_int(size).value_or(0) > small_size) sizes.insert(size->int_value);
    });
  }
  return {sizes.begin(), sizes.end()};
}

struct ScalarShrinker : TirRewriter {
  using TirRewriter::rewrite;
  using TirRewriter::rewrite_all;

  Scalar rewrite(Scalar scalar) override {
    const bool shrinks = as_int(scalar) && std::ranges::binary_search(sizes, scalar->int_value);
    return shrinks ? int_imm(small_size, scalar->dtype) : TirRewriter::rewrite(scalar);
  }

  std::span<const int64_t> sizes;
};

// Each of the sizes shrinks wherever it is written, in kernels too, so that equal sizes stay equal.
class Shrinker : public Rewriter {
 public:
  Shrinker(const Module& module, std::span<const int64_t> sizes) : Rewriter(module) {
    scalars_.sizes = sizes;
    for (const auto& [name, global] : module.functions()) {
      if (const auto* kernel = global->as<PrimFunc>())
        update_function(name, scalars_.rewrite_kernel(kernel));
    }
  }

 private:
  StructInfo shrunk(StructInfo sinfo) {
    return rewrite_sizes(sinfo, [&](Scalar size) { return scalars_.rewrite(size); });
  }

  Expr rewrite(Expr expr) override {
    if (const auto* shape = expr->as<ShapeExpr>())
      return shape_expr(scalars_.rewrite_all(shape->dims));
    if (const auto* global = expr->as<GlobalVar>())
      return global_var(global->name, shrunk(global->sinfo));
    if (!expr->as<Call>()) return Rewriter::rewrite(expr);
    Call call = *expr->as<Call>();
    call.sinfo = nullptr;
    call.sinfo_args =
        rewrite_each(call.sinfo_args, [&](StructInfo sinfo) { return shrunk(sinfo); });
    return Rewriter::rewrite(make(call));
  }

  void rewrite_binding(const Binding& binding) override {
    Rewriter::rewrite_binding(
        {binding.var, binding.value, binding.cast ? shrunk(binding.cast) : nullptr});
  }

  const Var* rewrite_definition(const Var* var) override {
    return make_var(var->name, shrunk(var->sinfo), var->is_dataflow);
  }

  ScalarShrinker scalars_;
};

Module shrink_sizes(const Module& module, std::span<const int64_t> sizes) {
  return Shrinker(module, sizes).rewrite_module();
}

template <auto places_of, auto cut>
ModuleCut cut_at() {
  return {[](const Module& module) { return places_of(module).size(); },
          [](const Module& module, size_t begin, size_t end) {
            const auto places = places_of(module);
            return cut(module, std::span(places).subspan(begin, end - begin));
          }};
}

}  // namespace

const std::vector<ModuleCut>& module_cuts() {
  static const std::vector<ModuleCut> cuts{
      cut_at<entries_of, drop_functions>(),
      cut_at<bindings_of, cut_bindings>(),
      cut_at<branches_of, flatten_branches<true>>(),
      cut_at<branches_of, flatten_branches<false>>(),
      cut_at<bindings_of, bypass_bindings>(),
      cut_at<constants_of, constants_to_parameters>(),
      cut_at<unused_parameters_of, drop_parameters>(),
      cut_at<large_sizes_of, shrink_sizes>(),
  };
  return cuts;
}

size_t count_bindings(const Module& module) { return bindings_of(module).size(); }

}  // namespace relax
