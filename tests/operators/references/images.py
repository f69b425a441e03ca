import math
from fractions import Fraction

import numpy as np
from case import Case, Redraw, Shape, covers
from draw import FLOATS

from .layouts import draw_layout, even_axes, from_layout, spatial_letters, to_layout

HALF = Fraction(1, 2)

ROUNDINGS = {
    "round": round,
    "floor": math.floor,
    "ceil": math.ceil,
    "round_prefer_floor": lambda x: math.ceil(x - HALF),
    "round_prefer_ceil": lambda x: math.floor(x + HALF),
}

# Where position `i` of `to` lies among `size`, for a region from `start` to `end` of the axis.
SOURCES = {
    "half_pixel": lambda i, size, to, *_: (i + HALF) * size / to - HALF,
    "pytorch_half_pixel": lambda i, size, to, *_: ((i + HALF) * size / to - HALF) * (to > 1),
    "asymmetric": lambda i, size, to, *_: Fraction(i * size, to),
    "align_corners": lambda i, size, to, *_: Fraction(i * (size - 1), max(to - 1, 1)),
    "tf_half_pixel_for_nn": lambda i, size, to, *_: (i + HALF) * size / to,
    "tf_crop_and_resize": lambda i, size, to, start, end: (
        (size - 1) * (start + (end - start) * (Fraction(i, to - 1) if to > 1 else HALF))
    ),
}


def cubic(distance, alpha):
    """Keys's interpolation kernel."""
    t = abs(distance)
    if t <= 1:
        return (alpha + 2) * t**3 - (alpha + 3) * t**2 + 1
    return alpha * (t**3 - 5 * t**2 + 8 * t - 4)


def neighbours(position, is_cubic, alpha=-0.75):
    """The whole positions around a fractional one, each with its weight."""
    below = math.floor(position)
    if is_cubic:
        return [(at, cubic(float(position - at), alpha)) for at in range(below - 1, below + 3)]
    return [(at, 1 - abs(float(position - at))) for at in (below, below + 1)]


def resampling_matrix(size, sources, method, rounding, alpha, excludes):
    matrix = np.zeros((len(sources), size))
    for row, source in zip(matrix, sources, strict=True):
        taps = neighbours(source, method == "cubic", alpha)
        if method == "nearest_neighbor":
            is_exact = all(each.denominator.bit_count() == 1 for each in map(Fraction, sources))
            if rounding.startswith("round") and source % 1 == HALF and not is_exact:
                raise Redraw
            taps = [(ROUNDINGS[rounding](source), 1)]
        elif method == "cubic" and excludes:
            taps = [(at, weight) for at, weight in taps if 0 <= at < size]
        total = sum(weight for _, weight in taps)
        if abs(total) < 0.1:
            raise Redraw
        for at, weight in taps:
            row[np.clip(at, 0, size - 1)] += weight / total
    return matrix


@covers("image.resize2d", "image.resize3d")
def resize(d, name):
    axes = "NC" + spatial_letters(name)
    rank = len(axes) - 2

    def reference(x, sizes, roi, layout, method, coordinate_transformation_mode, **attrs):
        mode = coordinate_transformation_mode
        result = from_layout(x, axes, layout).astype("float64")
        is_outside = np.zeros(sizes, bool)
        rounding = attrs["rounding_method"] or ("round" if mode == "align_corners" else "floor")
        regions = np.reshape(roi, (2, -1)).T
        for n, (size, to) in enumerate(zip(result.shape[2:], sizes, strict=True)):
            sources = [SOURCES[mode](i, size, to, *map(Fraction, regions[n])) for i in range(to)]
            cubic_attrs = attrs["cubic_alpha"], attrs["cubic_exclude"]
            matrix = resampling_matrix(size, sources, method, rounding, *cubic_attrs)
            result = np.moveaxis(np.tensordot(matrix, result, (1, n + 2)), 0, n + 2)
            if mode == "tf_crop_and_resize":
                np.moveaxis(is_outside, n, 0)[[not 0 <= at <= size - 1 for at in sources]] = True
        result = to_layout(np.where(is_outside, attrs["extrapolation_value"], result), axes, layout)
        dtype = attrs["out_dtype"] or x.dtype.name
        return result if "float" in dtype else result.astype(dtype)

    method = d.one_of("nearest_neighbor", "nearest_neighbor", "linear", "linear", "cubic")
    dtype = d.dtype((*FLOATS, "int32", "uint8") if method == "nearest_neighbor" else FLOATS)
    reach = 10**9 if dtype == "int32" else 3
    x = d.tensor((*d.ints(2, 1, 2), *d.ints(rank, 1, 4)), dtype, -reach, reach)
    layout = draw_layout(d, axes, even_axes("NC", x.shape))
    return Case(
        reference,
        to_layout(x, axes, layout),
        Shape(d.ints(rank, 1, 6)),
        roi=[n / 4 for n in d.ints(rank, -1, 2) + d.ints(rank, 2, 5)],
        layout=layout,
        method=method,
        coordinate_transformation_mode=d.one_of(*SOURCES),
        rounding_method=d.one_of("", *ROUNDINGS),
        cubic_alpha=d.one_of(-0.75, -0.5),
        cubic_exclude=d.int(0, 1),
        extrapolation_value=7.0,
        out_dtype=d.one_of(None, None, None, "float32"),
    )


@covers("image.affine_grid")
def affine_grid(d, _):
    def reference(matrices, sizes):
        y, x = np.meshgrid(*(np.linspace(-1, 1, size) for size in sizes), indexing="ij")
        return np.einsum("ndk,khw->ndhw", matrices, np.stack([x, y, np.ones_like(x)]))

    sizes = d.ints(2, 2, 5)
    case = Case(reference, d.tensor((d.int(1, 6), 2, 3), d.dtype()), Shape(sizes))
    # The grid stops 1e-7 short of 1, so that it never points past an image's last pixel.
    return case.where(literal_sizes=sizes, least_tolerance=1e-6)


@covers("image.grid_sample")
def grid_sample(d, _):
    def reference(image, grid, method, layout, padding_mode, align_corners):
        def padded(at, size):
            low, span = (0, size - 1) if align_corners else (-0.5, size)
            if padding_mode == "reflection" and span > 0:
                at = low + span - abs((at - low) % (2 * span) - span)
            return at if padding_mode == "zeros" else min(max(at, 0), size - 1)

        def weights(coordinate, size):
            share = (coordinate + 1) / 2
            at = share * (size - 1) if align_corners else share * size - 0.5
            if method == "bicubic":
                taps = [(round(padded(tap, size)), weight) for tap, weight in neighbours(at, True)]
            elif method == "bilinear":
                taps = neighbours(padded(at, size), False)
            else:
                taps = [(round(padded(at, size)), 1)]
            return [sum(weight for tap, weight in taps if tap == n) for n in range(size)]

        image = from_layout(image, "NCHW", layout)
        grid = grid if grid.shape[-1] == 2 else np.moveaxis(grid, 1, -1)
        result = np.zeros((*image.shape[:2], *grid.shape[1:3]))
        for n, row, column in np.ndindex(grid.shape[:3]):
            x, y = grid[n, row, column]
            result[n, :, row, column] = image[n] @ weights(x, width) @ weights(y, height)
        return to_layout(result, "NCHW", layout)

    batch, channels, height, width = *d.ints(2, 1, 2), *d.ints(2, 1, 5)
    dtype, layout = d.dtype(), d.one_of("NCHW", "NCHW", "NHWC")
    shape = d.one_of((batch, *d.ints(2, 1, 3), 2), (batch, 2, d.int(1, 3), 3))
    grid = (d.tensor(shape, "int32", -40, 40) / 16).astype(dtype)
    return Case(
        reference,
        to_layout(d.tensor((batch, channels, height, width), dtype), "NCHW", layout),
        grid,
        method=d.one_of("bilinear", "nearest", "bicubic"),
        layout=layout,
        padding_mode=d.one_of("zeros", "border", "reflection"),
        align_corners=d.chance(),
    ).where(literal_sizes={2})
