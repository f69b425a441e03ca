#include "core/relay/type.h"

#include "core/ir/numbers.h"
#include "core/support/diagnostic.h"
#include "core/support/limits.h"

namespace relax::relay {
namespace {

Size checked(Size a, Size b, bool overflows, int64_t result) {
  if (a.is_any() || b.is_any()) return Size::any();
  if (overflows || Size(result).is_any()) fail("a size does not fit in 64 bits");
  return {result, a.is_wide || b.is_wide};
}

}  // namespace

Size operator+(Size a, Size b) {
  int64_t sum = 0;
  const bool overflows = __builtin_add_overflow(a.value, b.value, &sum);
  return checked(a, b, overflows, sum);
}

Size operator-(Size a, Size b) { return a + b * -1; }

Size operator*(Size a, Size b) {
  int64_t product = 0;
  const bool overflows = __builtin_mul_overflow(a.value, b.value, &product);
  return checked(a, b, overflows, product);
}

Size operator/(Size a, Size b) {
  if (b == 0) fail("a size is divided by zero");
  return a.is_any() ? a : checked(a, b, false, floor_quotient(a.value, b.value));
}

Type make_type(TypeNode node) {
  node.has_holes = node.kind == TypeKind::Hole;
  node.depth = node.tree_size = 1;
  for (const Type part : node.parts) {
    node.has_holes = node.has_holes || part->has_holes;
    node.depth = std::max(node.depth, part->depth + 1);
    node.tree_size += part->tree_size;
    if (node.depth > limits::nesting) fail("a type is nested past the limit of ", limits::nesting);
    if (node.tree_size > limits::tree_nodes)
      fail("a type is past the limit of ", limits::tree_nodes, " parts");
  }
  return make(node);
}

Type tensor_type(const Shape& shape, DType dtype) {
  if (shape.size() > limits::tensor_rank)
    fail("a tensor is past the limit of ", limits::tensor_rank, " axes");
  for (const Size size : shape) {
    if (!size.is_any() && size.value < 0) fail("the shape ", shape, " has a negative size");
  }
  return make_type({.kind = TypeKind::Tensor, .dtype = dtype, .shape = shape});
}

Type tuple_type(List<Type> fields) { return make_type({.kind = TypeKind::Tuple, .parts = fields}); }

Type function_type(std::vector<Type> parameters, Type result, List<Name> variables) {
  parameters.push_back(result);
  return make_type({.kind = TypeKind::Function, .parts = parameters, .variables = variables});
}

Type new_hole() { return make_type({.kind = TypeKind::Hole}); }

Type with_parts(Type type, List<Type> parts) {
  if (parts == type->parts) return type;
  TypeNode node = *type;
  node.parts = parts;
  return make_type(node);
}

Type substitute(Type type, FunctionRef<Type(std::string_view)> replacement) {
  if (type->kind == TypeKind::Variable) {
    const Type replaced = replacement(type->name);
    return replaced ? replaced : type;
  }
  const auto unless_shadowed = [&](std::string_view name) {
    return contains(type->variables, name) ? nullptr : replacement(name);
  };
  return with_parts(type, rewrite_each(type->parts, [&](Type part) {
                      return substitute(part, unless_shadowed);
                    }));
}

void append(std::string& out, Size size) {
  out += size.is_any() ? "?" : cat(size.value, size.is_wide ? "i64" : "");
}

void append(std::string& out, const Shape& shape) { out += cat("(", join(shape), ")"); }

void append(std::string& out, Type type) {
  const List<Type> parts = type->parts;
  switch (type->kind) {
    case TypeKind::Tensor:
      out += type->shape.empty() ? cat(type->dtype)
                                 : cat("Tensor[(", join(type->shape), "), ", type->dtype, "]");
      break;
    case TypeKind::Tuple: out += cat("(", join(parts), parts.size() == 1 ? ",)" : ")"); break;
    case TypeKind::Function:
      out += type->variables.empty() ? "fn " : cat("fn [", join(type->variables), "]");
      out += cat("(", join(parts.slice(0, parts.size() - 1)), ") -> ", parts.back());
      break;
    case TypeKind::Reference: out += cat("ref(", parts[0], ")"); break;
    case TypeKind::Data: out += cat(type->name, "[", join(parts), "]"); break;
    case TypeKind::Variable: out += type->name; break;
    case TypeKind::Hole: out += "_"; break;
  }
}

}  // namespace relax::relay
