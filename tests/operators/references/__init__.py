"""What each operator computes, written from its definition, and how to draw a call of it."""

from . import (  # noqa: F401
    attention,
    creation,
    elementwise,
    images,
    indexing,
    layers,
    ordering,
    reductions,
    shapes,
    vision,
    windows,
)
