"""Checks and timings cover every device that -d names."""

import json
import re

import pytest

# A report times the memory, which is quick if there is little of it.
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread", "DEVICE_MEMORY": 2**25}
CHECKS = {
    "self-test": ["--self-test=128", "--engine", "fft"],
    "memtest": ["--memtest=1"],
    "fft-test": ["--fft-test", 64],
    "benchmark": ["--benchmark", 2207, "--engine", "fft"],
    "report": ["--report", 2207, "--engine", "fft"],
}


def verdicts(text):
    return re.findall(r"Device (\d) \(.*\): (passed|FAILED|not checked)", text)


@pytest.mark.slow
@pytest.mark.parametrize("check", CHECKS)
def test_each_device_is_tried(folder, check):
    said = folder.run(*CHECKS[check], "-d", "all", **TWO_DEVICES).stdout
    assert verdicts(said) == [("0", "passed"), ("1", "passed")]
    assert len(re.findall(r"(?:test|Benchmark) of |\nDevice: ", said)) == 2


@pytest.mark.parametrize("check", ["self-test", "memtest", "benchmark"])
@pytest.mark.parametrize("broken", [0, 1])
def test_one_bad_device_fails_the_whole(folder, check, broken):
    done = folder.run(*CHECKS[check], "-d", "0,1", status=1, DEVICE_BROKEN=broken, **TWO_DEVICES)
    assert dict(verdicts(done.stdout)) == {str(broken): "FAILED", str(1 - broken): "passed"}
    assert "1 of 2 devices FAILED" in done.stderr


def test_json_has_the_rows_of_the_devices_that_work(folder):
    command = [*CHECKS["benchmark"], "--json", "-d", "all"]
    done = folder.run(*command, status=1, DEVICE_BROKEN=0, **TWO_DEVICES)
    assert [row["device_id"] for row in json.loads(done.stdout)] == ["1"]
    assert verdicts(done.stderr) == [("0", "FAILED"), ("1", "passed")]


def test_a_hang_passes_no_device_that_was_not_tried(folder):
    command = ["--memtest=1", "-d", "all", "--hang-seconds", 1]
    said = folder.run(*command, status=1, DEVICE_HANG=1, **TWO_DEVICES).stdout
    assert verdicts(said) == [("0", "FAILED"), ("1", "not checked")]
