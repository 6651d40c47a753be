"""The unit tests and the library's example, built for Windows."""

import os
import shutil

import pytest
from wine import BUILD, run_wine

# `engine` includes digits of more than 32 bits, which is all that a `long` has here.
UNITS = [
    "device_choice",
    "engine",
    "lengths",
    "pminus1",
    "queue_file",
    "recovery",
    "sequences",
    "task",
]


@pytest.mark.parametrize("name", UNITS)
def test_unit(name, tmp_path):
    # PoCL does not see the number of threads that a Windows program sets.
    settings = {"POCL_MAX_PTHREAD_COUNT": "4", "CLLUCAS_TEST_BRIEF": "1"}
    program = BUILD / f"tests/windows/test_{name}.exe"
    assert "PASSED" in run_wine(program, cwd=tmp_path, env=os.environ | settings).stderr


def test_the_library_is_a_dll(unzipped, tmp_path):
    shutil.copy(unzipped / "library/cllucas-fft.dll", tmp_path)
    program = shutil.copy(BUILD / "tests/windows/round_trip.exe", tmp_path)
    assert run_wine(program).stdout.startswith("4200 of 4200 ")
