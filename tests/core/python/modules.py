import itertools
import logging
import math
import operator
import sys
import textwrap
import warnings
from collections import Counter, OrderedDict, defaultdict, deque
from functools import cached_property, lru_cache, partial, reduce

print(
    math.sqrt(16),
    math.log2(8),
    math.log(8, 2),
    math.ceil(7 / 2),
    math.floor(-0.5),
    math.prod([2, 3], start=4),
    math.pi,
)
print(
    math.gcd(12, -18),
    math.lcm(4, 6),
    math.isqrt(99),
    math.factorial(5),
    math.isclose(0.1 + 0.2, 0.3),
    math.isinf(-math.inf),
)
for action in [lambda: math.sqrt(-1), lambda: math.log(0), lambda: math.exp(1000)]:
    try:
        action()
    except (ValueError, OverflowError) as error:
        print(type(error).__name__)

print(
    list(itertools.product("ab", range(2))),
    list(itertools.product([1], repeat=0)),
    list(itertools.product([1], [])),
)
print(
    list(itertools.permutations(range(3), 2)),
    list(itertools.combinations("abc", 2)),
    list(itertools.accumulate([1, 2, 3], operator.mul)),
)
print(
    list(itertools.chain([1], "a")),
    list(itertools.chain.from_iterable([[1], [], [2]])),
    list(itertools.repeat(0, 2)),
)
print(
    list(itertools.islice(itertools.count(5, 2), 1, 6, 2)),
    list(itertools.zip_longest("ab", [1], fillvalue=0)),
)
print(
    reduce(operator.mul, (2, 3, 4), 1),
    partial(int, base=2)("11"),
    sorted([(1, "b"), (2, "a")], key=operator.itemgetter(1)),
)


@lru_cache(maxsize=2)
def square(n):
    print("squaring", n)
    return n * n


class Graph:
    @cached_property
    def order(self):
        print("sorting")
        return [1]


graph = Graph()
print(
    [square(n) for n in (1, 2, 1, 3, 2)],
    graph.order is graph.order,
    operator.attrgetter("order")(graph),
)

users = defaultdict(list)
users["x"].append("y")
counts = Counter("abbccc")
counts["a"] += 5
queue = deque([1])
queue.appendleft(0)
queue.extend([2, 3])
print(
    users,
    counts,
    counts["z"],
    counts.most_common(1),
    queue.popleft(),
    queue.pop(),
    queue,
    len(queue),
)
print(OrderedDict(a=1, b=2) == OrderedDict(b=2, a=1), OrderedDict(a=1, b=2).popitem(last=False))
print(textwrap.dedent("\n    a\n      b\n  \n    c"))

logging.getLogger(__name__).debug("%s", users)
warnings.simplefilter("ignore")
warnings.warn("old")
try:
    sys.exit(3)
except SystemExit as error:
    print(error.code, users["x"])
