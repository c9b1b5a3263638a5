"""Flags and vela.ini files that describe a board, and the configuration fitted to one."""

import csv
import json
import os
from importlib.resources import files

import pytest
from compilations import Network, compiled
from explained import CYCLES, explain, finding, traffic
from support import codes, npuprof, refusal, report

ARM_CONFIG = files("ethosu") / "config_files" / "Arm" / "vela.ini"
CONFIG = """\
; A board
[System_Config.Base]
core_clock=400e6
axi0_port=Sram
axi1_port=OffChipFlash
Sram_clock_scale=0.5
OffChipFlash_clock_scale=0.25

[System_Config.Board]
inherit=System_Config.Base
OffChipFlash_clock_scale=0.125
"""
SHARED_SRAM = """\
[Memory_Mode.Shared_Sram]
const_mem_area=Axi1
arena_mem_area=Axi0
cache_mem_area=Axi0
"""
LOG = f"Profile for Inference:\nNPU TOTAL: {CYCLES} cycles\n"
RUN = {"npu": "u55", "inferences": 1, "npu_cycles": CYCLES, "counters": traffic(90, 50_000)}


def stored(**fields):
    return json.dumps({"schema": 1, "runs": [RUN | fields]})


def system(*flags, **fields):
    settings = explain({}, *flags, **fields)["system"]
    return {name: setting["value"] for name, setting in settings.items() if setting["value"]}


@pytest.mark.parametrize("clock", ["400MHz", "400 mhz", "0.4GHz", "400e6", "400000000", "400M"])
@pytest.mark.parametrize("speed", ["200MB/s", "0.2 GB/s", "0.5B/cycle"])
def test_spellings(clock, speed):
    assert system("--npu-clock", clock, "--external-speed", speed) == {
        "npu_hz": 400e6,
        "external_bytes_per_cycle": 0.5,
    }


@pytest.mark.parametrize(
    "flag",
    [
        "--npu-clock=400",
        "--npu-clock=-4MHz",
        "--cpu-clock=inf",
        "--npu-clock=1,5GHz",
        "--external-speed=200",
        "--external-speed=800Mb/s",
        "--sram-speed=",
        "--sram-budget=512",
        "--sram-budget=lots",
        "--target-latency=25",
        "--system-config=Board",
    ],
)
def test_unclear_values_are_refused(flag):
    assert flag.split("=")[0] in refusal("report", "-", flag, input=stored())


def test_speeds_that_cannot_be_used_are_reported():
    run = explain({}, "--external-speed=200MB/s")
    assert "--npu-clock" in finding(run, "speed-unusable")["message"]
    run = explain({}, labels=["sram_bytes_per_cycle=0,5"])
    assert "0,5" in finding(run, "speed-unusable")["message"]
    assert run["system"]["sram_bytes_per_cycle"]["value"] is None


def test_a_flag_overrules_the_capture_and_that_the_ini(tmp_path):
    (tmp_path / "vela.ini").write_text(CONFIG)
    labels = ["sram_bytes_per_cycle=7", "external_bytes_per_cycle=3"]
    flags = ["--vela-config", tmp_path / "vela.ini", "--system-config=Board"]
    run = explain({}, *flags, "--sram-speed=6B/cycle", labels=labels, dialect="capture")
    assert run["system"] == {
        "npu_hz": {"value": 400e6, "source": "Board"},
        "cpu_hz": {"value": None, "source": None},
        "sram_bytes_per_cycle": {"value": 6, "source": "--sram-speed"},
        "external_bytes_per_cycle": {"value": 3, "source": "capture"},
    }


@pytest.mark.parametrize(
    "save",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("=", " : "),
        lambda text: text.replace("\n", " \t; a remark\n"),
        lambda text: text.replace("_clock_scale", "_CLOCK_SCALE").replace("\naxi", "\n  axi"),
    ],
)
def test_ini_as_people_save_it(tmp_path, save):
    (tmp_path / "vela.ini").write_bytes(save(CONFIG).encode())
    assert system("--vela-config", tmp_path / "vela.ini", "--system-config=board") == {
        "npu_hz": 400e6,
        "sram_bytes_per_cycle": 4,
        "external_bytes_per_cycle": 1,
    }


@pytest.mark.parametrize(
    "content, name, cause",
    [
        (CONFIG, None, "--system-config: Base, Board"),
        (CONFIG, "Other", "it has Base, Board"),
        (CONFIG.replace("0.125", "0,125"), "Board", "OffChipFlash_clock_scale=0,125"),
        (CONFIG.replace("=System_Config.Base", "=Gone"), "Board", "[Gone]"),
        (CONFIG.replace("=System_Config.Base", "=System_Config.Board"), "Board", "circle"),
        (CONFIG.replace("=OffChipFlash", "=Flash"), "Board", "axi1_port=Flash"),
        (CONFIG.encode("utf-16"), "Board", "UTF-8"),
        ("", None, "the file is empty"),
        ("[System_Config.A]\n", None, "states no"),
        ("some words\n", None, "some words"),
        pytest.param(";" * 2**21, None, "limit of 1 MiB", id="large"),
    ],
)
def test_bad_ini(tmp_path, content, name, cause):
    path = tmp_path / "vela.ini"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    flags = ["--vela-config", path, *(["--system-config", name] if name else [])]
    message = refusal("report", "-", *flags, input=stored())
    assert str(path) in message and cause in message


def velas_speeds(network):
    """Bytes a cycle for SRAM and the external memory, and the clock, from Vela's own summary."""
    (path,) = network.directory.glob("*_summary_*.csv")
    (row,) = csv.DictReader(path.read_text().splitlines())
    external = "dram" if row["weights_storage_area"] == "DRAM" else "off_chip_flash"
    clock = float(row["core_clock"])
    return [*(float(row[f"{m}_bandwidth"]) * 2**30 / clock for m in ("sram", external)), clock]


def dense():
    net = Network("dense")
    net.fully_connected("dense", net.input(1, 256), 256)
    return net


def velas_planned_speed(network):
    """What its estimate implies for a layer that only waits for weights."""
    model = report("-", *network.flags, input=LOG)
    return model["work"]["weight_bytes"] / model["per_inference"]["estimate_cycles"]


def test_a_name_that_doubles_velas_speeds_is_reported(tmp_path):
    (tmp_path / "vela.ini").write_text(CONFIG + SHARED_SRAM)
    options = ["--config", tmp_path / "vela.ini", "--system-config=Board"]
    network = compiled(dense(), "ethos-u55-128", *options)
    assert velas_planned_speed(network) == pytest.approx(2 * velas_speeds(network)[1], rel=0.05)
    assert "vela-config-name" in codes(report("-", *network.flags, input=LOG))
    assert "vela-config-name" not in codes(report("-", *compiled("tiny").flags, input=LOG))


@pytest.mark.parametrize(
    "npu, macs, name",
    [
        ("u55", 128, "Ethos_U55_High_End_Embedded"),
        ("u65", 256, "Ethos_U65_High_End"),
        ("u85", 256, "Ethos_U85_SYS_DRAM_Mid"),
    ],
)
def test_arms_ini_is_read_as_vela_reads_it(npu, macs, name):
    read = system(
        "--vela-config", ARM_CONFIG, "--system-config", name, npu=npu, macs_per_cycle=macs
    )
    ours = [read["sram_bytes_per_cycle"], read["external_bytes_per_cycle"], read["npu_hz"]]
    assert ours == pytest.approx(velas_speeds(compiled("tiny", f"ethos-{npu}-{macs}")))


@pytest.mark.parametrize(
    "npu, macs, mode, expected",
    [
        ("u55", 128, "Shared_Sram", [8, 0.4]),
        ("u65", 256, "Dedicated_Sram", [16, 0.8]),
        ("u85", 1024, "Shared_Sram", [32, 0.8]),
    ],
)
def test_vela_accepts_the_fit(tmp_path, npu, macs, mode, expected):
    path = tmp_path / "board.ini"
    run = stored(npu=npu, macs_per_cycle=macs, counters=traffic(90, 50_000, npu=npu))
    npuprof("report", "-", "--npu-clock=160MHz", "--fit-vela-config", path, input=run)
    assert "the memory may be faster" in path.read_text()
    options = [f"--system-config=Ethos_{npu.upper()}_Fitted", f"--memory-mode={mode}"]
    network = compiled(dense(), f"ethos-{npu}-{macs}", "--config", path, *options)
    assert velas_planned_speed(network) == pytest.approx(expected[1], rel=0.1)
    assert velas_speeds(network) == pytest.approx([*expected, 160e6])
    read = system("--vela-config", path, npu=npu, macs_per_cycle=macs)
    assert read["external_bytes_per_cycle"] == pytest.approx(expected[1])


@pytest.mark.parametrize(
    "name, flags, fields, cause",
    [
        ("a.ini", ["--sram-budget=1M"], {}, "--npu-clock"),
        ("a.ini", ["--npu-clock=1G"], {"npu": None}, "--npu or --model"),
        ("a.ini", ["--npu-clock=1G"], {"counters": {}}, "'memory' preset"),
        ("a.txt", ["--npu-clock=1G"], {}, ".ini"),
    ],
)
def test_no_fit_without_the_facts(tmp_path, name, flags, fields, cause):
    fit = ["--fit-vela-config", tmp_path / name]
    assert cause in refusal("report", "-", *flags, *fit, input=stored(**fields))
    assert os.listdir(tmp_path) == []
