#include "core/script/read/globals.h"

#include <array>

#include "core/ir/scalar_ops.h"
#include "core/script/metadata.h"

namespace relax::script {
namespace {

using python::Node;
using Kind = Node::Kind;

void for_each_name(const Node* node, FunctionRef<void(std::string_view)> visit) {
  if (!node) return;
  if (node->kind == Kind::Name) visit(node->text);
  for (const Node* child : node->children) for_each_name(child, visit);
}

Value metadata_tables(std::string_view json) {
  const Metadata metadata = read_metadata(json);
  const Items constants{map_each(metadata.constants, [](Expr value) { return Value(value); })};
  const Items strings{map_each(metadata.strings, [](Name text) { return Value(text); })};
  const Items tensors{map_each(metadata.tensors, [](OpaqueAttr data) { return Value(data); })};
  return Dict{{Name(constant_table), Name(string_table), Name(tensor_constructor)},
              {constants, strings, tensors}};
}

// Such as `tvm.tir.Var("n", "int64")`.
bool makes_size(std::string_view callee) {
  static constexpr std::array makers{"tir.Var",      "tir.SizeVar", "tirx.Var",
                                     "tirx.SizeVar", "te.var",      "te.size_var"};
  return contains(makers, callee.substr(callee.starts_with("tvm.") ? 4 : 0));
}

Value value_of(Evaluator& evaluator, const python::Statement& assignment) {
  const Node* value = assignment.value;
  if (value->kind == Kind::Name && value->text == "...") {
    unsupported("the value of ", assignment.target->text,
                " is not known without running Python, which ",
                "is not supported; write the value in the module");
  }
  const std::string callee = evaluator.callee_of(value);
  if (callee != "tvm.ir.load_json" && !makes_size(callee)) return evaluator.evaluate(value);
  Arguments arguments = evaluator.arguments_of(value, callee);
  if (!makes_size(callee)) return metadata_tables(arguments.required("json_str").to_string());
  const Name name = arguments.required("name").to_string();
  return scalar_var(name, arguments.get("dtype", "int32").to_dtype());
}

}  // namespace

void define_global(Evaluator& evaluator, const python::Statement& assignment) {
  const ScopedValue reasons(evaluator.out_of_scope, {});
  for_each_name(assignment.value, [&](std::string_view name) {
    evaluator.out_of_scope[name] =
        " is not supported, since the text is never run as Python; write the value here";
  });
  try {
    located(assignment.range, [&] {
      if (!evaluator.declare_sizes(assignment))
        evaluator.assign(assignment.target, value_of(evaluator, assignment));
    });
  } catch (const Diagnostic& error) {
    if (assignment.target->text == "metadata") {
      // Where it comes from a file, the module is read as if it were omitted.
      const python::Nodes parts = assignment.value->children;
      if (parts.size() == 2 && parts[1]->kind == Kind::String) throw;
      return;
    }
    const Object* unknown =
        evaluator.macros.emplace_back(std::make_unique<UnknownValue>(error)).get();
    for_each_name(assignment.target,
                  [&](std::string_view name) { evaluator.names.set(name, unknown); });
  }
}

}  // namespace relax::script
