"""Work from a mock server, through the real AutoPrimeNet and back. See scripts/check-primenet."""

import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from harness import ENDLESS, aid, ll_residue, proof_holds, prp_residue, wait_until
from mock_server import MockServer

TWO_DEVICES = {"POCL_DEVICES": "pthread pthread", "DEVICE_IDS": 1}
DAEMON = ["--daemon", "--engine", "gmp"]
PRP_WORK = 150


@pytest.fixture
def server():
    with MockServer() as mock:
        threading.Thread(target=mock.serve_forever).start()
        yield mock
        mock.shutdown()


def copy_of_autoprimenet(tmp_path, knows_us):
    text = Path(os.environ["AUTOPRIMENET"]).read_text().replace("|cllucas", "")
    if knows_us:
        text = re.sub(r"(?m)^(RESULT_PATTERN.*?\|prpll)", r"\1|cllucas", text)
    (tmp_path / "autoprimenet.py").write_text(text)
    return tmp_path / "autoprimenet.py"


def contact(server, script, folder):
    confined = [sys.executable, Path(__file__).with_name("confined.py"), str(server.server_port)]
    once = ["-w", folder.path, "-t", "0", "--no-version-check"]
    subprocess.run([*confined, script, *once], check=True, timeout=120)


def prp_assignment(p):
    return {"w": PRP_WORK, "k": aid(p), "A": 1, "b": 2, "n": p, "c": -1, "sf": 70, "saved": 0}


def prepare(folder, tmp_path, server, knows_us=True):
    script = copy_of_autoprimenet(tmp_path, knows_us)
    command = ["--setup-primenet", script, "--user", "ann"]
    done = folder.run(*command, status=0 if knows_us else 1, **TWO_DEVICES)
    assert ("does not know the name cllucas" in done.stderr) != knows_us
    contact(server, script, folder)  # the first only registers
    return script


def work_off(folder):
    folder.run("--engine", "gmp", **TWO_DEVICES)


def test_each_workers_results_and_proofs_arrive(folder, tmp_path, server):
    script = prepare(folder, tmp_path, server)
    server.work = {0: [prp_assignment(10007)], 1: [prp_assignment(9697)]}
    contact(server, script, folder)
    assert "cllucas" in server.of_type("uc")[0]["a"]
    # AutoPrimeNet takes no such small exponents from a server for these kinds.
    folder.run("--add", f"DoubleCheck={aid(1)},2207,60,1")
    folder.run("--add", "--worker", 1, f"Pminus1={aid(2)},1,2,2207,-1,1000,20000")
    folder.run("--add", "--worker", 1, f"Pminus1={aid(3)},1,2,1277,-1,1000,20000")
    work_off(folder)
    contact(server, script, folder)

    sent = {fields["k"]: fields for fields in server.of_type("ar")}
    assert len(sent) == len(server.of_type("ar")) == 5
    assert sent[aid(1)]["rd"].lower() == ll_residue(2207)
    assert all((2**2207 - 1) % int(factor) == 0 for factor in sent[aid(2)]["f"].split(","))
    assert "f" not in sent[aid(3)] and sent[aid(3)]["B1"] == "1000"
    proofs = {hashlib.md5(data).hexdigest(): data for data in server.uploads}
    for p in (10007, 9697):
        assert sent[aid(p)]["rd"].lower() == prp_residue(p)
        assert json.loads(sent[aid(p)]["m"])["program"]["name"] == "cllucas"
        assert proof_holds(proofs[sent[aid(p)]["ph"]])
    contact(server, script, folder)
    assert (len(server.of_type("ar")), len(server.uploads)) == (5, 2)


def test_results_of_ecm_and_trial_factoring_arrive(folder, tmp_path, server):
    script = prepare(folder, tmp_path, server)
    folder.run("--add", f"ECM2={aid(1)},1,2,1277,-1,50000,5000000,2")
    folder.run("--add", f"ECM2={aid(2)},1,2,30071,-1,479,45751,1,11")
    folder.run("--add", f"Factor={aid(3)},101129603,40,41")
    folder.run("--add", f"Factor={aid(4)},136279841,40,41")
    work_off(folder)
    contact(server, script, folder)

    sent = {fields["k"]: fields for fields in server.of_type("ar")}
    assert (sent[aid(1)]["CR"], sent[aid(1)]["B1"], "f" in sent[aid(1)]) == ("2", "50000", False)
    assert (sent[aid(2)]["f"], sent[aid(2)]["stage"]) == ("11548529928959", "2")
    assert (sent[aid(3)]["f"], sent[aid(4)]["ef"]) == ("1868875063441", "41")


def test_the_server_soon_hears_a_true_finishing_time(folder, tmp_path, server):
    script = prepare(folder, tmp_path, server)
    server.work = {0: [prp_assignment(ENDLESS)]}
    contact(server, script, folder)
    folder.start(*DAEMON, **TWO_DEVICES)
    wait_until(lambda: folder.checkpoints(ENDLESS, "*.prp"), 55)
    [worker] = folder.busy_workers()
    contact(server, script, folder)
    expected = int(server.of_type("ap")[-1]["e"])
    assert 1 / 3 < expected / worker["job"]["eta_seconds"] < 3


def test_the_warning_is_true_of_a_copy_that_does_not_know_us(folder, tmp_path, server):
    script = prepare(folder, tmp_path, server, knows_us=False)
    server.work = {0: [prp_assignment(9697)]}
    contact(server, script, folder)
    work_off(folder)
    contact(server, script, folder)
    assert (server.of_type("ar"), len(server.uploads)) == ([], 1)
    assert not list(folder.path.glob("proof/*.proof"))
