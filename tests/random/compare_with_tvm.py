"""Compares relax-opt with Apache TVM on random programs: printed text, legalized text and values.

It runs under a Python that has TVM's wheel; `npm run compare` builds the tools and starts it.
"""

import argparse
import contextlib
import difflib
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tvm
from tvm import relax

DIFFERENT = "DIFFERENT"
CORRECTED = "noted as TVM's fault"
# Our kernels for these give TVM's values in another way.
OWN_KERNELS = ["relax.vision.non_max_suppression"]


class Program(NamedTuple):
    seed: int
    sizes: dict
    text: str


class Refused(Exception):
    pass


def generate(tools, first, count):
    command = [tools / "relax-random", str(first), str(count)]
    for piece in subprocess.check_output(command, text=True).split("#### ")[1:]:
        heading, text = piece.split("\n", 1)
        seed, *sizes = heading.split()
        pairs = (size.split("=") for size in sizes)
        yield Program(int(seed), {name: int(value) for name, value in pairs}, text)


def relax_opt(tools, program, *flags):
    done = subprocess.run(
        [tools / "relax-opt", *flags], input=program.text, text=True, capture_output=True
    )
    if done.returncode == 1:
        raise Refused(re.search(r"error: .*", done.stderr)[0])
    if done.returncode != 0:
        sys.exit(f"relax-opt {' '.join(flags)} crashed on seed {program.seed}:\n{program.text}")
    return done.stdout


def is_wrong_in_tvm(tools, program, passes="LegalizeOps()"):
    """By our own note, which `npm run compare -- operators` checks."""
    command = [tools / "relax-opt", "--passes", passes]
    done = subprocess.run(command, input=program.text, text=True, capture_output=True)
    return "note: TVM 0.25 differs" in done.stderr


def compare(ours, theirs, difference):
    """The outcome, and its details. `ours` and `theirs` are functions that may fail."""
    try:
        expected = theirs()
    except Exception as error:
        try:
            ours()
        except Refused:
            return "both refuse", ""
        return "only TVM refuses", str(error).strip().splitlines()[-1][:200]
    try:
        details = difference(ours(), expected)
    except Refused as error:
        return ("not supported" if "not supported" in str(error) else DIFFERENT), str(error)
    return (DIFFERENT if details else "same"), details


def text_difference(ours, theirs):
    lines = [text.strip().splitlines() for text in (theirs, ours)]
    return "\n".join(difflib.unified_diff(*lines, "TVM", "ours", n=0, lineterm=""))


def inputs_of(function, program):
    """What `relax-opt --run --seed` makes up; see core/interp/random_inputs.cpp."""
    engine = np.random.RandomState(program.seed)
    for param in function.params:
        dtype = str(param.struct_info.dtype)
        shape = [program.sizes.get(str(size)) or int(size) for size in param.struct_info.shape]
        draws = engine.randint(0, 2**32, size=shape, dtype=np.uint32)
        if "float" in dtype:
            values = draws / 2**31 - 1
        else:
            values = draws >> (31 if dtype == "bool" else 30)
        yield tvm.runtime.tensor(np.array(values).astype(dtype))


def flatten(value):
    if hasattr(value, "numpy"):
        return [value.numpy()]
    return [array for field in value for array in flatten(field)]


def values_from_tvm(module, program):
    machine = relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())
    return flatten(machine["main"](*inputs_of(module["main"], program)))


def values_from_us(tools, program):
    flags = ["--run", "--seed", str(program.seed)]
    flags += [f"--sizes={name}={size}" for name, size in program.sizes.items()]
    arrays = []
    for piece in re.split(r"^result\S*: ", relax_opt(tools, program, *flags), flags=re.M)[1:]:
        heading, text = piece.split("\n", 1)
        sizes, dtype = re.fullmatch(r'R.Tensor\(\((.*)\), .*"(\w+)"\)', heading).groups()
        text = text.lower().replace("nan", "NaN").replace("inf", "Infinity")
        shape = [int(size) for size in re.findall(r"\d+", sizes)]
        arrays.append(np.array(json.loads(text), dtype).reshape(shape))
    return arrays


def value_difference(ours, theirs, program):
    # LLVM may fuse a multiplication and an addition, and has its own exp, tanh and erf.
    tolerance = 2e-2 if "float16" in program.text else 1e-4
    if len(ours) != len(theirs):
        return f"{len(ours)} outputs, but TVM has {len(theirs)}"
    for index, (a, b) in enumerate(zip(ours, theirs, strict=True)):
        if (a.shape, a.dtype) != (b.shape, b.dtype):
            return f"output {index} is {a.shape} {a.dtype}, but TVM's is {b.shape} {b.dtype}"
        is_float = a.dtype.kind == "f"
        close = np.isclose(a, b, tolerance, tolerance, equal_nan=True) if is_float else a == b
        if not np.all(close):
            return f"output {index} has {a[~close][:4]} where TVM has {b[~close][:4]}"
    return ""


def check(tools, program, with_values):
    """Yields each stage with its outcome, and stops at a stage that TVM refuses."""
    if is_wrong_in_tvm(tools, program, ""):
        yield "printed", (CORRECTED, "")
        return
    modules = []

    def script_of(module):
        modules.append(module)
        return module.script()

    yield (
        "printed",
        compare(
            lambda: relax_opt(tools, program),
            lambda: script_of(tvm.script.from_source(program.text)),
            text_difference,
        ),
    )
    if len(modules) < 1:
        return
    if is_wrong_in_tvm(tools, program):
        yield "legalized", (CORRECTED, "")
        return
    yield (
        "legalized",
        compare(
            lambda: relax_opt(tools, program, "--passes", f"LegalizeOps(skip_ops={OWN_KERNELS})"),
            lambda: script_of(relax.transform.LegalizeOps(skip_ops=OWN_KERNELS)(modules[0])),
            text_difference,
        ),
    )
    if len(modules) < 2 or not with_values:
        return
    yield (
        "values",
        compare(
            lambda: values_from_us(tools, program),
            lambda: values_from_tvm(modules[0], program),
            lambda ours, theirs: value_difference(ours, theirs, program),
        ),
    )


def main():
    parser = argparse.ArgumentParser(prog="npm run compare --", description=__doc__)
    parser.add_argument("--tools", type=Path, default=Path("build/native"), help="their folder")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=2000, help="how many programs")
    parser.add_argument("--no-values", action="store_true", help="compare only the texts")
    options = parser.parse_args()

    tally = {stage: Counter() for stage in ("printed", "legalized", "values")}
    with contextlib.suppress(KeyboardInterrupt):
        for program in generate(options.tools, options.first, options.count):
            outcomes = list(check(options.tools, program, not options.no_values))
            for stage, (outcome, details) in outcomes:
                tally[stage][outcome] += 1
                if details:
                    print(f"== seed {program.seed}, {stage}: {outcome}")
                    print(f"{program.text}{details}\n", flush=True)
    for stage, outcomes in tally.items():
        print(f"{stage}:", ", ".join(f"{n} {name}" for name, n in outcomes.most_common()) or "none")
    return 1 if any(outcomes[DIFFERENT] for outcomes in tally.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
