// The operators of object detection, which decode, filter and crop boxes. They have types here,
// but no kernels.
#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

void leave_unlowered(Kernel& k) { k.decline("kernels for the vision operators are not supported"); }

// Fails where the operand at `index` is known to have another size on `axis`.
void require_size(const CallSite& site, size_t index, size_t axis, Scalar size) {
  const StructInfo x = site.tensor(index);
  if (x->dims && proves_different(site, (*x->dims)[axis], size)) {
    site.fail("needs the size ", size, " on axis ", axis, " of ", input_name(site, index),
              ", but got ", x);
  }
}

// The attribute `name` says at which of a box's numbers a field of `width` of them begins.
void require_field(const CallSite& site, std::string_view name, int64_t lowest, int64_t width) {
  const StructInfo boxes = site.tensor(0);
  const std::optional<int64_t> length = boxes->dims ? as_int(boxes->dims->back()) : std::nullopt;
  const int64_t first = site.attr(name).to_int();
  if (length && (first < lowest || first > *length - width))
    site.fail("was given ", name, "=", first, ", which is outside the last axis of ", boxes);
}

// The (batch, boxes, numbers) operand that comes first.
StructInfo scored_boxes(const CallSite& site) {
  const StructInfo boxes = tensor_of_rank(site, 0, 3);
  require_field(site, "score_index", 0, 1);
  require_field(site, "id_index", -1, 1);
  return boxes->dims ? boxes : with_rank(boxes, 3);
}

// int32, for the first `rank` axes of `boxes`.
StructInfo indices_into(StructInfo boxes, int rank) {
  return with_dtype(
      boxes->dims ? with_shape(boxes, boxes->dims->slice(0, rank)) : with_rank(boxes, rank),
      dtypes::int32);
}

StructInfo infer_valid_counts(const CallSite& site) {
  const StructInfo boxes = scored_boxes(site);
  return tuple_sinfo({indices_into(boxes, 1), boxes, indices_into(boxes, 2)});
}

StructInfo infer_suppression(const CallSite& site) {
  const StructInfo boxes = scored_boxes(site);
  require_field(site, "coord_start", 0, 4);
  for (const int index : {1, 2}) {
    const StructInfo operand = tensor_of_rank(site, index, index);
    if (operand->dtype != dtypes::int32)
      site.fail("needs int32 for ", input_name(site, index), ", but got ", operand);
    for (int axis = 0; boxes->dims && axis < index; ++axis)
      require_size(site, index, axis, (*boxes->dims)[axis]);
  }
  if (!site.attr("return_indices").to_bool()) return boxes;
  const StructInfo kept = indices_into(boxes, 2);
  const StructInfo counts = kept->dims ? with_shape(kept, {kept->dims->front(), int_imm(1)}) : kept;
  const bool changes_scores = site.attr("soft_nms_sigma").to_float() > 0;
  return changes_scores ? tuple_sinfo({boxes, kept, counts}) : tuple_sinfo({kept, counts});
}

StructInfo infer_class_suppression(const CallSite& site) {
  const StructInfo boxes = tensor_of_rank(site, 0, 3);
  const StructInfo scores = tensor_of_rank(site, 1, 3);
  if (!boxes->dims || !scores->dims)
    site.fail("needs boxes and scores of known shapes, but got ", boxes, " and ", scores);
  const Scalar batch = boxes->dims->front();
  const Scalar count = (*boxes->dims)[1];
  const Scalar classes = (*scores->dims)[1];
  const StructInfo indices = with_dtype(boxes, dtypes::int64);
  if (choice_attr(site, "output_format", {"onnx", "tensorflow"}) == "onnx") {
    return tuple_sinfo({with_shape(indices, {batch * classes * count, int_imm(3)}),
                        with_shape(indices, {int_imm(1)})});
  }
  return tuple_sinfo({with_shape(indices, {batch, classes * count, int_imm(2)}),
                      with_shape(with_dtype(boxes, dtypes::float32), {batch, classes * count}),
                      with_shape(indices, {batch})});
}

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

Attrs spread_pooled_size(Attrs attrs) {
  const std::vector<int64_t> size = attrs.at("pooled_size").to_ints();
  return size.size() == 1 ? attrs.with("pooled_size", std::vector(2, size[0])) : attrs;
}

// A region is the number of its image, and two corners.
StructInfo infer_regions_of(const CallSite& site, Name layout) {
  const StructInfo x = tensor_of_rank(site, 0, 4);
  const StructInfo regions = tensor_of_rank(site, 1, 2);
  require_size(site, 1, 1, int_imm(5));
  const std::vector<int64_t> size = site.attr("pooled_size").to_ints();
  if (size.size() != 2 || size[0] < 0 || size[1] < 0)
    site.fail("needs a height and a width for pooled_size, but got [", join(size), "]");
  if (!x->dims || !regions->dims) return with_rank(x, 4);
  const size_t channel = layout == "NCHW" ? 1 : 3;
  return with_shape(x, with_inserted({regions->dims->front(), int_imm(size[0]), int_imm(size[1])},
                                     channel, (*x->dims)[channel]));
}

StructInfo infer_roi_align(const CallSite& site) {
  choice_attr(site, "mode", {"avg", "max"});
  return infer_regions_of(site, choice_attr(site, "layout", {"NCHW", "NHWC"}));
}

StructInfo infer_roi_pool(const CallSite& site) {
  return infer_regions_of(site, choice_attr(site, "layout", {"NCHW"}));
}

}  // namespace

std::vector<Op> vision_ops() {
  return {
      {.name = "vision.get_valid_counts",
       .summary = "Moves the boxes that score above a threshold to the front, and counts them.",
       .inputs = {"data"},
       .attrs = {float_attr("score_threshold", 0.0), int_attr("id_index", 0),
                 int_attr("score_index", 1)},
       .infer = infer_valid_counts,
       .lower = leave_unlowered},
      {.name = "vision.non_max_suppression",
       .summary = "Drops each box that overlaps a better one too much.",
       .inputs = {"data", "valid_count", "indices"},
       .attrs = {int_attr("max_output_size", -1), float_attr("iou_threshold", 0.5),
                 bool_attr("force_suppress", false), int_attr("top_k", -1),
                 int_attr("coord_start", 2), int_attr("score_index", 1), int_attr("id_index", 0),
                 bool_attr("return_indices", true), bool_attr("invalid_to_bottom", false),
                 float_attr("soft_nms_sigma", 0.0), float_attr("score_threshold", 0.0)},
       .infer = infer_suppression,
       .lower = leave_unlowered},
      {.name = "vision.all_class_non_max_suppression",
       .summary = "Non-maximum suppression for each class on its own.",
       .inputs = {"boxes", "scores", "max_output_boxes_per_class", "iou_threshold",
                  "score_threshold"},
       .attrs = {string_attr("output_format", "onnx")},
       .infer = infer_class_suppression,
       .lower = leave_unlowered},
      {.name = "vision.multibox_transform_loc",
       .summary = "Turns offsets from anchors into boxes, and class logits into scores.",
       .inputs = {"cls_pred", "loc_pred", "anchor"},
       .attrs = {bool_attr("clip", false),
                 float_attr("threshold", 0.0),
                 {"variances", AttrSpec::Type::Any, List<Attr>{1.0, 1.0, 1.0, 1.0}},
                 bool_attr("keep_background", true)},
       .infer = infer_box_decoding,
       .lower = leave_unlowered,
       .desugar = desugar_box_decoding},
      {.name = "vision.roi_align",
       .summary = "Resamples each region of interest to one size, by interpolation.",
       .inputs = {"data", "rois"},
       .attrs = {ints_attr("pooled_size"), float_attr("spatial_scale"),
                 int_attr("sample_ratio", -1), bool_attr("aligned", false),
                 string_attr("layout", "NCHW"), string_attr("mode", "avg")},
       .canonicalize = spread_pooled_size,
       .infer = infer_roi_align,
       .lower = leave_unlowered,
       .precision = Precision::Follow},
      {.name = "vision.roi_pool",
       .summary = "Max-pools each region of interest to one size.",
       .inputs = {"data", "rois"},
       .attrs = {ints_attr("pooled_size"), float_attr("spatial_scale"),
                 string_attr("layout", "NCHW")},
       .canonicalize = spread_pooled_size,
       .infer = infer_roi_pool,
       .lower = leave_unlowered,
       .precision = Precision::Follow},
  };
}

}  // namespace relax::ops
