"""ECM: the published vectors, GMP-ECM as a second opinion, planted factors, and kills."""

import re
import shutil
import signal
import subprocess
from math import lcm

import pytest
from harness import (
    ROOT,
    THOROUGH,
    Folder,
    aid,
    fault_steps,
    primes,
    res64,
    seeded_random,
    wait_until,
)

ENGINES = ["gmp", pytest.param("fft", marks=pytest.mark.slow)]
ENGINES += ["ntt"] * THOROUGH

# The line's end, what it finds and in which stage, and the low bits of Montgomery's x after
# stage 1. Beesley found M1123's factor; the others' bounds are the least that their orders allow.
VECTORS = {
    "1061 --b1 1000 --b2 100000 --sigma 7": ([], None, "3022a471e0599b8a"),
    "1087 --b1 419 --b2 0 --sigma 6 --factors 10722169": ([2144921195591], 1, None),
    "1087 --b1 418 --b2 0 --sigma 6 --factors 10722169": ([], None, None),
    "1123 --b1 38917 --b2 535489 --sigma 1459848859275459": (
        [777288435261989969],
        2,
        "123139bc4b3dc1df",
    ),
    "30071 --b1 499 --b2 12269 --sigma 400": ([11548529928959], 2, "bac26d40d410b631"),
}


def ecm(folder, p, b1, b2, *more, **settings):
    return folder.run("-e", p, "--ecm", "--b1", b1, "--b2", b2, *more, **settings)


def exported_x(file):
    return [int(x, 16) for x in re.findall(r" X=0x(\w+);", file.read_text())]


def gmp_ecm(*arguments, number=""):
    """Its exit status says what it has found."""
    command = ["ecm", *map(str, arguments)]
    return subprocess.run(command, input=number, capture_output=True, text=True, check=False).stdout


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("vector", VECTORS)
def test_published_vectors(folder, vector, engine):
    if engine != "gmp" and not THOROUGH and not vector.startswith("1061"):
        pytest.skip("its kernels take long to build; scripts/soak runs it")
    factors, stage, low_bits = VECTORS[vector]
    folder.run("--ecm", "-e", *vector.split(), "--engine", engine, "--export", "x", timeout=3600)
    [result] = folder.results()
    assert result.get("factors", []) == [str(f) for f in factors]
    assert (result["status"], result["worktype"]) == ("F" if factors else "NF", "ECM")
    assert (result.get("stage"), result["curves"], result["error-code"]) == (stage, 1, "00000000")
    assert not factors or str(result["sigma"]) in vector.split()
    assert not low_bits or [res64(x) for x in exported_x(folder / "x")] == [low_bits]
    assert set(folder.names()) <= {"results.txt", "x"}


def test_a_lines_sigma_is_atkin_and_morains(folder):
    folder.queue(f"ECM2={aid(1)},1,2,30071,-1,479,45751,5,11", "ECM=1,2,1061,-1,1000,1000,1,7")
    folder.run("--engine", "gmp", "--export", "x")
    none, found = sorted(folder.results(), key=lambda result: result["exponent"])
    assert {
        "factors": ["11548529928959"],
        "Edwards": {"sigma": 11},
        "stage": 2,
        "curves": 1,
        "aid": aid(1),
    }.items() <= found.items()
    assert (none["Edwards"], "sigma" in found, "b2" in none) == ({}, False, False)
    assert {res64(x) for x in exported_x(folder / "x")} == {"5942a352fd19096c", "2bac910ba6a84d53"}
    assert not THOROUGH or "11548529928959" in gmp_ecm("-resume", folder / "x", 479, 45751)
    assert folder.lines() == []


@pytest.mark.parametrize("engine", ENGINES)
def test_100_random_curves_agree_with_gmp_ecm(folder, engine):
    ecm(folder, 1061, 60, 0, "--engine", engine, "--export", "ours")
    sigmas = re.findall(r"SIGMA=(\d+)", (folder / "ours").read_text())
    for sigma in sigmas:
        gmp_ecm("-sigma", f"0:{sigma}", "-savea", folder / "theirs", 60, 1, number="2^1061-1")
    assert len(set(sigmas)) == folder.results()[0]["curves"] == 100
    assert exported_x(folder / "ours") == exported_x(folder / "theirs")


@pytest.mark.parametrize(
    ("command", "b1", "b2"), [("--ecm --sigma 6", 157, 419), ("--pminus1", 257, 9719)]
)
def test_gmp_ecm_goes_on_from_an_export(folder, command, b1, b2):
    more = ["--factors", 10722169, "--engine", "gmp", "--export", "x"]
    folder.run(1087, *command.split(), "--b1", b1, "--b2", 0, *more)
    assert folder.results()[0]["status"] == "NF"
    assert "found in step 2: 2144921195591" in gmp_ecm("-resume", folder / "x", b1, b2)


FACTOR = 2144921195591  # of M1087
BATCH = 4


def order_after_stage1(sigma, b1, limit):
    """Of Suyama's point modulo FACTOR, in Montgomery's x and z; None if it exceeds the limit."""
    u, v = sigma**2 - 5, 4 * sigma
    quarter = (v - u) ** 3 * (3 * u + v) * pow(16 * u**3 * v, -1, FACTOR)  # (A + 2) / 4

    def twice(a):
        plus, minus = (a[0] + a[1]) ** 2, (a[0] - a[1]) ** 2
        return plus * minus % FACTOR, (plus - minus) * (minus + quarter * (plus - minus)) % FACTOR

    def add(a, b, difference):
        s, t = (a[0] - a[1]) * (b[0] + b[1]), (a[0] + a[1]) * (b[0] - b[1])
        return difference[1] * (s + t) ** 2 % FACTOR, difference[0] * (s - t) ** 2 % FACTOR

    start = (u**3 % FACTOR, v**3 % FACTOR)
    point, after = start, twice(start)
    for bit in f"{lcm(*range(1, b1 + 1)):b}"[1:]:
        between = add(point, after, start)
        point, after = (between, twice(after)) if bit == "1" else (twice(point), between)
    multiple, after = point, twice(point)
    for order in range(1, limit):
        if multiple[1] == 0:
            return order
        multiple, after = after, add(after, point, multiple)
    return None


def plant(rng, edge, place):
    """The first sigma and the bounds of a batch whose only find is in this place, at this edge."""
    large = set(primes(201, 1200))
    while True:
        lucky = rng.randrange(100, 2**53)
        if (q := order_after_stage1(lucky, 200, 1200)) not in large:
            continue
        b1, b2 = (q - 1, q + rng.randrange(3000)) if edge == "first" else (200, q)
        others = [lucky - place + i for i in range(BATCH) if i != place]
        if not any(order_after_stage1(sigma, b1, 3 * b2) for sigma in others):
            return lucky - place, b1, b2


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("edge", ["first", "last"])
def test_a_planted_prime_is_found_in_each_place_of_a_batch(folder, edge, engine):
    rng = seeded_random()
    for place in range(BATCH):
        sigma, b1, b2 = plant(rng, edge, place)
        more = ["--sigma", sigma, "--curves", BATCH, "--factors", 10722169, "--engine", engine]
        ecm(folder, 1087, b1, b2, *more, "--log-file", "log")
        result = folder.results()[-1]
        assert (result["factors"], result["stage"]) == ([str(FACTOR)], 2)
        assert (result["sigma"], result["known-factors"]) == (sigma + place, ["10722169"])
    assert engine == "gmp" or f"{BATCH} curves at once" in (folder / "log").read_text()


@pytest.mark.parametrize("method", ["--ecm --sigma 6 --curves 3", "--pminus1"])
def test_algebraic_factors_are_no_finds(folder, method):
    """1081 is 23 * 47, and M23 and M47 have small factors."""
    command = [1081, *method.split(), "--b1", 300, "--b2", 3000, "--engine", "gmp"]
    folder.run(*command)
    found = [int(f) for f in folder.results()[0].get("factors", [])]
    assert all(pow(2, 1081, f) == 1 and pow(2, 23, f) != 1 != pow(2, 47, f) for f in found)
    folder.run(2 * 1061, *command[1:])
    assert "3" not in folder.results()[1].get("factors", [])


def test_the_next_level_follows_the_results(folder):
    def level():
        process = folder.start(1277, "--ecm", "--engine", "gmp")
        said = wait_until(lambda: re.search(r"ECM on M1277: (.*)\n", process.said()))[1]
        process.send_signal(signal.SIGTERM)
        assert process.wait(10) == 0
        folder.run("--clean", "--yes", 1277)
        return said

    done = '{"status":"NF","exponent":1277,"worktype":"ECM","b1":50000,"b2":5000000,"curves":%d}'
    assert level().startswith("280 curves with B1 = 50000, B2 = 5000000")
    folder.queue(done % 200, name="results.txt")
    assert level().startswith("80 curves with B1 = 50000,")
    folder.queue(done % 80, name="results.txt")
    assert re.match(r"640 curves with B1 = 250000, .* about 30 digits", level())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--b1 1000000001", "from 2 to 1e9"),
        ("--b2 1.1T", "up to 1e12"),
        ("--curves 0", "from 1 to 1000000"),
        ("--curves 1000001", "from 1 to 1000000"),
        ("--sigma 5", "sigma must be"),
        ("--sigma 1e30", "sigma must be"),
        ("--factors 7", "7"),
        ("--iterations 5", "drop --iterations"),
    ],
)
def test_bad_options_are_refused(folder, arguments, cause):
    assert cause in folder.run("-e", 1061, "--ecm", *arguments.split(), status=2).stderr
    assert folder.names() == []


def test_too_little_memory_is_refused_before_any_kernel_is_built(folder, tmp_path):
    command = [6972593, "--ecm", "--device-memory", 0.01]
    said = folder.run(*command, status=1, XDG_CACHE_HOME=tmp_path / "cache").stderr
    assert re.search(r"needs at least [\d.]+ GiB of device memory, and has 0.01", said)
    assert (folder.names(), list(tmp_path.glob("cache/cllucas/*"))) == ([], [])


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["kill", "fail"])
def test_each_curve_counts_once_through_a_kill_or_a_full_disk(tmp_path, fault):
    command = ["--engine", "gmp", "--export", "x", "-c", 2500]
    for step in fault_steps():
        folder = Folder(tmp_path / str(step))
        folder.queue(f"ECM2={aid(1)},1,2,1061,-1,150,3000,3")
        done = folder.run(*command, status=None, DISK_FAULT=f"{fault}:{step}")
        if "shim struck" not in done.stderr:
            break
        folder.run(*command, DISK_QUICK=1)
        assert [result["curves"] for result in folder.results()] == [3], step
        assert len(exported_x(folder / "x")) == len(set(exported_x(folder / "x"))) == 3, step
        assert (folder.lines(), folder.checkpoints(1061)) == ([], []), step
    assert step > 40


@pytest.mark.slow
def test_both_stages_stop_and_resume_on_another_engine(folder):
    command = [1123, "--ecm", "--b1", 38917, "--b2", 535489, "--sigma", 1459848859275458]
    command += ["--curves", 2, "-c", 20000]
    for engine, stage in [("fft", 1), ("gmp", 2), ("fft", 2)]:
        process = folder.start(*command, "--engine", engine)
        wait_until(lambda: f"ECM stage {stage} of" in process.said())  # noqa: B023
        process.send_signal(signal.SIGKILL if engine == "gmp" else signal.SIGTERM)
        assert process.wait(10) == (-signal.SIGKILL if engine == "gmp" else 0)
        assert folder.results() == []
    assert "resuming ECM of M1123" in folder.run(*command, "--engine", "gmp").stderr
    [result] = folder.results()
    assert (result["factors"], result["curves"]) == (["777288435261989969"], 2)
    assert (result["sigma"], result["error-code"]) == (1459848859275459, "00000000")


@pytest.mark.slow
@pytest.mark.parametrize("fault", [{"DEVICE_SKIP": 700}, {"DEVICE_ZERO": 1200}])
def test_a_fault_is_counted_and_loses_no_factor(folder, fault):
    sigma, b1, b2 = plant(seeded_random(), "last", 1)
    more = ["--sigma", sigma, "--curves", BATCH, "--factors", 10722169, "--engine", "fft"]
    ecm(folder, 1087, b1, b2, *more, **fault)
    [result] = folder.results()
    assert result["factors"] == [str(FACTOR)]
    assert result["error-code"] != "00000000"


def test_the_stored_curves_open(folder):
    shutil.copytree(ROOT / "tests/samples/ecm-1", folder.path, dirs_exist_ok=True)
    said = folder.run("--engine", "gmp").stderr
    assert said.count("resuming ECM") == 2
    results = sorted(folder.results(), key=lambda result: result["exponent"])
    assert [result["curves"] for result in results] == [5, 1]
    assert [result.get("factors") for result in results] == [None, ["11548529928959"]]
