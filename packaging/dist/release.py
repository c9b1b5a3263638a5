"""Builds the self-contained wheels, the Windows zip and their sources into build/dist."""

import argparse
import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

from archives import ROOT, SOURCES_ARCHIVE, VERSION, write_plain_zip, write_sources, write_wheel
from commands import run, say
from libraries import RECIPES, build_libraries
from notices import notices
from sources import EditedSource, Mirror, Source
from targets import TARGETS, Target


def edited_source(text: str) -> EditedSource:
    name, _, folder = text.partition("=")
    if name not in RECIPES or not Path(folder, "debian/copyright").exists():
        raise argparse.ArgumentTypeError(
            f"expected one of {', '.join(RECIPES)}, then '=' and a folder made by 'dpkg-source -x'"
        )
    return EditedSource(name, Path(folder).resolve())


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "npuprof-dist")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TARGETS, help="build only this system's program")
    parser.add_argument("--cache", type=Path, default=cache, help="where the libraries are kept")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--library",
        type=edited_source,
        action="append",
        default=[],
        metavar="NAME=FOLDER",
        help="with --only, link your own version of a library",
    )
    arguments = parser.parse_args()
    if arguments.library and not arguments.only:
        parser.error("--library needs --only: a release holds Debian's libraries")
    arguments.cache = arguments.cache.resolve()
    return arguments


def build_program(target: Target, prefix: Path, jobs: int) -> Path:
    folder = ROOT / "build" / target.name
    say(f"Building npuprof for {target.name}")
    options = target.cmake_options(prefix, ROOT)
    stamp = folder / "options.txt"  # CMake would go on with the libraries that it found first
    if not stamp.exists() or stamp.read_text() != str(options):
        shutil.rmtree(folder, ignore_errors=True)
    only_our_libraries = "env", "-uPKG_CONFIG_PATH", f"PKG_CONFIG_LIBDIR={prefix}/lib/pkgconfig"
    run(*only_our_libraries, "cmake", "-S", ROOT, "-B", folder, "-DNPUPROF_HOST=ON", *options)
    stamp.write_text(str(options))
    ninja = "ninja", "--quiet", f"-j{jobs}", "npuprof-command"
    if subprocess.run([*only_our_libraries, *ninja], cwd=folder).returncode:
        sys.exit(f"npuprof does not build for {target.name}.")
    return folder / target.program


def build_release(sources: list[Source], cache: Path, jobs: int) -> list[Path]:
    folder = ROOT / "build" / "dist"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    written = [write_sources(folder, sources)]
    for target in TARGETS.values():
        prefix = build_libraries(target, sources, cache, jobs)
        program = build_program(target, prefix, jobs)
        text = notices(target, sources, prefix, VERSION, SOURCES_ARCHIVE)
        written.append(write_wheel(folder, target, program, text))
        if target.is_windows:
            written.append(write_plain_zip(folder, target, program, text))
    return written


def build(arguments: argparse.Namespace) -> None:
    mirror = Mirror(arguments.cache / "debian")
    sources = [mirror.fetch(name) for name in RECIPES]
    if arguments.only:
        edited = {source.name: source for source in arguments.library}
        chosen = [edited.get(source.name, source) for source in sources]
        target = TARGETS[arguments.only]
        prefix = build_libraries(target, chosen, arguments.cache, arguments.jobs)
        written = [build_program(target, prefix, arguments.jobs)]
    else:
        written = build_release(sources, arguments.cache, arguments.jobs)
    for path in written:
        print(f"{path.relative_to(ROOT)}  {path.stat().st_size / 1e6:.1f} MB")
    for source in sources:
        if source.version != source.newest_version:
            say(
                f"Warning: the mirror lists {source.name} {source.newest_version} but does not "
                f"serve it, so {source.version} was used. Do not publish this build: it lacks "
                "Debian's latest patches."
            )


def main() -> None:
    arguments = parse_arguments()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    with (arguments.cache / "lock").open("w") as lock:  # checkouts share the cache
        fcntl.flock(lock, fcntl.LOCK_EX)
        build(arguments)


if __name__ == "__main__":
    main()
