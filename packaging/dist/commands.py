"""Runs the programs that a release is built with."""

import shlex
import subprocess
import sys
from pathlib import Path


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def attempt(*command: str | Path, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")


def run(*command: str | Path, cwd: Path | None = None) -> str:
    """Returns the command's output, which is shown only if it fails."""
    result = attempt(*command, cwd=cwd)
    if result.returncode:
        sys.exit(f"{result.stdout}{result.stderr}\nFailed: {shlex.join(map(str, command))}")
    return result.stdout
