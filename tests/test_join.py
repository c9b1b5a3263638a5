"""Runs are joined to the model that ran, and to no other."""

import pytest
from compilations import compiled
from support import codes, refusal

from board import run_board


@pytest.fixture(scope="module")
def capture():
    return run_board(compiled("classifier").model, "sampled", inferences=4)


def test_another_network_is_refused(capture):
    message = refusal("report", "-", "--model", compiled("mixed").model, input=capture.console)
    assert "mixed_vela.tflite is not the model that ran" in message and "hash" in message


def test_another_npu_is_refused(capture):
    model = compiled("classifier", "ethos-u85-256").model
    message = refusal("report", "-", "--model", model, input=capture.console)
    assert "Ethos-U85-256" in message and "Ethos-U55-128" in message


def test_no_model_gives_totals(capture):
    run = capture.report()
    assert (run["npu_cycles"], run["layers"]) == (capture.totals()[0], [])
    assert "no-model" in codes(run)


def test_no_database_gives_operations(capture, tmp_path):
    alone = tmp_path / "alone.tflite"
    alone.write_bytes(compiled("classifier").model.read_bytes())
    *rows, remainder = capture.report("--model", alone)["layers"]
    assert [row["offsets"] for row in rows] == [[k["offset"]] for k in capture.truth["kernels"]]
    assert rows[0]["name"] == f"conv @{rows[0]['offsets'][0]}"
    assert remainder["offsets"] == []


def test_totals_mode_gives_rows_no_times():
    network = compiled("classifier")
    rows = run_board(network.model, inferences=1).report(*network.flags)["layers"]
    assert all(row["estimate_cycles"] > 0 for row in rows)
    assert rows and not any((row["in_place"] or {}).get("cycles") for row in rows)


def test_of_two_models_the_one_given_has_layers():
    first, second = compiled("classifier").model, compiled("mixed").model
    runs = run_board([first, second], "sampled", inferences=4).report_runs("--model", second)
    assert [bool(run["layers"]) for run in runs] == [False, True]
    assert "other-model" in codes(runs[0])


def test_a_stream_without_room_for_samples_keeps_the_sum_whole():
    model = compiled("mixed").model
    for buffer_bytes in range(1_400, 4_000, 200):
        run = run_board(model, "sampled", inferences=4, buffer_bytes=buffer_bytes)
        report = run.report("--model", model)
        cycles = [(row["in_place"] or {}).get("cycles") for row in report["layers"]]
        if "buffer-full" in codes(report) and any(cycles):
            assert sum(filter(None, cycles)) == pytest.approx(run.totals()[0] / 4)
            return
    pytest.fail("no buffer size left exactly some streams unsampled")


def test_a_lost_line_costs_only_its_own_rows(capture):
    model = compiled("classifier").model
    lines = capture.console.splitlines(keepends=True)
    whole = capture.report("--model", model)
    middle = len(lines) // 2
    run = type(capture)("".join(lines[:middle] + lines[middle + 1 :]), {}).report("--model", model)

    kept = [
        (row["in_place"], before["in_place"])
        for row, before in zip(run["layers"][:-1], whole["layers"], strict=False)
        if (row["in_place"] or {}).get("cycles") is not None
    ]
    assert "capture-loss" in codes(run) and run["npu_cycles"] == whole["npu_cycles"]
    assert len(whole["layers"]) - 8 < len(kept) < len(whole["layers"]) - 1
    assert all((row["low"], row["high"]) == (was["low"], was["high"]) for row, was in kept)


def test_parts_add_up_to_the_inference():
    model = compiled("mixed").model
    run = run_board(model, inferences=4).report("--model", model)
    kinds = {part["kind"] for part in run["parts"]}
    assert kinds == {"npu-job", "cpu-operator", "backend", "other"}
    assert sum(part["cpu_cycles"] for part in run["parts"]) == pytest.approx(run["cpu_cycles"] / 4)
    npu_cycles = sum(part["npu_cycles"] or 0 for part in run["parts"])
    assert npu_cycles == pytest.approx(run["npu_cycles"] / 4)


def test_a_lost_job_among_several_streams_leaves_the_cycles_of_an_inference():
    model = compiled("mixed").model
    whole = run_board(model, inferences=4).report()
    run = run_board(model, inferences=4, fault="error=2").report()
    assert "failed-jobs" in codes(run)
    cycles = whole["per_inference"]["npu_cycles"]
    assert run["per_inference"]["npu_cycles"] == pytest.approx(cycles, rel=1e-5)


def test_a_stream_that_runs_thrice_an_inference_does_thrice_the_work():
    model = compiled("tiny").model
    once, thrice = (
        run_board(model, firmware="isolated-caller", inferences=2, set=f"repeats={count}").report(
            "--model", model
        )
        for count in (1, 3)
    )
    for one, three in zip(once["layers"], thrice["layers"], strict=True):
        assert three["work"]["macs"] == 3 * one["work"]["macs"]
        assert three["estimate_cycles"] == 3 * one["estimate_cycles"]
    # The forecast is of one run of each stream, so it cannot decide the verdict here.
    added = {code for code in codes(thrice) - codes(once) if not code.startswith("bound-")}
    assert added == {"streams-not-once"}
    assert once["metrics"]["mac_utilisation"] and thrice["metrics"]["mac_utilisation"] is None
