import numpy as np
from case import Case, covers, is_float
from draw import NUMBERS


@covers("cumsum", "cumprod")
def scan(d, name):
    def reference(x, axis, dtype, exclusive):
        if axis is None:
            x, axis = x.ravel(), 0
        if exclusive:
            widths = [(int(each == axis % x.ndim), 0) for each in range(x.ndim)]
            x = np.delete(np.pad(x, widths, constant_values=name == "cumprod"), -1, axis)
        return getattr(np, name)(x, axis, "float64" if is_float(x) else dtype or x.dtype)

    x = d.tensor(d.shape(1), d.dtype(NUMBERS), -1.5 if name == "cumprod" else -3, 2)
    dtype = d.one_of(None, "float32" if is_float(x) else "int64")
    return Case(
        reference, x, axis=d.one_of(None, d.axis(x.ndim)), dtype=dtype, exclusive=d.chance()
    )


def order_of(x, axis, descending):
    """Equal elements keep their order."""
    return np.argsort(-x.astype("float64") if descending else x, axis, kind="stable")


@covers("sort")
def sort(d, _):
    def reference(x, axis, descending):
        return np.take_along_axis(x, order_of(x, axis, descending), axis)

    x = d.any_tensor(1)
    return Case(reference, x, axis=d.axis(x.ndim), descending=d.chance())


@covers("argsort")
def argsort(d, _):
    def reference(x, axis, descending, dtype):
        return order_of(x, axis, descending).astype(dtype)

    x, dtype = d.any_tensor(1), d.one_of("int32", "int64")
    return Case(reference, x, axis=d.axis(x.ndim), descending=d.chance(), dtype=dtype)


@covers("topk")
def topk(d, _):
    def reference(x, k, axis, ret_type, largest, dtype):
        order = np.take(order_of(x, axis, largest), range(x.shape[axis])[: k or None], axis)
        values, indices = np.take_along_axis(x, order, axis), order.astype(dtype)
        return {"both": (values, indices), "values": values, "indices": indices}[ret_type]

    x = d.any_tensor(1)
    axis, k = d.axis(x.ndim), d.int(0, 4)
    attrs = {"ret_type": d.one_of("both", "values", "indices"), "dtype": d.one_of("int32", "int64")}
    case = Case(reference, x, k=k, axis=axis, largest=d.chance(), **attrs)
    return case.where(literal_sizes=range(k))  # A symbolic size is taken to be at least k.


@covers("unique")
def unique(d, _):
    def reference(x, is_sorted, *wanted, axis=None):
        values, first, inverse, counts = np.unique(x, True, True, True, axis)
        order = np.arange(len(first)) if is_sorted else np.argsort(first)
        extras = (first[order], np.argsort(order)[inverse.ravel()], counts[order])
        kept = [extra for extra, is_wanted in zip(extras, wanted, strict=True) if is_wanted]
        return [np.take(values, order, axis or 0), *kept]

    x = d.tensor(d.shape(1, 2, may_be_empty=False), d.dtype(NUMBERS), -1, 1)
    along = {"axis": d.axis(x.ndim)} if d.chance() else {}
    return Case(reference, x, *(d.chance() for _ in range(4)), **along)


@covers("nonzero")
def nonzero(d, _):
    return Case(lambda x: np.array(np.nonzero(x)), d.any_tensor(1))


@covers("bucketize")
def bucketize(d, _):
    def reference(x, boundaries, out_int32, right):
        places = np.searchsorted(boundaries, x, "right" if right else "left")
        return places.astype("int32" if out_int32 else "int64")

    x = d.any_tensor(dtypes=NUMBERS)
    boundaries = np.unique(d.tensor(d.shape(1, 1), x.dtype.name))
    return Case(reference, x, boundaries, out_int32=d.chance(), right=d.chance())


@covers("multinomial_from_uniform")
def multinomial(d, _):
    def reference(probabilities, samples, rows, dtype):
        sums = np.cumsum(probabilities, 1)[rows[:, 0]]
        return (sums[:, :-1] <= samples).sum(1, dtype, keepdims=True)

    weights = d.tensor(d.shape(2, 2, may_be_empty=False), "float64", 0.1, 1)
    column = (d.int(1, 5), 1)
    samples, rows = (
        d.tensor(column, "float64", 0, 1),
        d.tensor(column, "int64", 0, len(weights) - 1),
    )
    probabilities = weights / weights.sum(1, keepdims=True)
    return Case(reference, probabilities, samples, rows, dtype=d.one_of("int64", "int32"))
