"""What each maker's compiler makes of a program: the needs of each kernel, and how many fit."""

import ctypes
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

COMPILERS = Path(os.environ["CLLUCAS_COMPILERS"])
DEBIAN_LIBRARIES = COMPILERS / "debian/usr/lib/x86_64-linux-gnu"


@dataclass
class Kernel:
    name: str
    registers: int
    spilled_bytes: int  # for each thread
    local_bytes: int
    groups: int  # that fit in a unit


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def number(pattern, text, default=None):
    found = re.search(pattern, text)
    assert found or default is not None, f"no {pattern} in {text}"
    return int(found[1]) if found else default


def divide_up(a, b):
    return -(-a // b)


def nvidia_ptx(source, generation):
    library = ctypes.CDLL(str(next(DEBIAN_LIBRARIES.glob("**/libnvidia-nvvm.so.4"))))
    log, ptx = ctypes.c_char_p(), ctypes.c_char_p()
    options = f"-cl-nv-arch sm_{min(generation, 90)} -cl-nv-cstd=CL1.2 -nv-m64"
    failed = library.NvCliCompileProgram(
        ctypes.byref(ctypes.c_char_p(source)),
        1,
        ctypes.byref(ctypes.c_size_t(len(source))),
        options.encode(),
        ctypes.byref(log),
        ctypes.byref(ptx),
    )
    assert not failed, log.value
    return ptx.value.decode()


def unset_registers(kernel):
    """Those that a kernel's PTX reads but never writes, as when its compiler has lost a value."""
    register = r"%[rf]d?\d+"
    read, written = set(), set()
    for name, first, rest in re.findall(
        r"^\s*(?:@!?%p\d+ +)?([a-z][\w.:]*)\s+(\{[^}]*\}|[^,;]*)([^;]*);", kernel, re.MULTILINE
    ):
        has_result = not name.startswith(("st.", "bar", "cp.", "red.", "prefetch"))
        (written if has_result else read).update(re.findall(register, first))
        read.update(re.findall(register, rest))
    return read - written


def nvidia(file, about):
    generation = number(r"(\d+)", about["target"])
    ptx = file.with_suffix(".ptx")
    ptx.write_text(nvidia_ptx(file.read_bytes(), generation))
    for kernel in ptx.read_text().split(".entry ")[1:]:
        assert not unset_registers(kernel), f"{kernel.split('(')[0]} is miscompiled"
    cap = number(r"maxrregcount=(\d+)", about["options"], 255)
    log = run(
        COMPILERS / ("cuda" if generation >= 75 else "cuda-12") / "bin/ptxas",
        *("-v", f"-arch={about['target']}", f"-maxrregcount={cap}", "-o", os.devnull, ptx),
    )
    warps = divide_up(about["threads"], 32)
    for part in log.split("Compiling entry function '")[1:]:
        name = part.split("'")[0]
        registers = number(r"Used (\d+) registers", part)
        local = number(r"(\d+) bytes smem", part, 0)
        by_registers = 16384 // (divide_up(registers, 8) * 8 * 32) * 4 // warps
        by_memory = about["unit_local_memory"] // (local + (1024 if generation >= 80 else 1))
        # The fewest barriers that any of these has for a unit are Blackwell's 24.
        by_barriers = 24 // max(1, number(r"used (\d+) barriers", part))
        spilled = number(r"(\d+) bytes stack frame", part)
        yield Kernel(name, registers, spilled, local, min(by_registers, by_memory, by_barriers))


def amd(file, about):
    bitcode = next(COMPILERS.glob("debian/**/amdgcn/bitcode"))
    code = run(
        COMPILERS / "clang/bin/clang",
        *("-x", "cl", "-O3", "-target", "amdgcn-amd-amdhsa", "-S", "-o", "-", file),
        *(f"-mcpu={about['target']}", f"--rocm-device-lib-path={bitcode}"),
        *about["options"].split(),
    )
    for part in code.split(".group_segment_fixed_size:")[1:]:
        registers = number(r"\.vgpr_count: +(\d+)", part)
        lanes = number(r"\.wavefront_size: +(\d+)", part)
        # A unit has four SIMDs, each with 256 registers of 64 lanes or 1024 of 32.
        room, step = (256, 4) if lanes == 64 else (1024, 16)
        waves = 4 * (room // (divide_up(registers, step) * step))
        by_registers = waves // divide_up(about["threads"], lanes)
        local = number(r"(\d+)", part)
        by_memory = about["unit_local_memory"] // max(1, local)
        name = re.search(r"\.name: +(\w+)\n +\.private", part)[1]
        spilled = number(r"\.private_segment_fixed_size: +(\d+)", part)
        yield Kernel(name, registers, spilled, local, min(by_registers, by_memory))


def ocloc(*arguments):
    """It is built for a newer C library, and so runs on that one's loader."""
    program = next(COMPILERS.glob("debian/usr/bin/ocloc*"))
    loader = DEBIAN_LIBRARIES / "ld-linux-x86-64.so.2"
    return run(loader, "--library-path", DEBIAN_LIBRARIES, program, *arguments)


def intel(file, about):
    folder = file.with_suffix("")
    ocloc(
        *("compile", "-file", file, "-device", about["target"], "-options", about["options"]),
        *("-out_dir", folder, "-output", "code", "-output_no_suffix", "--format", "zebin"),
    )
    text = (folder / "code.bin").read_bytes().decode(errors="replace")
    for part in text.split("kernels_misc_info")[0].split("\n  - name:")[1:]:
        name = part.split()[0]
        if name.startswith("Intel_"):
            continue
        lanes = number(r"simd_size: +(\d+)", part)
        registers = number(r"grf_count: +(\d+)", part)
        # A core has 16 vector engines, each with 1024 registers of 32 bytes.
        by_registers = 16 * 1024 // registers // divide_up(about["threads"], lanes)
        local = number(r"slm_size: +(\d+)", part, 0)
        by_memory = about["unit_local_memory"] // max(1, local)
        spilled = number(r"spill_size: +(\d+)", part, 0) // lanes
        yield Kernel(name, registers * 8 // lanes, spilled, local, min(by_registers, by_memory))


def compile_kernels(file, about):
    maker = {"sm": nvidia, "gf": amd, "dg": intel}[about["target"][:2]]
    return list(maker(file, about))
