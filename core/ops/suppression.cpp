// Operators that thin out a detector's boxes: by their scores, and by how they overlap.
#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/loop_kernel.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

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
  require_size(site, 0, 2, int_imm(4));
  require_size(site, 1, 0, batch);
  require_size(site, 1, 2, count);
  const StructInfo indices = with_dtype(boxes, dtypes::int64);
  if (choice_attr(site, "output_format", {"onnx", "tensorflow"}) == "onnx") {
    return tuple_sinfo({with_shape(indices, {batch * classes * count, int_imm(3)}),
                        with_shape(indices, {int_imm(1)})});
  }
  return tuple_sinfo({with_shape(indices, {batch, classes * count, int_imm(2)}),
                      with_shape(with_dtype(boxes, dtypes::float32), {batch, classes * count}),
                      with_shape(indices, {batch})});
}

Stmt for_each(Scalar extent, FunctionRef<Stmt(Scalar)> body) {
  return loop(LoopKind::Serial, extent, body);
}

Stmt increment(Tensor counter, const Index& at) { return write(counter, at, counter[at] + 1); }

Stmt fill(Tensor x, int64_t value) {
  return for_each(product_of(x.shape()),
                  [&](Scalar i) { return write_flat(x, i, int_imm(value)); });
}

// Outputs the call's results, called `names`, which the block that `statements` writes fills.
void output_results(LoopKernel& k, const std::vector<std::string_view>& names,
                    FunctionRef<Stmt(const std::vector<Tensor>&)> statements) {
  const StructInfo type = k.call->sinfo;
  const auto declaration = [&](size_t n, Name name) -> BufferNode {
    const StructInfo result = type->is_tuple() ? type->fields[n] : type;
    return {.name = name, .dtype = result->dtype, .shape = k.sizes(*result->dims)};
  };
  // A result's parameter is called after the kernel, and its buffer has a name of its own.
  const auto numbered = [&](size_t n) { return declaration(n, cat(k.name, "_v", n)); };
  std::vector<Tensor> results;
  const auto fill_all = [&](Tensor first) {
    results = {first};
    while (results.size() < names.size())
      results.emplace_back(make_buffer(numbered(results.size())));
    return statements(results);
  };
  k.opaque(numbered(0), {}, fill_all, k.name);
  for (size_t n = 0; n < results.size(); ++n) {
    k.redeclare(results[n], declaration(n, names[n]));
    k.output(results[n]);
  }
}

// The (batch, boxes, numbers) operand that comes first, which TVM's kernels call `data`.
class Boxes {
 public:
  explicit Boxes(LoopKernel& k) : k_(k), data_(k.input(0)) {
    k.redeclare(data_, {.name = "data", .dtype = data_.dtype(), .shape = data_.shape()});
  }

  Scalar batch() const { return data_.shape()[0]; }
  Scalar count() const { return data_.shape()[1]; }
  DType dtype() const { return data_.dtype(); }
  bool has_classes() const { return k_.attr("id_index").to_int() >= 0; }

  // The number that the attribute `name` points at, or one that follows it.
  Scalar field(Scalar image, Scalar box, std::string_view name, int64_t offset = 0) const {
    return data_[{image, box, int_imm(k_.attr(name).to_int() + offset)}];
  }
  Scalar score(Scalar image, Scalar box) const { return field(image, box, "score_index"); }

  Stmt copy(Scalar image, Scalar box, Tensor to, Scalar place) const {
    return for_each(data_.shape()[2],
                    [&](Scalar n) { return write(to, {image, place, n}, data_[{image, box, n}]); });
  }

 private:
  const Kernel& k_;
  Tensor data_;
};

void lower_valid_counts(LoopKernel& k) {
  const Boxes boxes(k);
  const Scalar threshold = number(k.attr("score_threshold").to_float(), boxes.dtype());
  output_results(
      k, {"valid_count", "out_tensor", "out_indices"}, [&](const std::vector<Tensor>& results) {
        const Tensor counts = results[0];
        const Tensor kept = results[1];
        const Tensor indices = results[2];
        return loop(LoopKind::Parallel, boxes.batch(), [&](Scalar image) {
          const Scalar count = counts[{image}];
          const auto keep_if_valid = [&](Scalar box) {
            const Scalar has_class =
                boxes.has_classes() ? boxes.field(image, box, "id_index") >= 0 : bool_imm(true);
            return when(logical_and(boxes.score(image, box) > threshold, has_class),
                        {boxes.copy(image, box, kept, count), write(indices, {image, count}, box),
                         increment(counts, {image})});
          };
          const auto clear_if_unused = [&](Scalar place) {
            const Scalar filler = make_scalar(ScalarKind::Cast, boxes.dtype(), {float_imm(-1)});
            return when(place >= count,
                        {for_each(kept.shape()[2],
                                  [&](Scalar n) { return write(kept, {image, place, n}, filler); }),
                         write(indices, {image, place}, int_imm(-1))});
          };
          return sequence({write(counts, {image}, int_imm(0)),
                           for_each(boxes.count(), keep_if_valid),
                           for_each(boxes.count(), clear_if_unused)});
        });
      });
}

// Two corners, either way round: the number `n` of the four.
using Corners = FunctionRef<Scalar(Scalar box, int64_t n)>;

// The area that two boxes share, over the area that they cover.
Scalar overlap_of(Corners corners, Scalar a, Scalar b) {
  const auto low = [&](Scalar box, int64_t n) {
    return minimum(corners(box, n), corners(box, n + 2));
  };
  const auto high = [&](Scalar box, int64_t n) {
    return maximum(corners(box, n), corners(box, n + 2));
  };
  const auto area = [&](Scalar box) {
    return (high(box, 0) - low(box, 0)) * (high(box, 1) - low(box, 1));
  };
  const auto shared_along = [&](int64_t n) {
    return maximum(minimum(high(a, n), high(b, n)) - maximum(low(a, n), low(b, n)), 0);
  };
  const Scalar shared = shared_along(0) * shared_along(1);
  const Scalar covered = area(a) + area(b) - shared;
  return if_then_else(covered > 0, shared / covered, number(0, shared->dtype));
}

// Keeps the best of the boxes that score above a floor, lowers the scores of those that it overlaps,
// and goes on with the best of the rest. Of equal scores, the first box's is the better.
struct Suppression {
  Scalar count;
  Scalar floor;
  Scalar most_kept;
  Corners corners;
  FunctionRef<Scalar(Scalar box)> first_score;
  FunctionRef<Scalar(Scalar best, Scalar box, Scalar overlap, Scalar score)> next_score;
  FunctionRef<Stmt(Scalar box, Scalar score)> keep;

  Stmt statements() const {
    const Index only{int_imm(0)};
    const Tensor scores = local("scores", floor->dtype, count);
    const Tensor best = local("best", dtypes::int64);
    const Tensor best_score = local("best_score", floor->dtype);
    const Tensor overlap = local("overlap", corners(only[0], 0)->dtype);
    const Tensor kept = local("kept", dtypes::int64);
    const auto find_best = [&] {
      return sequence({write(best_score, only, floor), for_each(count, [&](Scalar box) {
                         return when(
                             scores[{box}] > best_score[only],
                             {write(best, only, box), write(best_score, only, scores[{box}])});
                       })});
    };
    const Stmt lower_others = for_each(count, [&](Scalar box) {
      return when(
          scores[{box}] > floor,
          {write(overlap, only, overlap_of(corners, best[only], box)),
           write(scores, {box}, next_score(best[only], box, overlap[only], scores[{box}]))});
    });
    const Stmt round = sequence({keep(best[only], best_score[only]), increment(kept, only),
                                 write(scores, {best[only]}, floor), lower_others, find_best()});
    return sequence(
        {declare(scores), declare(best), declare(best_score), declare(overlap), declare(kept),
         write(kept, only, int_imm(0)),
         for_each(count, [&](Scalar box) { return write(scores, {box}, first_score(box)); }),
         find_best(),
         make(While{{}, logical_and(best_score[only] > floor, kept[only] < most_kept), round})});
  }
};

// For each valid box of an image, how many score better.
Stmt rank_boxes(const Boxes& boxes, Scalar image, Scalar valid, Tensor ranks) {
  return for_each(boxes.count(), [&](Scalar box) {
    const auto count_if_better = [&](Scalar other) {
      const Scalar own = boxes.score(image, box);
      const Scalar rival = boxes.score(image, other);
      const Scalar is_better = logical_or(rival > own, logical_and(equal(rival, own), other < box));
      return when(logical_and(other < valid, is_better), {increment(ranks, {box})});
    };
    return sequence({write(ranks, {box}, int_imm(0)), for_each(boxes.count(), count_if_better)});
  });
}

void lower_suppression(LoopKernel& k) {
  const Boxes boxes(k);
  const Tensor valid = k.input(1);
  const Tensor indices = k.input(2);
  const auto real = [&](std::string_view name) {
    return number(k.attr(name).to_float(), boxes.dtype());
  };
  const int64_t most_kept = k.attr("max_output_size").to_int();
  const int64_t top_k = k.attr("top_k").to_int();
  const bool is_soft = k.attr("soft_nms_sigma").to_float() > 0;
  const bool gives_indices = k.attr("return_indices").to_bool();
  const bool gives_boxes = is_soft || !gives_indices;
  // A box that is dropped then leaves a row of -1 where its score had put it.
  const bool leaves_gaps = !is_soft && !gives_indices && !k.attr("invalid_to_bottom").to_bool();
  const Scalar floor = is_soft ? real("score_threshold") : number(0, boxes.dtype());

  const auto suppress_in = [&](Scalar image, const std::vector<Tensor>& results) {
    const Index only{int_imm(0)};
    const Tensor ranks = local("ranks", dtypes::int64, boxes.count());
    const Tensor place = local("place", dtypes::int64);
    const auto corners = [&](Scalar box, int64_t n) {
      return boxes.field(image, box, "coord_start", n);
    };
    const auto first_score = [&](Scalar box) {
      const Scalar is_top = top_k > 0 ? ranks[{box}] < top_k : bool_imm(true);
      return if_then_else(logical_and(box < valid[{image}], is_top), boxes.score(image, box),
                          floor);
    };
    const auto next_score = [&](Scalar best, Scalar box, Scalar overlap, Scalar score) {
      const Scalar decayed =
          is_soft ? score * math("exp", overlap * overlap / (-2 * real("soft_nms_sigma"))) : score;
      const Scalar lowered = select(overlap >= real("iou_threshold"), floor, decayed);
      if (!boxes.has_classes() || k.attr("force_suppress").to_bool()) return lowered;
      return select(
          equal(boxes.field(image, best, "id_index"), boxes.field(image, box, "id_index")), lowered,
          score);
    };
    const auto keep = [&](Scalar box, Scalar score) {
      std::vector<Stmt> steps;
      if (gives_boxes) {
        const Scalar row = leaves_gaps ? ranks[{box}] : place[only];
        steps = {boxes.copy(image, box, results[0], row),
                 write(results[0], {image, row, int_imm(k.attr("score_index").to_int())}, score)};
      }
      if (gives_indices)
        steps.push_back(write(results[gives_boxes], {image, place[only]}, indices[{image, box}]));
      steps.push_back(increment(place, only));
      return sequence(steps);
    };
    std::vector<Stmt> steps{declare(place), write(place, only, int_imm(0))};
    if (top_k > 0 || leaves_gaps)
      steps.insert(steps.end(), {declare(ranks), rank_boxes(boxes, image, valid[{image}], ranks)});
    steps.push_back(Suppression{boxes.count(), floor,
                                most_kept > 0 ? int_imm(most_kept) : boxes.count(), corners,
                                first_score, next_score, keep}
                        .statements());
    if (gives_indices) steps.push_back(write(results.back(), {image, only[0]}, place[only]));
    return sequence(steps);
  };

  std::vector<std::string_view> names;
  if (gives_boxes) names = {"out_data"};
  if (gives_indices) names.insert(names.end(), {"out_box_indices", "out_valid_box_count"});
  output_results(k, names, [&](const std::vector<Tensor>& results) {
    std::vector<Stmt> steps = map_each(results, [](Tensor result) { return fill(result, -1); });
    steps.push_back(loop(LoopKind::Parallel, boxes.batch(),
                         [&](Scalar image) { return suppress_in(image, results); }));
    return sequence(steps);
  });
}

// As in ONNX, a box is dropped where it overlaps by more than the threshold. Rows that are left over
// hold zeros.
void lower_class_suppression(LoopKernel& k) {
  const Tensor boxes = k.input(0);
  const Tensor scores = k.input(1);
  const auto one_value = [&](size_t index, DType dtype) {
    return cast(read_flat(k.folded_input(index), int_imm(0)), dtype);
  };
  const Scalar most_kept = one_value(2, dtypes::int64);
  const Scalar most_overlap = one_value(3, boxes.dtype());
  const Scalar floor = one_value(4, scores.dtype());
  const bool is_onnx = k.attr("output_format").to_string() == "onnx";
  if (is_onnx) k.tvm_differs("leaves out the unused rows, though the call's type has them");

  const auto suppress_in = [&](Scalar image, Scalar kind, const std::vector<Tensor>& results) {
    const auto corners = [&](Scalar box, int64_t n) { return boxes[{image, box, int_imm(n)}]; };
    const auto first_score = [&](Scalar box) { return scores[{image, kind, box}]; };
    const auto next_score = [&](Scalar, Scalar, Scalar overlap, Scalar score) {
      return select(overlap > most_overlap, floor, score);
    };
    const auto keep = [&](Scalar box, Scalar score) {
      const Index counter{is_onnx ? int_imm(0) : image};
      const Scalar place = results.back()[counter];
      const Index row = is_onnx ? Index{place} : Index{image, place};
      std::vector<Stmt> steps;
      for (const Scalar entry : is_onnx ? Index{image, kind, box} : Index{kind, box})
        steps.push_back(
            write(results[0], concatenated({row, {int_imm(std::ssize(steps))}}), entry));
      if (!is_onnx) steps.push_back(write(results[1], row, score));
      steps.push_back(increment(results.back(), counter));
      return sequence(steps);
    };
    return Suppression{boxes.shape()[1], floor, most_kept, corners, first_score, next_score, keep}
        .statements();
  };

  std::vector<std::string_view> names{"selected_indices", "num_detections"};
  if (!is_onnx) names.insert(names.begin() + 1, "selected_scores");
  output_results(k, names, [&](const std::vector<Tensor>& results) {
    std::vector<Stmt> steps = map_each(results, [](Tensor result) { return fill(result, 0); });
    steps.push_back(for_each(boxes.shape()[0], [&](Scalar image) {
      return for_each(scores.shape()[1],
                      [&](Scalar kind) { return suppress_in(image, kind, results); });
    }));
    return sequence(steps);
  });
}

}  // namespace

std::vector<Op> suppression_ops() {
  return {
      {.name = "vision.get_valid_counts",
       .summary = "Moves the boxes that score above a threshold to the front, and counts them.",
       .inputs = {"data"},
       .attrs = {float_attr("score_threshold", 0.0), int_attr("id_index", 0),
                 int_attr("score_index", 1)},
       .infer = infer_valid_counts,
       .expand = with_loops<lower_valid_counts>},
      {.name = "vision.non_max_suppression",
       .summary = "Drops each box that overlaps a better one too much.",
       .inputs = {"data", "valid_count", "indices"},
       .attrs = {int_attr("max_output_size", -1), float_attr("iou_threshold", 0.5),
                 bool_attr("force_suppress", false), int_attr("top_k", -1),
                 int_attr("coord_start", 2), int_attr("score_index", 1), int_attr("id_index", 0),
                 bool_attr("return_indices", true), bool_attr("invalid_to_bottom", false),
                 float_attr("soft_nms_sigma", 0.0), float_attr("score_threshold", 0.0)},
       .infer = infer_suppression,
       .expand = with_loops<lower_suppression>},
      {.name = "vision.all_class_non_max_suppression",
       .summary = "Non-maximum suppression for each class on its own.",
       .inputs = {"boxes", "scores", "max_output_boxes_per_class", "iou_threshold",
                  "score_threshold"},
       .attrs = {string_attr("output_format", "onnx")},
       .infer = infer_class_suppression,
       .expand = with_loops<lower_class_suppression>},
  };
}

}  // namespace relax::ops
