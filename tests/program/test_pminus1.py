"""P-1 from the command line: the published vectors, the bounds, and kept results."""

import re
import shutil
import signal
import time

import pytest
from harness import BUILD, ENDLESS, ROOT, THOROUGH, res64, stage1_value, wait_until

METHODS = ["pairing", "polynomial"]

# p, B1, B2, the factors, and the low bits of stage 1's result
VECTORS = [
    (1103, 2, 0, [2207], "312398c257dfe4ff"),
    (1009, 107, 0, [3454817], "83eb3a27884c5aa0"),
    (1009, 106, 0, [], ""),
    (1009, 16, 107, [3454817], ""),
    (1213, 27, 0, [327511], "4a0385b30738fa0a"),
    (1213, 26, 0, [], ""),
    (1051, 242, 0, [3575503], "0d220ddcd6126b65"),
    (1051, 27, 0, [3575503], ""),
    (1091, 53, 0, [87281, 551978359], "b21a8207eae4a95b"),
    (1087, 257, 9719, [10722169], "d3e35adcc43393f1"),
    (67, 8539, 0, [193707721, 761838257287], "0000000000000001"),
    (67, 2677, 0, [193707721], ""),
    (1061, 1000, 20000, [], "c5758646bf30929e"),
    (30071, 109, 8429, [11548529928959], "c2447d672cbf7281"),
    (1170641, 631, 0, [9369059037127016897], "b2c6591848f8f029"),
    (4422989, 73, 2351, [7062329564972166841], "411941042e1bddcc"),
    (51027377, 257, 3931, [77850684812475802805663], ""),
    (74158109, 169, 0, [11211627712734403553], ""),
    (148775509, 97, 0, [7325208099629336281], "f81bb6b92a48af92"),
    (148775509, 47, 97, [7325208099629336281], ""),
]


def factor(folder, p, b1, b2, *more, **settings):
    return folder.run("-e", p, "--pminus1", "--b1", b1, "--b2", b2, *more, **settings)


def is_wanted(p, engine):
    """A device's kernels take long to build, and the large vectors minutes to run."""
    if engine == "gmp":
        return p < (10**7 if THOROUGH else 10**5)
    return p >= 1279 if THOROUGH else (p, engine) == (30071, "fft")


def cases():
    for vector in VECTORS:
        for engine in filter(lambda name: is_wanted(vector[0], name), ["gmp", "fft", "ntt"]):  # noqa: B023
            for method in METHODS if vector[2] else METHODS[:1]:
                name = "-".join(map(str, [*vector[:3], engine, method]))
                marks = [] if engine == "gmp" else [pytest.mark.slow]
                yield pytest.param(*vector, engine, method, id=name, marks=marks)


@pytest.mark.parametrize(("p", "b1", "b2", "factors", "low_bits", "engine", "method"), cases())
def test_published_vectors(folder, p, b1, b2, factors, low_bits, engine, method):
    done = factor(folder, p, b1, b2, "--engine", engine, "--stage2", method, timeout=3600)
    [result] = folder.results()
    assert f"ends with 0x{low_bits}" in done.stderr
    assert result.get("factors", []) == [str(f) for f in factors]
    assert (result["status"], result["worktype"]) == ("F" if factors else "NF", "P-1")
    assert (result["b1"], result.get("b2", 0)) == (b1, 0 if p == 1087 else b2)
    assert result["error-code"] == "00000000"
    assert not b2 or p == 1087 or f"is by {method}" in done.stderr
    assert folder.names() == ["results.txt"]


@pytest.mark.slow
def test_a_hybrid_plan_gives_way_to_one_that_factors(folder):
    plan = ["--plan", "hybrid92-portable", "--log-file", "log"]
    factor(folder, 1279, 10, 0, *plan)
    assert "plan ntt-portable" in (folder / "log").read_text()


def test_lines_for_scripts(folder):
    assert factor(folder, 1091, 53, 0).stdout.startswith(
        "M( 1091 ) P-1, factors 87281,551978359, B1 = 53, n = "
    )
    # A method chosen by measured costs might have too few steps for a line.
    lines = factor(folder, 1061, "1K", "2e5", "-c", 1000, "--stage2", "pairing").stdout.splitlines()
    assert lines[0].startswith("P-1 stage 1, step 1000 of 1482 M( 1061 ), 0x")
    assert lines[1].startswith("P-1 stage 2, step ")
    assert lines[-1].startswith("M( 1061 ) P-1, no factor, B1 = 1000, B2 = 200000, n = ")


def test_lines_of_progress_are_far_apart(folder):
    start = time.monotonic()
    lines = factor(folder, 1277, "1e6", "1e8").stdout.splitlines()
    assert len(lines) <= 1 + (time.monotonic() - start) / 10


@pytest.mark.parametrize("method", METHODS)
def test_factors_that_stage_2_finds_by_the_way_are_parted(folder, method):
    factor(folder, 53, 2, 1000, "--stage2", method)
    assert set(folder.results()[0]["factors"]) <= {"6361", "69431", "20394401"}


NVIDIA, AMD = 0x10DE, 0x1002


@pytest.mark.parametrize(
    ("maker", "display", "share"),
    [
        (NVIDIA, None, 0.5),
        (NVIDIA, 1, 0.5),
        (NVIDIA, 0, 0.9),
        (AMD, None, 0.5),
        (AMD, "connected", 0.5),
        (AMD, "unknown", 0.5),
        (AMD, "disconnected", 0.9),
    ],
)
def test_half_of_a_card_is_left_to_its_desktop(folder, tmp_path, maker, display, share):
    card = {"DEVICE_GPU": "p", "DEVICE_CARD": maker, "DEVICE_IDS": 1, "DEVICE_MEMORY": 2**28}
    card |= {"DISK_SYSTEM": tmp_path, "LD_LIBRARY_PATH": BUILD / "tests/nvidia"}
    if isinstance(display, int):
        card["NVML_DISPLAY"] = display
    elif display:
        for name, status in [("DP-1", "disconnected"), ("HDMI-A-1", display)]:
            socket = tmp_path / f"sys/bus/pci/devices/0000:a0:00.0/drm/card1/card1-{name}"
            socket.mkdir(parents=True)
            (socket / "status").write_text(f"{status}\n")
    said = factor(folder, 136279841, "1M", "30M", status=1, **card).stderr
    assert float(re.search(r"and has ([\d.]+)", said)[1]) == pytest.approx(share / 4)


def test_the_number_itself_is_no_factor(folder):
    factor(folder, 61, 2000, 0)
    factor(folder, 3, 2, 3)
    assert [result["status"] for result in folder.results()] == ["NF", "NF"]


def test_open_bounds_are_chosen_and_printed(folder):
    said = folder.run("-e", 1061, "--pminus1", "--b1", "1e3").stderr
    b2, chance = re.search(
        r"B1 = 1000 and B2 = (\d+): the chance of a factor is (.*?)%", said
    ).groups()
    assert folder.results()[0]["b2"] == int(b2) > 10000
    assert 10 < float(chance) < 60
    folder.run("-e", 1061, "--pminus1", "--b2", 5000)
    assert 100 < folder.results()[1]["b1"] <= 5000


def test_chosen_bounds_outlast_a_restart(folder):
    command = ["-e", ENDLESS, "--pminus1", "--engine", "gmp"]
    folder.run(*command, "--iterations", 3)
    (folder / f"cllucas-{ENDLESS}/pm1.bounds.json").write_text('{"b1": 7777, "b2": 99999}')
    assert "B1 = 7777 and B2 = 99999" in folder.run(*command, "--iterations", 3).stderr
    said = folder.run(*command, "--iterations", 5).stderr
    assert f"resuming P-1 stage 1 of M{ENDLESS} at iteration 3" in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--b1 1000000001", "from 2 to 1e9"),
        ("--b1 1", "from 2 to 1e9"),
        ("--b1 1,000", "such as 500000, 5e5 or 500K"),
        ("--b1 0x10", "whole number"),
        ("--b2 1.1T", "up to 1e12"),
        ("--b2 1e999", "up to 1e12"),
        ("--stage2 quick", "use pairing, polynomial or cheaper"),
        ("--device-memory lots", "a number of GiB"),
        ("--device-memory 0", "a number of GiB"),
        ("--prp", "not with --prp"),
    ],
)
def test_bad_options_are_refused(folder, arguments, cause):
    assert cause in folder.run("-e", 1061, "--pminus1", *arguments.split(), status=2).stderr
    assert folder.names() == []


def test_bounds_need_pminus1(folder):
    assert "go with --pminus1" in folder.run("-e", 1061, "--b1", 10, status=2).stderr
    assert "above 2" in folder.run("-e", 2, "--pminus1", status=2).stderr


def test_too_little_memory_is_refused_before_any_kernel_is_built(folder, tmp_path):
    cache = {"XDG_CACHE_HOME": tmp_path / "cache"}
    (folder / "cllucas.cfg").write_text("device_memory = 0.75;")
    said = factor(folder, 136279841, "1M", "30M", status=1, **cache).stderr
    assert re.search(r"stage 2 .* needs at least [\d.]+ GiB of device memory, and has 0.75", said)
    said = factor(folder, 136279841, "1M", 0, "--device-memory", "0.1GiB", status=1, **cache).stderr
    assert "stage 1 of P-1 on M136279841 needs" in said
    assert not list(tmp_path.glob("cache/cllucas/*"))


@pytest.mark.parametrize("method", METHODS)
def test_stage_2_keeps_within_the_limit(folder, method):
    said = factor(folder, 30071, 109, 8429, "--stage2", method, "--device-memory", 0.00017).stderr
    assert float(re.search(r"stored values in (\d+) kB", said)[1]) <= 0.00017 * 2**30 / 1000
    assert folder.results()[0]["factors"] == ["11548529928959"]


def test_a_kept_stage_1_goes_on_to_higher_bounds(folder):
    factor(folder, 30071, 60, 0, "--keep-stage1")
    said = factor(folder, 30071, 109, 0, "--keep-stage1").stderr
    assert "going on from cllucas-30071/stage1-60.kept" in said
    assert res64(stage1_value(30071, 109)) in said
    said = factor(folder, 30071, 109, 8429).stderr
    assert "stage1-109.kept" in said
    assert "stage 1 of" not in said
    assert [result["status"] for result in folder.results()] == ["NF", "NF", "F"]
    assert folder.names()[:-1] == ["cllucas-30071/stage1-109.kept", "cllucas-30071/stage1-60.kept"]


def test_a_damaged_kept_stage_1_is_set_aside(folder):
    for b1 in (600, 700):
        factor(folder, 1061, b1, 0, "--keep-stage1")
    kept = folder / "cllucas-1061/stage1-700.kept"
    kept.write_bytes(kept.read_bytes()[:-1])
    said = factor(folder, 1061, 1000, 0).stderr
    assert "stage1-700.kept.damaged" in said
    assert "going on from cllucas-1061/stage1-600.kept" in said
    assert "c5758646bf30929e" in said


def test_the_stored_samples_open(folder):
    shutil.copytree(ROOT / "tests/samples/pminus1-1", folder.path, dirs_exist_ok=True)
    said = folder.run().stderr
    assert (said.count("resuming P-1 stage 1"), said.count("resuming P-1 stage 2")) == (2, 2)
    assert all(low_bits in said for low_bits in ["83eb3a27884c5aa0", "c5758646bf30929e"])
    results = sorted(folder.results(), key=lambda result: result["exponent"])
    assert [result["status"] for result in results] == ["F", "NF", "F", "F", "NF", "C"]
    assert {result["error-code"] for result in results} == {"00000000"}
    assert folder.lines() == []


def test_the_sample_of_bounds_2_and_owners_opens(folder):
    shutil.copytree(ROOT / "tests/samples/pminus1-2", folder.path, dirs_exist_ok=True)
    assert "it is unfinished" in folder.run("--clean").stdout
    command = [2207, "--pminus1", "--engine", "gmp", "--b1", 777, "--device-memory", 0.01]
    said = folder.run(*command).stderr
    assert "with B1 = 777 and B2 = 77777" in said and "resuming P-1 stage 1" in said
    assert folder.results()[0]["status"] == "F"


@pytest.mark.parametrize("method", METHODS)
def test_stage_2_shows_progress_stops_and_resumes(folder, method):
    command = ["-e", 44497, "--pminus1", "--b1", 100, "--b2", "1e8", "--stage2", method]
    steps = []
    for _ in range(2):
        process = folder.start(*command, "--device-memory", 0.001)
        [worker] = wait_until(
            lambda: [w for w in folder.busy_workers() if w["job"]["test"] == "P-1 stage 2"]
        )
        assert worker["job"]["eta_seconds"] > 10
        time.sleep(0.2)
        process.send_signal(signal.SIGTERM)
        assert process.wait(10) == 0
        steps += map(int, re.findall(r"at iteration (\d+)", process.said()))
    assert 0 < steps[0] == steps[1] <= steps[2]
    assert folder.results() == []
