"""--clean removes only what is provably needless, or what the user names."""

import shutil

import pytest
from harness import ENDLESS, aid, wait_until

GMP = ["--engine", "gmp"]
FINDS_FACTOR = [1009, "--pminus1", "--b1", 107, "--b2", 0]


def clean(folder, *arguments, **options):
    return folder.run("--clean", "--yes", *arguments, **options).stdout


def test_unfinished_work_stays_however_it_was_begun(folder):
    folder.run(2207, "--prp", "--iterations", 2200)
    folder.run(1061, "--pminus1", "--b1", 500, "--iterations", 50)
    folder.queue("Test=2213", name="mine.txt")
    folder.run("mine.txt", "--iterations", 2200)
    folder.queue("Test=2221")
    folder.run("--iterations", 100)
    (folder / "worktodo.txt").unlink()
    before = folder.names()
    assert clean(folder).count("stays: it is unfinished") == 4
    assert folder.names() == before


def test_a_paused_daemons_test_stays(folder):
    folder.queue(f"Test={ENDLESS}", name="gpu0.txt")
    folder.start("--daemon", *GMP, "--work-file", "gpu0.txt")
    wait_until(folder.busy_workers)
    assert "its job is running" in clean(folder, ENDLESS, status=1)
    folder.run("--pause")
    before = folder.checkpoints(ENDLESS)
    assert clean(folder) == "Nothing to remove\n"
    assert folder.checkpoints(ENDLESS) == before != []


def test_named_work_goes_with_its_points(folder):
    folder.run(2207, "--iterations", 100)
    folder.run(2243, "--prp", "--iterations", 2000, "--proof-folder", "points")
    folder.run(2243, "--pminus1", "--b1", 500, "--iterations", 50)
    before = folder.names()
    assert folder.run("--clean", 2243).stdout.count("can go") == 2
    assert folder.names() == before
    assert "Freed" in clean(folder, "M2243")
    assert folder.names() == [name for name in before if "2207" in name]
    assert not list(folder.path.rglob("*2243*"))
    assert "no work on" in folder.run("--clean", "--yes", 2243, status=2).stderr


def test_only_our_own_files_go(folder):
    folder.run(127, "--prp")
    folder.run(127, "--pminus1", "--b1", 5, "--b2", 0, "--keep-stage1")
    folder.run(127, "--prp", "--iterations", 100)
    theirs = ["notes", "prp-mine.ckpt", "prp-1.ckpt.bak", "pm1.5.txt", "127-a.prp", "points/1.txt"]
    for name in theirs:
        (folder / "cllucas-127" / name).write_text("mine")
    clean(folder, 127)
    left = {name.removeprefix("cllucas-127/") for name in folder.names() if "cllucas-127" in name}
    assert left == {*theirs, "stage1-5.kept", "prime-prp-0000000063.ckpt"}
    assert "evidence of a prime" in clean(folder)


@pytest.mark.parametrize("linked", ["cllucas-2207", "cllucas-2207/points", "disk/cllucas-2207"])
def test_no_link_is_followed(folder, tmp_path, linked):
    elsewhere = ["--proof-folder", "disk"] if "disk" in linked else []
    folder.run(2207, "--prp", "--iterations", 2000, *elsewhere)
    target = shutil.move(folder / linked, tmp_path / "target")
    (folder / linked).symlink_to(target)
    if linked != "cllucas-2207":
        (folder / "cllucas-2207/prp.staging-0").symlink_to(target)
    before = sorted(target.rglob("*"))
    clean(folder, 2207, status=None)
    assert sorted(target.rglob("*")) == before != []


def test_a_queues_test_goes_once_a_factor_is_known(folder):
    folder.queue(f"PRP={aid(1)},1,2,1009,-1")
    folder.run("--iterations", 900)
    folder.run(*FINDS_FACTOR)
    assert "can go: a factor has been found" in folder.run("--clean").stdout
    assert folder.checkpoints(1009)
    clean(folder)
    assert not (folder / "cllucas-1009").exists()


@pytest.mark.parametrize("other", [[1009, "--prp"], ["cofactor.txt"]])
def test_a_factor_spares_the_work_of_another_owner(folder, other):
    folder.queue("PRP=1009")
    folder.queue('PRP=1,2,1009,-1,"3454817"', name="cofactor.txt")
    folder.run(*other, "--iterations", 800)
    folder.run("--iterations", 900)
    folder.run(*FINDS_FACTOR)
    assert "unfinished" in clean(folder)
    assert folder.checkpoints(1009)


def test_work_goes_if_its_result_has_come_from_elsewhere(folder):
    folder.queue(f"Test={aid(1)},2207")
    folder.run("--iterations", 100)
    folder.run(2213, "--iterations", 100)
    shutil.move(folder / "worktodo.txt", folder / "moved.txt")
    (folder / "there").mkdir()
    there = ["--dir", folder / "there", "--results-file", folder / "results.txt"]
    folder.run(folder / "moved.txt", *there)
    folder.run(2213, *there)
    assert clean(folder).count("removed: it has its result") == 2
    assert not list(folder.path.glob("cllucas-*"))


def test_a_second_run_is_not_finished_by_the_first(folder):
    folder.queue(f"Test={aid(1)},2207", "Test=2213")
    folder.run()
    folder.queue(f"DoubleCheck={aid(2)},2207", name="other.txt")
    folder.run("other.txt", "--iterations", 100)
    folder.run(2213, "--iterations", 100)
    assert clean(folder).count("unfinished") == 2
