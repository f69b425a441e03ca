// Turns what a single-shot detector predicts into boxes and their scores.
#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

const Call* desugar_box_decoding(const CallSite& site) {
  const auto* given = site.attr("variances").as<List<Attr>>();
  if (!given || given->size() != 4) site.fail("needs four numbers for variances");
  const List<Attr> variances = map_each(*given, [](const Attr& v) { return Attr(v.to_float()); });
  return call_op(*site.call->op, site.call->args, site.call->attrs.with("variances", variances));
}

StructInfo infer_box_decoding(const CallSite& site) {
  const StructInfo scores = tensor_of_rank(site, 0, 3);
  const StructInfo offsets = tensor_of_rank(site, 1, 2);
  const StructInfo anchors = tensor_of_rank(site, 2, 3);
  common_dtype(site, scores, offsets);
  common_dtype(site, scores, anchors);
  require_size(site, 2, 0, int_imm(1));
  require_size(site, 2, 2, int_imm(4));
  if (!scores->dims || !offsets->dims || !anchors->dims)
    return tuple_sinfo({with_rank(scores, 3), with_rank(scores, 3)});
  const Scalar batch = scores->dims->front();
  const Scalar count = scores->dims->back();
  require_size(site, 1, 0, batch);
  require_size(site, 1, 1, count * 4);
  require_size(site, 2, 1, count);
  return tuple_sinfo({with_shape(scores, {batch, count, int_imm(4)}), scores});
}

// An anchor is (left, top, right, bottom). Its offsets move its centre, and stretch it.
Tensor decode_boxes(Kernel& k, Tensor offsets, Tensor anchors) {
  const DType dtype = offsets.dtype();
  const List<Attr> variances = *k.attr("variances").as<List<Attr>>();
  const Scalar half = number(0.5, dtype);
  const Axes axes{{"b", offsets.shape()[0]}, {"a", offsets.shape()[1]}, {"k", int_imm(4)}};
  return k.map("multibox_boxes", axes, [&](const Index& i) {
    const auto anchor = [&](int64_t n) { return anchors[{int_imm(0), i[1], int_imm(n)}]; };
    const auto offset = [&](int64_t n) {
      return offsets[{i[0], i[1], int_imm(n)}] * number(variances[n].to_float(), dtype);
    };
    // The edges are in the order top, left, bottom, right.
    const auto edge = [&](int64_t n) {
      const int64_t axis = 1 - n % 2;
      const Scalar size = anchor(axis + 2) - anchor(axis);
      const Scalar centre = offset(axis) * size + (anchor(axis) + anchor(axis + 2)) * half;
      const Scalar reach = half * math("exp", offset(axis + 2)) * size;
      const Scalar at = n < 2 ? centre - reach : centre + reach;
      return k.attr("clip").to_bool() ? maximum(0, minimum(1, at)) : at;
    };
    Scalar value = edge(3);
    for (int64_t n = 2; n >= 0; --n) value = select(equal(i[2], n), edge(n), value);
    return value;
  });
}

Tensor decode_scores(Kernel& k, Tensor logits) {
  const DType dtype = logits.dtype();
  const Tensor shares = softmax(k, logits, 1);
  const Scalar threshold = number(k.attr("threshold").to_float(), dtype);
  const Tensor passes =
      each_element(k, "T_greater_equal", shares, [&](Scalar share) { return share >= threshold; });
  const Tensor scores =
      multiply(k, shares, each_element(k, passes, [&](Scalar flag) { return cast(flag, dtype); }));
  if (k.attr("keep_background").to_bool()) return scores;
  const Scalars shape = scores.shape();
  return k.map(
      "multibox_scores_bg", {{"b", shape[0]}, {"c", shape[1]}, {"n", shape[2]}},
      [&](const Index& i) { return if_then_else(equal(i[1], 0), number(0, dtype), scores[i]); });
}

void lower_box_decoding(Kernel& k) {
  const Tensor logits = k.input(0);
  const Tensor offsets = reshape(k, k.input(1), {logits.shape()[0], logits.shape()[2], int_imm(4)});
  k.output(decode_boxes(k, offsets, k.input(2)));
  k.output(decode_scores(k, logits));
}

}  // namespace

std::vector<Op> box_decoding_ops() {
  return {
      {.name = "vision.multibox_transform_loc",
       .summary = "Turns offsets from anchors into boxes, and class logits into scores.",
       .inputs = {"cls_pred", "loc_pred", "anchor"},
       .attrs = {bool_attr("clip", false),
                 float_attr("threshold", 0.0),
                 {"variances", AttrSpec::Type::Any, List<Attr>{1.0, 1.0, 1.0, 1.0}},
                 bool_attr("keep_background", true)},
       .infer = infer_box_decoding,
       .lower = lower_box_decoding,
       .desugar = desugar_box_decoding},
  };
}

}  // namespace relax::ops
