"""docs/capture-format.md is enough to read and write a capture: this reader follows only that."""

import re
import struct
import zlib

import pytest
from compilations import compiled
from support import ROOT, codes, refusal, report

from board import run_board

SPECIFICATION = (ROOT / "docs" / "capture-format.md").read_text()
DIGITS = re.search(r"^    (0123\S{60})$", SPECIFICATION, re.M)[1]
END, RUN, TURN, STREAM, STREAM_TALLY, REGION, _, TEXT, CLOCKS, SAMPLING, SLOTS = range(11)
ENTER, LEAVE = 4, 5  # Within a slot.


def encode(numbers):
    text = ""
    for number in numbers:
        while number >= 32:
            text, number = text + DIGITS[32 + number % 32], number // 32
        text += DIGITS[number]
    return text


def line_of(numbers):
    start = "@NP1:" + encode(numbers)
    return f"{start}{encode([zlib.crc32(start.encode())])}.\n"


def decode(console):
    """Each line's numbers, without its CRC."""
    for match in re.finditer(r"@NP1:(\S+)\.\n", console):
        numbers, shift = [0], 0
        for digit in map(DIGITS.index, match[1]):
            numbers[-1] |= digit % 32 << shift
            numbers, shift = (numbers, shift + 5) if digit >= 32 else ([*numbers, 0], 0)
        assert line_of(numbers[:-2]) == match[0] and len(match[0]) <= 240
        yield numbers[:-2]


def fields(lines, record_type):
    return [line[5:] for line in lines if line[3] == record_type]


def wide(numbers, index):
    return numbers[index] | numbers[index + 1] << 32


def test_a_sampled_capture_reads_as_specified():
    model = compiled("tiny").model
    result = run_board(model, "sampled", events="MAC_ACTIVE", inferences=4, sample_period=300)
    lines = list(decode(result.console))
    cycles, counters = result.totals()

    assert [line[2] for line in lines] == list(range(len(lines))) and lines[-1][3] == END
    identity, streams, *_ = fields(lines, RUN)[0]
    assert (identity & 15, identity >> 28, identity >> 4 & 3, streams) == (7, 0, 3, 1)
    clocks, copy = fields(lines, CLOCKS)
    npu_hz, cpu_hz, awake_npu_cycles, awake_cpu_cycles = clocks
    assert clocks == copy and npu_hz == cpu_hz == 500_000_000
    assert awake_npu_cycles > 200 and abs(awake_cpu_cycles / awake_npu_cycles - 1) < 0.03
    assert fields(lines, TURN)[0][1] >> 16 & 255 == 1
    tally, copy = fields(lines, STREAM_TALLY)
    assert tally == copy and len(tally) == 6 + 2 * 4
    assert (tally[1], wide(tally, 2), wide(tally, 6)) == (4, cycles, counters["MAC_ACTIVE"])
    region = fields(lines, REGION)[0]
    assert (wide(region, 0), wide(region, 10), region[23] >> 16) == (4, cycles // 4, 1)
    assert [0, *b"tiny_vela", 0] in fields(lines, TEXT)

    payload_bytes, stream_hash, inverted_least, most, *_ = fields(lines, STREAM)[0]
    assert inverted_least ^ 0xFFFFFFFF == most == cycles // 4
    stream_bytes = result.truth["jobs"][0]["bytes"]
    data = model.read_bytes()
    start = data.index(b"COP1") + payload_bytes - stream_bytes
    words = struct.unpack_from(f"<{stream_bytes // 4}I", data, start)
    value = len(words)
    for word in words:
        value = (((value << 13 | value >> 19) & 0xFFFFFFFF) ^ word) * 0x9E3779B1 & 0xFFFFFFFF
    assert value == stream_hash

    *_, length, sums, in_stream, in_table = fields(lines, SAMPLING)[0]
    table = [number for piece in fields(lines, SLOTS) for number in piece[1:]]
    size = 3 + sums + (sums + 1) // 2
    assert len(table) == length
    kernels = [kernel["offset"] + 4 for kernel in result.truth["kernels"]]
    assert table[::size] == [0, *kernels, stream_bytes + 4]
    assert in_stream == in_table == len(kernels)
    assert sum(table[3::size]) + sum(table[5::size]) == cycles
    assert sum(table[6::size]) == counters["MAC_ACTIVE"]


@pytest.mark.parametrize("gap", [ENTER, LEAVE])
def test_samples_that_outlast_their_job_give_no_layers(gap):
    model = compiled("tiny").model
    result = run_board(model, "sampled", inferences=4, sample_period=300)
    lines = list(decode(result.console))
    first = next(line for line in lines if line[3] == SLOTS)
    first[6 + gap] += 2**28  # As after a cycle count that was read too low.
    run = report("-", "--model", model, input="".join(map(line_of, lines)))

    assert "samples-impossible" in codes(run)
    assert run["npu_cycles"] == result.totals()[0]
    assert not any(row["in_place"] for row in run["layers"])


def test_first_samples_at_one_moment_are_a_locked_phase():
    model = compiled("tiny").model
    result = run_board(model, "sampled", sample_period=300)
    lines = list(decode(result.console))
    for line in lines:
        if line[3] == SAMPLING:
            line[5 + 7] = line[5 + 6] ^ 0xFFFFFFFF
    run = report("-", "--model", model, input="".join(map(line_of, lines)))
    assert "locked-phase" in codes(run)
    assert "locked-phase" not in codes(result.report())


def test_later_records_and_fields_are_skipped():
    model = compiled("tiny").model
    console = run_board(model, "sampled", inferences=4).console
    *lines, end = decode(console)
    grown = [line if line[3] in (TEXT, SLOTS) else [*line, 7] for line in lines]
    grown += [[*end[:3], 99, 0, 1, 2, 3], [*end[:2], end[2] + 1, *end[3:]]]
    run = report("-", "--model", model, input="".join(map(line_of, grown)))

    assert "capture-loss" not in codes(run)
    assert run == report("-", "--model", model, input=console)


def test_a_later_version_is_refused_as_such():
    console = run_board(compiled("tiny").model, inferences=1).console
    assert "newer format" in refusal("report", "-", input=console.replace("@NP1:", "@NP2:"))
