"""Each card's programs must compile as the planner expects. scripts/check-cards runs this."""

import json
import math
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

# A product of two numbers keeps one's spectrum in private memory on purpose. A product with stored
# spectra reads several of those from memory, beside which a few more spills are nothing.
TOLERATED_IN = {"multiply_rows": math.inf, "multiply_rows_by_stored": 2 * TOLERATED_BYTES}

# A batch's sums of products hold three blocks of bins at once, and the planner counts on fewer
# registers than they get. These bounds are today's worst, so that it gets no worse unnoticed.
TOLERATED_IN["combine_rows"] = 5 * TOLERATED_BYTES
LEAST_SHARE_OF_A_BATCHS_GROUPS = 0.5

# A plan is chosen alike for 2^n - 1 and 2^n + 1, and the twist of a first radix of 16 takes more.
TOLERATED_WITH_A_TWIST = TOLERATED_IN | {"resident_iterations": 3 * TOLERATED_BYTES}


@pytest.mark.parametrize("about", PLANS, ids=[about["file"] for about in PLANS])
def test_a_program_suits_its_card(about):
    kernels = compile_kernels(Path(FOLDER.name) / about["file"], about)
    print(about["card"], about.get("plan", ""), *kernels, sep="\n")
    assert {"resident_iterations", "fused_columns", "step0", "search_windows"} & {
        k.name for k in kernels
    }
    assert 0 < max(k.local_bytes for k in kernels) <= about["local_memory"]
    is_batch = any(k.name == "combine_rows" for k in kernels)
    least_groups = about["groups"] * (LEAST_SHARE_OF_A_BATCHS_GROUPS if is_batch else 1)
    assert [k for k in kernels if k.groups < least_groups] == []
    tolerated = TOLERATED_WITH_A_TWIST if "plus-one" in about["file"] else TOLERATED_IN
    assert [k for k in kernels if k.spilled_bytes > tolerated.get(k.name, TOLERATED_BYTES)] == []
