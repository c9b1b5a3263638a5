"""The self-test passes on a sound board, and each check fails under its own fault."""

import re

import pytest
from adapter_runs import CPU_OPERATOR_CYCLES
from compilations import compiled
from isolated_truth import assert_rows_are_exact, expected_rows, segment_jobs
from split_networks import PROVOKING
from support import npuprof

from board import run_board, switches

CHECKS = {
    "hooks": "hooks reach",
    "events": "event selection",
    "npu clock": "cycle counter ticks",
    "cpu clock": "CPU clock ticks",
    "wrapper": "isolating wrapper",
    "segments": "runs the segments",
    "outputs": "outputs are equal",
    "macs": "MAC activity adds",
    "writes": "write beats add",
    "attribution": "sampled attribution",
}
MAC_ACTIVE, WRITE_BEATS = 48, 135


def self_test(model=None, *settings, **options):
    options.setdefault("inferences", 1)
    return run_board(
        model or compiled("classifier").model, set=["self-test=1", *settings], **options
    )


def verdicts(result):
    """From each check to its outcome and message."""
    findings = [finding for run in result.report_runs() for finding in run["findings"]]
    found = {}
    for check, words in CHECKS.items():
        (finding,) = [
            f for f in findings if f["code"].startswith("self-test") and words in f["message"]
        ]
        found[check] = finding["code"].removeprefix("self-test-"), finding["message"]
    unproven = sum(outcome != "passed" for outcome, _ in found.values())
    assert f"Checks that did not pass: {unproven}\n" in result.console
    return found


def with_outcome(result, wanted):
    return {check for check, (outcome, _) in verdicts(result).items() if outcome == wanted}


@pytest.mark.parametrize("switch", switches())
@pytest.mark.parametrize("name", ["tables-u55", "tables-u65", "tables-u85", "accumulators-u85"])
def test_a_sound_board_passes(name, switch):
    result = self_test(PROVOKING[name]().model, switch=switch, sample_period=500)
    failing = {"cpu clock"} if switch == "cpu-clock-in-sleep=stops" else set()
    assert with_outcome(result, "passed") == set(CHECKS) - failing


@pytest.mark.parametrize(
    "options",
    [{}, {"buffer_bytes": 4096}, {"jitter": 30}, {"fault": "stale-reads=50"}],
    ids=str,
)
def test_it_passes_on_several_streams_and_gives_both_columns(options):
    network = compiled("mixed")
    result = self_test(network.model, "keep-overlap=1", **options)
    assert with_outcome(result, "passed") == set(CHECKS)
    if not options:
        rows = [row for row in result.report(*network.flags)["layers"] if row["offsets"]]
        assert rows and all(row["in_place"] and row["isolated"] for row in rows)


@pytest.mark.parametrize(
    ("fault", "check", "remedy"),
    [
        ("dead-hooks", "hooks", "static archive"),
        ("stuck-events", "events", "other code that programs the PMU"),
        ("stopped-pmu-clock", "npu clock", "keep the NPU's clock on"),
        ("stopped-cpu-clock", "cpu clock", "port.cpu_clock"),
        (None, "wrapper", "--wrap=ethosu_invoke_v3"),
        ("no-ram-fetch", "segments", "Place the workspace"),
        ("stale-commands", "outputs", "clean the data cache"),
        (f"spurious-counts={MAC_ACTIVE}", "macs", "Do not rely on isolated counts"),
        (f"spurious-counts={WRITE_BEATS}", "writes", "Do not rely on isolated traffic"),
        ("qread-ahead=3000", "attribution", "Use isolated mode"),
        ("qread-behind=60000", "attribution", "Use isolated mode"),
    ],
)
def test_each_check_fails_under_its_fault(fault, check, remedy):
    result = self_test(fault=fault, firmware=None if fault else "isolated-unwrapped")
    assert with_outcome(result, "failed") == {check}
    table = " ".join(npuprof("report", "-", input=result.console).stdout.split())
    assert re.search(f"failed to show that[^[]*{CHECKS[check]}[^[]*{remedy}", table)


@pytest.mark.parametrize(
    ("options", "setting", "skipped", "advice"),
    [
        ({"fault": "dead-timer"}, "drift=0", {"attribution"}, "Sample from a timer"),
        ({}, "drift=1", {"outputs"}, "Restore the inputs"),
        ({}, "no-output=1", {"outputs"}, "Set output"),
        ({}, "no-clock=1", {"cpu clock"}, "no cpu_clock"),
        ({"fault": "error=1"}, "drift=0", set(CHECKS), "an inference or an earlier check failed"),
    ],
)
def test_what_cannot_be_checked_is_not_passed(options, setting, skipped, advice):
    result = self_test(compiled("tiny").model, setting, firmware="isolated-caller", **options)
    assert with_outcome(result, "skipped") == skipped
    assert not with_outcome(result, "failed")
    assert all(advice in verdicts(result)[check][1] for check in skipped)


def test_a_stream_that_stays_whole_proves_nothing_about_segments():
    result = self_test(compiled("tiny").model, "workspace-bytes=1600")
    assert with_outcome(result, "skipped") == set(list(CHECKS)[5:])


def test_the_run_after_it_has_the_mode_and_events_from_before():
    options = {"firmware": "isolated-caller", "events": "stalls", "inferences": 4}
    model = compiled("tiny").model
    after = self_test(model, **options).report_runs()[-1]
    alone = run_board(model, **options).report()
    assert len(alone["counters"]) == 12
    for key in ("mode", "inferences", "npu_cycles", "counters"):
        assert after[key] == alone[key]


@pytest.mark.parametrize("attached", [0, 1])
@pytest.mark.parametrize("npu", ["ethos-u55-128", "ethos-u85-256"])
def test_under_an_adapter(npu, attached):
    network = compiled("mixed", npu)
    result = self_test(network.model, f"attached={attached}", firmware="self-test-tflm")
    assert with_outcome(result, "passed") == set(CHECKS)
    run = result.report(*network.flags)
    assert all(row["in_place"] and row["isolated"] for row in run["layers"] if row["offsets"])
    # The operators on the CPU, and nothing of the test's own printing.
    beside_jobs = run["per_inference"]["cpu_cycles"] - run["per_inference"]["npu_cycles"]
    assert 2 * CPU_OPERATOR_CYCLES < beside_jobs < 10 * CPU_OPERATOR_CYCLES


def test_an_adapter_measures_as_usual_after_it():
    network = compiled("mixed")
    result = self_test(network.model, "afterwards=2", firmware="self-test-tflm")
    run = result.report_runs(*network.flags)[-1]
    assert (run["mode"], run["inferences"]) == ("isolated", 2)
    assert_rows_are_exact(run, expected_rows(network.model, segment_jobs(result)))


@pytest.mark.parametrize(
    ("fault", "check"), [("stopped-pmu-clock", "npu clock"), ("stale-commands", "outputs")]
)
def test_faults_show_under_an_adapter(fault, check):
    assert with_outcome(self_test(firmware="self-test-tflm", fault=fault), "failed") == {check}


@pytest.mark.parametrize("job", [3, 4, 10])
def test_an_inference_that_fails_while_sampled_is_not_overlooked(job):
    result = self_test(compiled("tiny").model, fault=f"error={job}")
    assert with_outcome(result, "skipped") == set(list(CHECKS)[4:])
    assert "an inference or an earlier check failed" in verdicts(result)["attribution"][1]


def test_a_counter_that_overflows_is_no_fault_of_the_board():
    result = self_test(slowdown=30_000, sample_period=20_000_000)
    assert not with_outcome(result, "failed")
    assert with_outcome(result, "skipped") == {"macs", "writes", "attribution"}
    assert "passed 2^32" in verdicts(result)["macs"][1]
