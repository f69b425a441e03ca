import itertools
import math

import numpy as np
from case import Case, Redraw, covers, is_float
from draw import FLOATS

from .layouts import draw_layout, even_axes, from_layout, spatial_letters, to_layout


def draw_sliding(d, rank):
    return {
        "strides": d.ints(rank, 1, d.one_of(1, 3)),
        "padding": d.ints(2 * rank, 0, d.one_of(0, 1, 2)),
        "dilation": d.ints(rank, 1, d.one_of(1, 1, 3)),
    }


def margins(padding):
    return np.reshape(padding, (2, -1)).T


def places_of_tap(tap, counts, strides, dilation):
    """Which elements one tap of a window meets, as the window takes each of its places."""
    starts = np.multiply(tap, dilation)
    ends = starts + (np.array(counts) - 1) * strides + 1
    return (..., *map(slice, starts, ends, strides))


def convolve(x, weight, strides, padding, dilation):
    x = np.pad(x, [(0, 0), (0, 0), *margins(padding)])
    window = np.array(weight.shape[2:])
    counts = (x.shape[2:] - (window - 1) * dilation - 1) // strides + 1
    if counts.min() < 1:
        raise Redraw
    return sum(
        np.einsum(
            "nc...,oc->no...", x[places_of_tap(tap, counts, strides, dilation)], weight[..., *tap]
        )
        for tap in np.ndindex(*window)
    )


def convolve_transposed(x, weight, strides, padding, dilation, output_padding):
    """Each element adds a copy of the weight to the result, whose padding is then cut off."""
    counts, window = np.array(x.shape[2:]), np.array(weight.shape[2:])
    sizes = (counts - 1) * strides + (window - 1) * dilation + 1 + output_padding
    if (sizes - margins(padding).sum(1)).min() < 1:
        raise Redraw
    result = np.zeros((len(x), weight.shape[1], *sizes), x.dtype)
    for tap in np.ndindex(*window):
        share = np.einsum("nc...,co->no...", x, weight[..., *tap])
        result[places_of_tap(tap, counts, strides, dilation)] += share
    before, after = margins(padding).T
    return result[..., *map(slice, before, sizes - after)]


@covers(*(f"nn.conv{rank}d{kind}" for rank in (1, 2, 3) for kind in ("", "_transpose")))
def convolution(d, name):
    space, is_transposed = spatial_letters(name), "transpose" in name
    data_axes, weight_axes = "NC" + space, ("IO" if is_transposed else "OI") + space

    def reference(x, weight, groups, data_layout, kernel_layout, out_layout, out_dtype, **sliding):
        x = from_layout(x, data_axes, data_layout)
        weight = from_layout(weight, weight_axes, kernel_layout)
        if out_dtype and not is_float(x):
            x, weight = x.astype(out_dtype), weight.astype(out_dtype)
        pairs = zip(np.split(x, groups, 1), np.split(weight, groups), strict=True)
        function = convolve_transposed if is_transposed else convolve
        result = np.concatenate([function(*pair, **sliding) for pair in pairs], 1)
        return to_layout(result, data_axes, out_layout)

    rank, dtype, groups = len(space), d.dtype((*FLOATS, "int8")), d.one_of(1, 1, 2, 3)
    inputs, outputs = d.ints(2, 1, 2)
    x = d.tensor((d.int(1, 2), groups * inputs, *d.ints(rank, 1, 9 - 2 * rank)), dtype, -1, 1)
    channels = (groups * inputs, outputs) if is_transposed else (groups * outputs, inputs)
    weight = d.tensor((*channels, *d.ints(rank, 1, 3)), dtype, -1, 1)
    attrs = draw_sliding(d, rank)
    if is_transposed:
        attrs["output_padding"] = [d.int(0, stride - 1) for stride in attrs["strides"]]
    layouts = [data_axes, weight_axes, data_axes]
    if not d.smooth and d.chance(0.7):
        layouts[0] = layouts[2] = draw_layout(d, data_axes, even_axes("C", x.shape[1:]))
        layouts[1] = draw_layout(d, weight_axes, even_axes(weight_axes, channels))
        if d.chance(0.2) or "2" in layouts[0]:
            layouts[2] = draw_layout(d, data_axes, even_axes("C", [groups * outputs]))
    attrs.update(zip(("data_layout", "kernel_layout", "out_layout"), layouts, strict=True))
    attrs["out_dtype"] = d.one_of(None, None, "int32" if dtype == "int8" else "float32")
    operands = to_layout(x, data_axes, layouts[0]), to_layout(weight, weight_axes, layouts[1])
    # Gradient needs literal sizes where there is a stride.
    is_strided = d.smooth and max(attrs["strides"]) > 1
    literal = {*x.shape[2:], *weight.shape[2:]} if is_strided else ()
    return Case(reference, *operands, groups=groups, **attrs).where(literal_sizes=literal)


def windows_along(size, window, stride, dilation, before, after, ceil_mode):
    """The elements in each window, and how many it has with its padding. In ceil mode a last
    window may hang over the padding's end, unless it begins after the data."""
    room = size + before + after - (window - 1) * dilation - 1
    count = (math.ceil if ceil_mode else math.floor)(room / stride) + 1
    count -= ceil_mode and (count - 1) * stride >= size + before
    windows = []
    for start in range(-before, count * stride - before, stride):
        taps = range(start, min(start + window * dilation, size + after), dilation)
        windows.append(([tap for tap in taps if 0 <= tap < size], len(taps)))
    if room < 0 or not windows or not all(inside for inside, _ in windows):
        raise Redraw
    return windows


def each_window(windows):
    """A window's place in the result, the index of its elements, and its count with padding."""
    for chosen in itertools.product(*map(enumerate, windows)):
        place, parts = zip(*chosen, strict=True)
        inside, counts = zip(*parts, strict=True)
        yield (..., *place), (..., *np.ix_(*inside)), math.prod(counts)


def pool(x, windows, takes_max, counts_padding):
    result = np.zeros((*x.shape[:2], *map(len, windows)))
    for place, inside, count in each_window(windows):
        elements = x[inside].reshape(*x.shape[:2], -1).astype("float64")
        count = count if counts_padding else elements.shape[-1]
        result[place] = elements.max(-1) if takes_max else elements.sum(-1) / count
    return result.astype(x.dtype)


def draw_image(d, name, dtypes):
    axes = "NC" + spatial_letters(name)
    x = d.wide_tensor(
        (*d.ints(2, 1, 2), *d.ints(len(axes) - 2, 1, 15 - 2 * len(axes))), d.dtype(dtypes)
    )
    layout = draw_layout(d, axes, even_axes("NC", x.shape))
    out_layout = draw_layout(d, axes) if d.chance(0.15) else layout
    return x, axes, {"layout": layout, "out_layout": out_layout}


def draw_windows(d, x):
    rank = x.ndim - 2
    attrs = {"pool_size": d.ints(rank, 1, 3), **draw_sliding(d, rank), "ceil_mode": d.chance()}
    along = [attrs[name] for name in ("pool_size", "strides", "dilation")]
    each_axis = zip(x.shape[2:], *along, *margins(attrs["padding"]).T, strict=True)
    windows = [windows_along(*each, attrs["ceil_mode"]) for each in each_axis]
    return windows, attrs | {"count_include_pad": d.chance()}


@covers(*(f"nn.{kind}_pool{rank}d" for kind in ("max", "avg") for rank in (1, 2, 3)))
def pooling(d, name):
    def reference(x, layout, out_layout, count_include_pad, **_):
        pooled = pool(from_layout(x, axes, layout), windows, "max" in name, count_include_pad)
        return to_layout(pooled, axes, out_layout)

    x, axes, layouts = draw_image(d, name, (*FLOATS, "int8", "int32"))
    windows, attrs = draw_windows(d, x)
    return Case(reference, to_layout(x, axes, layouts["layout"]), **attrs, **layouts)


@covers("grad.max_pool2d_backward", "grad.avg_pool2d_backward")
def pooling_backward(d, name):
    """Of equal elements, the first in its window gets the gradient."""

    def reference(gradient, x, layout, out_layout, count_include_pad, **_):
        gradient, x = from_layout(gradient, axes, out_layout), from_layout(x, axes, layout)
        result = np.zeros_like(x)
        for place, inside, count in each_window(windows):
            elements = x[inside].reshape(*x.shape[:2], -1)
            taps = np.arange(elements.shape[-1])
            shares = np.ones_like(elements) / (count if count_include_pad else len(taps))
            if "max" in name:
                shares = taps == elements.argmax(-1)[..., None]
            result[inside] += (gradient[place][..., None] * shares).reshape(x[inside].shape)
        return to_layout(result, axes, layout)

    x, axes, layouts = draw_image(d, name, ("float32", "float64"))
    windows, attrs = draw_windows(d, x)
    gradient = d.tensor((*x.shape[:2], *map(len, windows)), x.dtype.name)
    operands = (
        to_layout(gradient, axes, layouts["out_layout"]),
        to_layout(x, axes, layouts["layout"]),
    )
    return Case(reference, *operands, **attrs, **layouts)


@covers(*(f"nn.adaptive_avg_pool{rank}d" for rank in (1, 2, 3)))
def adaptive_pooling(d, name):
    def window(n, count, size):
        return range(n * size // count, -(-(n + 1) * size // count)), 0

    def reference(x, output_size, layout, out_layout):
        x = from_layout(x, axes, layout)
        pairs = zip(output_size or x.shape[2:], x.shape[2:], strict=True)
        windows = [[window(n, count, size) for n in range(count)] for count, size in pairs]
        return to_layout(pool(x, windows, False, False), axes, out_layout)

    x, axes, layouts = draw_image(d, name, (*FLOATS, "int8", "int32"))
    sizes = None if d.chance(0.1) else d.ints(x.ndim - 2, 1, 5)
    return Case(reference, to_layout(x, axes, layouts["layout"]), output_size=sizes, **layouts)
