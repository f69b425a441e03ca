// The layers of a network that slide no window: products and normalisations.

#include <map>

#include "core/relay/ops/op.h"

namespace relax::relay {
namespace {

void require_inner_sizes(const OpCall& call, Size left, Size right) {
  if (!may_equal(left, right)) {
    fail("cannot multiply ", call.shape(0), " by ", call.shape(1), ": the sizes to sum over are ",
         left, " and ", right);
  }
}

Type matrix_product(const OpCall& call, bool transposes_data, bool transposes_weight) {
  Shape shape = call.shape(0);
  if (shape.size() < (transposes_data ? 2U : 1U)) fail("the data ", shape, " has too few axes");
  if (transposes_data) std::swap(shape.back(), shape[shape.size() - 2]);
  const Size inner = shape.back();
  if (call.has("units")) {
    shape.back() = {call.integer("units"), call.attribute("units").spelling.ends_with("i64")};
    call.require(1, transposes_weight ? Shape{shape.back(), inner} : Shape{inner, shape.back()},
                 call.dtype(call.knows(1) ? 1 : 0));
  } else {
    if (!call.knows(1)) return nullptr;
    const Shape weight = call.shape(1);
    if (weight.size() != 2) fail("the weight must have 2 axes, but is ", weight);
    require_inner_sizes(call, inner, weight[transposes_weight ? 1 : 0]);
    shape.back() = weight[transposes_weight ? 0 : 1];
  }
  return tensor_type(shape, call.dtype_or("out_dtype", call.dtype(0)));
}

Type dense(const OpCall& call) { return matrix_product(call, false, true); }

Type matmul(const OpCall& call) {
  return matrix_product(call, call.flag("transpose_a"), call.flag("transpose_b"));
}

Type batch_matmul(const OpCall& call) {
  Shape a = call.shape(0);
  Shape b = call.shape(1);
  if (a.size() != 3 || b.size() != 3) fail("both must have 3 axes, but they are ", a, " and ", b);
  if (call.flag("transpose_a")) std::swap(a[1], a[2]);
  if (call.flag("transpose_b")) std::swap(b[1], b[2]);
  require_inner_sizes(call, a[2], b[1]);
  const Size batch = a[0].is_any() || b[0].is_any() ? Size::any() : broadcast({a[0]}, {b[0]})[0];
  return tensor_type({batch, a[1], b[2]}, call.dtype_or("out_dtype", call.dtype(0)));
}

Type einsum(const OpCall& call) {
  const List<Type> tensors = call.tensors(0);
  std::string equation(call.string("equation"));
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::string inputs = equation.substr(0, arrow);
  if (std::cmp_not_equal(std::ranges::count(inputs, ',') + 1, tensors.size()))
    fail("the equation must have a term for each of ", counted(tensors.size(), "tensor"));
  std::map<char, Shape> sizes;  // '.' stands for the axes of `...`.
  size_t start = 0;
  for (const Type tensor : tensors) {
    std::string term = inputs.substr(start, inputs.find(',', start) - start);
    start += term.size() + 1;
    const size_t dots = term.find("...");
    if (dots != std::string::npos) term.erase(dots, 2);
    const size_t rank = tensor->shape.size();
    if (std::ranges::count(term, '.') != (dots == std::string::npos ? 0 : 1) ||
        (dots == std::string::npos ? term.size() != rank : term.size() > rank + 1))
      fail("the equation does not fit ", tensor);
    const Size* next = tensor->shape.begin();
    for (const char label : term) {
      const size_t count = label == '.' ? rank + 1 - term.size() : 1;
      sizes[label] = broadcast(sizes[label], {next, next + count});
      next += count;
    }
  }
  std::string output = arrow == std::string::npos ? "" : equation.substr(arrow + 2);
  if (const size_t dots = output.find("..."); dots != std::string::npos) output.erase(dots, 2);
  for (const auto& [label, size] : sizes) {
    if (arrow == std::string::npos && (label == '.' || std::ranges::count(inputs, label) == 1))
      output += label;
  }
  Shape shape;
  for (const char label : output) {
    if (label != '.' && !sizes.contains(label)) fail("no input has the output's axis ", label);
    shape.insert(shape.end(), sizes[label].begin(), sizes[label].end());
  }
  return tensor_type(shape, tensors[0]->dtype);
}

// The inputs after the first have one value for each place along `axis`.
template <size_t count>
Type with_vectors(const OpCall& call) {
  const Shape shape = call.shape(0);
  for (size_t i = 1; i <= count; ++i)
    call.require(i, {shape[call.axis(shape.size())]}, call.dtype(0));
  return call.tensor(0);
}

Type batch_norm(const OpCall& call) {
  const Type data = with_vectors<4>(call);
  const Type vector = tensor_type({data->shape[call.axis(data->shape.size())]}, data->dtype);
  return tuple_type({data, vector, vector});
}

Type along_axis(const OpCall& call) {
  call.axis(call.shape(0).size());
  return call.tensor(0);
}

Type dropout(const OpCall& call) { return tuple_type({call.tensor(0), call.tensor(0)}); }

}  // namespace

std::vector<Op> layer_ops() {
  constexpr std::string_view of_dense = R"(units, out_dtype="")";
  constexpr std::string_view of_batch = R"(out_dtype="", transpose_a=False, transpose_b=False)";
  constexpr std::string_view of_norm = "axis=1, epsilon=1e-05f, center=True, scale=True";
  return {
      {"nn.dense", 2, of_dense, dense, Weights::Inferred},
      {"qnn.dense", 6, "units, out_dtype", dense, Weights::Inferred},
      {"nn.matmul", 2, R"(units, out_dtype="", transpose_a=False, transpose_b=False)", matmul,
       Weights::Inferred},
      {"nn.batch_matmul", 2, of_batch, batch_matmul},
      {"qnn.batch_matmul", 6, of_batch, batch_matmul},
      {"einsum", 1, "equation", einsum},
      {"nn.bias_add", 2, "axis=1", with_vectors<1>, Weights::Inferred},
      {"nn.prelu", 2, "axis=1", with_vectors<1>, Weights::Inferred},
      {"nn.batch_norm", 5, of_norm, batch_norm, Weights::Inferred},
      {"nn.instance_norm", 3, of_norm, with_vectors<2>, Weights::Inferred},
      {"nn.layer_norm", 3, "axis=-1, epsilon=1e-05f, center=True, scale=True", with_vectors<2>,
       Weights::Inferred},
      {"nn.group_norm", 3, "num_groups=0, axis=1, epsilon=1e-05f, center=True, scale=True",
       with_vectors<2>, Weights::Inferred},
      {"nn.lrn", 1, "size=5, axis=1, bias=2f, alpha=0.0001f, beta=0.75f", same_as_input},
      {"nn.l2_normalize", 1, "eps: float, axis", same_as_input},
      {"nn.softmax", 1, "axis=-1", along_axis},
      {"nn.fast_softmax", 1, "axis=-1", along_axis},
      {"nn.log_softmax", 1, "axis=-1", along_axis},
      {"nn.dropout", 1, "rate=0.5f", dropout},
  };
}

}  // namespace relax::relay
