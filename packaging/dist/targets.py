"""The systems that a release is built for."""

import shlex
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    name: str
    system: str  # as CMake calls it
    compiler: str
    tool_prefix: str
    link_flags: str
    program: str
    wheel_tags: tuple[str, ...]
    c_library: str  # Debian's package of what the compiler links in by itself

    @property
    def is_windows(self) -> bool:
        return self.system == "Windows"

    def flags(self, prefix: Path) -> list[str]:
        """For the libraries and the command alike."""
        flags = ["-O2", "-ffunction-sections", "-fstack-protector-strong", f"-I{prefix}/include"]
        if self.is_windows:
            flags += ["-D__USE_MINGW_ANSI_STDIO=1"]  # numbers as C99 prints and reads them
            flags += ["-DPCRE2_STATIC", "-DXML_STATIC"]
        return flags

    def cmake_options(self, prefix: Path, source: Path) -> list[str]:
        flags = *self.flags(prefix), f"-ffile-prefix-map={source}/="
        return [
            "-GNinja",
            f"-DCMAKE_SYSTEM_NAME={self.system}",
            f"-DCMAKE_C_COMPILER={self.compiler}",
            f"-DCMAKE_C_FLAGS={shlex.join(flags)}",
            f"-DCMAKE_EXE_LINKER_FLAGS=-static -s -Wl,--gc-sections {self.link_flags}",
            "-DCMAKE_BUILD_TYPE=None",
            f"-DCMAKE_PREFIX_PATH={prefix}",
            f"-DCMAKE_FIND_ROOT_PATH={prefix}",
            "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY",
            "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY",
        ]


# musl, since a static glibc still loads the machine's own libraries for UTF-16 and host names.
LINUX = Target(
    name="linux-x86_64",
    system="Linux",
    compiler="musl-gcc",
    tool_prefix="",
    link_flags="",
    program="npuprof",
    wheel_tags=("manylinux_2_17_x86_64", "manylinux2014_x86_64", "musllinux_1_1_x86_64"),
    c_library="musl",
)
WINDOWS = Target(
    name="windows-x86_64",
    system="Windows",
    compiler="x86_64-w64-mingw32-gcc-win32",
    tool_prefix="x86_64-w64-mingw32-",
    link_flags="-Wl,--stack=0x800000,--no-insert-timestamp",  # as much stack as on Linux
    program="npuprof.exe",
    wheel_tags=("win_amd64",),
    c_library="mingw-w64-common",
)
TARGETS = {"windows": WINDOWS, "linux": LINUX}
