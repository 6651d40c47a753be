"""--stress, and the checks' JSON."""

import json
import re

import pytest
from harness import BUILD, only_thorough, wait_until

# The test of memory takes most of what a device has.
SMALL = {"DEVICE_MEMORY": 8 << 20}
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread", **SMALL}
SENSORS = {"DEVICE_IDS": 1, "LD_LIBRARY_PATH": BUILD / "tests/nvidia"}
BRIEF = ["--stress", "1s", 2207, "--engine", "fft"]


def verdicts(text):
    return dict(re.findall(r"Device (\d) \(.*\): (PASS|FAIL|not checked)", text))


def test_every_device_is_loaded_with_each_engine_and_shown(folder):
    done = folder.run("--stress", "1s", 2207, "--json", **TWO_DEVICES, **SENSORS)
    assert verdicts(done.stderr) == {"0": "PASS", "1": "PASS"}
    assert re.search(r"Device 0 +given +fft at 2207 +[\d.]+ us/iter +71 °C +312 W", done.stderr)
    records = json.loads(done.stdout)
    assert [(r["verdict"], r["celsius"]) for r in records] == [("pass", 71), ("pass", None)]
    for record in records:
        assert [row.get("engine") for row in record["rows"]] == ["fft", "ntt", None]
        assert record["rows"][-1]["bytes"] == 6 << 20
    assert folder.names() == []


@only_thorough
def test_it_chooses_loads_for_the_arithmetic_the_cache_and_the_memory(folder):
    [record] = json.loads(folder.run("--stress", "5s", "--json", timeout=600).stdout)
    loads = [row["load"] for row in record["rows"]]
    assert loads == [*2 * ["arithmetic", "cache", "memory"], "memtest"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("SKIP", "round-off|exact check"),
        ("NAN", "NaN|round-off"),
        ("ZERO", "exact check"),
        ("LOSE", "device failed"),
        ("CRASH", "signal"),
        ("HANG", "hangs"),
    ],
)
def test_one_fault_on_one_of_two_devices_fails_that_one_alone(folder, fault, cause):
    settings = {f"DEVICE_{fault}": 40, "DEVICE_SOUND": 0, **TWO_DEVICES}
    patience = ["--hang-seconds", 2] if fault == "HANG" else []
    done = folder.run(*BRIEF, *patience, status=1, **settings)
    assert verdicts(done.stdout) == {"0": "PASS", "1": "FAIL"}
    assert re.search(f"FAIL: .*({cause})", done.stdout)
    assert "1 of 2 devices FAILED" in done.stderr


def test_an_expired_wait_is_no_fault(folder):
    done = folder.run(*BRIEF, "--plan", "fused", DEVICE_STALL=40, **SMALL)
    assert "waited too long" in done.stderr and verdicts(done.stdout) == {"0": "PASS"}


def test_round_off_that_repeats_is_no_fault(folder):
    done = folder.run("--stress", "1s", 2953, "-f", 128, "--engine", "fft", **SMALL)
    assert "repeats exactly" in done.stderr and verdicts(done.stdout) == {"0": "PASS"}


@only_thorough
def test_a_card_that_slows_down_is_named_and_passes(folder):
    done = folder.run("--stress", "20s", 2207, "--engine", "fft", DEVICE_TIRED=6, **SMALL)
    assert re.search(r"slowed down by \d\d%", done.stdout)


def test_one_that_is_stopped_has_not_passed(folder):
    process = folder.start("--stress", "1h", 2207, "--engine", "fft", **SMALL)
    wait_until(lambda: "us/iter" in process.said())
    process.terminate()
    assert process.wait(10) == 1 and verdicts(process.said()) == {"0": "not checked"}


@pytest.mark.parametrize("time", ["10", "0s", "3 weeks", "2y", "-1m", "1e3s", "400d", "h"])
def test_a_time_needs_its_unit(folder, time):
    assert "such as 90s" in folder.run(f"--stress={time}", status=2).stderr


@pytest.mark.parametrize(
    "check",
    [
        ["--self-test=128", "--engine", "fft"],
        ["--memtest=1"],
        ["--report", 2207, "--engine", "fft"],
    ],
)
def test_a_check_gives_json_alone_for_each_device(folder, check):
    done = folder.run(*check, "--json", "-d", "all", status=1, DEVICE_BROKEN=1, **TWO_DEVICES)
    good, bad = json.loads(done.stdout)
    assert (good["verdict"], good["cause"], good["device_id"]) == ("pass", None, "0")
    assert good["rows"] and all(r.get("result") == "pass" or r["errors"] == 0 for r in good["rows"])
    assert bad["verdict"] == "fail" and bad["cause"]


def test_a_hang_still_gives_json(folder):
    done = folder.run("--memtest=1", "--json", "--hang-seconds", 1, status=1, DEVICE_HANG=1)
    [record] = json.loads(done.stdout)
    assert record["verdict"] == "fail" and "hangs" in record["cause"]
