import numpy as np
from case import Case, Shape, Size, Written, covers
from draw import ANY, FLOATS, NUMBERS


@covers("zeros", "ones")
def filled(d, name):
    return Case(getattr(np, name), Shape(d.shape()), dtype=d.dtype(ANY))


@covers("zeros_like", "ones_like")
def filled_like(d, name):
    return Case(getattr(np, name), d.any_tensor(), dtype=d.one_of(None, d.dtype(ANY)))


@covers("full", "full_like")
def full(d, name):
    def reference(like, value, dtype):
        return getattr(np, name)(like, value, "float64" if "float" in (dtype or "") else dtype)

    value = d.tensor((), d.dtype(NUMBERS), 0, 9)
    like = Shape(d.shape()) if name == "full" else d.any_tensor()
    return Case(reference, like, value, dtype=d.one_of(None, d.one_of(*FLOATS, "int32")))


@covers("arange")
def arange(d, _):
    def reference(start, end, step, dtype):
        return np.arange(start, end, step).astype("float64" if "float" in dtype else dtype)

    if d.chance(0.3):
        bounds = [number / 4 for number in d.ints(2, -9, 9)]
        return Case(reference, *bounds, d.one_of(0.5, -0.75, 2.0), dtype=d.dtype())
    size, step = d.int(1, 6), d.one_of(1, 2, 3, -1, -2, -3)
    bounds = d.shuffled([d.int(-3, 6), Size(size)]) if d.chance() else d.ints(2, -9, 9)
    case = Case(reference, *bounds, step, dtype=d.dtype((*FLOATS, "int32", "int64")))
    return case.where(parameters=[d.tensor((size,), "int32")])


@covers("eye")
def eye(d, _):
    return Case(np.eye, *d.shape(2, 2), d.int(-3, 3), dtype=d.dtype(NUMBERS))


@covers("eye_like")
def eye_like(d, _):
    def reference(x, k, dtype):
        return np.eye(*x.shape, k, dtype or x.dtype)

    return Case(reference, d.any_tensor(2, 2), d.int(-3, 3), dtype=d.one_of(None, d.dtype(NUMBERS)))


@covers("tril", "triu")
def triangle(d, name):
    return Case(getattr(np, name), d.any_tensor(2), d.int(-3, 3))


@covers("hamming_window")
def hamming_window(d, _):
    def reference(size, periodic, alpha, beta, **_):
        period = size if periodic else size - 1
        if size == 1:
            return np.ones(1)
        return alpha - beta * np.cos(2 * np.pi * np.arange(size) / period)

    return Case(reference, d.int(1, 9), d.chance(), 0.54, d.one_of(0.46, 0.3), dtype=d.dtype())


@covers("one_hot")
def one_hot(d, _):
    def reference(indices, on, off, depth, axis):
        return np.moveaxis(np.where(indices[..., None] == np.arange(depth), on, off), -1, axis)

    indices = d.tensor(d.shape(0, 2), d.one_of("int32", "int64", "uint8"), -1, 4)
    dtype = d.one_of("float32", "int32", "int64")
    values = [Written(f"R.prim_value(T.{dtype}({n}))", np.array(n, dtype)) for n in (5, -1)]
    case = Case(reference, indices, *values, depth=d.int(1, 4), axis=d.axis(indices.ndim + 1))
    return case.where(float_dtype=dtype)
