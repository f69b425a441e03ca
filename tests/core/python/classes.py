from abc import ABC, abstractmethod


class Layer(ABC):
    made = 0
    kinds = []

    def __init_subclass__(cls):
        super().__init_subclass__()
        Layer.kinds.append(cls.__name__)

    def __init__(self, width):
        Layer.made += 1
        self.width = width

    @property
    def width(self):
        return self._width

    @width.setter
    def width(self, value):
        self._width = max(value, 1)

    @abstractmethod
    def forward(self, x): ...

    def __call__(self, x):
        return self.forward(x)

    @classmethod
    def square(cls):
        return cls(4)

    @staticmethod
    def unit():
        return 1


class Scale(Layer):
    def forward(self, x):
        return x * self.width


class Shift(Layer):
    def forward(self, x):
        return x + 1


class Both(Shift, Scale):
    def forward(self, x):
        return super(Shift, self).forward(super().forward(x))


print(
    Both.square()(2),
    Scale(-3).width,
    Layer.made,
    Layer.kinds,
    Both.unit(),
    [c.__name__ for c in Both.__mro__],
)
try:
    Layer(1)
except TypeError:
    print("abstract")


class Vector:
    def __init__(self, *items):
        self.items = list(items)

    def __repr__(self):
        return f"{type(self).__name__}{tuple(self.items)}"

    def __add__(self, other):
        return Vector(*(a + b for a, b in zip(self, other)))

    def __radd__(self, other):
        return self if other == 0 else NotImplemented

    def __imul__(self, factor):
        self.items = [item * factor for item in self]
        return self

    def __eq__(self, other):
        return isinstance(other, Vector) and self.items == other.items

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]

    def __getattr__(self, name):
        if name == "x":
            return self[0]
        raise AttributeError(name)


v = w = Vector(1, 2)
v *= 3
print(
    sum([v, w]),
    v != Vector(3, 6),
    6 in v,
    bool(Vector()),
    v.x,
    hasattr(v, "y"),
    vars(v),
    list(reversed(v)),
)


class Refusal(ValueError):
    def __init__(self, axis):
        super().__init__(f"axis {axis}")
        self.axis = axis


def attempt(axis):
    try:
        if axis:
            raise Refusal(axis)
    except (KeyError, ValueError) as error:
        return str(error), repr(error), error.axis
    else:
        return "fine"
    finally:
        print("tried", axis)


print(attempt(0), attempt(2), isinstance(3, int | None))


class Base:
    def __init__(self):
        self.__state = "base"

    def __describe(self, prefix, /, **options):
        return f"{prefix}{self.__state}", options

    def describe(self):
        return self.__describe("the ", prefix=1)


class Derived(Base):
    def __init__(self):
        super().__init__()
        self.__state = "derived"


print(Derived().describe(), vars(Derived()), type(attempt).__name__)
