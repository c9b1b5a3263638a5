"""Sampling claims no more than it knows. `make bench` has the whole grid of settings."""

import pytest
from compilations import compiled
from intervals import interval_results, ladders, rows_called_real
from support import CORPUS, codes, needs_corpus, report

CASES = CORPUS.parent / "cases" / "sampling"


@pytest.fixture(scope="module")
def models():
    return ladders(3)


@pytest.mark.parametrize(
    ("period", "inferences", "jitter"),
    [(100, 4, 0), (100, 32, 5), (1_000, 4, 5), (7_000, 256, 0), (50_000, 4, 0), (50_000, 256, 5)],
)
def test_the_interval_covers_the_truth(models, period, inferences, jitter):
    assert interval_results(models, period, inferences, jitter).missed <= 0.07


@pytest.mark.parametrize("switch", [None, "npu-clock=uneven", "qread=on-operation"])
def test_the_interval_covers_the_truth_after_many_inferences(switch):
    model = compiled("tiny", "ethos-u85-256").model
    assert interval_results([model], 1_000, 1_024, 0, switch=switch).missed == 0


@pytest.mark.parametrize("jitter", [0, 5])
def test_the_default_interval_is_at_most_half_of_the_bounds(models, jitter):
    results = interval_results(models, 1_000, 32, jitter)
    assert results.missed <= 0.07
    assert results.width <= 0.5


@pytest.mark.parametrize(("period", "inferences"), [(100, 4), (1_000, 32)])
def test_long_layers_that_only_jitter_are_not_called_changed(period, inferences):
    model = compiled("classifier").model
    assert rows_called_real([model], period, inferences, jitter=20) <= 0.05


def test_layers_that_changed_are_still_called_real():
    assert rows_called_real([compiled("classifier").model], 1_000, 32, 5, slowdown=1.5) > 0.6


def case(name, folder):
    (model,) = (CORPUS / "compiled" / folder).glob("*_vela.tflite")
    return report(CASES / name, "--model", model)


@needs_corpus
def test_a_hole_in_the_phases_widens_the_interval():
    run = case("many-inferences.log", "kws__u85-256__v5.1.0")
    (dense,) = (row["in_place"] for row in run["layers"] if "dense" in row["name"])
    assert dense["interval_low"] <= 138 <= dense["interval_high"] < 250


@needs_corpus
def test_layers_that_ran_before_the_first_sample_share_a_row():
    late, timely = (
        case(f"{name}-first-sample.log", "yolo_fastest_320__u55-128__v5.1.0")
        for name in ("late", "timely")
    )
    first, second, *rest = timely["layers"]
    both, *late_rest = late["layers"]

    assert [round(row["in_place"]["cycles"], -2) for row in (first, second)] == [115_900, 102_500]
    assert both["offsets"] == first["offsets"] + second["offsets"]
    assert (
        both["in_place"]["interval_low"] <= 115_852 + 102_500 <= both["in_place"]["interval_high"]
    )
    assert [row["name"] for row in late_rest] == [row["name"] for row in rest]
    assert "few-samples" in codes(late) - codes(timely)
