import re

import pytest
from harness import ROOT


def test_settings_apply_and_flags_win(folder):
    (folder / "cllucas.cfg").write_text(
        'user = "ann"; computer = "one"; results_file = "out.txt";\n'
        "checkpoint_iterations = 1000; devices = [0];"
    )
    done = folder.run(2207, "--computer", "two")
    [result] = folder.results("out.txt")
    assert (result["user"], result["computer"]) == ("ann", "two")
    assert "Iteration 2000 " in done.stdout


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffuser = "zoë";\r\n',
        '\n\n  User="zoë" # no newline',
        'USER : "zoë"\r\n// note\r\n',
        'user = /* mine */\n  "zoë"\nautoprimenet = # off\n  FALSE',
        '# old Mac\ruser\xa0= "zoë";\r',
        'polite = 0;\n\ufeffuser = "zoë"; /* @include "x" */',
    ],
)
def test_as_people_save_it(folder, text):
    (folder / "other.cfg").write_bytes(text.encode())
    folder.run(7, "--config", "other.cfg")
    assert folder.results()[0]["user"] == "zoë"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'\nusre = "ann";', "cllucas.cfg:2: usre is not a setting"),
        (b"user = 7;", "cllucas.cfg:1: user must be text"),
        (b'proof_power = "9";', "cllucas.cfg:1: proof_power must be a whole number"),
        (b"\n\nproof_power = -1;", "cllucas.cfg:3: proof_power must be a whole number from 0"),
        (b"autoprimenet = 1;", "cllucas.cfg:1: autoprimenet must be true or false"),
        (b"shift = 1;", "cllucas.cfg:1: shift is not a setting"),
        (b"proof_power = 4294967299;", "from 0 to 13, not '4294967299'"),
        (b"proof_power = 0x100000003;", "from 0 to 13, not '4294967299'"),
        (b'\n/* off\nuser = "ann";', "cllucas.cfg:2: the /* comment that starts here is never"),
        (b'user = "ann;\npolite = 1;', "cllucas.cfg:1: the text in quotes that starts here"),
        (b'@include "absent.cfg"', "cllucas.cfg:1: the included file absent.cfg is missing"),
        (b'@include "cllucas.cfg"', "does one include itself"),
        (b"user ann", "cllucas.cfg:1: syntax error"),
        (b"user = ann", "cllucas.cfg:1: this setting lacks a value"),
        (b"user =\n", "cllucas.cfg:1: this setting lacks a value"),
        (b"\nuser = ;", "cllucas.cfg:2: this setting lacks a value"),
        (b"user : # later\n\ntrue_name = 1", "cllucas.cfg:1: this setting lacks a value"),
        (b'user =\n@include "x"', "cllucas.cfg:1: this setting lacks a value"),
        ('user = "zoë";'.encode("latin-1"), "not UTF-8"),
        ('\ufeffuser = "ann";'.encode("utf-16-be"), "UTF-16"),
        (b"#" * 100000, "larger than the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_mistakes_are_named(folder, data, cause):
    (folder / "cllucas.cfg").write_bytes(data)
    assert cause in folder.run(7, status=2).stderr


def test_the_example_is_valid_with_every_line_switched_on(folder):
    example = (ROOT / "packaging/cllucas.cfg.example").read_text()
    switched_on, count = re.subn(r"^# (\w+ = .*;)$", r"\1", example, flags=re.MULTILINE)
    assert count >= 20
    (folder / "cllucas.cfg").write_text(switched_on)
    assert folder.status()["daemon"] == "none"


@pytest.mark.parametrize("mistake", ['usre = "ann";', "user = ann;", "polite = 4294967297;"])
def test_an_included_file_is_read_and_blamed_alike(folder, mistake):
    (folder / "cllucas.cfg").write_text('@include "mine.cfg"\ncomputer = "1234567890123";\n')
    (folder / "mine.cfg").write_text(f"\n\n{mistake}")
    assert "cllucas: mine.cfg:3: " in folder.run(7, status=2).stderr
    (folder / "mine.cfg").write_text('\ufeffuser = "ann"; # no newline')
    folder.run(7)
    assert [(r["user"], r["computer"]) for r in folder.results()] == [("ann", "1234567890123")]
