import itertools
import json
import math
import string
from collections import deque, namedtuple
from dataclasses import dataclass
from enum import Enum


@dataclass
class Conv:
    size: int
    stride: int = 1


class Kind(Enum):
    DENSE = 1
    POOL = 2


Pair = namedtuple("Pair", "left right")


def describe(layer):
    match layer:  # The first case that fits is taken.
        case None | False:
            return "nothing"
        case 0 | -1.5 | "none" as which:
            return f"empty {which}"
        case Kind.DENSE:
            return "dense"
        case Conv(1, stride=2):
            return "pointwise, halving"
        case Conv(size, stride) if size > stride:
            return f"overlapping {size}"
        case Pair(left, Conv()):
            return f"after {left}"
        case []:
            return "no layers"
        case [first, *middle, (_, last)]:
            return f"{first} {middle} {last}"
        case (only,):
            return f"one: {describe(only)}"
        case {"op": str(name), "size": int(), **rest}:
            return f"{name} {rest}"
        case other:
            return f"other {type(other).__name__}"


layers = [None, 0, -1.5, "none", "no", Kind.DENSE, Kind.POOL, Conv(1, 2), Conv(3), Conv(1)]
layers += [Pair(1, Conv(2)), Pair(1, (2, 3)), (), [1, 2, 3, [4, 5]], [[]], range(1)]
layers += [{"op": "pad", "size": 2, "mode": 0}, {"op": 1, "size": 2}]
for layer in layers:
    print(describe(layer))

for count in range(5):
    match count % 2, count:
        case 0, _:
            continue
        case _, 3:
            break
    print(count)


class Counting:
    __match_args__ = ("missing",)
    reads = 0

    @property
    def pair(self):
        self.reads += 1
        return deque([self.reads, self.reads])


first = "kept"
match Counting():
    case Counting(1):
        print("not reached")
    case Counting(pair=[first, 0]):
        print("not reached")
    case Counting(pair=[left, right]):
        print(first, left, right)

print(json.dumps([math.inf, -math.inf]), json.loads('[{}, {"a": [], "a": 2}, 1e2]'))
try:
    json.dumps({(1, 2): 3})
except TypeError:
    print("no key")
print(list(itertools.pairwise("abc")), list(itertools.pairwise([1])))
print(list(itertools.islice(itertools.cycle(iter([1, 2])), 5)), list(itertools.cycle([])))
print(list(itertools.starmap(pow, [(2, 3), (3, 2)])))
print([(key, list(group)) for key, group in itertools.groupby([1, 3, 2, 5], lambda n: n % 2)])
print(math.frexp(0.3), math.ldexp(3, -2), math.comb(60, 30), math.comb(2, 3), math.hypot(3, 4))
print(string.ascii_lowercase[:3], string.digits, string.punctuation)
config = json.loads('{"name": "caf\\u00e9", "sizes": [1, 2.5], "bias": true, "init": null}')
print(config, json.dumps(config), json.dumps({2: [], 1: (0,)}, indent=1, sort_keys=True))
