import math

import numpy as np
from case import Case, Redraw, covers

from .images import neighbours
from .layers import softmax
from .layouts import from_layout, to_layout


def filled_up(rows, count, like, filler=-1):
    """`rows`, and then rows of `filler` up to `count`."""
    result = np.full((count, *np.shape(like)), filler, np.asarray(like).dtype)
    result[: len(rows)] = np.reshape(rows, (-1, *np.shape(like)))
    return result


def for_each_image(function, *operands):
    results = [function(*each) for each in zip(*operands, strict=True)]
    return [np.stack(column) for column in zip(*results, strict=True)]


def draw_corners(d, shape, dtype):
    """Of boxes that often overlap, with their corners either way round."""
    corners = np.concatenate([d.tensor((*shape, 2), dtype, low, low + 2) for low in (0, 2)], -1)
    return np.where(d.tensor((*shape, 1), "bool"), corners, np.roll(corners, 2, -1))


def draw_boxes(d):
    shape, dtype = (d.int(1, 2), d.int(1, 6)), d.one_of("float32", "float64")
    classes = d.tensor((*shape, 1), "int32", -1, 1).astype(dtype)
    fields = [classes, d.tensor((*shape, 1), dtype, -0.2, 1), draw_corners(d, shape, dtype)]
    places = d.one_of((0, 1, 2), (5, 4, 0))
    boxes = np.concatenate(fields if places[0] == 0 else fields[::-1], -1)
    return boxes, d.one_of(places[0], -1), *places[1:]


@covers("vision.get_valid_counts")
def valid_counts(d, _):
    def reference(boxes, score_threshold, id_index, score_index):
        def of_image(rows):
            has_class = rows[:, id_index] >= 0 if id_index >= 0 else True
            kept = np.flatnonzero((rows[:, score_index] > score_threshold) & has_class)
            indices = filled_up(kept, len(rows), np.int32())
            return np.int32(len(kept)), filled_up(rows[kept], len(rows), rows[0]), indices

        return for_each_image(of_image, boxes)

    boxes, id_index, score_index, _ = draw_boxes(d)
    threshold = d.one_of(0.0, 0.25)
    return Case(
        reference, boxes, score_threshold=threshold, id_index=id_index, score_index=score_index
    )


def overlap(a, b):
    """The area that two boxes share, over the area that they cover."""
    (a_low, a_high), (b_low, b_high) = (np.sort(box.reshape(2, 2), 0) for box in (a, b))
    shared = np.maximum(np.minimum(a_high, b_high) - np.maximum(a_low, b_low), 0).prod()
    return shared / ((a_high - a_low).prod() + (b_high - b_low).prod() - shared)


def best_first(scores, floor, limit, rescore):
    """Keeps the best of the boxes that score above `floor`, rescores the others, and so on."""
    scores, kept = dict(scores), {}
    while len(kept) != limit and max(scores.values(), default=floor) > floor:
        best = max(scores, key=scores.get)
        kept[best] = scores.pop(best)
        scores = {n: rescore(best, n, score) for n, score in scores.items() if score > floor}
    return kept


@covers("vision.non_max_suppression")
def suppression(d, _):
    def of_image(rows, valid, indices):
        def rescore(best, other, score):
            by_class = id_index >= 0 and not attrs["force_suppress"]
            if by_class and rows[best, id_index] != rows[other, id_index]:
                return score
            shared = overlap(rows[best, start : start + 4], rows[other, start : start + 4])
            if shared >= attrs["iou_threshold"]:
                return -math.inf
            return score * math.exp(-(shared**2) / (2 * sigma)) if sigma else score

        order = list(np.argsort(-rows[:valid, score_index], kind="stable"))
        order = order[: attrs["top_k"]] if attrs["top_k"] > 0 else order
        floor = attrs["score_threshold"] if sigma else 0
        scores = {n: rows[n, score_index] for n in order}
        kept = best_first(scores, floor, attrs["max_output_size"], rescore)
        boxes = np.full_like(rows, -1)
        for place, (n, score) in enumerate(kept.items()):
            row = boxes[place if sigma or attrs["invalid_to_bottom"] else order.index(n)]
            row[:], row[score_index] = rows[n], score
        if not attrs["return_indices"]:
            return [boxes]
        places = filled_up(indices[list(kept)], len(rows), np.int32()), np.int32([len(kept)])
        return [boxes, *places] if sigma else places

    boxes, id_index, score_index, start = draw_boxes(d)
    batch, count, _ = boxes.shape
    sigma = d.one_of(0.0, 0.0, 0.5)
    attrs = {
        "max_output_size": d.one_of(-1, -1, 2),
        "iou_threshold": d.one_of(0.5, 0.25),
        "force_suppress": d.chance(),
        "top_k": d.one_of(-1, -1, 3),
        "return_indices": d.chance(),
        "invalid_to_bottom": d.chance(),
        "soft_nms_sigma": sigma,
        "score_threshold": d.one_of(0.0, 0.25),
    }
    return Case(
        lambda *operands, **_: for_each_image(of_image, *operands),
        boxes,
        d.tensor((batch,), "int32", count // 2, count),
        d.tensor((batch, count), "int32", 0, 99),
        coord_start=start,
        score_index=score_index,
        id_index=id_index,
        **attrs,
    )


@covers("vision.all_class_non_max_suppression")
def class_suppression(d, _):
    """As in ONNX, a box goes where it overlaps by more than the threshold."""

    def reference(boxes, scores, limit, most_overlap, floor, output_format):
        def kept_in(image):
            def rescore(best, other, score):
                shared = overlap(boxes[image, best], boxes[image, other])
                return -math.inf if shared > most_overlap else score

            for kind, row in enumerate(scores[image]):
                for n, score in best_first(enumerate(row), floor, limit, rescore).items():
                    yield (image, kind, n), score

        def of_image(kept):
            room = scores[0].size
            places = filled_up([place[1:] for place in kept], room, np.int64([0, 0]), 0)
            return places, filled_up(list(kept.values()), room, 0.0, 0), len(kept)

        found = [dict(kept_in(image)) for image in range(len(boxes))]
        if output_format == "tensorflow":
            return for_each_image(of_image, found)
        places = [place for kept in found for place in kept]
        return filled_up(places, scores.size, np.int64([0, 0, 0]), 0), np.int64([len(places)])

    batch, classes, count = d.int(1, 2), d.int(1, 3), d.int(1, 6)
    limits = np.array(d.int(0, 7)), *(np.array(d.one_of(0, 0.25, 0.5), "float32") for _ in "ab")
    return Case(
        reference,
        draw_corners(d, (batch, count), "float32"),
        d.tensor((batch, classes, count), "float32", -0.2, 1),
        *map(d.maybe_constant, limits),
        output_format=d.one_of("onnx", "tensorflow"),
    )


@covers("vision.multibox_transform_loc")
def decode_boxes(d, _):
    def reference(logits, offsets, anchors, clip, threshold, variances, keep_background):
        offsets = offsets.reshape(len(offsets), -1, 4) * variances
        low, high = anchors[..., :2], anchors[..., 2:]
        middle = (low + high) / 2 + offsets[..., :2] * (high - low)
        half = np.exp(offsets[..., 2:]) * (high - low) / 2
        boxes = np.concatenate([(middle - half)[..., ::-1], (middle + half)[..., ::-1]], -1)
        scores = softmax(logits, 1)
        scores[scores < threshold] = 0
        scores[:, 0] *= keep_background
        return np.clip(boxes, 0, 1) if clip else boxes, scores

    batch, classes, count = d.ints(3, 1, 3)
    dtype = d.one_of("float32", "float64")
    shapes = (batch, classes, count), (batch, 4 * count), (1, count, 4)
    return Case(
        reference,
        *(d.tensor(shape, dtype, -1, 1) for shape in shapes),
        clip=d.chance(),
        threshold=d.one_of(0.0, 0.3),
        variances=d.one_of([1.0] * 4, [0.1, 0.2, 0.3, 0.4]),
        keep_background=d.chance(),
    )


def draw_regions(d):
    x = d.tensor((*d.ints(2, 1, 2), *d.ints(2, 2, 6)), d.one_of("float32", "float64"))
    count = d.int(1, 3)
    corner = d.tensor((count, 2), "int32", -6, 12) / 4
    corners = [corner, corner + d.tensor((count, 2), "int32", 0, d.one_of(3, 28)) / 4]
    regions = np.concatenate([d.tensor((count, 1), "int32", 0, len(x) - 1), *corners], 1)
    attrs = {"pooled_size": d.ints(2, 1, 3), "spatial_scale": d.one_of(1.0, 0.5)}
    return x, regions.astype(x.dtype), attrs


@covers("vision.roi_pool")
def roi_pool(d, _):
    def bins(first, last, count):
        first, last = math.floor(first + 0.5), math.floor(last + 0.5)
        length = max(last - first + 1, 1)
        edges = [(n * length // count, -(-(n + 1) * length // count)) for n in range(count)]
        return [slice(max(first + low, 0), max(first + high, 0)) for low, high in edges]

    def reference(x, regions, pooled_size, spatial_scale):
        result = np.zeros((len(regions), x.shape[1], *pooled_size))
        for pooled, (image, *corners) in zip(result, regions, strict=True):
            left, top, right, bottom = np.multiply(corners, spatial_scale)
            rows, columns = bins(top, bottom, pooled_size[0]), bins(left, right, pooled_size[1])
            for row, column in np.ndindex(*pooled_size):
                part = x[int(image), :, rows[row], columns[column]]
                pooled[:, row, column] = part.max((1, 2)) if part.size else 0
        return result

    x, regions, attrs = draw_regions(d)
    return Case(reference, x, regions, **attrs)


@covers("vision.roi_align")
def roi_align(d, _):
    """`aligned` lets a region be smaller than a pixel; it does not shift the region."""

    def reference(x, regions, pooled_size, spatial_scale, sample_ratio, aligned, layout, mode):
        def samples(first, last, count, size):
            """For each bin and each of its samples, the weight of each pixel."""
            step = (last - first if aligned else max(last - first, 1)) / count
            each = sample_ratio if sample_ratio > 0 else math.ceil(step)
            weights = np.zeros((count, max(each, 1), size))
            for n, sample in np.ndindex(count, each):
                at = first + step * (n + (sample + 0.5) / each)
                if min(abs(at + 1), abs(at - size)) < 1e-4:
                    raise Redraw
                for tap, weight in neighbours(min(max(at, 0), size - 1), False):
                    weights[n, sample, min(tap, size - 1)] += weight * (-1 <= at <= size)
            return weights

        x, results = from_layout(x, "NCHW", layout), []
        for image, *corners in regions:
            left, top, right, bottom = np.multiply(corners, spatial_scale)
            rows = samples(top, bottom, pooled_size[0], x.shape[2])
            columns = samples(left, right, pooled_size[1], x.shape[3])
            values = np.einsum("chw,pih,qjw->cpqij", x[int(image)], rows, columns)
            results.append(values.max((3, 4)) if mode == "max" else values.mean((3, 4)))
        return to_layout(np.stack(results), "NCHW", layout)

    x, regions, attrs = draw_regions(d)
    layout = d.one_of("NCHW", "NHWC")
    attrs.update(sample_ratio=d.one_of(-1, 0, 2), aligned=d.chance(), mode=d.one_of("avg", "max"))
    return Case(reference, to_layout(x, "NCHW", layout), regions, layout=layout, **attrs)
