"""The test board itself: an instrument has to be checked before it is trusted."""

import re
from collections import Counter

import pytest
import support
from compilations import compiled
from support import corpus_glob

from board import image, run_board, switches

NPUS = ["ethos-u55-128", "ethos-u65-256", "ethos-u85-256"]
OFM_ZERO_POINT, DMA_SOURCE = 0x0118, 0x4030


def tiny():
    return compiled("tiny").model


def one_job(model, **options):
    return run_board(model, **{"inferences": 1, **options}).truth["jobs"][0]


def assert_adds_up(truth):
    assert truth["streams"]
    for stream in truth["streams"]:
        rows = [kernel for kernel in truth["kernels"] if kernel["stream"] == stream["stream"]]
        jobs = [job for job in truth["jobs"] if job["stream"] == stream["stream"]]
        assert sum(job["cycles"] for job in jobs) == stream["cycles"]
        assert sum(row["cycles"] for row in [*rows, stream["tail"]]) * len(jobs) == stream["cycles"]
        for name, count in stream["counters"].items():
            assert sum(job["counters"][name] for job in jobs) == count
            in_place = sum(row["counters"][name] for row in [*rows, stream["tail"]])
            assert in_place * len(jobs) == count


@pytest.mark.parametrize(
    "model",
    corpus_glob("compiled/*/*_vela.tflite")
    + corpus_glob("compiled/*/*.npz")
    + corpus_glob("wild/**/*.pte"),
)
def test_it_runs_every_model_and_leftover_registers_do_not_change_the_output(model):
    if b"COP1" not in model.read_bytes() and b"COP2" not in model.read_bytes():
        assert "nothing for the NPU" in refusal("--model", model)
        return
    truth = run_board(model, inferences=2, firmware="held-power").truth
    assert_adds_up(truth)
    assert 2 * len(truth["kernels"]) == sum(job["kernels"] for job in truth["jobs"])
    digests = [job["digest"] for job in truth["jobs"]]
    assert digests[: len(digests) // 2] == digests[len(digests) // 2 :]


@pytest.mark.parametrize("npu", NPUS)
def test_events_are_physically_possible(npu):
    truth = run_board(compiled("classifier", npu).model, events="all", inferences=32).truth
    assert_adds_up(truth)
    for kernel in truth["kernels"]:
        counters = Counter(kernel["counters"])
        assert counters["NPU_ACTIVE"] == kernel["cycles"]
        for unit in ("MAC", "AO", "WD"):
            stalls = [n for name, n in counters.items() if name.startswith(f"{unit}_STALLED")]
            assert counters[f"{unit}_ACTIVE"] + max(stalls) <= kernel["cycles"]
        for port in ("AXI0", "AXI1", "SRAM0", "EXT0"):
            beats = counters[f"{port}_RD_DATA_BEAT_RECEIVED"]
            assert beats + counters[f"{port}_WR_DATA_BEAT_WRITTEN"] <= 1.05 * kernel["cycles"] + 8


@pytest.mark.parametrize("npu", NPUS)
def test_channels_add_up_to_their_port(npu):
    counters = one_job(compiled("classifier", npu).model, events="channels", inferences=16)
    sums = Counter()
    for name, count in counters["counters"].items():
        if ":" in name:
            sums[name.partition(":")[0]] += count
    assert sum(map(bool, sums.values())) >= 3
    assert dict(sums) == {name: counters["counters"][name] for name in sums}


def test_time_follows_the_memories():
    model = compiled("classifier").model
    usual = one_job(model)
    slow_flash = one_job(model, external_bytes_per_cycle=0.05)
    flash_bytes = 8 * usual["counters"]["AXI1_RD_DATA_BEAT_RECEIVED"]
    assert slow_flash["counters"] == usual["counters"]
    assert flash_bytes / 0.05 < slow_flash["cycles"] < flash_bytes / 0.05 + usual["cycles"]
    assert one_job(model, sram_bytes_per_cycle=1)["cycles"] > 2 * usual["cycles"]

    part, overlapping, whole = (
        one_job(model, external_bytes_per_cycle=0.05, sram_weights=ranges)
        for ranges in ("0x0:0x1000", "0:0:3000,2000:2096", "0:0xffffff")
    )
    assert whole["cycles"] < part["cycles"] == overlapping["cycles"] < slow_flash["cycles"]
    # What is left is the commands.
    assert whole["counters"]["AXI1_RD_DATA_BEAT_RECEIVED"] < whole["bytes"] / 4
    assert one_job(model, weights_in="sram")["counters"]["AXI1_RD_DATA_BEAT_RECEIVED"] == 0


def test_latency_and_the_limit_on_transactions_cost_time():
    model = compiled("classifier").model
    events = "AXI1_RD_STALL_LIMIT,AXI1_RD_TRANS_ACCEPTED,CC_STALLED_ON_BLOCKDEP"
    usual, late, deep = (
        one_job(model, events=events, **memory)
        for memory in (
            {},
            {"external_latency": 2000},
            {"external_latency": 2000, "external_transactions": 16},
        )
    )
    reads = usual["counters"]["AXI1_RD_TRANS_ACCEPTED"]
    assert usual["cycles"] < deep["cycles"] < late["cycles"]
    assert late["cycles"] > 0.9 * reads * 2000 / 2
    assert usual["counters"]["AXI1_RD_STALL_LIMIT"] < usual["cycles"] / 50
    assert late["counters"]["AXI1_RD_STALL_LIMIT"] > late["cycles"] / 2
    assert usual["counters"]["CC_STALLED_ON_BLOCKDEP"] > 0
    assert one_job(model, sram_latency=500)["cycles"] > 2 * usual["cycles"]


def test_latency_events_count_the_transactions_that_take_so_long():
    names = [f"AXI_LATENCY_{cycles}:ifm" for cycles in ("ANY", 32, 64, 128)]
    events = ",".join([*names, "AXI0_RD_TRANS_ACCEPTED:ifm"])
    counters = one_job(tiny(), events=events, inferences=4, sram_latency=100)["counters"]
    reads = counters["AXI0_RD_TRANS_ACCEPTED:ifm"]
    assert [counters[name] for name in names] == [reads, reads, reads, 0] and reads > 0


def commands_in(model, code):
    """Where in a one-stream .tflite file the commands with that code lie."""
    data = model.read_bytes()
    at = data.index(b"COP1") + 32
    end = at + one_job(model)["bytes"]
    while at < end:
        found = int.from_bytes(data[at : at + 2], "little")
        if found == code:
            yield at
        at += 8 if found & 0x4000 else 4


@pytest.mark.parametrize("npu", NPUS)
@pytest.mark.parametrize(("code", "byte"), [(OFM_ZERO_POINT, 2), (DMA_SOURCE, 4)])
def test_the_output_depends_on_registers_weights_and_tables(tmp_path, npu, code, byte):
    model, changed = compiled("tiny", npu).model, tmp_path / "changed.tflite"
    places = list(commands_in(model, code))
    digests = {one_job(model)["digest"]}
    for at in places:
        data = bytearray(model.read_bytes())
        data[at + byte] ^= 16
        changed.write_bytes(data)
        digests.add(one_job(changed)["digest"])
    assert len(digests) == len(places) + 1 > 1


def test_a_run_repeats_exactly_for_its_seed():
    options = {"jitter": 5, "fault": "stale-reads=50"}
    first, again, other = (run_board(tiny(), "sampled", seed=n, **options) for n in (1, 1, 2))
    assert first == again and first.console != other.console


def registers(**options):
    result = run_board(tiny(), firmware="registers", **options)
    found = [(name, int(value)) for name, value in re.findall(r"(\w+)=(\d+)", result.console)]
    qreads = {value for name, value in found if name == "qread"}
    return {**dict(found), "qread": qreads}, result.truth


def test_the_pmu_follows_the_documents():
    seen, truth = registers()
    assert (seen["event_written_early"], seen["event"], seen["event_after_reset"]) == (0, 17, 0)
    assert seen["cycles_while_gated"] == 0
    assert 400_000 < seen["cycles_while_powered"] < 400_020
    assert 500 <= seen["wrapped"] < 1500 and seen["overflows"] == 1
    assert seen["active"] == seen["gated_cycles"] == truth["streams"][0]["cycles"]
    assert seen["last_qread"] == truth["jobs"][0]["bytes"]
    assert {kernel["offset"] + 4 for kernel in truth["kernels"][:3]} <= seen["qread"]


CHANGES = {
    "switch=qread=after-operation": "qread",
    "switch=qread=on-operation": "qread",
    "switch=cycles-latch=yes": "high_word_read_late",
    "switch=cycles-restart=no": "gated_cycles",
    "switch=zeroing-clears-overflow=yes": "overflows_after_zeroing",
    "switch=npu-active=missing": "active",
    "switch=npu-clock=uneven": "cycles_while_powered",
    "fault=counter-start=7": "counter_at_reset",
    "fault=cpu-clock-start=7": "cpu_started",
    "fault=stuck-events": "event",
    "fault=stopped-cpu-clock": "cpu_cycles",
    "fault=stopped-pmu-clock": "cycles_while_powered",
    "fault=dead-timer": "qread",
}


@pytest.mark.parametrize(("setting", "reading"), CHANGES.items())
def test_a_switch_or_fault_shows_in_the_registers(setting, reading):
    flag, _, value = setting.partition("=")
    assert registers(**{flag: value})[0][reading] != registers()[0][reading]


def test_no_switch_goes_unchecked():
    checked = {setting.removeprefix("switch=") for setting in CHANGES}
    checked |= {"state-after-stop=lost", "cpu-clock-in-sleep=stops"}  # By the next two tests.
    assert set(switches()) - checked == {None}


def test_the_cpus_clock_can_stop_in_sleep():
    run = run_board(tiny()).report()
    stopped = run_board(tiny(), switch="cpu-clock-in-sleep=stops").report()
    assert run["npu_cycles"] == stopped["npu_cycles"] < run["cpu_wait_cycles"]
    assert stopped["cpu_wait_cycles"] is None


def test_state_after_a_stop_is_kept_or_lost(tmp_path):
    """A copy of a model that never sets its output zero point relies on the job before it."""
    careless = bytearray(tiny().read_bytes())
    for at in commands_in(tiny(), OFM_ZERO_POINT):
        careless[at : at + 2] = b"\xff\x03"  # A register that does not exist.
    (tmp_path / "careless.tflite").write_bytes(careless)

    def digest(**options):
        models = [tiny(), tmp_path / "careless.tflite"]
        return run_board(models, inferences=1, **options).truth["jobs"][1]["digest"]

    lost = digest(firmware="held-power", switch="state-after-stop=lost")
    assert digest(firmware="held-power") != lost == digest(firmware="example")


def refusal(*arguments):
    return support.run("npuprof-board", *arguments, status=2).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--mode=fast"], "not one of totals, sampled, isolated"),
        (["--switch=qread=anywhere"], "not one of after-kernel"),
        (["--fault=error"], "error=N"),
        (["--inferences=0"], "--inferences"),
        (["--sram-weights=12"], "START:BYTES"),
        (["--watch=nothing"], "no function named 'nothing'"),
        (["--npus=2"], "each NPU needs a --model"),
        (["--firmware", __file__], "not an ELF file"),
        (["--model", __file__], "test_board.py"),
        (["--max-instructions=1000"], "did not finish"),
        (["--truth=/no/such/folder/truth.json"], "truth.json: No such file"),
    ],
)
def test_bad_usage(flags, message):
    assert message in refusal("--model", tiny(), *flags)


def test_a_model_for_another_npu_is_refused():
    other = compiled("tiny", "ethos-u85-256").model
    assert "compiled for the Ethos-U85-256" in refusal("--model", tiny(), "--model", other)


def test_a_damaged_image_is_an_error(tmp_path):
    whole = image("example").read_bytes()
    for length in (60, 200, 5000):
        (tmp_path / "cut.elf").write_bytes(whole[:length])
        assert "cut short" in refusal("--model", tiny(), "--firmware", tmp_path / "cut.elf")


def test_wfe_sleeps_until_an_interrupt():
    truth = run_board(tiny(), firmware="wfe").truth
    assert truth["cpu_cycles"] > 3_000_000 > 30 * truth["instructions"]
