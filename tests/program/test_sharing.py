"""Sharing a card with its owner, and renting one by the hour."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from harness import BUILD, ENDLESS, wait_until

SENSORS = {"DEVICE_IDS": 1, "LD_LIBRARY_PATH": BUILD / "tests/nvidia"}
ONE_CORE = {"POCL_MAX_PTHREAD_COUNT": 1}
LONG_JOBS = {
    "LL": ["-e", 86243, "--engine", "fft"],
    "TF": ["-e", 66362159, "--trial-factor", "63-64", "--engine", "ntt"],
}


def share_of_a_core(process):
    """The device is a core here. A busy machine can only make this smaller."""

    def seconds():
        fields = Path(f"/proc/{process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    used, start = seconds(), time.monotonic()
    time.sleep(1.5)
    return (seconds() - used) / (time.monotonic() - start)


@pytest.mark.parametrize("job", LONG_JOBS)
def test_a_duty_leaves_the_device_idle(folder, job):
    (folder / "cllucas.cfg").write_text("duty = 10;")
    process = folder.start(*LONG_JOBS[job], **ONE_CORE)
    wait_until(lambda: any((w["job"] or {}).get("iteration") for w in folder.status()["workers"]))
    assert 0 < share_of_a_core(process) < 0.3
    process.terminate()
    assert process.wait(20) == 0


def test_a_duty_changes_no_result(folder):
    assert "M( 2203 )P" in folder.run("-e", 2203, "--engine", "fft", "--duty", 50).stdout


def test_a_hot_card_rests_until_it_has_cooled(folder, tmp_path):
    sensor = tmp_path / "celsius"
    sensor.write_text("40")
    command = [*LONG_JOBS["LL"], "--max-temperature", 80]
    process = folder.start(*command, NVML_CELSIUS=sensor, **SENSORS, **ONE_CORE)
    wait_until(folder.busy_workers, 120)
    sensor.write_text("85")
    wait_until(lambda: "is at 85 °C" in process.said())
    assert share_of_a_core(process) < 0.15
    sensor.write_text("40")
    wait_until(lambda: share_of_a_core(process) > 0.2)


@pytest.mark.parametrize("command", [["-e", 86243], ["--daemon"], ["--stress", "1m"]])
def test_a_card_with_no_temperature_refuses_a_limit(folder, command):
    assert "gives no temperature" in folder.run(*command, "--max-temperature", 70, status=2).stderr


def states(folder):
    return folder.run("--status").stdout


def check_a_pause_for_a_program(folder, command, start_game):
    folder.queue(f"Test={ENDLESS}")
    (folder / "cllucas.cfg").write_text(
        f'engine = "gmp"; pause_while = ["absent", "C:\\Games\\{start_game.name.upper()}.EXE"];'
    )
    process = folder.start(*command)
    wait_until(folder.busy_workers)
    game = start_game()
    wait_until(lambda: f"paused while {start_game.name.upper()} runs" in states(folder))
    wait_until(lambda: folder.checkpoints(ENDLESS) and not folder.busy_workers())
    assert folder.status()["paused"] == [0]
    game.kill()
    wait_until(folder.busy_workers)
    assert folder.status()["paused"] == [] and process.poll() is None


@pytest.mark.parametrize("command", [["--daemon"], ["-e", ENDLESS]])
def test_it_saves_and_pauses_while_a_program_runs(folder, tmp_path, command):
    def start_game():
        game = shutil.copy(shutil.which("sleep"), tmp_path / start_game.name)
        folder.started.append(subprocess.Popen([game, "100"]))
        return folder.started[-1]

    start_game.name = f"a game with a long name {os.getpid()}"
    check_a_pause_for_a_program(folder, command, start_game)


def test_it_does_not_pause_for_itself(folder):
    assert "itself" in folder.run("-e", 9689, "--pause-while", "x, cllucas.exe", status=2).stderr


def test_a_pause_for_a_time_outlasts_a_restart_and_ends_by_itself(folder):
    folder.queue("Test=2203")
    folder.run("--pause", "--for", "1h 30min")
    assert folder.status()["paused_until"] == [pytest.approx(time.time() + 5400, abs=60)]
    assert "paused until 2" in states(folder)
    start = time.monotonic()
    folder.run("--pause", "--for", "2s")
    folder.run()
    assert time.monotonic() - start >= 2 and folder.exponents() == [2203]
    assert folder.status()["paused"] == []


def test_one_worker_can_have_a_longer_pause_than_the_rest(folder):
    folder.run("--pause", "--for", "1h")
    folder.run("--pause", 0)
    assert folder.status()["paused_until"] == [None]


@pytest.mark.parametrize("command", [["--daemon"], ["-e", ENDLESS]])
def test_a_time_limit_saves_and_exits(folder, command):
    folder.queue(f"Test={ENDLESS}")
    done = folder.run(*command, "--engine", "gmp", "--time-limit", "3s", timeout=30)
    assert "time limit" in done.stderr and folder.checkpoints(ENDLESS)


def test_finish_ends_the_running_job_through_a_pause_and_takes_no_more(folder):
    folder.queue("Test=44497", "Test=2203")
    daemon = folder.start("--daemon", "--engine", "gmp")
    wait_until(folder.busy_workers)
    assert "LL M44497" in folder.run("--finish").stdout
    folder.run("--pause")
    folder.run("--resume")
    assert daemon.wait(100) == 0
    assert folder.exponents() == [44497] and folder.lines() == ["Test=2203"]
    folder.run()
    assert folder.exponents() == [44497, 2203]


def test_finish_ends_an_idle_daemon_and_needs_one(folder):
    assert "nothing is running" in folder.run("--finish", status=1).stderr
    daemon = folder.start("--daemon", "--engine", "gmp")
    wait_until(lambda: "waiting for work" in daemon.said())
    folder.run("--finish")
    assert daemon.wait(20) == 0


def leave_a_journal(folder, result):
    """As a process does that is killed just as it has its result."""
    p = result["exponent"]
    (folder / f"cllucas-{p}").mkdir()
    journal = {"version": 1, "result": json.dumps(result), "announcement": f"M( {p} )P"}
    journal |= {"results_file": "results.txt", "results_size": 0, "queue_file": "", "copies": 0}
    (folder / f"cllucas-{p}/ll.result").write_text(json.dumps(journal | {"id": "", "factors": ""}))


def test_a_new_prime_is_unmistakable(folder):
    program, calls = folder.recorder()
    leave_a_journal(folder, {"status": "P", "exponent": 150000001, "worktype": "LL"})
    done = folder.run("-e", 150000001, "--notify", program)
    headline = "NEW MERSENNE PRIME: 2^150000001 - 1, which has 45154500 digits, is prime"
    assert done.stdout == "M( 150000001 )P\n" and headline in done.stderr
    wait_until(lambda: len(calls()) == 2)
    assert [call[:2] for call in calls()] == [["result", "M( 150000001 )P"], ["prime", headline]]
    folder.run("-e", "100-200")
    assert headline in states(folder) and headline in folder.run("--status", "--html").stdout
    assert "cllucas_new_primes 1" in folder.run("--status", "--prometheus").stdout


def test_a_known_prime_or_a_cofactor_is_no_news(folder):
    said = folder.run("-e", "2-130").stderr
    said += folder.run("-e", 1063, "--prp", "--factors", "1485761479").stderr
    assert "NEW" not in said and folder.status()["new_primes"] == []
    assert folder.results()[-1]["status"] == "P"
    assert folder.results()[-1]["os"].keys() == {"os", "architecture"}
