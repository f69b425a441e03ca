def fails(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__


print(1, "a", None, [2.5, "b"], sep=" | ", end=".\n")
print(len("héllo"), len([1]), len({}), len(range(2, 20, 3)), fails(lambda: len(3)))
print(
    isinstance(True, int), isinstance(1, (str, float)), isinstance((), tuple), issubclass(bool, int)
)
print(callable(len), callable(3), type(3) is int, type("").__name__, type([]), type(None))
print(list(zip("abc", range(5))), list(zip()), fails(lambda: list(zip([1], [1, 2], strict=True))))
print(list(enumerate("ab", 1)), list(map(pow, [2, 3], [3, 2])), list(filter(None, [0, 1, "", "a"])))
print(
    list(reversed([1, 2])),
    list(reversed("añb")),
    list(reversed(range(3))),
    list(reversed({1: 2, 3: 4})),
)
print(
    sorted([3, 1, 2]),
    sorted(["bb", "a", "cc"], key=len, reverse=True),
    fails(lambda: sorted([1, "a"])),
)
print(min(3, 1, 2), max([], default=7), max(["a", "bb", "cc"], key=len), fails(lambda: min([])))
print(
    sum(range(5)),
    sum([[1], [2]], []),
    sum([0.5, 0.25], start=1),
    any([]),
    all([]),
    any(x > 1 for x in [1, 2]),
)
items = iter([1, 2])
print(next(items), next(items), next(items, "end"), fails(lambda: next(items)))
print(hasattr([], "append"), hasattr(1, "shape"), hasattr((), "__len__"), getattr(1, "shape", ()))
print(hash(7), hash((1, "a")) == hash((1, "a")), id(items) == id(items), id(items) == id([]))
print(ord("é"), chr(955), repr("it's"), format(3.14159, ".2f"), fails(lambda: range("3")))
