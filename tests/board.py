"""Runs firmware on the test board. docs/test-board.md lists its flags and the truth's keys."""

import json
import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import support
from support import BUILD


@dataclass(frozen=True)
class BoardRun:
    console: str
    truth: dict

    def report(self, *flags):
        """The one run that `npuprof report` finds in the console."""
        return support.report("-", *flags, input=self.console)

    def report_runs(self, *flags):
        return support.report_runs("-", *flags, input=self.console)

    def save(self, path):
        Path(path).write_text(self.console)
        return path

    def totals(self, **match):
        """True cycles and counters, summed over the good jobs whose keys match: `npu=1`."""
        cycles, counters = 0, Counter()
        for job in self.truth["jobs"]:
            if job["result"] == "ok" and match.items() <= job.items():
                cycles += job["cycles"]
                counters.update(job["counters"])
        return cycles, counters


def image(name):
    """What add_board_image(name ...) built."""
    return BUILD / "images" / f"{name}.elf"


def run_board(model, mode="totals", *flags, firmware=None, status=0, **options):
    """Keywords are flags, and a list repeats one: `inferences=4, fault=["error=2"]`.

    The example counts events that need no turns, unless `events` is given; None leaves it its own.
    """
    arguments = list(flags)
    if not firmware and not any(str(flag).startswith("--events") for flag in flags):
        options.setdefault("events", "basic")
    if firmware:
        arguments += ["--firmware", firmware if isinstance(firmware, Path) else image(firmware)]
    for name, values in {"model": model, "mode": mode, **options}.items():
        for value in values if isinstance(values, list | tuple) else [values]:
            if value is not None:
                arguments.append(f"--{name.replace('_', '-')}={value}")
    with tempfile.TemporaryDirectory() as folder:
        truth = Path(folder) / "truth.json"
        result = support.run("npuprof-board", *arguments, "--truth", truth, status=None)
        assert result.returncode == status, (result.stdout[-500:], result.stderr)
        return BoardRun(result.stdout, json.loads(truth.read_text()))


@cache
def switches():
    """Values for `switch=`: None for the defaults, then each other setting."""
    return [None, *support.run("npuprof-board", "--list-switches").stdout.split()]
