#include "core/passes/records.h"

#include "core/ops/registry.h"
#include "core/passes/layout/layout.h"
#include "core/passes/outside_dataflow.h"

namespace relax::passes {
namespace {

DesiredLayouts read_layouts(const script::Value& given, PassContext& context) {
  const Table table =
      table_in(given, R"(a table by operator, such as {"relax.nn.conv2d": ["NHWC", "OHWI"]})");
  DesiredLayouts desired;
  for (size_t i = 0; i < table.keys.size(); ++i) {
    const std::string name(table.keys[i]);
    if (table.values[i].is_string())
      table.values[i].fail_expecting(R"(a list of layouts, such as ["NHWC", "OHWI"])");
    desired[name] = strings_in(table.values[i]);
    const Op* op = name.starts_with("relax.") ? find_op(name.substr(6)) : nullptr;
    if (op && op->layout) continue;
    context.remark({}, find_op(name) ? cat(name, " is ignored; write relax.", name)
                                     : cat(name, " is no operator that can change its layout"));
  }
  return desired;
}

Module run_convert_layout(const Module& module, Arguments arguments, PassContext& context) {
  if (const auto* given = callback_in<LayoutCallback>(arguments["layout_cb"],
                                                      "a callback that gives a call's layouts")) {
    if (const auto* table = arguments["desired_layouts"].as<python::Dict>();
        table && table->size() > 0)
      context.remark({}, "desired_layouts is ignored, as layout_cb takes its place");
    remark_if_outside_dataflow(module, context, [](const Op& op) { return op.layout != nullptr; });
    return convert_layout(module, context, given->call);
  }
  DesiredLayouts desired = read_layouts(arguments["desired_layouts"], context);
  remark_if_outside_dataflow(
      module, context, [&](const Op& op) { return desired.contains(cat("relax.", op.name)); });
  return convert_layout(module, context, [&](const Call*) { return desired; });
}

}  // namespace

std::vector<PassRecord> layout_records() {
  return {
      {.name = "ConvertLayout",
       .summary = "Gives convolutions other layouts, and lets the operators around them follow.",
       .idle = "no operator of desired_layouts is called with other layouts. It must come before "
               "LegalizeOps",
       .parameters = {{"desired_layouts", Type::Value,
                       "For each operator, layouts for its data, weight and perhaps result.", "",
                       R"({"relax.nn.conv2d": ["NHWC", "OHWI"]})"},
                      {"layout_cb", Type::Callback, "Gives such a table for each call.", "None"}},
       .run = run_convert_layout},
      {.name = "ToMixedPrecision",
       .summary = "Does products in float16, and keeps float32 where it matters.",
       .idle = "no product or convolution is left in float32. It must come before LegalizeOps",
       .parameters = {{"out_dtype", Type::String, "What products accumulate in.", R"("float32")",
                       R"("float16")"},
                      {"fp16_input_names", Type::Strings, "Parameters that become float16.", "None",
                       R"(["w"])"}},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             const auto out_dtype = arguments["out_dtype"].to<DType>();
             if (!out_dtype.is_float())
               arguments["out_dtype"].fail_expecting(R"(a float dtype, such as "float32")");
             return to_mixed_precision(module, context, out_dtype,
                                       arguments.strings("fp16_input_names"));
           }},
  };
}

}  // namespace relax::passes
