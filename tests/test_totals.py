"""Totals from the library, run on the test board, against what the NPU model really did."""

import pytest
from compilations import compiled
from support import CORPUS, codes, damage, needs_corpus

from board import run_board, switches

NPUS = ["ethos-u55-128", "ethos-u65-256", "ethos-u85-256"]
# As many as a U55 has counters, which leaves none to count idle time.
FOUR_EVENTS = "MAC_ACTIVE,AO_ACTIVE,AXI0_RD_DATA_BEAT_RECEIVED,AXI1_RD_DATA_BEAT_RECEIVED"
WRAP = 2**32


def tiny(npu="ethos-u55-128"):
    return compiled("tiny", npu).model


def assert_exact(result, run=None, **match):
    run = run or result.report()
    cycles, counters = result.totals(**match)
    assert run["simulated"]
    assert run["npu_cycles"] == cycles > 0
    assert run["counters"] == {event: counters[event] for event in run["counters"]}
    assert len(run["counters"]) >= 3
    return run


@needs_corpus
@pytest.mark.parametrize("mode", ["totals", "sampled"])
@pytest.mark.parametrize(
    "name",
    [
        "kws__u55-128__v5.1.0",
        "vww__u55-128__v5.1.0-size",
        "ssd_slim__u65-256__v5.1.0",
        "yolo_fastest_320__u85-256__v5.1.0",
    ],
)
def test_real_networks(name, mode):
    (model,) = (CORPUS / "compiled" / name).glob("*_vela.tflite")
    run = assert_exact(run_board(model, mode, inferences=3))
    assert run["inferences"] == 3 and not damage(run)


@pytest.mark.parametrize("switch", switches())
@pytest.mark.parametrize("npu", NPUS)
@pytest.mark.parametrize("firmware", ["example", "held-power"])
def test_every_unknown_of_the_hardware(firmware, npu, switch):
    # With jitter, only events that take no turns are exact.
    options = {"inferences": 5, "jitter": 5, "events": "basic"}
    result = run_board(tiny(npu), firmware=firmware, switch=switch, **options)
    assert not damage(assert_exact(result))


@pytest.mark.parametrize("switch", [s for s in switches() if s != "npu-active=missing"])
def test_every_counter_in_use(switch):
    result = run_board(tiny(), firmware="held-power", events=FOUR_EVENTS, switch=switch)
    assert list(assert_exact(result)["counters"]) == FOUR_EVENTS.split(",")


def test_every_counter_in_use_without_npu_active_costs_one_job_and_says_so():
    result = run_board(tiny(), inferences=5, events=FOUR_EVENTS, switch="npu-active=missing")
    run = result.report()
    job = result.truth["jobs"][0]
    assert damage(run) == {"untimed-jobs"}
    assert run["npu_cycles"] == 4 * job["cycles"]
    *kept, given_up = FOUR_EVENTS.split(",")
    assert all(run["counters"][name] == 4 * job["counters"][name] for name in kept)
    assert given_up not in run["counters"]


def test_each_stream_and_region_has_its_own_totals_and_range():
    models = [compiled("mixed").model, tiny()]
    result = run_board(models, inferences=7, jitter=20, set="flush-every=3")
    runs = result.report_runs()
    measured = {
        (stream["jobs"], stream["npu_cycles"], stream["npu_min"], stream["npu_max"])
        for run in runs
        for stream in run["streams"]
    }
    true = {(7, s["cycles"], s["min_cycles"], s["max_cycles"]) for s in result.truth["streams"]}
    assert measured == true and len(true) > 2
    inferences = [r for run in runs for r in run["regions"] if r["kind"] == "inference"]
    assert [r["npu_cycles"] for r in inferences] == [result.totals(model=m)[0] for m in (0, 1)]


@pytest.mark.parametrize("npu", NPUS)
@pytest.mark.parametrize("events", ["all", "channels"])
def test_events_that_take_turns(npu, events):
    result = run_board(tiny(npu), events=events, inferences=53)
    run = result.report()
    job = result.truth["jobs"][0]["counters"]
    # Time between the hooks is in these, and a job's truth is only the NPU's.
    with_idle = ("CYCLE", "NPU_IDLE", "ENABLED_CYCLES", "NO_EVENT")
    counters = {name: n for name, n in run["counters"].items() if not name.endswith(with_idle)}
    assert counters == pytest.approx({name: 53 * job[name] for name in counters}, abs=1e-6)
    assert len(counters) >= (69 if events == "all" else 12)


def test_an_event_that_the_npu_lacks_is_refused():
    result = run_board(tiny(), events="MAC_ACTIVE,SRAM_RD_DATA_BEAT_RECEIVED", status=1)
    assert result.console == "npuprof_select_events failed: -3\n"


def test_the_cpu_clock_wraps_at_any_moment():
    def cpu_times(start):
        run = run_board(tiny(), inferences=2, fault=f"cpu-clock-start={start}").report()
        assert not damage(run)
        return run["cpu_cycles"], run["cpu_wait_cycles"], run["regions"]

    expected = cpu_times(0)
    assert expected[0] > 0
    for before_wrap in range(1, int(expected[0] * 1.5), int(expected[0]) // 10):
        assert cpu_times(WRAP - before_wrap) == expected


@pytest.mark.parametrize("firmware", ["example", "held-power"])
def test_counters_left_near_their_wrap(firmware):
    result = run_board(tiny(), firmware=firmware, fault=f"counter-start={WRAP - 3}")
    assert not damage(assert_exact(result))


def slowdown_for(cycles_per_job, model):
    return cycles_per_job / run_board(model, inferences=1).totals()[0]


def test_totals_pass_32_bits():
    model = compiled("classifier").model
    result = run_board(model, inferences=40, slowdown=slowdown_for(WRAP / 2, model))
    run = assert_exact(result)
    assert min(run["counters"].values()) > WRAP and not damage(run)


@pytest.mark.parametrize("switch", switches())
@pytest.mark.parametrize("firmware", ["example", "held-power"])
def test_a_counter_that_overflows_within_a_job_is_flagged(firmware, switch):
    model = compiled("classifier").model
    slowdown = slowdown_for(WRAP * 8, model)
    result = run_board(model, firmware=firmware, inferences=2, slowdown=slowdown, switch=switch)
    run, (cycles, counters) = result.report(), result.totals()
    whole = {name: n for name, n in counters.items() if 0 < n / 2 < WRAP}
    assert whole and counters["MAC_ACTIVE"] / 2 > WRAP
    assert "counter-overflow" in damage(run)
    assert run["npu_cycles"] == cycles
    assert {name: n for name, n in run["counters"].items() if n is not None} == whole


@pytest.mark.parametrize("mode", ["totals", "sampled"])
@pytest.mark.parametrize("job", [1, 3, 5])
@pytest.mark.parametrize(
    ("fault", "code"),
    [("error", "failed-jobs"), ("timeout", "failed-jobs"), ("no-end-hook", "unfinished-jobs")],
)
def test_a_bad_job_is_counted_and_left_out(fault, code, job, mode):
    result = run_board(tiny(), mode, inferences=5, jitter=10, fault=f"{fault}={job}")
    run = assert_exact(result)
    assert result.console.count("The inference failed") == 1
    assert run["jobs"] == 4 and damage(run) == {code}


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("dead-hooks", "no-jobs"),
        ("stopped-pmu-clock", "untimed-jobs"),
        ("stopped-cpu-clock", "cpu-clock"),
    ],
)
def test_a_broken_board_is_named(fault, code):
    assert code in codes(run_board(tiny(), inferences=3, fault=fault).report())


@pytest.mark.parametrize("mode", ["totals", "sampled"])
def test_a_full_buffer_loses_detail_but_no_cycles(mode):
    models = [compiled("mixed").model]
    outcomes = []
    for size in [*range(128, 1200, 72), 1 << 20]:
        result = run_board(models, mode, inferences=2, jitter=5, buffer_bytes=size)
        outcomes.append(damage(assert_exact(result)))
    assert outcomes[0] == {"buffer-full"} and not outcomes[-1]
    assert all(outcome <= {"buffer-full"} for outcome in outcomes)


def test_a_buffer_too_small_for_anything_is_refused():
    assert run_board(tiny(), buffer_bytes=16, status=1).console == "npuprof_init failed: -4\n"


@pytest.mark.parametrize("mode", ["totals", "sampled"])
@pytest.mark.parametrize("flush_every", [1, 2, 100])
@pytest.mark.parametrize("second", ["ethos-u55-128", "ethos-u85-256"])
def test_two_npus_at_once(second, flush_every, mode):
    models = [compiled("classifier").model, tiny(second)]
    options = {"inferences": 5, "jitter": 5, "set": f"flush-every={flush_every}"}
    result = run_board(models, mode, firmware="two-npus", npus=2, **options)
    runs = result.report_runs()
    assert len(runs) == 2
    for npu, run in enumerate(runs):
        assert not damage(assert_exact(result, run, npu=npu))


def test_the_hooks_are_not_lost_in_a_static_archive():
    assert_exact(run_board(tiny(), firmware="archived"))


@pytest.mark.parametrize("fault", ["stale-reads=5", "corrupt-reads=5"])
def test_bad_reads_in_the_sampler_leave_totals_exact(fault):
    result = run_board(tiny(), "sampled", sample_period=300, fault=fault)
    assert result.truth["bad_reads"] > 100
    assert assert_exact(result)["samples"]["rejected"] > 0


@pytest.mark.parametrize("mode", ["totals", "sampled"])
def test_the_report_gives_the_hooks_own_cost(mode):
    hooks = ["ethosu_inference_begin", "ethosu_inference_end"]
    result = run_board(tiny(), mode, inferences=8, watch=hooks)
    true = sum(result.truth["calls"][hook][-1]["instructions"] for hook in hooks)
    assert result.report()["profiler_cpu_cycles"] == pytest.approx(8 * true, rel=0.15)
