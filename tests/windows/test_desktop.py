"""The console, the end of a session, and other programs that hold our files."""

import json
import re
import shutil
import subprocess
import time

import pytest
from harness import ENDLESS, ll_residue, wait_until
from test_sharing import check_a_pause_for_a_program
from wine import OTHER_PROGRAM, WINE, run_wine, windows_name

GMP = ["--engine", "gmp"]
WM_CLOSE, WM_ENDSESSION = 0x10, 0x16


def screen_after(folder, seconds, *arguments):
    line = " ".join([f'"{windows_name(folder.program)}"', *map(str, arguments)])
    run_wine(OTHER_PROGRAM, "console", seconds, line, cwd=folder.path)
    return (folder / "screen").read_text()


def test_a_double_click_says_how_to_begin_and_stays(folder):
    screen = screen_after(folder, 3)
    assert "cllucas -e 1398269" in screen and "Press Enter" in screen
    assert "clicks select" in screen  # again, so that the advice can be copied


def test_the_console_gets_one_live_bar_and_ctrl_c_saves(folder):
    screen = screen_after(folder, 5, ENDLESS, *GMP)
    assert len(re.findall(r"M1257787 LL \[[#-]+\] +[\d.]+% .*ETA", screen)) == 1
    assert folder.checkpoints(ENDLESS)


def test_a_click_cannot_hold_up_a_test_that_was_started_from_cmd(folder):
    line = f'cmd /c "{windows_name(folder.program)}" {ENDLESS} --engine gmp'
    run_wine(OTHER_PROGRAM, "console", 4, line, cwd=folder.path)
    assert "clicks are ignored" in (folder / "screen").read_text()


@pytest.mark.parametrize("message", [WM_CLOSE, WM_ENDSESSION], ids=["taskkill", "logging off"])
def test_a_daemon_saves_when_told_to_end(folder, message):
    folder.queue(f"Test={ENDLESS}")
    daemon = folder.start("--daemon", *GMP)
    wait_until(folder.busy_workers)
    run_wine(OTHER_PROGRAM, "window", message)
    assert daemon.wait(5) == 0
    assert "is saved at iteration" in daemon.said()
    assert folder.status()["daemon"] == "none"


@pytest.mark.parametrize("sharing", ["", "r"])
@pytest.mark.parametrize("name", ["worktodo.txt", "worktodo.add", "results.txt"])
def test_a_file_that_is_held_open_is_waited_for(folder, name, sharing):
    folder.queue("Test=11")
    folder.queue("Test=23", name="worktodo.add")
    holder = folder.hold(name, sharing)
    daemon = folder.start("--daemon")
    wait_until(lambda: "waiting" in daemon.said())
    time.sleep(1)
    assert 23 not in folder.exponents()
    holder.communicate()
    wait_until(lambda: folder.exponents() == [11, 23] and not folder.lines())


def test_a_stop_while_the_results_are_held_loses_nothing(folder):
    folder.queue("Test=2207")
    holder = folder.hold("results.txt", "")
    process = folder.start()
    wait_until(lambda: "holds" in process.said())
    process.terminate()
    process.wait(10)
    holder.communicate()
    folder.run()
    assert (folder.exponents(), folder.lines()) == ([2207], [])


def test_a_scanner_that_holds_a_checkpoint_is_waited_for(folder):
    folder.run(2207, "--iterations", 100)
    scanner = folder.hold(folder.checkpoints(2207)[-1], "r")
    process = folder.start(2207, "-c", 100)
    wait_until(lambda: "holds" in process.said())
    scanner.communicate()
    assert process.wait(60) == 0
    assert ll_residue(2207) in process.said()
    assert folder.names() == ["results.txt"]


def test_an_open_writer_loses_no_line(folder):
    folder.queue("Test=11")
    writer = folder.hold("worktodo.txt", "rwd", "Test=23\n")
    folder.start("--daemon")
    wait_until(folder.results)
    time.sleep(1)
    writer.communicate()
    wait_until(lambda: folder.exponents() == [11, 23] and not folder.lines())


def test_the_notify_program_gets_plain_arguments(folder):
    shutil.copy(OTHER_PROGRAM, folder / "my hook.exe")
    folder.run(2207, "--notify", "my hook.exe", "--user", 'zoë \\" & %PATH%\\')
    event, line, result = wait_until(
        lambda: (folder / "calls").exists() and folder.lines("calls")[:3]
    )
    assert (event, json.loads(result)) == ("result", folder.results()[0])
    assert line.startswith("M( 2207 )C")
    (folder / "hook.bat").touch()
    assert "only .exe and .ps1" in folder.run(127, "--notify", "hook.bat").stderr


@pytest.mark.parametrize("parting", ["\\", "\\\\", "/"])
def test_folders_in_the_settings_as_people_type_them(folder, tmp_path, parting):
    name = windows_name(tmp_path / "new tests").replace("\\", parting)
    (folder / "cllucas.cfg").write_text(f'save_folder = "{name}";')
    folder.run(2207, "--iterations", 10)
    assert list((tmp_path / "new tests").iterdir())


def test_it_saves_and_pauses_while_a_program_runs(folder, tmp_path):
    def start_game():
        game = shutil.copy(OTHER_PROGRAM, tmp_path / "spiel.exe")
        command = [WINE, game, "hold", windows_name(tmp_path / "file"), "r"]
        folder.started.append(subprocess.Popen(command, stdin=subprocess.PIPE))
        return folder.started[-1]

    start_game.name = "spiel"
    check_a_pause_for_a_program(folder, ["--daemon"], start_game)


def test_a_stress_test_has_a_process_for_each_device(folder):
    command = ["--stress", "1s", 2207, "--engine", "fft", "--json"]
    records = json.loads(folder.run(*command, POCL_DEVICES="pthread pthread").stdout)
    assert [record["verdict"] for record in records] == ["pass", "pass"]
