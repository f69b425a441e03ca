"""What must hold of one drawn call: its values, its inferred type, and its gradient."""

import numpy as np
from case import Redraw, is_float, makers
from draw import Draw
from program import Program, Wrong

TOLERANCES = {"float64": 1e-9, "float32": 5e-5, "float16": 2e-2}
MOST_ELEMENTS_PRINTED = 1000


class Trial:
    """Odd seeds have symbolic sizes."""

    smooth = False

    def __init__(self, name, seed):
        self.name = name
        self.seed = seed
        self.draw = Draw(f"{name} {seed}", self.smooth)
        while True:
            try:
                self.case = makers[name](self.draw, name)
                self.expected = self.case.expected()
            except Redraw:
                continue
            arrays = [*self.expected, *self.case.parameters]
            if all(array.size <= MOST_ELEMENTS_PRINTED for array in arrays):
                break
        self.program = Program(name, self.case, self.draw, symbolic=seed % 2 == 1)
        dtypes = [self.case.float_dtype, *(array.dtype.name for array in self.case.parameters)]
        self.tolerance = max(self.case.least_tolerance, *(TOLERANCES.get(d, 0) for d in dtypes))


class Values(Trial):
    entry = "main"

    def __init__(self, name, seed):
        super().__init__(name, seed)
        self.module = self.program.module()
        self.passes = f"{self.case.passes}\nLegalizeOps()" if self.case.lowers else ""

    def check(self, tool):
        results, said = self.program.run(tool, self.module, f"PrintIR()\n{self.passes}")
        self.judge(results)
        self.judge_types(said)

    def dtype_of(self, expected):
        return self.case.float_dtype if is_float(expected) else expected.dtype.name

    def judge_types(self, printed):
        types = self.program.inferred_types(printed)
        for (shape, dtype), expected in zip(types or [], self.expected, strict=bool(types)):
            sizes = expected.shape if shape is None else shape
            fits = len(sizes) == expected.ndim and all(
                size in (None, real) for size, real in zip(sizes, expected.shape, strict=True)
            )
            if not fits or dtype != self.dtype_of(expected):
                raise Wrong(f"inferred {shape} {dtype} for {expected.shape} {expected.dtype}")

    def judge(self, results):
        if len(results) != len(self.expected):
            raise Wrong(f"{len(results)} results in place of {len(self.expected)}")
        for got, expected in zip(results, self.expected, strict=True):
            dtype = self.dtype_of(expected)
            if (got.shape, got.dtype) != (expected.shape, dtype):
                raise Wrong(f"got {got.shape} {got.dtype} in place of {expected.shape} {dtype}")
            close = got == expected
            if is_float(expected):
                sizes = abs(expected[np.isfinite(expected)])
                slack = self.tolerance * (1 + (np.median(sizes) if sizes.size else 0))
                close = np.isclose(got, expected, self.tolerance, slack, equal_nan=True)
            if not np.all(close):
                raise Wrong(f"got {got[~close][:4]} in place of {expected[~close][:4]}")


class Gradient(Trial):
    """The loss is a sum of sines, which gives each element of the result a gradient of its own."""

    smooth = True
    entry = "main_adjoint"

    def __init__(self, name, seed):
        super().__init__(name, seed)
        floats = self.draw.shuffled([array for array in self.case.parameters if is_float(array)])
        self.wanted = floats[: self.draw.one_of(1, len(floats))]
        fields = (
            ["y"] if len(self.expected) == 1 else [f"y[{n}]" for n in range(len(self.expected))]
        )
        terms = [f'R.sum(R.sin(R.astype({field}, "float64")))' for field in fields]
        self.module = self.program.module(f"y = {' + '.join(terms)}")
        names = [self.program.names[id(array)] for array in self.wanted]
        self.passes = f'{self.case.passes}\nGradient("main", {names or None})\nLegalizeOps()'

    def check(self, tool):
        self.judge(self.program.run(tool, self.module, self.passes, self.entry)[0])

    def loss(self, array, values):
        results = self.case.expected({id(array): values})
        return sum(np.sin(result.astype("float64")).sum() for result in results)

    def judge(self, results):
        """A wrong element shows in the slope along almost any direction."""
        step = 1e-6
        for array, got in zip(self.wanted, results[1:], strict=True):
            name = self.program.names[id(array)]
            if (got.shape, got.dtype) != (array.shape, array.dtype):
                raise Wrong(f"the gradient by {name} is {got.shape} {got.dtype}")
            for _ in range(2):
                way = self.draw.tensor(array.shape, "float64", -1, 1)
                ends = [self.loss(array, array + distance * way) for distance in (step, -step)]
                slope = (ends[0] - ends[1]) / (2 * step)
                terms = got * way
                slack = max(1e-6, 10 * self.tolerance) * (1 + abs(terms).sum())
                if not abs(terms.sum() - slope) <= slack:
                    raise Wrong(f"the slope by {name} is {terms.sum()} in place of {slope}")
