"""Compares relax-opt with Apache TVM on random modules under random pipelines.

It runs under a Python that has TVM's wheel; `npm run compare -- pipelines` starts it.
"""

import argparse
import multiprocessing
import re
import subprocess
import sys
import textwrap
from collections import Counter
from pathlib import Path

import tvm
from compare_with_tvm import text_difference
from tvm import relax
from tvm.script import relax as R

AGREEING = ("exact", "renamed", "corrected")
COUNTED = (*AGREEING, "DIFFERENT", "REFUSED", "CRASHED")


def generate(tools, first, count):
    command = [tools / "relax-random", str(first), str(count), "pipelines"]
    for piece in subprocess.check_output(command, text=True).split("#### ")[1:]:
        heading, rest = piece.split("\n", 1)
        yield int(heading.split()[0]), *rest.split("---- passes\n")


def run_in_tvm(text, passes):
    module = tvm.script.from_source(text)

    def apply(transform):
        nonlocal module
        module = transform(module)
        if not relax.analysis.check_well_formed(module):
            raise ValueError(f"ill-formed after {transform.info.name}")

    def gradient(name, wanted=None):
        params = {param.name_hint: param for param in module[name].params}
        return relax.transform.Gradient(name, wanted and [params[each] for each in wanted])

    for backend in ("lib", "dsp"):
        tvm.register_global_func(f"relax.ext.{backend}", lambda *_: [], override=True)
    names = {**vars(relax.dpl), **vars(relax.transform), "R": R, "apply": apply}
    names.update(Gradient=gradient, PassContext=tvm.transform.PassContext)
    exec(re.sub(r"(?m)^( *)([A-Z].*)$", r"\1apply(\2)", passes), names)
    return module.script()


def tvm_answer(text, passes):
    """TVM's text and its error, from a process of its own, since some passes abort."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def work():
        try:
            sender.send((run_in_tvm(text, passes), None))
        except Exception as error:
            sender.send((None, str(error).strip().splitlines()[-1][:200]))

    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None, "it crashed"
    finally:
        process.join()


def without_local_names(text):
    """`text` with each function's annotated variables numbered in order."""
    functions = []
    for function in text.split("\n    @"):
        names = dict.fromkeys(re.findall(r"(\w+): [RT]\.", function))
        numbers = {name: f"v{index}" for index, name in enumerate(names)}
        functions.append(
            re.sub(r'(?<![\w."])\w+', lambda m, new=numbers: new.get(m[0], m[0]), function)
        )
    return functions


def judge(tools, text, passes):
    command = [tools / "relax-opt", "--passes", passes]
    ours = subprocess.run(command, input=text, text=True, capture_output=True)
    if ours.returncode not in (0, 1) or "internal error" in ours.stderr:
        return "CRASHED", ours.stderr
    theirs, error = tvm_answer(text, passes)
    if error:
        return ("only TVM fails" if ours.returncode == 0 else "both fail"), error
    if ours.returncode == 1:
        return "REFUSED", re.search(r"error: .*", ours.stderr)[0]
    if ours.stdout.strip() == theirs.strip():
        return "exact", ""
    if "TVM 0.25 differs" in ours.stderr:
        return "corrected", re.search(r"TVM 0.25 differs.*", ours.stderr)[0]
    is_renamed = without_local_names(ours.stdout.strip()) == without_local_names(theirs.strip())
    return ("renamed" if is_renamed else "DIFFERENT"), text_difference(ours.stdout, theirs)


def main():
    parser = argparse.ArgumentParser(prog="npm run compare -- pipelines", description=__doc__)
    parser.add_argument("--tools", type=Path, default=Path("build/native"), help="their folder")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=2000, help="how many programs")
    options = parser.parse_args()

    tally = Counter()
    for seed, text, passes in generate(options.tools, options.first, options.count):
        outcome, details = judge(options.tools, text, passes)
        tally[outcome] += 1
        if outcome != "exact":
            print(
                f"== seed {seed}: {outcome}\n{textwrap.indent(passes, '> ')}{details}", flush=True
            )
    agreeing, counted = (sum(tally[name] for name in names) for names in (AGREEING, COUNTED))
    print(", ".join(f"{count} {name}" for name, count in tally.most_common()))
    print(f"{agreeing} of {counted} agree where TVM's answer is well-formed")
    return 0 if agreeing == counted else 1


if __name__ == "__main__":
    sys.exit(main())
