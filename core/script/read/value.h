// What a Python expression in TVMScript stands for.
#pragma once

#include <variant>

#include "core/ir/expr.h"
#include "core/python/ast.h"
#include "core/support/object.h"

namespace relax::script {

class Value;

// A dotted name that no variable starts, such as `R.nn.relu`, not yet called.
struct Path {
  Name text;
};

struct Items {
  List<Value> values;
  bool is_list = false;  // Else a tuple.
};

struct Dict {
  List<Name> keys;
  List<Value> values;
};

struct Lambda {
  const python::Node* node;
};

// The class of the module being read, which `cls` usually names.
struct ModuleClass {};

class Value {
 public:
  using Variant = std::variant<std::monostate, bool, int64_t, double, Name, Path, Items, Dict,
                               Lambda, Scalar, Buffer, Region, Expr, StructInfo, IndexMap,
                               OpaqueAttr, ModuleClass, const Object*>;

  Value() = default;  // None
  template <typename T>
    requires std::is_constructible_v<Variant, T>
  Value(const T& value) : variant_(value) {}
  static Value of(const Attr& attr);

  // Null where the value is of another type.
  template <typename T>
  const T* as() const {
    return std::get_if<T>(&variant_);
  }
  template <typename T>
  const T* as_object() const {
    return as<const Object*>() ? dynamic_cast<const T*>(*as<const Object*>()) : nullptr;
  }
  bool is_none() const { return variant_.index() == 0; }
  bool is_number() const { return as<bool>() || as<int64_t>() || as<double>(); }
  // For messages: "a string", "None".
  std::string describe() const;

  // Each fails, at `range`, where the value is not of that kind.
  bool to_bool() const;
  int64_t to_int() const;
  Name to_string() const;
  DType to_dtype() const;
  // A Python integer is `whole`, or int64 where that is too small; a float is float32.
  Scalar to_scalar(DType whole = dtypes::int32) const;
  Scalars to_scalars(DType whole = dtypes::int32) const;
  Region to_region() const;
  Expr to_expr() const;
  StructInfo to_sinfo() const;
  List<StructInfo> to_sinfos() const;
  Attr to_attr() const;
  Attrs to_attrs() const;
  // A list's or a tuple's items, or else the value alone.
  List<Value> to_items() const;

  [[noreturn]] void fail_expecting(std::string_view wanted) const;

  std::optional<SourceRange> range;

 private:
  Variant variant_;
};

// A Ramp or a Broadcast. Fails unless `lanes` is a literal, or a multiple of T.vscale().
Scalar vector_of(ScalarKind kind, std::vector<Scalar> operands, Scalar lanes);

std::vector<Expr> to_exprs(const std::vector<Value>& values);

}  // namespace relax::script
