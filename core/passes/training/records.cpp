#include "core/passes/records.h"

#include "core/passes/training/training.h"

namespace relax::passes {
namespace {

Module run_gradient(const Module& module, Arguments arguments, PassContext& context) {
  std::optional<std::vector<std::string>> names;
  if (const script::Value& given = arguments["require_grads"]; !given.is_none()) {
    names = map_each(given.to_items(),
                     [](const script::Value& name) { return std::string(name.to_string()); });
  }
  return gradient(module, context, arguments["func_name"].to_string(), names,
                  arguments["target_index"].to_int());
}

}  // namespace

std::vector<PassRecord> training_records() {
  return {
      {.name = "Gradient",
       .summary = "Adds a function that also gives the gradients of a scalar result.",
       .parameters = {{"func_name", Type::String, "The function to differentiate.", "",
                       R"("main")"},
                      {"require_grads", Type::Value,
                       "The variables to differentiate by; all parameters by default.", "None",
                       R"(["x"])"},
                      {"target_index", Type::Int, "Which result, where there are several.", "0"}},
       .run = run_gradient},
  };
}

}  // namespace relax::passes
