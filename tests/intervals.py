"""Sampled mode's 95% intervals against the test board's truth, for the tests and `make bench`."""

import json
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from compilations import Network, compiled
from support import npuprof
from truth import rows_with_truth

from board import run_board

ACCELERATORS = ["ethos-u55-128", "ethos-u65-256", "ethos-u85-256"]
LAYERS = 90


def ladder(seed):
    """Many short layers of unlike lengths, so that a short job gives many rows."""
    chance = random.Random(seed)
    net = Network(f"ladder{seed}", seed)
    x = net.input(1, 6, 6, 8)
    for index in range(LAYERS):
        if chance.random() < 0.4:
            x = net.depthwise(f"layer{index}", x, kernel=chance.choice([1, 3, 5]))
        else:
            depth, kernel = chance.choice([8, 8, 16]), chance.choice([1, 1, 1, 3])
            x = net.conv(f"layer{index}", x, depth, kernel=kernel)
    return net


def ladders(count):
    return [compiled(ladder(seed), ACCELERATORS[seed % 3]).model for seed in range(count)]


@dataclass
class Results:
    rows: int
    missed: float  # The share of rows whose truth lies outside the interval.
    width: float  # The widest interval, as a share of its row's hard bounds.


def interval_results(models, period, inferences, jitter, **options):
    misses, widths = [], []
    for seed, model in enumerate(models):
        options |= {"sample_period": period, "inferences": inferences, "jitter": jitter}
        result = run_board(model, "sampled", seed=seed, **options)
        for row, cycles, _ in rows_with_truth(result.report("--model", model), result.truth):
            low, high = row["interval_low"], row["interval_high"]
            misses.append(not low - 1e-3 <= cycles <= high + 1e-3)
            widths.append((high - low) / (row["high"] - row["low"]))
    return Results(len(misses), sum(misses) / len(misses), max(widths))


def rows_called_real(models, period, inferences, jitter, **second):
    """The share of rows that `diff` calls real changes, between two runs with other seeds."""
    options = {"sample_period": period, "inferences": inferences, "jitter": jitter}
    outcomes = []
    for model in models:
        with tempfile.TemporaryDirectory() as folder:
            before = run_board(model, "sampled", seed=1, **options).save(Path(folder) / "a.log")
            after = run_board(model, "sampled", seed=2, **options, **second)
            sides = before, after.save(Path(folder) / "b.log")
            result = npuprof("diff", *sides, "--model", model, "--format=json")
        (comparison,) = json.loads(result.stdout)["comparisons"]
        outcomes += [layer["outcome"] for layer in comparison["layers"]]
    return outcomes.count("real") / len(outcomes)
