// Replaces symbolic sizes by numbers, which specialises a function to one shape.
//
//   def main(x: R.Tensor(("n", 4))):                   def main(x: R.Tensor((3, 4))):
//       y = R.reshape(x, R.shape([n * 4]))     =>          y = R.reshape(x, R.shape([12]))
//
// Kernels have sizes of their own, and stay general. Run this before LegalizeOps to get static ones.

#include <set>

#include "core/analysis/scopes.h"
#include "core/builder/substitution.h"
#include "core/ir/module_walk.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/ir/walk.h"
#include "core/passes/parameters/parameters.h"
#include "core/support/scoped_map.h"

namespace relax::passes {

namespace {

// A variable that is only the value of an R.Prim may be negative.
void refuse_negative_sizes(const Function* function, const ScalarMap& sizes) {
  const auto check = [&](StructInfo part) {
    for (const Scalar var : part->dims.value_or(Scalars())) {
      const Scalar given = value_or(sizes, var);
      if (given && as_int(given).value_or(0) < 0)
        fail(var->name, " is given ", given, ", which no tensor's size can be");
    }
    return part;
  };
  rewrite_types(types_of(function->params), check);
  for_each_binding(function, [&](const Binding& binding) {
    if (binding.cast) rewrite_types(binding.cast, check);
  });
}

}  // namespace

Module bind_symbolic_vars(const Module& module, const std::vector<SizeValue>& values,
                          const std::optional<std::string>& function) {
  if (function && !module.find_as<Function>(*function))
    fail("the module has no Relax function ", *function, did_you_mean(*function, module.names()));
  std::unordered_map<std::string_view, Scalar> by_name;
  for (const SizeValue& given : values) by_name.emplace(given.name, given.value);
  Module result = module;
  std::set<std::string_view> met;
  for (const auto& [name, before] : relax_functions(module)) {
    if (function && name != *function) continue;
    ScalarMap sizes;
    std::set<std::string_view> bound;
    for (const Scalar var : size_vars_defined_in(before)) {
      met.insert(var->name);
      const Scalar given = value_or(by_name, var->name);
      if (!given) continue;
      if (!bound.insert(var->name).second)
        fail(name, " has several sizes named ", var->name, "; give each its own name");
      if (given->dtype.is_float() && !var->dtype.is_float())
        fail(var->name, " is ", var->dtype, ", so it must be given a whole number");
      sizes[var] = cast(given, var->dtype);
    }
    if (sizes.empty()) continue;
    refuse_negative_sizes(before, sizes);
    result.set(name, substitute(before, {}, sizes));
  }
  for (const SizeValue& given : values) {
    if (met.contains(given.name)) continue;
    fail(function.value_or("the module"), " has no symbolic size ", given.name,
         met.empty() ? "" : "; it has ", join(met));
  }
  return result;
}

}  // namespace relax::passes
