// Sums of products in Einstein's notation, such as "ij,jk->ik".
#include <algorithm>
#include <cctype>
#include <map>

#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

// A letter. The axes under "..." get negative labels, with -1 for the last, so that they line up as
// in broadcasting.
using Label = int;
using Labels = std::vector<Label>;

struct Equation {
  std::vector<Labels> operands;
  Labels result;
  std::map<Label, Scalar> sizes;
};

Labels labels_in(const CallSite& site, std::string_view term, int unnamed_axes) {
  Labels labels;
  const size_t dots = term.find("...");
  for (size_t at = 0; at < term.size(); ++at) {
    if (at == dots) {
      for (Label label = -unnamed_axes; label < 0; ++label) labels.push_back(label);
      at += 2;
    } else if (std::isalpha(static_cast<unsigned char>(term[at]))) {
      labels.push_back(term[at]);
    } else {
      site.fail("needs letters and at most one \"...\" in each term, but got ",
                string_literal(term));
    }
  }
  return labels;
}

void add_operand(const CallSite& site, Equation& equation, std::string_view term, Scalars shape) {
  const int named_axes = static_cast<int>(labels_in(site, term, 0).size());
  const Labels labels = labels_in(site, term, static_cast<int>(shape.size()) - named_axes);
  if (labels.size() != shape.size())
    site.fail("needs a letter for each axis, but ", string_literal(term),
              " stands for a tensor of shape ", shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    Scalar& size = equation.sizes[labels[axis]];
    if (!size || is_int(size, 1)) size = shape[axis];
    if (!is_int(shape[axis], 1) && proves_different(site, size, shape[axis])) {
      site.fail("gives ", labels[axis] < 0 ? "..." : cat(static_cast<char>(labels[axis])),
                " the sizes ", size, " and ", shape[axis], ", which must be equal unless one is 1");
    }
  }
  equation.operands.push_back(labels);
}

Equation read_equation(const CallSite& site, const std::vector<Scalars>& shapes) {
  std::string text(site.attr("subscripts").to_string());
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  std::string_view terms = std::string_view(text).substr(0, arrow);
  if (const size_t count = std::ranges::count(terms, ',') + 1; count != shapes.size()) {
    site.fail("was given ", counted(shapes.size(), "tensor"), ", but ", string_literal(text),
              " names ", count);
  }
  Equation equation;
  for (const Scalars shape : shapes) {
    const size_t end = std::min(terms.find(','), terms.size());
    add_operand(site, equation, terms.substr(0, end), shape);
    terms.remove_prefix(std::min(end + 1, terms.size()));
  }

  if (arrow == std::string::npos) {
    // The result then has what appears only once, in alphabetical order.
    for (const auto& [label, size] : equation.sizes) {
      if (label < 0 || std::ranges::count(text, label) == 1) equation.result.push_back(label);
    }
    return equation;
  }
  const int unnamed_axes = equation.sizes.empty() ? 0 : -equation.sizes.begin()->first;
  equation.result = labels_in(site, std::string_view(text).substr(arrow + 2), unnamed_axes);
  for (const Label label : equation.result) {
    if (!equation.sizes.contains(label) || std::ranges::count(equation.result, label) > 1) {
      site.fail("needs each letter after -> to be there once, and in some operand, but got ",
                string_literal(text));
    }
  }
  return equation;
}

StructInfo infer_einsum(const CallSite& site) {
  const List<StructInfo> operands = tensor_tuple(site, 0);
  StructInfo like = operands[0];
  for (const StructInfo operand : operands) {
    like = tensor_sinfo({}, common_dtype(site, like, operand), common_vdevice(site, like, operand));
  }
  if (!std::ranges::all_of(operands, [](StructInfo x) { return x->dims.has_value(); }))
    return with_rank(like, unknown_rank);
  const Equation equation =
      read_equation(site, map_each(operands, [](StructInfo x) { return *x->dims; }));
  return with_shape(
      like, map_each(equation.result, [&](Label label) { return equation.sizes.at(label); }));
}

void lower_einsum(Kernel& k) {
  const std::vector<Tensor> operands = k.inputs(0);
  const Equation equation =
      read_equation(k, map_each(operands, [](const Tensor& x) { return x.shape(); }));
  const Axes axes = axes_over(k.result_shape());
  std::map<Label, Scalar> variables;
  for (size_t axis = 0; axis < axes.size(); ++axis)
    variables[equation.result[axis]] = axes[axis].var;
  Axes reduced;
  for (const auto& [label, size] : equation.sizes) {
    if (variables.contains(label)) continue;
    variables[label] =
        reduced.emplace_back(label < 0 ? "k" : cat(static_cast<char>(label)), size).var;
  }

  Scalar product;
  for (size_t n = 0; n < operands.size(); ++n) {
    const Labels& labels = equation.operands[n];
    const Scalar factor = read_broadcast(
        operands[n], map_each(labels, [&](Label label) { return equation.sizes.at(label); }),
        map_each(labels, [&](Label label) { return variables[label]; }));
    product = product ? product * factor : factor;
  }
  if (reduced.empty()) {
    k.output(k.map("T_einsum", axes, [&](const Index&) { return product; }));
    return;
  }
  k.output(k.reduce("T_einsum", Reducer::Sum, axes, reduced,
                    [&](const Index&, const Index&) { return product; }));
}

}  // namespace

std::vector<Op> einsum_ops() {
  return {{.name = "einsum",
           .summary = "Multiplies tensors and sums over the axes that the subscripts leave out.",
           .inputs = {"operands"},
           .attrs = {string_attr("subscripts")},
           .infer = infer_einsum,
           .lower = lower_einsum}};
}

}  // namespace relax::ops
