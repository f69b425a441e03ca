#include "core/passes/records.h"

#include "core/passes/offloading/offloading.h"
#include "core/script/patterns/language.h"

namespace relax::passes {
namespace {

using script::Value;

template <typename Wanted>
const Wanted* defined_callback(const Value& value, std::string_view role) {
  if (value.is_none() || script::object_in<Wanted>(value)) return script::object_in<Wanted>(value);
  value.fail_expecting(cat("a function or None as ", role));
}

// `(name, pattern, annotation_patterns, check, attrs_getter)`, of which two are required.
FusionPattern read_fusion_pattern(const Value& entry) {
  if (const auto* ready = script::object_in<FusionPatternObject>(entry)) return ready->fusion;
  std::vector<Value> fields = entry.to_items().to_vector();
  if (fields.size() < 2 || fields.size() > 5)
    entry.fail_expecting(R"(a name and a pattern, such as ("blas.matmul", pattern))");
  if (fields[1].is_sequence()) {
    fail_at(fields[1].range, "this gives a pattern and its named parts; put a * before it");
  }
  fields.resize(5);
  FusionPattern read{fields[0].to_string(), dpl::to_pattern(fields[1])};
  if (!fields[2].is_none()) {
    const auto [names, parts] = table_in(fields[2], "a dictionary of the pattern's parts");
    for (size_t i = 0; i < names.size(); ++i)
      read.annotations.emplace_back(names[i], dpl::to_pattern(parts[i]));
  }
  read.check = defined_callback<PatternCheck>(fields[3], "a check");
  read.attrs_getter = defined_callback<PatternAttrsGetter>(fields[4], "an attribute getter");
  return read;
}

Module fuse_by_pattern(const Module& module, Arguments arguments, PassContext& context) {
  return fuse_ops_by_pattern(module, context,
                             map_each(arguments["patterns"].to_items(), read_fusion_pattern),
                             {.bind_constants = arguments["bind_constants"].to_bool(),
                              .annotate_codegen = arguments["annotate_codegen"].to_bool(),
                              .entry_functions = arguments.strings("entry_functions")});
}

}  // namespace

std::vector<PassRecord> offloading_records() {
  return {
      {.name = "FuseOpsByPattern",
       .summary = "Moves each match of a pattern into a function named for it.",
       .idle = "no pattern has a new match",
       .parameters =
           {{"patterns", Type::Value, "Names and patterns, the most wanted first.", "",
             R"([("blas.matmul", is_op("relax.matmul")(wildcard(), wildcard()))])"},
            {"bind_constants", Type::Bool, "Keep constants inside the new functions.", "True"},
            {"annotate_codegen", Type::Bool, "Make each match a region for its back end.", "False"},
            {"entry_functions", Type::Strings, "The functions to search; None for all.", "None"}},
       .run = fuse_by_pattern},
      {.name = "MergeCompositeFunctions",
       .summary = "Gathers neighbouring matches for one back end into one region.",
       .idle = "no composite is left to merge",
       .after = {"FuseOpsByPattern"},
       .run = plain<merge_composite_functions>},
      {.name = "RunCodegen",
       .summary = "Hands each region to its back end, and calls it by name.",
       .parameters = {{"target_options", Type::Value,
                       "A dictionary for each back end, by its name.", "None"},
                      {"entry_functions", Type::Strings,
                       "Private functions to treat as the public ones are.", "None"}},
       .after = {"FuseOpsByPattern", "MergeCompositeFunctions"},
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             return run_codegen(module, context, arguments["target_options"].to<Attrs>(),
                                arguments.strings("entry_functions"));
           }},
      {.name = "AllocateWorkspace",
       .summary = "Passes one scratch tensor to the regions that ask for one.",
       .run = plain<allocate_workspace>},
  };
}

}  // namespace relax::passes
