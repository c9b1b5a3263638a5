"""The floors under --target-latency: none is left out, and none is above what was measured."""

import random
import re

import pytest
from explained import CYCLES, explain, traffic
from support import CORPUS, codes, message, needs_corpus, report

FAST = ["--npu-clock=100MHz", "--sram-speed=8B/cycle", "--external-speed=1B/cycle"]


def target_of(run):
    (code,) = (code for code in codes(run) if code.startswith("target-"))
    floors = re.findall(r"(?:Floors:|,) ([a-zA-Z ]+) ([\d.]+) ms", message(run, code))
    return code, {name: float(milliseconds) for name, milliseconds in floors}


@pytest.mark.parametrize("seed", range(12))
def test_a_target_is_possible_only_above_both_units(seed):
    macs, output_unit, target = random.Random(seed).sample(range(1, 10), 3)
    counters = traffic(100, 100) | {"MAC_ACTIVE": macs * CYCLES / 10}
    flags = [*FAST, f"--target-latency={target}ms"]
    code, floors = target_of(explain(counters | {"AO_ACTIVE": output_unit * CYCLES / 10}, *flags))
    assert (floors["MACs"], floors["output unit"]) == (macs, output_unit)
    assert code == ("target-possible" if target > max(macs, output_unit) else "target-out-of-reach")
    uncounted, _ = target_of(explain(counters, *flags))
    assert uncounted == ("target-unknown" if target > macs else "target-out-of-reach")


def test_a_memory_a_little_faster_than_stated_has_no_floor_above_the_run():
    run = explain(traffic(100, CYCLES / 8 * 1.08), *FAST, "--target-latency=9ms")
    assert target_of(run)[1]["external memory"] == 10


@needs_corpus
def test_an_output_unit_that_rules_a_target_out():
    run = report(CORPUS.parent / "cases/floors/output-unit.log", "--target-latency=10ms")
    code, floors = target_of(run)
    assert (code, floors["output unit"]) == ("target-out-of-reach", 13.6)
