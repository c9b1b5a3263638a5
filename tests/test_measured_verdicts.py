"""Breakdowns, verdicts and ranges against other people's measurements on Arm's FPGA and simulator.

None of that is silicon. The table of disagreements is in the README beside the data.
"""

import csv
import re
import shutil

import pytest
from explained import explain, finding, of_severity, shares, verdict, what_if
from support import MEASURED, codes, needs_measured, report

CASES = MEASURED.parent / "cases" / "pytorch"
pytestmark = needs_measured

FPGA_MODELS = ["kws_micronet_m", "mobilenet_v2", "rnnoise", "wav2letter", "yolo"]
SYSTEMS = {
    "u55": "Ethos_U55_High_End_Embedded",
    "u65": "Ethos_U65_High_End",
    "u85-512": "Ethos_U85_SYS_DRAM_Mid_512",
    "u85-1024": "Ethos_U85_SYS_DRAM_Mid_1024",
    "u85-2048": "Ethos_U85_SYS_DRAM_High_2048",
    "u85": "Ethos_U85_SYS_DRAM_Low",
}


def rows(name):
    return list(csv.DictReader((MEASURED / name).read_text().splitlines()))


def system(npu="u85-1024"):
    name = SYSTEMS.get(npu) or SYSTEMS[npu[:3]]
    return ["--npu", npu, "--vela-config", MEASURED / "vela.ini", "--system-config", name]


def model(folder):
    (path,) = (MEASURED / "models" / folder).glob("*.tflite")
    return ["--model", path]


def explained(name, *flags):
    run = report(MEASURED / "runs" / name, *flags)
    assert sum(shares(run).values()) == pytest.approx(1, abs=1e-9)
    return run


def gain(sweep):
    return 1 - float(sweep["cycles"]) / float(sweep["baseline_cycles"])


def gain_from_ideal_memory(name):
    sweeps = rows("memory_sweeps.csv")
    (sweep,) = [row for row in sweeps if (row["platform"], row["model"]) == ("FPGA", name)]
    return gain(sweep)


def fvp_cycles(name, npu):
    (row,) = [row for row in rows("fvp_totals.csv") if (row["model"], row["npu"]) == (name, npu)]
    return float(row["npu_total"])


@pytest.mark.parametrize("described", [False, True])
@pytest.mark.parametrize("form", [".json", "_default.log"])
@pytest.mark.parametrize("name", FPGA_MODELS)
def test_the_gain_from_ideal_memory_is_in_its_range(name, form, described):
    run = explained(f"fpga_{name}{form}", *(system() if described else []))
    low, high = what_if(run, "ideal-memory")
    assert low <= gain_from_ideal_memory(name) <= high <= 2.5 * low


def test_the_same_with_the_model():
    run = explained("fpga_yolo_default.log", *model("yolo/u85-1024"))
    low, high = what_if(run, "ideal-memory")
    assert low <= gain_from_ideal_memory("yolo") <= high <= 2.5 * low
    assert high < what_if(explained("fpga_yolo_default.log"), "ideal-memory")[1]
    assert run["forecast"]["cycles"] == pytest.approx(run["npu_cycles"], rel=0.15)


@pytest.mark.parametrize(
    "name, bound, limit",
    [
        ("rnnoise", "external-memory", "latency"),
        ("mobilenet_v2", "memory", "latency"),
        ("yolo", "memory", "latency"),
        ("kws_micronet_m", "mixed", "latency"),
        ("wav2letter", "macs", None),
    ],
)
def test_verdicts_on_the_fpga(name, bound, limit):
    run = explained(f"fpga_{name}.json")
    assert (verdict(run), run["metrics"]["memory_limit"]) == (bound, limit)
    assert ("latency" in finding(run, f"bound-{bound}")["message"]) == bool(limit)
    macs = run["counters"]["MAC_ACTIVE"] / run["npu_cycles"]
    assert shares(run)["macs"] == pytest.approx(macs, abs=1e-4)
    advice = finding(run, "move-weights")
    assert advice["least_saving_cycles"] <= gain_from_ideal_memory(name) * run["npu_cycles"]


def test_a_run_as_fast_as_ideal_memory_allows_is_promised_nothing():
    # The vela.ini states twice the latency that this run had, so the forecast is 11% too long.
    run = explained("fvp_yolo_u85-256.log", *system("u85-256"), *model("yolo/u85-256"))
    assert run["forecast"]["cycles"] > 1.1 * run["npu_cycles"]
    assert what_if(run, "ideal-memory")[0] < 0.01


def test_latency_is_not_told_from_bandwidth_without_the_speed_or_the_stalls():
    run = explained("fpga_rnnoise_default.log")
    assert (verdict(run), run["metrics"]["memory_limit"]) == ("external-memory", None)
    assert "--external-speed" in run["metrics"]["evidence"]
    assert explained("fpga_rnnoise_default.log", *system())["metrics"]["memory_limit"] == "latency"


@pytest.mark.parametrize("name", ["kws_micronet_m", "mobilenet_v2", "wav2letter", "yolo"])
def test_twice_the_macs_of_the_fpga(name):
    low, high = what_if(explained(f"fpga_{name}.json"), "twice-the-macs")
    assert low <= 1 - fvp_cycles(name, "u85-2048") / fvp_cycles(name, "u85-1024") <= high


def test_twice_the_macs_with_the_model():
    run = explained("fvp_yolo_u85-1024.log", *model("yolo/u85-1024"))
    low, high = what_if(run, "twice-the-macs")
    assert 0.05 < low <= 1 - fvp_cycles("yolo", "u85-2048") / run["npu_cycles"] <= high


@pytest.mark.parametrize("npu, twice", [("u55-128", "u55-256"), ("u85-128", "u85-256")])
def test_a_log_of_cycles_and_beats_gets_a_verdict_with_its_model(npu, twice):
    assert verdict(explained(f"fvp_yolo_{npu}.log", *system(npu))) == "undecided"
    run = explained(f"fvp_yolo_{npu}.log", *system(npu), *model(f"yolo/{npu}"))
    assert verdict(run) == "macs"
    assert {item["from"] for item in run["breakdown"][:-1]} == {"forecast"}
    low, high = what_if(run, "twice-the-macs")
    assert low <= 1 - fvp_cycles("yolo", twice) / fvp_cycles("yolo", npu) <= high


def test_no_sweep_on_the_simulator_contradicts_what_is_said():
    sweeps = [row for row in rows("memory_sweeps.csv") if row["platform"] == "FVP"]
    decided = []
    for name, npu in sorted({(row["model"], row["npu"]) for row in sweeps}):
        run = explained(f"fvp_{name}_{npu}.log", *system(npu))
        assert run["what_if"] == of_severity(run, "advice") == []
        if verdict(run) == "undecided":
            assert re.search("MAC_ACTIVE.*AO_ACTIVE.*BLOCKDEP", run["metrics"]["evidence"])
        else:
            decided.append((name, npu, verdict(run), run["metrics"]["memory_limit"]))
    assert decided == [("rnnoise", "u55-256", "external-memory", "bandwidth")]
    flash = {row["change"]: gain(row) for row in sweeps if row["npu"] == "u55-256"}
    assert flash["ext_bytes_per_cycle"] > 10 * flash["ext_latency"]


def test_a_bound_without_advice_says_what_would_give_some():
    run = explained("fvp_rnnoise_u55-256.log", *system("u55-256"))
    assert "To learn what faster memory would save" in run["metrics"]["evidence"]


def test_no_floor_is_above_the_run():
    run = explained("fvp_rnnoise_u55-256.log", *system("u55-256"), "--target-latency=0.1ms")
    (floor,) = re.findall(r"external memory ([\d.]+) ms", of_severity(run, "verdict")[1]["message"])
    assert float(floor) <= round(run["metrics"]["milliseconds"], 3)


@pytest.mark.parametrize("flags, speed", [(["--npu-clock=1GHz"], 6), (system(), 24)])
def test_a_speed_that_latency_limited_is_not_called_measured(tmp_path, flags, speed):
    path = tmp_path / "board.ini"
    explained("fpga_op_dw_base.log", "--npu=u85-1024", *flags, "--fit-vela-config", path)
    (rate,) = re.findall(r"; ([\d.]+) bytes a cycle: .*\nDram_clock_scale", path.read_text())
    assert float(rate) == pytest.approx(speed, rel=0.01)
    assert "measured" not in path.read_text()
    assert ("Dram_read_latency=500" in path.read_text()) == (speed == 24)


@pytest.mark.parametrize("odd, even", [("dw_c143", "dw_base"), ("conv_cout95", "conv_base")])
def test_channels_that_double_the_traffic(odd, even):
    slow, fast = (explained(f"fpga_op_{name}.log", *model(f"ops/{name}")) for name in (odd, even))
    advice = finding(slow, "channel-traffic")
    saved = slow["npu_cycles"] - fast["npu_cycles"]
    assert advice["least_saving_cycles"] <= saved <= advice["saving_cycles"]
    assert "channel-traffic" not in codes(fast)
    assert {"dw_c143": "(143 to 144)", "conv_cout95": "(95 to 96)"}[odd] in advice["message"]


def test_a_layer_cut_into_slices_keeps_its_channels_without_the_database(tmp_path):
    alone = shutil.copy(model("ops/dw_c143")[1], tmp_path)
    run = explained("fpga_op_dw_c143.log", "--model", alone)
    assert "(143 to 144)" in finding(run, "channel-traffic")["message"]


def test_the_forecast_shows_the_waits_for_writes_that_no_counted_event_does():
    assert shares(explained("fpga_op_conv_base.log"))["unexplained"] > 0.5
    run = explained("fpga_op_conv_base.log", *model("ops/conv_base"))
    (maps,) = [item for item in run["breakdown"] if item["cause"] == "feature-maps"]
    assert maps["from"] == "forecast"
    assert maps["share"] > 0.5
    assert shares(run)["unexplained"] < 0.1


@pytest.mark.parametrize("with_model", [False, True])
def test_the_arena_in_sram(with_model):
    flags = model("ops/conv_base") if with_model else []
    before = explained("fpga_op_conv_base.log", *system(), *flags)
    after = explained("fpga_op_conv_base_arena_in_sram.log")
    low, high = what_if(before, "arena-in-sram")
    assert low <= 1 - after["npu_cycles"] / before["npu_cycles"] <= high
    assert of_severity(before, "advice")[0]["code"] == "move-arena"


def pytorch(name):
    return report(CASES / name / "console.log", "--model", CASES / name / "model.pte")


def test_float_inputs_are_not_called_fallbacks():
    run = pytorch("transformer")
    assert "int8 inputs and outputs" in finding(run, "float-inputs")["message"]
    assert not {"move-operators", "layout-transposes"} & codes(run)


def test_the_verdict_names_the_output_unit_if_it_works_longer_than_the_macs():
    assert verdict(pytorch("transformer")) == "output-unit"
    close = explain({"MAC_ACTIVE": 700_000, "AO_ACTIVE": 750_000})
    assert finding(close, "bound-macs")["message"].startswith("Bound by the MACs and the output")


def test_a_forecast_that_the_run_beats_gives_no_range():
    run = pytorch("transformer")
    assert run["forecast"]["cycles"] > 1.3 * run["per_inference"]["npu_cycles"]
    assert "ideal-memory" not in {item["change"] for item in run["what_if"]}


def test_fallbacks_and_transposes_are_named():
    run = pytorch("fallback")
    first = of_severity(run, "advice")[0]
    assert first["code"] == "move-operators"
    assert re.search(r": aten::sort\S* #3 and aten::atan2\S* #8\.", first["message"])
    transposes = finding(run, "layout-transposes")
    assert len(transposes["layers"]) == 3
    share = transposes["saving_cycles"] / run["per_inference"]["npu_cycles"]
    assert share == pytest.approx(0.44, abs=0.02)
    assert {"float-inputs", "few-input-channels"} <= codes(run)
