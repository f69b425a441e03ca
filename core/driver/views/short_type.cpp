#include "core/driver/views/short_type.h"

#include <array>

#include "core/python/ast.h"

namespace relax {
namespace {

using python::Node;

constexpr size_t longest_label = 44;

std::string short_dtype(std::string_view dtype) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 4> stems{
      {{"float", "f"}, {"bfloat", "bf"}, {"int", "i"}, {"uint", "u"}}};
  for (const auto& [stem, letter] : stems) {
    if (dtype.starts_with(stem)) return cat(letter, dtype.substr(stem.size()));
  }
  return std::string(dtype);
}

class TypeShortener {
 public:
  explicit TypeShortener(std::string_view text) : text_(text) {}

  std::string shorten(const Node* type) const {
    if (type->kind == Node::Kind::Tuple) return tuple(type->children);
    if (type->kind != Node::Kind::Call && type->kind != Node::Kind::Subscript)
      return std::string(written(type));
    const std::string_view name = type->child(0)->text;
    const python::Nodes parts = type->kind == Node::Kind::Call
                                    ? type->children.slice(1, type->children.size())
                                    : type->child(1)->children;
    if (name == "Tuple") return tuple(parts);
    const bool has_shape = (name == "Tensor" || name == "Buffer") && !parts.empty() &&
                           parts[0]->kind != Node::Kind::Keyword;
    if (has_shape) return tensor(parts);
    return written(type).size() <= longest_label ? std::string(written(type))
                                                 : cat(written(type->child(0)), "(…)");
  }

 private:
  std::string_view written(const Node* node) const {
    return text_.substr(node->range.begin, node->range.end - node->range.begin);
  }

  std::string tuple(python::Nodes fields) const {
    const auto labels = map_each(fields, [&](const Node* field) { return shorten(field); });
    const std::string all = cat("(", join(labels), labels.size() == 1 ? ",)" : ")");
    return all.size() <= longest_label ? all : cat("tuple of ", labels.size());
  }

  std::string tensor(python::Nodes parts) const {
    const bool is_list = parts[0]->kind == Node::Kind::Tuple || parts[0]->kind == Node::Kind::List;
    const auto sizes = map_each(is_list ? parts[0]->children : parts.slice(0, 1),
                                [&](const Node* node) { return size(node); });
    const Node* dtype = parts.size() > 1 ? parts[1] : nullptr;
    if (dtype && dtype->kind == Node::Kind::Keyword)
      dtype = dtype->text == "dtype" ? dtype->child(0) : nullptr;
    return cat(dtype ? short_dtype(dtype->text) : "?", "[", join(sizes, ","), "]",
               parts.size() > (dtype ? 2 : 1) ? "…" : "");
  }

  // Without quotes, and without `T.int64(...)` around a number.
  std::string_view size(const Node* node) const {
    const bool is_literal = node->kind == Node::Kind::Call && node->children.size() == 2 &&
                            node->child(0)->text.starts_with("int");
    if (is_literal) return written(node->child(1));
    return node->kind == Node::Kind::String ? node->text : written(node);
  }

  std::string_view text_;
};

}  // namespace

std::string short_type(std::string_view type) {
  Arena syntax;
  const ArenaScope scope(syntax);
  try {
    const std::string label = TypeShortener(type).shorten(python::parse_expression(type, {}));
    return label == type ? "" : label;
  } catch (const Diagnostic&) {
    return type.size() <= longest_label ? "" : "…";
  }
}

}  // namespace relax
