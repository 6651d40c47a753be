"""The library's examples, with every access of their kernels checked."""

import pytest
from harness import BUILD, output_under_oclgrind

pytestmark = pytest.mark.slow


def test_the_blurred_spot_stays_where_it_was():
    lines = output_under_oclgrind([BUILD / "tests/blur"]).splitlines()
    assert [(y, line.index("@")) for y, line in enumerate(lines) if "@" in line] == [(6, 40)]


def test_real_data_comes_back():
    assert output_under_oclgrind([BUILD / "tests/round_trip"]).startswith("4200 of 4200 ")
