"""The default events decide, and the 'latency' preset finds each memory's, on the test board."""

import re

import pytest
from compilations import Network, compiled
from explained import shares, verdict, what_if
from support import codes

from board import run_board

NPUS = ["ethos-u55-128", "ethos-u65-256", "ethos-u85-256"]
FAR = {"external_latency": 2000, "external_bytes_per_cycle": 8, "external_transactions": 8}


def dense():
    net = Network("dense")
    net.fully_connected("dense", net.input(1, 256), 256)
    return net


@pytest.mark.parametrize("npu", NPUS)
@pytest.mark.parametrize(
    "board, limit", [(FAR, "latency"), ({"external_bytes_per_cycle": 0.1}, "bandwidth")]
)
def test_the_default_events_decide_without_the_model(npu, board, limit):
    model = compiled(dense(), npu).model
    run = run_board(model, events=None, inferences=4, **board).report()
    assert "events-pending" not in codes(run) and len(shares(run)) == 6
    assert (verdict(run), run["metrics"]["memory_limit"]) == ("external-memory", limit)
    ideal = {"external_latency": 0, "sram_latency": 0, "external_bytes_per_cycle": 16}
    after = run_board(model, inferences=1, external_transactions=64, **ideal).totals()[0]
    low, high = what_if(run, "ideal-memory")
    assert low <= 1 - after / run["per_inference"]["npu_cycles"] <= high


@pytest.mark.parametrize("npu", NPUS)
def test_each_memorys_latency_is_measured_and_fitted(tmp_path, npu):
    model = compiled("tiny", npu).model
    board = {"external_latency": 300, "sram_latency": 40, "arena_in": "sram"}
    capture = run_board(model, events="default,latency", inferences=10, **board)
    run = capture.report("--model", model, "--fit-vela-config", tmp_path / "board.ini")
    assert list(run["latency"].values()) == [32, 64, 256, 512]
    assert run["forecast"]["cycles"] == pytest.approx(run["per_inference"]["npu_cycles"], rel=0.3)
    assert re.findall(r"read_latency=(\d+)", (tmp_path / "board.ini").read_text()) == ["48", "384"]


def test_a_latency_event_names_its_port():
    events = "AXI_LATENCY_64:weights,axi_latency_64:WEIGHTS:External"
    flags = {"events": events, "inferences": 2, "external_latency": 100}
    counters = run_board(compiled(dense()).model, **flags).report()["counters"]
    assert counters["AXI_LATENCY_64:weights"] == 0 < counters["AXI_LATENCY_64:weights:external"]
