"""Trial factoring as a job: its results, its depth, kills, and devices that cannot be trusted."""

import re
import shutil
import signal

import pytest
from harness import ROOT, Folder, aid, fault_steps, primes, seeded_random, wait_until

ENGINES = ["gmp", "fft", "ntt"]

# Long enough on a CPU to be caught at work, and never awaited to its end.
ENDLESS_LEVEL = [140000041, "--trial-factor", "72-73"]


def prime_factors_by_definition(p, low, high):
    """With no sieve and no classes."""
    divisors = [f for f in range(2 * p + 1, 2**high, 2 * p) if f > 2**low and pow(2, p, f) == 1]
    parts = [f for f in range(2 * p + 1, 2**high, 2 * p) if any(d % f == 0 for d in divisors)]
    return [f for f in parts if not any(f % g == 0 for g in parts if g < f)]


@pytest.mark.parametrize("engine", ENGINES)
def test_low_levels_equal_a_search_with_no_sieve(folder, engine):
    exponents = [29, 37, 1103, *seeded_random().sample(primes(100, 3000), 5)]
    folder.queue(*(f"Factor={p},1,26" for p in set(exponents)))
    folder.run("--engine", engine)
    found = {r["exponent"]: [int(f) for f in r.get("factors", [])] for r in folder.results()}
    assert found == {p: prime_factors_by_definition(p, 1, 26) for p in exponents}


def test_results_have_primenets_form_and_our_own_name(folder):
    folder.queue(f"Factor={aid(1)},104423161,40,41", "Factor=136279841,30,44")
    said = folder.run().stdout
    found, none = sorted(folder.results(), key=lambda result: result["exponent"])
    common = {"worktype": "TF", "rangecomplete": True, "error-code": "00000000"}
    assert (common | {"status": "NF", "bitlo": 30, "bithi": 44}).items() <= none.items()
    assert (common | {"factors": ["1929531168959"], "aid": aid(1)}).items() <= found.items()
    assert (found["program"]["name"], "checksum" in found) == ("cllucas", False)
    assert "M( 136279841 ) TF, no factor from 2^30 to 2^44" in said
    assert (folder.lines(), folder.names()) == ([], ["cllucas.log", "results.txt", "worktodo.txt"])


def test_a_composite_divisor_is_split(folder):
    folder.run(1039033, "--trial-factor", "46-47")
    assert folder.results()[0]["factors"] == ["6234199", "16624529"]


def test_the_number_itself_is_no_factor(folder):
    folder.run(13, "--trial-factor", "1-20")
    assert folder.results()[0]["status"] == "NF"


def test_the_largest_exponent(folder):
    p = 2**32 - 5
    folder.run(p, "--trial-factor", "1-48")
    found = [int(f) for f in folder.results()[0].get("factors", [])]
    assert found == prime_factors_by_definition(p, 1, 48)


def test_a_chosen_depth_is_said_and_not_searched_twice(folder):
    command = [86243, "--trial-factor", "--engine", "gmp"]
    depth = int(re.search(r"pays up to (\d+) bits", folder.run(*command).stderr)[1])
    assert 30 < folder.results()[0]["bithi"] == depth < 50
    done = '{"status":"NF","exponent":86243,"worktype":"TF","bithi":60,"rangecomplete":true}'
    folder.queue(done, name="results.txt")
    assert "has it up to 60 bits" in folder.run(*command).stdout
    assert len(folder.results()) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("1061 --trial-factor 60-96", "up to 95 bits"),
        ("1061 --trial-factor 60-60", "give the lesser first"),
        ("1061 --trial-factor=60", "such as 72-73"),
        ("1061 --trial-factor=a-b", "two whole numbers"),
        ("1061 --trial-factor 1-9 --iterations 5", "drop --iterations"),
        ("1071 --trial-factor 1-9", "prime"),
        ("4294967311 --trial-factor 1-9", "4294967295"),
    ],
)
def test_bad_options_are_refused(folder, arguments, cause):
    assert cause in folder.run("-e", *arguments.split(), status=2).stderr
    assert folder.names() == []


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["kill", "fail"])
def test_one_result_through_a_kill_or_a_full_disk(tmp_path, fault):
    for step in fault_steps():
        folder = Folder(tmp_path / str(step))
        folder.queue(f"Factor={aid(1)},101129603,30,41")
        done = folder.run("--engine", "gmp", status=None, DISK_FAULT=f"{fault}:{step}")
        if "shim struck" not in done.stderr:
            break
        folder.run("--engine", "gmp", DISK_QUICK=1)
        assert [result["factors"] for result in folder.results()] == [["1868875063441"]], step
        assert (folder.lines(), folder.checkpoints(101129603)) == ([], []), step
    assert step > 30


def test_it_shows_progress_stops_and_resumes_on_another_arithmetic(folder):
    reached = []
    for engine in ENGINES:
        process = folder.start(136279841, "--trial-factor", "62-63", "--engine", engine)
        [worker] = wait_until(folder.busy_workers)
        assert worker["job"]["eta_seconds"] > 5
        assert re.fullmatch(r"62 to 63 bits, \d+ GHz-days a day", worker["job"]["remark"])
        process.send_signal(signal.SIGTERM)
        assert process.wait(10) == 0
        reached += map(float, re.findall(r"([\d.]+)%", process.said()))
    assert folder.results() == []
    assert reached == sorted(reached) and "resuming" in process.said()


def test_the_stored_search_opens(folder):
    shutil.copytree(ROOT / "tests/samples/trial-1", folder.path, dirs_exist_ok=True)
    assert "resuming trial factoring of M1039033" in folder.run().stderr
    assert folder.results()[0]["factors"] == ["6234199", "16624529"]


@pytest.mark.parametrize("engine", ["fft", "ntt"])
def test_a_gpus_long_level_has_a_program_of_its_own(folder, engine):
    """Only audited work is saved, so a checkpoint beyond the start shows that its powers agree."""
    process = folder.start(*ENDLESS_LEVEL, "--engine", engine, DEVICE_GPU="p")
    wait_until(lambda: [w for w in folder.status()["workers"] if w["job"] and w["job"]["plan"]])
    process.send_signal(signal.SIGTERM)
    assert process.wait(10) == 0
    assert "shim saw a build" in process.said() and "differs" not in process.said()
    again = folder.start(*ENDLESS_LEVEL, "--engine", "gmp")
    assert wait_until(lambda: re.search(r"(\w+) trial factoring of", again.said()))[1] == "resuming"


@pytest.mark.parametrize("victim", ["+= digest;", "+ thread % CREW * prime.q;"])
def test_a_device_that_miscomputes_never_says_no_factor(folder, own_cache, victim):
    command = [136279841, "--trial-factor", "54-55", "--engine", "ntt"]
    done = folder.run(*command, status=1, DEVICE_MISCOMPILE=victim, **own_cache)
    assert re.search("differs from GMP's|other candidates than the host's", done.stderr)
    assert (done.stdout, folder.results()) == ("", [])


def test_a_passing_fault_is_counted_and_loses_no_factor(folder):
    folder.run(1039033, "--trial-factor", "46-47", DEVICE_SKIP=1)
    [result] = folder.results()
    assert result["errors"] == {"audit": 1}
    assert result["factors"] == ["6234199", "16624529"]
