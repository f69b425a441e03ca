// TVMScript, in the dialect of TVM 0.25.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/ir/module.h"

namespace relax::script {

// The module that `text` defines: an @I.ir_module class, or functions without one. The text is
// parsed, never executed. Throws a Diagnostic where it is wrong or ill-formed.
Module read_module(std::string_view text);

// Bytes of a printed module that hold a binding or a kernel block.
struct PrintedSpan {
  size_t begin;
  size_t end;
  Origins origins;
};

struct Printed {
  std::string text;
  std::vector<PrintedSpan> spans;
};

// With `show_meta`, the values of the constants come first, so that the text can be read back.
Printed print_module(const Module& module, bool show_meta = false);

// As in the annotation of a binding.
std::string print_type(StructInfo sinfo);

}  // namespace relax::script
