"""Packs a built program as a wheel or a zip, and the sources as a tar."""

import base64
import hashlib
import re
import stat
import tarfile
import tomllib
import zipfile
from pathlib import Path

from commands import attempt
from sources import Source
from targets import Target

ROOT = Path(__file__).resolve().parents[2]
(VERSION,) = re.findall(r"project\(npuprof VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
RELEASE = f"npuprof-{VERSION}"
SOURCES_ARCHIVE = f"{RELEASE}-sources.tar.gz"


def write_zip(path: Path, files: dict[str, bytes], program: str) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if name == program else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


def licence_files(notices: str) -> dict[str, bytes]:
    return {"LICENSE": (ROOT / "LICENSE").read_bytes(), "NOTICES.txt": notices.encode()}


def metadata(licences: list[str]) -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = ["Metadata-Version: 2.4", f"Name: {project['name']}", f"Version: {VERSION}"]
    lines += [f"Summary: {project['description']}", "Description-Content-Type: text/markdown"]
    lines += [f"License-File: {name}" for name in licences]
    return "\n".join([*lines, "", (ROOT / project["readme"]).read_text("utf-8")])


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(content)}\n"


def write_wheel(folder: Path, target: Target, program: Path, notices: str) -> Path:
    """pip puts the program itself on the path: no Python runs when it does."""
    script, info = f"{RELEASE}.data/scripts/{target.program}", f"{RELEASE}.dist-info"
    licences = licence_files(notices)
    wheel = "Wheel-Version: 1.0\nGenerator: npuprof\nRoot-Is-Purelib: false\n"
    wheel += "".join(f"Tag: py3-none-{tag}\n" for tag in target.wheel_tags)

    files = {script: program.read_bytes()}
    files |= {f"{info}/licenses/{name}": content for name, content in licences.items()}
    files[f"{info}/METADATA"] = metadata(list(licences)).encode()
    files[f"{info}/WHEEL"] = wheel.encode()
    record = "".join(record_line(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    tags = ".".join(sorted(target.wheel_tags))
    return write_zip(folder / f"{RELEASE}-py3-none-{tags}.whl", files, script)


def write_plain_zip(folder: Path, target: Target, program: Path, notices: str) -> Path:
    files = {target.program: program.read_bytes()} | licence_files(notices)
    for page in *sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.*")):
        files[str(page.relative_to(ROOT))] = page.read_bytes()
    files = {f"{RELEASE}/{name}": content for name, content in files.items()}
    return write_zip(folder / f"{RELEASE}-{target.name}.zip", files, f"{RELEASE}/{target.program}")


def project_files() -> list[Path]:
    """Those under version control; in an unpacked archive, all that were not built."""
    listed = attempt("git", "ls-files", "-z", cwd=ROOT).stdout.split("\0")[:-1]
    paths = [ROOT / name for name in listed] or [
        path
        for path in sorted(ROOT.rglob("*"))
        if not path.is_relative_to(ROOT / "build") and "__pycache__" not in path.parts
    ]
    return [path for path in paths if path.is_file()]


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def write_sources(folder: Path, sources: list[Source]) -> Path:
    top = SOURCES_ARCHIVE.removesuffix(".tar.gz")
    with tarfile.open(folder / SOURCES_ARCHIVE, "w:gz") as archive:
        for path in project_files():
            archive.add(path, f"{top}/npuprof/{path.relative_to(ROOT)}", filter=without_owner)
        for source in sources:
            for path in sorted(source.folder.iterdir()):
                archive.add(path, f"{top}/libraries/{path.name}", filter=without_owner)
    return folder / SOURCES_ARCHIVE
