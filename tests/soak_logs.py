"""Logs of many reports of one model, whose figures differ as those of a real board do."""

import subprocess

import console_logs
from support import BUILD

from board import run_board

KINDS = {"text": "Text reports", "boots": "A totals capture for each boot"}

# A Model Explorer overlay holds one run, so that format refuses such a log.
FORMATS = ["table", "markdown", "html", "perfetto", "csv", "json"]
DIFFERENT_BOOTS = 10


def reports(model, kind, count):
    if kind == "text":
        return [console_logs.kit(total=4_000_000 + i * 7919 % 40_000) for i in range(count)]
    consoles = [
        run_board(model, inferences=2, seed=seed, jitter=1).console
        for seed in range(DIFFERENT_BOOTS)
    ]
    return [consoles[i % DIFFERENT_BOOTS] for i in range(count)]


def peak_megabytes(*arguments):
    """GNU time is the parent because a child's peak memory starts at its parent's."""
    command = ["/usr/bin/time", "--format=%M", BUILD / "npuprof", *arguments]
    result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(result.stderr.split()[-1]) * 1024 / 1e6


def peaks(folder, model, kind, count, formats=FORMATS):
    """Yields each format, and then "diff" of the log's two halves, with its peak memory."""
    pieces = reports(model, kind, count)
    halves = [folder / "first.log", folder / "second.log"]
    halves[0].write_text("".join(pieces[: count // 2]))
    halves[1].write_text("".join(pieces[count // 2 :]))
    for name in formats:
        yield name, peak_megabytes("report", *halves, "--model", model, "--format", name)
    yield "diff", peak_megabytes("diff", *halves, "--model", model)
