// Relay, the IR that TVM had before Relax: reading its text, inferring its types and printing it.
#pragma once

#include "core/relay/expr.h"
#include "core/script/pasted/excerpt.h"
#include "core/script/script.h"

namespace relax::relay {

// Whether `text` starts as Relay does, rather than as Python.
bool is_relay_text(std::string_view text);
// The Relay module in `code`, if that is what it holds, with notes on what is left out around it.
std::optional<script::Excerpt> find_relay(const script::Excerpt& code,
                                          std::vector<Diagnostic>& notes);

// The module with its types inferred. Throws a Diagnostic where the text is wrong.
Module read_module(std::string_view text);
// As above, with errors and origins placed in what was pasted.
Module read_excerpt(const script::Excerpt& code);

// Gives every node its type. Each function is inferred alone, from the others' signatures.
Module infer_types(const Module& module);

// With `show_meta`, the values of the constants follow, where the text that was read had them.
script::Printed print_module(const Module& module, bool show_meta = false);

// As `fn (...) {...}`.
std::string print_function(Expr function);

// Equal for two functions that differ only in their variables' names and their attributes' order.
std::string structural_key(Expr function);

}  // namespace relax::relay
