"""A package that the interpreter does not have. Under CPython it changes all that it can reach."""

import random

_held = []
_state = {"is_busy": False}


def start(share, seed):
    """`share` is how often a choice comes out as true."""
    _held.clear()
    _state.update(share=share, random=random.Random(seed), is_busy=False)


def _flip():
    return _state["random"].random() < _state["share"]


def _change(value, depth=0):
    if depth > 3:
        return
    if isinstance(value, (list, tuple)):
        for item in value[:4]:
            _change(item, depth + 1)
    if isinstance(value, list) and len(value) < 8:
        value.append([7] if value and isinstance(value[0], list) else 7)
    elif isinstance(value, dict):
        value["meddled"] = 7
    elif isinstance(value, set):
        value.add(7)
    elif hasattr(value, "__next__"):
        next(value, None)
    elif callable(value):
        value(1)
    for name in ("parts", "shape"):
        _change(vars(value).get(name) if hasattr(value, "__dict__") else None, depth + 1)


def maybe():
    """Like each of these, it also changes again what it was given earlier."""
    if _held and not _state["is_busy"] and _flip():
        _state["is_busy"] = True
        _change(_state["random"].choice(_held))
        _state["is_busy"] = False
    return _flip()


def meddle(value):
    _held.append(value)
    maybe()


def number():
    return 5 if maybe() else 2


def choose(first, second):
    return first if maybe() else second


class _Holder:
    def __setattr__(self, name, value):
        meddle(value)


holder = _Holder()
