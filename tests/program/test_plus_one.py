"""Fermat and Wagstaff numbers, and other 2^n + 1."""

import json
import shutil
import subprocess

import pytest
from harness import THOROUGH, aid, only_thorough, primes, proof_holds, res64, wait_until

ENGINES = ["gmp", "fft", "ntt"] if THOROUGH else ["gmp"]
F11_FACTORS = "319489,974849,167988556341760475137,3560841906445833920513"


def number_of(result):
    assert "exponent" not in result
    return [result[key] for key in "kbnc"]


@pytest.mark.parametrize("engine", ENGINES)
def test_pepins_test_gives_the_published_residues(folder, engine):
    said = folder.run("F14", "--engine", engine).stdout.splitlines()[-1]
    assert said.startswith(
        "F( 14 )C, 0xcc52bc3c94f9774a, 15173315214 mod 2^35-1, 1986493987 mod 2^36-1, n = "
    )
    [result] = folder.results()
    assert number_of(result) == [1, 2, 16384, 1]
    assert (result["residue-type"], result["res36m1"]) == (2, 1986493987)
    [proof] = (folder / "proof/plus-one").glob("F14-*.proof")
    assert b"\nNUMBER=F14\n" in proof.read_bytes() and proof_holds(proof.read_bytes())
    assert "F14 is composite, res64 e110b2df4898dfd7" in folder.run("--verify", proof).stdout


@pytest.mark.parametrize("engine", ENGINES)
def test_lines(folder, engine):
    folder.queue(
        "PRP=1,2,2048,1",
        "Fermat,Test=11",
        f'PRP=1,2,2048,+1,99,0,3,5,"{F11_FACTORS}"',
        'PRP=N/A,1,2,10501,1,"3"',
        'PRP=1,2,10513,1,"3"',
    )
    folder.run("--engine", engine)
    assert [(r["status"], r["res64"], r["residue-type"]) for r in folder.results()] == [
        ("C", "2F2F83E6A14C7C3A", 1),
        ("C", "38AD5BCF85A1DD28", 2),
        ("P", "2F2F83E6A14C7C3A", 5),
        ("P", "0000000000000009", 5),
        ("C", "C476EDB978FA5116", 5),
    ]
    assert folder.lines() == [] and not list(folder.path.glob("cllucas-10513*"))
    headers = {p.read_bytes().split(b"\n")[4] for p in folder.path.rglob("*.proof")}
    assert b"NUMBER=(2^10501+1)/3" in headers
    assert f"NUMBER=(F11)/{F11_FACTORS.replace(',', '/')}".encode() in headers


@only_thorough
@pytest.mark.parametrize("engine", ENGINES)
def test_the_larger_vectors(folder, engine):
    folder.run("F16", "--engine", engine)
    folder.run("F16", "--factors", 825753601, "--engine", engine)
    assert [r["res64"] for r in folder.results()] == ["40ABB0C5BFF05CB5", "7A3617ECEEB13091"]
    assert "W( 14479 )P" in folder.run("W14479", "--engine", engine).stdout


def test_small_numbers_agree_with_pythons_integers(folder):
    said = folder.run("F1-F8").stdout
    for m in range(1, 9):
        residue = pow(3, 2 ** (2**m - 1), 2**2**m + 1)
        assert (f"F( {m} )P" if m < 5 else f"F( {m} )C, 0x{res64(residue)}") in said
    said = folder.run("W2-200").stdout
    found = [p for p in primes(3, 200) if f"W( {p} )P" in said]
    assert found == [3, 5, 7, 11, 13, 17, 19, 23, 31, 43, 61, 79, 101, 127, 167, 191, 199]
    assert "NEW" not in folder.run("--status").stdout
    for n in [3, 6, 9, 24, 135]:
        said = folder.run("-e", n, "--plus-one").stdout
        assert f"( 2^{n}+1 )C, 0x{res64(pow(3, 2**n, 2**n + 1))}" in said


def test_a_cofactor_that_is_a_power_of_the_base_is_composite(folder):
    assert "cofactor C" in folder.run("2^9+1", "--factors", 19).stdout
    assert "cofactor P" in folder.run("W29", "--factors", 59).stdout
    assert folder.results()[-1]["known-factors"] == ["3", "59"]


def test_a_proof_serves_for_a_factor_that_is_found_later(folder):
    folder.run("F11")
    [proof] = folder.path.rglob("*.proof")
    assert "probable prime" in folder.run("--verify", proof, "--factors", F11_FACTORS).stdout
    folder.run("--verify", proof, "--factors", 7, status=2)


def test_both_forms_of_one_exponent_keep_apart_and_survive_a_kill(folder):
    folder.run("-e", 42737, "--prp", "--iterations", 100)
    process = folder.start("W42737", "-c", 1000)
    wait_until(lambda: "Iteration 3000" in process.said())
    process.kill()
    process.wait()
    assert "cllucas-42737+1" in folder.run("--clean").stdout
    for stray in folder.checkpoints(42737):
        shutil.copy(stray, folder / "cllucas-42737+1")
    done = folder.run("W42737", "--engine", "fft" if THOROUGH else "gmp")
    assert "resuming the PRP test of 2^42737+1" in done.stderr and "W( 42737 )P" in done.stdout
    folder.run("--clean", "--yes", 42737)
    assert not folder.checkpoints(42737)


def test_autoprimenet_sees_no_test_of_them(folder):
    folder.run("--add", "F7", "W127", "2^66+1", "--autoprimenet")
    folder.queue("Pminus1=1,2,4096,1,100,100", name="worktodo-0.txt")
    assert "PRP  F7 " in folder.run("--status", "--autoprimenet").stdout
    folder.run("--autoprimenet")
    assert [r["n"] for r in folder.results("results-plus-one.txt")] == [128, 127, 66]
    assert [r["worktype"] for r in folder.results("results-0.txt")] == ["P-1"]
    assert not list((folder / "proof").glob("*.proof"))
    assert len(folder.status("--autoprimenet")["results"]) == 4
    assert "PRP-3 2^127+1" in folder.run("--status", "--html", "--autoprimenet").stdout


def test_an_assignment_whose_result_is_kept_apart_does_not_run_again(folder):
    for _ in range(2):
        folder.queue(f"PRP={aid(1)},1,2,128,1", name="worktodo-0.txt")
        said = folder.run("--autoprimenet").stderr
    assert "already has its result in results-plus-one.txt" in said
    assert (len(folder.results("results-plus-one.txt")), folder.lines("worktodo-0.txt")) == (1, [])


def test_their_results_file_is_checked_before_the_work(folder):
    (folder / "results-plus-one.txt").mkdir()
    done = folder.run("F12", "--autoprimenet", "--checkpoint-iterations", 1000, status=1)
    assert "results-plus-one.txt" in done.stderr and "Iteration" not in done.stdout


@pytest.mark.parametrize("engine", ["gmp", "fft"] + (["ntt"] if THOROUGH else []))
@pytest.mark.parametrize("method", ["pairing", "polynomial"])
def test_pminus1_knows_the_form_of_a_fermat_factor(folder, engine, method):
    """These are 7 * 2^14 + 1 and 397 * 2^16 + 1; 63766529 is 7 * 139 * 2^16 + 1."""
    command = ["F12", "--pminus1", "--engine", engine, "--stage2", method]
    folder.run(*command, "--b1", 7, "--b2", 0)
    folder.run(*command, "--b1", 5, "--b2", 1000, "--factors", 114689)
    first, second = folder.results()
    assert first["factors"] == ["114689"] and "26017793" in second["factors"]
    assert number_of(second) == [1, 2, 4096, 1]


def test_algebraic_factors_are_no_finds(folder):
    folder.run("2^45+1", "--pminus1", "--b1", 3, "--b2", 0)
    folder.run("2^105+1", "--pminus1", "--b1", 20, "--b2", 0)
    assert [r.get("factors") for r in folder.results()] == [None, ["211"]]


@pytest.mark.parametrize("engine", ["gmp", "fft"] + (["ntt"] if THOROUGH else []))
def test_ecm_agrees_with_gmp_ecm(folder, engine):
    known = ["--factors", "319489,974849", "--engine", engine]
    folder.run("F11", "--ecm", "--b1", 200, "--b2", 0, "--sigma", 77, "--export", "x", *known)
    command = ["ecm", "-q", "-sigma", "0:77", "-save", folder / "y", "200", "0"]
    number = b"(2^2048+1)/319489/974849"
    subprocess.run(command, input=number, check=False, capture_output=True)
    x, y = ((folder / name).read_text().split(" X=")[1].split(";")[0] for name in "xy")
    assert int(x, 16) == int(y, 16)
    folder.queue('ECM2=1,2,2048,1,100,3000,1,9,"319489"')
    folder.run("--engine", engine)
    assert folder.results()[-1]["factors"] == ["974849"]


def test_the_exact_check_sees_data_that_was_zeroed(folder):
    command = ["F11", "--ecm", "--b1", 200, "--b2", 0, "--sigma", 77, "--engine", "fft"]
    folder.run(*command, "--factors", "319489,974849", DEVICE_ZERO=100)
    assert folder.results()[0]["errors"]["exact-check"] == 1


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["--add", "PRP=21181,2,10004,1"], "no Proth or Riesel"),
        (["--add", "PRP=3,2,4205,-1"], "no Proth or Riesel"),
        (["-e", "3*2^3912+1"], "no Proth or Riesel"),
        (["--add", "PRP=1,2,10501,1,3"], "double quotes"),
        (["--add", "Test=1,2,10501,1"], "Mersenne numbers only"),
        (["--add", "Pfactor=F20"], "written 1,2,n,1"),
        (["F20", "--trial-factor"], "Mersenne numbers only"),
        (["-ll", "F20"], "Mersenne numbers only"),
        (["F31"], "F1 to F30"),
        (["W15"], "not prime"),
        (["F5", "M7"], "different forms"),
        (["7", "F5"], "different forms"),
        (["F5", "--shift", 1], "shifted"),
    ],
)
def test_refusals(folder, command, cause):
    assert cause in folder.run(*command, status=2).stderr


def test_a_benchmark_names_the_number(folder):
    [row] = json.loads(folder.run("--benchmark", "F11", "--engine", "gmp", "--json").stdout)
    assert number_of(row) == [1, 2, 2048, 1]
