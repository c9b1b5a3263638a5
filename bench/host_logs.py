"""Soak logs on this machine: CPU time of `npuprof report` over that of `grep -c`, best of three."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import console_logs as logs
from compilations import compiled
from figure import Figure
from process_cost import Cost, cost
from support import BUILD

from board import run_board

SOAK_BYTES = 10**9
REPORTS = 10_000

# 100 KB of what an application prints between two reports.
CHATTER = 250 * logs.text(
    "I [executorch:arm_executor_runner.cpp:463 run_model()] Starting the model execution...",
    "[00:12:34.567,890] <inf> camera: frame 123456 ready, exposure 1200 us, gain 4",
    "0x80, 0x7f, 0x12, 0x00, 0xca, 0xa6, 0x23, 0x48, 0xf2, 0x32, 0x3c, 0xbf, 0xfc, 0x37, 0x8e,",
    "Output[0][17]: (float) -0.020373",
    "INFO - For timestamp: 0.500000 (inference #: 1); label: yes, score: 0.996094; threshold: 0.9",
    "uart:~$ ",
)


def report_cost(log: Path, text: str, repeats: int) -> Cost:
    with log.open("w") as file:
        for _ in range(repeats):
            file.write(text)
    return cost(BUILD / "npuprof", "report", log)


def soak(log: Path, key: str, title: str, text: str, pattern: str, target: int) -> Iterator[Figure]:
    ours = report_cost(log, text, SOAK_BYTES // len(text) + 1)
    grep = cost("grep", "-c", pattern, log)
    both = f"{ours.seconds:.2f} s against {grep.seconds:.2f} s"
    yield Figure(f"{key}_over_grep", title, ours.seconds / grep.seconds, "times grep", target, both)
    yield Figure(f"{key}_megabytes", "  peak memory, results included", ours.megabytes, "MB", 64)


def figures() -> Iterator[Figure]:
    capture = run_board(compiled("tiny").model, inferences=2000, set="flush-every=1").console
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "soak.log"
        mixed = CHATTER + logs.kit()
        yield from soak(log, "soak_text", "1 GB with a report every 100 KB", mixed, "NPU TOTAL", 10)
        yield from soak(log, "soak_capture", "1 GB of nothing but capture lines", capture, "@NP", 8)

        few, many = (report_cost(log, logs.kit(), count) for count in (REPORTS, 10 * REPORTS))
        yield Figure(
            "report_microseconds",
            "A report read, explained and written",
            many.seconds * 1e6 / (10 * REPORTS),
            "us",
        )
        yield Figure(
            "reports_scaling", "Ten times the reports", many.seconds / few.seconds, "times", 12
        )
