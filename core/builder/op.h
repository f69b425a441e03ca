// The schema of an operator: one record says all there is to know about it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/arith/analyzer.h"
#include "core/ir/expr.h"
#include "core/ir/spelling.h"

namespace relax {

class Backward;
class Builder;
class Kernel;
class LayoutSite;

// An operand, and what a bare Python value written in its place becomes.
struct Input {
  enum class Form : uint8_t {
    Value,  // A number is R.prim_value, a string R.str, a list a tuple.
    Shape,  // As Value, but a list is R.shape.
    DType,  // As Value, but a string is R.dtype.
  };

  Input(const char* name, Form form = Form::Value, std::optional<Attr> fallback = std::nullopt)
      : name(name), form(form), fallback(fallback) {}

  std::string_view name;
  Form form;
  // Absent where the operand is required. None leaves a last operand out of the call.
  std::optional<Attr> fallback;
};

struct AttrSpec {
  // A lone integer is accepted for Ints. Any keeps the value as written.
  enum class Type : uint8_t { Bool, Int, Float, String, DType, Ints, IndexMap, Any };

  std::string_view name;
  Type type;
  std::optional<Attr> fallback = std::nullopt;  // Absent where the attribute is required.
  bool accepts_none = false;                    // Implied where the fallback is None.
};

// A call under inference or lowering, with its operands in normal form.
class CallSite {
 public:
  CallSite(const Call* call, const Analyzer& analyzer) : call(call), analyzer(analyzer) {}

  Expr arg(size_t index) const { return call->args[index]; }
  const Attr& attr(std::string_view name) const { return call->attrs.at(name); }
  // The operand's struct info; fails unless it is a tensor.
  StructInfo tensor(size_t index) const;

  // The message goes on from the operator's name: "R.add" + " cannot broadcast ...".
  template <typename... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    fail_with(cat(parts...), {});
  }
  template <typename... Parts>
  [[noreturn]] void unsupported(const Parts&... parts) const {
    fail_with(cat(parts...), codes::not_supported);
  }

  const Call* call;
  const Analyzer& analyzer;

 private:
  [[noreturn]] void fail_with(const std::string& message, Code code) const;
};

// What ToMixedPrecision does with an operator.
enum class Precision : uint8_t {
  Full,    // Gets its operands as they were written.
  Follow,  // Works in half precision where its operands already are.
  Half,    // Always gets half-precision operands.
};

struct Op {
  std::string_view name;  // As after `R.`, such as "nn.softmax".
  std::string_view summary;

  // Python takes the inputs and then the attributes, in this order.
  std::vector<Input> inputs{};
  std::vector<AttrSpec> attrs{};
  // The order that the attributes print in, where it is another.
  std::vector<std::string_view> printed_attrs{};
  // Gives the one spelling of attributes that have several, such as padding=1 for [1, 1, 1, 1].
  Attrs (*canonicalize)(Attrs) = nullptr;
  bool is_variadic = false;  // Any number of operands may follow `inputs`.
  bool is_pure = true;
  bool allocates = false;  // Each call gives new memory, so two are never the same value.

  StructInfo (*infer)(const CallSite&) = nullptr;
  // Where TVM infers a wrong type for the call, what it does, to follow "it infers that R.name";
  // otherwise nothing. Reading a module gives it as a note.
  std::string (*tvm_infers)(const CallSite&) = nullptr;

  // LegalizeOps uses one of these. `lower` writes the kernel; `expand` gives other Relax in the
  // call's place, or the call itself to leave it.
  void (*lower)(Kernel&) = nullptr;
  Expr (*expand)(const Call*, Builder&) = nullptr;
  // Takes the place of `lower` in the interpreter, so that calls run which TVM has no kernel for.
  void (*run)(Kernel&) = nullptr;

  // Gives the operands' gradients from the result's, for Gradient.
  void (*gradient)(Backward&) = nullptr;
  // Chooses the layouts of the operands and the result, for ConvertLayout.
  void (*layout)(LayoutSite&) = nullptr;
  Precision precision = Precision::Full;

  // Spells out a call's shorthands that depend on its operands, such as a size of -1 in R.reshape.
  // The parser calls it, with the operands in normal form.
  const Call* (*desugar)(const CallSite&) = nullptr;
};

// The type of an operator's result. Fails on a negative size.
StructInfo infer_call(const CallSite& site);

// Every attribute of `op` in printing order: checked, converted, canonical, and with defaults for
// those that `given` lacks.
Attrs complete_attrs(const Op& op, Attrs given);

}  // namespace relax
