import os
from pathlib import Path

import pytest
from harness import Folder


@pytest.fixture
def folder(tmp_path):
    """A working folder, with spaces and accents in its name."""
    made = Folder(tmp_path / "wörk földer")
    yield made
    made.end_processes()


@pytest.fixture
def own_cache(folder):
    """Nothing of ours is remembered there, but PoCL need not compile again."""
    (folder / "cache").mkdir()
    compiled = Path(os.environ["XDG_CACHE_HOME"]) / "pocl"
    compiled.mkdir(parents=True, exist_ok=True)
    (folder / "cache/pocl").symlink_to(compiled)
    return {"XDG_CACHE_HOME": folder / "cache"}
