"""What --status says of the queue, the disk and the cards. tests/pages/ has a browser read it."""

import json
import os
import re
import time

import pytest
from harness import BUILD, ENDLESS, wait_until

NVML = {"LD_LIBRARY_PATH": BUILD / "tests/nvidia", "DEVICE_IDS": 1}
ON_A_CARD = [86243, "--engine", "fft", "--polite", 1]


def job_with(folder, key):
    def found():
        jobs = [worker["job"] for worker in folder.busy_workers()]
        return jobs[0] if jobs and jobs[0][key] else None

    return wait_until(found, 120)


def test_the_queue_is_listed_with_its_times_and_its_mistakes(folder):
    folder.queue(f"Test={ENDLESS}", "Test=15", "PRP=1,2,2976221,-1", "Test=1398269")
    assert [job["finish_time"] for job in folder.status()["queue"]["listed"]] == [None] * 3
    folder.start("--daemon", "--engine", "gmp", "-c", 20)
    wait_until(lambda: folder.busy_workers() and len(folder.checkpoints(ENDLESS)) > 1)
    status = folder.status()
    listed = status["queue"]["listed"]
    assert [(job["line"], job["test"], job["state"]) for job in listed] == [
        (1, "LL", "running"),
        (3, "PRP", "waiting"),
        (4, "LL", "waiting"),
    ]
    first, second, third = (job["finish_time"] - status["time"] for job in listed)
    assert first == pytest.approx(status["workers"][0]["job"]["eta_seconds"], abs=2)
    assert (second - first) / first == pytest.approx((2976221 / ENDLESS) ** 2, rel=0.1)
    assert third == pytest.approx(status["queue"]["drain_seconds"], abs=2)
    assert status["disk"]["job_bytes"] > ENDLESS / 8 and status["disk"]["free_bytes"] > 0
    text = folder.run("--status").stdout
    assert "Unusable: worktodo.txt:2: exponent 15 is not prime" in text
    assert text.count(", ends 2") == 3


def test_nvml_gives_temperature_power_and_energy(folder):
    start = time.monotonic()
    process = folder.start(*ON_A_CARD, **NVML)
    wait_until(lambda: job_with(folder, "joules")["joules"] > 300)
    job = job_with(folder, "joules")
    assert (job["celsius"], job["watts"]) == (71, 312.5)
    assert job["joules"] < 312.5 * (time.monotonic() - start)
    assert re.search(r"card: 71 °C, 312 W, 0.0\d\d kWh for this job", folder.run("--status").stdout)
    process.terminate()
    assert process.wait(5) == 0

    folder.start(86243, "--engine", "gmp")
    resumed = job_with(folder, "iteration")
    assert resumed["joules"] >= job["joules"] and resumed["watts"] is None


def test_a_benchmark_gives_the_energy_of_an_iteration(folder):
    arguments = ["--benchmark", 86243, "--engine", "fft", "--json"]
    [row] = json.loads(folder.run(*arguments, **NVML).stdout)
    assert row["joules"] == pytest.approx(312.5 * row["microseconds"] * 1e-6)


@pytest.mark.parametrize("power", ["power1_average", "power1_input"])
def test_hwmon_gives_them_too(folder, tmp_path, power):
    sensors = tmp_path / "sys/bus/pci/devices/0000:a0:00.0/hwmon/hwmon3"
    sensors.mkdir(parents=True)
    (sensors / "temp1_input").write_text("64500\n")
    (sensors / power).write_text("180000000\n")
    folder.start(*ON_A_CARD, DEVICE_IDS=1, DISK_SYSTEM=tmp_path)
    job = job_with(folder, "watts")
    assert (job["celsius"], job["watts"]) == (64.5, 180)


def test_the_page_has_no_half_characters_and_only_the_latest_results(folder):
    rows = [{"exponent": p, "worktype": "x" + "é" * 9, "status": "xé"} for p in range(30000)]
    folder.queue(*map(json.dumps, rows), name="results.txt")
    page = folder.run("--status", "--html", "--computer", "x" + "é" * 200).stdout
    assert page.encode()  # which fails on bytes that were not UTF-8
    assert re.findall(r" M(\d+)<", page) == [str(p) for p in range(29999, 19999, -1)]


def test_a_daemon_keeps_both_files_fresh(folder):
    (folder / "cllucas.cfg").write_text('status_folder = "www"; status_seconds = 1;')
    daemon = folder.start("--daemon")
    page, metrics = folder / "www/status.html", folder / "www/cllucas.prom"
    wait_until(lambda: metrics.exists() and "cllucas_daemon_running 1" in metrics.read_text())
    folder.queue("Test=2207")
    wait_until(lambda: "63568B25888D993A" in page.read_text())
    daemon.terminate()
    assert daemon.wait(2) == 0
    assert "cllucas_daemon_running 0" in metrics.read_text()


def test_status_files_that_cannot_be_written_stop_no_work(folder):
    (folder / "www").touch()
    folder.queue("Test=127")
    daemon = folder.start("--daemon", "--status-folder", "www", "--status-seconds", 1)
    wait_until(lambda: folder.results() and "will be out of date" in daemon.said())


def test_the_history_stays_bounded(folder):
    (folder / ".cllucas").mkdir()
    own = folder / f".cllucas/{os.uname().nodename}.0.history"
    own.write_text((json.dumps({"time": int(time.time()), "errors": 0}) + "\n") * 40000)
    outdated = folder / ".cllucas/gone.0.history"
    outdated.touch()
    os.utime(outdated, (1e9, 1e9))
    older = own.with_name(own.name + ".old")
    older.write_text("replaced\n")
    folder.queue(f"Test={ENDLESS}")
    folder.start("--engine", "gmp", "--status-seconds", 1)
    wait_until(lambda: "replaced" not in older.read_text() and own.exists() and own.read_text())
    assert json.loads(own.read_text().splitlines()[0])["iteration_seconds"] > 0
    assert not outdated.exists()


def test_a_single_command_leaves_no_history(folder):
    folder.run(44491, "--engine", "gmp", "--status-seconds", 1)
    assert folder.names() == ["results.txt"]
