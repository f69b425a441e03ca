"""A decoder of 32 layers, for timing `export_tvm`."""

from dataclasses import dataclass

from tvm import te
from tvm.relax.frontend import nn
from tvm.relax.frontend.nn import op


@dataclass
class Config:
    width: int = 4096
    heads: int = 32
    inner: int = 11008
    layers: int = 32
    words: int = 32000


def rotate(x):
    """Turns each pair of a head's values by an angle that grows with the position."""
    half = x.shape[3] // 2

    def element(batch, position, head, i):
        angle = position.astype("float32") / te.power(10000.0, (i % half).astype("float32") / half)
        partner = te.if_then_else(
            i < half, -x[batch, position, head, i + half], x[batch, position, head, i - half]
        )
        return x[batch, position, head, i] * te.cos(angle) + partner * te.sin(angle)

    return te.compute(x.shape, element, name="rotated")


class Attention(nn.Module):
    def __init__(self, config):
        self.heads = config.heads
        self.qkv = nn.Linear(config.width, 3 * config.width, bias=False)
        self.out = nn.Linear(config.width, config.width, bias=False)

    def forward(self, x):
        batch, length, width = x.shape
        stacked = self.qkv(x).reshape(batch, length, 3 * self.heads, width // self.heads)
        query, key, value = op.split(stacked, 3, axis=2)
        query, key = (op.tensor_expr_op(rotate, "rotate", [each]) for each in (query, key))
        mixed = op.scaled_dot_product_attention(query, key, value, is_causal=True)
        return self.out(mixed.reshape(batch, length, width))


class Layer(nn.Module):
    def __init__(self, config):
        self.before_attention = nn.RMSNorm(config.width, -1, bias=False)
        self.attention = Attention(config)
        self.before_gate = nn.RMSNorm(config.width, -1, bias=False)
        self.gate_and_up = nn.Linear(config.width, 2 * config.inner, bias=False)
        self.down = nn.Linear(config.inner, config.width, bias=False)

    def forward(self, x):
        x = x + self.attention(self.before_attention(x))
        gate, up = op.split(self.gate_and_up(self.before_gate(x)), 2, axis=-1)
        return x + self.down(op.silu(gate) * up)


class Decoder(nn.Module):
    def __init__(self, config):
        self.embed = nn.Embedding(config.words, config.width)
        self.layers = nn.ModuleList([Layer(config) for _ in range(config.layers)])
        self.norm = nn.RMSNorm(config.width, -1, bias=False)
        self.head = nn.Linear(config.width, config.words, bias=False)

    def forward(self, tokens):
        return self.head(self.norm(self.layers(self.embed(tokens))))


mod, _ = Decoder(Config()).export_tvm({"forward": {"tokens": nn.spec.Tensor((1, "n"), "int32")}})
