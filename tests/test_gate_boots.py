"""Runs that differ by more than their noise are not averaged past a gate."""

import random

import pytest
from compilations import compiled
from reports import one_run
from support import CORPUS, codes, needs_corpus, npuprof

from board import run_board


def gate(workspace, before, after, limit=10):
    diff = workspace.diff(before, after, f"--max-regression={limit}", status=None)
    return diff["gate"]["passed"], diff


def runs(cycles):
    return [one_run(value) for value in cycles]


@pytest.mark.parametrize(
    "before, after, passes",
    [
        ([100], [100, 100, 100, 130], False),
        ([100], [130, 100, 100, 100], False),
        ([100], [100] * 99 + [115], False),
        ([100], [100] * 50 + [115] * 50, False),
        ([100, 100, 100, 160], [120], False),  # A slow boot does not raise the baseline.
        ([130, 100], [100, 125], False),
        ([130, 100, 100, 100], [131, 101, 101, 101], True),  # A cold first inference on both sides
        ([100, 100, 100, 130], [100, 100, 100, 130], True),
        ([100], [100, 109], True),
    ],
)
def test_a_slow_run_shows(workspace, before, after, passes):
    assert gate(workspace, runs(before), runs(after))[0] == passes


def test_a_short_boot_cannot_hide_in_its_own_noise(workspace):
    def boot(cycles):
        """Two jobs that differ by 6% leave their mean uncertain by 38%."""
        totals = {"jobs": 2, "npu_cycles": 2 * cycles}
        stream = totals | {"npu_min": 0.97 * cycles, "npu_max": 1.03 * cycles}
        return one_run(inferences=2, streams=[stream], **totals)

    assert workspace.comparison(boot(100), boot(130))["totals"][0]["outcome"] == "noise"
    assert gate(workspace, boot(100), [boot(100)] * 3 + [boot(105)])[0]
    assert not gate(workspace, boot(100), [boot(100)] * 3 + [boot(130)])[0]


@pytest.mark.parametrize("seed", range(10))
def test_scatter_is_averaged_and_a_step_is_not(workspace, seed):
    generator = random.Random(seed)

    def reports(level, count):
        return runs(round(generator.gauss(level, 2000)) for _ in range(count))

    before, steady = reports(100_000, 20), reports(100_000, 200)
    assert gate(workspace, before, steady, 3)[0]
    assert not gate(workspace, before, steady + reports(120_000, generator.randint(1, 9)), 3)[0]


@pytest.mark.parametrize("stored", [False, True])
def test_boots_in_one_capture(workspace, stored):
    model = compiled("tiny").model
    old, new = (
        run_board(model, inferences=4, external_bytes_per_cycle=speed).console for speed in (1, 0.5)
    )
    before, after = workspace.text(old, ".log"), workspace.text(old * 30 + new, ".log")
    if stored:
        after = workspace.text(npuprof("report", after, "--format=json").stdout, ".json")
    alone = gate(workspace, before, workspace.text(new, ".log"))[1]["gate"]["checks"][0]
    passed, diff = gate(workspace, before, after)
    assert not passed and diff["gate"]["checks"][0]["value"] == pytest.approx(alone["value"])
    (comparison,) = diff["comparisons"]
    assert {"slower", "runs-differ"} <= codes(comparison) and "no-change" not in codes(comparison)

    mean = comparison["totals"][0]["after"]
    budget = workspace.text(f"metric,max\nnpu_cycles,{mean * 1.01:.0f}\n")
    npuprof("report", after, "--budget", budget, status=1)


@needs_corpus
def test_three_old_boots_and_a_new_one(workspace):
    logs = [CORPUS.parent / "cases/inference" / name for name in ("baseline.log", "appended.log")]
    passed, diff = gate(workspace, *logs)
    assert not passed and diff["gate"]["checks"][0]["value"] == pytest.approx(29.7, abs=0.05)
