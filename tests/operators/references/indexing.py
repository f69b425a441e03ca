import numpy as np
from case import Case, Const, Size, covers
from draw import ANY, FLOATS, NUMBERS

HUGE = 2**63 - 1

COMBINE = {
    "update": lambda _, new: new,
    "add": np.add,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "mean": lambda old, new: (old + new) / 2,
}


def filled(d, least_rank=1, dtypes=ANY):
    return d.tensor(d.shape(least_rank, may_be_empty=False), d.dtype(dtypes))


def take_along(x, indices, axis, mode):
    indices, axis = np.asarray(indices, "int64"), axis or 0
    if mode != "nan":
        return np.take(x, indices, axis, mode="raise" if mode == "fast" else mode)
    is_inside = (indices >= 0) & (indices < x.shape[axis])
    with_nan = np.concatenate([x, np.full_like(np.take(x, [0], axis), np.nan)], axis)
    return np.take(with_nan, np.where(is_inside, indices, -1), axis)


def draw_take(d, dtypes, modes):
    mode = d.one_of(*modes)
    x = filled(d, dtypes=FLOATS if mode == "nan" else dtypes)
    axis = None if x.ndim == 1 and d.chance() else d.axis(x.ndim)
    bounds = (0, x.shape[axis or 0] - 1) if mode == "fast" else (-7, 7)
    indices = d.int(*bounds) if d.chance(0.15) else d.indices(d.shape(0, 2), *bounds)
    return x, indices, {"axis": axis, "mode": mode}


@covers("take")
def take(d, _):
    modes = ("fast", "clip", "wrap") if d.smooth else ("fast", "clip", "wrap", "nan")
    x, indices, attrs = draw_take(d, ANY, modes)
    return Case(take_along, x, indices, **attrs)


@covers("grad.take_backward")
def take_backward(d, _):
    def reference(gradient, x, indices, axis, mode):
        places = take_along(np.arange(float(x.size)).reshape(x.shape), indices, axis, mode)
        was_read = ~np.isnan(places)
        sums = np.bincount(places[was_read].astype(int), gradient[was_read], x.size)
        return sums.reshape(x.shape).astype("float64")

    x, indices, attrs = draw_take(d, FLOATS, ("fast", "fast", "clip", "wrap", "nan"))
    shape = Case(take_along, x, indices, **attrs).expected()[0].shape
    return Case(reference, d.tensor(shape, x.dtype.name), x, indices, **attrs)


def shape_within(d, shape, axis):
    """Of indices along `axis`, which may leave out the far part of every other axis."""
    sizes = [d.one_of(size, d.int(1, size)) for size in shape]
    sizes[axis] = d.int(1, 4)
    return tuple(sizes)


def pointed_at(indices, axis):
    places = list(np.indices(indices.shape))
    places[axis] = indices
    return tuple(places)


@covers("gather_elements")
def gather_elements(d, _):
    x = filled(d)
    axis = d.axis(x.ndim)
    indices = d.indices(shape_within(d, x.shape, axis), 0, x.shape[axis] - 1)
    return Case(lambda x, indices, axis: x[pointed_at(indices, axis)], x, indices, axis=axis)


def positions_in(d, sizes, shape):
    return np.stack([d.tensor(shape, "int64", 0, size - 1) for size in sizes], -1)


@covers("gather_nd")
def gather_nd(d, _):
    def reference(x, indices, batch_dims):
        batch = np.indices(indices.shape[:-1])[:batch_dims]
        return x[(*batch, *np.moveaxis(indices, -1, 0))]

    x = filled(d)
    batch = d.int(0, x.ndim - 1)
    count = d.int(1, x.ndim - batch)
    indices = positions_in(d, x.shape[batch : batch + count], (*x.shape[:batch], *d.shape(0, 2)))
    return Case(reference, x, indices, batch_dims=batch).where(literal_sizes={count})


def index_tensors(d, sizes, shape):
    shapes = d.shuffled([shape, *(d.broadcasting_to(shape) for _ in sizes[1:])])
    return [
        d.indices(shape, d.one_of(0, -size), size - 1)
        for shape, size in zip(shapes, sizes, strict=True)
    ]


@covers("index_tensor")
def index_tensor(d, _):
    x = filled(d)
    indices = index_tensors(d, x.shape[: d.int(1, x.ndim)], d.shape(0, 2))
    return Case(lambda x, indices: x[tuple(indices)], x, indices)


def scattered(x, places, updates, reduction):
    """One update after another, in row-major order."""
    result = x.copy()
    places = np.broadcast_arrays(*places)
    for at in np.ndindex(places[0].shape):
        place = tuple(each[at] for each in places)
        result[place] = COMBINE[reduction](result[place], updates[at])
    return result


@covers("scatter_elements")
def scatter_elements(d, _):
    def reference(x, indices, updates, axis, reduction):
        return scattered(x, pointed_at(indices, axis), updates, reduction)

    reduction = d.one_of(*COMBINE)
    x = filled(d, dtypes=FLOATS if reduction == "mean" else NUMBERS)
    axis = d.axis(x.ndim)
    shape = shape_within(d, x.shape, axis)
    indices = d.indices(shape, -x.shape[axis], x.shape[axis] - 1)
    return Case(
        reference, x, indices, d.tensor(shape, x.dtype.name), axis=axis, reduction=reduction
    )


@covers("scatter_nd")
def scatter_nd(d, _):
    def reference(x, indices, updates, reduction):
        return scattered(x, np.moveaxis(indices, -1, 0), updates, reduction)

    x, shape = filled(d, dtypes=NUMBERS), d.shape(0, 2)
    count = d.int(1, x.ndim)
    updates = d.tensor((*shape, *x.shape[count:]), x.dtype.name, -1, 1)
    reduction = d.one_of("update", "add", "mul", "min", "max")
    case = Case(reference, x, positions_in(d, x.shape[:count], shape), updates, reduction=reduction)
    return case.where(literal_sizes={count})


@covers("index_put")
def index_put(d, _):
    def reference(x, indices, values, accumulate):
        values = np.broadcast_to(values, shape)
        return scattered(x, indices, values, "add" if accumulate else "update")

    x, shape = filled(d, dtypes=NUMBERS), d.shape(1, 2)
    values = d.tensor(d.one_of(shape, d.broadcasting_to(shape)), x.dtype.name)
    return Case(reference, x, index_tensors(d, x.shape, shape), values, accumulate=d.chance())


def sliced(x, axes, begin, end, strides, **_):
    slices = [slice(None)] * x.ndim
    for axis, *bounds in zip(axes, begin, end, strides, strict=True):
        slices[axis] = slice(*bounds)
    return x[tuple(slices)]


def bound(d, size):
    return d.one_of(d.int(-7, 7), d.int(-3, 3), 0, HUGE, -HUGE, Size(size, d.int(-3, 1)))


def bounds_within(d, size, stride):
    """A begin and an end that keep the promise of assume_inbound."""
    first, last = sorted(d.ints(2, 0, size - 1))[:: np.sign(stride)]
    return [d.one_of(at, at - size, Size(size, at - size)) for at in (first, last)]


@covers("strided_slice")
def strided_slice(d, _):
    x = d.any_tensor(1)
    axes, is_inside = d.axes(x.ndim), x.size > 0 and d.chance(0.3)
    strides = [d.one_of(1, 1, 2, 3, -1, -2) for _ in axes]
    bounds = [
        bounds_within(d, size, stride) if is_inside else (bound(d, size), bound(d, size))
        for size, stride in zip(np.take(x.shape, axes).tolist(), strides, strict=True)
    ]
    begin, end = map(list, zip(*bounds, strict=True))
    return Case(sliced, x, axes, begin, end, strides, assume_inbound=is_inside)


@covers("dynamic_strided_slice")
def dynamic_strided_slice(d, _):
    x = d.any_tensor(1)
    least = d.one_of(-7, 0)
    strides = np.array([d.one_of(1, 1, 2, 3, -1, -2) for _ in x.shape], "int64")
    bounds = [
        d.tensor((x.ndim,), "int64", least, 7),
        d.tensor((x.ndim,), "int64", least, 7),
        strides,
    ]
    bounds = map(Const, bounds) if d.chance() else bounds
    case = Case(lambda x, *bounds: sliced(x, range(x.ndim), *bounds), x, *bounds)
    return case.where(literal_sizes={x.ndim})


@covers("slice_scatter")
def slice_scatter(d, _):
    def reference(x, source, start, end, step, axis):
        result = x.copy()
        sliced(result, [axis], [start], [end], [step])[...] = source
        return result

    x = d.any_tensor(1, dtypes=NUMBERS)
    axis = d.axis(x.ndim)
    size = x.shape[axis]
    bounds = [
        d.one_of(0, d.int(-6, 3)),
        d.one_of(size, Size(size), d.int(-3, 7), HUGE),
        d.int(1, 3),
    ]
    shape = Case(sliced, x, [axis], *([each] for each in bounds)).expected()[0].shape
    return Case(reference, x, d.tensor(shape, x.dtype.name, 4, 9), *bounds, axis=axis)
