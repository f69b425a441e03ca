// Reading a `def` into IR.
#pragma once

#include "core/script/read/evaluator.h"

namespace relax::script {

// What a function's decorator says.
struct Decoration {
  bool is_kernel = false;  // @T.prim_func, else @R.function.
  bool is_private = false;
  bool is_pure = true;
  bool is_s_tir = false;
  bool check_well_formed = true;
};

// Nothing for a plain Python function.
std::optional<Decoration> decoration_of(Evaluator& evaluator, const python::Statement& def);

// The type of a Relax function, from its heading alone.
StructInfo read_signature(Evaluator& evaluator, const python::Statement& def,
                          const Decoration& decoration);

// Of a kernel, only the result, which is all that another kernel needs to call it.
StructInfo read_kernel_signature(Evaluator& evaluator, const python::Statement& def);

const Function* read_relax_function(Evaluator& evaluator, const python::Statement& def,
                                    const Decoration& decoration);
const PrimFunc* read_kernel(Evaluator& evaluator, const python::Statement& def,
                            const Decoration& decoration);

// The functions of a class, whatever its decorator. They see the names that `outer` has.
Module read_class_body(const Evaluator& outer, const python::Statement& definition);

// Adds the attributes of a `func_attr` call to `attrs`.
void read_func_attr(Arguments& arguments, Attrs& attrs);
// `attrs`, with the symbol that a public function is called by.
Attrs with_linkage(Attrs attrs, const python::Statement& def, const Decoration& decoration);

}  // namespace relax::script
