#include "core/analysis/dependencies.h"

#include "core/analysis/aliasing/aliasing.h"
#include "core/analysis/scopes.h"
#include "core/analysis/size_uses.h"
#include "core/ir/walk.h"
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

void await_accesses(List<Binding> bindings, Aliasing& aliasing,
                    std::vector<Dependencies>& dependencies) {
  if (!aliasing.has_writes()) return;
  struct Latest {
    std::optional<size_t> writer;
    Positions readers;  // Since then.
  };
  HashMap<Aliasing::Memory, Latest> by_memory;
  for (size_t i = 0; i < bindings.size(); ++i) {
    const auto await = [&](size_t earlier) {
      if (earlier != i) dependencies[i].awaited.push_back(earlier);
    };
    for (const Aliasing::Access& access : aliasing.accesses_of(bindings[i].var)) {
      Latest& latest = by_memory[access.memory];
      if (latest.writer) await(*latest.writer);
      if (access.is_write) {
        std::ranges::for_each(latest.readers, await);
        latest = {i, {}};
      } else {
        latest.readers.push_back(i);
      }
    }
    if (dependencies[i].awaited.empty()) continue;
    HashSet<size_t> known;
    for (const size_t operand : dependencies[i].operands) known.insert(operand);
    std::erase_if(dependencies[i].awaited, [&](size_t earlier) { return !known.insert(earlier); });
  }
}

}  // namespace

std::vector<Dependencies> find_dependencies(const BindingBlock& block, const Builder& builder,
                                            Aliasing* aliasing) {
  if (!aliasing) {
    ModuleMemory memory(builder.module());
    Aliasing alone({memory}, as_function(make(Seq{tuple_sinfo({}), {block}, tuple_expr({})})));
    return find_dependencies(block, builder, &alone);
  }
  std::vector<Dependencies> dependencies(block.bindings.size());
  add_operands(block.bindings, dependencies);
  await_accesses(block.bindings, *aliasing, dependencies);
  await_sizes(block.bindings, builder, dependencies);
  return dependencies;
}

std::vector<Dependencies> operands_only(const std::vector<Dependencies>& dependencies) {
  return map_each(dependencies,
                  [](const Dependencies& needs) { return Dependencies{needs.operands}; });
}

void note_broken_waits(const BindingBlock& block, const std::vector<Dependencies>& dependencies,
                       FunctionRef<int64_t(size_t)> rank_of, const Aliasing& aliasing) {
  for (size_t i = 0; i < dependencies.size(); ++i) {
    for (const size_t position : dependencies[i].awaited) {
      if (rank_of(position) < rank_of(i)) continue;
      const Binding& earlier = block.bindings[position];
      aliasing.tvm_differs(
          block.bindings[i].origins,
          cat("puts this before ", earlier.var->name,
              earlier.cast ? ", whose R.match_cast defines one of its sizes"
                           : ", although one of the two overwrites what the other reads"));
      break;
    }
  }
}

}  // namespace relax
