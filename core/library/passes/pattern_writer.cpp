#include "core/library/passes/pattern_writer.h"

#include "core/script/print/python_values.h"

namespace relax {

std::string write_pattern_node(const dpl::PatternNode& node,
                               const std::vector<std::string>& parts) {
  using enum dpl::PatternKind;
  const std::string name = node.name.empty() ? "" : string_literal(node.name);
  const auto call_with = [](std::string_view callee, const std::string& argument) {
    return argument.empty() ? "" : cat(callee, "(", argument, ")");
  };
  const auto sizes = [&] {
    const auto whole = as_ints(node.dims);
    return whole ? cat("[", join(*whole), "]") : "";
  };
  switch (node.kind) {
    case Wildcard: return "wildcard()";
    case Var: return cat("is_var(", name, ")");
    case DataflowVar: return cat("is_dfv(", name, ")");
    case GlobalVar: return cat("is_gv(", name, ")");
    case ExternFunc: return cat("ExternFuncPattern(", name, ")");
    case Constant: return "is_const()";
    case Equal: return call_with("is_expr", write_leaf(node.expr));
    case Op: return cat("is_op(", string_literal(cat("relax.", node.op->name)), ")");
    case Shape: return call_with("is_shape", sizes());
    case Call: {
      std::vector<std::string> operands(parts.begin() + 1, parts.end());
      if (node.allows_more) operands.emplace_back("varg_default_wildcard=True");
      return cat(parts[0], "(", join(operands), ")");
    }
    case Tuple: return cat("is_tuple([", join(parts), "])");
    case UnorderedTuple: return cat("is_tuple([", join(parts), "], unordered=True)");
    case TupleItem:
      return cat("is_tuple_get_item(", parts[0], node.index ? cat(", ", *node.index) : "", ")");
    case Or: return cat("(", parts[0], " | ", parts[1], ")");
    case And: return cat("(", parts[0], " & ", parts[1], ")");
    case Not: return cat("(~", parts[0], ")");
    case HasAttrs: return cat(parts[0], ".has_attr(", script::print_attr(node.attrs), ")");
    case HasDType: return cat(parts[0], ".has_dtype(\"", node.dtype, "\")");
    case HasShape: return call_with(cat(parts[0], ".has_shape"), sizes());
    case HasSinfo:
      return cat("StructInfoPattern(", parts[0], ", ", write_struct_info(node.sinfo), ")");
    case Where: break;
  }
  return "";
}

std::string write_struct_info(StructInfo sinfo) {
  return cat("struct_info(", script::print_annotation(sinfo), ")");
}

std::string write_leaf(Expr expr) {
  if (const auto* constant = expr->as<Constant>())
    return cat("relax.const(", script::numpy_array(constant->data), ")");
  if (const auto* var = expr->as<Var>())
    return cat("relax.Var(", string_literal(var->name), ", ", write_struct_info(var->sinfo), ")");
  return "";
}

}  // namespace relax
