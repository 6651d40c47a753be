#!/usr/bin/env python3
"""Times each feature as a whole command, beside a floor, and ranks them by the gap between the two.

Nothing was tuned to these exponents. Kernels are built first, except where a row says otherwise.
The library has compare_fft.c, and scripts/benchmark.py times iterations beside PRPLL.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

SIZES = {"small": 700001, "large": 113000033}
ROOT = tempfile.TemporaryDirectory()


def new_folder():
    return Path(tempfile.mkdtemp(dir=ROOT.name))


def run(*arguments, folder=None, own_cache=None):
    """Returns the seconds that it took, and its output. A cache of its own begins empty."""
    command = [PROGRAM, "--dir", folder or new_folder(), *map(str, arguments)]
    own = dict.fromkeys(("XDG_CACHE_HOME", "CUDA_CACHE_PATH"), str(own_cache)) if own_cache else {}
    start = time.monotonic()
    done = subprocess.run(
        command, env=os.environ | own, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{shlex.join(map(str, command))} failed:\n{done.stderr}")
    return time.monotonic() - start, done.stdout


def seconds(*arguments, **how):
    return run(*arguments, **how)[0]


def build(*arguments):
    run(*arguments, "--iterations", 1)


@cache
def iteration_seconds(exponent, *options):
    [row] = json.loads(run("--benchmark", exponent, "--json", *options)[1])
    return row["microseconds"] * 1e-6


@cache
def driver_seconds():
    return min(seconds("--list-devices") for _ in range(3))


def cold_and_warm(*command):
    kernels = new_folder()
    return [seconds(*command, own_cache=kernels) for _ in range(2)]


def primes(low, high):
    return [n for n in range(low, high) if all(n % d for d in range(2, int(n**0.5) + 1))]


def start_up(size):
    for engine in ("fft", "ntt"):
        cold, warm = cold_and_warm(SIZES[size], "--engine", engine, "--iterations", 1)
        yield f"{engine}, empty cache", cold, driver_seconds(), "the driver's start"
        yield engine, warm, driver_seconds(), "the driver's start"


def short_jobs(size):
    """Two runs of different lengths leave out the start."""
    exponents = primes(60000, 60200) if size == "small" else primes(400000, 400050)
    for kind, line in (([], "Test={}"), (["--prp"], "PRP=1,2,{},-1")):
        name, first, others = "PRP" if kind else "LL", exponents[0], len(exponents) - 1
        floor = first * iteration_seconds(first, *kind)
        build(first, *kind)
        one = seconds(first, *kind)
        whole = seconds("-e", f"{first}-{exponents[-1]}", *kind)
        yield f"each {name} of a range", (whole - one) / others, floor, "its iterations"
        folder = new_folder()
        (folder / "worktodo.txt").write_text("".join(line.format(p) + "\n" for p in exponents))
        whole = seconds(folder=folder)
        yield f"each {name} of a queue", (whole - one) / others, floor, "its iterations"


def proof(size):
    """time_proof.c does without the test, and so can take any exponent."""
    p, power = {"small": (700001, 6), "large": (5000011, 8)}[size]
    folder, iteration = new_folder(), iteration_seconds(p, "--prp")
    build(p, "--prp")
    taken = seconds(p, "--prp", "--proof-power", power, folder=folder)
    yield "PRP with its proof", taken, p * iteration, "its iterations"
    [file] = folder.glob("proof/*.proof")
    run("--verify", file)
    floor = driver_seconds() + p / 2**power * iteration
    yield "--verify", seconds("--verify", file), floor, "the driver's start and its last squarings"


def pminus1(size):
    """Stage 1 takes 1.44 B1 squarings, and a usual stage 2 about as long."""
    p, b1 = SIZES[size], 100_000
    command = (p, "--pminus1", "--b1", b1, "--b2", 20 * b1)
    run(*command)
    taken = seconds(*command)
    yield "both stages", taken, 2 * 1.44 * b1 * iteration_seconds(p), "its squarings"


def ecm(size):
    """A curve takes about 13 B1 products in stage 1."""
    p, b1, curves = {"small": (200003, 10_000, 200), "large": (9000011, 2000, 4)}[size]
    run(p, "--ecm", "--b1", 20, "--b2", 0, "--curves", curves)
    taken = seconds(p, "--ecm", "--b1", b1, "--b2", 0, "--curves", curves)
    per_bit = iteration_seconds(SIZES["large"]) / SIZES["large"]
    yield "stage 1", taken, 13 * b1 * curves * p * per_bit, "as many bits squared in a long test"


def trial_factoring(size):
    """Each level has twice the candidates of the last, so the difference is free of the start."""
    p, bits = SIZES["large"], {"small": 67, "large": 70}[size]
    run(p, "--trial-factor", "64-65")
    lower, upper = (seconds(p, "--trial-factor", f"{b}-{b + 1}") for b in (bits, bits + 1))
    yield f"{bits + 1} to {bits + 2} bits", upper, 2 * (upper - lower), "the search alone"


def self_test(size):
    if size == "small":
        cold, warm = cold_and_warm("-r")
        yield "-r, empty cache", cold, warm, "the same with its kernels built"


def status(size):
    """A year of tests at the wavefront, or of trial factoring."""
    folder = new_folder()
    run(127, folder=folder)
    [result] = (folder / "results.txt").read_text().splitlines()
    count = {"small": 1000, "large": 200_000}[size]
    lines = (json.dumps(json.loads(result) | {"exponent": n, "status": "C"}) for n in range(count))
    (folder / "results.txt").write_text("".join(f"{line}\n" for line in lines))
    (folder / "worktodo.txt").write_text("".join(f"Test={p}\n" for p in primes(10**8, 10**8 + 999)))
    for options in ([], ["--json"], ["--html"]):
        taken, floor = (seconds("--status", *options, folder=f) for f in (folder, new_folder()))
        yield " ".join(["--status", *options]), taken, floor, "an empty folder"


def without_a_gpu(size):
    """For a machine whose only OpenCL device is its CPU."""
    p, count = SIZES[size], {"small": 5000, "large": 40}[size]
    build(p)
    floor = count * iteration_seconds(p, "--engine", "gmp")
    yield f"{count} iterations", seconds(p, "--iterations", count), floor, "those of GMP"


FEATURES = {
    feature.__name__: feature
    for feature in (
        *(start_up, short_jobs, proof, pminus1, ecm, trial_factoring),
        *(self_test, status, without_a_gpu),
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cllucas", type=Path, default="build/cllucas", help="the program to time")
parser.add_argument("--size", choices=SIZES, help="only this one")
parser.add_argument("--feature", choices=FEATURES, action="append", help="only these")
ARGUMENTS = parser.parse_args()
PROGRAM = ARGUMENTS.cllucas.resolve()

rows = []
for title in ARGUMENTS.feature or FEATURES:
    for which in [ARGUMENTS.size] if ARGUMENTS.size else SIZES:
        for work, found, least, meaning in FEATURES[title](which):
            text = f"{title.replace('_', ' ')} | {which} | {work} | {found:.3g} | {least:.3g}"
            rows.append((found / least, f"| {text} | {meaning} | {found / least:.2f} |"))
            print(rows[-1][1], file=sys.stderr)
print("| Feature | Input | Work | Seconds | Floor | which is | Ratio |\n" + "|---" * 7 + "|")
print(*(text for _, text in sorted(rows, reverse=True)), sep="\n")
