"""What one inference is, and which lines are of one run: decided from a capture's evidence."""

import csv
import random
from functools import cache
from itertools import groupby

import pytest
import support
from compilations import Network, compiled
from support import codes, damage
from test_capture_format import decode

from board import run_board

CASES = support.CORPUS.parent / "cases" / "inference"
needs_cases = pytest.mark.skipif(not CASES.is_dir(), reason="../shared/cases is absent")


def mixed():
    return compiled("mixed").model


@cache
def square(side):
    """Models of one stream, whose payloads are all of one size."""
    network = Network(f"square_{side}")
    network.conv("conv", network.input(1, side, side, 16), 16)
    return compiled(network, "ethos-u55-128").model


def scripted(models, script, *settings, **options):
    return run_board(models, firmware="scripted", set=[f"script={script}", *settings], **options)


def mean(run):
    return round(run["npu_cycles"] / run["inferences"])


def means(runs):
    return [mean(run) for run in runs]


@cache
def truth(model):
    return scripted(model, "a").totals()


def cycles(*models):
    return [truth(model)[0] for model in models]


def assert_one_inference(result, *flags):
    whole, counters = truth(mixed())
    run = result.report(*flags)
    sheet = support.npuprof("report", "-", *flags, "--format=csv", input=result.console).stdout
    row = next(csv.DictReader(sheet.splitlines()))
    assert mean(run) == whole and len(run["counters"]) >= 3
    for event in run["counters"]:
        assert float(row[f"total_{event}"]) == pytest.approx(counters[event])
    return run


def runs_in(text):
    return support.report_runs("-", input=text)


@pytest.mark.parametrize("script", ["aaa1", "aaa2", "a1", "aa1|aa2|a1|a"])
@pytest.mark.parametrize("with_model", [False, True])
def test_a_dump_in_mid_inference_leaves_one_model(script, with_model):
    run = assert_one_inference(scripted(mixed(), script), *["-m", mixed()] * with_model)
    assert not damage(run) and ("inference-assumed" in codes(run)) != with_model


@pytest.mark.parametrize("script", ["aaaaa", "AAAAA"])
@pytest.mark.parametrize("fault", ["error=1", "error=5", "timeout=9", "no-end-hook=5"])
def test_lost_jobs_leave_the_figures_of_one_inference(script, fault):
    assert_one_inference(scripted(mixed(), script, fault=fault))


@pytest.mark.parametrize("script", ["aAAAA", "AAaaA", "a|AAA"])
def test_a_warm_up_outside_any_region_is_one_more_inference(script):
    assert_one_inference(scripted(mixed(), script))


@pytest.mark.parametrize(
    "script", ["ababab", "aabaab", "aaabbb", "aaa|bbb", "ABABAB", "AbAbAb", "abABAB", "abab1"]
)
def test_two_models_are_two_runs(script):
    runs = scripted([mixed(), square(16)], script).report_runs()
    assert means(runs) == cycles(mixed(), square(16))


@pytest.mark.parametrize("script", ["aabaab", "aaabbb", "aaaaab", "ababbaab", "ABAB"])
def test_their_order_tells_apart_models_that_share_an_arena(script):
    runs = scripted([mixed(), square(16)], script, "one-arena=1").report_runs()
    assert means(runs) == cycles(mixed(), square(16))


def test_the_model_tells_apart_what_the_order_cannot():
    result = scripted([mixed(), square(16)], "ababab", "one-arena=1")
    assert "inference-assumed" in codes(result.report())
    for model in (mixed(), square(16)):
        assert means(result.report_runs("-m", model)) == cycles(mixed(), square(16))


def test_a_model_whose_streams_ran_unevenly_has_no_count_of_inferences(tmp_path):
    log = scripted(mixed(), "a1111a1111").save(tmp_path / "console.log")
    run = support.report(log, "-m", mixed())
    assert run["inferences"] is None and "uneven-runs" in codes(run)
    shorter = scripted(mixed(), "a11111").save(tmp_path / "shorter.log")
    support.npuprof("diff", log, shorter, "-m", mixed(), "--max-regression=10", status=1)


@pytest.mark.parametrize("mode", ["totals", "sampled"])
@pytest.mark.parametrize("script", ["ababa", "ABABA", "aa|bb|a", "a|b|a|b"])
def test_models_swapped_through_one_buffer_are_told_apart(script, mode):
    models = [square(16), square(24)]
    result = scripted(models, script, "one-buffer=1", "one-arena=1", mode=mode)
    assert len({job["bytes"] for job in result.truth["jobs"]}) == 1
    true = sorted({job["cycles"] for job in result.truth["jobs"]})
    runs = result.report_runs()
    assert means(runs) == true and len(true) == 2 and not any(damage(run) for run in runs)


@pytest.mark.parametrize("first, lost", [("aa|", 0), ("aa|", 1), ("|", 0)])
def test_one_boot_does_not_continue_another(first, lost):
    """With an empty first flush the two boots have one tag, and only the chain tells."""
    boots = [
        scripted(square(16), first + "aa|aa|aa", slowdown=slowdown).console.splitlines(True)
        for slowdown in (1, 2)
    ]
    before, after = (flushes_of(boot) for boot in boots)
    runs = runs_in("".join(before[:2] + after[2 + lost :]))
    assert means(runs) == [mean(runs_in("".join(boot))[0]) for boot in boots]


def flushes_of(lines):
    return ["".join(flush) for _, flush in groupby(lines, lambda line: next(decode(line))[1])]


@pytest.mark.parametrize("seed", range(5))
def test_two_cores_share_a_console(seed):
    models = [mixed(), square(16)]
    cores = [scripted(model, "AA|AA", mode="sampled").console.splitlines(True) for model in models]
    turns = [core for core in cores for _ in core]
    random.Random(seed).shuffle(turns)
    runs = runs_in("".join(core.pop(0) for core in turns))
    assert sorted(means(runs)) == sorted(cycles(*models))
    assert not any(damage(run) for run in runs)


@pytest.mark.parametrize("mode", ["totals", "sampled", "isolated"])
def test_a_cop2_payload_is_measured_as_its_cop1_twin(mode):
    reports = []
    for options in ([], ["--cop-format=COP2"]):
        model = compiled("tiny", "ethos-u85-256", *options).model
        assert (b"COP2" in model.read_bytes()) == bool(options)
        reports.append(run_board(model, mode, inferences=4).report("-m", model))
    assert not damage(reports[1]) and reports[1]["npu_cycles"] == reports[0]["npu_cycles"] > 0
    assert [layer["isolated"] for layer in reports[0]["layers"]] == [
        layer["isolated"] for layer in reports[1]["layers"]
    ]


@needs_cases
@pytest.mark.parametrize(
    "log, model, expected",
    [
        ("cut-short", None, [28703]),
        ("cut-short", "mixed_vela.tflite", [28703]),
        (
            "two-models",
            "../../corpus/compiled/kws__u55-128__v5.1.0/kws_vela.tflite",
            [66376, 158557],
        ),
        ("reloaded", "reloaded_vela.tflite", [15435, 32235]),
        ("spliced", None, [66376, 132130]),
        ("two-cores-capture", None, [66376, 158557]),
        ("appended", None, [66376, 66376, 66376, 86121]),
    ],
)
def test_captures_that_lack_the_order_and_the_chain(log, model, expected):
    runs = support.report_runs(CASES / f"{log}.log", *(["-m", CASES / model] if model else []))
    assert sorted(means(runs)) == expected
    if model:
        assert [mean(run) for run in runs if run["layers"]] == expected[:1]
