// Scalar expressions: the sizes in Relax's shapes, and everything that a kernel computes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>

#include "core/ir/dtype.h"
#include "core/ir/intrinsics.h"
#include "core/support/function_ref.h"
#include "core/support/text.h"

namespace relax {

struct ScalarNode;
struct BufferNode;
using Buffer = const BufferNode*;

// A pointer that may be null, wrapped so that formulas can use operators. `==` is identity; `same`
// compares structure, and `equal` builds a comparison.
class Scalar {
 public:
  Scalar() = default;
  explicit Scalar(const ScalarNode* node) : node_(node) {}

  const ScalarNode* operator->() const { return node_; }
  const ScalarNode& operator*() const { return *node_; }
  const ScalarNode* get() const { return node_; }
  explicit operator bool() const { return node_ != nullptr; }
  friend bool operator==(const Scalar&, const Scalar&) = default;

 private:
  const ScalarNode* node_ = nullptr;
};

using Scalars = List<Scalar>;

// clang-format off
enum class ScalarKind : uint8_t {
  Int,        // int_value; booleans too
  Float,      // float_value
  String,     // name
  Var,        // name; a variable is its node, so two may share a name
  Cast,
  Add, Sub, Mul,
  Div, Mod,   // Integers round towards zero.
  FloorDiv, FloorMod, Min, Max,
  Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual,
  And, Or, Not,
  Select,     // condition, then, else; evaluates both, unlike the intrinsic if_then_else
  Load,       // buffer, with the indices as operands
  MaskedLoad, // a load of a vector, and which of its lanes take part
  Call,       // of `callee`, or else of the function `name`
  Let,        // body, variable, value
  Ramp,       // base, stride, lanes
  Broadcast,  // value, lanes
};
// clang-format on

struct ScalarNode {
  ScalarKind kind;
  DType dtype;
  bool is_size_var = false;  // A variable known not to be negative.
  // `make_scalar` works out these four, and enforces the limits.
  bool has_vars = false;
  bool has_effects = false;
  uint16_t depth = 1;
  uint32_t nodes = 1;
  int64_t int_value = 0;
  double float_value = 0;
  Name name{};
  const Intrinsic* callee = nullptr;  // `name` is then its name.
  Scalars operands{};
  Buffer buffer = nullptr;  // For a pointer variable, says the dtype and scope that it points to.
};

// These build exactly the node asked for. scalar_ops.h has the forms that convert and fold.
Scalar make_scalar(ScalarNode node);
Scalar make_scalar(ScalarKind kind, DType dtype, Scalars operands);
Scalar int_imm(int64_t value, DType dtype = dtypes::int64);
Scalar float_imm(double value, DType dtype = dtypes::float32);
Scalar bool_imm(bool value);
Scalar string_imm(Name value);
Scalar scalar_var(Name name, DType dtype = dtypes::int64);
Scalar intrinsic(const Intrinsic& callee, DType dtype, Scalars arguments);
// A name that no record has is that of a function of which nothing is known.
Scalar intrinsic(Name name, DType dtype, Scalars arguments);
Scalar with_operands(Scalar scalar, Scalars operands);

inline bool is_call(Scalar scalar, const Intrinsic& callee) { return scalar->callee == &callee; }
inline bool is_var(Scalar scalar) { return scalar->kind == ScalarKind::Var; }
inline std::optional<int64_t> as_int(Scalar scalar) {
  return scalar->kind == ScalarKind::Int ? std::optional(scalar->int_value) : std::nullopt;
}
inline bool is_int(Scalar scalar, int64_t value) { return as_int(scalar) == value; }
// All the values, if each is an integer literal.
std::optional<std::vector<int64_t>> as_ints(Scalars scalars);

// Calls `visit` on each mention of a variable, in the order that they print.
void for_each_var(Scalar scalar, FunctionRef<void(Scalar)> visit);

// The same tree over the same variables. Either may be null.
bool same(Scalar a, Scalar b);
bool same(Scalars a, Scalars b);

// Calls `visit` on every node, operands first.
void for_each_node(Scalar scalar, FunctionRef<void(Scalar)> visit);
bool any_node(Scalar scalar, FunctionRef<bool(Scalar)> test);

}  // namespace relax

template <>
struct std::hash<relax::Scalar> {
  size_t operator()(relax::Scalar scalar) const {
    return reinterpret_cast<uintptr_t>(scalar.get()) / alignof(relax::ScalarNode);
  }
};

namespace relax {

using ScalarMap = std::unordered_map<Scalar, Scalar>;

// Replaces variables, and folds nothing.
Scalar substitute(Scalar scalar, const ScalarMap& values);

}  // namespace relax
