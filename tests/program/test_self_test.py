"""What the self-test covers, and that it blames a device for nothing but its own faults."""

import pytest

FULL_PLAN = "portable:16x1:4.2.2x2:2.2.4x2"


def rows(done):
    return [line.split() for line in done.stdout.splitlines()[2:-1]]


def test_a_range(folder):
    done = folder.run("--self-test=448-512", "--engine", "fft", OBJECTS_COUNTED=1)
    assert [row[-1] for row in rows(done)] == ["ok"] * 5
    assert done.stdout.endswith("Self-test passed: 5 rows.\n")
    assert done.stderr.count("shim saw clCreateContext") == 1
    assert not list(folder.path.iterdir())


def test_a_full_plan_names_its_engine_and_length(folder):
    done = folder.run("-r", "--plan", FULL_PLAN)
    assert [(row[0], row[1], row[3]) for row in rows(done)] == [("random", "fft", "512")]


def test_the_hybrids_are_tested_at_their_own_limits(folder):
    exact, shorter, longer = rows(folder.run("--self-test=256", "--engine", "ntt"))[:3]
    assert [row[0] for row in (exact, shorter, longer)] == ["random", "hybrid", "hybrid"]
    assert int(shorter[2]) < int(exact[2]) < int(longer[2])
    assert all(0.05 < float(row[5]) < 0.3 for row in (exact, shorter, longer))


def test_a_form_may_name_its_engine(folder):
    done = folder.run("--self-test=64", "--plan", "ntt-portable")
    assert [(row[1], row[3]) for row in rows(done)] == [("ntt", "64")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-r", "--plan", "quick"], "not a plan"),
        (["-r", "--plan", "ntt-portable", "--engine", "fft"], "one for --engine ntt"),
        (["-r", "--plan", "fused", "--engine", "gmp"], "no length or plan"),
        (["--self-test=1M", "--plan", FULL_PLAN], "512, is not in the self-test's range"),
        (["--self-test=4M-1M"], "no length of the table"),
        (["--self-test=80M"], "no length of the table"),
    ],
)
def test_wrong_usage_runs_no_row(folder, arguments, cause):
    done = folder.run(*arguments, status=2)
    assert cause in done.stderr
    assert done.stdout == ""


def test_rows_that_do_not_fit_are_skipped_and_counted(folder):
    done = folder.run("--self-test=384-448", "--engine", "fft", DEVICE_MEMORY=16000)
    assert [row[3] for row in rows(done)] == ["384"]
    assert done.stderr.count("MiB of device memory") == 4
    assert done.stdout.endswith("Self-test passed: 1 row, and 4 skipped.\n")


def test_a_test_of_nothing_does_not_pass(folder):
    done = folder.run("--self-test=4M", status=1, DEVICE_MEMORY=2**20)
    assert "skipped every row" in done.stderr
    assert done.stdout == ""
