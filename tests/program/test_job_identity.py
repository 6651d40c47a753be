"""No job inherits, deletes or passes for another's work; and what a factor ends."""

import json
import re

import pytest
from harness import ENDLESS, Folder, aid, fault_steps, primes, wait_until

GMP = ["--engine", "gmp"]
KNOWN = '"10722169"'
LATE_START = f"Pminus1={aid(1)},1,2,1087,-1,257,20000,30,10000,{KNOWN}"
FACTORED, ITS_FACTOR = 544139, "22853839"  # found with B1 = 7, and slow to test


def statuses(folder):
    return [result["status"] for result in folder.results()]


def chance(said):
    return float(re.search(r"chance of a factor is (.*?)%", said)[1])


def test_a_late_start_claims_no_b2_and_answers_no_other_line(folder):
    folder.queue(LATE_START)
    late = folder.run()
    [result] = folder.results()
    assert (result["status"], result["b2-start"], result["b2-end"]) == ("NF", 10000, 20000)
    assert "b2" not in result and "stage 2 from 10000 to 20000" in late.stdout
    folder.queue(LATE_START, f"Pminus1={aid(1)},1,2,1087,-1,257,10000,{KNOWN}")
    folder.run()
    assert [r.get("factors") for r in folder.results()] == [None, ["2144921195591"]]
    folder.queue(f"Pminus1=1,2,1087,-1,257,20000,30,{KNOWN}")
    assert chance(late.stderr) < chance(folder.run().stderr) - 1


def test_a_late_start_completes_the_b2_of_an_earlier_result(folder):
    folder.queue("Pminus1=1,2,1061,-1,100,1000", "Pminus1=1,2,1061,-1,100,2000,0,1000")
    folder.queue("Pminus1=1,2,1061,-1,100,4000,0,3000", "Pminus1=1,2,1061,-1,200,3000,0,2000")
    folder.run()
    assert [result.get("b2") for result in folder.results()] == [1000, 2000, None, None]


def test_given_bounds_do_not_answer_a_line_that_leaves_them_open(folder):
    lines = [f"Pminus1={aid(1)},1,2,1061,-1,20,20", f"B2=100;Pfactor={aid(1)},1061"]
    for _ in range(2):
        folder.queue(*lines)
        folder.run()
    assert statuses(folder) == ["NF", "NF"]


def test_a_result_of_another_kind_is_not_matched_by_its_prefix(folder):
    other = {"exponent": 11, "worktype": "PRP-5", "status": "C", "res64": "1", "aid": aid(1)}
    folder.queue(json.dumps(other), name="results.txt")
    folder.queue(f"PRP={aid(1)},1,2,11,-1")
    folder.run()
    assert [result["worktype"] for result in folder.results()] == ["PRP-5", "PRP-3"]


def stop_in_stage_2(folder, *command):
    process = folder.start(*command)
    wait_until(lambda: [w for w in folder.busy_workers() if w["job"]["test"] == "P-1 stage 2"])
    process.terminate()
    assert process.wait(30) == 0
    return process.said()


@pytest.mark.parametrize("other", [["--b2", 5000], ["--b2", 0], ["--b2", 500, "--b1", 100]])
def test_one_p_minus_1_leaves_the_files_of_another(folder, other):
    command = [1277, "--pminus1", "--b1", 1000, "--b2", "1e10", "--stage2", "pairing"]
    stop_in_stage_2(folder, *command)
    before = folder.names()
    folder.run(*command, *other)
    assert folder.names() == [*before, "results.txt"]
    said = stop_in_stage_2(folder, *command)
    assert "resuming P-1 stage 2" in said and "stage 1 of" not in said


def test_a_stage_1_stays_while_another_job_needs_it(folder):
    command = [1061, "--pminus1", "--b1", 1000]
    folder.run(*command, "--b2", 5000, "--iterations", 700)
    folder.run(*command, "--b2", 0)
    assert "stage 1 of" not in folder.run(*command, "--b2", 5000).stderr
    assert folder.names() == ["results.txt"]


@pytest.mark.parametrize("first", [["--b1", 20], ["--b2", 30], []])
def test_chosen_bounds_belong_to_the_job_that_chose_them(folder, first):
    command = [86453, "--pminus1", *GMP, *first, "--iterations", 5]
    own = re.search(r"with B1 = .*?:", folder.run(*command).stderr)[0]
    folder.queue(f"Pfactor={aid(1)},1,2,86453,-1,35,2")
    said = folder.run(*GMP, "--iterations", 3).stderr
    assert int(re.search(r"with B1 = (\d+)", said)[1]) > 100
    assert len(json.loads((folder / "cllucas-86453/pm1.bounds.json").read_text())["jobs"]) == 2
    assert own in folder.run(*command).stderr


@pytest.mark.parametrize(
    ("gibibytes", "outcome"), [(0.0003, "chosen again"), ("0.00001", "without it")]
)
def test_less_memory_never_sets_aside_a_test_over_our_own_bounds(folder, gibibytes, outcome):
    folder.queue("PRP=1,2,86453,-1,35,2")
    before = folder.run(*GMP, "--iterations", 5).stderr
    said = folder.run(*GMP, "--iterations", 9, "--device-memory", gibibytes).stderr
    assert outcome in said and "set aside" not in said
    assert ("resuming P-1 stage 1" in said) == (outcome == "chosen again")
    assert before.splitlines()[0] in folder.run(*GMP, "--iterations", 12).stderr


def test_a_factor_ends_the_tests_that_wait_and_spares_the_rest(folder):
    p = 1009
    (folder / f"M{p}.cert").write_bytes(b"\3" + bytes(p // 8))
    folder.queue(f"Pminus1={aid(1)},1,2,{p},-1,107,107", f"PRP={aid(2)},1,2,{p},-1,40,0")
    folder.queue(f"Test={p}", f'PRP=1,2,{p},-1,"3454817"')
    assert folder.run().stderr.count("has the factor 3454817") == 2
    folder.queue(f"Cert={aid(3)},1,2,{p},-1,9", f"DoubleCheck={p}")
    folder.run()
    folder.run(p)
    assert [r["worktype"] for r in folder.results()] == ["P-1", "PRP-3", "Cert", "LL"]
    assert "known-factors" in folder.results()[1] and folder.lines() == []


def by_command(folder):
    folder.run(FACTORED, *GMP, "--pminus1", "--b1", 7, "--b2", 0, "--results-file", "results-9.txt")


def by_another_program(folder):
    found = {"status": "F", "exponent": FACTORED, "worktype": "TF", "factors": [ITS_FACTOR]}
    folder.queue(f"[Sat Jan 2] {json.dumps(found)}", name="results.json.txt")


def by_another_daemon(folder):
    folder.queue(f"Pminus1=1,2,{FACTORED},-1,7,7", name="other.txt")
    folder.start("--daemon", *GMP, "other.txt", "--results-file", "found.json")


@pytest.mark.parametrize("find", [by_command, by_another_program, by_another_daemon])
def test_a_factor_ends_a_running_test(folder, find):
    folder.queue(f"PRP={aid(1)},1,2,{FACTORED},-1", f"Test={ENDLESS}", f"Test={FACTORED}")
    folder.start(*GMP)
    wait_until(folder.busy_workers)
    find(folder)
    wait_until(lambda: folder.lines() == [f"Test={ENDLESS}"])
    wait_until(lambda: [w["job"]["exponent"] for w in folder.busy_workers()] == [ENDLESS])
    assert folder.results() == [] and folder.checkpoints(FACTORED)


def test_a_false_factor_ends_nothing(folder):
    for factor in ("25", "1", "2047"):
        found = {"status": "F", "exponent": 11, "worktype": "TF", "factors": [factor]}
        folder.queue(json.dumps(found), name="results.txt")
    folder.queue("Test=11")
    folder.run()
    assert statuses(folder)[-1] == "C"


def test_a_tests_own_factor_leaves_the_checkpoints_of_another(folder):
    folder.run(1009, "--prp", "--iterations", 600)
    folder.queue(f"B1=107,B2=107;PRP={aid(1)},1,2,1009,-1,20,1")
    folder.run()
    assert (statuses(folder), folder.lines()) == (["F"], [])
    assert "resuming the PRP test" in folder.run(1009, "--prp").stderr
    assert not (folder / "cllucas-1009").exists()


def test_a_stopped_range_goes_on_where_it_was(folder):
    process = folder.start("9000-9300")
    wait_until(lambda: len(folder.results()) >= 3)
    process.terminate()
    assert process.wait(10) == 0
    folder.run("11-13")
    assert "going on after" in folder.run("9000-9300").stderr
    assert [p for p in folder.exponents() if p > 13] == primes(9000, 9300)
    folder.run("11-13")
    assert folder.exponents()[-2:] == [11, 13] and not list(folder.path.glob(".cllucas/*"))


@pytest.mark.slow
def test_a_range_that_is_killed_at_any_step_reports_each_exponent_once(tmp_path):
    for step in fault_steps():
        folder = Folder(tmp_path / str(step))
        done = folder.run("11,23,29", status=None, DISK_FAULT=f"kill:{step}")
        has_ended = len(folder.results()) == 3 and not list(folder.path.glob(".cllucas/*.series"))
        if not has_ended:
            folder.run("11,23,29", DISK_QUICK=1)
        assert folder.exponents() == [11, 23, 29], step
        if "shim struck" not in done.stderr:
            break
    assert step > 50
