"""One mishap stops one job, and someone hears of it."""

import os
import resource
import shutil
import signal
import time

import pytest
from harness import BUILD, ENDLESS, THOROUGH, Folder, age, aid, cert_hash, packed, wait_until

GMP = ["--engine", "gmp"]
SMALL_MEMORY = {resource.RLIMIT_AS: 200_000_000}
unsanitized = pytest.mark.skipif("sanitized" in BUILD.name, reason="it reserves terabytes")


def failures(calls):
    return [call[1] for call in calls() if call[0] == "failure"]


@pytest.mark.parametrize("where", [[], [2207, "--prp"], ["--daemon"]])
@pytest.mark.parametrize(
    "option",
    [*(("--results-file", name) for name in ("nodir/r.txt", ".", "link")), ("-s", "file/below")],
)
def test_paths_are_checked_before_any_work(folder, where, option):
    folder.queue("PRP=2207")
    (folder / "file").touch()
    (folder / "link").symlink_to("nodir/r.txt")
    assert "; check --" in folder.run(*where, *option, status=1).stderr
    assert folder.checkpoints(2207) == []


def test_results_follow_a_link_to_a_file_that_is_not_there_yet(folder):
    (folder / "disk").mkdir()
    (folder / "results.txt").symlink_to("disk/r.txt")
    folder.run(127)
    assert [result["exponent"] for result in folder.results("disk/r.txt")] == [127]


def test_the_proof_folder_is_checked_too(folder):
    (folder / "proof").touch()
    assert "folder proof" in folder.run(2207, "--prp", status=1).stderr
    assert folder.checkpoints(2207) == []


def test_a_result_finds_its_way_once_the_option_is_corrected(folder):
    (folder / "disk").mkdir()
    folder.queue("Test=11", "Test=23")
    folder.run("--results-file", "disk/r.txt", status=1, DISK_SICK="r.txt.lck")
    (folder / "disk").rmdir()
    folder.run()
    assert (folder.exponents(), folder.lines()) == ([11, 23], [])


def test_a_file_in_place_of_the_status_folder(folder):
    (folder / ".cllucas").touch()
    assert "--status will be out of date" in folder.run(127).stderr
    assert folder.exponents() == [127]


@unsanitized
def test_a_daemon_sets_aside_a_job_that_runs_out_of_memory(folder):
    program, calls = folder.recorder()
    folder.queue("Test=1199999993", "Test=127")
    folder.start("--daemon", *GMP, "--notify", program, limits=SMALL_MEMORY)
    wait_until(folder.results)
    assert any("out of host memory" in text and "set aside" in text for text in failures(calls))
    assert "out of host memory" in (folder / "cllucas.log").read_text()
    assert "Set aside: LL M1199999993: out of host memory" in folder.run("--status").stdout
    assert [job["exponent"] for job in folder.status()["set_aside"]] == [1199999993]


@unsanitized
@pytest.mark.parametrize("megabytes", [200, 450, 700] if THOROUGH else [200])
def test_without_a_daemon_the_next_job_runs_too(folder, megabytes):
    folder.queue("Test=1199999993", "Test=127")
    done = folder.run(*GMP, status=1, limits={resource.RLIMIT_AS: megabytes * 10**6})
    assert "out of host memory" in done.stderr
    assert (folder.exponents(), folder.lines()) == ([127], ["Test=1199999993"])


def test_a_job_that_keeps_crashing_its_worker(folder):
    folder.queue(f"Test={ENDLESS}", "Test=127")
    daemon = folder.start("--daemon", *GMP)
    killed = set()
    while len(killed) < 3:
        [worker] = wait_until(
            lambda: [w for w in folder.busy_workers() if w["process"] not in killed]
        )
        os.kill(worker["process"], signal.SIGKILL)
        killed.add(worker["process"])
    wait_until(folder.results)
    assert "crashed, hung or was killed; line skipped and kept" in daemon.said()


def test_a_job_whose_folder_is_unusable(folder):
    (folder / "cllucas-11").touch()
    folder.queue("Test=11", "Test=23")
    assert "cannot create the folder cllucas-11" in folder.run(status=1).stderr
    assert folder.exponents() == [23]
    assert "Set aside: LL M11: cannot create" in folder.run("--status").stdout


@pytest.mark.slow
def test_a_job_that_was_set_aside_is_tried_again(folder):
    folder.run(2207, "--iterations", 9)
    newest = folder.checkpoints(2207)[-1]
    newest.with_name("ll.result").write_text("spoilt")
    folder.queue("Test=2207", "Test=23")
    daemon = folder.start("--daemon")
    wait_until(folder.results)
    newest.with_name("ll.result").unlink()
    wait_until(lambda: folder.exponents() == [23, 2207])
    assert daemon.said().count("set aside") == 1
    assert folder.status()["set_aside"] == []


def test_failures_that_no_job_is_to_blame_for_end_the_run(folder):
    folder.queue(*[f"Test={p}" for p in (1279, 1283, 1289, 1291, 1297)])
    done = folder.run("--engine", "fft", status=1, OCL_ICD_VENDORS=folder.path)
    assert "no OpenCL device" in done.stderr.splitlines()[-1]
    assert "M1291" not in (folder / "cllucas.log").read_text()


@pytest.mark.parametrize("keeps_it_open", [False, True])
def test_a_start_file_that_is_still_being_downloaded(folder, keeps_it_open):
    start = packed(7**700, 2207)
    folder.queue(f"Cert={aid(1)},1,2,2207,-1,10")
    with (folder / "M2207.cert").open("wb", buffering=0) as file:
        file.write(start[:100].ljust(len(start) if keeps_it_open else 0, b"\0"))
        if not keeps_it_open:
            file.close()
        daemon = folder.start("--daemon")
        wait_until(lambda: "waiting for work" in daemon.said())
        (folder / "M2207.cert").write_bytes(start)
    assert wait_until(folder.results, 5)[0]["sha3-hash"] == cert_hash(7**700, 10, 2207)


def test_a_worker_that_idles_beside_refused_lines_says_so_once(folder):
    program, calls = folder.recorder()
    folder.queue(f"Pplus1={aid(1)},1,2,1277,-1,1000,20000,1", "Test=9691")
    folder.start("--daemon", "--notify", program)
    [text] = wait_until(lambda: failures(calls))
    assert "idle beside 2 lines" in text
    assert "worktodo.txt:1: cllucas does no 'Pplus1' work" in text
    for _ in range(2):  # the second merge shows that the worker has been idle again in between
        folder.queue("# no change", name="worktodo.add")
        age(folder / "worktodo.add")
        wait_until(lambda: not (folder / "worktodo.add").exists())
    assert len(calls()) == 1


def test_the_folder_is_deleted_and_made_again(folder):
    program, calls = folder.recorder()
    daemon = folder.start("--daemon", "--notify", program)
    wait_until(lambda: "waiting for work" in daemon.said())
    shutil.rmtree(folder.path)
    assert "has been deleted" in wait_until(lambda: failures(calls))[0]
    folder.path.mkdir()
    folder.queue("Test=127")
    wait_until(folder.results)
    assert "was replaced" in (folder / "cllucas.log").read_text()
    assert folder.status()["daemon"] == "running"


def test_an_empty_claim_is_nobodys(folder):
    (folder / "cllucas-2207").mkdir()
    (folder / "cllucas-2207/ll.lock").touch()
    folder.queue("Test=2207")
    folder.run()
    assert folder.exponents() == [2207]


def test_a_folder_with_no_links_and_no_leases(folder):
    folder.queue("PRP=2207", "Test=11")
    folder.queue("Test=23", name="worktodo.add")
    for name in ("worktodo.txt", "worktodo.add"):
        age(folder / name)
    folder.run(DISK_PLAIN=1)
    folder.run(29, DISK_PLAIN=1)
    assert (folder.exponents(), folder.lines()) == ([2207, 11, 23, 29], [])


def test_without_leases_a_fresh_add_file_is_left_to_rest(folder):
    def has_worked_while_it_stays_fresh():
        os.utime(folder / "worktodo.add")
        return folder.results()

    folder.queue("Test=29")
    age(folder / "worktodo.txt")
    with (folder / "worktodo.add").open("wb", buffering=0) as file:
        file.write(b"Test=11\n")
        process = folder.start(DISK_PLAIN=1)
        wait_until(has_worked_while_it_stays_fresh)
        file.write(b"Test=23\n")
    age(folder / "worktodo.add")
    assert process.wait(60) == 0
    assert folder.exponents() == [29, 11, 23]


def test_drafts_do_not_pile_up(tmp_path):
    folder = Folder(tmp_path / "folder")
    folder.queue(*[f"Test={aid(n)},11" for n in range(60)])
    for step in range(1, 60):
        folder.run(status=None, DISK_FAULT=f"kill:{step}")
    folder.run()
    assert len(folder.results()) == 60
    assert folder.names() == ["cllucas.log", "results.txt", "worktodo.txt"]


@pytest.mark.skipif(not THOROUGH, reason="it compares with the clock, so it wants an idle machine")
def test_the_speed_shown_is_that_of_the_clock(folder):
    """A pause is what a busy machine does to a process."""
    process = folder.start(216091, "--prp", *GMP)
    wait_until(folder.busy_workers)
    for _ in range(30):
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.02)
        process.send_signal(signal.SIGCONT)
        time.sleep(0.03)
    process.send_signal(signal.SIGSTOP)
    job = folder.status()["workers"][0]["job"]
    notice = next((folder / ".cllucas").glob("*.json"))
    seconds = notice.stat().st_mtime - folder.checkpoints(216091)[0].stat().st_mtime
    assert 0.5 < job["iteration_seconds"] * job["iteration"] / seconds < 2


def test_a_few_prp_iterations_need_no_long_check_and_a_check_is_shown(folder):
    assert "Iteration 2 " in folder.run(10000019, "--prp", *GMP, "--iterations", 2).stdout
    assert folder.checkpoints(10000019)[-1].name == "prp-0000000002.ckpt"
    folder.start(ENDLESS, "--prp", *GMP, "--iterations", 1000, "--proof-power", 0)
    wait_until(
        lambda: [w for w in folder.busy_workers() if w["job"]["activity"] == "Gerbicz check"]
    )
