#!/usr/bin/env python3
"""The CPU time that a job costs, by the length of its queue: queue_cost.py [PROGRAM]

Tiny jobs run until one of the many lines stops the program. Two runs with different numbers of them
leave out the cost of starting."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = sys.argv[1] if len(sys.argv) > 1 else "build/cllucas"
FEW, MANY = 10, 110


def cpu_seconds(jobs, before, after):
    tiny = [f"Test={n:031X}B,11" for n in range(jobs)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "worktodo.txt").write_text("\n".join([*before, *tiny, *after, ""]))
        start = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [PROGRAM, "--dir", folder, "--engine", "gmp", "--iterations", "10"]
        subprocess.run(command, capture_output=True, check=True)
        end = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert len(Path(folder, "results.txt").read_text().splitlines()) == jobs
    return end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime


print("| Lines | Jobs that wait, ms | Unusable lines ahead, ms |\n|---|---|---|")
for count in (100, 10_000, 100_000):
    waiting = [f"Test={n:031X}A,86243,75,1" for n in range(count)]
    unusable = [f"Pplus1={n:031X}A,1,2,86243,-1,1000,0,1" for n in range(count)]
    costs = [
        (cpu_seconds(MANY, *lines) - cpu_seconds(FEW, *lines)) / (MANY - FEW)
        for lines in (([], waiting), (unusable, []))
    ]
    print(f"| {count} | {costs[0] * 1e3:.1f} | {costs[1] * 1e3:.1f} |")
