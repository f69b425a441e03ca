def fails(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__


shape = [4, 8]
alias = shape
shape.append(2)
shape.extend(range(2))
shape.insert(-1, 9)
print(
    shape.pop(),
    shape.pop(0),
    shape.index(2),
    shape.count(9),
    alias,
    alias is shape,
    shape.copy() is shape,
)
shape.remove(2)
shape.sort(reverse=True)
shape += (1, 2)
shape[1:3] = "abc"
del shape[::2]
shape.reverse()
print(alias, fails(lambda: [].pop()), fails(lambda: shape.remove(77)), fails(lambda: shape.push(1)))
print(tuple("ab"), (1, 2) + (3,), (1, 2) < (1, 3), (1, 2).index(2), [0] * 3, [1] == (1,))
print(
    range(5)[1:4],
    range(0, 9, 2)[-1],
    4 in range(0, 9, 2),
    range(3).stop,
    slice(1, None),
    slice(3).indices(2),
)

sizes = dict([("a", 1)], b=2)
sizes.update({"c": 3}, d=4)
print(
    sizes.get("z"),
    sizes.get("z", 0),
    sizes.setdefault("e", 5),
    sizes.pop("a"),
    sizes.pop("a", None),
    sizes.popitem(),
)
print(
    sizes,
    sizes.keys(),
    sizes.values(),
    sizes.items(),
    "b" in sizes.keys(),
    ("b", 2) in sizes.items(),
)
print(
    dict.fromkeys("ab", 0),
    sizes | {"b": 7},
    {**sizes, 1: 2},
    sizes.keys() & {"b"},
    {1: "a", 1.0: "b", True: "c"},
)
try:
    sizes[(1, "x")]
except KeyError as error:
    print(error, error.args, repr(error))

axes = set([3, 1])
axes.add(2)
axes.discard(7)
axes.update([5], (6,))
axes -= {6}
print(
    axes,
    axes & {1, 7},
    axes.union([0]),
    axes.difference([1, 2]),
    axes ^ {1, 4},
    axes.issuperset([1]),
    axes.isdisjoint([4]),
)
print(
    set(),
    frozenset([1]),
    {frozenset([1, 2]): 3}[frozenset([2, 1])],
    {1} < {1, 2},
    fails(lambda: {[1]}),
    fails(lambda: axes.remove(9)),
)
