// Finds the module in whatever was pasted, and the passes that the script applies to it.
#pragma once

#include <string>
#include <vector>

#include "core/script/pasted/excerpt.h"
#include "core/script/script.h"

namespace relax::script {

struct PastedScript {
  Excerpt module;
  std::vector<std::string> module_names;  // Of all that the script defines, each distinct.
  std::string module_name;
  Excerpt pipeline;                        // As pipeline text.
  std::vector<Diagnostic> notes;           // On the choice of the module.
  std::vector<Diagnostic> pipeline_notes;  // On what was taken for the pipeline, and what was not.
};

// `code` is without markup. With no `wanted` name, the module is the one that the script transforms.
PastedScript take_apart(Excerpt code, std::string_view wanted);

// As `read_script`, with errors and origins at their places in what was pasted.
Script read_excerpt(const Excerpt& module);

}  // namespace relax::script
