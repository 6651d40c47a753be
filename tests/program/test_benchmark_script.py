import subprocess
from xml.etree import ElementTree

from harness import PROGRAM, ROOT


def test_the_table_and_the_plot(tmp_path):
    peer = tmp_path / "peer"
    peer.write_text(
        "#!/bin/sh\n"
        'echo "20260101 12:00:00 $2 OK      2000 0123456789abcdef  315.9 ETA 11:57"\n'
        'echo "20260101 12:00:04 $2 OK     10000 0123456789abcdef  $(cat tune.txt) ETA 07:49"\n'
    )
    (tmp_path / "tune.txt").write_text("206.7")
    peer.chmod(0o755)
    options = ["--cllucas", PROGRAM, "--prpll", peer, "--plot", tmp_path / "plot.svg"]
    command = [ROOT / "scripts/benchmark.py", "9697", "2207", *options]
    rows = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [row.split(" | ")[0::4] for row in rows[2:]] == [
        ["| 2207", "206.7"],
        ["| 9697", "206.7"],
    ]
    assert len(ElementTree.parse(tmp_path / "plot.svg").findall("{*}polyline")) == 3
