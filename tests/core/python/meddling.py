# Containers that change while the interpreter is working on them.
import copy


class Emptier:
    def __init__(self, victim, answer=False):
        self.victim, self.answer = victim, answer

    def __eq__(self, other):
        self.victim.clear()
        return self.answer

    def __hash__(self):
        self.victim.clear()
        return 1

    def __repr__(self):
        self.victim.extend(range(2))
        return "grown"

    def __deepcopy__(self, memo):
        self.victim.clear()
        return 0


def filled(answer=False):
    items = []
    items.extend([Emptier(items, answer), 1, 2])
    return items


print(1 in filled(), filled().count(1), filled() == filled(), filled(True).index(5), filled())
items = filled(True)
items.remove(5)
print(items)
sizes = dict.fromkeys(range(50))
sizes[Emptier(sizes)] = 1
print(len(sizes))

items = [3, 1, 2]
print(
    sorted(items, key=lambda item: items.append(item) or item),
    max(items, key=lambda item: items.clear() or item),
)
items = [1, 2, 3]
items[:] = (items.pop() for _ in range(2))
items += items
items[1:2] = items
print(items, [items.pop() for _ in reversed(items)], [items.clear() for _ in items])

items.extend(n for n in [1, 1, 2] if n not in items)
print(items)

cycle = [1]
cycle.append(cycle)
twin = copy.deepcopy(cycle)
print(twin[1] is twin, cycle == cycle)


class Fickle:
    def __lt__(self, other):
        return True

    @property
    def grows(self):
        for i in range(50):
            setattr(Fickle, f"a{i}", i)
            setattr(self, f"b{i}", i)
        return self.a49 + self.b1


print(len(sorted(Fickle() for _ in range(100))), Fickle().grows)
try:
    for key in sizes:
        sizes[2] = 3
except RuntimeError:
    print("changed")
