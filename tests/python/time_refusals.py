"""Prints how long the slowest programs of runaways.txt take to be refused, and the most memory.

    python3 time_refusals.py path/to/relax-python

Each runs in a process of its own, with 400 KB of stack. Times are the processor's.
"""

import os
import pathlib
import subprocess
import sys


def measure(line):
    command = ["sh", "-c", 'ulimit -s 400 && exec "$0"', sys.argv[1]]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdin.write(line.replace("\\n", "\n").encode())
    process.stdin.close()
    end = b""
    while part := process.stdout.read(1 << 16):
        end = (end + part)[-300:]
    usage = os.wait4(process.pid, 0)[2]
    if b"!! past-budget" not in end:
        print(f"NOT REFUSED: {line}\n  {end}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, line


lines = pathlib.Path(__file__).with_name("runaways.txt").read_text("utf-8").splitlines()[1:]
rows = sorted(map(measure, lines), reverse=True)
for seconds, megabytes, line in [*rows[:10], max(rows, key=lambda row: row[1])]:
    print(f"{seconds:5.2f} s {megabytes:5.0f} MB  {line}")
print(f"{len(rows)} programs, median {rows[len(rows) // 2][0]:.2f} s")
