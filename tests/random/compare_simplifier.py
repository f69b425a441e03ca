"""Simplifies seeded random index expressions here and in TVM, and counts the forms that agree.

usage: compare_simplifier.py RELAX_OPT [--count N] [--seed N] [--depth N] [--show N]
It needs a Python that has TVM 0.25.
"""

import argparse
import random
import subprocess
from typing import Any

PRELUDE = """
import tvm
from tvm import tirx
from tvm.tirx import max, min
x, y, n, i, j, u = [tirx.Var(name, "int32") for name in "xyniju"]
analyzer = tvm.arith.Analyzer()
analyzer.bind(i, tvm.ir.Range(0, 8))
analyzer.bind(j, tvm.ir.Range(0, 4))
analyzer.bind(u, tvm.ir.Range(0, n))
"""


def number(rng: random.Random, depth: int) -> str:
    if depth == 0:
        return rng.choice("xxynijiju")
    left = number(rng, depth - 1)
    other = number(rng, rng.randrange(depth))
    literal = rng.choice(["1", "2", "3", "4", "4", "8", "16"])
    either = rng.choice([literal, other])
    return rng.choice(
        [f"({left} + {either})"] * 4
        + [f"({left} - {either})", f"({left} * {literal})"] * 2
        + [f"({left} // {literal})", f"({left} % {literal})"] * 2
        + [f"({left} {rng.choice(['*', '//', '%'])} n)", f"({literal} - {left})"]
        + [f"{rng.choice(['min', 'max'])}({left}, {either})"]
    )


def expression(rng: random.Random, depth: int) -> str:
    left = number(rng, rng.randint(1, depth))
    if rng.random() < 0.7:
        return left
    right = rng.choice([str(rng.randrange(20)), number(rng, rng.randrange(depth))])
    return f"{left} {rng.choice(['<', '<', '<=', '>='])} {right}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    for name, default in [("count", 2000), ("seed", 0), ("depth", 3), ("show", 0)]:
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    texts = sorted({expression(rng, options.depth) for _ in range(options.count)}, key=len)
    script = PRELUDE + f"forms = [str(analyzer.simplify(each)) for each in [{', '.join(texts)}]]\n"
    theirs: dict[str, Any] = {}
    exec(script, theirs)
    # The command prints modules only, so the forms come back in an error.
    script += "raise ValueError(';'.join(['', *forms, '']))"
    told = subprocess.run([options.tool], input=script, text=True, capture_output=True, check=False)
    ours = told.stderr.splitlines()[0].split(";")[1:-1]
    forms = list(zip(texts, theirs["forms"], ours, strict=True))
    differing = [form for form in forms if form[1] != form[2]]
    for form in differing[: options.show]:
        print(*form, sep="   |   ")
    print(f"{len(forms) - len(differing)} of {len(forms)} agree")


if __name__ == "__main__":
    main()
