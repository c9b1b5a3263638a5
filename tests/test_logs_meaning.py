"""What one inference is in a text log, whose it is, and what the log says of itself."""

import json
import random

import console_logs as logs
import pytest
from compilations import compiled
from console_logs import KIT_COUNTERS, NUMBERED, READ0, text
from support import CORPUS, codes, npuprof, refusal, report, report_runs

CASES = CORPUS.parent / "cases"
needs_cases = pytest.mark.skipif(not CASES.is_dir(), reason="../shared/cases is not there")


def read(log, *flags):
    return report("-", *flags, input=log)


@needs_cases
@pytest.mark.parametrize(
    "name", ["nxp_partitions", "homemade_counters", "runner_events", "et_product_banner", "et_fast"]
)
def test_what_other_tools_print(name):
    path = CASES / "outside" / f"{name}.log"
    expected = json.loads(path.with_suffix(".expected.json").read_text())["reports"]
    keys = expected[0].keys() - {"note", "event_ids"}
    assert [{key: one[key] for key in keys} for one in report_runs(path)] == [
        {key: one[key] for key in keys} for one in expected
    ]


@needs_cases
def test_text_as_people_saved_it():
    saved = CASES / "text"
    assert report(saved / "wrapped.log")["npu_cycles"] == 4_738_932
    assert report(saved / "wrapped-kit.log")["counters"][READ0] == 2_489_726
    assert report(saved / "decimals.csv")["npu_cycles"] == 950
    wrapped, whole = (report(saved / f"{name}-capture.log") for name in ("wrapped", "unwrapped"))
    assert wrapped | {"file": ""} == whole | {"file": ""}
    cores = report_runs(CASES / "inference" / "two-cores.log")
    figures = [(one["npu_cycles"], one["counters"]["cntr0"]) for one in cores]
    assert figures == [(134_869, 133_577), (404_607, 400_731)]


def shuffled_together(seed, *printed):
    """Each program's lines keep their order."""
    queues = [log.splitlines(True) for log in printed]
    turns = [queue for queue in queues for _ in queue]
    random.Random(seed).shuffle(turns)
    return "".join(queue.pop(0) for queue in turns)


def tagged(tag, log):
    return text(*log.splitlines(), prefix=tag)


def slower(log):
    return log.replace("250445", "750445").replace("250100", "750100")


TAGS = [
    ("[HP] ", "[HE] "),
    ("[00:00:01.250] core0: <inf> app: ", "[00:00:01.251] core1: <inf> app: "),
    ("00> ", "01> "),
    ("(M55_HP) ", "(M55_HE) "),
    ("left|", "right|"),
]
TWO_CORE_DIALECTS = ["zephyr", "kit", "executorch", "core-software", "nxp-delegate", "tflm-csv"]


@pytest.mark.parametrize("dialect", TWO_CORE_DIALECTS)
def test_two_cores_with_tags_each_keep_their_figures(dialect, tmp_path):
    one = logs.SAMPLES[dialect][0] * 2
    other = one.replace("260000", "760000") if dialect == "executorch" else slower(one)
    files = {
        f"{number}-{seed}": shuffled_together(seed, tagged(a, one), tagged(b, other)).encode()
        for number, (a, b) in enumerate(TAGS)
        for seed in range(8)
    }
    found = logs.runs_by_file(tmp_path, {"apart": (one + other).encode(), **files})
    keys = ["npu_cycles", "counters", "cpu_operator_cycles", "inferences"]
    figures = {
        name: sorted(str([run[key] for key in keys]) for run in runs)
        for name, runs in found.items()
    }
    assert [name for name in files if figures[name] != figures["apart"]] == []
    assert all(len({run["title"] for run in found[name]}) == 2 for name in files)


def test_each_core_has_its_own_banner():
    fast, slow = logs.kit_banner(macs=512) + logs.kit(), logs.kit_banner() + slower(logs.kit())
    runs = report_runs(
        "-", input=shuffled_together(1, tagged("[HP] ", fast), tagged("[HE] ", slow))
    )
    assert {one["title"]: (one["macs_per_cycle"], one["npu_cycles"]) for one in runs} == {
        "Inference (HP)": (512, 250445),
        "Inference (HE)": (128, 750445),
    }


def test_two_cores_without_tags_lend_each_other_no_counter(tmp_path):
    pair = logs.zephyr().lstrip(), slower(logs.zephyr()).lstrip()
    files = {str(seed): shuffled_together(seed, *pair).encode() for seed in range(100)}
    for name, runs in logs.runs_by_file(tmp_path, files).items():
        for one in runs:
            if one["npu_cycles"] and one["counters"].get("cntr0"):
                assert one["npu_cycles"] - one["counters"]["cntr0"] == 345, name


def partitions(count, *jobs):
    announcement = (
        f"INFO: EthosuDelegate: 9 nodes delegated out of 12 nodes with {count} partitions."
    )
    return text(announcement) + "".join(map(logs.nxp, jobs))


def test_partitions_are_summed_into_inferences():
    runs = report_runs("-", input=partitions(2, 900, 50, 910, 55) + partitions(1, 70, 71))
    assert [(one["npu_cycles"], one["jobs"], one["inferences"]) for one in runs] == [
        (950, 2, 1),
        (965, 2, 1),
        (70, 1, 1),
        (71, 1, 1),
    ]
    assert runs[0]["counters"] == {name: 2 * count for name, count in NUMBERED.items()}


@pytest.mark.parametrize(
    ("log", "whole"),
    [
        (partitions(3, 900, 300, 50, 900), [1250]),
        (partitions(3, 900, 50, *[900, 300, 50] * 3), [1250, 1250]),
        (partitions(2) + partitions(3, 900, 300, 50, 70, 20), []),
    ],
    ids=["cut", "lost", "two-models"],
)
def test_a_partition_alone_is_no_inference(log, whole):
    runs = report_runs("-", "--target-latency=1s", "--npu-clock=1GHz", input=log)
    assert [one["npu_cycles"] for one in runs if "partial-report" not in codes(one)] == whole
    assert ["target-met" in codes(one) for one in runs] == [one["jobs"] == 3 for one in runs]


JOBS = [logs.nxp, logs.zephyr, "Ethos-U cycle counter: {}\n".format]


@pytest.mark.parametrize("job", JOBS)
def test_jobs_pass_no_budget_until_it_is_known_how_many_make_an_inference(job, tmp_path):
    (tmp_path / "budget.csv").write_text("metric,max\nnpu_cycles,400000\n")
    command = ["report", "-", "--budget", tmp_path / "budget.csv"]
    log = (job(300000) + job(260000)) * 2
    assert "is one NPU job" in npuprof(*command, input=log, status=1).stdout
    npuprof(*command, "--inferences=1", input=log)
    npuprof(*command, input=job(300000))


@pytest.mark.parametrize("job", JOBS[1:])
def test_the_model_says_how_many_jobs_make_an_inference(job):
    model = compiled("mixed").model
    cycles = [900000, 200000, 100000]
    runs = report_runs("-", "-m", model, input="".join(map(job, cycles * 2 + cycles[:1])))
    assert [(one["npu_cycles"], one["inferences"]) for one in runs] == [
        (1200000, 1),
        (1200000, 1),
        (900000, None),
    ]
    assert "partial-report" in codes(runs[-1])


def test_the_runner_s_events_hold_for_its_own_run():
    system = text("\tproduct:{ major=6, minor=0, patch=0 }", "\tmacs_per_cc:9")
    run = system + logs.SAMPLES["inference-runner"][0]
    first, second = report_runs("-", input=text("6 -> Enabling 2 with event 6") + run + run)
    assert list(first["counters"]) == ["cntr0", "cntr1", "MAC_ACTIVE", "cntr3"]
    assert (second["counters"], second["npu"], second["macs_per_cycle"]) == (NUMBERED, "u65", 512)


def test_executorch_states_its_npu_events_and_simulator():
    banner = "FVP CPU timing and CPU/NPU ratios: N/A; NPU PMU counters are simulated.\n"
    one = read(banner + logs.executorch_by_device())
    assert (one["npu"], one["simulated"], one["labels"][0]) == ("u55", True, "cntr0_event=40")
    fast = read("CPU/NPU ratios and NPU PMU counters: N/A (--fast).\nNPU Inferences : 1\n")
    assert (codes(fast), fast["simulated"]) == ({"counters-disabled"}, True)


@pytest.mark.parametrize("npu", ["u55", "u85"])
def test_any_event_is_read_by_its_name(npu):
    listed = json.loads(npuprof("events", npu, "--format", "json").stdout)
    names = {event["name"] for event in listed["npus"][0]["events"]} - {"NO_EVENT", "CYCLE"}
    counts = {name: 7 + index for index, name in enumerate(sorted(names))}
    for layout in ["{}: {}", " * {} = {} (mean)", "ETHOSU_PMU_{} cycles : {}"]:
        assert read(text(*(layout.format(*item) for item in counts.items())))["counters"] == counts


@pytest.mark.parametrize(
    "line",
    [
        "MAC_ACTIVE -> 190200",
        "MAC_ACTIVE: 190,200",
        "NPU MAC_ACTIVE is 190200",
        "NPU STALLS: 12",
        "SRAM read beats: 912004",
        "flash: 912004 beats",
        "axi1_wr_data_beat_written 5",
        "ethosu_pmu_cntr[2] = 5",
        "ethosu_pmu_cntr16 : 5",
    ],
)
def test_a_counter_in_an_unknown_layout_is_not_dropped_in_silence(line):
    one = read(logs.kit(line))
    assert one["counters"] == KIT_COUNTERS
    assert any(f["code"] == "log-unread" and "Line 8 " in f["message"] for f in one["findings"])


def test_a_counter_alone_is_no_report():
    assert "line 2 seems to hold a counter" in refusal("report", "-", input="hi\nMAC_ACTIVE: 5\n")
    assert "log-unread" not in codes(read(logs.kit("heartbeats: 5", "CONFIG_MAC_ACTIVE=1")))


def test_a_figure_that_the_log_was_cut_in_is_withheld():
    log = logs.zephyr()
    assert read(log[: log.index("190200") + 3])["counters"]["cntr2"] is None
    assert read(log.rstrip())["counters"] == NUMBERED | {"cntr3": None}
    assert read("Ethos-U cycle counter: 250")["npu_cycles"] is None
    assert read(logs.tflm_csv()[:-2])["cpu_operator_cycles"] is None


@pytest.mark.parametrize("log", [logs.kit_unit_first(), logs.zephyr().replace("4321", "0")])
def test_a_last_figure_that_cannot_have_been_cut_needs_no_line_ending(log):
    assert read(log.rstrip()) == read(log)


def test_a_figure_that_may_be_cut_passes_no_gate(tmp_path):
    (tmp_path / "budget.csv").write_text("metric,max\nnpu_cycles,300000\n")
    command = ["report", "-", "--budget", tmp_path / "budget.csv"]
    assert "stops at a digit" in npuprof(*command, input=logs.nxp().rstrip(), status=1).stdout
    npuprof(*command, input=logs.nxp())


def test_counters_that_may_have_wrapped_are_withheld():
    one = read(logs.zephyr(cycles=2**32))
    assert (one["npu_cycles"], set(one["counters"].values())) == (2**32, {None})
    assert "counter-may-wrap" in codes(one)
    assert read(logs.zephyr(cycles=2**32 - 1))["counters"] == NUMBERED


def test_ticks_are_not_timed_by_the_cpu_s_clock_and_a_cut_list_has_no_sum():
    assert read(logs.kit_banner() + logs.tflm_ticks())["cpu_hz"] is None
    log = (logs.tflm_ticks() + "score 3\n") * 2 + logs.tflm_ticks().splitlines(True)[0]
    sums = [one["cpu_operator_cycles"] for one in report_runs("-", input=log)]
    assert sums == [269200, 269200, None]
