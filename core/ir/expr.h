// Relax expressions. In normal form, which the builder keeps, the operands of a call, a tuple read
// or an `if` are leaves: variables, constants, shapes and tuples of leaves.
#pragma once

#include "core/ir/attrs.h"
#include "core/ir/origins.h"
#include "core/ir/struct_info.h"
#include "core/ir/tensor_data.h"
#include "core/ir/tir.h"

namespace relax {

struct Op;

// clang-format off
enum class ExprKind : uint8_t {
  Var, GlobalVar, Constant, Shape, PrimValue, String, DTypeValue, ExternFunc, Tuple,  // Leaves.
  TupleItem, Call, If, Seq, Function, PrimFunc,
};
// clang-format on

struct ExprNode {
  ExprKind kind;
  StructInfo sinfo;  // Null until the builder has inferred it.

  // Null where the expression is of another kind.
  template <typename Node>
  const Node* as() const {
    return kind == Node::Kind ? static_cast<const Node*>(this) : nullptr;
  }
  bool is_leaf() const { return kind <= ExprKind::Tuple; }
};
using Expr = const ExprNode*;
using Exprs = List<Expr>;

template <ExprKind K>
struct ExprOf : ExprNode {
  static constexpr ExprKind Kind = K;
  ExprOf(StructInfo sinfo = nullptr) : ExprNode{K, sinfo} {}
};

// A variable is its node, so two may share a name.
struct Var : ExprOf<ExprKind::Var> {
  Name name;
  bool is_dataflow;  // Visible only inside its dataflow block.
};

// A function of the module, by name.
struct GlobalVar : ExprOf<ExprKind::GlobalVar> {
  Name name;
};

struct Constant : ExprOf<ExprKind::Constant> {
  TensorData data;
};

struct ShapeExpr : ExprOf<ExprKind::Shape> {
  Scalars dims;
};

struct PrimValue : ExprOf<ExprKind::PrimValue> {
  Scalar value;
};

struct StringValue : ExprOf<ExprKind::String> {
  Name value;
};

struct DTypeValue : ExprOf<ExprKind::DTypeValue> {
  DType value;
};

// A function that the runtime finds by name.
struct ExternFunc : ExprOf<ExprKind::ExternFunc> {
  Name symbol;
  Expr hidden = nullptr;  // The function that it stands in for, under ApplyPassToFunction.
};

struct Tuple : ExprOf<ExprKind::Tuple> {
  Exprs fields;
};

struct TupleItem : ExprOf<ExprKind::TupleItem> {
  Expr tuple;
  size_t index;
};

// Of an operator or of a function: one of `op` and `callee` is null.
struct Call : ExprOf<ExprKind::Call> {
  const Op* op;
  Expr callee;
  Exprs args;
  Attrs attrs;
  List<StructInfo> sinfo_args;
};

// `var = value`, or with a `cast`, `var = R.match_cast(value, cast)`.
struct Binding {
  const Var* var;
  Expr value;
  StructInfo cast = nullptr;
  Origins origins{};
  friend bool operator==(const Binding&, const Binding&) = default;
};

// A dataflow block is pure and has no control flow, so passes may reorder and fuse within it.
struct BindingBlock {
  bool is_dataflow;
  List<Binding> bindings;
  friend bool operator==(const BindingBlock&, const BindingBlock&) = default;
};

// A scope: the body of a function or a branch.
struct Seq : ExprOf<ExprKind::Seq> {
  List<BindingBlock> blocks;
  Expr result;
};

struct If : ExprOf<ExprKind::If> {
  Expr condition;
  const Seq* then_branch;
  const Seq* else_branch;
};

struct Function : ExprOf<ExprKind::Function> {
  List<const Var*> params;
  const Seq* body;
  Attrs attrs;
  Origins origins;

  StructInfo result_sinfo() const { return sinfo->result; }
  bool is_pure() const { return sinfo->is_pure; }
};

// A scalar, or a handle to `buffer`.
struct KernelParam {
  Scalar var;
  Buffer buffer = nullptr;
  friend bool operator==(const KernelParam&, const KernelParam&) = default;
};

// Marks a kernel that is written without `s_tir=True`. It prints as that absence.
inline constexpr std::string_view plain_tirx_attr = "<tirx>";

// A kernel. By convention it takes its inputs, then its outputs, then any sizes.
struct PrimFunc : ExprOf<ExprKind::PrimFunc> {
  List<KernelParam> params;
  Stmt body;
  Attrs attrs;
  DType result_dtype;
  Origins origins;  // Empty for a kernel that a pass made.
};

List<StructInfo> types_of(Exprs values);

const Var* make_var(Name name, StructInfo sinfo, bool is_dataflow = false);
const GlobalVar* global_var(Name name, StructInfo sinfo);
const Constant* constant(const TensorData& data);
// A tensor of rank 0 that holds the literal `value`.
const Constant* scalar_constant(Scalar value);
const ShapeExpr* shape_expr(Scalars dims);
const PrimValue* prim_value(Scalar value);
const StringValue* string_value(Name value);
const DTypeValue* dtype_value(DType value);
const ExternFunc* extern_func(Name symbol);
const Tuple* tuple_expr(Exprs fields);

// These three have no struct info until the builder normalises them.
const TupleItem* tuple_item(Expr tuple, size_t index);
const Call* call_op(const Op& op, Exprs args, Attrs attrs = {}, List<StructInfo> sinfo_args = {});
const Call* call_function(Expr callee, Exprs args, List<StructInfo> sinfo_args = {});

const Function* make_function(List<const Var*> params, const Seq* body, StructInfo result,
                              bool is_pure, Attrs attrs = {}, Origins origins = {});
const PrimFunc* make_prim_func(List<KernelParam> params, Stmt body, Attrs attrs = {},
                               DType result_dtype = {}, Origins origins = {});

// Null unless `expr` is a call of `op`.
const Call* as_call_of(const Op& op, Expr expr);

// Of a Function or a PrimFunc; anything else has none.
Attrs attrs_of(Expr function);
Expr with_attrs(Expr function, Attrs attrs);
inline bool is_public(Expr function) { return attrs_of(function).has("global_symbol"); }

}  // namespace relax
