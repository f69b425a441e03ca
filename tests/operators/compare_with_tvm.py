"""Checks that a call gets the note "TVM 0.25 differs" only where TVM is wrong, and always there.

It runs under a Python that has TVM's wheel; `npm run compare -- operators` starts it. TVM's kernels
run in our interpreter, which sees a read out of bounds.
"""

import multiprocessing
import re
import subprocess
import sys
from collections import Counter

import tvm
from main import chosen_trials, parse_options
from program import Wrong
from tvm import relax


def lowered_by_tvm(trial):
    module = tvm.script.from_source(trial.module)
    inferred = module.script()

    def gradient(name, wanted):
        params = {param.name_hint: param for param in module[name].params}
        return relax.transform.Gradient(name, wanted and [params[each] for each in wanted])

    for line in trial.passes.strip().splitlines():
        module = eval(line, {**vars(relax.transform), "Gradient": gradient})(module)
    return inferred, module.script(), module.script(show_meta=True)


def tvm_answer(trial):
    """From a process of its own, since some calls abort. None where TVM refuses."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def work():
        try:
            sender.send(lowered_by_tvm(trial))
        except Exception:
            sender.send(None)

    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        process.join()


def fault_in(answer, trial, tool):
    inferred, _, runnable = answer
    try:
        trial.judge(trial.program.run(tool, runnable, "", trial.entry)[0])
        if trial.entry == "main":
            trial.judge_types(inferred)
    except Wrong as wrong:
        return str(wrong)
    return None


def outcome_of(trial, tool):
    """Those in capitals are failures."""
    command = [tool, "--passes", trial.passes]
    ours = subprocess.run(command, input=trial.module, text=True, capture_output=True, check=False)
    note = "; ".join(re.findall(r"TVM 0.25 differs: (.*)", ours.stderr))
    answer = tvm_answer(trial)
    if not answer:
        return ("TVM refuses, with a note" if note else "TVM refuses"), note
    if ours.stdout.strip() == answer[1].strip() and not note:
        return "same text", ""
    fault = fault_in(answer, trial, tool)
    if fault and "not supported" in fault:
        return "TVM's text does not run here", fault
    if fault:
        return ("TVM is wrong, with a note", "") if note else ("NOTE MISSING", fault)
    if not note:
        return "other text, same values", "-"
    if ours.stdout.strip() == answer[1].strip():
        return "FALSE NOTE", note
    return "TVM is right on these inputs, with a note", note


def main():
    options = parse_options(__doc__)
    tally = Counter()
    for kind, name, seed in chosen_trials(options):
        trial = kind(name, seed)
        outcome, details = outcome_of(trial, options.tool)
        tally[outcome] += 1
        if details:
            print(f"== R.{name}, {kind.__name__.lower()}, seed {seed}: {outcome}: {details}")
            print(trial.module, flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in tally.most_common()))
    return 1 if any(outcome.isupper() for outcome in tally) else 0


if __name__ == "__main__":
    sys.exit(main())
