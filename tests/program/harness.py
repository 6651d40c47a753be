"""Runs the real program, and knows the right answers from Python's own integers."""

import hashlib
import itertools
import json
import os
import random
import re
import resource
import subprocess
import sys
import time
from functools import cache
from math import isqrt, lcm
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLLUCAS_BUILD", ROOT / "build"))
PROGRAM = BUILD / "cllucas"
SEED = int(os.environ.get("CLLUCAS_TEST_SEED", "1"))

# The long forms of the tests that have one: see scripts/soak.
THOROUGH = bool(os.environ.get("CLLUCAS_TEST_THOROUGH"))
only_thorough = pytest.mark.skipif(not THOROUGH, reason="CLLUCAS_TEST_THOROUGH=1 runs it")

# Long enough on GMP to be caught at work, and never awaited to its end.
ENDLESS = 1257787

OCLGRIND = ["oclgrind", "--data-races", "--build-options", "-cl-opt-disable -Drestrict="]


def seeded_random():
    print(f"repeat with CLLUCAS_TEST_SEED={SEED}")
    return random.Random(SEED)


def fault_steps():
    """The calls at which to strike: every third, or thoroughly each one."""
    return itertools.count(1) if THOROUGH else itertools.count(seeded_random().randint(1, 3), 3)


def reduce(x, p):
    modulus = (1 << p) - 1
    while x > modulus:
        x = (x & modulus) + (x >> p)
    return x % modulus


@cache
def ll_value(p, iterations):
    value = 4
    for _ in range(iterations):
        value = reduce(value * value - 2, p)
    return value


def squared(value, times, p):
    for _ in range(times):
        value = reduce(value * value, p)
    return value


def res64(value):
    return f"{value % 2**64:016x}"


def ll_residue(p):
    return res64(ll_value(p, p - 2))


@cache
def prp_residue(p):
    return res64(pow(3, 2**p - 2, 2**p - 1))


def stage1_value(p, b1):
    return pow(3, 2 * p * lcm(*range(1, b1 + 1)), 2**p - 1)


def packed(value, p):
    return value.to_bytes((p + 7) // 8, "little")


def proof_holds(data):
    *header, body = data.split(b"\n", 5)
    hash_bytes = int(header[2].removeprefix(b"HASHSIZE=")) // 8
    power = int(header[3].removeprefix(b"POWER="))
    form, digits = re.match(rb"NUMBER=\(?(M|F|2\^)(\d+)", header[4]).groups()
    p = 2 ** int(digits) if form == b"F" else int(digits)
    size, modulus = (p + 7) // 8, 2**p + (-1 if form == b"M" else 1)
    last, *middles = (body[i : i + size] for i in range(0, len(body), size))
    a, b, span = 3, int.from_bytes(last, "little"), p
    digest = hashlib.sha3_256(last).digest()
    for middle in middles:
        digest = hashlib.sha3_256(digest + middle).digest()
        h, m = int.from_bytes(digest[:hash_bytes], "little"), int.from_bytes(middle, "little")
        a = pow(a, h, modulus) * m % modulus
        b = pow(m, h, modulus) * pow(b, 1 + span % 2, modulus) % modulus
        span = (span + 1) // 2
    return len(middles) == power and pow(a, 2**span, modulus) == b


def cert_hash(start, squarings, p):
    return hashlib.sha3_256(packed(squared(start, squarings, p), p)).digest()[::-1].hex()


def primes(start, stop):
    return [p for p in range(start | 1, stop, 2) if all(p % d for d in range(3, isqrt(p) + 1))]


def aid(number):
    return f"{number:031X}A"


def wait_until(condition, seconds=60):
    limit = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < limit, "waited in vain"
        time.sleep(0.01)
    return found


def output_under_oclgrind(command):
    """Oclgrind exits 0 whatever it finds, so any complaint counts."""
    done = subprocess.run(OCLGRIND + command, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return done.stdout


def with_shims(settings):
    """The environment, with the shim that each DISK_, DEVICE_ or OBJECTS_ setting calls for."""
    shims = {f"libfaulty_{name.split('_')[0].lower()}.so" for name in settings}
    present = [str(BUILD / "tests" / s) for s in shims if (BUILD / "tests" / s).exists()]
    extra = {name: str(value) for name, value in settings.items()}
    return {**os.environ, **extra, "LD_PRELOAD": ":".join(present)}


def limited(limits):
    """A function that sets these limits of the resource module's in a new process."""

    def apply():
        for which, most in limits.items():
            resource.setrlimit(which, (most, most))

    return apply if limits else None


def age(file):
    """Makes a file look as if it had been saved long ago."""
    os.utime(file, (1e9, 1e9))


class Folder:
    def __init__(self, path):
        self.path = path
        self.started = []
        path.mkdir()

    def __truediv__(self, name):
        return self.path / name

    def command(self, arguments):
        return [PROGRAM, "--dir", self.path, *map(str, arguments)]

    def run(self, *arguments, status=0, limits=None, timeout=200, **settings):
        done = subprocess.run(
            self.command(arguments),
            env=with_shims(settings),
            capture_output=True,
            text=True,
            timeout=timeout,
            check=False,
            errors="surrogateescape",
            preexec_fn=limited(limits),
        )
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        assert status is None or done.returncode == status, done.stderr
        return done

    def start(self, *arguments, limits=None, **settings):
        output = self.path.parent / f"output-{len(self.started)}"
        with output.open("w") as file:
            process = subprocess.Popen(
                self.command(arguments),
                env=with_shims(settings),
                stdout=file,
                stderr=file,
                preexec_fn=limited(limits),  # noqa: PLW1509
            )
        process.said = output.read_text
        self.started.append(process)
        return process

    def is_running(self, process_id):
        return Path(f"/proc/{process_id}").exists()

    def end_processes(self):
        for process in self.started:
            process.kill()
            process.wait()

    def queue(self, *lines, name="worktodo.txt"):
        with (self / name).open("a") as file:
            file.write("".join(f"{line}\n" for line in lines))

    def results(self, name="results.txt"):
        file = self / name
        lines = file.read_text().splitlines() if file.exists() else []
        return [json.loads(line) for line in lines]

    def exponents(self):
        return [result["exponent"] for result in self.results()]

    def lines(self, name="worktodo.txt"):
        return (self / name).read_text().splitlines()

    def names(self):
        """Of all the files below the folder."""
        found = self.path.rglob("*")
        return sorted(str(file.relative_to(self.path)) for file in found if not file.is_dir())

    def recorder(self):
        """A program for --notify, and a function that gives the arguments of its calls so far."""
        program, record = self.path.parent / "my hook; true", self.path.parent / "calls"
        line = f"print(json.dumps(sys.argv[1:]), file=open({str(record)!r}, 'a'))"
        program.write_text(f"#!{sys.executable}\nimport json, sys\n{line}")
        program.chmod(0o755)
        return program, lambda: self.results(record)

    def checkpoints(self, p, pattern="*.ckpt"):
        return sorted((self / f"cllucas-{p}").glob(pattern))

    def status(self, *arguments):
        return json.loads(self.run("--status", "--json", *arguments).stdout)

    def busy_workers(self):
        """Not one that resumes a job and is still preparing its kernels, with no speed yet."""
        workers = [w for w in self.status()["workers"] if w["alive"] and w["job"]]
        return [w for w in workers if w["job"]["iteration"] and w["job"]["iteration_seconds"]]


def version_of(checkpoint):
    return int.from_bytes(checkpoint.read_bytes()[8:12], "little")
