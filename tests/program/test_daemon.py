import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from harness import ENDLESS, aid, ll_residue, res64, squared, wait_until

GMP = ["--engine", "gmp"]
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}


def test_it_waits_for_work_and_stops_when_idle(folder):
    daemon = folder.start("--daemon")
    wait_until(lambda: "waiting for work in worktodo.txt" in daemon.said())
    folder.queue("Test=9691", "Test=127")
    wait_until(lambda: len(folder.results()) == 1)
    folder.queue("Test=2207", name="worktodo.add")
    wait_until(lambda: folder.status()["queue"]["jobs"] == 0 and len(folder.results()) == 2)
    assert daemon.said().count("9691 is not prime") == 1
    assert [result["exponent"] for result in folder.status()["results"]] == [127, 2207]
    assert "Daemon: running" in folder.run("--status").stdout
    daemon.terminate()
    assert daemon.wait(2) == 0
    assert (folder.status()["daemon"], folder.status()["workers"]) == ("none", [])


def test_it_outlives_a_queue_that_was_saved_wrongly(folder):
    (folder / "worktodo.txt").write_text("\ufeffTest=127\n", encoding="utf-16-be")
    daemon = folder.start("--daemon")
    wait_until(lambda: "UTF-16" in daemon.said())
    (folder / "worktodo.txt").write_text("Test=127\n")
    assert wait_until(folder.results)


def test_status_tells_the_living_from_the_dead(folder):
    folder.queue(f"Test={ENDLESS}", "Test=1398269")
    daemon = folder.start("--daemon", *GMP, "-c", 20)
    [worker] = wait_until(folder.busy_workers)
    job = worker["job"]
    assert (job["test"], job["exponent"], job["errors"]) == ("LL", ENDLESS, 0)
    status = folder.status()
    assert status["queue"]["drain_seconds"] > status["workers"][0]["job"]["eta_seconds"] > 0
    assert re.search(
        r"LL M1257787: iteration \d+ of 1257785 .*iter, ETA", folder.run("--status").stdout
    )

    wait_until(lambda: len(folder.checkpoints(ENDLESS)) > 1)
    daemon.kill()
    wait_until(lambda: not folder.busy_workers())
    assert folder.status()["daemon"] == "dead"
    assert "dead, last heard of" in folder.run("--status").stdout

    daemon = folder.start("--daemon", *GMP)
    wait_until(lambda: "resuming the LL test of M1257787" in daemon.said())
    assert [worker["alive"] for worker in folder.status()["workers"]] == [True]


def test_a_worker_for_each_device_drains_one_queue(folder):
    exponents = [9689, 9697, 9719, 9721, 9733, 9739]
    folder.queue("Test=9691", *(f"Test={aid(p)},{p}" for p in exponents))
    done = folder.run("-d", "all", "--engine", "fft", **TWO_DEVICES)
    assert sorted(result["aid"] for result in folder.results()) == [aid(p) for p in exponents]
    assert all(ll_residue(p) in done.stdout for p in exponents[1:])
    assert done.stderr.count("9691 is not prime") == 1
    log = (folder / "cllucas.log").read_text()
    assert "worker 0: starting" in log
    assert "worker 1: starting" in log


def test_crashed_and_hung_workers_are_restarted_alone(folder):
    program, calls = folder.recorder()
    folder.queue(f"Test={ENDLESS}", "Test=1398269")
    options = ["-d", "0,1", "--hang-seconds", 3, "--notify", program]
    daemon = folder.start("--daemon", *GMP, *options, **TWO_DEVICES)

    def processes():
        found = {worker["worker"]: worker["process"] for worker in folder.busy_workers()}
        return found if len(found) == 2 else {}

    first = seen = wait_until(processes)
    for sent, pause in [(signal.SIGKILL, 1), (signal.SIGSTOP, 2)]:
        os.kill(seen[1], sent)
        wait_until(lambda pause=pause: f"starting it again in {pause} s" in daemon.said())
        wait_until(lambda gone=seen[1]: processes().get(1, gone) != gone)
        seen = wait_until(processes)
        assert seen[0] == first[0]
    assert "worker 1 hangs" in daemon.said()
    assert wait_until(lambda: [call[0] for call in calls()] == ["failure", "failure"])
    daemon.send_signal(signal.SIGINT)
    assert daemon.wait(2) == 0
    assert daemon.said().count("is saved at iteration") == 2


def test_without_daemon_a_failing_worker_is_given_up(folder):
    program, calls = folder.recorder()
    folder.queue("Test=9697")
    options = ["-d", "0,1", "--engine", "fft", "--notify", program]
    done = folder.run(*options, status=1, DEVICE_LOSE=1, **TWO_DEVICES)
    assert "giving up" in done.stderr
    assert "does not work" in calls()[0][1]
    assert (folder / "worktodo.txt").read_text() == "Test=9697\n"


def test_the_notify_program_gets_plain_arguments(folder):
    program, calls = folder.recorder()
    folder.run(2207, "--notify", program, "--user", "$(touch oops) `x`")
    [[event, line, result]] = wait_until(calls)
    assert (event, json.loads(result)) == ("result", folder.results()[0])
    assert line.startswith("M( 2207 )C")
    assert not (folder / "oops").exists()
    assert "cannot run absent" in folder.run(127, "--notify", "absent").stderr


def test_autoprimenet_conventions(folder):
    (folder / "cllucas.cfg").write_text('autoprimenet = true; devices = "all"; engine = "gmp";')
    folder.queue(f"Test={aid(1)},2207,60,1", f"Test={aid(2)},9697,60,1", name="worktodo-0.txt")
    folder.queue(f"PRP={aid(3)},1,2,10007,-1,60,0", name="worktodo-1.txt")
    folder.run("-c", 1000, "--iterations", 3000, **TWO_DEVICES)
    assert [result["aid"] for result in folder.results("results-0.txt")] == [aid(1)]
    [ll] = folder.checkpoints(9697, "*.ll")
    [prp] = folder.checkpoints(10007, "*.prp")
    assert (ll.name, prp.name) == ("9697-3000.ll", "10007-3000.prp")
    assert re.fullmatch(r"OWL LL 13 N=1\*2\^9697-1 k=3000 time=\d+\.\d+\n", ll.read_text())
    assert f"k=3000 block=101 res64={res64(squared(3, 3000, 10007))} err=0 " in prp.read_text()
    assert folder.status()["queue"]["jobs"] == 2
    folder.run(**TWO_DEVICES)
    assert [result["aid"] for result in folder.results("results-1.txt")] == [aid(3)]
    assert not list(folder.path.glob("cllucas-*"))


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "p", "jobs"), [("gmp", 101, 1000), ("fft", 1283, 30)])
def test_open_files_and_threads_stay_flat_over_many_jobs(folder, engine, p, jobs):
    folder.start("--daemon", "--engine", engine, DISK_QUICK=1)

    def footprint_after(total):
        folder.queue(*[f"Test={p}", f"PRP={p}"] * ((total - len(folder.results())) // 2))
        wait_until(lambda: (folder / "worktodo.txt").read_text() == "", 240)
        wait_until(lambda: folder.status()["workers"][0]["job"] is None)
        process = Path(f"/proc/{folder.status()['workers'][0]['process']}")
        return [
            min(len(list((process / part).iterdir())) for _ in range(500))
            for part in ("fd", "task")
        ]

    assert footprint_after(4) == footprint_after(4 + jobs)
    assert len(folder.results()) == 4 + jobs


def test_a_worker_whose_daemon_died_before_it_began_does_nothing(folder):
    folder.queue("Test=127")
    closed, heartbeat = (end.detach() for end in socket.socketpair())
    os.close(closed)
    command = ["bash", "-c", f'exec "$@" 3>&{heartbeat}', "-", *folder.command(["--as-worker=0:"])]
    done = subprocess.run(
        command, pass_fds=[heartbeat], capture_output=True, text=True, check=False
    )
    os.close(heartbeat)
    assert "has ended" in done.stderr
    assert folder.names() == ["worktodo.txt"]


def test_the_lock_of_a_status_that_was_never_written_is_cleared(folder):
    (folder / ".cllucas").mkdir()
    (folder / ".cllucas/3.json.lock").touch()
    folder.run(127)
    assert folder.names() == ["cllucas-127/prime-ll-0000000062.ckpt", "results.txt"]
