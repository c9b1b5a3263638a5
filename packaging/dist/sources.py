"""Fetches Debian's source packages, with apt lists of its own: the machine's are not changed."""

import functools
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from commands import attempt, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


@dataclass(frozen=True)
class Source:
    name: str
    version: str
    newest_version: str  # later than `version` if the mirror lists one that it does not serve
    folder: Path  # holds the .dsc file and the archives that it names

    def unpack(self, tree: Path) -> None:
        """With Debian's patches applied."""
        shutil.rmtree(tree, ignore_errors=True)
        tree.parent.mkdir(parents=True, exist_ok=True)
        run("dpkg-source", "--no-copy", "--extract", *self.folder.glob("*.dsc"), tree)


@dataclass(frozen=True)
class EditedSource:
    """Someone's own version of a library, which the LGPL lets them link in."""

    name: str
    folder: Path

    @property
    def version(self) -> str:
        changed = max(file.lstat().st_mtime_ns for file in self.folder.rglob("*"))
        return f"edited-{changed}"

    def unpack(self, tree: Path) -> None:
        shutil.rmtree(tree, ignore_errors=True)
        shutil.copytree(self.folder, tree, symlinks=True)


def compare_versions(a: str, b: str) -> int:
    return -1 if attempt("dpkg", "--compare-versions", a, "lt", b).returncode == 0 else 1


VERSION_ORDER = functools.cmp_to_key(compare_versions)


class Mirror:
    """The Debian mirror that this machine installs from."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.options = [
            f"-oDir::Etc::SourceList={folder}/sources.list",
            f"-oDir::Etc::SourceParts={os.devnull}",
            f"-oDir::State::Lists={folder}/lists",
            f"-oDir::Cache={folder}/cache",
        ]
        line = f"deb-src [signed-by={KEYRING}] $(REPO_URI) $(RELEASE) main"
        lines = run("apt-get", "indextargets", "--format", line, "Origin: Debian").splitlines()
        suites = sorted({line for line in lines if "-backports " not in line})
        if not suites:
            sys.exit("apt knows of no Debian mirror. On Debian, run 'apt-get update' first.")
        for part in "lists", "cache/archives":
            (folder / part / "partial").mkdir(parents=True, exist_ok=True)
        (folder / "sources.list").write_text("\n".join(suites) + "\n")
        run("apt-get", *self.options, "update")

    def offers(self, name: str) -> list[tuple[str, str]]:
        """Each suite with its newest version, the newest first."""
        rows = run("apt-cache", *self.options, "madison", name).splitlines()
        suites = {}
        for row in sorted(rows, key=lambda row: VERSION_ORDER(row.split()[2])):
            _, _, version, _, _, suite, kind = row.split()
            if kind == "Sources":
                suites[suite.removesuffix("/main")] = version
        return sorted(suites.items(), key=lambda offer: VERSION_ORDER(offer[1]), reverse=True)

    def fetch(self, name: str) -> Source:
        """The newest version that the mirror serves. apt checks it against the signed lists."""
        offers = self.offers(name)
        reason = "The mirror does not list it."
        for suite, version in offers:
            folder = self.folder / "packages" / f"{name}_{version.split(':')[-1]}"
            folder.mkdir(parents=True, exist_ok=True)
            command = "source", "--only-source", "--download-only", f"{name}/{suite}"
            result = attempt("apt-get", *self.options, *command, cwd=folder)
            if result.returncode == 0:
                return Source(name, version, offers[0][1], folder)
            reason = result.stderr
            if " 404 " not in reason:  # a bad connection is no reason to go without patches
                break
        sys.exit(f"Debian's source package {name} could not be fetched.\n{reason}")
