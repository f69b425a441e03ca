// Reading and printing TVMScript.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/ir/module.h"
#include "core/script/dialect.h"

namespace relax::script {

struct Script {
  Module module;
  Dialect dialect;  // The one that its spelling points to; 0.25 where nothing does.
  std::vector<Diagnostic> notes{};
};

inline constexpr std::string_view no_module =
    "there is no module here; paste one that starts with @I.ir_module, or an @R.function";

// The module that `text` defines: an @I.ir_module class, or functions without one. For a whole
// script, see Run. Throws a Diagnostic where it is wrong or ill-formed.
Script read_script(std::string_view text);
inline Module read_module(std::string_view text) { return read_script(text).module; }

// Bytes of a printed module that hold a binding or a kernel block.
struct PrintedSpan {
  size_t begin;
  size_t end;
  Origins origins;
};

struct Printed {
  std::string text;
  std::vector<PrintedSpan> spans;
  // The first thing that could not be written as asked. The text has it as 0.25 would.
  std::optional<Diagnostic> error{};
  // Where `show_meta` meets constants without values: Python that defines `metadata` with random
  // ones. Empty if even their types are not known.
  std::string stand_ins{};
};

// With `show_meta`, the values of the constants come first and every name is one of Python's, so that
// the text can be read back.
Printed print_module(const Module& module, bool show_meta = false,
                     Dialect dialect = Dialect::V0_25);

// A Relax function or a PrimFunc that stands alone.
Printed print_function(Expr function, bool show_meta = false, Dialect dialect = Dialect::V0_25);

// As in the annotation of a binding.
std::string print_type(StructInfo sinfo);

}  // namespace relax::script
