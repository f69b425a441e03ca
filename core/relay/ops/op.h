// A Relay operator is one record: its attributes, and the type of its result.
#pragma once

#include "core/relay/expr.h"

namespace relax::relay {

class Unifier;

// A call, as its operator's rule sees it. Whatever is asked for fails if it is of another kind.
class OpCall {
 public:
  OpCall(Expr node, const std::vector<Type>& inputs, Unifier& unifier)
      : node_(node), inputs_(inputs), unifier_(unifier) {}

  bool knows(size_t input) const { return !inputs_[input]->has_holes; }
  Type input(size_t index) const { return inputs_[index]; }
  Type tensor(size_t input) const;
  Shape shape(size_t input) const { return tensor(input)->shape.to_vector(); }
  DType dtype(size_t input) const { return tensor(input)->dtype; }
  // The fields of an input that is a tuple of at least one tensor.
  List<Type> tensors(size_t input) const;
  // Checks an input's type, or gives it one if it has none yet.
  void require(size_t input, const Shape& shape, DType dtype) const;

  const AttributeValue& attribute(std::string_view name) const;
  bool has(std::string_view name) const;  // Declared, and not None.
  int64_t integer(std::string_view name) const;
  bool flag(std::string_view name) const { return integer(name) != 0; }
  std::vector<int64_t> integers(std::string_view name) const;
  Shape sizes(std::string_view name) const;
  // As `sizes`, but those written `4i64` stay so in the result.
  Shape sizes_as_written(std::string_view name) const;
  std::string_view string(std::string_view name) const;
  // `fallback` where the attribute is "".
  DType dtype_or(std::string_view name, DType fallback) const;
  DType dtype(std::string_view name) const;
  // The attribute `axis`, counted from the front.
  size_t axis(size_t rank) const;

 private:
  Expr node_;
  const std::vector<Type>& inputs_;
  Unifier& unifier_;
};

// A rule that can work out its weights is asked as soon as its first input is known.
enum class Weights : uint8_t { Given, Inferred };

struct Op {
  std::string_view name;
  size_t inputs;
  // In the order that they print: `axis=-1` has a default, whose type it takes; `shape` is
  // required, and `a_min: float` and `transpose: bool` are required and of that type.
  std::string_view attributes;
  // May give null, to be asked again when more of the inputs are known.
  Type (*infer)(const OpCall&);
  Weights weights = Weights::Given;
};

// Null where we have none of that name.
const Op* find_op(std::string_view name);
std::vector<std::string_view> op_names();

// For the rules.
bool is_integer_list(const AttributeValue& value);
size_t axis_from_front(int64_t axis, size_t rank);
Shape broadcast(const Shape& a, const Shape& b);
Size product(const Shape& shape);
Type same_as_input(const OpCall& call);
Type broadcasting(const OpCall& call);

// Adds `model` under each of the names.
void add_alike(std::vector<Op>& ops, const Op& model,
               std::initializer_list<std::string_view> names);

std::vector<Op> elementwise_ops();
std::vector<Op> reduction_ops();
std::vector<Op> quantized_ops();
std::vector<Op> reshaping_ops();
std::vector<Op> indexing_ops();
std::vector<Op> layer_ops();
std::vector<Op> window_ops();

}  // namespace relax::relay
