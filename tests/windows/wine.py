"""Runs the Windows program under Wine, where it finds this machine's PoCL."""

import signal
import subprocess
from pathlib import Path

from harness import ROOT, Folder

WINE = "/usr/lib/wine/wine64"
BUILD = ROOT / "build-windows"
OTHER_PROGRAM = BUILD / "tests/windows/other_program.exe"


def windows_name(path):
    return "Z:" + str(path).replace("/", "\\")


def run_wine(*command, **options):
    usual = {"capture_output": True, "text": True, "timeout": 900, "stdin": subprocess.DEVNULL}
    done = subprocess.run([WINE, *map(str, command)], check=False, **{**usual, **options})
    assert done.returncode == 0, (done.stdout, done.stderr)
    return done


class WindowsFolder(Folder):
    def __init__(self, path, program):
        super().__init__(path)
        self.program = program

    def command(self, arguments):
        named = (windows_name(a) if isinstance(a, Path) else str(a) for a in arguments)
        return [WINE, self.program, "--dir", windows_name(self.path), *named]

    def start(self, *arguments, **settings):
        process = super().start(*arguments, **settings)
        process.terminate = lambda: process.send_signal(signal.SIGINT)  # which is Ctrl-C
        return process

    def is_running(self, process_id):
        """Windows numbers its processes apart from Linux, so /proc does not know them."""
        return run_wine(OTHER_PROGRAM, "running", process_id).stdout == "yes\n"

    def on_linux(self):
        """The same folder, for the Linux program."""
        other = Folder.__new__(Folder)
        other.path, other.started = self.path, self.started
        return other

    def hold(self, name, sharing, *appended):
        """Has another program keep the file open, until its communicate() is called."""
        command = [WINE, OTHER_PROGRAM, "hold", windows_name(self / name), sharing, *appended]
        holder = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.started.append(holder)
        assert holder.stdout.readline() == "held\n"
        return holder
