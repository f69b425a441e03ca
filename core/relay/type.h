// Relay's types. Unlike Relax's, a size is a number or `?`, and never a formula.
#pragma once

#include <cstdint>
#include <limits>

#include "core/ir/dtype.h"
#include "core/support/function_ref.h"
#include "core/support/text.h"

namespace relax::relay {

// The length of an axis. Arithmetic with `?` gives `?`, and fails where it would overflow.
struct Size {
  Size(int64_t value = 1, bool is_wide = false) : value(value), is_wide(is_wide) {}
  static Size any() { return std::numeric_limits<int64_t>::min(); }
  bool is_any() const { return *this == any(); }

  friend bool operator==(Size a, Size b) { return a.value == b.value; }

  int64_t value;
  bool is_wide;  // Printed as `4i64`, as is whatever is computed from it.
};
Size operator+(Size a, Size b);
Size operator-(Size a, Size b);
Size operator*(Size a, Size b);
Size operator/(Size a, Size b);  // Rounds down.
inline bool may_equal(Size a, Size b) { return a == b || a.is_any() || b.is_any(); }

using Shape = std::vector<Size>;

struct TypeNode;
using Type = const TypeNode*;

enum class TypeKind : uint8_t {
  Tensor,
  Tuple,
  Function,  // The parts are the parameters and then the result.
  Reference,
  Data,      // `List[A]`: a `type` of the module, with its arguments as the parts.
  Variable,  // The `A` of `fn [A](A) -> A`.
  Hole       // Not written, and left for inference to find.
};

struct TypeNode {
  TypeKind kind;
  DType dtype{};
  List<Size> shape{};
  Name name{};
  List<Type> parts{};
  List<Name> variables{};  // Those that a function is generic in.

  // Set by make_type.
  bool has_holes = false;
  unsigned depth = 1;
  unsigned tree_size = 1;
};

Type make_type(TypeNode node);
Type tensor_type(const Shape& shape, DType dtype);
Type tuple_type(List<Type> fields);
Type function_type(std::vector<Type> parameters, Type result, List<Name> variables = {});
Type new_hole();
Type with_parts(Type type, List<Type> parts);

// Replaces each type variable for which `replacement` gives a type.
Type substitute(Type type, FunctionRef<Type(std::string_view)> replacement);

void append(std::string& out, Size size);
void append(std::string& out, const Shape& shape);
void append(std::string& out, Type type);

}  // namespace relax::relay
