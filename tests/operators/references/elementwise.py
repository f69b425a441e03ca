import math

import numpy as np
from case import Case, Const, covers, is_float
from draw import ANY, FLOATS, INTEGERS, NUMBERS, SIGNED

erf = np.vectorize(math.erf, otypes=[float])


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def keeping_integers(rounding):
    return lambda x: rounding(x) if is_float(x) else x


def gelu_tanh(x):
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def selu(x):
    return 1.0507009873554805 * np.where(x > 0, x, 1.6732632423543772 * np.expm1(x))


# The function, its dtypes, and the range of its operand where that is not -3 to 3.
UNARY = {
    "abs": (np.abs, NUMBERS),
    "acos": (np.arccos, FLOATS, -0.9, 0.9),
    "acosh": (np.arccosh, FLOATS, 1.1, 5),
    "asin": (np.arcsin, FLOATS, -0.9, 0.9),
    "asinh": (np.arcsinh, FLOATS),
    "atan": (np.arctan, FLOATS),
    "atanh": (np.arctanh, FLOATS, -0.9, 0.9),
    "bitwise_not": (np.invert, (*INTEGERS, "bool")),
    "ceil": (keeping_integers(np.ceil), NUMBERS),
    "cos": (np.cos, FLOATS),
    "cosh": (np.cosh, FLOATS),
    "erf": (erf, FLOATS),
    "exp": (np.exp, FLOATS),
    "floor": (keeping_integers(np.floor), NUMBERS),
    "log": (np.log, FLOATS, 0.1, 5),
    "logical_not": (np.logical_not, ("bool",)),
    "negative": (np.negative, NUMBERS),
    "rsqrt": (lambda x: x**-0.5, FLOATS, 0.1, 5),
    "sigmoid": (sigmoid, FLOATS),
    "sign": (np.sign, NUMBERS),
    "sin": (np.sin, FLOATS),
    "sinh": (np.sinh, FLOATS),
    "sqrt": (np.sqrt, FLOATS, 0.1, 5),
    "square": (np.square, NUMBERS),
    "tan": (np.tan, FLOATS, -1.4, 1.4),
    "tanh": (np.tanh, FLOATS),
    "trunc": (keeping_integers(np.trunc), NUMBERS),
    "nn.gelu": (lambda x: x / 2 * (1 + erf(x / math.sqrt(2))), FLOATS),
    "nn.gelu_tanh": (gelu_tanh, FLOATS),
    "nn.relu": (lambda x: np.maximum(x, 0), NUMBERS),
    "nn.relu6": (lambda x: np.clip(x, 0, 6), NUMBERS, -3, 9),
    "nn.selu": (selu, FLOATS),
    "nn.silu": (lambda x: x * sigmoid(x), FLOATS),
    "nn.dropout": (lambda x: (x, np.ones_like(x)), FLOATS),
    "builtin.stop_lift_params": (np.copy, ANY),
    "memory.ensure_zero_offset": (np.copy, ANY),
    "grad.no_grad": (np.copy, FLOATS),
    "grad.start_checkpoint": (np.copy, FLOATS),
    "grad.end_checkpoint": (np.copy, FLOATS),
}


@covers(*UNARY)
def unary(d, name):
    function, dtypes, *bounds = UNARY[name]
    return Case(function, d.tensor(d.shape(), d.dtype(dtypes), *bounds))


@covers("round")
def rounding(d, _):
    x = d.any_tensor(dtypes=NUMBERS)
    with_ties = np.array(np.round(x * 4) / 4, x.dtype)
    return Case(keeping_integers(np.round), with_ties)


@covers("isnan", "isinf", "isfinite")
def classify(d, name):
    x = d.any_tensor(dtypes=NUMBERS)
    if is_float(x):
        x = np.array(d.numbers.choice([1.5, 0, np.nan, np.inf, -np.inf], x.shape), x.dtype)
    return Case(getattr(np, name), x)


def truncated_quotient(a, b):
    return a / b if is_float(a) else np.trunc(a / b).astype(a.dtype)


# The function, its dtypes, and the ranges of its operands.
WIDE, POSITIVE, NO_ZERO = (-9, 9), (1, 3), None
BINARY = {
    "add": (np.add, NUMBERS, WIDE, WIDE),
    "subtract": (np.subtract, NUMBERS, WIDE, WIDE),
    "multiply": (np.multiply, NUMBERS, WIDE, WIDE),
    "divide": (truncated_quotient, NUMBERS, WIDE, NO_ZERO),
    "floor_divide": (np.floor_divide, ("float64", *INTEGERS), WIDE, NO_ZERO),
    "floor_mod": (np.mod, ("float64", *INTEGERS), WIDE, NO_ZERO),
    "mod": (np.fmod, NUMBERS, WIDE, NO_ZERO),
    "maximum": (np.maximum, NUMBERS, WIDE, WIDE),
    "minimum": (np.minimum, NUMBERS, WIDE, WIDE),
    "power": (np.power, FLOATS, POSITIVE, (-2, 2)),
    "atan2": (np.arctan2, FLOATS, WIDE, WIDE),
    "log_add_exp": (np.logaddexp, FLOATS, (-120, 120), (-120, 120)),
    "logical_and": (np.logical_and, ("bool",), WIDE, WIDE),
    "logical_or": (np.logical_or, ("bool",), WIDE, WIDE),
    "logical_xor": (
        lambda a, b: np.logical_xor(a, b).astype(a.dtype),
        ("bool", "int32"),
        WIDE,
        WIDE,
    ),
    "bitwise_and": (np.bitwise_and, (*INTEGERS, "bool"), WIDE, WIDE),
    "bitwise_or": (np.bitwise_or, (*INTEGERS, "bool"), WIDE, WIDE),
    "bitwise_xor": (np.bitwise_xor, (*INTEGERS, "bool"), WIDE, WIDE),
    "left_shift": (np.left_shift, INTEGERS, WIDE, (0, 3)),
    "right_shift": (np.right_shift, INTEGERS, WIDE, (0, 3)),
    **{
        name: (getattr(np, name), NUMBERS, (-2, 2), (-2, 2))
        for name in ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
    },
}


@covers(*BINARY)
def binary(d, name):
    function, dtypes, left, right = BINARY[name]
    dtype, shape = d.dtype(dtypes), d.shape()
    shapes = d.shuffled([shape, d.broadcasting_to(shape)])
    a = d.tensor(shapes[0], dtype, *left)
    b = d.tensor(shapes[1], dtype, *(right or POSITIVE))
    if right is NO_ZERO and not dtype.startswith("u"):
        b = np.where(d.tensor(b.shape, "bool"), b, -b)
    return Case(function, a, d.maybe_constant(b) if b.ndim == 0 else b)


@covers("where")
def where(d, _):
    dtype, shape = d.dtype(ANY), d.shape()
    shapes = d.shuffled([shape, d.broadcasting_to(shape), d.broadcasting_to(shape)])
    return Case(np.where, *map(d.tensor, shapes, ("bool", dtype, dtype)))


@covers("ewise_fma")
def fma(d, _):
    dtype, shape = d.dtype(NUMBERS), d.shape()
    return Case(lambda a, b, c: a * b + c, *(d.tensor(shape, dtype) for _ in range(3)))


@covers("clip")
def clip(d, _):
    def clipped(x, low, high):
        return np.clip(x.astype("float64"), low, high).astype(x.dtype)

    x = d.any_tensor(dtypes=NUMBERS)
    return Case(clipped, x, d.one_of(-1, 0, 1, -1000, -1.0), d.one_of(2, 1, 256, 2.0, 1e30))


@covers("astype", "wrap_param")
def convert(d, name):
    dtype = d.one_of(*FLOATS, *SIGNED, "bool") if name == "astype" else d.dtype()
    x = d.any_tensor()
    return Case(lambda x, dtype: x.astype("float64" if "float" in dtype else dtype), x, dtype=dtype)


@covers("nn.leakyrelu")
def leaky_relu(d, _):
    x = d.any_tensor(dtypes=FLOATS)
    return Case(lambda x, alpha: np.where(x > 0, x, alpha * x), x, alpha=d.one_of(0.2, 1.5, -0.1))


@covers("nn.softplus")
def softplus(d, _):
    def reference(x, beta, threshold):
        return np.where(beta * x > threshold, x, np.log1p(np.exp(beta * x)) / beta)

    x = d.tensor(d.shape(), d.dtype(), *d.one_of((-3, 3), (-30, 30)))
    return Case(reference, x, beta=d.one_of(1.0, 2.0, 0.5), threshold=d.one_of(20.0, 0.5))


def along(vector, axis, rank):
    """A vector, or one value, lined up with an axis."""
    return np.moveaxis(vector.reshape([-1] + [1] * (rank - 1)), 0, axis)


@covers("nn.prelu")
def prelu(d, _):
    def reference(x, alpha, axis):
        return np.where(x > 0, x, x * along(alpha, axis, x.ndim))

    x = d.tensor(d.shape(1, may_be_empty=False), d.dtype())
    axis = d.axis(x.ndim)
    return Case(reference, x, d.tensor((d.one_of(1, x.shape[axis]),), x.dtype.name), axis=axis)


def scale_and_zero(d, x, axis, scale_dtype):
    """Scales are powers of two, so that dividing by one rounds nothing."""
    shapes = [d.one_of((), (1,), (x.shape[axis],)) for _ in range(2)]
    scale = np.array(2.0 ** d.tensor(shapes[0], "int32", -4, 1), scale_dtype)
    zero = d.tensor(shapes[1], d.one_of("int8", "uint8", "int32", "uint32", "float16"))
    zero = np.array(np.round(zero), zero.dtype)
    return [Const(each) if each.ndim == 0 and d.chance() else each for each in (scale, zero)]


@covers("quantize")
def quantize(d, _):
    def reference(x, scale, zero, axis, out_dtype):
        steps = np.round(x / along(scale, axis, x.ndim)) + along(zero, axis, x.ndim)
        return np.clip(steps, np.iinfo(out_dtype).min, np.iinfo(out_dtype).max).astype(out_dtype)

    dtype, reach = d.one_of("float32", "float16"), d.one_of(10, 9000)
    x = d.tensor(d.shape(1, may_be_empty=False), dtype, -reach, reach)
    axis, small = d.axis(x.ndim), d.one_of("int8", "uint8", "int16", "uint16")
    return Case(reference, x, *scale_and_zero(d, x, axis, dtype), axis=axis, out_dtype=small)


@covers("dequantize")
def dequantize(d, _):
    def reference(x, scale, zero, axis, out_dtype):
        steps = x.astype("float64") - along(zero, axis, x.ndim)
        limit = np.finfo(out_dtype).max
        return np.clip(steps * along(scale, axis, x.ndim), -limit, limit)

    dtype, reach = d.one_of(("int8", 127), ("uint8", 255), ("int16", 30000), ("int32", 10**6))
    x = d.tensor(d.shape(1, may_be_empty=False), dtype, -reach, reach)
    axis, wide = d.axis(x.ndim), d.one_of("float32", "float16")
    return Case(reference, x, *scale_and_zero(d, x, axis, wide), axis=axis, out_dtype=wide)
