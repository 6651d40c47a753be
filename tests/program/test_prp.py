import hashlib
import shutil
import struct
import zlib

import pytest
from harness import aid, ll_residue, packed, proof_holds, prp_residue, res64, squared, wait_until

P = 2207
VECTOR_MD5 = "f9c89607b880ca96602d0b12f2232603"
PRP = [P, "--prp", "--proof-power", 3]


def test_result_and_proof_from_the_command_line(folder):
    folder.run(*PRP)
    [result] = folder.results()
    assert (result["worktype"], result["residue-type"]) == ("PRP-3", 1)
    assert result["res64"].lower() == prp_residue(P)
    assert int(result["res2048"], 16) == pow(3, 2**P - 2, 2**P - 1) % 2**2048
    assert result["errors"] == {"gerbicz": 0}
    assert result["proof"] == {"version": 2, "power": 3, "hashsize": 64, "md5": VECTOR_MD5}
    assert hashlib.md5((folder / "proof/2207-3.proof").read_bytes()).hexdigest() == VECTOR_MD5
    assert not (folder / "cllucas-2207").exists()


def test_lines_of_the_queue(folder):
    folder.queue(
        f"PRP={aid(1)},1,2,9697,-1,77,1.3",
        'PRPDC=1,2,10007,-1,99,0,3,5,"240169"',
        'PRP=1,2,1063,-1,"1485761479"',
    )
    done = folder.run()
    assert done.stderr.count("P-1 on M9697 would cost more than it may save") == 1
    assert "M( 10007 ) cofactor C, 0x81fda3e5f3d030ef" in done.stdout
    assert "M( 1063 ) cofactor P, " in done.stdout
    plain, cofactor, prime_cofactor = folder.results()
    assert (plain["res64"], plain["aid"]) == ("797E6D157DFD5794", aid(1))
    assert (cofactor["res64"], cofactor["status"]) == ("81FDA3E5F3D030EF", "C")
    assert (cofactor["residue-type"], cofactor["known-factors"]) == (5, ["240169"])
    assert prime_cofactor["status"] == "P"
    proofs = sorted((folder / "proof").iterdir())
    assert len(proofs) == 3
    assert all(proof_holds(proof.read_bytes()) for proof in proofs)
    assert "cofactor of M1063 is a probable prime" in folder.run("--verify", proofs[1]).stdout


def test_known_factors_on_the_command_line(folder):
    assert "M( 29 ) cofactor P" in folder.run(29, "--prp", "--factors", "233, 1103").stdout
    folder.run(1087, "--pminus1", "--b1", 257, "--b2", 9719, "--factors", 10722169)
    test, search = folder.results()
    assert test["known-factors"] == ["233", "1103"]
    assert (search["known-factors"], search["factors"]) == (["10722169"], ["2144921195591"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("29 --factors 233", "goes with -e and --prp"),
        ("29 --prp --factors 235", "235 is no factor"),
        ("29 --prp --factors 233,", "not a whole number"),
        ("29 --prp --factors 233 1103", "one exponent"),
        ("--add Test=29 --factors 233", "only a PRP test, P-1 or ECM"),
        ('--add PRP=1,2,29,-1,"233" --factors 1103', "of its own"),
    ],
)
def test_known_factors_that_will_not_do(folder, arguments, cause):
    assert cause in folder.run(*arguments.split(), status=2).stderr
    assert folder.names() == []


def test_a_test_that_has_lost_its_proof_says_so(folder):
    program, calls = folder.recorder()
    folder.queue(f"PRP={aid(1)},1,2,{P},-1")
    folder.run("--iterations", 2000)
    shutil.rmtree(folder / f"cllucas-{P}/points")
    assert "without a proof" in folder.run("--notify", program).stdout
    assert "proof" not in folder.results()[0]
    result, failure = wait_until(lambda: len(calls()) == 2 and calls())
    assert result[0] == "result" and result[1].endswith("without a proof")
    assert failure[0] == "failure" and f"M{P} has ended without a proof" in failure[1]
    assert "without" not in folder.run(P, "--prp", "--proof-power", 0).stdout


def test_ll_and_prp_checkpoints_coexist(folder):
    folder.run(P, "--iterations", 700)
    assert res64(squared(3, 999, P)) in folder.run(*PRP, "--iterations", 999).stdout
    assert ll_residue(P) in folder.run(P).stdout
    assert "at iteration 999" in folder.run(*PRP).stderr
    assert folder.results()[1]["proof"]["md5"] == VECTOR_MD5


def test_no_proof_and_another_folder_for_the_points(folder, tmp_path):
    folder.run(P, "--prp", "--proof-power", 0)
    assert "proof" not in folder.results()[0]
    elsewhere = ["--proof-folder", tmp_path / "points"]
    folder.run(*PRP, *elsewhere, "--iterations", 1000)
    assert len(list((tmp_path / "points").glob("*/points/*"))) == 3
    folder.run(*PRP, *elsewhere)
    assert folder.results()[1]["proof"]["md5"] == VECTOR_MD5
    assert not list((tmp_path / "points").iterdir())


@pytest.mark.parametrize("damage", ["missing", "altered", "wrong"])
def test_a_bad_point_is_recomputed(folder, damage):
    folder.run(*PRP, "--iterations", 1500)
    point = folder / "cllucas-2207/points/828"
    body = point.read_bytes()[:20] + packed(12345, P)
    point.write_bytes(body + struct.pack("<I", zlib.crc32(body) ^ (damage == "altered")))
    if damage == "missing":
        point.unlink()
    assert "recomputing" in folder.run(*PRP).stderr
    assert folder.results()[0]["proof"]["md5"] == VECTOR_MD5


def test_many_lost_points_lower_the_power(folder):
    folder.run(*PRP, "--iterations", 2000)
    for k in (276, 828, 1380):
        (folder / f"cllucas-2207/points/{k}").unlink()
    assert "from 3 to 2" in folder.run(P, "--prp").stderr
    assert proof_holds((folder / "proof/2207-2.proof").read_bytes())

    folder.run(*PRP, "--iterations", 2000)
    shutil.rmtree(folder / "cllucas-2207/points")
    assert "no proof" in folder.run(P, "--prp").stderr
    assert folder.results()[1]["res64"].lower() == prp_residue(P)


@pytest.mark.parametrize("kind", [2, 3, 4])
def test_the_residue_types_of_old_results(folder, kind):
    folder.queue(f"PRPDC={aid(1)},1,2,{P},-1,70,0,3,{kind}", f"PRP=1,2,127,-1,70,0,3,{kind}")
    folder.run()
    composite, prime = folder.results()
    power = {2: 2 ** (P - 1) - 1, 3: 2**P, 4: 2 ** (P - 1)}[kind]
    assert int(composite["res2048"], 16) == pow(3, power, 2**P - 1) % 2**2048
    assert composite["res2048"].endswith(composite["res64"])
    assert (composite["residue-type"], composite["status"], prime["status"]) == (kind, "C", "P")
    assert folder.lines() == []


@pytest.mark.parametrize("bits", [32, 48])
def test_a_proof_with_shorter_hashes(folder, bits):
    modulus, x = 2**P - 1, {k: squared(3, k, P) for k in (552, 1104, 1656, P)}
    digest = hashlib.sha3_256(hashlib.sha3_256(packed(x[P], P)).digest() + packed(x[1104], P))
    h = int.from_bytes(digest.digest()[: bits // 8], "little")
    values = [x[P], x[1104], pow(x[552], h, modulus) * x[1656] % modulus]
    data = f"PRP PROOF\nVERSION=2\nHASHSIZE={bits}\nPOWER=2\nNUMBER=M{P}\n".encode()
    data += b"".join(packed(value, P) for value in values)
    assert proof_holds(data)
    (folder / "theirs").write_bytes(data)
    assert prp_residue(P) in folder.run("--verify", "theirs").stdout


def test_verify_refuses_bad_files(folder):
    folder.run(*PRP)
    good = (folder / "proof/2207-3.proof").read_bytes()
    header = good[: -4 * 276]
    assert prp_residue(P) in folder.run("--verify", "proof/2207-3.proof").stdout
    for bad in [
        b"",
        good[:-1],
        good + b"\0",
        good[:-9] + bytes([good[-9] ^ 1]) + good[-8:],
        header + bytes(4 * 276),
        good.replace(b"POWER=3", b"POWER=4294967299"),
        good.replace(b"M2207", b"M1199999993"),
        good.replace(b"M2207", b"M2208"),
        good.replace(b"\n", b"\r\n"),
    ]:
        (folder / "bad").write_bytes(bad)
        assert folder.run("--verify", "bad", status=1).stdout == ""
    folder.run("--verify", "absent", status=1)


def test_a_cert_interrupts_a_running_test(folder):
    folder.queue("Test=216091")
    process = folder.start("--engine", "gmp", "-c", 100)
    wait_until(folder.busy_workers)
    (folder / "M2207.cert").write_bytes(packed(7**700, P))
    folder.queue(f"Cert={aid(5)},1,2,2207,-1,1000")
    wait_until(lambda: "resuming the LL test" in process.said())
    [result] = folder.results()
    digest = hashlib.sha3_256(packed(squared(7**700, 1000, P), P)).digest()
    assert result["sha3-hash"] == digest[::-1].hex()
    assert (result["worktype"], result["squarings"], result["aid"]) == ("Cert", 1000, aid(5))
    assert not (folder / "M2207.cert").exists()
    assert (folder / "worktodo.txt").read_text() == "Test=216091\n"


def test_a_cert_with_a_bad_start_file_is_kept(folder):
    (folder / "M2207.cert").write_bytes(b"short")
    folder.queue("Test=127", f"Cert={aid(5)},1,2,2207,-1,1000")
    assert folder.run().stderr.count("worktodo.txt:2: M2207.cert is not") == 1
    assert [result["exponent"] for result in folder.results()] == [127]
