#include "core/driver/advice.h"

#include "core/passes/table.h"

namespace relax {
namespace {

void add_missing(std::string_view pass, const std::vector<std::string_view>& earlier,
                 std::vector<std::string_view>& missing) {
  const PassRecord* record = find_pass(pass);
  if (!record) return;
  for (const std::string_view needed : record->after) {
    if (contains(earlier, needed) || contains(missing, needed)) continue;
    add_missing(needed, earlier, missing);
    missing.push_back(needed);
  }
}

}  // namespace

std::string missing_passes(std::string_view pass, const std::vector<std::string_view>& earlier) {
  std::vector<std::string_view> missing;
  add_missing(pass, earlier, missing);
  return missing.empty() ? "" : cat(" ", pass, " usually comes after ", join(missing), ".");
}

void remark_on_idle(const PlannedStep& step, const std::vector<std::string_view>& earlier,
                    PassContext& context) {
  // Most steps of get_pipeline have nothing to do, and a program's own pass has no record.
  if (!step.is_written || step.options.find<PassObject>(step.pass.name)) return;
  const PassRecord* record = find_pass(step.pass.name);
  if (!record || record->idle.empty()) return;
  context.remark({},
                 cat(step.pass.name, " changed nothing: ", record->idle, ".",
                     missing_passes(step.pass.name, earlier)),
                 codes::idle);
}

void remark_if_not_disabled(const PlannedStep& step, PassContext& context) {
  const Pass& pass = step.pass;
  if (!contains(step.options.disabled_passes, pass.name)) return;
  context.remark({}, cat(pass.name, " runs although it is in disabled_pass: ",
                         pass.context_name.empty()
                             ? "that list only chooses among the passes of a Sequential"
                             : cat("there, as in TVM 0.25, its name is ", pass.context_name)));
}

}  // namespace relax
