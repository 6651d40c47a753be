import itertools
import json
import re
import shutil
import signal

import pytest
from harness import ROOT, Folder, age, aid, fault_steps, ll_residue, packed, proof_holds, wait_until

# About a second on GMP: long enough to be caught at work.
BRIEF = 23209


def test_a_file_as_people_save_it(folder):
    kept = [b"\xef\xbb\xbf", b"[Worker #1]\r\n\r\n# caf\xe9\r\n", b"Pplus1=1,2\r\nTest=9691\r\n"]
    jobs = [b"test = 2207 \r\n", f"DoubleCheck={aid(1).lower()},127,75,1\r\n".encode(), b"607"]
    (folder / "mine.txt").write_bytes(b"".join(itertools.chain(*zip(kept, jobs, strict=True))))
    age(folder / "mine.txt")
    done = folder.run("mine.txt")
    assert [(r["exponent"], r.get("aid")) for r in folder.results()] == [
        (2207, None),
        (127, aid(1)),
        (607, None),
    ]
    assert (folder / "mine.txt").read_bytes() == b"".join(kept)
    assert done.stderr.count("mine.txt:6: cllucas does no 'Pplus1' work") == 1
    assert done.stderr.count("mine.txt:7: exponent 9691 is not prime (11 divides it)") == 1
    assert done.stderr.count("\n") == 2
    log = (folder / "cllucas.log").read_text().splitlines()
    assert all(re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d worker 0: ", line) for line in log)


@pytest.mark.parametrize("ending", ["\r\n", ""])
@pytest.mark.parametrize("code", ["utf-16", "utf-8-sig"])
def test_a_results_file_that_an_editor_has_saved(folder, code, ending):
    folder.queue(f"Test={aid(1)},11")
    folder.run()
    results = folder / "results.txt"
    results.write_bytes((results.read_text().strip() + ending).encode(code))
    folder.queue(f"Test={aid(1)},11", "Test=23")
    folder.run()
    assert [json.loads(line)["exponent"] for line in results.read_text(code).splitlines()] == [
        11,
        23,
    ]
    assert [result["exponent"] for result in folder.status()["results"]] == [11, 23]


def test_a_results_file_in_two_codes_is_read_whole(folder):
    folder.run(11)
    results = folder / "results.txt"
    results.write_bytes(results.read_text().encode("utf-16") + results.read_bytes())
    folder.run(23)
    assert [result["exponent"] for result in folder.status()["results"]] == [11, 11, 23]
    results.write_bytes("\ufeff".encode("utf-16-be"))
    assert "save it as UTF-8" in folder.run(23, status=1).stderr


def test_the_sample_queue_runs(folder):
    shutil.copy(ROOT / "worktodo.txt", folder.path)
    sample = (folder / "worktodo.txt").read_text().splitlines()
    jobs = [line for line in sample if line and not line.startswith("#")]
    queue = folder.status()["queue"]
    assert (queue["jobs"], queue["unusable_lines"], queue["drain_seconds"]) == (len(jobs), 0, None)
    assert "Iteration 10 " in folder.run("--iterations", 10).stdout


def test_a_cert_without_its_start_file_holds_nothing_up(folder):
    folder.queue(f"Cert={aid(1)},1,2,2207,-1,10", "Test=127", "Test=521")
    assert folder.run().stderr.count("M2207.cert is missing") == 1
    assert len(folder.results()) == 2


def test_equal_lines_each_get_a_result(folder):
    folder.queue("Test=11", "Test=11", f"Test={aid(1)},11", f"Test={aid(2)},11", "PRP=2", "PRP=2")
    folder.run()
    assert [r.get("aid") for r in folder.results()] == [None, None, aid(1), aid(2), None, None]


def test_the_add_file_is_merged(folder):
    (folder / "worktodo.txt").write_text("Test=11\n# no newline")
    (folder / "worktodo.add").write_bytes(b"\xef\xbb\xbfTest=13\r\nnonsense")
    age(folder / "worktodo.txt")
    age(folder / "worktodo.add")
    folder.run()
    assert [result["exponent"] for result in folder.results()] == [11, 13]
    assert (folder / "worktodo.txt").read_text() == "# no newline\nnonsense\n"
    assert not (folder / "worktodo.add").exists()


def test_a_linked_queue_stays_linked(folder, tmp_path):
    (tmp_path / "real.txt").write_text("Test=11\n")
    (folder / "worktodo.txt").symlink_to(tmp_path / "real.txt")
    folder.run()
    assert (folder / "worktodo.txt").is_symlink()
    assert (tmp_path / "real.txt").read_text() == ""


@pytest.mark.parametrize(
    ("edited", "reported_id"), [(f"# new\nTest={aid(7)},{BRIEF},60,1\n", aid(7)), ("# new\n", None)]
)
def test_the_file_may_be_edited_during_a_test(folder, edited, reported_id):
    folder.queue(f"Test={BRIEF}")
    process = folder.start("-c", 100)
    wait_until(lambda: folder.checkpoints(BRIEF))
    process.send_signal(signal.SIGSTOP)
    (folder / "worktodo.txt").write_text(edited + "Test=127\n")
    process.send_signal(signal.SIGCONT)
    assert process.wait(60) == 0
    assert [(r["exponent"], r.get("aid")) for r in folder.results()] == [
        (BRIEF, reported_id),
        (127, None),
    ]
    assert (folder / "worktodo.txt").read_text() == "# new\n"


@pytest.mark.parametrize("fault", ["kill", "fail"])
@pytest.mark.slow
def test_exactly_one_result_whenever_it_is_cut_off(tmp_path, fault):
    for step in fault_steps():
        folder = Folder(tmp_path / str(step))
        folder.queue("# kept", f"PRP={aid(1)},1,2,101,-1", f"Cert={aid(2)},1,2,61,-1,9", "Test=11")
        folder.queue("Test=11", "# added", name="worktodo.add")
        (folder / "M61.cert").write_bytes(packed(3, 61))
        if "shim struck" not in folder.run(status=None, DISK_FAULT=f"{fault}:{step}").stderr:
            break
        folder.run(DISK_QUICK=1)
        found = [(result["exponent"], result.get("aid")) for result in folder.results()]
        assert found == [(61, aid(2)), (101, aid(1)), (11, None), (11, None)], step
        assert (folder / "worktodo.txt").read_text() == "# kept\n# added\n"
        assert not list(folder.path.glob("cllucas-*/*.ckpt")), step
        left = [name for name in folder.names() if not name.startswith("proof/")]
        assert fault == "fail" or left == ["cllucas.log", "results.txt", "worktodo.txt"], step
        assert proof_holds((folder / "proof/101-1.proof").read_bytes())
        assert folder.results()[1]["proof"]["power"] == 1
    assert step > 100


def test_separate_processes_share_one_queue(folder):
    exponents = [p for p in range(2001, 2600, 2) if all(p % d for d in range(3, 52))]
    folder.queue(*(f"Test={aid(p)},{p}" for p in exponents))
    assert [process.wait(120) for process in [folder.start() for _ in range(4)]] == [0] * 4
    results = sorted(folder.results(), key=lambda result: result["exponent"])
    assert [result["aid"] for result in results] == [aid(p) for p in exponents]
    assert all(r.get("res64", "0" * 16).lower() == ll_residue(r["exponent"]) for r in results[::9])


def test_a_worker_that_lost_its_claim_writes_nothing_more(folder):
    folder.queue(f"Test={BRIEF}")
    sleeper = folder.start("-c", 100)
    wait_until(lambda: len(folder.checkpoints(BRIEF)) > 1)
    sleeper.send_signal(signal.SIGSTOP)
    assert folder.run().stdout == ""
    # What a file server does when a machine has been silent for too long.
    for lock in [*folder.path.glob("cllucas-*/*.lock"), *folder.path.glob("*.lck")]:
        lock.unlink()
    assert "resuming" in folder.run().stderr
    before = sorted(folder.path.glob("cllucas-*/**/*"))
    sleeper.send_signal(signal.SIGCONT)
    assert sleeper.wait(60) == 1
    assert "lost the claim" in sleeper.said()
    assert len(folder.results()) == 1
    assert sorted(folder.path.glob("cllucas-*/**/*")) == before


def test_our_own_stale_lock_is_recovered(folder):
    folder.queue("Test=127")
    for name in ("worktodo.txt.lck", "results.txt.lck"):
        (folder / name).write_text("cllucas process 1 on elsewhere\n")
    folder.run()
    assert len(folder.results()) == 1
    assert not list(folder.path.glob("*.lck"))


@pytest.mark.parametrize("name", ["worktodo.txt.lck", "results.txt.lck"])
def test_another_programs_lock_is_respected(folder, name):
    folder.queue("Test=127")
    (folder / name).touch()
    process = folder.start()
    wait_until(lambda: f"{name} is held by another program" in process.said())
    process.terminate()
    assert process.wait(2) == 0
    assert folder.results() == []

    process = folder.start()
    wait_until(lambda: "is held" in process.said())
    (folder / name).unlink()
    assert process.wait(10) == 0
    assert len(folder.results()) == 1


def test_a_long_queue_starts_and_a_huge_one_is_refused(folder):
    folder.queue("Test=2207", *[f"Test={aid(n)},1199999993,75,1" for n in range(100000)])
    assert "Iteration 10 M( 2207 )" in folder.run("--iterations", 10).stdout
    (folder / "worktodo.txt").write_text("\n" * 1000001)
    assert "limit of 1000000 lines" in folder.run(status=2).stderr
    with (folder / "worktodo.txt").open("w") as file:
        file.truncate(2**40)
    assert "larger than the limit" in folder.run(status=2).stderr


def test_a_queue_from_powershell_is_read_and_stays_utf16(folder):
    queue = folder / "worktodo.txt"
    queue.write_bytes("\ufeff# café 😀\r\nTest=127\r\n".encode("utf-16-le"))
    (folder / "worktodo.add").write_bytes("\ufeffTest=61\r\n".encode("utf-16-le"))
    (folder / "cllucas.cfg").write_bytes('\ufeffuser = "zoë";\r\n'.encode("utf-16-le"))
    folder.run()
    with queue.open("ab") as file:  # as >> does
        file.write("Test=89\r\n".encode("utf-16-le"))
    folder.run("--add", 107)
    folder.run()
    assert folder.exponents() == [127, 61, 89, 107]
    assert folder.results()[0]["user"] == "zoë"
    assert queue.read_bytes() == "\ufeff# café 😀\r\n".encode("utf-16-le")


@pytest.mark.parametrize(
    "contents",
    ["\ufeffTest=127\n".encode("utf-16-be"), "Test=127\n".encode("utf-16") + b"Test=61\r\n"],
)
def test_other_utf16_is_refused_by_name(folder, contents):
    (folder / "worktodo.txt").write_bytes(contents)
    assert "save it as UTF-8" in folder.run(status=2).stderr
    assert (folder / "worktodo.txt").read_bytes() == contents


def test_joined_files_and_stray_bytes(folder):
    mark = b"\xef\xbb\xbf"
    lines = [mark + b"Test=11", mark + b"Test=23", b"\x9b2J\xc2\x9b2J caf\xc3\xa9=1", b""]
    (folder / "worktodo.txt").write_bytes(b"\r\n".join(lines))
    assert "no '?2J??2J café' work" in folder.run().stderr
    assert folder.exponents() == [11, 23]
    assert b"\x9b" not in (folder / "cllucas.log").read_bytes()
