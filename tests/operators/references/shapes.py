import math

import numpy as np
from case import Case, Redraw, Shape, Written, covers
from draw import ANY, NUMBERS


@covers("reshape")
def reshape(d, _):
    x = d.any_tensor()
    sizes = d.shuffled([*x.shape, *[1] * d.int(0, 1)])
    if sizes and x.size > 0 and d.chance():
        sizes[: d.int(1, len(sizes))] = [-1]
    return Case(np.reshape, x, Shape(sizes))


@covers("flatten")
def flatten(d, _):
    return Case(np.ravel, d.any_tensor())


@covers("nn.batch_flatten")
def batch_flatten(d, _):
    return Case(lambda x: x.reshape(len(x), math.prod(x.shape[1:])), d.any_tensor(2, 4))


@covers("expand_dims")
def expand_dims(d, _):
    x, count = d.any_tensor(), d.int(1, 2)
    return Case(np.expand_dims, x, axis=d.axes(x.ndim + count, count)[:count])


@covers("squeeze")
def squeeze(d, _):
    def reference(x, axis):
        return np.squeeze(x, None if axis is None else tuple(axis))

    x = d.tensor(tuple(d.shuffled([*d.shape(), 1, 1])), d.dtype(ANY))
    ones = [d.either_way(axis, x.ndim) for axis, size in enumerate(x.shape) if size == 1]
    return Case(reference, x, axis=d.one_of(None, d.shuffled(ones)[: d.int(0, 2)]))


@covers("permute_dims")
def permute_dims(d, _):
    x = d.any_tensor(1, 4)
    return Case(np.transpose, x, axes=d.one_of(None, d.axes(x.ndim, x.ndim)))


@covers("flip")
def flip(d, _):
    x = d.any_tensor(1)
    return Case(np.flip, x, axis=d.axis(x.ndim))


@covers("broadcast_to")
def broadcast_to(d, _):
    shape = d.shape()
    return Case(np.broadcast_to, d.tensor(d.broadcasting_to(shape), d.dtype(ANY)), Shape(shape))


@covers("repeat")
def repeat(d, _):
    x = d.any_tensor(1)
    return Case(np.repeat, x, repeats=d.int(0, 3), axis=d.one_of(None, d.axis(x.ndim)))


@covers("tile")
def tile(d, _):
    repeats = d.ints(d.int(1, 3), d.one_of(0, 1, 1), 3)
    return Case(lambda x, repeats: np.tile(x, repeats), d.any_tensor(), repeats=repeats)


@covers("concat")
def concat(d, _):
    shape, dtype = list(d.shape(1)), d.dtype(ANY)
    axis, parts = d.axis(len(shape)), []
    for _ in range(d.int(1, 4)):
        shape[axis] = d.int(int(d.smooth), 4)
        parts.append(d.tensor(tuple(shape), dtype))
    return Case(np.concatenate, parts, axis=axis)


@covers("stack")
def stack(d, _):
    shape, dtype = d.shape(), d.dtype(ANY)
    parts = [d.tensor(shape, dtype) for _ in range(d.int(1, 3))]
    return Case(np.stack, parts, axis=d.axis(len(shape) + 1))


@covers("split")
def split(d, _):
    """Sections are rounded up, and the last has what is left. A cut stops at the axis's ends."""

    def reference(x, indices_or_sections, axis):
        cuts = indices_or_sections
        if isinstance(cuts, int):
            cuts = [n * math.ceil(x.shape[axis] / cuts) for n in range(1, cuts)]
            if cuts and cuts[-1] > x.shape[axis]:
                raise Redraw
        return np.split(x, [max(cut, 0) for cut in cuts], axis)

    x, cuts = d.any_tensor(1), d.ints(d.int(1, 3), -1, 6)
    cuts = d.one_of(d.int(1, 3), sorted(cuts), sorted(cuts), cuts)
    return Case(reference, x, indices_or_sections=cuts, axis=d.axis(x.ndim))


@covers("meshgrid")
def meshgrid(d, _):
    dtype = d.dtype(NUMBERS)
    vectors = [d.tensor((size,), dtype) for size in d.shape(1)]
    indexing = d.one_of("ij", "xy")
    return Case(
        lambda xs, indexing: np.meshgrid(*xs, indexing=indexing), vectors, indexing=indexing
    )


@covers("nn.pad")
def pad(d, _):
    def reference(x, pad_width, pad_mode, pad_value):
        widths = np.reshape(pad_width, (-1, 2))
        if pad_mode == "constant":
            return np.pad(x, widths, constant_values=pad_value)
        return np.pad(x, widths, {"replicate": "edge", "circular": "wrap"}.get(pad_mode, pad_mode))

    mode = d.one_of("constant", "reflect", "replicate", "circular")
    x = d.tensor(d.shape(1, 2, may_be_empty=mode == "constant"), d.dtype(NUMBERS))
    widths = d.ints(2 * x.ndim, 0, d.one_of(2, 7))
    return Case(reference, x, pad_width=widths, pad_mode=mode, pad_value=2.0)


@covers("nn.pixel_shuffle")
def pixel_shuffle(d, _):
    def reference(x, upscale_factor):
        *batch, channels, height, width = x.shape
        factor = upscale_factor
        blocks = x.reshape(*batch, channels // factor**2, factor, factor, height, width)
        spread = np.einsum("...cijhw->...chiwj", blocks)
        return spread.reshape(*batch, channels // factor**2, height * factor, width * factor)

    factor = d.int(1, 3)
    shape = (*d.shape(0, 1), d.int(1, 2) * factor**2, *d.ints(2, 1, 3))
    return Case(reference, d.tensor(shape, d.dtype(ANY)), upscale_factor=factor)


@covers("layout_transform")
def layout_transform(d, _):
    def reference(x, index_map, pad_value):
        moved = index_map(*np.indices(x.shape))
        extents = [place.max() + 1 for place in index_map(*np.indices(whole_blocks))]
        result = np.full(extents, pad_value, x.dtype)
        result[moved] = x
        return result

    x, block = (
        d.tensor(d.shape(2, 2, may_be_empty=False), d.dtype(("float32", "int32"))),
        d.int(2, 4),
    )
    rows, columns = x.shape
    padded = [math.ceil(size / block) * block for size in x.shape]
    text, whole_blocks, literal = d.one_of(
        ("(j, i)", x.shape, ()),
        (f"(j // {block}, i, j % {block})", (rows, padded[1]), ()),
        (f"(i % {block}, j // {block}, i // {block}, j % {block})", padded, ()),
        (f"(j * {rows} + i,)", x.shape, x.shape),
        (f"(i * {padded[1] // block} + j // {block}, j % {block})", (rows, padded[1]), x.shape),
    )
    if literal and columns % block and "%" in text:
        raise Redraw  # Joining the blocks of a padded axis with another axis is not supported.
    index_map = Written(f"lambda i, j: {text}", eval(f"lambda i, j: {text}"))
    return Case(reference, x, index_map, pad_value=7).where(literal_sizes=literal)


@covers("memory.view")
def view(d, _):
    def reference(x, shape, dtype, offset):
        return np.frombuffer(x.tobytes(), dtype, math.prod(shape), offset).reshape(shape)

    x = d.tensor((d.int(3, 5), 4), "int32", -(10**6), 10**6)
    dtype = d.one_of("int32", "uint8", "int16")
    return Case(reference, x, Shape(d.ints(2, 1, 3)), dtype, 4 * d.int(0, 3))


# Each of these describes its operand.
PROPERTIES = {
    "size": np.size,
    "shape_of": lambda x: np.array(x.shape, "int64"),
    "inspect.tensor_ndim": np.ndim,
    "inspect.tensor_dtype_code": lambda x: {"i": 0, "u": 1, "f": 2, "b": 6}[x.dtype.kind],
    "inspect.tensor_dtype_bits": lambda x: 8 * x.itemsize,
    "inspect.tensor_dtype_lanes": lambda _: 1,
    "inspect.tensor_byte_offset": lambda _: 0,
    "inspect.tensor_elem_offset": lambda _: 0,
}


@covers(*PROPERTIES)
def describe(d, name):
    x = d.any_tensor()
    # Only the running module knows an offset, and its kernel reads that through a pointer.
    return Case(lambda _: PROPERTIES[name](x), x).where(lowers="offset" not in name)


@covers("inspect.tensor_shape_i", "inspect.tensor_stride_i")
def describe_axis(d, name):
    def reference(x, axis):
        return x.shape[axis] if "shape" in name else math.prod(x.shape[axis + 1 :])

    x = d.any_tensor(1)
    return Case(reference, x, d.int(0, x.ndim - 1))


@covers("shape_to_tensor")
def shape_to_tensor(d, _):
    return Case(lambda shape: np.array(shape, "int64"), Shape(d.shape()))


@covers("tensor_to_shape")
def tensor_to_shape(d, _):
    x = d.tensor((d.int(1, 3),), "int64", 0, 9)
    passes = d.one_of("", "DecomposeOpsForInference()")
    return Case(np.copy, x).where(literal_sizes=x.shape, passes=passes)
