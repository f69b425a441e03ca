import contextlib
import functools


def counter(step=1, *extra, scale, **options):
    total = 0

    def bump():
        nonlocal total
        total += step * scale
        return total, extra, options

    return bump


bump = counter(2, "x", scale=3, mode="fast")
print(bump(), bump(), [f() for f in [lambda: i for i in range(3)]])


def traced(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        global depth
        depth += 1
        return function(*args, **kwargs)

    return wrapper


depth = 0


@traced
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


print(fib(10), depth, fib.__name__)


def walk(tree):
    for node in tree:
        if isinstance(node, list):
            yield from walk(node)
            continue
        try:
            yield 6 // node
        except ZeroDivisionError:
            yield "zero"
    else:
        yield "end"


print(list(walk([1, [2, 0], 3])))


@contextlib.contextmanager
def section(name):
    print("enter", name)
    try:
        yield name.upper()
    except KeyError:
        print("swallowed")
    finally:
        print("leave", name)


with (
    section("a") as a,
    section("b") as b,
    contextlib.nullcontext(3) as c,
):
    print(a, b, c)
    {}[a]
with contextlib.suppress(IndexError):
    [][0]

first, *middle, (left, right) = 1, 2, 3, "ab"
while (first := first * 2) < 20:
    if first == 4:
        continue
    print(first, middle, left, right, {k: v for k, v in zip("ab", middle) if v > 2})
else:
    print("done")


def unbound():
    try:
        len = len("a")
    except UnboundLocalError:
        return "unbound"


print(unbound())
