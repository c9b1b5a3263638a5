"""What was stored with a release, or written against one, goes on working.

The files in compatibility/ came from the test board and are never regenerated.
"""

import json
import re

import pytest
from compilations import compiled
from support import ROOT, codes, npuprof, report_runs

from board import run_board

KEPT = ROOT / "tests" / "compatibility"
FORMAT_1 = KEPT / "format-1"
CAPTURES = [pytest.param(path, id=path.stem) for path in sorted(KEPT.glob("format-*/*.log"))]
FORMATS = ["table", "json", "csv", "markdown", "html", "perfetto"]

# What a capture records, as opposed to what an analysis that may improve makes of it.
RECORDED = ["simulated", "inferences", "basis", "npu_cycles", "counters", "samples", "regions"]


def model_of(capture):
    """The pinned Vela compiles `mixed` to the very model that its captures ran."""
    name = capture.stem.split("-")[0]
    return compiled(name).model if name == "mixed" else capture.with_name(f"{name}_vela.tflite")


def stored_runs(capture):
    return json.loads(capture.with_suffix(".json").read_text())["runs"]


def check_kept(old, new, values, path="$"):
    """Every key of `old` is in `new`, with a value of the same kind or, if `values`, the same."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{path}.{key}"
            check_kept(value, new[key], values, f"{path}.{key}")
    elif isinstance(old, list):
        assert not values or len(old) == len(new), path
        for index, pair in enumerate(zip(old, new, strict=False)):
            check_kept(*pair, values, f"{path}[{index}]")
    elif values:
        assert new == pytest.approx(old), path
    elif old is not None and new is not None:
        assert {type(old), type(new)} <= {int, float} or type(old) is type(new), path


@pytest.mark.parametrize("capture", CAPTURES)
def test_a_stored_capture_gives_what_it_recorded(capture):
    runs = report_runs(capture, "--model", model_of(capture))
    check_kept(stored_runs(capture), runs, values=False)
    for old, new in zip(stored_runs(capture), runs, strict=True):
        assert "capture-loss" not in codes(new)
        assert {code for code in codes(old) if code.startswith("self-test")} <= codes(new)
        check_kept({key: old[key] for key in RECORDED}, new, values=True)
        for was, row in zip(old["layers"], new["layers"], strict=True):
            check_kept({key: was[key] for key in ("offsets", "isolated")}, row, values=True)
            if was["in_place"]:
                check_kept(
                    {key: was["in_place"][key] for key in ("low", "high")},
                    row["in_place"],
                    values=True,
                )


@pytest.mark.parametrize("capture", CAPTURES)
def test_a_stored_report_opens_whole(capture):
    stored = capture.with_suffix(".json")
    check_kept(stored_runs(capture), report_runs(stored), values=True)
    for name in FORMATS:
        assert npuprof("report", stored, "--format", name).stdout


def test_a_stored_report_is_still_a_baseline():
    capture = FORMAT_1 / "mixed-sampled.log"
    sides = [capture.with_suffix(".json"), capture, "--model", model_of(capture)]
    result = npuprof("diff", *sides, "--max-regression=1", "--format=json")
    old = json.loads((FORMAT_1 / "diff" / "mixed.json").read_text())
    check_kept(old, json.loads(result.stdout), values=False)


def test_inspect_keeps_its_keys():
    result = npuprof("inspect", FORMAT_1 / "tiny_vela.tflite", "--format=json")
    old = json.loads((FORMAT_1 / "inspect" / "tiny.json").read_text())
    check_kept(old, json.loads(result.stdout), values=False)


def test_released_flags_remain():
    released = [line.split() for line in (KEPT / "flags.txt").read_text().splitlines()]
    helps = {command: npuprof(command, "--help").stdout for command in dict(released)}
    assert [pair for pair in released if not re.search(rf" {pair[1]}[ ,=]", helps[pair[0]])] == []


def test_released_finding_codes_remain():
    listed = (ROOT / "docs" / "findings.md").read_text()
    released = (KEPT / "finding-codes.txt").read_text().split()
    assert [code for code in released if f"| `{code}` |" not in listed] == []


def test_a_program_written_against_release_0_1_works():
    model = compiled("mixed").model
    result = run_board(model, firmware="release-0.1")
    totals, sampled, isolated, *_, self_test = result.report_runs("--model", model)
    first_inference = sum(job["cycles"] for job in result.truth["jobs"][:3])

    assert (totals["inferences"], totals["npu_cycles"]) == (1, first_inference)
    assert sum(row["in_place"]["cycles"] for row in sampled["layers"]) == pytest.approx(
        sampled["npu_cycles"]
    )
    assert all(row["isolated"]["cycles"] > 0 for row in isolated["layers"] if row["offsets"])
    assert any(code.startswith("self-test") for code in codes(self_test))
    assert not any("buffer-full" in codes(run) for run in (totals, sampled, isolated))
