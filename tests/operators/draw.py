"""Seeded choices of shapes, dtypes, axes and values."""

import random

import numpy as np
from case import Const

FLOATS = ("float32", "float32", "float64", "float16")
SIGNED = ("int32", "int64", "int8", "int16")
INTEGERS = (*SIGNED, "uint8", "uint32")
NUMBERS = (*FLOATS, *FLOATS, *INTEGERS)
ANY = (*NUMBERS, "bool")


class Draw:
    """With `smooth`, it draws what can be differentiated: float64, and nothing empty."""

    def __init__(self, seed, smooth=False):
        self.random = random.Random(seed)
        self.numbers = np.random.RandomState(self.random.getrandbits(32))
        self.smooth = smooth

    def one_of(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def int(self, low, high):
        return self.random.randint(low, high)

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def shuffled(self, items):
        return self.random.sample(list(items), len(items))

    def dtype(self, choices=FLOATS):
        return "float64" if self.smooth else self.one_of(*choices)

    def shape(self, least_rank=0, most_rank=3, *, may_be_empty=True):
        sizes = self.ints(self.int(least_rank, most_rank), 1, 5)
        if sizes and may_be_empty and not self.smooth and self.chance(0.1):
            sizes[self.random.randrange(len(sizes))] = 0
        return tuple(sizes)

    def broadcasting_to(self, shape):
        return tuple(1 if self.chance(0.3) else size for size in shape[self.int(0, len(shape)) :])

    def either_way(self, axis, rank):
        """The axis, counted from the front or from the back."""
        return self.one_of(axis, axis - rank)

    def axis(self, rank):
        return self.int(-rank, rank - 1)

    def axes(self, rank, least=1):
        chosen = self.shuffled(range(rank))[: self.int(least, rank)]
        return [self.either_way(axis, rank) for axis in chosen]

    def tensor(self, shape, dtype, low=-3, high=3):
        if dtype == "bool":
            low, high = 0, 1
        if "float" in dtype:
            return np.array(self.numbers.uniform(low, high, shape), dtype)
        low = max(low, 0) if dtype.startswith("u") else low
        return np.array(self.numbers.randint(low, high + 1, shape), dtype)

    def any_tensor(self, least_rank=0, most_rank=3, dtypes=ANY):
        return self.tensor(self.shape(least_rank, most_rank), self.dtype(dtypes))

    def wide_tensor(self, shape, dtype):
        """With integers so large that a sum of them leaves a narrow dtype."""
        if dtype in ("int8", "uint8"):
            return self.tensor(shape, dtype, 60, 127)
        return self.tensor(shape, dtype, -9, 9)

    def indices(self, shape, low, high):
        return self.maybe_constant(self.tensor(shape, self.one_of("int64", "int32"), low, high))

    def maybe_constant(self, array):
        return Const(array) if array.size > 0 and self.chance(0.3) else array
