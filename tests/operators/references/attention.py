import numpy as np
from case import Case, Const, Redraw, covers

from .layers import softmax


def attend(query, key, value, bias=0, *, scale, causal_mask, window_size):
    """Neighbouring heads of the query share a head of the key, and one of the value."""
    _, queries, heads, features = query.shape
    keys = key.shape[1]
    key, value = (np.repeat(x, heads // x.shape[2], 2) for x in (key, value))
    scores = np.einsum("bqhf,bkhf->bhqk", query, key) * (scale or features**-0.5) + bias
    if causal_mask:
        diagonal = 0 if causal_mask == "TopLeft" else abs(queries - keys)
        seen = np.tri(queries, keys, diagonal, bool)
        if window_size:
            seen &= ~np.tri(queries, keys, diagonal - window_size, bool)
        if not seen.any(1).all():
            raise Redraw
        scores = np.where(seen, scores, -np.inf)
    return np.einsum("bhqk,bkhf->bqhf", softmax(scores, -1), value)


def draw_operands(d, batch, queries, keys):
    heads, features, dtype = d.one_of(1, 2, 4, 6), d.int(1, 4), d.dtype()
    shared = d.one_of(heads, *(count for count in (1, 2, 3) if heads % count == 0))
    shapes = [(queries, heads, features), (keys, shared, features)]
    shapes.append((keys, d.one_of(shared, shared, heads), d.int(1, 3)))
    mask = d.one_of(None, "TopLeft", "BottomRight")
    attrs = {"scale": d.one_of(None, 0.25), "causal_mask": mask, "window_size": None}
    return [d.tensor((batch, *shape), dtype, -1, 1) for shape in shapes], attrs


@covers("nn.attention", "nn.attention_bias")
def attention(d, name):
    batch, queries, keys = d.int(1, 2), d.int(1, 4), d.int(1, 4)
    operands, attrs = draw_operands(d, batch, queries, keys)
    dtype = operands[0].dtype.name
    if name == "nn.attention_bias":
        shape = [d.one_of(size, size, 1) for size in (batch, operands[0].shape[2], queries)]
        middle = d.one_of(0, -20 if dtype == "float16" else -120)
        operands.append(d.tensor((*shape, keys), dtype, middle - 1, middle + 1))
    if attrs["causal_mask"] and d.chance(0.3):
        return Case(attend, *operands, **attrs | {"window_size": d.int(1, 3)}).where(lowers=False)
    return Case(attend, *operands, **attrs)


@covers("nn.attention_var_len")
def packed_attention(d, _):
    def reference(query, key, value, query_starts, _, key_starts, __, **attrs):
        cuts = (query_starts, key_starts, key_starts)
        pieces = [np.split(x, at[1:-1], 1) for x, at in zip((query, key, value), cuts, strict=True)]
        return np.concatenate([attend(*each, **attrs) for each in zip(*pieces, strict=True)], 1)

    count = d.int(1, 3)
    starts = [np.cumsum([0, *d.ints(count, 1, 3)]).astype("int32") for _ in range(2)]
    operands, attrs = draw_operands(d, 1, starts[0][-1], starts[1][-1])
    if attrs["causal_mask"]:
        attrs["window_size"] = d.one_of(None, 2)
    longest = Const(np.array(3, "int32"))
    case = Case(reference, *operands, starts[0], longest, starts[1], longest, **attrs)
    return case.where(lowers=False)
