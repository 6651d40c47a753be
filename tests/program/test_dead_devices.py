"""A device that dies for good, and says nothing of it: each run ends right, or with no result."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import (
    THOROUGH,
    Folder,
    aid,
    cert_hash,
    ll_residue,
    packed,
    proof_holds,
    prp_residue,
    seeded_random,
    wait_until,
)

DEATHS = ["zeros", "ones", "previous", "untouched", "launches"]
CERT_START = 7**400

JOBS = {
    "LL": ("Test=1283", {"status": "C", "res64": ll_residue(1283).upper()}),
    "LL of a prime": ("Test=1279", {"status": "P"}),
    "PRP": ("PRP=1283", {"status": "C", "res64": prp_residue(1283).upper()}),
    "PRP of a prime": ("PRP=1279", {"status": "P"}),
    "Cert": (f"Cert={aid(1)},1,2,1283,-1,99", {"sha3-hash": cert_hash(CERT_START, 99, 1283)}),
    "P-1": ("Pminus1=1,2,30071,-1,109,8429,0,8400", {"factors": ["11548529928959"]}),
    "ECM": ("ECM=1,2,1061,-1,30,300,4", {"status": "NF", "curves": 4}),
    "TF": ("Factor=1039033,46,47", {"factors": ["6234199", "16624529"]}),
}


def count_calls(done):
    return int(re.search(r"shim counted (\d+)", done.stderr)[1])


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["fft", "ntt"])
@pytest.mark.parametrize("job", JOBS)
def test_death_at_each_call(tmp_path, engine, job):
    if job in ("P-1", "ECM") and engine == "ntt" and not THOROUGH:
        pytest.skip("its kernels take long to build; scripts/soak runs it")
    line, answer = JOBS[job]
    alone = [line[-4:], *["--prp"] * ("PRP" in job)] if job.startswith(("LL", "PRP")) else []

    def run(death):
        folder = Folder(tmp_path / death)
        folder.queue(line)
        (folder / "M1283.cert").write_bytes(packed(CERT_START, 1283))
        done = folder.run(*alone, "--engine", engine, status=None, DEVICE_DEATH=death, DISK_QUICK=1)
        assert (done.returncode, len(folder.results())) in [(0, 1), (1, 0)], done.stderr
        assert all(answer.items() <= result.items() for result in folder.results()), death
        assert all(proof_holds(file.read_bytes()) for file in folder.path.glob("proof/*"))
        assert all(("proof" in result) == ("PRP" in job) for result in folder.results())
        return done

    assert run("zeros:0").returncode == 0
    calls = range(1, count_calls(run("ones:0")) + 1)
    if THOROUGH:
        deaths = [f"{how}:{call}" for call in calls for how in DEATHS]
    else:
        rng = seeded_random()
        chosen = rng.sample(calls[:-4], 4) + list(calls[-4:])
        deaths = [f"{rng.choice(DEATHS)}:{call}" for call in chosen]
    with ThreadPoolExecutor(2) as pool:
        runs = [done for done in pool.map(run, deaths) if "shim struck" in done.stderr]
    statuses = [done.returncode for done in runs]
    print(f"{len(statuses)} deaths")
    assert statuses.count(1) > len(statuses) // 2


def run_to_death(folder, command, how, call):
    """A busy machine makes fewer calls to time a plan, so that one may never come, or come
    after the last launch: a run ends with two reads."""
    for planned in range(call, 0, -1):
        (folder / "results.txt").unlink(missing_ok=True)
        done = folder.run(*command, status=None, DEVICE_DEATH=f"{how}:{planned}")
        is_late = how == "launches" and done.returncode == 0 and planned > count_calls(done) - 2
        if "shim struck" in done.stderr and not is_late:
            break
    assert done.returncode == 1, done.stderr
    return done


@pytest.mark.parametrize("how", DEATHS[:4])
def test_death_at_the_last_reads_is_no_prime(folder, how):
    command = [1283, "--engine", "fft"]
    folder.run(*command)
    calls = count_calls(folder.run(*command, DEVICE_DEATH="zeros:0"))
    done = run_to_death(folder, command, how, calls - 1)
    assert "transfer to or from the device was corrupt" in done.stderr
    assert (done.stdout, folder.results()) == ("", [])
    assert ll_residue(1283) in folder.run(*command).stdout


@pytest.mark.parametrize("how", DEATHS)
def test_a_dead_device_passes_no_check(folder, how):
    folder.run(1283, "--prp")
    [proof] = folder.path.glob("proof/*")
    for check in (["--memtest=1"], ["--self-test=64"], ["--verify", proof, "--engine", "fft"]):
        folder.run(*check)
        calls = count_calls(folder.run(*check, DEVICE_DEATH="zeros:0"))
        run_to_death(folder, check, how, calls * 3 // 4)


@pytest.mark.slow
def test_an_engine_that_miscomputes_is_not_done_without(folder, own_cache):
    broken = {"DEVICE_MISCOMPILE": "+ carry;\n    *inner", **own_cache}
    done = folder.run(1279, "--engine", "ntt", status=1, **broken)
    assert "--engine fft fails here" in done.stderr
    assert folder.results() == []
    assert "exact check" in folder.run(1279, "--plan", "portable", status=1, **broken).stderr


@pytest.mark.parametrize("check", ["-r", "--memtest", "--fft-test"])
def test_a_check_that_was_stopped_has_not_passed(folder, check):
    process = folder.start(check)
    wait_until(lambda: "test of" in process.said())
    process.send_signal(signal.SIGTERM)
    assert process.wait(5) == 1
    assert "has not passed" in process.said()
