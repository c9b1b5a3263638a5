"""`inspect`'s forecast: how a board is described, and that the parts add up."""

import csv
import io
import shutil

import pytest
from compilations import Network, compiled
from inspected import inspect, layers, operations
from pytest import approx
from support import corpus_glob, npuprof, refusal

FIGURES = [
    *("cycles", "mac_active_cycles", "output_active_cycles", "sram_read_bytes"),
    *("sram_write_bytes", "external_read_bytes", "external_write_bytes"),
]
CONFIG = """
[System_Config.Board]
core_clock=400e6
axi0_port=Sram
axi1_port=Dram
Sram_clock_scale=0.5
Sram_read_latency=4
Dram_clock_scale=0.25
Dram_read_latency=100
Dram_write_latency=0
Dram_max_reads=6
Dram_max_writes=0
"""


def classifier(npu="ethos-u55-128"):
    return compiled("classifier", npu).model


def cycles(*flags):
    return inspect(classifier(), *flags)["forecast"]["cycles"]


def memory(port, *flags, model=None):
    memories = inspect(model or classifier(), *flags)["forecast_system"]["memories"]
    return next(one for one in memories if one["port"] == port)


@pytest.fixture
def config(tmp_path):
    (tmp_path / "vela.ini").write_text(CONFIG)
    return ["--vela-config", tmp_path / "vela.ini"]


@pytest.mark.parametrize("npu", ["ethos-u55-128", "ethos-u65-256", "ethos-u85-256"])
def test_operations_and_layers_add_up_to_the_whole(npu):
    model = inspect(classifier(npu))
    for parts in (operations(model), layers(model)):
        for key in FIGURES:
            total = sum(part["forecast"][key] for part in parts)
            assert total == approx(model["forecast"][key], abs=len(parts)), key


@pytest.mark.parametrize("path", corpus_glob("compiled/*/*_vela.tflite"))
def test_every_real_model_gets_a_forecast_that_is_physically_possible(path):
    model = inspect(path)
    if not model["streams"]:
        assert model["forecast"] is None
        return
    forecast = model["forecast"]
    sram, external = model["forecast_system"]["memories"]
    floors = [
        forecast["mac_active_cycles"],
        forecast["output_active_cycles"],
        (forecast["sram_read_bytes"] + forecast["sram_write_bytes"]) / sram["bytes_per_cycle"],
        forecast["external_read_bytes"] / external["bytes_per_cycle"],
    ]
    assert max(floors) <= forecast["cycles"]
    for operation in operations(model):
        most = model["streams"][0]["macs_per_cycle"] * (2 if operation.get("sparse") else 1)
        assert operation["forecast"]["mac_active_cycles"] + 1 >= operation["macs"] / most


def test_slower_memory_never_takes_less_time():
    for flag, values in {
        "--external-speed": ["8B/cycle", "1B/cycle", "0.1B/cycle"],
        "--sram-speed": ["8B/cycle", "2B/cycle", "0.5B/cycle"],
        "--external-latency": [0, 200, 2000],
        "--sram-latency": [0, 100, 1000],
        "--sram-transactions": [8, 2, 1],
    }.items():
        fast, slow, slowest = (cycles(flag, value) for value in values)
        assert fast < slow < slowest, flag


def test_traffic_follows_the_weights_and_the_arena():
    usual = inspect(classifier())["forecast"]
    inside = inspect(classifier(), "--weights-in", "SRAM")["forecast"]
    outside = inspect(classifier("ethos-u85-256"), "--arena-in", "external")["forecast"]
    assert inside["external_read_bytes"] == 0 < usual["external_read_bytes"]
    reads = usual["sram_read_bytes"] + usual["external_read_bytes"]
    assert inside["sram_read_bytes"] == approx(reads, abs=1)
    assert inside["cycles"] < usual["cycles"]
    assert outside["sram_write_bytes"] == 0 < outside["external_write_bytes"]


@pytest.mark.parametrize("npu", ["ethos-u55-128", "ethos-u85-256"])
def test_16_bit_input_takes_the_macs_twice_as_long(npu):
    def mac_cycles(dtype):
        net = Network(f"wide_{dtype}")
        net.conv("conv", net.input(1, 8, 8, 64, dtype=dtype), 32, kernel=3)
        if dtype == "INT16":
            bias = net.operators[0].inputs[2]
            bias.dtype, bias.data = "INT64", bytes(8 * 32)
        return inspect(compiled(net, npu).model)["forecast"]["mac_active_cycles"]

    assert mac_cycles("INT8") == 8 * 8 * 9 * 64 * 32 / int(npu.split("-")[2])
    assert mac_cycles("INT16") == 2 * mac_cycles("INT8")


def test_a_flag_overrules_the_configuration_and_that_the_summary(config):
    def described(*flags):
        one = memory("external", *flags)
        keys = ("kind", "bytes_per_cycle", "speed_source", "read_latency", "latency_source")
        return [one[key] for key in keys]

    assert described() == ["flash", 1, "Vela's summary", 64, "assumed"]
    assert described(*config) == ["DRAM", 2, "--vela-config", 100, "--vela-config"]
    stated = described(*config, "--external-speed=200MB/s", "--external-latency=0")
    assert stated == ["DRAM", 0.5, "--external-speed", 0, "--external-latency"]
    assert memory("external", *config)["max_reads"] == 6
    assert memory("external", *config)["write_latency"] == 0
    assert memory("sram", "--sram-speed=100B/cycle")["bytes_per_cycle"] == 8


def test_flash_beside_a_u85_is_not_taken_for_dram():
    model = classifier("ethos-u85-256")
    assert memory("external", model=model)["kind"] == "DRAM"
    flash = memory("external", "--weights-in=flash", model=model)
    assert [flash[key] for key in ("kind", "bytes_per_cycle", "read_latency")] == ["flash", 1, 64]


def test_a_model_with_no_other_file_says_what_is_assumed(tmp_path):
    alone = shutil.copy(classifier(), tmp_path / "blob.bin")
    model = inspect(alone)
    assert model["forecast"] == inspect(classifier())["forecast"]
    assert model["forecast_system"]["weights_source"] == "assumed"
    assert model["forecast_system"]["npu_hz"] is None
    assert " ms " not in npuprof("inspect", alone).stdout
    assert "needs the NPU's clock" in refusal("inspect", alone, "--external-speed=100MB/s")


def test_each_format_has_it():
    model = inspect(classifier())
    text = " ".join(npuprof("inspect", classifier(), "--npu-clock=100MHz").stdout.split())
    total = model["forecast"]["cycles"]
    assert f"should take about {total:,} cycles, which is {total / 1e5:.3f} ms at 100 MHz" in text
    assert "is not measured" in text
    assert "Stream 0: forecast" in text
    sheet = npuprof("inspect", classifier(), "--layers", "--format=csv").stdout
    listed = [int(row["forecast_cycles"]) for row in csv.DictReader(io.StringIO(sheet))]
    assert listed == [layer["forecast"]["cycles"] for layer in layers(model)]


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--arena-in=psram"], "expected sram, external, flash or dram"),
        (["--external-latency=-1"], "expected a whole number from 0"),
        (["--external-latency=100ns"], "without a unit"),
        (["--sram-transactions=0"], "expected a whole number from 1"),
        (["--weights-in=flash", "--arena-in=dram"], "one external memory"),
    ],
)
def test_bad_descriptions(flags, message):
    assert message in refusal("inspect", classifier(), *flags)


def test_a_configuration_that_is_bad_or_disagrees(config):
    assert "of Board is DRAM" in refusal("inspect", classifier(), *config, "--weights-in=flash")
    config[1].write_text(CONFIG.replace("latency=100", "latency=slow"))
    assert "Dram_read_latency=slow" in refusal("inspect", classifier(), *config)
