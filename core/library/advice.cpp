#include "core/library/advice.h"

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

void remark_on_idle(const Pass& pass, const std::vector<std::string_view>& earlier,
                    PassContext& context) {
  // A program's own pass has no record.
  if (context.options.find<PassObject>(pass.name)) return;
  const PassRecord* record = find_pass(pass.name);
  if (!record || record->idle.empty()) return;
  context.remark(
      {},
      cat(pass.name, " changed nothing: ", record->idle, ".", missing_passes(pass.name, earlier)),
      codes::idle);
}

void remark_if_not_disabled(const Pass& pass, PassContext& context) {
  if (!contains(context.options.disabled_passes, pass.name)) return;
  context.remark({}, cat(pass.name, " runs although it is in disabled_pass: ",
                         pass.context_name.empty()
                             ? "that list only chooses among the passes of a Sequential"
                             : cat("there, as in TVM 0.25, its name is ", pass.context_name)));
}

}  // namespace relax
