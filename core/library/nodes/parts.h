// What Python sees of a Relax function beside its expressions: operators, attributes, bindings and
// blocks.
#pragma once

#include "core/builder/op.h"
#include "core/library/host.h"

namespace relax::library {

struct CallAttrs {
  Attrs attrs;
};

// `var.vid`
struct VarId {
  const Var* var;
};

}  // namespace relax::library

namespace relax::python {

template <>
struct Foreign<const Op*> {
  using Stored = const Op*;
  static std::string_view class_name(const Op* /*op*/) { return "tvm.ir.Op"; }
  static std::string describe(const Op* op) { return cat("the operator relax.", op->name); }
};

template <>
struct Foreign<library::CallAttrs> {
  using Stored = library::CallAttrs;
  static std::string_view class_name(const Stored& /*attrs*/) { return "tvm.ir.Attrs"; }
  static std::string describe(const Stored& /*attrs*/) { return "a call's attributes"; }
};

template <>
struct Foreign<library::VarId> {
  using Stored = library::VarId;
  static std::string_view class_name(Stored /*id*/) { return "tvm.relax.Id"; }
  static std::string describe(Stored /*id*/) { return "a variable's vid"; }
};

template <>
struct Foreign<Binding> {
  using Stored = Binding;
  static std::string_view class_name(const Binding& binding) {
    return binding.cast ? "tvm.relax.MatchCast" : "tvm.relax.VarBinding";
  }
  static std::string describe(const Binding& /*binding*/) { return "a binding"; }
};

template <>
struct Foreign<BindingBlock> {
  using Stored = BindingBlock;
  static std::string_view class_name(const BindingBlock& block) {
    return block.is_dataflow ? "tvm.relax.DataflowBlock" : "tvm.relax.BindingBlock";
  }
  static std::string describe(const BindingBlock& /*block*/) { return "a block of bindings"; }
};

}  // namespace relax::python

namespace relax::library {

// Each fails, saying what was `wanted`, where the value is something else.
template <typename Node>
const Node* expect_node(const Value& value, std::string_view wanted) {
  const Node* node = script::node_in<Node>(value);
  if (!node) value.fail_expecting(wanted);
  return node;
}
inline const Var* var_in(const Value& value) { return expect_node<Var>(value, "a relax.Var"); }
inline const Function* relax_function_in(const Value& value) {
  return expect_node<Function>(value, "a Relax function");
}

template <typename Range>
Value list_of(Host& host, const Range& items) {
  host.spend(items.size());
  return Value::list(map_each(items, [](const auto& item) { return Value(item); }));
}

// `call.op`
inline Value callee_of(const Call* call) {
  return call->op ? Value(call->op) : Value(call->callee);
}

// Emits a binding that Python has made or passed on, in normal form.
void emit_given(Host& host, Builder& builder, Binding binding);
void emit_given(Host& host, Builder& builder, const BindingBlock& block);
// Counts a walk over `expr` against the budget. Fails where its scopes nest past our limit.
void spend_on_walk(Host& host, Expr expr);

}  // namespace relax::library
