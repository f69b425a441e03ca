#include "wasm/schedules.h"

#include <algorithm>

#include "core/driver/views/visit_order.h"
#include "core/schedule/trace.h"

namespace relax {

json offers_json(const Offers& offers) {
  const auto subjects = map_each(offers.subjects, [](const OfferSubject& subject) {
    const auto own = map_each(subject.offers, [](const Offer& offer) {
      return json{{"primitive", offer.primitive}, {"summary", offer.summary},
                  {"call", offer.call},           {"about", offer.about},
                  {"lines", offer.lines},         {"refusal", offer.refusal}};
    });
    return json{
        {"kind", subject.is_loop ? "loop" : "block"}, {"name", subject.name}, {"offers", own}};
  });
  return {
      {"subjects", subjects}, {"workOn", offers.work_on}, {"needsWorkOn", offers.needs_work_on}};
}

json visit_orders_json(const Module& module, std::string_view function) {
  const auto* found = module.find_as<PrimFunc>(function);
  if (!found) return json::array();
  return map_each(visit_orders_of(found), [](const VisitOrder& order) {
    return json{{"block", order.block},     {"buffer", order.buffer},      {"rows", order.rows},
                {"columns", order.columns}, {"isCorner", order.is_corner}, {"cells", order.cells}};
  });
}

json trace_json(const std::vector<schedule::RuleTrace>& traces, std::string_view function) {
  const auto trace = std::ranges::find_if(
      traces, [&](const schedule::RuleTrace& each) { return each.function == function; });
  if (trace == traces.end()) fail("no rule has scheduled ", function, " in this step");
  return map_each(trace->instructions, [&](const schedule::Instruction& instruction) {
    if (schedule::has_free_variable(instruction)) {
      unsupported("the trace of ", function,
                  " is not supported as text: it has a symbolic size, for which there is no name");
    }
    return schedule::written(instruction);
  });
}

}  // namespace relax
