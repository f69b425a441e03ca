"""Compares the interpreter with the CPython that runs this, on the golden and on random programs.

    python3 compare.py path/to/relax-python [--first SEED] [--count N] [--show SEED]

Programs without unknowns must print the same and end the same. Those with unknowns run under
CPython several times, with other outcomes, and each line that we print whole must come in
each of them.
"""

import argparse
import collections
import contextlib
import io
import pathlib
import re
import subprocess
import sys
import types
import warnings

import foreign
from programs import Program

GOLDEN = pathlib.Path(__file__).parent.parent / "core" / "python"
REFUSALS = ("!! not-supported", "!! past-budget")


def on_cpython(code):
    """The lines that it prints, of which the last may name an exception."""
    printed = io.StringIO()
    script = types.ModuleType("__main__")
    with contextlib.redirect_stdout(printed):
        try:
            exec(code, vars(script))
        except Exception as error:
            print("!!", type(error).__name__)
    return printed.getvalue().splitlines()


def on_ours(tool, programs):
    texts = "\f".join(program.text for program in programs)
    output = subprocess.run([tool], input=texts, stdout=subprocess.PIPE, encoding="utf-8").stdout
    results = [result.splitlines() for result in output.split("\f")[:-1]]
    if len(results) < len(programs):
        sys.exit(f"{tool} crashed on seed {programs[len(results)].seed}")
    return results


def difference(program, ours, counts):
    expected = on_cpython(compile(program.text, "program", "exec"))
    is_refused = ours and ours[-1].startswith(REFUSALS)
    counts["refused" if is_refused else "whole"] += 1
    for line, wanted in zip(
        ours[:-1] if is_refused else [*ours, "(end)"], [*expected, "(end)"], strict=False
    ):
        if re.sub(r"^(!! \w+) in line.*", r"\1", line) != wanted:
            return f"we print\n  {line}\nand CPython\n  {wanted}"
    return None


def stale_value(program, ours, counts):
    # After a skipped jump, its function or loop goes on as if it had not been taken.
    lines = [line for line in ours if not (program.has_jumps and line.startswith("inner"))]
    known = [line for line in lines if "?" not in line and not line.startswith(REFUSALS)]
    code = compile(program.text, "program", "exec")
    for share in (0, 1, 0.5, 0.5):
        foreign.start(share, counts["outcomes"] % 4)
        expected = on_cpython(code)
        counts["outcomes"] += 1
        if expected[-1].startswith("!!"):
            counts["raised"] += 1
            continue
        counts["known"] += len(known)
        counts["unknown"] += len(lines) - len(known)
        rest = iter(expected)
        for line in known:
            if line not in rest:
                others = [other for other in expected if other.split()[0] == line.split()[0]]
                theirs = f"and CPython, with {share} of the choices true,\n  {others}"
                return f"we print\n  {line}\n{theirs}"
    return None


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("tool")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--show", type=int, help="print the two programs of a seed")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.show is not None:
        return print(*(Program(options.show, flag).text for flag in (False, True)), sep="\f")

    faults = []
    for path in sorted(GOLDEN.glob("*.py")):
        printed = subprocess.run(
            [sys.executable, "-I", "-X", "utf8", path], stdout=subprocess.PIPE
        ).stdout
        if printed != path.with_suffix(".txt").read_bytes():
            faults.append(f"{path.name}: CPython prints another text")
    counts = collections.Counter()
    seeds = range(options.first, options.first + options.count)
    for has_unknowns, check in [(False, difference), (True, stale_value)]:
        programs = [Program(seed, has_unknowns) for seed in seeds]
        for program, ours in zip(programs, on_ours(options.tool, programs), strict=False):
            if fault := check(program, ours, counts):
                faults.append(f"seed {program.seed}{', with unknowns' * has_unknowns}: {fault}")
    # Else an interpreter that knew nothing would pass.
    if (
        counts["refused"] > counts["whole"] / 20
        or counts["known"] < counts["unknown"] / 2
        or counts["raised"] > counts["outcomes"] / 10
    ):
        faults.append("too little was compared")
    print(*faults, ", ".join(f"{name}: {count}" for name, count in counts.items()), sep="\n")
    sys.exit(f"{len(faults)} differences" if faults else 0)


if __name__ == "__main__":
    main()
