"""Commands act on what is really being served in the folder, and as the folder's owner."""

import grp
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from harness import ENDLESS, PROGRAM, Folder, wait_until

GMP = ["--engine", "gmp"]


def start_daemon(folder, *arguments):
    daemon = folder.start("--daemon", *GMP, *arguments)
    wait_until(lambda: "waiting for work" in daemon.said() or folder.busy_workers())
    return daemon


@pytest.mark.parametrize(
    ("flags", "queue", "results"),
    [
        (["--work-file", "gpu0.txt", "--results-file", "done.txt"], "gpu0.txt", "done.txt"),
        (["gpu0.txt"], "gpu0.txt", "results.txt"),
        (["--autoprimenet"], "worktodo-0.txt", "results-0.txt"),
        (["--config", "own.cfg"], "own.txt", "results.txt"),
    ],
)
def test_status_and_add_follow_the_daemon(folder, flags, queue, results):
    (folder / "own.cfg").write_text('work_file = "own.txt";')
    start_daemon(folder, *flags)
    (folder / "cllucas.cfg").write_text('work_file = "edited since.txt"; mistake')
    assert f"to {queue}" in folder.run("--add", 127, ENDLESS).stdout
    wait_until(lambda: folder.results(results) and folder.busy_workers())
    wait_until(lambda: folder.status()["queue"]["listed"][0]["state"] == "running")
    status = folder.status()
    assert [(job["file"], job["exponent"]) for job in status["queue"]["listed"]] == [
        (queue, ENDLESS)
    ]
    assert [result["exponent"] for result in status["results"]] == [127]


def test_add_follows_a_reload(folder):
    start_daemon(folder)
    (folder / "cllucas.cfg").write_text('work_file = "next.txt";')
    assert "to worktodo.txt" in folder.run("--add", 11).stdout
    folder.run("--reload")
    assert "to next.txt" in folder.run("--add", 13).stdout


def test_two_daemons_with_a_queue_each(folder):
    for name in ("a.txt", "b.txt"):
        start_daemon(folder, name)
    folder.run("--pause")
    assert "--work-file" in folder.run("--add", 11, status=2).stderr
    assert folder.run("--add", 11, "--work-file", "./a.txt").stderr == ""
    folder.run("--add", 13, "--work-file", "b.txt")
    assert "nothing that is running" in folder.run("--add", 17, "--work-file", "c.txt").stderr
    assert folder.status()["queue"]["jobs"] == 2


def test_a_worker_that_the_daemon_lacks_gets_no_line(folder):
    start_daemon(folder, "--autoprimenet", "-d", "0,0")
    assert "worktodo-1.txt" in folder.run("--add", "--worker", 1, 11).stdout
    assert "no queue of its own" in folder.run("--add", "--worker", 2, 11, status=2).stderr


def test_lines_on_their_way_into_the_queue_are_counted(folder):
    (folder / "worktodo.txt").write_text("Test=11")
    folder.queue("Test=13", "Test=15", name="worktodo.add")
    folder.queue("Test=17", name="worktodo.add.txt")
    queue = folder.status()["queue"]
    assert [job["exponent"] for job in queue["listed"]] == [11, 13, 17]
    assert [line["file"] for line in queue["unusable"]] == ["worktodo.add"]


def test_a_daemon_outlives_the_folder_that_it_was_started_from(folder, tmp_path, monkeypatch):
    (tmp_path / "start").mkdir()
    with monkeypatch.context() as inside:
        inside.chdir(tmp_path / "start")
        start_daemon(folder)
        (tmp_path / "start").rmdir()
        folder.run("--pause")
    folder.run("--resume")
    folder.run("--add", 11)
    wait_until(folder.results)
    folder.run("--reload")
    folder.run("--add", 13)
    wait_until(lambda: folder.exponents() == [11, 13])


OWNER = 54321
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")


@pytest.fixture
def theirs(monkeypatch):
    """Another user's folder, beside copies of the program and the list of drivers, open to all."""
    with tempfile.TemporaryDirectory(dir="/tmp") as parent:  # TMPDIR may be private
        Path(parent).chmod(0o755)
        made = Folder(Path(parent, "theirs"))
        program = shutil.copy(PROGRAM, parent)
        vendors = shutil.copytree(os.environ["OCL_ICD_VENDORS"], Path(parent, "vendors"))
        monkeypatch.setenv("OCL_ICD_VENDORS", f"{vendors}/")
        made.command = lambda arguments: [program, "--dir", made.path, *map(str, arguments)]
        os.chown(made.path, OWNER, OWNER)
        yield made
        made.end_processes()


@as_root
@pytest.mark.parametrize(
    "command", [[127], [], ["-d", "0,0"], ["--pause"], ["--report", 1279, "--engine", "fft"]]
)
def test_root_leaves_only_files_of_the_owner(theirs, command):
    theirs.run("--add", 127)
    theirs.run(*command, ASAN_OPTIONS="detect_leaks=0")
    assert len(theirs.names()) > 1
    assert {file.lstat().st_uid for file in theirs.path.rglob("*")} == {OWNER}


@as_root
def test_root_obeys_the_folder_only_with_the_owners_rights(theirs):
    script = theirs / "notify"
    script.write_text("#!/bin/sh\nid -u > called; id -G >> called\n")
    script.chmod(0o755)
    (theirs / "cllucas.cfg").write_text('notify = "./notify";')
    theirs.run(127, ASAN_OPTIONS="detect_leaks=0")
    user, groups = theirs.lines("called")
    gpu_groups = {str(g.gr_gid) for g in grp.getgrall() if g.gr_name in ("render", "video")}
    assert user == str(OWNER) and "0" not in groups.split() and gpu_groups <= set(groups.split())

    secret = theirs.path.parent / "secret"
    secret.write_text("root's")
    (theirs / "results.txt").unlink()
    (theirs / "results.txt").symlink_to(secret)
    assert "Permission denied" in theirs.run(127, status=1, ASAN_OPTIONS="detect_leaks=0").stderr
    assert secret.read_text() == "root's"
