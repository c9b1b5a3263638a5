"""The sampler's interrupt, delivered at every instruction of the calls that it can break into."""

import pytest
from compilations import compiled
from test_totals import assert_exact, damage

from board import run_board

HOOKS = ["ethosu_inference_begin", "ethosu_inference_end"]
REGIONS = ["npuprof_region_begin", "npuprof_region_end"]


@pytest.fixture(params=["ethos-u55-128", "ethos-u85-256"])
def network(request):
    return compiled("tiny", request.param)


def assert_sound(result, network):
    run = assert_exact(result, result.report("--model", network.model))
    assert not damage(run) and run["samples"]["rejected"] == 0
    true = {kernel["offset"]: kernel["cycles"] for kernel in result.truth["kernels"]}
    rows = [row for row in run["layers"] if row["offsets"]]
    assert rows
    for row in rows:
        cycles = sum(true[offset] for offset in row["offsets"])
        assert row["in_place"]["low"] - 1e-6 <= cycles <= row["in_place"]["high"] + 1e-6
    return run


@pytest.mark.parametrize("hook", HOOKS)
def test_one_interrupt_at_each_instruction_of_a_hook_in_turn(network, hook):
    steady = run_board(network.model, "sampled", inferences=3, watch=hook).truth["calls"][hook][-1]
    jobs = steady["instructions"] + 10
    result = run_board(network.model, "sampled", inferences=jobs, interrupt_at=f"{hook}:sweep")
    calls = result.truth["calls"][hook]
    assert sum(call["interrupts"] for call in calls) >= steady["instructions"]
    assert calls[-1]["interrupts"] == 0  # The sweep went past the end.
    assert assert_sound(result, network)["jobs"] == jobs


@pytest.mark.parametrize("events", [None, "bottleneck"])
def test_an_interrupt_before_every_instruction_at_once(network, events):
    """This takes in the first sight of a stream, and a flush between jobs."""
    functions = [*HOOKS, *REGIONS, "npuprof_flush"]
    options = {"inferences": 14, "events": events, "set": "flush-every=7"}
    result = run_board(
        network.model, "sampled", interrupt_at=[f"{name}:each" for name in functions], **options
    )
    for calls in result.truth["calls"].values():
        assert calls and all(call["interrupts"] == call["instructions"] for call in calls)
    assert_sound(result, network)


def test_interrupts_change_nothing_in_a_flush(network):
    calm = run_board(network.model, "sampled", inferences=4)
    harried = run_board(network.model, "sampled", inferences=4, interrupt_at="npuprof_flush:each")
    assert harried.truth["instructions"] > 3 * calm.truth["instructions"]
    # The bytes differ in the run's tag and digest, which take in the clock.
    assert harried.console.count("\n") == calm.console.count("\n")
    assert harried.report(*network.flags) == calm.report(*network.flags)


@pytest.mark.parametrize("fault", ["error=2", "timeout=2", "no-end-hook=2"])
def test_around_a_bad_job(network, fault):
    everywhere = [f"{name}:each" for name in [*HOOKS, "ethosu_release_driver"]]
    result = run_board(network.model, "sampled", inferences=4, fault=fault, interrupt_at=everywhere)
    assert assert_exact(result)["jobs"] == 3
