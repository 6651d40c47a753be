import itertools
import shutil
import signal
import struct
import time
import zlib

import pytest
from harness import (
    ENDLESS,
    ROOT,
    Folder,
    ll_residue,
    ll_value,
    packed,
    proof_holds,
    prp_residue,
    res64,
    seeded_random,
    wait_until,
)

P = 2207
GMP = ["--engine", "gmp"]


def sealed(body):
    return body + struct.pack("<I", zlib.crc32(body))


def test_the_file_is_as_documented(folder):
    folder.run(P, "--iterations", 100, "--shift", 5)
    data = folder.checkpoints(P)[-1].read_bytes()
    magic, version, p, kind, last, _, block, iteration, shift = struct.unpack_from("<8s8I", data)
    assert (magic, version, p, kind, last, block) == (b"CLLUCCKP", 3, P, 0, P - 2, 0)
    assert (iteration, shift) == (100, 5 * 2**100 % P)
    assert data[92:-4] == packed(ll_value(P, 100), P)
    assert data == sealed(data[:-4])


def test_files_of_format_1_still_open(folder):
    shutil.copytree(ROOT / "tests/samples/format-1", folder.path, dirs_exist_ok=True)
    done = folder.run()
    assert "resuming the LL test of M2207 at iteration 1000" in done.stderr
    assert "resuming the PRP test of M2207 at iteration 1500" in done.stderr
    assert "recomputing" not in done.stderr
    journalled, ll, prp = folder.results()
    assert journalled["res64"].lower() == ll_residue(11)
    assert (ll["res64"].lower(), ll["shift-count"]) == (ll_residue(P), 500)
    assert prp["res64"].lower() == prp_residue(P)
    assert proof_holds((folder / "proof/2207-3.proof").read_bytes())


def test_the_last_two_are_kept_and_an_archive_has_all(folder):
    folder.run(P, "-c", 100, "-s", "all of them", "--iterations", 500)
    names = [file.name for file in folder.checkpoints(P)]
    assert names == ["ll-0000000000-verified.ckpt", "ll-0000000400.ckpt", "ll-0000000500.ckpt"]
    assert len(list((folder / "all of them").iterdir())) == 5


@pytest.mark.parametrize("kind", [[], ["--prp", "--proof-power", 0]])
def test_a_copy_from_the_archive_is_taken_when_it_is_put_back(folder, kind):
    folder.run(P, *kind, "-c", 100, "-s", "copies", "--iterations", 500)
    answer = folder.run(P, *kind).stdout
    [copy] = (folder / "copies").glob("*-0000000400-*")
    (folder / f"cllucas-{P}").mkdir()
    shutil.copy(copy, folder / f"cllucas-{P}")
    (folder / f"cllucas-{P}" / copy.name.replace(".ckpt", " (1).ckpt")).write_bytes(b"cut short")
    done = folder.run(P, *kind)
    assert "at iteration 400" in done.stderr and "not using a copy" in done.stderr
    assert done.stdout == answer


def test_jacobi_checks_run_meanwhile_and_two_are_kept(folder):
    folder.start(216091, *GMP, "-c", 200, "--jacobi-seconds", 1)

    def two_verified():
        verified = [file.name for file in folder.checkpoints(216091, "*-verified.ckpt")]
        return len(verified) == 2 and "0000000000" not in verified[0]

    assert wait_until(two_verified)


@pytest.mark.parametrize("damage", ["empty", "cut", "altered", "other exponent", "zero"])
def test_a_damaged_checkpoint_is_set_aside(folder, damage):
    for p in (P, 2213):
        folder.run(p, "-c", 100, "--iterations", 500)
    newest = folder.checkpoints(P)[-1]
    data = newest.read_bytes()
    spoilt = {
        "empty": b"",
        "cut": data[:200],
        "altered": data[:150] + bytes([data[150] ^ 1]) + data[151:],
        "other exponent": folder.checkpoints(2213)[-1].read_bytes(),
        "zero": sealed(data[:84] + packed(0, P)),
    }[damage]
    newest.write_bytes(spoilt)
    done = folder.run(P, "--iterations", 1000)
    assert "set aside" in done.stderr
    assert "at iteration 400" in done.stderr
    assert res64(ll_value(P, 1000)) in done.stdout
    assert folder.checkpoints(P, "*.damaged")[0].read_bytes() == spoilt


def test_a_newer_format_is_left_alone(folder):
    folder.run(P, "--iterations", 500)
    newest = folder.checkpoints(P)[-1]
    newer = sealed(b"CLLUCCKP" + struct.pack("<I", 99) + newest.read_bytes()[12:-4])
    newest.write_bytes(newer)
    assert "format version 99" in folder.run(P, status=1).stderr
    folder.queue(f"Test={P}", "Test=127")
    assert "format version 99" in folder.run().stderr
    assert [result["exponent"] for result in folder.results()] == [127]
    assert newest.read_bytes() == newer


def test_conflicts_are_refused(folder):
    folder.run(P, "--iterations", 500, "--shift", 1000)
    assert "began with shift 1000" in folder.run(P, "--shift", 1, status=2).stderr
    assert "at iteration 500" in folder.run(P, "--iterations", 499, status=2).stderr
    folder.run(P, "--shift", 1000)
    assert folder.results()[0]["shift-count"] == 500


def test_a_second_process_is_refused(folder):
    folder.start(ENDLESS, *GMP)
    wait_until(lambda: folder.checkpoints(ENDLESS))
    assert "already running" in folder.run(ENDLESS, *GMP, status=1).stderr


def test_a_start_waits_a_moment_for_a_dying_process(folder):
    dying = folder.start(ENDLESS, *GMP)
    wait_until(lambda: folder.checkpoints(ENDLESS))
    (folder / "log").touch()
    successor = folder.start(ENDLESS, *GMP, "--iterations", 10, "--log-file", "log")
    wait_until(lambda: "waiting a moment" in (folder / "log").read_text())
    dying.kill()
    assert successor.wait(60) == 0


def test_a_finished_test_starts_afresh_with_another_shift(folder):
    assert all("resuming" not in folder.run(4423).stderr for _ in range(4))
    assert len({result["shift-count"] for result in folder.results()}) > 1


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
def test_a_signal_saves_and_exits(folder, sent):
    process = folder.start(216091, *GMP)
    wait_until(folder.busy_workers)
    process.send_signal(sent)
    process.send_signal(sent)
    assert process.wait(60) == 0
    saved = int(folder.checkpoints(216091)[-1].name[3:13])
    assert saved > 0
    assert f"saved at iteration {saved}" in process.said()
    resumed = folder.run(216091, *GMP, "--iterations", saved + 5).stdout
    afresh = folder.run(216091, *GMP, "--iterations", saved + 5, "--dir", folder / "afresh").stdout
    assert resumed.split()[:6] == afresh.split()[:6]


@pytest.mark.slow
def test_fifty_kills_at_random_moments(folder):
    rng = seeded_random()
    for kill in range(50):
        process = folder.start(216091, *GMP, "-c", 5, "--iterations", 10000)
        if kill % 5:
            wait_until(lambda process=process: "Iteration" in process.said())
        time.sleep(rng.uniform(0, 0.02))
        process.kill()
        process.wait()
        assert "set aside" not in process.said()
    done = folder.run(216091, *GMP, "--iterations", 10000)
    assert "resuming" in done.stderr
    assert "30247786758b8792" in done.stdout


@pytest.mark.slow
def test_a_failure_at_each_step_of_writing(tmp_path):
    for step in itertools.count(1):
        folder = Folder(tmp_path / str(step))
        done = folder.run(P, "-c", 1000, status=None, DISK_FAULT=f"fail:{step}")
        if "shim struck" not in done.stderr:
            break
        assert done.returncode == 0 or "No space left" in done.stderr
        if done.returncode != 0:
            assert "set aside" not in folder.run(P).stderr
        assert [result["res64"].lower() for result in folder.results()] == [ll_residue(P)]
    assert step > 30


def test_a_full_disk_keeps_the_last_good_checkpoint(folder):
    folder.run(P, "--iterations", 500)
    before = {file: file.read_bytes() for file in folder.checkpoints(P)}
    done = folder.run(P, "-c", 100, "--iterations", 900, status=1, DISK_NO_ROOM=".ckpt")
    assert "No space left" in done.stderr
    assert "not saved" in done.stderr
    assert {file: file.read_bytes() for file in folder.checkpoints(P)} == before
    assert ll_residue(P) in folder.run(P).stdout
