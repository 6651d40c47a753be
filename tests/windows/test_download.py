"""The zip, and what passes between it and the Linux program."""

import os
import re
import subprocess

import pytest
from harness import (
    aid,
    ll_residue,
    ll_value,
    only_thorough,
    primes,
    proof_holds,
    prp_residue,
    res64,
    wait_until,
)

WINDOWS_OWN = "advapi32 bcrypt kernel32 msvcrt ntdll shell32 shlwapi user32"


def test_the_zip_is_complete(unzipped):
    for name in ("README.md", "docs/windows.md", "cllucas.cfg.example", "licences/gmp.txt"):
        assert (unzipped / name).stat().st_size > 0
    listing = ["x86_64-w64-mingw32-objdump", "-p", unzipped / "cllucas.exe"]
    needed = re.findall(r"DLL Name: (\S+)\.dll", subprocess.check_output(listing, text=True))
    assert needed and {name.lower() for name in needed} <= set(WINDOWS_OWN.split())


@pytest.mark.parametrize(
    ("engine", "other"), [("fft", "ntt"), pytest.param("ntt", "fft", marks=only_thorough)]
)
def test_m86243_is_prime(folder, engine, other):
    done = folder.run(86243, "--engine", engine, timeout=600)
    assert "M( 86243 )P" in done.stdout
    assert f"iterations came out the same with --engine {other}" in done.stderr
    assert folder.results()[0]["program"]["port"] == 4


def test_digits_of_more_than_32_bits(folder):
    done = folder.run(10007, "--engine", "ntt", "--iterations", 300)
    assert 10007 / int(re.search(r"n = (\d+)", done.stdout)[1]) > 39
    assert res64(ll_value(10007, 300)) in done.stdout


@pytest.mark.parametrize("order", [1, -1], ids=["linux first", "windows first"])
def test_a_prp_test_and_its_proof_change_systems(folder, order):
    first, second = [folder.on_linux(), folder][::order]
    first.queue(f"PRP={aid(1)},1,2,9697,-1")
    first.run("--engine", "fft", "--iterations", 5000)
    assert "at iteration 5000" in second.run("--engine", "fft").stderr
    assert folder.results()[0]["res64"].lower() == prp_residue(9697)
    assert "verified" in first.run("--verify", "proof/9697-3.proof").stdout
    assert proof_holds((folder / "proof/9697-3.proof").read_bytes())


def test_two_workers_serve_a_queue_through_kills(folder):
    exponents = primes(9692, 9850)
    folder.queue(*(f"Test={aid(p)},{p}" for p in exponents))
    arguments = ["-d", "all", "--engine", "fft", "-c", 1000]

    def a_test_is_under_way():
        """Every test saves at iteration 0, and one near its end may finish before the kill."""
        unfinished = set(exponents) - set(folder.exponents())
        return any(folder.checkpoints(p, "ll-*[1-5]000*.ckpt") for p in unfinished)

    for done in (2, 6, 10):
        daemon = folder.start("--daemon", *arguments, POCL_DEVICES="basic basic")
        wait_until(lambda done=done: len(folder.results()) >= done, 200)
        wait_until(a_test_is_under_way)
        daemon.kill()
        wait_until(lambda: not any(worker["alive"] for worker in folder.status()["workers"]))
    assert len(folder.results()) < len(exponents)
    folder.run(*arguments, POCL_DEVICES="basic basic")
    found = sorted((result["exponent"], result["res64"].lower()) for result in folder.results())
    assert found == [(p, ll_residue(p)) for p in exponents]
    log = (folder / "cllucas.log").read_text()
    for said in ("worker 0: starting", "worker 1: starting", "resuming"):
        assert said in log


def test_with_no_driver_it_says_what_to_install(folder):
    no_driver = {"WINEDLLOVERRIDES": os.environ["WINEDLLOVERRIDES"] + ";opencl="}
    assert "Install the graphics driver" in folder.run(86243, status=1, **no_driver).stderr
    assert "M( 127 )P" in folder.run(127, **no_driver).stdout


def test_the_checks_of_a_device(folder):
    assert "Self-test passed" in folder.run("--self-test=256").stdout
    assert "FAILED" not in folder.run("--fft-test", "64").stdout
    assert "Remembered" in folder.run("--tune", 1279, "--engine", "fft", "-threads", 32).stdout
