#include "core/analysis/dependencies.h"

#include "core/analysis/size_uses.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/support/hash_map.h"

namespace relax {
namespace {

void add_operands(List<Binding> bindings, std::vector<Dependencies>& dependencies) {
  HashMap<const Var*, size_t> positions;
  positions.reserve(bindings.size());
  for (size_t i = 0; i < bindings.size(); ++i) {
    const auto note = [&](const Var* var) {
      if (const size_t* found = positions.find(var)) dependencies[i].operands.push_back(*found);
    };
    for_each_use(bindings[i].value, note);
    for_each_shape_var(bindings[i].cast, note);
    positions[bindings[i].var] = i;
  }
}

void await_sizes(List<Binding> bindings, const Builder& builder,
                 std::vector<Dependencies>& dependencies) {
  HashMap<Scalar, size_t> definitions;
  for (size_t i = 0; i < bindings.size(); ++i) {
    const auto note = [&](Scalar var) {
      if (const size_t* found = definitions.find(var)) dependencies[i].awaited.push_back(*found);
    };
    if (!definitions.empty()) {
      for_each_size_var(bindings[i].value, note);
      for_each_size_var(bindings[i].var, note);
    }
    if (!bindings[i].cast) continue;
    for (const Scalar var : definable_size_vars(bindings[i].cast)) {
      if (!builder.is_defined(var)) definitions.try_add(var, i);
    }
  }
}

void await_readers(List<Binding> bindings, std::vector<Dependencies>& dependencies) {
  const auto in_place = [](const Binding& binding) {
    return as_call_of(ops::call_tir_inplace, binding.value);
  };
  if (std::ranges::none_of(bindings, in_place)) return;

  HashMap<Expr, Positions> readers;
  for (size_t i = 0; i < bindings.size(); ++i) {
    for (const Expr input : ops::overwritten_inputs(bindings[i].value)) {
      const Positions earlier = std::exchange(readers[input], {});
      Positions& awaited = dependencies[i].awaited;
      awaited.insert(awaited.end(), earlier.begin(), earlier.end());
    }
    for_each_use(bindings[i].value, [&](const Var* var) { readers[var].push_back(i); });
  }
}

}  // namespace

std::vector<Dependencies> find_dependencies(const BindingBlock& block, const Builder& builder) {
  std::vector<Dependencies> dependencies(block.bindings.size());
  add_operands(block.bindings, dependencies);
  await_sizes(block.bindings, builder, dependencies);
  await_readers(block.bindings, dependencies);
  return dependencies;
}

}  // namespace relax
