"""Tests each operator against NumPy, and each gradient against finite differences of NumPy."""

import argparse
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import references  # noqa: F401 - importing it fills `makers`
from case import makers
from checks import Gradient, Values
from program import Wrong

# These call other code, manage memory or have effects; tests/core/run_function_test.cpp runs them.
WITHOUT_VALUES = """
    assert_op print null_value to_vdevice hint_on_device
    call_tir call_tir_inplace call_tir_with_grad call_dps_packed call_pure_packed
    call_inplace_packed call_builtin_with_ctx call_py_func vm.call_tir_dyn
    make_closure invoke_closure invoke_pure_closure
    builtin.alloc_tensor memory.alloc_storage memory.alloc_tensor vm.alloc_storage vm.alloc_tensor
    memory.kill_storage memory.kill_tensor vm.kill_object
"""

# The first is meant to hide a gradient, and the others have no operand to differentiate by.
WITHOUT_SLOPES = ("grad.no_grad", "zeros", "ones")


def operators():
    """Whether each has a gradient, by the manual's table, which is written from the records."""
    table = (Path(__file__).parents[2] / "docs/operators.md").read_text()
    rows = re.findall(r"^\| `R\.(\S+)` \|(?:[^|]*\|){3}([^|]*)\|", table, re.MULTILINE)
    return {name: gradient.strip() == "yes" for name, gradient in rows}


def parse_options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("only", nargs="?", default=".*", help="a pattern for operators' names")
    parser.add_argument("--tool", default="build/native/relax-opt")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=16, help="seeds for each operator")
    return parser.parse_args()


def chosen_trials(options):
    for name, has_gradient in operators().items():
        if name not in makers or not re.fullmatch(options.only, name):
            continue
        kinds = [Values, Gradient] if has_gradient and name not in WITHOUT_SLOPES else [Values]
        for kind in kinds:
            for seed in range(options.first, options.first + options.count):
                yield kind, name, seed


def failure_of(tool, chosen):
    kind, name, seed = chosen
    trial = kind(name, seed)
    try:
        trial.check(tool)
    except Wrong as wrong:
        return f"== R.{name}, {kind.__name__.lower()}, seed {seed}: {wrong}\n{trial.module}"
    return None


def main():
    options = parse_options(__doc__)
    unmatched = operators().keys() ^ {*makers, *WITHOUT_VALUES.split()}
    if unmatched:
        sys.exit(f"docs/operators.md and the references disagree on {', '.join(sorted(unmatched))}")
    trials = list(chosen_trials(options))
    with ProcessPoolExecutor() as pool:
        outcomes = pool.map(partial(failure_of, options.tool), trials, chunksize=16)
        failures = [failure for failure in outcomes if failure]
    print(*failures, f"{len(trials) - len(failures)} of {len(trials)} calls are right", sep="\n")
    return 1 if failures or not trials else 0


if __name__ == "__main__":
    sys.exit(main())
