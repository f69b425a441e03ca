"""Writes a case as a module, runs that with relax-opt, and reads what comes out."""

import json
import re
import subprocess
from itertools import chain
from types import SimpleNamespace

import numpy as np
from case import Const, Shape, Size, Written


class Wrong(Exception):
    pass


class Program:
    """With `symbolic`, equal sizes share a symbol, and some stay literals."""

    def __init__(self, name, case, draw, symbolic):
        self.case = case
        self.names = {id(array): f"x{n}" for n, array in enumerate(case.parameters)}
        sizes = {size for array in case.parameters for size in array.shape}
        # A 1 that is broadcast against another operand has to be a literal.
        is_alone = len(case.args) == len(case.parameters) == 1
        literal = {0, *case.literal_sizes, *([] if is_alone else [1])}
        free = sorted(sizes - literal) if symbolic else []
        self.sizes = {f"n{size}": size for size in free if draw.chance(0.75)}
        arguments = [*map(self.spell, case.args)]
        arguments += [f"{key}={value!r}" for key, value in case.attrs.items()]
        self.call = f"R.{name}({', '.join(arguments)})"

    def size(self, size):
        return f"n{size}" if f"n{size}" in self.sizes else str(size)

    def spell(self, arg):
        if isinstance(arg, np.ndarray):
            return self.names[id(arg)]
        if isinstance(arg, Const):
            return f'R.const({arg.array.tolist()}, "{arg.array.dtype}")'
        if isinstance(arg, Shape):
            return f"R.shape([{', '.join(map(self.size, arg.sizes))}])"
        if isinstance(arg, Size):
            return f"R.prim_value({self.size(arg.size)} + {arg.offset})"
        if isinstance(arg, Written):
            return arg.text.format(*self.names.values())
        return f"[{', '.join(map(self.spell, arg))}]" if isinstance(arg, list) else repr(arg)

    def module(self, *lines):
        """`lines` may go on from the call's result, `y`, and bind `y` again."""

        def parameter(array):
            sizes = "".join(f"{self.size(size)}, " for size in array.shape)
            sizes = re.sub(r"n\d+", r'"\g<0>"', sizes)
            return f'{self.names[id(array)]}: R.Tensor(({sizes}), "{array.dtype}")'

        body = [f"{symbol} = T.int64()" for symbol in self.sizes]
        body += ["with R.dataflow():"]
        body += [f"    {line}" for line in (f"y = {self.call}", *lines, "R.output(y)")]
        heading = f"def main({', '.join(map(parameter, self.case.parameters))}):"
        function = ["@R.function", heading, *(f"    {line}" for line in (*body, "return y"))]
        return "@I.ir_module\nclass Module:\n" + "".join(f"    {line}\n" for line in function)

    def run(self, tool, module, passes, entry="main"):
        """The results as a flat list, and what was said on the way."""
        command = [tool, "--passes", passes, "--run", "--entry", entry]
        command += [f"--sizes={symbol}={size}" for symbol, size in self.sizes.items()]
        for array in self.case.parameters:
            if array.size > 0:
                values = ",".join(map(str, array.ravel().tolist()))
                command.append(f"--values={self.names[id(array)]}={values}")
        done = subprocess.run(command, input=module, text=True, capture_output=True, check=False)
        if done.returncode != 0 or ": warning: " in done.stderr:
            complaint = re.findall(r"(?:error|warning): .*", done.stderr) or done.stderr[-400:]
            raise Wrong(f"exit status {done.returncode}: {complaint}")
        return read_results(done.stdout), done.stderr + done.stdout

    def inferred_types(self, printed):
        """The shape and dtype of each result, from a module's text; None for what is not known."""
        found = re.search(r"def main\(.*\) -> (.*):\n", printed)
        if not found:
            raise Wrong("main is printed without the type of its result")
        if not found[1].startswith(("R.Tensor", "R.Tuple")):
            return None

        def tensor(shape=None, dtype=None, ndim=None):
            if shape is not None:
                shape = tuple(eval(str(size), names) for size in shape)
            return [(shape if ndim is None else (None,) * ndim, dtype)]

        def choose(condition, then_value, else_value):
            return then_value if condition else else_value

        names = {
            "R": SimpleNamespace(Tensor=tensor, Tuple=lambda *fields: [*chain(*fields)]),
            "T": SimpleNamespace(min=min, max=max, int64=int, if_then_else=choose),
            **self.sizes,
        }
        return eval(found[1], names)


def read_results(text):
    results = []
    for piece in re.split(r"^result\S*: ", text, flags=re.MULTILINE)[1:]:
        piece = piece.replace("True", "1").replace("False", "0")
        tensor = re.match(r'R.Tensor\(\((.*)\), .*"(\w+)"\)\n', piece)
        if not tensor:
            results.append(np.array(json.loads(piece.strip().strip("R.shape()")), "int64"))
            continue
        values = json.loads(piece[tensor.end() :].replace("nan", "NaN").replace("inf", "Infinity"))
        shape = [int(size) for size in re.findall(r"\d+", tensor[1])]
        results.append(np.array(values, tensor[2]).reshape(shape))
    return results
