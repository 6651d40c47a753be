import json
import os
import pty
import re
import subprocess
import termios

import pytest
from harness import BUILD, ENDLESS, PROGRAM, ROOT, ll_residue, ll_value, primes, res64

VERSION = r"cllucas v\d+\.\d+\.\d+"


def test_lines_are_cllucas_own(folder):
    lines = folder.run("-e", 10007, "-c", 4000).stdout.splitlines()
    assert len(lines) == 3
    assert re.fullmatch(
        rf"Iteration 4000 M\( 10007 \)C, 0x{res64(ll_value(10007, 4000))}, n = \d+, {VERSION}"
        r" err = 0\.\d{4} \(\d+:\d\d real, \d+\.\d{4} ms/iter, ETA \d+:\d\d\)",
        lines[0],
    )
    assert re.fullmatch(rf"M\( 10007 \)C, 0x2cc5456d685892e3, n = \d+, {VERSION}", lines[2])


@pytest.mark.parametrize("p", [2, 3, 521, 9689])
def test_primes(folder, p):
    assert re.fullmatch(rf"M\( {p} \)P, n = \d+, {VERSION}\n", folder.run(p).stdout)
    [result] = folder.results()
    assert (result["status"], result["exponent"], result["worktype"]) == ("P", p, "LL")


def test_result_line_is_strict_json(folder):
    name = 'Zoë "the" \\ 10%s\n'
    folder.run(11, "--user", name, "--computer", "a;b")
    [result] = folder.results()
    assert (result["user"], result["computer"]) == (name, "a;b")
    assert result["res64"] == "00000000000006C8"
    assert result["error-code"] == "00000000"
    assert result["program"]["name"] == "cllucas"
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", result["timestamp"])
    assert "aid" not in result


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-e 0", "out of range"),
        ("1", "out of range"),
        ("-7", "not an exponent"),
        ("-e -7", "not an exponent"),
        ("9689x", "not an exponent"),
        ("-e 1200000041", "out of range"),
        ("-e 4294976985", "out of range"),
        ("-e 99999999999999999999999", "out of range"),
        ("-e 1000001", "101 divides it"),
        ("-e", "needs a value"),
        ("a.txt b.txt", "too many"),
        ("-e 7 9", "3 divides it"),
        ("2,976,221", "drop the commas"),
        ("-e 24-28", "no prime from 24"),
        ("-e 100-10", "no prime from 100"),
        ("-e 2-1200000000", "more than 1000000"),
        ("-e 2-99999999999", "greatest exponent"),
        ("2^127+3", "not an exponent"),
        ("-ll 7 --prp", "no other kind"),
        ("--stauts", "did you mean --status?"),
        ("7 --Proof_Power=3", "did you mean --proof-power?"),
        ("7 -iteration 3", "did you mean --iterations?"),
        ("--status --html --json", "no other format"),
        ("-e 7 -r", "cannot go together"),
        ("--colour", "unknown option"),
        ("--bench", "unknown option"),
        ("missing.txt", "no queue"),
        ("", "no queue"),
        ("--prp", "goes with -e"),
        ("7 --shift 7", "less than the exponent"),
        ("7 --iterations 0", "from 1 to"),
        ("7 --engine abacus", "no engine"),
        ("607 --engine fft", "start at exponent 1000"),
        ("86243 -f 1024", "too short"),
        ("86243 -f 4M", "too long"),
        ("86243 -f 4099", "not in the table"),
        ("86243 -f big", "number of words"),
        ("86243 -threads 7", "from 32 to 1024"),
        ("86243 --plan quick", "not a plan"),
        ("86243 -d 99", "no device '99'"),
        ("--self-test=some", "takes full"),
        ("--benchmark 9", "3 divides it"),
    ],
)
def test_bad_input_gets_one_line(folder, arguments, cause):
    done = folder.run(*arguments.split(), status=2)
    assert done.stdout == ""
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1
    assert not list(folder.path.iterdir())


def test_iterations_saves_and_writes_no_result(folder):
    assert res64(ll_value(2207, 100)) in folder.run(2207, "--iterations", 100).stdout
    assert res64(ll_value(2207, 100)) in folder.run(2207, "--iterations", 100).stdout
    assert folder.results() == []
    done = folder.run(2207, "-t", "-aggressive", "-polite", 0, "-threads", 64)
    assert "at iteration 100" in done.stderr
    assert ll_residue(2207) in done.stdout


def bars_on_a_terminal(folder, columns):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    arguments = [ENDLESS, "--engine", "gmp", "--iterations", 200]
    process = subprocess.Popen(folder.command(arguments), stdout=theirs)
    os.close(theirs)
    shown = b""
    while b"Iteration 200 " not in shown:
        shown += os.read(ours, 4096)
    assert process.wait() == 0
    return [line for line in shown.decode().split("\r\x1b[K") if line.startswith("M")]


def test_a_terminal_gets_a_live_bar(folder):
    bar = r"M1257787 LL \[[#-]+\] +\d+\.\d\d% [\d.]+ .s/iter, ETA [\d:]+"
    assert any(re.fullmatch(bar, line) for line in bars_on_a_terminal(folder, 80))


def test_the_bar_fits_40_columns(folder):
    bars = bars_on_a_terminal(folder, 40)
    assert max(map(len, bars)) < 40
    assert any(re.fullmatch(r"M1257787.* \[-+\] +[\d.]+% ETA [\d:]+", line) for line in bars)


@pytest.mark.parametrize(
    ("arguments", "exponents"),
    [
        (["-ll", 127], [127]),
        (["M127"], [127]),
        (["-e", "m127"], [127]),
        (["2^127-1"], [127]),
        (["-e", "2^127 - 1"], [127]),
        ([11, "M13", "2^17-1"], [11, 13, 17]),
        (["-e", 11, 13, "--prp"], [11, 13]),
        (["-e", "11,13"], [11, 13]),
        (["-e", "89-200"], primes(89, 200)),
        (["1-10"], [2, 3, 5, 7]),
    ],
)
def test_exponents_as_people_write_them(folder, arguments, exponents):
    folder.run(*arguments)
    assert folder.exponents() == exponents


def test_a_queue_named_like_an_exponent_is_still_a_queue(folder):
    folder.queue("Test=11", name="M127")
    folder.run("M127")
    assert folder.exponents() == [11]


def test_other_programs_names_for_options(folder):
    done = folder.run("-ll", 9697, "-fft", "1K", "-iters", 10)
    assert f"Iteration 10 M( 9697 )C, 0x{res64(ll_value(9697, 10))}, n = 1024" in done.stdout
    folder.run("-prp", 2207, "-proof", 2, "-cpu", "attic")
    [result] = folder.results()
    assert (result["proof"]["power"], result["computer"]) == (2, "attic")


def test_benchmark(folder):
    [row] = json.loads(folder.run("--benchmark", 10007, "--engine", "fft", "--json").stdout)
    assert (row["exponent"], row["fft_length"]) == (10007, 512)
    assert row["microseconds"] > 0
    assert 0 < row["roundoff"] < 0.4
    assert not list(folder.path.iterdir())


def flags_in_help(folder):
    flags = re.findall(r"^ +(?:-\w, )?(--[a-z0-9-]+)", folder.run("--help").stdout, re.MULTILINE)
    assert len(flags) > 50
    return flags


def test_a_hybrid_with_no_length_for_the_exponent(folder):
    said = folder.run(1150000009, "--plan", "hybrid61-portable", status=2).stderr
    assert "no length that holds exponent 1150000009" in said


def test_every_option_is_in_the_manual(folder):
    text = (ROOT / "docs/usage.md").read_text()
    missing = [f for f in flags_in_help(folder) if not re.search(rf"{f[1:]}(?![\w-])", text)]
    assert missing == []


def test_the_man_page_has_an_entry_for_every_option(folder):
    page = (BUILD / "packaging/cllucas.1").read_text().replace("\\-", "-")
    entries = re.findall(r"^\.TP\n\.B (?:-\w, )?(--[a-z0-9-]+).*\n\w", page, re.MULTILINE)
    assert entries == flags_in_help(folder)


def completions(*words):
    script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _cllucas "$1"'
    script += '; echo "${COMPREPLY[@]}"'
    command = ["bash", "-c", script, "-", ROOT / "packaging/completion.bash", PROGRAM, *words]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_completion_knows_every_option_and_its_choices(folder):
    assert completions("--") == flags_in_help(folder)
    assert completions("-ite") == ["-iterations", "-iters"]
    assert completions("--engine", "") == ["fft", "ntt", "gmp"]
    assert completions("-stage2", "p") == ["pairing", "polynomial"]
    assert completions("--dir", "") == []
