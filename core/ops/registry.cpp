#include "core/ops/registry.h"

#include <unordered_map>

#include "core/ops/calls.h"
#include "core/ops/inspection.h"
#include "core/ops/memory.h"
#include "core/ops/runtime.h"
#include "core/ops/tensor_ops.h"
#include "core/support/scoped_map.h"

namespace relax {

const std::vector<const Op*>& all_ops() {
  static const std::vector<const Op*> all = [] {
    using namespace ops;
    std::vector<const Op*> records;
    for (const auto& family :
         {call_ops(), runtime_ops(), inspection_ops(), memory_ops(), tensor_ops()}) {
      records.insert(records.end(), family.begin(), family.end());
    }
    return records;
  }();
  return all;
}

const Op* find_op(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Op*> index;
    for (const Op* op : all_ops()) index[op->name] = op;
    return index;
  }();
  return value_or(by_name, name);
}

const Op& op_named(std::string_view name) {
  const Op* op = find_op(name);
  if (!op) unsupported("the operator R.", name, " is not supported");
  return *op;
}

Expr op(std::string_view name, Exprs args, Attrs attrs) {
  const Op& named = op_named(name);
  return call_op(named, args, complete_attrs(named, attrs));
}

}  // namespace relax
