"""Nettle 4 took the length out of its digest functions. Debian 12 has version 3, so stand-ins for
the newer headers show whether the one file that calls Nettle would compile."""

import subprocess

from harness import ROOT

HEADER = """#include <stddef.h>
#include <stdint.h>
struct NAME_ctx { int state; };
void NAME_init(struct NAME_ctx *);
void NAME_update(struct NAME_ctx *, size_t, const uint8_t *);
void NAME_digest(struct NAME_ctx *, uint8_t *);
"""


def test_the_calls_suit_nettle_4(tmp_path):
    (tmp_path / "nettle").mkdir()
    (tmp_path / "nettle/version.h").write_text("#define NETTLE_VERSION_MAJOR 4\n")
    (tmp_path / "nettle/md5.h").write_text(HEADER.replace("NAME", "md5"))
    (tmp_path / "nettle/sha3.h").write_text(HEADER.replace("NAME", "sha3_256"))
    [caller] = [file for file in ROOT.glob("src/**/*.[ch]") if "<nettle/" in file.read_text()]
    folders = [f"-I{folder}" for folder in (tmp_path, ROOT / "src", ROOT / "src/base/posix")]
    subprocess.run(["cc", "-fsyntax-only", "-Werror", *folders, caller], check=True)
