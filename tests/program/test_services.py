"""Running under AutoPrimeNet, systemd and Slurm. tests/primenet/ has the real AutoPrimeNet."""

import configparser
import os
import shutil
import signal
import subprocess

import pytest
from harness import BUILD, ENDLESS, PROGRAM, ROOT, ll_residue, wait_until

TWO_DEVICES = {"POCL_DEVICES": "pthread pthread", "DEVICE_IDS": 1}


def script_that_knows(tmp_path, names):
    script = tmp_path / "it's autoprimenet.py"
    script.write_text(f'import re\nRESULT_PATTERN = re.compile("{names}")  # not cllucas\n')
    return script


@pytest.mark.parametrize(("names", "warns"), [("prpll", True), ("prpll|cllucas", False)])
def test_a_folder_is_prepared_for_autoprimenet(folder, tmp_path, names, warns):
    script = script_that_knows(tmp_path, names)
    before = script.read_bytes()
    done = folder.run("--setup-primenet", script, "--user", "ann", status=int(warns), **TWO_DEVICES)
    assert ("would send none of our results" in done.stderr) == warns
    assert "Next steps" in done.stdout and script.read_bytes() == before
    theirs = configparser.ConfigParser()
    theirs.read(folder / "prime.ini")
    assert dict(theirs["PrimeNet"]) == {"prpll": "True", "numworkers": "2", "username": "ann"}
    assert theirs["Internals"]["program"].startswith("cllucas ")
    folder.queue("Test=11", name="worktodo-0.txt")
    folder.queue("Test=13", name="worktodo-1.txt")
    folder.run(**TWO_DEVICES)
    assert [folder.results(f"results-{w}.txt")[0]["exponent"] for w in (0, 1)] == [11, 13]


def test_preparing_keeps_what_is_there(folder, tmp_path):
    script = script_that_knows(tmp_path, "cllucas")
    (folder / "cllucas.cfg").write_text('devices = "0"; # mine')
    (folder / "cllucas.cfg").chmod(0o600)
    (folder / "cllucas.cfg.new").write_text("a draft")
    (folder / "prime.ini").write_text("theirs")
    for verb in ("Wrote", "Kept"):
        said = folder.run("--setup-primenet", script, **TWO_DEVICES).stdout
        assert f"{verb} cllucas.cfg, for 1 worker." in said
    assert folder.lines("cllucas.cfg") == ['devices = "0"; # mine', "autoprimenet = true;"]
    assert (folder / "cllucas.cfg").stat().st_mode & 0o777 == 0o600
    assert (folder.lines("prime.ini"), folder.lines("cllucas.cfg.new")) == (["theirs"], ["a draft"])


def test_preparing_refuses_what_it_cannot_use(folder, tmp_path):
    assert "name your copy" in folder.run("--setup-primenet", "absent.py", status=2).stderr
    assert "no line RESULT" in folder.run("--setup-primenet", ROOT / "LICENSE", status=2).stderr
    script = script_that_knows(tmp_path, "cllucas")
    said = folder.run("--setup-primenet", script, "--user", "a\n[b]", status=2).stderr
    assert "no GIMPS name" in said
    (folder / "cllucas.cfg").write_text("autoprimenet = false;")
    assert "remove that line" in folder.run("--setup-primenet", script, status=2).stderr
    assert folder.names() == ["cllucas.cfg"]


def test_queues_that_nobody_serves_are_named_once(folder):
    folder.queue("Test=11")
    daemon = folder.start("--daemon", "--autoprimenet", "--status-seconds", 1)
    wait_until(lambda: "no worker serves worktodo.txt" in daemon.said())
    folder.queue("Test=13", name="worktodo-0.txt")
    folder.queue("Test=17", name="worktodo-1.txt")
    wait_until(lambda: "no worker serves worktodo-1.txt" in daemon.said())
    assert daemon.said().count("no worker serves") == 2
    daemon.terminate()
    assert daemon.wait(2) == 0
    assert "autoprimenet = true" in folder.run().stderr


def test_autoprimenet_learns_the_speed_long_before_the_first_usual_save(folder):
    folder.queue(f"Test={ENDLESS}", name="worktodo-0.txt")
    folder.start("--daemon", "--autoprimenet", "--engine", "gmp")
    assert wait_until(lambda: folder.checkpoints(ENDLESS, "*.ll"), 55)


def test_a_daemon_does_not_take_the_cpu_for_want_of_nvidia_uvm(folder, tmp_path):
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/nvidiactl").touch()
    driver = {"DISK_SYSTEM": tmp_path, "LD_LIBRARY_PATH": BUILD / "tests/nvidia"}
    said = folder.run("--daemon", status=1, **driver).stderr
    assert "nvidia-modprobe -u -c 0" in said and ".icd" not in said
    (tmp_path / "dev/nvidia-uvm").touch()
    done = folder.run("--list-devices", **driver)
    assert "OCL_ICD_VENDORS" in done.stdout + done.stderr


def test_nvidias_driver_is_found_without_its_icd_file(folder, tmp_path, monkeypatch):
    monkeypatch.delenv("OCL_ICD_VENDORS")
    container = {"OPENCL_VENDOR_PATH": tmp_path, "LD_LIBRARY_PATH": BUILD / "tests/nvidia"}
    arguments = [9697, "--engine", "fft"]
    assert "no OpenCL device" in folder.run(*arguments, status=1, **container).stderr
    done = folder.run(*arguments, DRIVER_BEHIND="libpocl.so.2", **container)
    assert ll_residue(9697) in done.stdout


@pytest.mark.parametrize(
    ("slurm", "requeued"),
    [({}, "70"), ({"SLURM_ARRAY_JOB_ID": "70", "SLURM_ARRAY_TASK_ID": "8"}, "70_8")],
)
def test_a_slurm_task_requeues_itself_alone(folder, tmp_path, slurm, requeued):
    (tmp_path / "scontrol").symlink_to(shutil.which("echo"))
    folder.queue(f"Test={ENDLESS}")
    ours = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CLLUCAS": PROGRAM, "SLURM_JOB_ID": "70"}
    task = subprocess.Popen(
        ["bash", ROOT / "packaging/cllucas.sbatch", "--engine", "gmp"],
        cwd=folder.path,
        env={**os.environ, **ours, **slurm},
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        wait_until(folder.busy_workers)
    finally:
        task.send_signal(signal.SIGUSR1)
    assert task.communicate(timeout=10)[0].endswith(f"requeue {requeued}\n")
    assert folder.checkpoints(ENDLESS)
