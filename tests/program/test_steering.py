"""--add, --pause, --resume, --reload and --clean."""

import os
import signal

import pytest
from harness import ENDLESS, aid, ll_value, res64, wait_until

GMP = ["--engine", "gmp"]
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}


def processes(folder, count=1):
    """Of the busy workers, once there are that many."""

    def found():
        busy = {worker["worker"]: worker["process"] for worker in folder.busy_workers()}
        return busy if len(busy) == count else None

    return wait_until(found)


def test_lines_are_added_behind_the_queue(folder):
    folder.queue("Test=11")
    line = f'PRP={aid(1)},1,2,29,-1,"233"'
    assert "Added 5 jobs" in folder.run("--add", line, "M13", "17-19\r\nTest=23\n").stdout
    folder.run("--add", "--prp", 31)
    folder.run()
    found = [(result["worktype"][:2], result["exponent"]) for result in folder.results()]
    assert found == [("LL", 11), ("PR", 29), *(("LL", p) for p in (13, 17, 19, 23)), ("PR", 31)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Test=15", "3 divides it"),
        ("Factor=1,2", "no 'Factor' work"),
        ('PRP=1,2,29,-1,"7"', "7"),
        ("Pminus1=1,2,29,-1,x,100", "x"),
        ("thirteen", "not an exponent"),
    ],
)
def test_one_bad_line_adds_nothing(folder, line, cause):
    said = folder.run("--add", "Test=11", line, status=2).stderr
    assert "nothing is added" in said
    assert cause in said.split(line, 1)[1]
    assert folder.names() == []


def test_many_shells_add_to_a_running_daemon(folder):
    folder.start("--daemon")
    shells = [folder.start("--add", f"Test={aid(n)},127") for n in range(12)]
    assert [shell.wait(60) for shell in shells] == [0] * 12
    wait_until(lambda: len(folder.results()) >= 12 and folder.status()["queue"]["jobs"] == 0)
    assert sorted(result["aid"] for result in folder.results()) == [aid(n) for n in range(12)]


def test_a_line_goes_to_the_queue_of_the_worker_named(folder):
    folder.run("--add", "--autoprimenet", "--worker", 1, 11)
    assert folder.lines("worktodo-1.txt") == ["Test=11"]


def test_a_pause_ends_the_worker_and_lasts_across_a_restart(folder):
    folder.queue(f"Test={ENDLESS}")
    daemon = folder.start("--daemon", *GMP)
    worker = processes(folder)[0]
    assert folder.is_running(worker)
    assert "its card is free" in folder.run("--pause").stdout
    wait_until(lambda: not folder.is_running(worker), 5)
    assert "Worker 0: paused" in folder.run("--status").stdout
    saved = int(folder.checkpoints(ENDLESS)[-1].stem.split("-")[1])
    daemon.terminate()
    assert daemon.wait(5) == 0

    daemon = folder.start("--daemon", *GMP, "--iterations", saved + 5)
    wait_until(lambda: "worker 0 is paused" in daemon.said())
    assert folder.status()["workers"] == []
    folder.run("--resume")
    assert daemon.wait(60) == 0
    assert f"at iteration {saved}" in daemon.said()
    afresh = folder.run(ENDLESS, *GMP, "--iterations", saved + 5, "--dir", folder / "afresh")
    assert afresh.stdout.split()[5] in daemon.said()


def test_one_worker_is_paused_alone(folder):
    folder.queue(f"Test={ENDLESS}", "Test=1398269")
    folder.start("--daemon", *GMP, "-d", "0,1", **TWO_DEVICES)
    first = processes(folder, 2)
    assert "no worker '2'" in folder.run("--pause", 2, status=2).stderr
    folder.run("--pause", 1)
    assert processes(folder) == {0: first[0]}
    folder.run("--pause")
    folder.run("--resume=1")
    assert list(processes(folder)) == [1]
    assert folder.status()["paused"] == [0]


def test_a_queue_without_a_daemon_is_paused_too(folder):
    folder.queue(f"Test={ENDLESS}")
    process = folder.start(*GMP)
    processes(folder)
    folder.run("--pause")
    assert "Worker 0 (process" in folder.run("--status").stdout
    assert folder.checkpoints(ENDLESS) and not folder.busy_workers()
    folder.run("--resume")
    assert processes(folder) == {0: process.pid}
    folder.run("--pause")
    process.send_signal(signal.SIGHUP)
    assert process.wait(2) == 0


def test_a_pause_does_not_hold_a_test_that_was_asked_for(folder):
    folder.run("--pause")
    assert res64(ll_value(2207, 2205)) in folder.run(2207).stdout


def test_new_settings_are_taken_without_losing_work(folder):
    (folder / "cllucas.cfg").write_text('engine = "gmp"; user = "ann"; computer = "attic";')
    folder.queue(f"Test={ENDLESS}")
    daemon = folder.start("--daemon", "--computer", "cellar", **TWO_DEVICES)
    processes(folder)
    (folder / "cllucas.cfg").write_text('engine = "gmp"; user = "bob"; devices = "all";')
    folder.run("--reload")
    wait_until(lambda: "resuming the LL test of M1257787" in daemon.said())
    folder.queue("Test=127")
    [result] = wait_until(folder.results)
    assert (result["user"], result["computer"]) == ("bob", "cellar")


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ('usre = "bob";', "cllucas.cfg:1"),
        ('devices = "7";', "no device '7'"),
        ('plan = "quick";', "not a plan"),
        ('results_file = "absent/results.txt";', "absent"),
        ('log_file = "absent/log";', "absent"),
    ],
)
def test_wrong_settings_leave_the_old_ones_even_for_a_new_worker(folder, wrong, cause):
    (folder / "cllucas.cfg").write_text('user = "ann";')
    folder.start("--daemon")
    [worker] = wait_until(lambda: folder.status()["workers"])
    (folder / "cllucas.cfg").write_text(wrong)
    said = folder.run("--reload", status=2).stderr
    assert "keeps its old settings" in said and cause in said
    os.kill(worker["process"], signal.SIGKILL)
    folder.queue("Test=127")
    assert wait_until(folder.results)[0]["user"] == "ann"


def test_reloading_needs_a_daemon(folder):
    assert "no daemon is running" in folder.run("--reload", status=1).stderr
    assert folder.names() == []


def test_the_log_survives_being_rotated(folder):
    daemon = folder.start("--daemon")
    wait_until(lambda: "waiting for work" in daemon.said())
    (folder / "cllucas.log").rename(folder / "cllucas.log.1")
    folder.queue("Test=2207")
    wait_until(lambda: "M( 2207 )" in daemon.said() and folder.status()["queue"]["jobs"] == 0)
    assert "M( 2207 )C" in (folder / "cllucas.log").read_text()
    assert "2207" not in (folder / "cllucas.log.1").read_text()


def test_cleaning_takes_only_what_nobody_wants(folder):
    for p in (2207, 2213, 2221, 2237, 2239):
        folder.run(p, "--iterations", 100)
    folder.run(2243, "--prp", "--iterations", 2000, "--proof-folder", "points")
    folder.run(127)
    folder.queue("Test=2213", "Tset=2221")
    folder.queue("Test=2237", name="worktodo.add")
    folder.queue("Test=2239", name="worktodo-3.txt")
    folder.start(ENDLESS, *GMP, "-c", 10)
    wait_until(lambda: folder.checkpoints(ENDLESS))

    def job_folders():
        return {int(found.name.split("-")[1]) for found in folder.path.glob("cllucas-*")}

    before = job_folders()
    *rows, advice = folder.run("--clean").stdout.splitlines()
    listed = {int(row.split()[0].split("-")[1]): row for row in rows}
    assert set(listed) == {127, 2207, 2243, ENDLESS}
    assert "prime" in listed[127] and "running" in listed[ENDLESS] and "B" in listed[2243]
    assert "--yes" in advice and job_folders() == before
    assert [name for name in folder.names() if name.startswith("points/cllucas")]

    folder.run("--clean", "--yes")
    assert before - job_folders() == {2207, 2243}
    assert not [name for name in folder.names() if "2243" in name]
