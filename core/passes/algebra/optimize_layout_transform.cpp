// Removes a change of layout together with the one that undoes it.
//
//   a = R.layout_transform(x, lambda i, j: (i * 4 + j,))
//   b = R.layout_transform(a, lambda i: (i // 4, i % 4))       =>     b = x
//
// AlterOpImpl leaves such a pair between two kernels that work in the same layout. Where that
// layout is padded, its remove_pad kernel stands between the two, and goes with them.
#include "core/ir/function_attrs.h"
#include "core/ops/index_map.h"
#include "core/ops/shapes.h"
#include "core/passes/algebra/algebra.h"
#include "core/passes/algebra/identities.h"

namespace relax::passes {
namespace {

using namespace algebra;
using namespace dpl;

bool may_have_same_shape(StructInfo a, StructInfo b, const Analyzer& analyzer) {
  if (!a->dims || !b->dims) return a->ndim == b->ndim;
  return ops::proves_equal(analyzer, *a->dims, *b->dims);
}

// Whether `second` takes each element of a tensor back to where `first` found it.
bool undoes(const IndexMap& second, const IndexMap& first, StructInfo tensor) {
  if (second.outputs.size() != first.inputs.size() || second.inputs.size() != first.outputs.size())
    return false;
  Analyzer within;
  for (size_t axis = 0; tensor->dims && axis < first.inputs.size(); ++axis)
    within.bind(first.inputs[axis], {int_imm(0), (*tensor->dims)[axis]});
  const ScalarMap moved = ops::bind_inputs(second, first.outputs);
  return std::ranges::equal(second.outputs, first.inputs, [&](Scalar index, Scalar start) {
    return within.proves_equal(substitute(index, moved), start);
  });
}

bool removes_padding(Expr kernel) {
  const Attr* name = kernel ? attrs_of(kernel).find(operator_name_attr) : nullptr;
  return name && same_attr(*name, Name("remove_pad"));
}

}  // namespace

Module optimize_layout_transform(const Module& module, PassContext& context) {
  Refusals decline(context, "this change of layout and the one before it stay");
  const Pattern transform = is_op("layout_transform");
  const Pattern x = wildcard();
  const Pattern kernel = is_global();
  const Pattern first = transform(x);
  const Pattern second = transform(first | is_op("call_tir")(kernel, is_tuple({first})));

  const auto cancel = [&](const MatchSite& match) -> Expr {
    const Attrs there = match.call(first)->attrs;
    const Attrs back = match.call(second)->attrs;
    if (match.find(kernel)) {
      if (!removes_padding(module.find(match[kernel]->as<GlobalVar>()->name))) return nullptr;
      if (!back.at("pad_value").is_none())
        return decline.unlike_tvm(match.origins,
                                  "the padding has to be filled with pad_value again");
    }
    if (!may_have_same_shape(match[x]->sinfo, match[second]->sinfo, match.analyzer))
      return decline(match.origins, "together they change the shape");
    if (!undoes(*back.at("index_map").as<IndexMap>(), *there.at("index_map").as<IndexMap>(),
                match[x]->sinfo))
      return decline.unlike_tvm(match.origins, "together they may move elements");
    return operand(match, x);
  };
  return apply_outside_groups(module, {{second, cancel}}, context);
}

}  // namespace relax::passes
