"""A failed exact check, as the user sees it. tests/unit/test_kernel_faults.c has the faults."""

import re
import shutil

import pytest
from harness import ROOT, ll_residue, version_of, wait_until

P = 9697


@pytest.mark.parametrize("engine", ["fft", "ntt"])
def test_it_is_counted_in_the_log_the_checkpoint_and_the_result(folder, engine):
    command = [P, "--engine", engine, "-c", 1000]
    folder.run(*command, "--iterations", 1)
    done = folder.run(*command, "--iterations", 4000, DEVICE_ZERO=2500)
    assert "the exact check failed by iteration 3000; going back to iteration 2000" in done.stderr
    assert version_of(folder.checkpoints(P)[-1]) == 3
    assert ll_residue(P) in folder.run(P).stdout
    [result] = folder.results()
    assert result["errors"] == {"Jacobi": 0, "exact-check": 1}
    assert result["error-code"] == "00000010"


def test_it_is_counted_in_the_status(folder):
    command = [P, "--engine", "fft", "-c", 100]
    folder.run(*command, "--iterations", 1)
    folder.start(*command, "--polite", 1, DEVICE_ZERO=150)
    wait_until(lambda: re.search(r'"errors": ?1\b', folder.run("--status", "--json").stdout))


def test_a_prp_test_leaves_it_to_the_gerbicz_check(folder):
    command = [P, "--prp", "--engine", "fft", "-c", 1000]
    folder.run(*command, "--iterations", 1)
    folder.run(*command, DEVICE_ZERO=2500)
    assert folder.results()[0]["errors"] == {"gerbicz": 0, "zero": 1}


def test_a_checkpoint_of_format_3_opens(folder):
    shutil.copytree(ROOT / "tests/samples/format-3", folder.path, dirs_exist_ok=True)
    done = folder.run(P)
    assert f"resuming the LL test of M{P} at iteration 4000" in done.stderr
    assert ll_residue(P) in done.stdout
    assert folder.results()[0]["errors"]["exact-check"] == 1
