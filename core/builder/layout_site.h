// What an operator's layout rule is written with.
#pragma once

#include "core/builder/arrangement.h"
#include "core/builder/op.h"

namespace relax {

// A call as it was written, whose tensors all have known ranks. Its rule says how the call takes
// them and how its result then comes out; whatever it does not mention stays as written.
class LayoutSite : public CallSite {
 public:
  LayoutSite(const Call* call, const Analyzer& analyzer)
      : CallSite(call, analyzer), taken(call->args.size()), attrs(call->attrs) {}

  // How the operand is stored now; of a tuple, its first field.
  const Arrangement& held(size_t operand) const { return held_by_field[operand].front(); }
  // The usual choice: these operands and the result are all stored alike.
  void use(const Arrangement& arrangement, std::initializer_list<size_t> operands = {0}) {
    for (const size_t operand : operands) taken[operand] = arrangement;
    result = arrangement;
  }
  void set(std::string_view attribute, const Attr& value) { attrs = attrs.with(attribute, value); }
  // The layouts that the user asks of this operator, or null. Only a rule that asks can have any.
  const std::vector<std::string>* desired() {
    has_asked = true;
    return wishes;
  }

  // Given by the pass.
  std::vector<std::vector<Arrangement>> held_by_field;
  const std::vector<std::string>* wishes = nullptr;

  // Set by the rule.
  std::vector<std::optional<Arrangement>> taken;  // For every field, where an operand is a tuple.
  std::optional<Arrangement> result;              // For its fields, where it is a tuple.
  size_t arranged_results = SIZE_MAX;             // Later fields of a tuple stay as written.
  Attrs attrs;
  Expr new_axes = nullptr;  // In place of the second operand.
  bool has_asked = false;
  std::string remark;  // Why a desired layout is not used.
  std::string fault;   // What TVM does in its place, where that changes the result.
};

}  // namespace relax
