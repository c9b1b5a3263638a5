"""Sampled mode against the test board's truth: its intervals, and the time on the wrong row.

The second needs the networks in ../shared/corpus, and is the worst over the board's switches.
"""

from collections.abc import Iterator
from itertools import product

from figure import Figure
from intervals import interval_results, ladders, rows_called_real
from support import CORPUS
from truth import misplaced

from board import run_board, switches

TARGET_PERCENT = 2
# Folder, inferences, and cycles between samples.
CASES = [
    ("kws__u55-128__v5.1.0", 32, 1_000),
    ("vww__u55-128__v5.1.0-size", 32, 1_000),
    ("ssd_slim__u65-256__v5.1.0", 32, 1_000),
    ("yolo_fastest_320__u85-256__v5.1.0", 32, 1_000),
    ("mobilenet_v2__u55-128__v5.1.0", 256, 50_000),
]

PERIODS = [100, 1_000, 7_000, 50_000]
INFERENCES = [4, 32, 256, 4_096]
JITTERS = [0, 5]


def interval_figures() -> Iterator[Figure]:
    models = ladders(6)
    for period, inferences, jitter in product(PERIODS, INFERENCES, JITTERS):
        results = interval_results(models, period, inferences, jitter)
        key = f"{period}_{inferences}_{jitter}"
        title = f"Period {period:,}, {inferences:,} inferences, jitter {jitter}%"
        unit = f"% of {results.rows}"
        yield Figure(f"outside_interval_{key}", f"{title}: outside", 100 * results.missed, unit, 7)
        if (period, inferences) == (1_000, 32):
            yield Figure(
                f"interval_width_{key}", f"{title}: width", results.width, "of bounds", 0.5
            )
    for period, inferences in product(PERIODS, INFERENCES[:3]):
        real = rows_called_real(models, period, inferences, jitter=5)
        title = f"Period {period:,}, {inferences} inferences: unchanged but real"
        yield Figure(f"falsely_real_{period}_{inferences}", title, 100 * real, "%", 5)


def figures() -> Iterator[Figure]:
    yield from interval_figures()
    for folder, inferences, period in CASES:
        for model in (CORPUS / "compiled" / folder).glob("*_vela.tflite"):
            runs = (
                run_board(model, "sampled", inferences=inferences, sample_period=period, switch=one)
                for one in switches()
            )
            worst = max(misplaced(run.report("--model", model), run.truth) for run in runs)
            name = folder.split("__")[0]
            title = f"{name}, {inferences} inferences, period {period:,}"
            yield Figure(f"misplaced_percent_{name}", title, 100 * worst, "%", TARGET_PERCENT)
