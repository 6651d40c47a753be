"""Each card's default plans must compile as the planner expects. scripts/check-cards runs this."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from compilers import compile_kernels

FOLDER = tempfile.TemporaryDirectory()
WRITER = Path(os.environ["CLLUCAS_BUILD"]) / "tests/write_kernels"
PLANS = [json.loads(line) for line in subprocess.check_output(WRITER, cwd=FOLDER.name).splitlines()]

# A few values that are saved once for each task cost far less than a plan with fewer threads.
TOLERATED_BYTES = 64


@pytest.mark.parametrize("about", PLANS, ids=[about["file"] for about in PLANS])
def test_a_default_plan_suits_its_card(about):
    kernels = compile_kernels(Path(FOLDER.name) / about["file"], about)
    print(about["card"], about["plan"], *kernels, sep="\n")
    assert {"resident_iterations", "fused_columns"} & {k.name for k in kernels}
    assert [k for k in kernels if k.spilled_bytes > TOLERATED_BYTES] == []
    assert [k for k in kernels if k.groups < about["groups"]] == []
