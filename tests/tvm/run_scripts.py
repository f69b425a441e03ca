"""Runs each script that is named, and writes what it prints beside it, as .out and .err.

Importing TVM takes seconds, so each script gets a fork of a process that has done so.
"""

import os
import runpy
import sys

import tvm.relax  # noqa: F401

for script in sys.argv[1:]:
    if os.fork() == 0:
        for descriptor, suffix in [(1, ".out"), (2, ".err")]:
            os.dup2(os.open(script + suffix, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), descriptor)
        runpy.run_path(script, run_name="__main__")
        sys.stdout.flush()
        os._exit(0)
    print(os.wait()[1], flush=True)
