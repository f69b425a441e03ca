#include "core/passes/records.h"

#include "core/passes/form/form.h"

namespace relax::passes {

std::vector<PassRecord> form_records() {
  return {
      {.name = "Normalize",
       .summary = "Names every intermediate value; reading a module already does.",
       .opt_level = 1,
       .run = plain<normalize>},
      {.name = "ToNonDataflow",
       .summary = "Dissolves dataflow blocks into plain bindings.",
       .run = plain<to_non_dataflow>},
      {.name = "RemovePurityChecking",
       .summary = "Takes pure functions at their word, so that lowering may add effects.",
       .run = plain<remove_purity_checking>},
  };
}

}  // namespace relax::passes
