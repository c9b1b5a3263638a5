"""What every test needs: the built programs and the outside corpus."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("NPUPROF_BUILD", ROOT / "build"))
CORPUS = ROOT.parent / "shared" / "corpus"
MEASURED = ROOT.parent / "shared" / "measured"

# `make test` sets this, and then the tests run the programs that `make sanitized` built.
SANITIZED = bool(os.environ.get("NPUPROF_SANITIZED"))
SANITIZER_STATUS = 99  # Their own is 1, as of a gate that failed.
os.environ |= {
    "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
    "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
    "G_DEBUG": "fatal-criticals",
    "G_SLICE": "always-malloc",
}

needs_measured = pytest.mark.skipif(not MEASURED.is_dir(), reason="../shared/measured is not there")
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="../shared/corpus is not there")


def corpus_glob(pattern):
    """Paths to parametrise a test with; one visible skip when the corpus is not there."""
    if not CORPUS.is_dir():
        return [pytest.param(None, marks=needs_corpus, id="no-corpus")]
    paths = sorted(CORPUS.glob(pattern))
    assert paths, f"nothing in the corpus matches {pattern}"
    return [pytest.param(path, id=str(path.relative_to(CORPUS))) for path in paths]


def built(program):
    """A program's path. The test board is an instrument, and always runs at full speed."""
    sanitized = BUILD / "sanitized" / program
    return sanitized if SANITIZED and sanitized.exists() else BUILD / program


def run(program, *arguments, status=0, **options):
    """Runs a built program and checks its exit status (any, if status is None)."""
    options.setdefault("text", not isinstance(options.get("input"), bytes))
    result = subprocess.run(
        [built(program), *map(str, arguments)], capture_output=True, timeout=300, **options
    )
    assert result.returncode != SANITIZER_STATUS, result.stderr
    assert status is None or result.returncode == status, (result.returncode, result.stderr)
    return result


def npuprof(*arguments, **options):
    return run("npuprof", *arguments, **options)


def report_runs(*arguments, **options):
    return json.loads(npuprof("report", *arguments, "--format", "json", **options).stdout)["runs"]


def report(*arguments, **options):
    """The one run of a JSON report."""
    (only,) = report_runs(*arguments, **options)
    return only


def refusal(*arguments, **options):
    """What npuprof says when it refuses."""
    result = npuprof(*arguments, status=2, **options)
    assert not result.stdout
    return result.stderr


def codes(one_run):
    return {finding["code"] for finding in one_run["findings"]}


def damage(one_run):
    return {finding["code"] for finding in one_run["findings"] if finding["severity"] == "damage"}


def message(one_run, code):
    """Of its one finding with that code."""
    (only,) = [finding["message"] for finding in one_run["findings"] if finding["code"] == code]
    return only
