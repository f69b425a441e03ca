// Values fixed at compile time: an operator's options, and annotations on functions and blocks.
#pragma once

#include <variant>

#include "core/ir/scalar.h"

namespace relax {

struct NamedAttr;

// In the order given. Dictionaries print sorted; an operator's attributes follow its record.
class Attrs : public List<NamedAttr> {
 public:
  using List::List;

  const class Attr* find(std::string_view name) const;
  const Attr& at(std::string_view name) const;
  bool has(std::string_view name) const { return find(name) != nullptr; }
  // Present, and not None, False or 0.
  bool is_set(std::string_view name) const;
  Attrs with(std::string_view name, const Attr& value) const;
  Attrs without(std::string_view name) const;
};

// `lambda i, j: (j, i // 4, i % 4)`
struct IndexMap {
  Scalars inputs;
  Scalars outputs;
};

// A value that no pass looks into, such as `T.target({...})`.
struct OpaqueAttr {
  Name constructor;
  List<Attr> arguments;
};

class Attr {
 public:
  using Value = std::variant<std::monostate, bool, int64_t, double, Name, DType, Scalar, List<Attr>,
                             Attrs, IndexMap, OpaqueAttr>;

  Attr() = default;  // None
  template <typename T>
    requires std::is_constructible_v<Value, T>
  Attr(const T& value) : value_(value) {}
  Attr(const std::vector<int64_t>& values);

  const Value& value() const { return value_; }
  bool is_none() const { return value_.index() == 0; }
  // Null where the value is of another type.
  template <typename T>
  const T* as() const {
    return std::get_if<T>(&value_);
  }

  // Of an integer, a flag or an integer literal.
  std::optional<int64_t> whole_number() const;

  // Each fails where the value is of another type.
  int64_t to_int() const;
  bool to_bool() const { return to_int() != 0; }
  double to_float() const;
  Name to_string() const;
  DType to_dtype() const;
  std::vector<int64_t> to_ints() const;

 private:
  Value value_;
};

struct NamedAttr {
  Name name;
  Attr value;
};

// The same array, which is what a rewrite asks.
inline bool identical(Attrs a, Attrs b) { return a.begin() == b.begin() && a.size() == b.size(); }

}  // namespace relax
