"""Sample tables: a real U85 trace, and tables made from the test board's truth."""

import json
import random
from itertools import accumulate

import pytest
from compilations import compiled
from support import CORPUS, codes, needs_corpus, npuprof, refusal, report
from truth import misplaced, rows_with_truth

from board import run_board

REAL = CORPUS / "hardware" / "u85-yolo-fastest"
REAL_MODEL = ["--model", REAL / "yolo-fastest_192_face_v4_vela.tflite"]
WRAP = 2**32


def check_physics(text):
    """The checks that come with the real traces. Returns how many samples were rejected."""
    database = REAL / "yolo-fastest_192_face_v4_debug.xml"
    run = report("-", *REAL_MODEL, "--debug-db", database, input=text)
    rows = {offset: row["in_place"] for row in run["layers"] for offset in row["offsets"]}
    macs = {offset: row["counters"]["MAC_ACTIVE"] for offset, row in rows.items()}

    assert run["npu_cycles"] is None
    assert rows[380]["clock"] == "cpu"
    total = sum(row["in_place"]["counters"]["MAC_ACTIVE"] for row in run["layers"])
    assert total == pytest.approx(171_576)
    assert macs[1760] < 0.02 * total
    assert macs[952] == pytest.approx(macs[1536], rel=0.2)
    assert 9_000 <= macs[748] <= 11_500 and 9_000 <= macs[1328] <= 11_500
    assert 38_000 <= rows[380]["cycles"] <= 45_000
    assert rows[380]["cycles"] == max(row["cycles"] for row in rows.values())
    return run["samples"]["rejected"]


@needs_corpus
@pytest.mark.parametrize(("trace", "corrupt"), [("run-clean.csv", 0), ("run-bad-reads.csv", 2)])
def test_a_real_trace_passes_its_physical_checks(trace, corrupt):
    assert check_physics((REAL / trace).read_text()) == corrupt + 1  # The first sample is stale.


@needs_corpus
@pytest.mark.parametrize("missing", [(1, 2), (2, 3), (1, 5), (2, 6)])
def test_a_real_trace_need_not_catch_the_start(missing):
    lines = (REAL / "run-clean.csv").read_text().splitlines(keepends=True)
    del lines[slice(*missing)]
    assert check_physics("".join(lines)) <= 1


@needs_corpus
@pytest.mark.parametrize("sample", [19, 23, 27, 35, 37])
def test_one_bad_counter_does_not_blur_the_layers_around_it(sample):
    rows = [line.split(",") for line in (REAL / "run-clean.csv").read_text().splitlines()]
    rows[sample][-1] = rows[sample][1]
    assert check_physics("\n".join(map(",".join, rows))) == 2


@needs_corpus
def test_real_traces_without_a_model_give_totals():
    run = report(REAL / "run-clean.csv", REAL / "run-bad-reads.csv")
    assert (run["inferences"], run["layers"]) == (2, [])
    assert run["counters"]["MAC_ACTIVE"] == 2 * 171_576


@needs_corpus
def test_a_real_trace_refuses_other_models():
    others = sorted(CORPUS.glob("compiled/*u85*/*_vela.tflite"))
    assert others
    for model in others:
        assert "is not the model that ran" in refusal(
            "report", REAL / "run-clean.csv", "--model", model
        )


class Job:
    """One job of the classifier, which can be sampled at any moment."""

    def __init__(self):
        self.model = compiled("classifier").model
        self.truth = run_board(self.model, inferences=1).truth
        self.kernels = self.truth["kernels"]
        self.ends = list(accumulate(kernel["cycles"] for kernel in self.kernels))
        self.cycles = round(self.ends[-1])
        inspected = json.loads(npuprof("inspect", self.model, "--format=json").stdout)
        self.stream_bytes = inspected["streams"][0]["bytes"]

    def sample(self, time):
        """QREAD and MAC_ACTIVE."""
        qread, macs = min(time, 1) * 4, 0
        for kernel, end in zip(self.kernels, self.ends, strict=True):
            if time < end:
                done = 1 - (end - time) / kernel["cycles"]
                return qread and kernel["offset"], macs + int(
                    done * kernel["counters"]["MAC_ACTIVE"]
                )
            macs += round(kernel["counters"]["MAC_ACTIVE"])
        return self.stream_bytes, macs

    def rows(self, period, phase=0, start=0):
        times = [0, *range(phase or period, self.cycles, period), self.cycles]
        samples = ((time, *self.sample(time)) for time in times)
        return [[q, (start + time) % WRAP, (start + macs) % WRAP] for time, q, macs in samples]


@pytest.fixture(scope="module")
def job():
    return Job()


def table(rows, header="qread,npu_cycles,MAC_ACTIVE"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def read(job, text):
    return report("-", "--model", job.model, input=text)


def check_bounds(run, job):
    for row, cycles, _ in rows_with_truth(run, job.truth):
        assert row["low"] - 1e-3 <= cycles <= row["high"] + 1e-3


def test_several_tables_make_one_run(job, tmp_path):
    period, count = 8_000, 16
    for index in range(count):
        rows = job.rows(period, phase=1 + index * period // count)
        (tmp_path / f"{index}.csv").write_text(table(rows))
    run = report(*tmp_path.iterdir(), "--model", job.model)

    assert (run["inferences"], run["npu_cycles"]) == (count, count * job.cycles)
    assert sum(row["in_place"]["cycles"] for row in run["layers"]) == pytest.approx(job.cycles)
    assert misplaced(run, job.truth) < 0.02
    assert misplaced(run, job.truth, "MAC_ACTIVE") < 0.05
    check_bounds(run, job)


def test_jobs_in_a_row_are_told_apart(job):
    run = read(job, table(job.rows(3_000) + job.rows(3_100)))
    assert (run["inferences"], run["samples"]["rejected"]) == (2, 0)
    check_bounds(run, job)


def test_registers_may_wrap(job):
    wrapped = read(job, table(job.rows(3_000, start=WRAP - 20_000)))
    assert wrapped == read(job, table(job.rows(3_000)))


def test_waiting_before_and_after_the_job_is_no_layers_time(job):
    rows = job.rows(3_000, start=50_000)
    before = [[0, time, 50_000] for time in (1_000, 20_000)]
    after = [[rows[-1][0], rows[-1][1] + time, rows[-1][2]] for time in (9_000, 90_000)]
    assert read(job, table(before + rows + after))["layers"] == read(job, table(rows))["layers"]


def test_work_before_qread_moves_is_the_first_layers(job):
    rows = job.rows(3_000)
    expected = read(job, table(rows))
    assert rows[1][2] > 0
    rows[1][0] = 0
    assert read(job, table(rows)) == expected


@pytest.mark.parametrize(
    "cell", [lambda i: i * 7 % 5, lambda i: i / 4, lambda i: i * 10**6, lambda _: "conv"]
)
def test_a_column_that_is_no_event_changes_nothing(job, cell):
    rows = job.rows(3_000)
    wider = [[*row, cell(index)] for index, row in enumerate(rows)]
    run = read(job, table(wider, "qread,npu_cycles,MAC_ACTIVE,mine"))
    (note,) = (finding for finding in run["findings"] if finding["code"] == "other-columns")
    run["findings"].remove(note)
    assert "'mine'" in note["message"]
    assert run == read(job, table(rows))


def test_unnamed_counters_and_channels_are_kept():
    header = "qread,npu_cycles,CNTR0,axi0_rd_data_beat_received:weights"
    run = report("-", input=table([[0, 0, 0, 0], [4, 9, 2, 3]], header))
    assert run["counters"] == {"cntr0": 2, "AXI0_RD_DATA_BEAT_RECEIVED:weights": 3}


def test_values_that_do_not_count_up_are_refused(job):
    rows = job.rows(3_000)
    down = [[qread, 2**24 - cycles, macs] for qread, cycles, macs in rows]
    assert "'npu_cycles' falls" in refusal("report", "-", input=table(down))
    differences = [[*row[:2], 1_000 + index % 2] for index, row in enumerate(rows)]
    assert "'MAC_ACTIVE' falls" in refusal("report", "-", input=table(differences))


def test_a_cycle_counter_zeroed_for_the_job_needs_no_first_sample(job):
    run = read(job, table(job.rows(3_000)[1:]))
    assert run["npu_cycles"] == job.cycles
    assert "partial-trace" not in codes(run)


def test_a_slow_cpu_clock_rejects_nothing(job):
    rows = [[qread, cycles // 16, macs] for qread, cycles, macs in job.rows(3_000)]
    assert read(job, table(rows, "qread,cpu_cycles,MAC_ACTIVE"))["samples"]["rejected"] == 0


@pytest.mark.parametrize("seed", range(20))
def test_bad_reads_cost_only_their_own_samples(job, seed):
    chance = random.Random(seed)
    rows = job.rows(2_000, start=1_000_000)
    bad = chance.sample(range(3, len(rows) - 2), 4)
    for index in bad:
        column = chance.randrange(3)
        rows[index][column] = chance.choice([rows[index][column - 1], chance.getrandbits(31) | 1])
    run = read(job, table(rows))

    assert (run["inferences"], run["npu_cycles"]) == (1, job.cycles)
    assert 0 < run["samples"]["rejected"] <= len(bad)
    check_bounds(run, job)


@pytest.mark.parametrize("misread", [0, 2**31])
def test_a_bad_counter_in_the_last_sample_costs_only_its_own_total(job, misread):
    rows = job.rows(3_000)
    rows[-1][2] = misread
    run = read(job, table(rows))
    assert (run["npu_cycles"], run["counters"]["MAC_ACTIVE"]) == (job.cycles, None)
    assert run["samples"]["rejected"] == 1
    assert "partial-trace" in codes(run)


def test_part_of_a_job_leaves_the_rest_absent(job):
    rows = job.rows(3_000)
    run = read(job, table(rows[: len(rows) // 2]))
    first, *_, last, _remainder = (row["in_place"] or {} for row in run["layers"])
    assert "partial-trace" in codes(run)
    assert first["high"] > 0 and last.get("cycles") is None
    assert (run["npu_cycles"], run["counters"], first["share"]) == (None, {}, None)
    truths = rows_with_truth(run, job.truth)
    assert all(row["low"] <= cycles <= row["high"] for row, cycles, _ in truths if row)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text.replace(",", ";"),
        lambda text: text.replace(",", "\t").upper(),
        lambda text: "Board 3, Tuesday,\n,,\n" + text + ",,\n\n",
        lambda text: text.replace("npu_cycles", "NPU cycles").replace("MAC_", "ETHOSU_PMU_MAC_"),
        lambda text: "\n".join('"' + line.replace(",", '","') + '"' for line in text.split()),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(job, save):
    text = table(job.rows(3_000))
    assert read(job, save(text)) == read(job, text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("qread,MAC_ACTIVE\n0,0\n4,1\n", "npu_cycles or cpu_cycles"),
        ("qread,npu_cycles\n0,0\n", "takes two"),
        ("qread;npu_cycles\n0;0\n4;950.000\n", "line 3, under 'npu_cycles': '950.000' could be"),
        ("qread,npu_cycles\n0,0\n4,950.123\n", "not a whole number"),
        ("qread,npu_cycles\n0,0\n#DIV/0!,5\n8,9\n", "'#DIV/0!' is not a number"),
        ("qread,npu_cycles\n0,0\n4,1.23E+09\n", "1.23E+09"),
        ("qread,npu_cycles\n0,0\n4,0\n", "all empty or 0"),
        ("qread,npu_cycles,CYCLE,cycle\n0,0,0,0\n4,9,1,1\n", "two columns"),
        ("qread,npu_cycles,QREAD\n0,0,0\n4,9,4\n", "two columns"),
        ("qread,npu_cycles,CYCLE\n0,0,0\n4,9,9\nqread,CYCLE,npu_cycles\n", "line 4 begins"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(text, cause):
    assert cause in refusal("report", "-", input=text)


@pytest.mark.parametrize(
    ("rows", "cycles"),
    [
        ("0,0\n4,400.000\n8,950.000", 950),
        ("0;0.000\n4;400.000\n8;950.000", 950),
        ("0;0,000\n4;400,000\n8;950,000", 950),
        ("0;0\n4;400.123\n8;950.000", 950_000),
        ("0;0\n4;400.000\n8;1.950.000", 1_950_000),
    ],
)
def test_a_table_has_one_decimal_mark(rows, cycles):
    header = "qread;npu_cycles" if ";" in rows else "qread,npu_cycles"
    assert report("-", input=f"{header}\n{rows}\n")["npu_cycles"] == cycles
