"""Misuse of the library trips NPUPROF_ASSERT, in a build that defines it."""

import subprocess

import pytest
from support import ROOT

MISUSES = {
    "unaligned-buffer": "config->buffer",
    "lock-without-unlock": "port.lock",
    "end-without-begin": "hidden_depth",
    "unknown-kind": "NPUPROF_KIND_COPY",
    "no-payload": "payload",
}


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("misuse")
    (folder / "mine.h").write_text("#include <stdlib.h>\n#define MINE(c) ((c) ? (void)0 : exit(7))")
    flags = {
        "off": [],
        "assert": ["-DNPUPROF_ASSERT=assert"],
        "mine": ["-DNPUPROF_ASSERT=MINE", '-DNPUPROF_ASSERT_HEADER="mine.h"', f"-I{folder}"],
    }
    sources = [*ROOT.glob("firmware/src/*.c"), ROOT / "format/events.c"]
    sources += [ROOT / "tests/tools/misuse.c", f"-I{ROOT}/firmware/include"]
    for name, more in flags.items():
        subprocess.run(["cc", "-std=c99", *more, *sources, "-o", folder / name], check=True)
    return lambda name, misuse: subprocess.run(
        [folder / name, misuse], capture_output=True, text=True
    )


@pytest.mark.parametrize("misuse", MISUSES)
def test_misuse_is_caught(programs, misuse):
    result = programs("assert", misuse)
    assert result.returncode < 0 and MISUSES[misuse] in result.stderr
    assert programs("mine", misuse).returncode == 7


def test_proper_use_is_not(programs):
    assert programs("assert", "none").returncode == 0


def test_it_is_off_by_default(programs):
    assert programs("off", "end-without-begin").returncode == 0
