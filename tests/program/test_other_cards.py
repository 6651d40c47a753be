"""Fitting the plan to a card: other drivers, tuning, and the report about it."""

import json
import os
import re
import signal
from pathlib import Path

import pytest
from harness import ll_residue, ll_value, only_thorough, res64, wait_until

FFT = ["--engine", "fft"]
NTT = ["--engine", "ntt"]
GPU = {"POCL_DEVICES": "basic", "DEVICE_GPU": "basic"}


@only_thorough
@pytest.mark.parametrize(("generation", "refusals"), [(75, 0), (90, 1)])
def test_a_driver_that_refuses_large_local_memory_keeps_the_fast_form(
    folder, own_cache, generation, refusals
):
    card = {"DEVICE_NVIDIA": generation, "DEVICE_LOCAL_MEMORY": 2048, **GPU, **own_cache}
    done = folder.run(30011, *NTT, "--iterations", 20, **card)
    assert res64(ll_value(30011, 20)) in done.stdout
    assert done.stderr.count("trying a safer one") == refusals
    assert done.stderr.count("shim saw PTX") == 1 + refusals


def test_a_radeon_goes_by_the_name_on_its_box(folder):
    listed = folder.run("--list-devices", DEVICE_BOARD="Radeon RX 6800 XT", **GPU).stdout
    assert "0: Radeon RX 6800 XT (basic" in listed


@pytest.mark.slow
@pytest.mark.parametrize("first_stall", [0, 1000], ids=["at the start", "later"])
def test_a_card_whose_waits_keep_expiring_settles_and_remembers(folder, own_cache, first_stall):
    def run(p, *arguments):
        card = {"DEVICE_STALL_ALWAYS": first_stall, **GPU, **own_cache}
        done = folder.run(p, *FFT, "-c", 100, "--log-file", f"log{p}", *arguments, **card)
        return done, done.stderr.count("waited too long")

    done, expiries = run(4421)
    assert ll_residue(4421) in done.stdout
    assert expiries == 3
    assert done.stderr.count("gets only plans that never wait") == 1
    assert "another program" not in done.stderr

    done, expiries = run(4441, "--iterations", 1500)
    assert res64(ll_value(4441, 1500)) in done.stdout
    assert expiries == 0
    assert re.findall(r"plan (\w+):", (folder / "log4441").read_text()) == ["portable"]


def test_a_benchmark_counts_bytes_and_passes(folder):
    def benchmark(p, plan):
        return json.loads(folder.run("--benchmark", p, "--plan", plan, "--json").stdout)[0]

    row = benchmark(9697, "portable:16x1:4.2.2x2:2.2.4x2")
    spectrum = row["fft_length"] * 8
    assert row["passes"] == 3
    assert 5 * spectrum < row["bytes"] < 7 * spectrum


@pytest.mark.slow
def test_a_gpu_has_its_memory_timed_once(folder, own_cache):
    def builds():
        done = folder.run(
            9000011,
            *FFT,
            "--plan",
            "portable:1024x1:16.16.4x1:16.4.4x1",
            "-threads",
            32,
            status=2,
            DEVICE_MEMORY=2**26,
            **GPU,
            **own_cache,
        )
        return done.stderr.count("shim saw a build")

    assert [builds(), builds()] == [1, 0]
    (memo,) = (folder / "cache/cllucas").glob("*-memory")
    assert all(int(figure) > 0 for figure in memo.read_text().split())


@pytest.mark.slow
def test_tuning_remembers_its_winner(folder, own_cache):
    tuned = [1279, *FFT, "-threads", 32]
    *table, verdict = folder.run("--tune", *tuned, **own_cache).stdout.splitlines()
    timed = {line.split()[2]: float(line.split()[1]) for line in table[2:]}
    winner = verdict.removeprefix("Remembered ")
    assert len(timed) > 2
    assert timed[winner] == min(timed.values())
    assert winner in folder.run("--benchmark", *tuned, **own_cache).stdout


def helpers_of(process):
    return [
        int(i) for i in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    ]


def test_a_helper_that_dies_fails_only_its_plan(folder, tmp_path):
    process = folder.start(
        "--tune", 1279, *FFT, XDG_CACHE_HOME=tmp_path / "cache", DEVICE_DRIVER="new"
    )
    wait_until(lambda: "shim saw a build" in process.said())
    os.kill(helpers_of(process)[0], signal.SIGKILL)
    assert process.wait(30) == 1
    assert "the helper that tried it was ended by a signal" in process.said()


def test_helpers_end_with_the_program(folder, tmp_path):
    process = folder.start(
        "--tune", 1279, *FFT, XDG_CACHE_HOME=tmp_path / "cache", DEVICE_DRIVER="new"
    )
    wait_until(lambda: "shim saw a build" in process.said())
    status = Path(f"/proc/{helpers_of(process)[0]}/status")
    process.kill()

    def has_ended():
        try:
            return "zombie" in status.read_text()
        except OSError:
            return True

    wait_until(has_ended, 5)


SMALL_MEMORY = {"DEVICE_MEMORY": 2**25, "DEVICE_IDS": 1}


@pytest.mark.slow
def test_a_report_has_plans_and_speeds_and_nothing_personal(folder):
    done = folder.run("--report", 9697, "--user", "ada", **SMALL_MEMORY)
    text = (folder / "cllucas-report-0.txt").read_text()
    assert text == done.stdout
    rows = [line.split() for line in text.splitlines() if " 9697 " in line]
    assert [(row[0], row[-1].split(":")[0]) for row in rows] == [
        ("fft", "portable"),
        ("ntt", "ntt-portable"),
    ]
    assert all(float(row[3]) > 0 for row in rows)
    assert text.endswith("Passed 2, failed 0.\n")
    assert not {"ada", os.uname().nodename, "0000:a0:00.0"} & set(text.replace(",", " ").split())


@pytest.mark.slow
def test_a_report_tells_of_a_failure_without_naming_files(folder, own_cache):
    broken = {"DEVICE_MISCOMPILE": "INLINE double round_word", **SMALL_MEMORY, **own_cache}
    folder.run("--report", 1279, *FFT, status=1, **broken)
    text = (folder / "cllucas-report-0.txt").read_text()
    assert "FAILED, fft at 1279" in text
    assert "(file)" in text
    assert "cache" not in text.split("FAILED")[1]


def test_a_report_that_is_cut_short_says_where(folder):
    folder.run(9697, *FFT, "--iterations", 1)
    folder.run(
        "--report", 9697, *FFT, "--hang-seconds", 2, status=1, DEVICE_HANG=200, **SMALL_MEMORY
    )
    assert (folder / "cllucas-report-0.txt").read_text().endswith("during fft at 9697\n")


@pytest.mark.slow
def test_the_confirming_engine_is_built_while_a_short_test_runs(folder, own_cache):
    arguments = [86243, "--engine", "fft", "--plan", "portable"]
    process = folder.start(*arguments, **GPU, **own_cache)
    wait_until(lambda: "Iteration 10000" in process.said(), 200)
    # On a busy machine the test could end before the helper, and would rightly build for itself.
    process.send_signal(signal.SIGSTOP)
    wait_until(lambda: len(list((folder / "cache/cllucas").glob("*.bin"))) == 2, 200)
    process.send_signal(signal.SIGCONT)
    assert process.wait(200) == 0
    assert "iterations came out the same with --engine ntt" in process.said()
    # A build of the test's own would come after its last iterations.
    before, _, after = process.said().partition("Iteration 80000")
    assert (before.count("shim saw a build"), after.count("shim saw a build")) == (2, 0)
