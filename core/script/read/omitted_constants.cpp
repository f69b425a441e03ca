#include "core/script/read/omitted_constants.h"

#include <array>
#include <charconv>

#include "core/ir/omitted_values.h"
#include "core/ir/tensor_attr.h"
#include "core/ir/walk.h"
#include "core/python/keywords.h"
#include "core/script/metadata.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

using python::Node;
using Kind = Node::Kind;

// The operators whose tensor operands have the result's dtype, unless there is an `out_dtype`.
bool keeps_dtype(std::string_view op) {
  static constexpr std::array others{
      "add",    "subtract", "multiply",     "divide",  "maximum",     "minimum",     "power",
      "matmul", "concat",   "permute_dims", "reshape", "expand_dims", "broadcast_to"};
  return op.starts_with("conv") || op.ends_with("_norm") || contains(others, op);
}

std::optional<int64_t> integer_in(const Node* node) {
  const bool is_negative = node->kind == Kind::Unary && node->text == "-";
  const std::string_view digits = (is_negative ? node->child(0) : node)->text;
  int64_t number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc())
    return std::nullopt;
  return is_negative ? -number : number;
}

// The sizes of an operand, where they are among `result`'s. A null is a size that is not known.
std::optional<std::vector<const Node*>> operand_sizes(const Node* call, bool is_first,
                                                      python::Nodes result) {
  const std::string_view op = call->child(0)->text;
  if (op.starts_with("conv")) return std::vector<const Node*>(result.size());
  if (op == "permute_dims") {
    const Node* axes = keyword_of(call, "axes");
    std::vector<const Node*> sizes(result.size());
    if (axes && axes->text == "None") std::ranges::reverse_copy(result, sizes.begin());
    return sizes;
  }
  if (!op.ends_with("_norm")) return std::nullopt;
  if (is_first) return result.to_vector();
  for (const char* name : {"channel_axis", "axis", "axes"}) {
    const Node* axes = keyword_of(call, name);
    if (!axes) continue;
    return map_each(
        axes->kind == Kind::List ? axes->children : python::Nodes{axes}, [&](const Node* axis) {
          const int64_t index = integer_in(axis).value_or(std::ssize(result));
          const int64_t from_start = index < 0 ? index + std::ssize(result) : index;
          return from_start >= 0 && from_start < std::ssize(result) ? result[from_start] : nullptr;
        });
  }
  return std::nullopt;
}

// What an annotated call, as TVM prints it, says of an operand; null for nothing. The annotation is not evaluated, since its sizes are not in scope yet.
StructInfo operand_type(const Node* call, bool is_first, const Node* annotation) {
  const Node* out_dtype = keyword_of(call, "out_dtype");
  if (!keeps_dtype(call->child(0)->text) ||
      (out_dtype && out_dtype->text != "void" && out_dtype->text != "None"))
    return nullptr;
  if (annotation->kind != Kind::Call || annotation->children.size() < 2) return nullptr;
  const Node* shape = annotation->child(1);
  if (annotation->child(0)->text == "Tuple") return operand_type(call, is_first, shape);
  const Node* written = keyword_of(annotation, "dtype");
  const auto dtype = written ? DType::parse(written->text) : std::nullopt;
  if (!dtype) return nullptr;
  const auto sizes =
      shape->kind == Kind::Tuple ? operand_sizes(call, is_first, shape->children) : std::nullopt;
  if (!sizes) return tensor_sinfo_of_rank(unknown_rank, *dtype);
  std::vector<Scalar> dims;
  for (const Node* size : *sizes) {
    if (!size || size->kind != Kind::Number || !integer_in(size))
      return tensor_sinfo_of_rank(static_cast<int>(sizes->size()), *dtype);
    dims.push_back(int_imm(*integer_in(size)));
  }
  return tensor_sinfo(dims, *dtype);
}

class TypeFinder {
 public:
  explicit TypeFinder(Evaluator& evaluator) : evaluator_(evaluator) {}

  void visit(const python::Statement& statement) {
    const bool is_bound = statement.kind == python::Statement::Kind::Assign &&
                          statement.annotation && is_all_constants(statement.value);
    if (is_bound) {
      const auto names = evaluator_.names.scope();
      const auto sizes = evaluator_.size_vars.scope();
      visit(statement.value, evaluator_.evaluate(statement.annotation).to_sinfo());
    } else {
      visit(statement.value, nullptr);
      if (statement.kind == python::Statement::Kind::Assign && statement.annotation &&
          !types.empty())
        note_operands(statement.value, statement.annotation);
    }
    for (const python::Statements body : {statement.body, statement.otherwise}) {
      for (const python::Statement* inner : body) visit(*inner);
    }
  }

  std::vector<StructInfo> types;  // By the constant's number; null where nothing tells.

 private:
  static bool is_constant(const Node* node) {
    if (node->kind != Kind::Subscript || node->child(0)->kind != Kind::Subscript) return false;
    const Node* table = node->child(0);
    return table->child(0)->text == "metadata" && node->child(1)->kind == Kind::Number &&
           our_spelling(Dialect::V0_25, table->child(1)->text) == constant_table;
  }

  // Whether `node` is a constant, or a tuple of nothing else.
  static bool is_all_constants(const Node* node) {
    return is_constant(node) ||
           (node->kind == Kind::Tuple && std::ranges::all_of(node->children, is_all_constants));
  }

  // Of `cls.f`; null for anything else.
  StructInfo signature_of(const Node* node) const {
    if (node->kind != Kind::Attribute || node->child(0)->kind != Kind::Name ||
        node->child(0)->text == "R")
      return nullptr;
    const Expr function = evaluator_.builder.module().find(node->text);
    return function ? function->sinfo : nullptr;
  }

  // The fields of `expected` are those of a tuple, or a function's parameters.
  void visit_each(python::Nodes nodes, StructInfo expected) {
    for (size_t i = 0; i < nodes.size(); ++i)
      visit(nodes[i], expected && i < expected->fields.size() ? expected->fields[i] : nullptr);
  }

  void visit(const Node* node, StructInfo expected) {
    if (!node) return;
    if (is_constant(node)) return note(node, expected);
    const python::Nodes parts = node->children;
    if (node->kind != Kind::Call)
      return visit_each(parts, node->kind == Kind::Tuple ? expected : nullptr);
    // R.call_tir and its kin take a kernel, and then its arguments as a tuple.
    if (const StructInfo kernel = parts.size() > 2 ? signature_of(parts[1]) : nullptr;
        kernel && parts[2]->kind == Kind::Tuple && parts[0]->text.starts_with("call_tir")) {
      return visit_each(parts[2]->children, kernel);
    }
    visit_each(parts.slice(1, parts.size()), signature_of(parts[0]));
  }

  void note_operands(const Node* call, const Node* annotation) {
    if (call->kind != Kind::Call) return;
    for (const Node* operand : call->children) {
      for (const Node* part :
           operand->kind == Kind::Tuple ? operand->children : python::Nodes{operand}) {
        if (is_constant(part)) note(part, operand_type(call, part == call->child(1), annotation));
      }
    }
  }

  void note(const Node* node, StructInfo expected) {
    const int64_t number = evaluator_.evaluate(node->child(1)).to_int();
    if (std::cmp_greater_equal(number, limits::omitted_constants))
      fail_at(node->range, "this is past the limit of ", limits::omitted_constants, " constants");
    if (number >= std::ssize(types)) types.resize(number + 1);
    StructInfo& type = types[number];
    if (!expected || !expected->is_tensor() || (type && type->dims)) return;
    if (type && expected->ndim == unknown_rank) return;
    const bool is_static = expected->dims && as_ints(*expected->dims);
    type = is_static ? tensor_sinfo(*expected->dims, expected->dtype)
                     : tensor_sinfo_of_rank(expected->ndim, expected->dtype);
  }

  Evaluator& evaluator_;
};

}  // namespace

std::optional<Diagnostic> note_on_shapeless_constants(const Module& module) {
  std::optional<Diagnostic> note;
  for (const Global& global : module.functions()) {
    for_each_binding(global.function, [&](const Binding& binding) {
      const auto* call = binding.value->as<Call>();
      if (note || !call) return;
      for_each_expr(call, [&](Expr operand) {
        if (!operand->as<Constant>() || operand->sinfo->dims) return;
        note.emplace(
            Severity::Note, binding.origins.first().value_or(SourceRange()),
            "the metadata is omitted, so the shape of this constant is not known and passes can do "
            "less here; print the module from TVM with mod.script(show_meta=True)");
      });
    });
  }
  return note;
}

void define_omitted_tensors(Evaluator& evaluator, const python::Node* attributes) {
  const Value unknown = tensor_attr({dtypes::uint8, {-1}, {}});
  std::vector<Value> tensors;  // One for each mention, as they are printed.
  for (std::vector pending{attributes}; !pending.empty();) {
    const python::Node* node = pending.back();
    pending.pop_back();
    if (!node) continue;
    if (node->text == tensor_constructor) tensors.push_back(unknown);
    pending.insert(pending.end(), node->children.begin(), node->children.end());
  }
  evaluator.names.set("metadata", Dict{{Name(tensor_constructor)}, {Items{tensors}}});
}

void define_omitted_constants(Evaluator& evaluator,
                              const std::vector<const python::Statement*>& functions) {
  TypeFinder finder(evaluator);
  for (const python::Statement* function : functions) finder.visit(*function);
  if (finder.types.empty()) return;
  const StructInfo any_tensor = tensor_sinfo_of_rank(unknown_rank, dtypes::unknown);
  const Items constants{map_each(finder.types, [&](StructInfo type) {
    return Value(Expr{omitted_constant(type ? type : any_tensor)});
  })};
  evaluator.names.set("metadata", Dict{{Name(constant_table)}, {constants}});
}

}  // namespace relax::script
