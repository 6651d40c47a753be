"""The queue while people and other programs write to it."""

import fcntl
import itertools
import os
import shutil
import subprocess
import time

import pytest
from harness import PROGRAM, Folder, age, aid, wait_until


def start_daemon(folder):
    daemon = folder.start("--daemon")
    wait_until(lambda: "waiting for work" in daemon.said())
    return daemon


@pytest.mark.parametrize("name", ["worktodo.add", "worktodo.txt"])
def test_a_slow_writer_loses_nothing_and_half_a_line_never_runs(folder, name):
    start_daemon(folder)
    with (folder / name).open("ab", buffering=0) as file:
        file.write(b"Test=2207\nTest=127")
        age(folder / name)
        time.sleep(1.5)
        file.write(b"9\nTest=11\n")
    wait_until(lambda: len(folder.results()) == 3 and folder.lines() == [])
    assert folder.exponents() == [2207, 1279, 11]


@pytest.mark.slow
@pytest.mark.parametrize("skew", [-10, 10])
def test_a_slow_writer_on_a_server_whose_clock_is_off(folder, skew):
    daemon = folder.start("--daemon", DISK_PLAIN=1)
    wait_until(lambda: "waiting for work" in daemon.said())
    with (folder / "worktodo.add").open("ab", buffering=0) as file:
        for line in (b"Test=2203\n", b"Test=2207\n"):
            file.write(line)
            os.utime(file.fileno(), (time.time() + skew,) * 2)
            time.sleep(2)
    wait_until(lambda: len(folder.results()) == 2, 30)
    assert folder.exponents() == [2203, 2207]


@pytest.mark.slow
def test_without_leases_a_start_file_is_waited_for(folder):
    (folder / "M61.cert").write_bytes(b"\3" + bytes(7))
    folder.queue(f"Cert={aid(3)},1,2,61,-1,9")
    folder.run(DISK_PLAIN=1)
    assert (folder.exponents(), folder.lines()) == ([61], [])


def test_a_line_that_comes_in_two_appends(folder):
    (folder / "worktodo.txt").write_text("Test=11\nTest=127")
    process = folder.start()
    wait_until(folder.results)
    time.sleep(0.5)
    folder.queue("9")
    assert process.wait(30) == 0
    assert (folder.exponents(), folder.lines()) == ([11, 1279], [])


@pytest.mark.slow
def test_a_last_line_without_an_ending_runs_once_it_is_quiet(folder):
    (folder / "worktodo.txt").write_text("Test=127")
    folder.run()
    assert folder.exponents() == [127]


def test_the_shell_that_started_us_holds_the_queue_open(folder):
    folder.queue("Test=2207")
    age(folder / "worktodo.txt")
    script = '{ "$0" >&2; echo Test=2213; } >> worktodo.txt'
    subprocess.run(["sh", "-c", script, PROGRAM], cwd=folder.path, check=True, timeout=60)
    assert folder.run().stdout.count("M( ") == 1
    assert (folder.exponents(), folder.lines()) == ([2207, 2213], [])


def test_a_run_that_must_leave_an_add_file_says_so(folder):
    folder.queue("Test=11", name="worktodo.add")
    age(folder / "worktodo.add")
    with (folder / "worktodo.add").open("a"):
        assert "still being written" in folder.run().stderr
    folder.run()
    assert folder.exponents() == [11]


def test_an_editor_has_emptied_the_queue_when_a_merge_is_due(folder):
    start_daemon(folder)
    with (folder / "worktodo.txt").open("w") as editor:
        folder.queue("Test=23", name="worktodo.add")
        time.sleep(1.5)
        editor.write("Test=11\n# mine\n")
    wait_until(lambda: len(folder.results()) == 2 and folder.lines() == ["# mine"])
    assert folder.exponents() == [11, 23]


RACES = {
    "append": "echo Test=29 >> worktodo.txt",
    "in place": "(cat worktodo.txt; echo Test=29) > new; cat new > worktodo.txt; rm new",
    "rename": "(cat worktodo.txt; echo Test=29) > new; mv new worktodo.txt",
    "slow append": "exec 9>> worktodo.txt; (sleep 0.5; echo Test=29 >&9) > /dev/null 2>&1 &",
}


@pytest.mark.parametrize("merges", [False, True])
@pytest.mark.parametrize("race", RACES)
def test_a_save_between_our_check_and_our_rename(folder, race, merges):
    folder.queue("Test=11")
    folder.queue("Test=23", name="worktodo.add" if merges else "worktodo.txt")
    assert "shim raced" in folder.run(DISK_RACE=RACES[race]).stderr
    assert (sorted(folder.exponents()), folder.lines()) == ([11, 23, 29], [])


@pytest.mark.parametrize("race", ["append", "in place", "rename"])
def test_a_second_editor_reads_while_the_first_save_is_displaced(folder, race):
    folder.queue("Test=11", "Test=23")
    stale = "echo Test=23 > new; mv new worktodo.txt"
    assert folder.run(DISK_RACE=RACES[race], DISK_AFTER=stale).stderr.count("shim raced") == 2
    assert (sorted(folder.exponents()), folder.lines()) == ([11, 23, 29], [])


FINISHED_LINES = [
    f"Test={aid(1)},11",
    f"PRP={aid(1)},1,2,11,-1",
    f"Pminus1={aid(1)},1,2,1009,-1,16,2e5",
    f"B1=16,B2=2e5;Test={aid(1)},1009,20,0",
]


def finish_and_put_back(folder, line):
    folder.queue(line)
    folder.run()
    folder.queue(line, "Test=23")
    return folder.exponents()


@pytest.mark.parametrize("line", FINISHED_LINES)
def test_a_result_that_comes_just_before_the_claim_is_not_repeated(folder, line):
    finished = finish_and_put_back(folder, line)
    (folder / "results.txt").rename(folder / "later")
    assert "shim raced" in folder.run(DISK_CLAIM="mv later results.txt").stderr
    assert (folder.exponents(), folder.lines()) == ([*finished, 23], [])


def test_a_delivery_that_ends_just_before_the_claim_is_not_repeated(folder):
    finish_and_put_back(folder, FINISHED_LINES[0])
    (folder / "cllucas-11").mkdir()
    (folder / "cllucas-11/ll.result").touch()
    with (folder / "cllucas-11/ll.lock").open("w") as other_workers_claim:
        fcntl.lockf(other_workers_claim, fcntl.LOCK_EX)
        assert "shim raced" in folder.run(DISK_CLAIM="rm -r cllucas-11").stderr
    assert (folder.exponents(), folder.lines()) == ([11, 23], [])


@pytest.mark.slow
def test_a_kill_at_each_step_of_such_a_race(tmp_path):
    after_the_race = 0
    for step in itertools.count(1):
        folder = Folder(tmp_path / str(step))
        folder.queue(f"Test={aid(1)},11")
        race = f"unset LD_PRELOAD; {RACES['rename']}".replace("cat", "LD_PRELOAD= cat")
        done = folder.run(status=None, DISK_RACE=race, DISK_FAULT=f"kill:{step}")
        if "shim raced" not in done.stderr:
            continue
        folder.run()
        assert (folder.exponents(), folder.lines()) == ([11, 29], []), step
        after_the_race += 1
        if after_the_race == 12:
            break


def test_a_save_from_before_a_merge_does_not_undo_it(folder):
    folder.queue("Test=1398269")
    folder.queue("Test=23", f"Test={aid(1)},29", name="worktodo.add")
    folder.run("--engine", "gmp", "--iterations", 1)
    (folder / "worktodo.txt").write_text("Test=11\n")
    assert "dropped 2 lines" in folder.run().stderr
    assert (folder.exponents(), folder.lines()) == ([11, 23, 29], [])


def test_a_later_save_means_what_it_says(folder):
    folder.queue("Test=1398269", name="worktodo.add")
    folder.run("--engine", "gmp", "--iterations", 1)
    (folder / "worktodo.txt").write_text("Test=11\n")
    subprocess.run(["touch", "-d", "+1 minute", folder / "worktodo.txt"], check=True)
    folder.run()
    assert (folder.exponents(), folder.lines()) == ([11], [])


def test_a_stale_copy_of_the_queue_comes_back(folder):
    done = [f"Test={aid(1)},11", f'PRP={aid(2)},1,2,29,-1,"233"', f"Cert={aid(3)},1,2,61,-1,9"]
    folder.queue(*done, "# kept")
    (folder / "M61.cert").write_bytes(b"\3" + bytes(7))
    shutil.copy(folder / "worktodo.txt", folder / "old")
    folder.run()
    (folder / "old").rename(folder / "worktodo.txt")
    folder.queue(f"PRP={aid(1)},11", f"Test={aid(4)},11")
    said = folder.run().stderr
    assert [said.count(f"{aid(n)} already has its result") for n in (1, 2, 3)] == [1, 1, 1]
    assert [r["aid"] for r in folder.results()] == [aid(n) for n in (3, 1, 2, 1, 4)]
    assert folder.lines() == ["# kept"]


@pytest.mark.slow
@pytest.mark.parametrize(("present", "count"), [("#Test=23", 1), ("Test=23", 2)])
def test_a_kill_cuts_the_merge_of_a_line_that_seems_present(tmp_path, present, count):
    for step in range(1, 30):
        folder = Folder(tmp_path / str(step))
        folder.queue(present)
        folder.queue("Test=23", name="worktodo.add")
        assert "shim struck" in folder.run(status=None, DISK_FAULT=f"kill:{step}").stderr
        folder.run()
        assert folder.exponents() == [23] * count, step


def test_a_merge_that_the_first_release_left_unfinished(folder):
    folder.queue("#Test=23", "Test=11")
    folder.queue("Test=11", "Test=23", name="worktodo.txt.merging")
    folder.run()
    assert folder.exponents() == [11, 23]
