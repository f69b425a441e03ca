import numpy as np
from case import Case, Redraw, Shape, covers, is_float
from draw import ANY, FLOATS, NUMBERS


def as_tuple(axis):
    return tuple(axis) if isinstance(axis, list) else axis


def some_axes(d, x):
    return d.one_of(None, d.axis(x.ndim), d.axes(x.ndim), d.axes(x.ndim, 0)) if x.ndim else None


def require_elements(x, axis):
    if 0 in (x.shape if axis is None else np.take(x.shape, np.array(axis, int).ravel())):
        raise Redraw


@covers("sum", "prod", "max", "min")
def fold(d, name):
    def reference(x, axis, keepdims):
        return getattr(np, name)(x, as_tuple(axis), keepdims=keepdims).astype(x.dtype)

    x = d.tensor(d.shape(), d.dtype(ANY), -1.5 if name == "prod" else -3, 2)
    axis = some_axes(d, x)
    if name in ("max", "min"):
        require_elements(x, axis)
    return Case(reference, x, axis=axis, keepdims=d.chance())


@covers("mean", "variance", "std")
def moments(d, name):
    """On integers, each average is rounded towards zero."""

    def average(x, axis, keepdims, is_whole):
        mean = np.mean(x, as_tuple(axis), keepdims=keepdims)
        return np.trunc(mean) if is_whole else mean

    def reference(x, axis, keepdims):
        is_whole = not is_float(x)
        terms = x if name == "mean" else (x - average(x, axis, True, is_whole)) ** 2
        result = average(terms, axis, keepdims, is_whole)
        result = np.sqrt(result) if name == "std" else result
        return result.astype("int64").astype(x.dtype) if is_whole else result

    x = d.wide_tensor(d.shape(), d.dtype(NUMBERS))
    axis = some_axes(d, x)
    require_elements(x, axis)
    return Case(reference, x, axis=axis, keepdims=d.chance())


@covers("argmax", "argmin")
def position_of_best(d, name):
    x = d.any_tensor(1)
    if x.dtype.kind == "u" and d.chance():
        x = np.full_like(x, 0 if name == "argmax" else min(np.iinfo(x.dtype).max, 255))
    axis = d.one_of(None, d.axis(x.ndim))
    require_elements(x, axis)
    return Case(getattr(np, name), x, axis=axis, keepdims=d.chance())


@covers("median")
def median(d, _):
    """Of two middle elements it is the lower. Along one axis, it also says where that is."""

    def reference(x, axis, keepdims):
        values = np.quantile(x, 0.5, as_tuple(axis), method="lower", keepdims=keepdims)
        if axis is None or np.size(axis) != 1:
            return values
        axis = np.ravel(axis)[0]
        places = np.take(np.argsort(x, axis, kind="stable"), (x.shape[axis] - 1) // 2, axis)
        return values, places.reshape(values.shape)

    x = d.tensor(d.shape(1, may_be_empty=False), d.dtype((*FLOATS, "int32", "int64")))
    axis = d.one_of(None, d.axis(x.ndim), d.axes(x.ndim))
    return Case(reference, x, axis=axis, keepdims=d.chance())


@covers("collapse_sum_to", "collapse_sum_like")
def collapse(d, name):
    def reference(x, target):
        shape = target if name == "collapse_sum_to" else target.shape
        x = x.sum(tuple(range(x.ndim - len(shape))), x.dtype)
        ones = tuple(axis for axis, size in enumerate(shape) if size == 1)
        return np.sum(x, ones, x.dtype, keepdims=True)

    x = d.any_tensor(dtypes=NUMBERS)
    shape = d.broadcasting_to(x.shape)
    target = Shape(shape) if name == "collapse_sum_to" else d.tensor(shape, x.dtype.name)
    return Case(reference, x, target)


@covers("matmul")
def matmul(d, _):
    def reference(a, b, out_dtype):
        return np.matmul(a, b) if is_float(a) else np.matmul(a, b, dtype=out_dtype)

    rows, inner, columns = d.shape(3, 3)
    batch, dtype = d.shape(0, 2), d.dtype(NUMBERS)
    left = (inner,) if d.chance(0.2) else (*d.broadcasting_to(batch), rows, inner)
    right = (inner,) if d.chance(0.2) else (*d.broadcasting_to(batch), inner, columns)
    out_dtype = d.one_of(None, None, "float32" if "float" in dtype else "int32")
    return Case(reference, d.tensor(left, dtype), d.tensor(right, dtype), out_dtype=out_dtype)


@covers("outer")
def outer(d, _):
    dtype = d.dtype(NUMBERS)
    other = d.dtype() if "float" in dtype else dtype
    return Case(np.outer, d.tensor(d.shape(1, 1), dtype), d.tensor(d.shape(1, 1), other))


@covers("einsum")
def einsum(d, _):
    letters = "ijkB"
    sizes = dict(zip(letters, d.shape(4, 4), strict=True))
    terms = ["".join(d.random.choices(letters, k=d.int(0, 3))) for _ in range(d.int(1, 3))]
    batch = d.shape(1, 2) if d.chance(0.3) else None
    dots, dtype = "..." if batch else "", d.dtype((*FLOATS, "int32"))
    shapes = [(*d.broadcasting_to(batch or ()), *map(sizes.get, term)) for term in terms]
    subscripts = ",".join(dots + term for term in terms)
    if d.chance(0.7):
        used = d.shuffled(sorted(set("".join(terms))))
        subscripts += "->" + "".join(used[: d.int(0, len(used))]) + dots
    operands = [d.tensor(shape, dtype, -1, 1) for shape in shapes]
    return Case(lambda xs, subscripts: np.einsum(subscripts, *xs), operands, subscripts=subscripts)
