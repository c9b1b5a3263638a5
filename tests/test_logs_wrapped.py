"""Lines that a terminal wrapped are rejoined, and no others."""

import json
import re
import textwrap

import pytest
from compilations import compiled
from console_logs import SAMPLES, runs_by_file, text, zephyr
from support import codes, corpus_glob, refusal, report

from board import run_board

STAMP = "[10:11:12.345] "
FAULTS = {"log-damaged", "log-incomplete", "log-unread"}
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
def test_digits_behind_a_line_that_is_not_the_widest_leave_its_figure_in_doubt(log):
    assert "no figure in them can be read" in refusal("report", "-", input=log)


@pytest.mark.parametrize("stamp", ["", STAMP])
def test_a_result_behind_a_short_report_costs_it_nothing(stamp):
    one = report("-", input=text(*zephyr().splitlines(), "3", prefix=stamp))
    assert (one["counters"]["cntr3"], "log-damaged" in codes(one)) == (4321, False)


def among_wider_lines(lines, width):
    wrapped = [piece for line in lines for piece in pieces(STAMP + line, width)]
    return ["$ " + "flash " * 40, *wrapped, "Job finished " + "." * 150]


def between_words(lines, width):
    return [
        piece
        for line in lines
        for piece in textwrap.wrap(
            STAMP + line, width, break_long_words=False, break_on_hyphens=False
        )
    ]


def behind_blanks(lines, width):
    pattern = f".{{1,{width}}}$|.{{1,{width - 1}}} |.{{{width}}}"
    return [piece for line in lines for piece in re.findall(pattern, STAMP + line)]


@pytest.mark.parametrize("wrap", [among_wider_lines, between_words, behind_blanks])
def test_other_ways_of_wrapping_give_the_same_or_say_what_they_lost(wrap, tmp_path):
    logs = {name: log.splitlines() for name, (log, _) in SAMPLES.items()}
    first = "Tick for Invoke for first:[1]"  # so that each file has a run
    files = {
        f"{name} {width}": text(first, *wrap(lines, width)).encode()
        for name, lines in logs.items()
        for width in [*range(50, 100, 3), 999]
    }
    found = runs_by_file(tmp_path, files)
    figures = {name: [[one[key] for key in FIGURES] for one in found[name]] for name in found}
    differ = [name for name in found if figures[name] != figures[name.split()[0] + " 999"]]
    assert len(differ) < len(files) / 10
    for name in differ:
        assert counts(found[name]) <= counts(found[name.split()[0] + " 999"]) | {None}, name
    assert [name for name in differ if not codes_of(found[name]) & FAULTS] == []


def test_a_figure_that_may_or_may_not_go_on_is_withheld():
    one = report("-", input=zephyr().replace("250445", "25044\n5"))
    assert (one["npu_cycles"], "log-damaged" in codes(one)) == (None, True)
