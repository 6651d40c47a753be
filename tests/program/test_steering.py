"""--add, --pause, --resume and --reload."""

import os
import re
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
        ("Pplus1=1,2", "no 'Pplus1' work"),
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


@pytest.mark.parametrize("quotes", ["", "'"])
def test_known_factors_survive_any_shell(folder, quotes):
    line = "Pminus1=1,2,569,-1,9,677,20"
    said = folder.run("--add", f"{quotes}{line},15854617{quotes}", status=2).stderr
    assert "--factors" in said and "single quotes" not in said
    folder.run("--add", f"{quotes}{line} # mine{quotes}", "--factors", 15854617)
    folder.run("--add", "--prp", 29, "--factors", "233,1103")
    assert folder.lines() == [f'{line},"15854617" # mine', 'PRP=1,2,29,-1,"233,1103"']
    folder.run()
    assert folder.results()[0]["factors"] == ["55470673"]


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


def test_a_test_begun_during_a_pause_runs_with_a_note(folder):
    folder.run("--pause")
    done = folder.run(2207)
    assert res64(ll_value(2207, 2205)) in done.stdout and "paused" in done.stderr


@pytest.mark.parametrize("earlier", [[], ["--pause"]])
@pytest.mark.parametrize("kind", [[], ["--prp"], ["--pminus1", "--b1", "1e6", "--b2", 0]])
def test_a_pause_holds_a_running_test_from_the_command_line(folder, kind, earlier):
    folder.run(*earlier or ["--resume"])
    test = folder.start(ENDLESS, *GMP, *kind)
    processes(folder)
    assert "its work is saved" in folder.run("--pause").stdout
    assert "paused" in folder.run("--status").stdout and not folder.busy_workers()
    saved = int(re.search(r"-(\d{10})", folder.checkpoints(ENDLESS)[-1].name)[1])
    assert saved > 0
    folder.run("--resume")
    assert processes(folder) == {0: test.pid}
    assert f"at iteration {saved}" in test.said()


@pytest.mark.parametrize(
    ("server", "command"),
    [
        (["--daemon"], "--pause"),
        (["--daemon"], "--reload"),
        ([], "--pause"),
        ([ENDLESS], "--pause"),
    ],
)
def test_work_that_cannot_be_saved_fails_the_command_and_is_kept(folder, server, command):
    folder.queue(f"Test={ENDLESS}")
    room = folder / "room"
    process = folder.start(*server, *GMP, DISK_NO_ROOM=".ckpt", DISK_ROOM_WITH=room)
    processes(folder)
    reached = folder.busy_workers()[0]["job"]["iteration"]
    for _ in range(2):
        done = folder.run(command, status=1)
        assert "No space left on device" in done.stderr and done.stdout == ""
    assert "until it can save" in folder.run("--status").stdout
    room.touch()
    wait_until(lambda: "until it can save" not in folder.run("--status").stdout)
    folder.run(command)
    folder.run("--resume")
    saved = wait_until(lambda: re.search(r"resuming .* at iteration (\d+)", process.said()))
    assert int(saved[1]) >= reached


@pytest.mark.parametrize("server", [["--daemon"], []])
def test_unsaved_work_does_not_hold_up_a_stop(folder, server):
    folder.queue(f"Test={ENDLESS}")
    process = folder.start(*server, *GMP, DISK_NO_ROOM=".ckpt")
    processes(folder)
    folder.run("--pause", status=1)
    process.terminate()
    assert process.wait(10) == 1


def test_a_worker_that_dies_while_pausing_fails_the_command(folder):
    folder.queue(f"Test={ENDLESS}")
    folder.start("--daemon", *GMP)
    worker = processes(folder)[0]
    os.kill(worker, signal.SIGSTOP)
    pause = folder.start("--pause")
    wait_until((folder / ".cllucas/paused").exists)
    os.kill(worker, signal.SIGKILL)
    assert pause.wait(30) == 1 and "crashed or was killed" in pause.said()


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
        ('work_file = "absent/w.txt";', "absent"),
        ('work_file = ".";', "not a regular file"),
        ('proof_folder = "cllucas.cfg/points";', "cllucas.cfg"),
        ('engine = "gmp"; plan = "portable";', "no length or plan"),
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
