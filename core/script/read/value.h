// The IR's nodes as values of Python, and what a value means where the IR wants a node.
#pragma once

#include "core/ir/expr.h"
#include "core/python/arguments.h"
#include "core/python/ast.h"
#include "core/support/object.h"

namespace relax::script {

// `n = TypeVar("n")`. Each function that mentions it has a size of its own like `var`.
struct SizeModel {
  Scalar var;
};

}  // namespace relax::script

namespace relax::python {

// The class that Python sees, and the words for it in a message.
struct NodeKind {
  std::string_view class_name;
  std::string_view words;
};
NodeKind kind_of_node(Scalar scalar);
NodeKind kind_of_node(Expr expr);
NodeKind kind_of_node(StructInfo sinfo);
NodeKind kind_of_node(Buffer buffer);
NodeKind kind_of_node(const Region& region);
NodeKind kind_of_node(const IndexMap& map);
NodeKind kind_of_node(const OpaqueAttr& opaque);
NodeKind kind_of_node(script::SizeModel model);
NodeKind kind_of_node(const relax::Object* object);

template <typename T>
struct ForeignNode {
  using Stored = T;
  static std::string_view class_name(const T& node) { return kind_of_node(node).class_name; }
  static std::string describe(const T& node) { return std::string(kind_of_node(node).words); }
};

template <>
struct Foreign<Scalar> : ForeignNode<Scalar> {
  static std::optional<int64_t> whole_number(Scalar scalar) { return as_int(scalar); }
};
template <>
struct Foreign<Expr> : ForeignNode<Expr> {
  static std::string describe(Expr expr);
};
template <std::derived_from<ExprNode> Node>
struct Foreign<const Node*> : Foreign<Expr> {};
template <>
struct Foreign<StructInfo> : ForeignNode<StructInfo> {};
template <>
struct Foreign<Buffer> : ForeignNode<Buffer> {};
template <>
struct Foreign<Region> : ForeignNode<Region> {};
template <>
struct Foreign<IndexMap> : ForeignNode<IndexMap> {};
template <>
struct Foreign<OpaqueAttr> : ForeignNode<OpaqueAttr> {};
template <>
struct Foreign<script::SizeModel> : ForeignNode<script::SizeModel> {};
template <>
struct Foreign<const relax::Object*> : ForeignNode<const relax::Object*> {};

// A Python integer is `whole`, or int64 where that is too small; a float is float32.
template <>
struct Conversion<Scalar> {
  static Scalar from(const Value& value, DType whole = dtypes::int32);
};
template <>
struct Conversion<Scalars> {
  static Scalars from(const Value& value, DType whole = dtypes::int32);
};
template <>
struct Conversion<DType> {
  static DType from(const Value& value);
};
template <>
struct Conversion<Region> {
  static Region from(const Value& value);
};
template <>
struct Conversion<Expr> {
  static Expr from(const Value& value);
};
template <>
struct Conversion<StructInfo> {
  static StructInfo from(const Value& value);
};
template <>
struct Conversion<List<StructInfo>> {
  static List<StructInfo> from(const Value& value);
};
template <>
struct Conversion<Attr> {
  static Attr from(const Value& value);
};
template <>
struct Conversion<Attrs> {
  static Attrs from(const Value& value);
};

}  // namespace relax::python

namespace relax::script {

using python::Arguments;
using python::Value;
using python::Values;

// An object that stands for a node where one is wanted, as an array does for a constant.
struct StandsForNode : python::MutableObject {
  virtual Value node() const = 0;
};

// What a call gives that is a statement of a kernel, as `A.vstore(...)` is.
struct StatementValue final : python::Object {
  explicit StatementValue(Stmt stmt) : stmt(stmt) {}
  std::string_view class_name() const override { return "object"; }
  std::string describe() const override { return "a statement"; }

  Stmt stmt;
};

// A dictionary's entries by name. A variable as a key stands for its name.
struct Table {
  std::vector<Name> keys;
  Values values;
};
// Fails, saying what was `expected`, for anything else.
Table table_in(const Value& value, std::string_view expected = "a dictionary");
Value value_from(const Table& table);
Value value_from(const Attr& attr);

template <typename Range>
Value tuple_of(const Range& items) {
  return Value::tuple(List<Value>::of_each(items, [](const auto& item) { return Value(item); }));
}

// Null where the value is something else.
template <typename T>
const T* object_in(const Value& value) {
  return value.as<const Object*>() ? dynamic_cast<const T*>(*value.as<const Object*>()) : nullptr;
}
template <typename Node>
const Node* node_in(const Value& value) {
  return value.as<Expr>() ? (*value.as<Expr>())->as<Node>() : nullptr;
}
// A new Object as a value.
template <typename T, typename... Parts>
Value new_object(Parts&&... parts) {
  return static_cast<const Object*>(make_object<T>(std::forward<Parts>(parts)...));
}

// A list, a tuple or a range.
bool has_items(const Value& value);
// Fails where lists in lists are past our limits, as one that holds itself is.
void check_nesting(const Value& value);

// A Ramp or a Broadcast. Fails unless `lanes` is a literal, or a multiple of T.vscale().
Scalar vector_of(ScalarKind kind, std::vector<Scalar> operands, Scalar lanes);
std::vector<Expr> to_exprs(const Values& values);
// As Python's `float`, which also reads "inf" and "nan".
double float_from(const Value& value);

}  // namespace relax::script
