// What a step is told of its place in the pipeline, from the table of passes.
#pragma once

#include "core/passes/pass.h"

namespace relax {

namespace codes {
// Why a step did nothing.
inline constexpr Code idle{"idle"};
}  // namespace codes

// A sentence that names the passes which should have run before `pass`, and are not in `earlier`.
// It starts with a space, and is empty where there are none.
std::string missing_passes(std::string_view pass, const std::vector<std::string_view>& earlier);

// For a step that has changed nothing and has not said why.
void remark_on_idle(const Pass& pass, const std::vector<std::string_view>& earlier,
                    PassContext& context);

// For a step that runs although its PassContext names it in disabled_pass.
void remark_if_not_disabled(const Pass& pass, PassContext& context);

}  // namespace relax
