// Reading a `def` into IR.
#pragma once

#include "core/script/read/evaluator.h"

namespace relax::script {

// What one of TVMScript's decorators says.
struct Decoration final : python::Object {
  enum class Kind : uint8_t { Function, Kernel, Module, Rewriter, RelaxMacro, KernelMacro };

  std::string_view class_name() const override { return "function"; }
  // Reads the function that it is given.
  Value call(Arguments& arguments) override;
  bool is_kernel() const { return kind == Kind::Kernel; }

  Kind kind = Kind::Function;
  bool is_hygienic =
      true;  // A macro sees the names around its definition, not those around its call.
  bool is_private = false;
  bool is_pure = true;
  bool is_s_tir = false;
  bool check_well_formed = true;
};

// Nothing unless `arguments` are those of a decorator, such as `R.function(private=True)`.
std::optional<Value> call_decorator(Evaluator& evaluator, Arguments& arguments);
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

Module read_class(Evaluator& evaluator, const python::Statement& definition,
                  const Decoration& decoration);
Expr read_lone_function(Evaluator& evaluator, const python::Function& function,
                        const Decoration& decoration);

// Adds the attributes of a `func_attr` call to `attrs`.
void read_func_attr(Arguments& arguments, Attrs& attrs);
// `attrs`, with the symbol that a public function is called by.
Attrs with_linkage(Attrs attrs, const python::Statement& def, const Decoration& decoration);

}  // namespace relax::script
