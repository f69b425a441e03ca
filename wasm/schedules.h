// What the page shows of schedules, as JSON.
#pragma once

#include "core/driver/views/offers.h"
#include "core/schedule/schedule.h"
#include "wasm/json.h"

namespace relax {

json offers_json(const Offers& offers);
// Empty for a name that is no PrimFunc's.
json visit_orders_json(const Module& module, std::string_view function);
// As the lines of a schedule that is called `sch`.
json trace_json(const std::vector<schedule::RuleTrace>& traces, std::string_view function);

}  // namespace relax
