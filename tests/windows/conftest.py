import os
import shutil
import subprocess

import pytest
from harness import ROOT
from wine import WindowsFolder, run_wine


@pytest.fixture(scope="session", autouse=True)
def prefix(tmp_path_factory):
    """A Windows of its own, with no display."""
    os.environ.update(
        WINEPREFIX=str(tmp_path_factory.mktemp("wine")),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=",
        LC_ALL="C.UTF-8",
    )
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "capture_output": False}
    run_wine("reg", "add", r"HKCU\Software\Wine\Drivers", "/v", "Graphics", "/d", "null", **quiet)
    subprocess.run(["wineserver", "--wait"], check=True)
    # Wine's own processes start with this one. Otherwise they would hold some test's pipes open.
    first = WindowsFolder(tmp_path_factory.mktemp("first") / "folder", None).hold("file", "r")
    yield
    first.kill()
    subprocess.run(["wineserver", "--kill"], check=True)


@pytest.fixture(scope="session")
def unzipped(tmp_path_factory):
    """The download that scripts/release left, unpacked."""
    [download] = (ROOT / "dist").glob("*.zip")
    place = tmp_path_factory.mktemp("zip") / "Mes téléchargements"
    shutil.unpack_archive(download, place)
    return place / download.stem


@pytest.fixture
def folder(tmp_path, unzipped):
    made = WindowsFolder(tmp_path / "wörk földer 素数", unzipped / "cllucas.exe")
    yield made
    made.end_processes()
