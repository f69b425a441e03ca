"""One call of an operator, with the NumPy function that says what it must give."""

from typing import NamedTuple

import numpy as np

# By an operator's name: a function that gets a Draw and that name, and makes up a Case.
makers = {}


def covers(*names):
    def register(maker):
        makers.update(dict.fromkeys(names, maker))
        return maker

    return register


class Redraw(Exception):
    """What was drawn has no meaning, or has a result that rounding decides."""


class Const(NamedTuple):
    """An operand that is written into the module. A bare array is a parameter."""

    array: np.ndarray


class Shape(NamedTuple):
    sizes: tuple


class Size(NamedTuple):
    """`size + offset` as a number, written with the size's symbol if it has one."""

    size: int
    offset: int = 0


class Written(NamedTuple):
    """An argument as the module spells it, and as the reference gets it."""

    text: str
    value: object = None


class Case:
    """The reference gets the same arguments as the operator, with its floats as float64."""

    def __init__(self, reference, *args, **attrs):
        self.reference = reference
        self.args = args
        self.attrs = attrs
        self.parameters = list(arrays_in(args))
        floats = [array.dtype.name for array in self.parameters if is_float(array)]
        named = attrs.get("out_dtype") or attrs.get("dtype") or ""
        self.float_dtype = named if "float" in named else next(iter(floats), None)
        self.literal_sizes = set()
        self.passes = ""
        self.least_tolerance = 0
        self.lowers = True

    def where(self, **options):
        """Sets the result's `float_dtype`, the `literal_sizes` that never become symbolic, the
        `passes` that come first, the `least_tolerance`, `parameters` that only give sizes, or
        whether LegalizeOps `lowers` the call and does not refuse it."""
        assert options.keys() <= vars(self).keys()
        vars(self).update(options)
        return self

    def expected(self, moved=None):
        """The results as a flat list. `moved` has other values for parameters, by their `id`."""

        def plain(arg):
            if isinstance(arg, np.ndarray):
                arg = (moved or {}).get(id(arg), arg)
                return arg.astype("float64") if is_float(arg) else arg
            if isinstance(arg, Const):
                return plain(arg.array)
            if isinstance(arg, Shape):
                return tuple(arg.sizes)
            if isinstance(arg, Size):
                return arg.size + arg.offset
            if isinstance(arg, Written):
                return arg.value
            return [plain(each) for each in arg] if isinstance(arg, list) else arg

        with np.errstate(all="ignore"):
            result = self.reference(*map(plain, self.args), **self.attrs)
        results = result if isinstance(result, list | tuple) else [result]
        return [np.asarray(each) for each in results]


def is_float(array):
    return array.dtype.kind == "f"


def arrays_in(args):
    for arg in args:
        if isinstance(arg, np.ndarray):
            yield arg
        elif isinstance(arg, list):
            yield from arrays_in(arg)
