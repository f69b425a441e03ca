"""Runs a script on TVM, and prints its `mod` and the times as `relax-opt SCRIPT --time` does."""

import importlib
import runpy
import sys
import time

# Importing is not timed.
importlib.import_module("tvm.relax.frontend.nn")

start = time.perf_counter()
mod = runpy.run_path(sys.argv[1])["mod"]
made = time.perf_counter()
print(mod.script())
parse, total = ((moment - start) * 1000 for moment in (made, time.perf_counter()))
print(f"parse={parse} passes=0 print={total - parse} total={total}", file=sys.stderr)
