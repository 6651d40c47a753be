"""P-1 in a queue: its own lines, what a test's line owes, and kills at every step."""

import pytest
from harness import Folder, aid, fault_steps, ll_residue, prp_residue, wait_until

WITHOUT = "--no-pminus1-first"


def summary(folder):
    return [(r["exponent"], r["worktype"], r["status"], r.get("aid")) for r in folder.results()]


def test_lines_with_bounds_and_known_factors(folder):
    folder.queue(
        f'Pminus1={aid(1)},1,2,1087,-1,257,9719,60,"10722169"',
        "Pminus1=1,2,1009,-1,16,200,0,180",
        "Pminus1=1,2,1009,-1,16,200,0,107",
        "Pminus1=1,2,1061,-1,100,0",
        "Pminus1=1,2,1061,-1,100,100",
        f"B1=53;Pfactor={aid(2)},1,2,1091,-1,10,1",
        "PFactor=1103,10,0",
    )
    folder.run("--stage2", "pairing")
    results = sorted(folder.results(), key=lambda result: result["exponent"])
    assert [result["status"] for result in results] == ["NF", "F", "NF", "NF", "F", "F", "F"]
    assert [result.get("b2") for result in results[2:4]] == [10000, None]
    assert {
        "factors": ["2144921195591"],
        "known-factors": ["10722169"],
        "b1": 257,
        "b2": 9719,
        "aid": aid(1),
    }.items() <= results[4].items()
    assert (results[5]["b1"], results[5]["aid"]) == (53, aid(2))
    assert "2207" in results[6]["factors"]
    assert folder.names() == ["cllucas.log", "results.txt", "worktodo.txt"]
    assert folder.lines() == []
    assert "F 2207" in folder.run("--status").stdout


@pytest.mark.parametrize(
    ("settings", "flags", "outcome"),
    [
        ("", [], "F"),
        ("", [WITHOUT], "C"),
        ("pminus1_first = false;", [], "C"),
        ("pminus1_first = false;", ["--pminus1-first"], "F"),
    ],
)
@pytest.mark.parametrize("workers", [[], ["-d", "0,0"]])
def test_p_minus_1_comes_first_unless_it_is_turned_off(folder, settings, flags, outcome, workers):
    (folder / "cllucas.cfg").write_text(settings)
    folder.queue("B1=107;PRP=1,2,1009,-1,20,1")
    said = folder.run(*flags, *workers).stderr
    assert [result["status"] for result in folder.results()] == [outcome]
    assert ("pminus1_first is turned off" in said) == (outcome == "C")


def test_p_minus_1_does_not_pay_near_the_end_of_a_test(folder):
    line = "PRP=1,2,19937,-1,20,1"
    folder.queue(line)
    assert "P-1 on M19937 with" in folder.run("--iterations", 1).stderr
    folder.run("--clean", "--yes", 19937)
    folder.run(WITHOUT, "--iterations", 19930)
    assert "would cost more than it may save" in folder.run("--iterations", 19931).stderr


def test_a_line_with_only_an_exponent(folder):
    folder.queue("B1=5000,B2=10000;PFactor=95531")
    folder.run("--engine", "gmp")
    assert "13803875790740641" in folder.results()[0]["factors"]


def test_a_factor_ends_the_assignment_with_all_its_files(folder):
    folder.queue(f"B1=16,B2=107;PRP={aid(1)},1,2,1009,-1,20,1")
    folder.run(WITHOUT, "--iterations", 600)
    assert folder.checkpoints(1009)
    folder.run()
    assert summary(folder) == [(1009, "P-1", "F", aid(1))]
    assert (folder.lines(), folder.names()) == ([], ["cllucas.log", "results.txt", "worktodo.txt"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("PRP={},1,2,1061,-1,20, 1.3 ,3,1 # mine", "PRP={},1,2,1061,-1,20, 0 ,3,1 # mine"),
        ("Test={},1061,20,0", "Test={},1061,20,1"),
        ("doublecheck={},1061,0,20", "doublecheck={},1061,1,20"),
    ],
)
def test_with_no_factor_only_the_owing_field_changes(folder, before, after):
    def text(line):
        return f"\ufeff# é\r\nB1=50,B2=500;{line.format(aid(1))}\r\n{before.format(aid(2))}\r\n"

    (folder / "worktodo.txt").write_bytes(text(before).encode())
    folder.run("--iterations", 500)
    assert summary(folder) == [(1061, "P-1", "NF", aid(1))]
    assert (folder / "worktodo.txt").read_bytes().decode() == text(after)
    folder.run()
    test = folder.results()[1]
    residue = prp_residue(1061) if "PRP" in before else ll_residue(1061)
    assert (test["aid"], test["res64"].lower()) == (aid(1), residue)


def test_p_minus_1_that_would_not_pay_only_changes_the_line(folder):
    folder.queue("PRP=1,2,1061,-1,99,1")
    assert "would cost more than it may save" in folder.run("--iterations", 9).stderr
    assert (folder.results(), folder.lines()) == ([], ["PRP=1,2,1061,-1,99,0"])


def test_bad_bounds_matter_only_if_p_minus_1_would_run(folder):
    folder.queue("B1=1e10;PRP=1,2,1061,-1,20,1")
    assert "B1 from 2 to 1e9" in folder.run().stderr
    assert folder.results() == []
    folder.run(WITHOUT)
    assert folder.exponents() == [1061]


def test_a_stale_queue_repeats_nothing(folder):
    lines = [
        f"B1=107,B2=107;PRP={aid(1)},1,2,1009,-1,20,1",
        f"Pminus1={aid(2)},1,2,1061,-1,50,500",
        f"B1=50,B2=500;PRP={aid(3)},1,2,1061,-1,20,1",
    ]
    for _ in range(2):
        (folder / "worktodo.txt").write_text("\n".join([*lines, ""]))
        said = folder.run("--iterations", 500).stderr
    assert said.count("already has its result") == 3
    assert (len(folder.results()), folder.lines()) == (3, [lines[2][:-1] + "0"])
    (folder / "worktodo.txt").write_text(lines[1].replace(",500", ",600") + "\n")
    folder.run()
    assert folder.results()[-1]["b2"] == 600


def test_the_line_is_changed_once_its_writer_has_gone(folder):
    folder.queue(f"B1=50,B2=500;PRP={aid(1)},1,2,1061,-1,20,1")
    with (folder / "worktodo.txt").open("a"):
        assert "will be changed later" in folder.run("--iterations", 500).stderr
        folder.run("--iterations", 600)
    folder.run("--iterations", 700)
    assert summary(folder) == [(1061, "P-1", "NF", aid(1))]
    assert folder.lines()[0].endswith(",20,0")


KILLED = {
    "Pminus1": ("Pminus1={},1,2,1009,-1,16,107", ["F"]),
    "owed, with a factor": ("B1=16,B2=107;PRP={},1,2,1009,-1,20,1", ["F"]),
    "owed, with none": ("B1=16,B2=50;Test={},1009,20,0", ["NF", "C"]),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["kill", "fail"])
@pytest.mark.parametrize("job", KILLED)
def test_a_kill_or_a_full_disk_at_each_step(tmp_path, job, fault):
    line, statuses = KILLED[job]
    for step in fault_steps():
        folder = Folder(tmp_path / str(step))
        folder.queue(line.format(aid(1)))
        done = folder.run(status=None, DISK_FAULT=f"{fault}:{step}")
        if "shim struck" not in done.stderr:
            break
        has_ended = [result["status"] for result in folder.results()] == statuses
        assert has_ended or len(folder.lines()) == 1, step
        folder.run(DISK_QUICK=1)
        assert [result["status"] for result in folder.results()] == statuses, step
        assert folder.lines() == [], step
        assert not list(folder.path.glob("cllucas-*/*pm1*")), step
    assert step > 50


def test_the_queue_is_locked_from_the_result_until_the_line_has_changed(folder):
    folder.queue(f"B1=50,B2=500;PRP={aid(1)},1,2,1061,-1,20,1")
    (folder / "results.txt.lck").touch()
    process = folder.start("--iterations", 500)
    wait_until((folder / "cllucas-1061/prp.pm1.result").exists)
    wait_until((folder / "worktodo.txt.lck").exists)
    assert folder.results() == []
    (folder / "results.txt.lck").unlink()
    assert process.wait(10) == 0
    assert (len(folder.results()), folder.lines()[0][-1]) == (1, "0")


# A gcd of this size takes long enough for other work to begin.
SLOW_GCD = "1,2,4422989,-1"


@pytest.mark.slow
def test_other_jobs_run_during_a_gcd(folder):
    folder.queue(f"Pminus1={SLOW_GCD},2,2", "Test=127")
    folder.run("--engine", "gmp")
    assert (folder.exponents(), folder.lines()) == ([127, 4422989], [])


@pytest.mark.slow
def test_the_test_begins_during_the_gcd_and_a_factor_ends_it(folder):
    folder.queue("B1=2,B2=2;PRP=1,2,4422623,-1,20,1")
    folder.run("--engine", "gmp")
    assert folder.results()[0]["factors"] == [str(2 * 4422623 + 1)]
    assert "M4422623 PRP: length" in (folder / "cllucas.log").read_text()
    assert folder.names() == ["cllucas.log", "results.txt", "worktodo.txt"]


@pytest.mark.slow
def test_a_factor_from_stage_1_ends_stage_2(folder):
    folder.queue("Pminus1=1,2,4422623,-1,2,1e6")
    assert "stage 2 of M4422623 is by" in folder.run("--engine", "gmp").stderr
    [result] = folder.results()
    assert (result["status"], "b2" in result) == ("F", False)
