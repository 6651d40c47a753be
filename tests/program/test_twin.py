"""--ll-check twin, through the real program."""

import shutil

import pytest
from harness import ROOT, ll_residue, version_of

P = 9697
TWIN = ["--ll-check", "twin"]
FFT = ["--engine", "fft"]


@pytest.mark.parametrize("engine", ["fft", "ntt", "gmp"])
def test_a_test_changes_its_check_at_any_checkpoint(folder, engine):
    folder.run(P, "--engine", engine, "--iterations", 1000)
    assert "resuming" in folder.run(P, "--engine", engine, "--iterations", 2000, *TWIN).stderr
    folder.run(P, "--engine", engine, "--iterations", 3000, "--ll-check", "jacobi")
    assert ll_residue(P) in folder.run(P, "--engine", engine, *TWIN).stdout
    assert folder.results()[0]["errors"] == {"Jacobi": 0}


def test_the_setting_serves_a_queue_and_confirms_a_prime(folder):
    (folder / "cllucas.cfg").write_text('ll_check = "Twin";\n')
    folder.queue("Test=9689", "PRP=1,2,2207,-1")
    folder.run()
    assert [result["status"] for result in folder.results()] == ["P", "C"]
    assert "use jacobi or twin" in folder.run(P, "--ll-check", "both", status=2).stderr


def test_the_exact_check_still_covers_both_runs(folder):
    folder.run(P, *FFT, "--iterations", 1)
    done = folder.run(P, *FFT, *TWIN, "-c", 1000, "--iterations", 4000, DEVICE_ZERO=2500)
    assert "the exact check failed by iteration 2000; going back to iteration 1000" in done.stderr
    assert ll_residue(P) in folder.run(P).stdout
    assert folder.results()[0]["errors"] == {"Jacobi": 0, "exact-check": 1}


def test_a_checkpoint_of_format_2_opens(folder):
    shutil.copytree(ROOT / "tests/samples/format-2", folder.path, dirs_exist_ok=True)
    done = folder.run(P, "--iterations", 5000)
    assert f"resuming the LL test of M{P} at iteration 4000" in done.stderr
    assert version_of(folder.checkpoints(P)[-1]) == 3
    assert ll_residue(P) in folder.run(P).stdout
    assert folder.results()[0]["errors"]["twin"] == 1
