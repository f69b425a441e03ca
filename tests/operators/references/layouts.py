"""A layout names a tensor's axes, as "NHWC" does. In "NCHW2c", C is cut into blocks of 2."""

import re

import numpy as np


def draw_layout(d, standard, blockable=""):
    """`blockable` has the letters of axes whose size is even."""
    if d.chance(0.4):
        return standard
    blocks = f"2{d.one_of(*blockable).lower()}" if blockable and d.chance(0.3) else ""
    return "".join(d.shuffled(standard)) + blocks


def to_layout(x, standard, layout):
    capitals, _, blocked = layout.partition("2")
    x = x.transpose([standard.index(letter) for letter in capitals])
    if not blocked:
        return x
    axis = capitals.index(blocked.upper())
    return np.moveaxis(x.reshape(*x.shape[:axis], -1, 2, *x.shape[axis + 1 :]), axis + 1, -1)


def from_layout(x, standard, layout):
    capitals, _, blocked = layout.partition("2")
    if blocked:
        axis = capitals.index(blocked.upper())
        x = np.moveaxis(x, -1, axis + 1).reshape(*x.shape[:axis], -1, *x.shape[axis + 1 : -1])
    return x.transpose([capitals.index(letter) for letter in standard])


def even_axes(letters, sizes):
    return "".join(letter for letter, size in zip(letters, sizes, strict=False) if size % 2 == 0)


def spatial_letters(name):
    return "DHW"[-int(re.search(r"(\d)d", name)[1]) :]
