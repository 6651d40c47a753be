#!/usr/bin/env python3
"""Fails if modules or folders of src depend on each other in a circle, or reach past an interface.

A module is a .c file and its header. It depends on the modules whose headers it includes, and on
those whose functions it names.
"""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Graph = dict[str, set[str]]

INCLUDE = re.compile(r'^#include "(.*)\.h"', re.MULTILINE)
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
DEFINITION = re.compile(r"^(?!static|typedef)\w[\w *]*?(\w+)\([^;{]*\) \{", re.MULTILINE)
NAME = re.compile(r"(?<![.\w])(?<!->)\w+")

# A build takes one of these folders.
SYSTEMS = {"posix", "windows"}

# Outside src/engine, the folders in it are seen only through this header.
ENGINE_INTERFACE = "engine/setup/setup"


def read_graph(source: Path, system: str) -> tuple[Graph, Graph]:
    """What each module includes, and all that it depends on."""
    includes: Graph = {}
    code: dict[str, str] = {}
    for file in sorted(source.rglob("*.[ch]")):
        module = file.relative_to(source).with_suffix("").as_posix()
        if file.parent.name in SYSTEMS - {system}:
            continue
        includes.setdefault(module, set()).update(INCLUDE.findall(file.read_text()))
        if file.suffix == ".c":
            code[module] = COMMENT_OR_STRING.sub("", file.read_text())
    includes = {m: (included & includes.keys()) - {m} for m, included in includes.items()}
    homes = {name: module for module, text in code.items() for name in DEFINITION.findall(text)}
    uses = {}
    for module, included in includes.items():
        named = {homes.get(name, module) for name in NAME.findall(code.get(module, ""))}
        uses[module] = (included | named) - {module}
    return includes, uses


def by_folder(modules: Graph) -> Graph:
    folders: Graph = {}
    for module, used in modules.items():
        folder = Path(module).parent.as_posix()
        folders.setdefault(folder, set()).update(Path(other).parent.as_posix() for other in used)
    return {folder: used - {folder} for folder, used in folders.items()}


def circle_in(graph: Graph) -> list[str]:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return ["a circle: " + " needs ".join(reversed(error.args[1]))]
    return []


def faults_in(source: Path, system: str) -> list[str]:
    includes, uses = read_graph(source, system)
    faults = circle_in(uses) + circle_in(by_folder(includes))
    for module, included in includes.items():
        faults += [
            f"{module} reaches past {ENGINE_INTERFACE}.h, to {other}.h"
            for other in sorted(included)
            if re.match(r"engine/.*/", other)
            and other != ENGINE_INTERFACE
            and not module.startswith("engine/")
        ]
    return faults


if __name__ == "__main__":
    found = {fault for system in SYSTEMS for fault in faults_in(Path(sys.argv[1]), system)}
    sys.exit("\n".join(sorted(found)) or None)
