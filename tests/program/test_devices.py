"""The real kernels through the real program, on devices that differ or go wrong."""

import json
import re
import signal

import pytest
from harness import (
    ll_residue,
    ll_value,
    only_thorough,
    output_under_oclgrind,
    prp_residue,
    res64,
    wait_until,
)

FFT = ["--engine", "fft"]
NTT = ["--engine", "ntt"]
each_engine = pytest.mark.parametrize("engine", [FFT, NTT], ids=["fft", "ntt"])


@each_engine
@pytest.mark.parametrize("p", [1279, 9689, 9697, 10007])
def test_whole_tests(folder, p, engine):
    done = folder.run(p, *engine)
    other = "ntt" if engine == FFT else "fft"
    assert (f"iterations came out the same with --engine {other}" in done.stderr) == (
        p in (1279, 9689)
    )
    assert folder.results()[0].get("res64", "0" * 16).lower() == ll_residue(p)


@each_engine
def test_prp_with_a_proof(folder, engine):
    assert prp_residue(9697) in folder.run(9697, "--prp", *engine).stdout
    assert "verified" in folder.run("--verify", "proof/9697-3.proof", *engine).stdout


def test_a_checkpoint_moves_between_engines_and_lengths(folder):
    folder.run(9697, "--iterations", 1000, *FFT)
    assert "n = 256" in folder.run(9697, "--iterations", 1500, *NTT).stdout
    folder.run(9697, "--iterations", 2001, "--engine", "gmp")
    assert "n = 1024" in folder.run(9697, "--iterations", 3000, "-f", "1K", "-polite", 50).stdout
    assert ll_residue(9697) in folder.run(9697, *FFT).stdout


@pytest.mark.parametrize(
    ("p", "length", "engine"),
    [(11579, 512, []), pytest.param(11083, 256, NTT, marks=only_thorough)],
)
def test_a_length_forced_too_short_is_left_for_good(folder, p, length, engine):
    done = folder.run(p, "-f", length, "--iterations", 5000, "--shift", 1, *engine)
    assert "moved to the longer length" in done.stderr
    done = folder.run(p, "-f", length, *engine)
    assert ll_residue(p) in done.stdout
    assert "round-off" not in done.stderr
    assert folder.results()[0]["fft-length"] > length
    assert folder.results()[0]["errors"]["Roundoff"] >= 1


def test_a_hybrid_shares_checkpoints_and_gives_way_after_roundoff(folder):
    hybrid = ["--plan", "hybrid61-portable", "-f", 256, "--shift", 1]
    folder.run(9901, *NTT, "--iterations", 100, "--shift", 1)
    done = folder.run(9901, *hybrid)
    assert "moved to the longer length" in done.stderr
    assert ll_residue(9901) in done.stdout


def test_roundoff_that_repeats_exactly_clears_the_hardware(folder):
    folder.run(11579, "-f", 512, "--shift", 1)
    code = bytes.fromhex(folder.results()[0]["error-code"])
    assert code[0] == code[2] > 0


def test_the_fast_plan_returns_after_an_expired_wait(folder):
    plan = ["--plan", "fused:32x1:4.1.2x4:2.2.4x2", "--log-file", "log", "-c", 200]
    done = folder.run(4421, *plan, DEVICE_STALL=1000, POCL_MAX_PTHREAD_COUNT=4)
    assert ll_residue(4421) in done.stdout
    assert re.findall(r"plan (\w+):", (folder / "log").read_text()) == [
        "fused",
        "portable",
        "fused",
    ]


@pytest.mark.slow
def test_a_wait_for_a_group_that_cannot_start_expires(folder):
    plan = ["--plan", "resident:2x4:4.1.2x1:2.1.4x1"]
    done = folder.run(2203, *plan, status=1, POCL_MAX_PTHREAD_COUNT=1)
    assert "a work group waited too long" in done.stderr
    assert folder.results() == []


def test_jobs_release_all_their_opencl_objects(folder):
    folder.queue("Test=1279", "PRP=1,2,1283,-1", "Test=1289")
    said = folder.run(*FFT, OBJECTS_COUNTED=1).stderr
    made, left = re.search(r"counted (\d+) objects, of which (-?\d+)", said).groups()
    assert (int(made) > 50, int(left), len(folder.results())) == (True, 0, 3)


def test_jobs_in_a_row_share_a_context_and_an_idle_daemon_holds_none(folder):
    folder.queue("Test=1277", "Test=1283", "Test=1289")
    daemon = folder.start("--daemon", *FFT, OBJECTS_COUNTED=1)
    wait_until(lambda: "waiting for work" in daemon.said())
    calls = re.findall(r"shim saw (cl\w+Context)", daemon.said())
    assert (calls, len(folder.results())) == (["clCreateContext", "clReleaseContext"], 3)


def test_a_gpu_without_far_reaching_fences_does_not_pipeline(folder):
    plan = ["--plan", "pipelined:8x1:3.1.2x2:2.2.2x2:2.1.2x1", "--log-file", "log"]
    gpu = {"POCL_DEVICES": "basic", "DEVICE_GPU": "basic"}
    assert res64(ll_value(7993, 9)) in folder.run(7993, *plan, "--iterations", 9, **gpu).stdout
    assert "plan fused:8x1" in (folder / "log").read_text()


@pytest.mark.slow
def test_a_small_device(folder):
    small = {"DEVICE_THREADS": 32, "DEVICE_LOCAL_MEMORY": 2048}
    done = folder.run(110503, "--iterations", 100, **small)
    assert "36d90668ce9c4020" in done.stdout
    assert "safer" not in done.stderr
    # A device that is taken to have more than it reports shows that the shim holds it to that.
    wide = ["--plan", "portable:32x1:8.2.2x8:2.1.4x1", "--iterations", 9]
    assert (
        "the device failed" in folder.run(9697, *wide, status=1, DEVICE_NVIDIA=90, **small).stderr
    )


def test_without_double_precision_the_exact_engine_does_everything(folder):
    hidden = {"DEVICE_NO_FP64": 1}
    folder.queue("Test=9689,60,1", "PRP=1,2,9697,-1")
    assert "confirmed" not in folder.run("--plan", "portable", **hidden).stderr
    prime, composite = folder.results()
    assert (prime["status"], prime["fft-length"]) == ("P", 256)
    assert composite["res64"].lower() == prp_residue(9697)
    table = folder.run("--self-test=256", **hidden).stdout.splitlines()[2:-1]
    tests = ["random", "hybrid", "hybrid", "LL", "PRP", "PRP"]
    assert [row.split()[:2] for row in table] == [[test, "ntt"] for test in tests]


def test_the_faster_engine_is_found_and_remembered(folder, own_cache):
    def chosen(slow, driver):
        settings = {"DEVICE_SLOW": slow, "DEVICE_DRIVER": driver, **own_cache}
        done = folder.run("--benchmark", 9697, "--plan", "portable", "--json", **settings)
        return json.loads(done.stdout)[0]["engine"]

    assert chosen("LOCAL_TWIDDLES 1", "one") == "ntt"
    assert chosen("LOCAL_TWIDDLES 0", "one") == "ntt"
    assert chosen("LOCAL_TWIDDLES 0", "another") == "fft"


def test_what_is_missing_is_named(folder, tmp_path):
    assert "no double precision" in folder.run(86243, *FFT, status=1, DEVICE_NO_FP64=1).stderr
    for_fft = ["--daemon", "-d", "all", "--plan", "portable:16x1:4.2.2x2:2.2.4x2"]
    assert "no double precision" in folder.run(*for_fft, status=1, DEVICE_NO_FP64=1).stderr
    assert "MiB of device memory" in folder.run(82589933, status=1, DEVICE_MEMORY=2**26).stderr
    advice = folder.run(86243, status=1, OCL_ICD_VENDORS=tmp_path).stderr
    assert "no OpenCL device" in advice
    assert ".icd" in advice
    assert "M( 127 )P" in folder.run(127, OCL_ICD_VENDORS=tmp_path).stdout


@pytest.mark.parametrize(
    "name", ["1", "0000:a1:00.0", "A1:00.0", "GPU-00000000-a100-0000-0000-000000000000"]
)
def test_devices_are_chosen_by_number_address_or_uuid(folder, name):
    two = {"POCL_DEVICES": "pthread basic", "DEVICE_IDS": 1}
    second = folder.run("--list-devices", **two).stdout.split("\n1: ")[1].splitlines()[0]
    assert f"Memory test of {second}" in folder.run("--memtest=1", "-d", name, **two).stdout


@pytest.mark.parametrize("gpu", ["pthread", "basic"])
def test_a_gpu_is_preferred_wherever_it_is_listed(folder, gpu):
    done = folder.run("--memtest=1", POCL_DEVICES="pthread basic", DEVICE_GPU=gpu)
    assert done.stdout.startswith(f"Memory test of {gpu}")


@pytest.mark.slow
def test_programs_are_cached_for_each_driver(folder, own_cache):
    def builds(driver):
        settings = {"DEVICE_DRIVER": driver, **own_cache}
        return "shim saw a build" in folder.run(1279, *FFT, **settings).stderr

    assert [builds("1.0"), builds("1.0"), builds("2.0")] == [True, False, True]
    for cached in (folder / "cache/cllucas").glob("*.bin"):
        cached.write_bytes(cached.read_bytes()[:-9])
    assert builds("1.0")


def test_a_cached_program_is_checked_unless_it_has_passed(folder, own_cache):
    folder.run(1283, *FFT, **own_cache)
    [record] = (folder / "cache/cllucas").glob("*.checked")
    record.unlink()
    folder.run(1283, *FFT, **own_cache)
    assert record.exists()


@pytest.mark.slow
def test_a_kernel_that_miscomputes_does_no_work(folder, own_cache):
    broken = {"DEVICE_MISCOMPILE": "+ carry;\n    *inner", **own_cache}
    assert "the exact check failed" in folder.run(1279, *FFT, status=1, **broken).stderr
    assert "differs from GMP" in folder.run(1279, *FFT, "--prp", status=1, **broken).stderr
    assert "FAILED" in folder.run("--self-test=64", *FFT, status=1, **broken).stdout
    assert not list((folder / "cache/cllucas").glob("*.bin"))
    assert folder.results() == []


def test_a_planned_fault_strikes_at_the_same_iteration_on_any_machine(folder):
    folder.run(9697, *FFT, "--iterations", 1)
    done = folder.run(9697, *FFT, "-c", 10, "--iterations", 200, DEVICE_NAN=105)
    assert "by iteration 100; going back to iteration 90" in done.stderr


@pytest.mark.parametrize(
    ("fault", "count", "counter"),
    [
        ("DEVICE_ZERO", 5000, "exact-check"),
        ("DEVICE_NAN", 5000, "invalid-data"),
        ("DEVICE_BAD_READ", 3, "transfer"),
        ("DEVICE_BAD_WRITE", 1, "transfer"),
    ],
)
def test_corrupt_data_is_rolled_back(folder, fault, count, counter):
    folder.run(9697, *FFT, "--iterations", 1)
    done = folder.run(9697, *FFT, "-c", 1000, **{fault: count})
    assert "going back" in done.stderr
    assert ll_residue(9697) in done.stdout
    assert folder.results()[0]["errors"][counter] == 1
    assert res64(ll_value(9697, 6000)) in done.stdout


@pytest.mark.parametrize(("fault", "report"), [("DEVICE_HANG", "hangs"), ("DEVICE_LOSE", "failed")])
def test_a_hung_or_lost_device_is_reported(folder, fault, report):
    folder.run(9697, *FFT, "--iterations", 1)
    done = folder.run(9697, *FFT, "-c", 1000, "--hang-seconds", 5, status=1, **{fault: 6000})
    assert f"the device {report}" in done.stderr
    done = folder.run(9697, *FFT)
    assert "resuming" in done.stderr
    assert ll_residue(9697) in done.stdout


def test_a_stop_while_the_kernels_are_being_built(folder, tmp_path):
    process = folder.start(86243, XDG_CACHE_HOME=tmp_path / "cache", DEVICE_DRIVER="new")
    wait_until(lambda: "shim saw a build" in process.said())
    process.send_signal(signal.SIGINT)
    assert process.wait(2) == 0
    assert "23992ccd735a03d9" in folder.run(86243, "--iterations", 10000).stdout


def test_memtest_finds_wrong_words(folder):
    assert "Memory test passed" in folder.run("--memtest=8").stdout
    assert "read back wrong" in folder.run("--memtest=8", status=1, DEVICE_NAN=2).stderr


@pytest.mark.parametrize(
    ("p", "plan"),
    [
        pytest.param(9697, "portable:16x1:4.2.2x2:2.2.4x2", marks=only_thorough),
        pytest.param(7993, "portable:8x1:3.1.2x2:2.2.2x2:2.1.2x1", marks=only_thorough),
        (4801, "ntt-portable:8x1:2.2.2x2/3:2.2.2x1/3"),
        pytest.param(19211, "ntt-portable:4x1:2.2.2x1:2.4.4x1/3", marks=only_thorough),
        pytest.param(5501, "hybrid92-portable:8x1:2.2.2x2:2.2.2x1", marks=only_thorough),
        pytest.param(
            11003, "hybrid92-portable:8x1:2.1.2x2/3:2.2.2x2:2.1.2x1/2", marks=only_thorough
        ),
        pytest.param(7993, "ntt-portable:8x1:6.1.2x2:2.1.2x2:2.1.2x1", marks=only_thorough),
    ],
)
@pytest.mark.slow
def test_oclgrind_finds_no_race_and_no_stray_access(folder, tmp_path, monkeypatch, p, plan):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    command = folder.command([p, "--plan", plan, "--iterations", 7])
    assert res64(ll_value(p, 7)) in output_under_oclgrind(command)
