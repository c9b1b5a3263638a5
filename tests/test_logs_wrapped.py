"""Lines that a terminal wrapped are rejoined, and no others."""

import json

import pytest
from compilations import compiled
from console_logs import SAMPLES, runs_by_file, text, zephyr
from support import codes, corpus_glob, report

from board import run_board

STAMP = "[10:11:12.345] "
FIGURES = ["npu_cycles", "counters", "inferences", "cpu_cycles", "cpu_operator_cycles"]


def pieces(line, width):
    line = line.expandtabs()
    return [line[at : at + width] for at in range(0, len(line), width)] or [""]


WAYS = {
    "plain": pieces,
    "stamped": lambda line, width: pieces(STAMP + line, width),
    "stamped-afterwards": lambda line, width: [STAMP + piece for piece in pieces(line, width)],
    "crlf": lambda line, width: [piece + "\r" for piece in pieces(STAMP + line, width)],
    "colour": lambda line, width: [f"\x1b[32m{piece}\x1b[0m" for piece in pieces(line, width)],
    "trimmed": lambda line, width: [piece.rstrip() for piece in pieces(STAMP + line, width)],
}


def assert_same_when_wrapped(folder, log, widths, keys=FIGURES):
    lines = log.splitlines()
    wrapped = {
        f"{way}-{width}": text(*(piece for line in lines for piece in wrap(line, width))).encode()
        for way, wrap in WAYS.items()
        for width in widths
    }
    found = runs_by_file(folder, {"whole": text(*lines).encode(), **wrapped})
    figures = {
        name: [[one[key] for key in keys] + [codes(one)] for one in runs]
        for name, runs in found.items()
    }
    assert figures["whole"]
    for name in wrapped:
        # With a stamp of its own, a line of bare digits may or may not be a figure's rest.
        # So may a number in a list, if the blank before it was trimmed.
        is_open = "afterwards" in name or ("trimmed" in name and "PMUs : [" in log)
        may_withhold = is_open and "log-damaged" in codes_of(found[name])
        assert figures[name] == figures["whole"] or may_withhold, name
        assert counts(found[name]) <= counts(found["whole"]) | {None}, name


def codes_of(runs):
    return set().union(*map(codes, runs))


def counts(runs):
    return {count for one in runs for count in (one["npu_cycles"], *one["counters"].values())}


@pytest.mark.parametrize("path", corpus_glob("logs/*.log"))
def test_real_logs(path, tmp_path):
    if json.loads(path.with_suffix(".expected.json").read_text())["reports"]:
        log = path.read_text(errors="replace")
        assert_same_when_wrapped(tmp_path, log, [40, 47, 53, 61, 66, 72, 80, 100, 132])


@pytest.mark.parametrize("dialect", SAMPLES)
def test_every_dialect(dialect, tmp_path):
    assert_same_when_wrapped(tmp_path, SAMPLES[dialect][0], range(40, 100))


def test_a_capture(tmp_path):
    console = run_board(compiled("tiny").model, inferences=3).console
    assert_same_when_wrapped(tmp_path, console, [*range(16, 50), 72, 80], [*FIGURES, "regions"])


def test_a_capture_that_lost_a_piece_says_so():
    lines = run_board(compiled("tiny").model, inferences=3).console.splitlines()
    wrapped = [piece for line in lines for piece in pieces(line, 20)]
    del wrapped[
        next(at for at, piece in enumerate(wrapped) if at > 2 and piece.startswith("@")) + 1
    ]
    assert "capture-loss" in codes(report("-", input=text(*wrapped)))


LONG = "I [executorch:arm_perf_monitor.cpp:181] Ethos-U cycle counter: 250445"


@pytest.mark.parametrize(
    "following",
    ["3 samples", "0) 282 -> cat", "12, 13, 14", "12:00:01 tick", "0x80, 0x7f", "3 (0.98)", "\n32"],
)
def test_the_widest_line_is_not_joined_to_other_text(following):
    one = report("-", input=text(LONG, following))
    assert (one["npu_cycles"], "log-damaged" in codes(one)) == (250445, False)


@pytest.mark.parametrize("log", [text("x" * 90, LONG, "32"), text(LONG, "32", "x" * 90)])
def test_a_line_is_not_wrapped_where_another_is_wider(log):
    assert report("-", input=log)["npu_cycles"] == 250445


def test_a_figure_that_may_or_may_not_go_on_is_withheld():
    one = report("-", input=zephyr().replace("250445", "25044\n5"))
    assert (one["npu_cycles"], "log-damaged" in codes(one)) == (None, True)
