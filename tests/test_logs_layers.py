"""Logs beside the test board's truth: samples that become layers, and text beside a capture."""

import console_logs as logs
import pytest
from compilations import compiled
from fuzz_seeds import kernel_samples, payload_of
from support import codes, npuprof, report, report_runs

from board import run_board

PERIOD = 50


@pytest.fixture(scope="module")
def network():
    return compiled("tiny", "ethos-u65-256")


@pytest.fixture(scope="module")
def board(network):
    return run_board(network.model, inferences=2, set="flush-every=1")


@pytest.fixture(scope="module")
def samples(network, board):
    return kernel_samples(board, payload_of(network.model), PERIOD)


@pytest.fixture(scope="module")
def times(board):
    return {kernel["offset"]: round(kernel["cycles"]) for kernel in board.truth["kernels"]}


def assert_layers_hold(one, times):
    rows = [row for row in one["layers"] if row["offsets"]]
    assert [offset for row in rows for offset in row["offsets"]] == list(times)
    for row in rows:
        true, measured = sum(times[offset] for offset in row["offsets"]), row["in_place"]
        assert measured["low"] - 1e-6 <= true <= measured["high"] + 1e-6
        assert measured["cycles"] == pytest.approx(true, abs=PERIOD * len(row["offsets"]))
    return rows


def test_the_delegate_s_samples_give_layers(network, samples, times):
    log = logs.nxp(samples[-1][1], samples)
    one = report("-", *network.flags, input=log)
    assert_layers_hold(one, times)
    assert one["counters"] == logs.NUMBERED

    lossy = report("-", *network.flags, input=log.replace("index:5,qread", "ind"))
    assert_layers_hold(lossy, times)
    assert "log-damaged" in codes(lossy) - codes(one)


def test_the_monitor_s_samples_give_layers_with_counters(network, samples, times):
    one = report("-", *network.flags, input=logs.monitor(samples) * 3)
    for row in assert_layers_hold(one, times):
        measured = row["in_place"]
        assert measured["counters"]["MAC_ACTIVE"] == pytest.approx(measured["cycles"] / 2, abs=1)
    assert set(report("-", input=logs.monitor(samples))["counters"]) == {"cntr0", "cntr2"}


@pytest.mark.parametrize("text", [logs.kit(), logs.executorch(), logs.zephyr(), logs.tflm_csv()])
def test_a_capture_wins_over_the_text_beside_it(board, text):
    one = report("-", input=text + board.console + text)
    assert one["npu_cycles"] == board.totals()[0]
    assert "text-reports-skipped" in codes(one)


def test_text_from_another_boot_is_kept(board):
    log = logs.kit_banner() + logs.kit() + logs.kit_banner() + logs.kit() + board.console
    assert [one["dialect"] for one in report_runs("-", input=log)] == ["evaluation-kit", "capture"]


def test_text_stands_in_for_a_capture_that_is_ruined(board):
    one = report("-", input=logs.kit() + board.console.replace(".\n", "\n"))
    assert one["counters"] == logs.KIT_COUNTERS
    assert "capture-loss" in codes(one)


def test_record_counts_a_capture_s_jobs_and_losses(board):
    lines = board.console.encode().splitlines(True)
    assert b"2 jobs in 2 flushes, 0 lines lost" in npuprof("record", input=b"".join(lines)).stderr
    del lines[1]
    assert b"1 line lost" in npuprof("record", input=b"".join(lines)).stderr
