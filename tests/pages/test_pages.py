"""The status page in Chromium, and the metrics in promtool. See scripts/check-pages."""

import html
import json
import math
import os
import re
import subprocess
import time

import pytest
from harness import BUILD, wait_until

HOSTILE = "<img src=x onerror=alert(1)>&amp;\"'</title>"

# A page's policy forbids scripts, so one in a frame around it takes the measurements.
FRAME = """<!doctype html><iframe src=page.html width={width} height=800 onload="
const page = this.contentDocument, all = name => [...page.querySelectorAll(name)];
document.querySelector('pre').textContent = JSON.stringify({{
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  tags: [...new Set(all('*').map(e => e.localName))],
  links: all('[src], [href]').length,
  title: page.title,
  text: page.body.innerText,
  lines: all('svg path:not(.grid)').map(e => e.getBBox().width),
  progress: all('progress').map(e => e.position),
  queue: all('#queue tr').length,
  results: all('#results tr').length}})"></iframe><pre></pre>"""


def in_browser(page, tmp_path, width):
    (tmp_path / "page.html").write_text(page)
    (tmp_path / "frame.html").write_text(FRAME.format(width=width))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync allow-file-access-from-files dump-dom"
    flags += " no-sandbox" if os.geteuid() == 0 else ""
    command = ["chromium", *(f"--{flag}" for flag in flags.split())]
    command += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path}/profile"]
    command.append((tmp_path / "frame.html").as_uri())
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom, re.DOTALL)[1]))


@pytest.fixture
def busy_folder(folder):
    folder.run("2-100")
    folder.run(2207, "--pminus1", "--b1", 1000, "--b2", 0)
    folder.queue("Test=86243", "PRP=1,2,136279841,-1", f"{HOSTILE}=1", "x" * 300 + "=1")
    folder.queue(json.dumps({"exponent": 7, "res64": HOSTILE * 3}), "not JSON", name="results.txt")
    (folder / ".cllucas").mkdir(exist_ok=True)
    samples = (
        {"time": int(time.time()) - 600 * i, "iteration_seconds": 1e-4, "roundoff": 0.2}
        | {"errors": 0, "celsius": 70 + math.sin(i)}
        for i in range(400, 0, -1)
    )
    folder.queue(*map(json.dumps, samples), '{"time": 17', name=".cllucas/<b>attic.1.history")
    card = {"LD_LIBRARY_PATH": BUILD / "tests/nvidia", "DEVICE_IDS": 1}
    folder.start("--daemon", "--engine", "fft", "--polite", 1, **card)
    wait_until(lambda: any(worker["job"]["watts"] for worker in folder.busy_workers()), 120)
    return folder


@pytest.mark.parametrize("width", [320, 1200])
def test_the_page_shows_everything_as_text_and_fits(busy_folder, tmp_path, width):
    page = busy_folder.run("--status", "--html", "--computer", HOSTILE).stdout
    seen = in_browser(page, tmp_path, width)
    assert seen["overflow"] == 0
    assert seen["title"] == f"cllucas on {HOSTILE}"
    assert not {"img", "script", "link"} & set(seen["tags"]) and seen["links"] == 0
    for text in (HOSTILE * 3, "<img src", "worker 1 on <b>attic", "71 °C, 312 W", "PRP M136279841"):
        assert text in seen["text"]
    assert sum(length > 250 for length in seen["lines"]) == 4
    assert 0 < seen["progress"][0] < 1
    assert (seen["queue"], seen["results"]) == (1 + 2, 1 + 27)


def checked_metrics(folder):
    text = folder.run("--status", "--prometheus").stdout
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    rows = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    return {name.split("{")[0].removeprefix("cllucas_"): float(value) for name, value in rows}


def test_promtool_accepts_the_metrics_of_a_busy_folder(busy_folder):
    expected = {"daemon_running": 1, "queue_jobs": 2, "queue_unusable_lines": 2}
    expected |= {"job_exponent": 86243, "card_temperature_celsius": 71, "card_power_watts": 312.5}
    assert expected.items() <= checked_metrics(busy_folder).items()


def test_an_empty_folder_has_a_page_and_metrics(folder, tmp_path):
    assert checked_metrics(folder)["daemon_running"] == 0
    seen = in_browser(folder.run("--status", "--html").stdout, tmp_path, 320)
    assert "not running" in seen["text"] and seen["overflow"] == 0
