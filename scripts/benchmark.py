#!/usr/bin/env python3
"""Times cllucas at many exponents, beside PRPLL if asked, and draws time against exponent."""

import argparse
import json
import math
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

USUAL_EXPONENTS = [1398269, 6972593, 20996011, 57885161, 82589933, 136279841, 332192831]

# Two passes each read and write every word.
BYTES_MOVED_PER_WORD = {"fft": 4 * 8, "ntt": 4 * 12, "gmp": 4 * 8}

# The last line of PRPLL's PRP test gives a speed that leaves out its start, checks and saves.
PRPLL_ITERATIONS = 10000
PRPLL_SETTINGS = ["config.txt", "tune.txt"]

WIDTH, HEIGHT, MARGIN = 720, 440, 60


@dataclass
class Timing:
    exponent: int
    length: int
    ours: float
    floor: float
    joules: float | None
    peer: float | None = None


def run(command: list[str], folder: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{shlex.join(command)} failed:\n{done.stderr or done.stdout}")
    return done.stdout


def time_prpll(arguments: argparse.Namespace, exponent: int, folder: str) -> float:
    for name in PRPLL_SETTINGS:
        if (arguments.prpll.parent / name).is_file():
            shutil.copy(arguments.prpll.parent / name, folder)
    command = [
        str(arguments.prpll.resolve()),
        "-prp",
        str(exponent),
        "-iters",
        str(PRPLL_ITERATIONS),
    ]
    log = run(command + shlex.split(arguments.prpll_options), folder)
    speed = re.search(rf"OK +{PRPLL_ITERATIONS} [0-9a-f]{{16}} +([\d.]+) ETA", log)
    if not speed:
        sys.exit(f"PRPLL printed no speed for {exponent}:\n{log}")
    return float(speed[1])


def measure(arguments: argparse.Namespace, exponent: int) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            str(arguments.cllucas.resolve()),
            "--benchmark",
            str(exponent),
            "--prp",
            "--json",
        ]
        [row] = json.loads(run(command + shlex.split(arguments.options), folder))
        floor = (
            BYTES_MOVED_PER_WORD[row["engine"]] * row["fft_length"] / (arguments.bandwidth * 1e3)
        )
        timing = Timing(exponent, row["fft_length"], row["microseconds"], floor, row["joules"])
        if arguments.prpll:
            timing.peer = time_prpll(arguments, exponent, folder)
    return timing


def table_row(t: Timing) -> str:
    peer = f"{t.peer:.1f} | {t.peer / t.ours:.2f}" if t.peer else " | "
    energy = f"{t.joules * 1e3:.3g}" if t.joules else ""
    ours = f"{t.length / 1024:g}K | {t.ours:.2f} | {t.floor:.1f}"
    return f"| {t.exponent} | {ours} | {peer} | {energy} |"


def decades(values: list[float]) -> range:
    return range(math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 2)


def draw(timings: list[Timing]) -> str:
    curves = {
        ("cllucas", "#0b61a4"): [(t.exponent, t.ours) for t in timings],
        ("PRPLL", "#c2410c"): [(t.exponent, t.peer) for t in timings if t.peer],
        ("moving the data twice", "#888888"): [(t.exponent, t.floor) for t in timings],
    }
    across = decades([t.exponent for t in timings])
    up = decades([time for points in curves.values() for _, time in points])

    def x(power: float) -> float:
        return MARGIN + (power - across[0]) / (len(across) - 1) * (WIDTH - 2 * MARGIN)

    def y(power: float) -> float:
        return HEIGHT - MARGIN - (power - up[0]) / (len(up) - 1) * (HEIGHT - 2 * MARGIN)

    def text(left: float, top: float, words: str, anchor: str, colour: str = "black") -> str:
        place = f'x="{left:.0f}" y="{top:.0f}" text-anchor="{anchor}"'
        return f'<text {place} fill="{colour}">{words}</text>'

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for power in across:
        parts.append(f'<path d="M{x(power):.0f} {MARGIN}V{HEIGHT - MARGIN}" stroke="#ddd"/>')
        parts.append(text(x(power), HEIGHT - MARGIN + 20, f"{10**power:,}", "middle"))
    for power in up:
        parts.append(f'<path d="M{MARGIN} {y(power):.0f}H{WIDTH - MARGIN}" stroke="#ddd"/>')
        parts.append(text(MARGIN - 8, y(power) + 4, f"{10**power:g}", "end"))
    parts.append(text(WIDTH / 2, MARGIN / 2, "Microseconds per iteration, by exponent", "middle"))
    for place, ((name, colour), points) in enumerate(item for item in curves.items() if item[1]):
        path = " ".join(f"{x(math.log10(p)):.1f},{y(math.log10(time)):.1f}" for p, time in points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(text(MARGIN + 12, MARGIN + 20 * (place + 1), name, "start", colour))
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"'
    return "\n".join([f'{opening} font-family="sans-serif" font-size="13">', *parts, "</svg>\n"])


def main() -> None:
    built = Path(__file__).resolve().parents[1] / "build/cllucas"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exponents", nargs="*", type=int, default=USUAL_EXPONENTS)
    parser.add_argument("--cllucas", type=Path, default=built, help="the program to time")
    parser.add_argument("--options", default="", help="more options for cllucas, in quotes")
    parser.add_argument(
        "--prpll", type=Path, help="a PRPLL program, with any config.txt and tune.txt beside it"
    )
    parser.add_argument("--prpll-options", default="", help="more options for PRPLL, in quotes")
    parser.add_argument("--bandwidth", type=float, default=3000, help="the memory's GB/s (3000)")
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    arguments = parser.parse_args()
    for program in (arguments.cllucas, arguments.prpll):
        if program and not program.is_file():
            parser.error(f"there is no program {program}; build it first")

    print("| Exponent | Length | µs | Memory floor | PRPLL | Ratio | mJ |\n" + "|---" * 7 + "|")
    timings = []
    for exponent in sorted(arguments.exponents):
        timings.append(measure(arguments, exponent))
        print(table_row(timings[-1]), flush=True)
    if arguments.plot:
        arguments.plot.write_text(draw(timings))


if __name__ == "__main__":
    main()
