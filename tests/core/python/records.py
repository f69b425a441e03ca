import copy
import dataclasses
import enum
from collections import namedtuple
from dataclasses import dataclass, field
from typing import ClassVar, Dict, List, NamedTuple, Optional, Sequence, Tuple, Union, cast

Shape = Tuple[int, ...]
Table = Optional[Dict[str, Union[int, List[Shape]]]]


@dataclass
class Config:
    hidden: int
    heads: int = 4
    layers: List[int] = field(default_factory=list)
    head_size: int = field(init=False, repr=False)
    family: ClassVar[str] = "llama"

    def __post_init__(self):
        self.head_size = self.hidden // self.heads


@dataclass(frozen=True, order=True)
class Tile:
    rows: int
    columns: int = field(default=1, kw_only=True)


@dataclass
class Tiled(Config):
    tile: Tile = Tile(2)
    heads: int = 8


config = Tiled(64, layers=[1])
print(config, config.head_size, config == Tiled(64, 8, [1]), config == Config(64), Config.family)
print(
    dataclasses.replace(config, heads=2), dataclasses.asdict(config), dataclasses.astuple(Tile(3))
)
print([f.name for f in dataclasses.fields(config)], sorted({Tile(2), Tile(1, columns=5), Tile(2)}))
try:
    config.tile.rows = 3
except dataclasses.FrozenInstanceError:
    print("frozen")
shallow, deep = copy.copy(config), copy.deepcopy([config, config])
config.layers.append(2)
print(shallow.layers, deep[0].layers, deep[0] is deep[1])


class Axis(NamedTuple):
    name: str
    extent: int = 1

    def doubled(self):
        return self._replace(extent=2 * self.extent)


Point = namedtuple("Point", "x, y", defaults=[0])
name, extent = axis = Axis("i").doubled()
print(
    axis,
    name,
    axis[-1],
    axis == ("i", 2),
    axis._asdict(),
    Point(1) + (2,),
    "%d,%d" % Point(y=2, x=1),
    len(axis),
)
print(
    isinstance(axis, tuple),
    isinstance([], Sequence),
    cast(Shape, 3),
    {Point(1): 2}[1, 0],
    Point._fields,
)


class Mode(enum.Enum):
    NONE = enum.auto()
    INLINE = enum.auto()
    OFF = 1

    def is_on(self):
        return self is not Mode.NONE


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 3


class Layout(str, enum.Enum):
    NCHW = "nchw"


print(
    list(Mode),
    Mode.OFF,
    Mode(2).is_on(),
    Mode["INLINE"].value,
    len(Mode),
    Mode.NONE == 1,
    f"{Mode.NONE:>12}",
)
print(
    Level.HIGH + 1,
    Level.LOW < Level.HIGH,
    "abcd"[Level.LOW],
    Layout.NCHW == "nchw",
    Layout("nchw").name,
    Layout.NCHW.upper(),
)
