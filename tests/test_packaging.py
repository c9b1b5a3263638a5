"""The installed command, the Debian package, and the ways into someone's firmware build."""

import gzip
import json
import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest
from compilations import compiled
from support import BUILD, ROOT, npuprof

from board import run_board

BOARD = ROOT / "board" / "firmware"
PACK = ElementTree.parse(ROOT / "npuprof.npuprof.pdsc").getroot()
VERSION = PACK.find("releases/release").get("version")


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def commands():
    listing = npuprof("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def options_of(command):
    """Each long option, and what --help says of it."""
    text = npuprof(command, "--help").stdout
    return dict(re.findall(r"^  (?:-\w, )?(--[\w-]+)\S* +(.*)", text, re.M))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation, moved after it was made."""
    folder = tmp_path_factory.mktemp("installed")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "with space")


def test_the_debian_package_does_the_main_job(prefix, tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob(f"npuprof_{VERSION}_*.deb")
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    network = compiled("tiny")
    board = run_board(network.model, "sampled", inferences=4)
    command = [tmp_path / "root/usr/bin/npuprof", "report", board.save(tmp_path / "console.log")]

    (run,) = json.loads(call(*command, *network.flags, "-f", "json", cwd="/", env={}))["runs"]
    assert run["npu_cycles"] == board.totals()[0]
    assert len(run["layers"]) >= 5
    assert "<script>" in call(*command, *network.flags, "-f", "html", cwd="/", env={})
    assert files_under(tmp_path / "root/usr") == files_under(prefix)
    depends = call("dpkg-deb", "--field", package, "Depends")
    assert "libglib2.0" in depends
    assert "unicorn" not in depends


def test_the_manual_has_every_command_and_option(prefix):
    roff = gzip.decompress((prefix / "share/man/man1/npuprof.1.gz").read_bytes()).decode()
    text = roff.replace("\\-", "-").replace("\\(aq", "'").replace("\\&", "")
    sections = {part.split()[0]: part for part in text.split(".SS npuprof ")[1:]}

    assert list(sections) == commands()
    for command, section in sections.items():
        listed = dict(re.findall(r"^\.B (?:-\w, )?(--[\w-]+)\S*\n(.*)", section, re.M))
        assert listed | {"--help": "Show help options"} == options_of(command)


def test_completion_offers_what_help_lists(prefix):
    def offered(*words):
        script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _npuprof "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        completion = prefix / "share/bash-completion/completions/npuprof"
        return call("bash", "-c", script, completion, prefix / "bin/npuprof", *words).split()

    assert offered("") == ["--help", "--version", *commands()]
    for command in commands():
        assert offered(command, "-") == list(options_of(command))
    assert offered("diff", "--max") == ["--max-regression"]
    assert offered("diff", "-f", "") == ["table", "json", "csv", "markdown", "html"]
    assert offered("report", "--format", "=", "m") == ["markdown", "model-explorer"]
    assert offered("report", "console") == []


CONSUMER = """
cmake_minimum_required(VERSION 3.21)
project(application LANGUAGES C CXX)
add_compile_options(-Os -Wall -Wextra -Werror)
{acquire}

add_library(board OBJECT {board}/startup.c {board}/board.c {board}/runtime.c
    {board}/driver/ethosu_driver.c)
target_include_directories(board PUBLIC {board}/include {board}/driver)
target_link_libraries(board PUBLIC npuprof::npuprof)
add_link_options(-T{board}/board.ld -nostartfiles --specs=nano.specs --specs=nosys.specs
    -Wl,--gc-sections)
foreach(language c cpp)
    configure_file({main} main.${{language}} COPYONLY)
    add_executable(${{language}}.elf main.${{language}})
    target_link_libraries(${{language}}.elf PRIVATE
        board npuprof::ethosu npuprof::clock npuprof::systick-sampler)
endforeach()
if(NOT COMMAND npuprof_add_adapter OR TARGET npuprof-command)
    message(FATAL_ERROR "Expected the adapters, and not the host command")
endif()
"""


@cache
def clang_flags(language):
    """Clang compiles against the GNU toolchain's C and C++ libraries."""
    probe = ["arm-none-eabi-gcc", "-mcpu=cortex-m33", f"-x{language}", "-E", "-v", os.devnull]
    said = subprocess.run(probe, capture_output=True, text=True, check=True).stderr
    folders = [Path(line).resolve() for line in re.findall(r"^ (/\S+)$", said, re.M)]
    headers = [f"-isystem{folder}" for folder in folders if "gcc" not in folder.parts]
    return ["--target=arm-none-eabi", "-mcpu=cortex-m33+nofp", "-fshort-enums", *headers]


def toolchain(compiler, folder):
    gnu = ROOT / "cmake" / "arm-none-eabi.cmake"
    if compiler == "gcc":
        return gnu
    link = "arm-none-eabi-gcc -mcpu=cortex-m33 <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>"
    (folder / "clang.cmake").write_text(f"""
        include({gnu})
        set(CMAKE_C_COMPILER clang)
        set(CMAKE_CXX_COMPILER clang++)
        set(CMAKE_C_FLAGS_INIT "{" ".join(clang_flags("c"))}")
        set(CMAKE_CXX_FLAGS_INIT "{" ".join(clang_flags("c++"))} -fno-exceptions")
        set(CMAKE_C_LINK_EXECUTABLE "{link}")
        set(CMAKE_CXX_LINK_EXECUTABLE "{link}")
    """)
    return folder / "clang.cmake"


def build_consumer(folder, acquire, compiler, *settings):
    main = ROOT / "tests/firmware/consumer/main.c"
    (folder / "CMakeLists.txt").write_text(CONSUMER.format(acquire=acquire, board=BOARD, main=main))
    build = folder / "build"
    call(
        "cmake",
        "-GNinja",
        folder,
        "-B",
        build,
        f"--toolchain={toolchain(compiler, folder)}",
        *settings,
    )
    call("cmake", "--build", build)
    return build


def check_measures(build):
    network = compiled("tiny")
    for language in "c", "cpp":
        board = run_board(
            network.model, "sampled", firmware=build / f"{language}.elf", inferences=3
        )
        run = board.report(*network.flags)
        assert (run["inferences"], run["npu_cycles"]) == (3, board.totals()[0])
        assert run["samples"]["kept"] > 0


def test_add_subdirectory_and_switching_off(tmp_path):
    build = build_consumer(tmp_path, f'add_subdirectory("{ROOT}" npuprof)', "gcc")
    check_measures(build)

    call("cmake", build, "-DNPUPROF_ENABLE=OFF")
    call("cmake", "--build", build)
    for language in "c", "cpp":
        assert "npuprof" not in call("arm-none-eabi-nm", build / f"{language}.elf")


def test_find_package(prefix, tmp_path):
    twice = f"find_package(npuprof {VERSION} REQUIRED)\nfind_package(npuprof REQUIRED)"
    check_measures(build_consumer(tmp_path, twice, "gcc", f"-DCMAKE_PREFIX_PATH={prefix}"))


def test_fetch_content_with_clang(tmp_path):
    origin = tmp_path / "origin"
    shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".*", "build*", "__pycache__"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in ["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", "All"]:
        call("git", *arguments, cwd=origin)
    acquire = f"""include(FetchContent)
        FetchContent_Declare(npuprof GIT_REPOSITORY {origin.as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(npuprof)"""
    check_measures(build_consumer(tmp_path, acquire, "clang"))


def pack_files(*categories, within=PACK):
    return {file.get("name") for file in within.iter("file") if file.get("category") in categories}


def test_the_pack_lists_the_sources_of_the_tree(prefix):
    installed = prefix / "share/npuprof"
    sources = {
        f"{folder}/{name}"
        for folder in ("adapters", "firmware", "format")
        for name in files_under(ROOT / folder)
        if name.endswith((".c", ".cpp")) and not name.startswith("single-file/")
    }
    needs_a_linker_flag = {"adapters/executorch/timed_copies.cpp"}

    assert pack_files("sourceC", "sourceCpp") == sources - needs_a_linker_flag
    for name in *pack_files("sourceC", "sourceCpp", "include"), PACK.findtext("license"):
        assert (installed / name).exists()


def test_each_component_of_the_pack_compiles_with_the_packs_include_paths():
    stand_ins = ROOT / "tests/firmware/adapters"
    users = [BOARD / "driver", stand_ins / "include", stand_ins / "kit"]
    library, *others = PACK.iter("component")
    checked = set()

    for component in others:
        folders = {*pack_files("include", within=library), *pack_files("include", within=component)}
        flags = ["-Wall", "-Werror", "-fsyntax-only", "-DETHOSU", "-DETHOSU55"]
        flags += [f"-I{folder}" for folder in [*folders, *users]]
        for language, category in ("c", "sourceC"), ("c++", "sourceCpp"):
            if sources := pack_files(category, within=component) - checked:
                call("clang", *clang_flags(language), *flags, *sources, cwd=ROOT)
                checked |= sources
    assert any(name.endswith(".cpp") for name in checked)


def test_every_version_number_agrees():
    header = (ROOT / "firmware/include/npuprof.h").read_text()

    assert ".".join(re.findall(r"#define NPUPROF_VERSION_\w+ (\d+)", header)) == VERSION
    assert npuprof("--version").stdout == f"npuprof {VERSION}\n"
    assert {component.get("Cversion") for component in PACK.iter("component")} == {VERSION}
