"""The forecast, and the test board, against runs on Arm's FPGA and simulator."""

import measured
import pytest
from inspected import inspect, kernels
from pytest import approx
from support import MEASURED, needs_measured

from board import run_board

YOLO = MEASURED / "models" / "yolo" / "u85-1024" / "yolo-fastest_192_face_v4_vela.tflite"


def check(run, flags, cycles_within):
    forecast = inspect(run.model, *flags)["forecast"]
    assert len(run.figures) >= 3
    for key, value in run.figures.items():
        assert forecast[key] == approx(value, rel=cycles_within if key == "cycles" else 0.10), key


@pytest.mark.parametrize("run", measured.each(measured.networks()))
def test_whole_networks(run):
    check(run, run.system, 0.15)


@pytest.mark.parametrize("run", measured.each(measured.networks()))
def test_whole_networks_without_a_description_of_the_system(run):
    check(run, [], 0.15)


@pytest.mark.parametrize("run", measured.each(measured.operators()))
def test_single_operators(run):
    check(run, run.system, 0.30)


@pytest.mark.parametrize("run", measured.each(measured.networks()))
def test_the_board_on_whole_networks(run):
    (job,) = run_board(run.model, inferences=1).truth["jobs"]
    assert job["cycles"] == approx(run.figures["cycles"], rel=0.20)


@needs_measured
def test_yolo_without_the_memories_delays():
    (row,) = [row for row in measured.table("memory_sweeps.csv") if row["model"] == "yolo"]
    flags = ["--external-latency=0", "--sram-latency=0", "--external-speed=32B/cycle"]
    assert inspect(YOLO, *flags)["forecast"]["cycles"] == approx(float(row["cycles"]), rel=0.15)


@needs_measured
def test_input_channels_round_up_as_measured():
    def padded(name):
        (model,) = (MEASURED / "models" / "ops" / name).glob("*.tflite")
        return [kernel["padded_macs"] for kernel in kernels(inspect(model))]

    assert padded("conv_cin40") == padded("conv_cin48")


@needs_measured
@pytest.mark.parametrize("channel", ["ifm", "dma_read", "weights", "ofm"])
def test_the_boards_channel_filter(channel):
    (row,) = [r for r in measured.table("fpga_yolo_channels.csv") if r["channel"] == channel]
    events = [name for name in row if name != "channel" and "RD_TRANS" not in name]
    selected = ",".join(f"{event}:{channel}" for event in events)
    (job,) = run_board(YOLO, inferences=1, events=selected).truth["jobs"]
    for event in events:
        assert job["counters"][f"{event}:{channel}"] == approx(int(row[event]), rel=0.10), event
