"""With NPUPROF_ENABLE=0, an adapter leaves only what its runtime calls, and that is empty."""

import re

import pytest
from adapter_runs import model, run_image

from board import image

# Bytes for the functions that the runtime itself calls. The kit's must still return named slots,
# and its hooks call the kit's platform.
ALLOWANCES = {"bare-metal-off": 0, "tflm-off": 0, "executorch-off": 8, "kit-off": 200}
OURS = re.compile(r"/adapters/(common|cortex-m|driver|executorch|mlek|tflm)/|libnpuprof|-npu\.a")


def bytes_linked(name):
    _, kept = image(name).with_suffix(".map").read_text().split("Linker script and memory map")
    code, _ = re.split(r"\n\.(?:comment|debug_)", kept, maxsplit=1)
    pieces = re.findall(r"0x[0-9a-f]+ +(0x[0-9a-f]+) (\S+\.(?:obj|o)\)?)$", code, re.M)
    return sum(int(size, 16) for size, source in pieces if OURS.search(source))


@pytest.mark.parametrize("name", ALLOWANCES)
def test_it_links_next_to_nothing(name):
    assert bytes_linked(name.removesuffix("-off")) > 2000
    assert bytes_linked(name) <= ALLOWANCES[name]


@pytest.mark.parametrize("name", ALLOWANCES)
def test_the_core_sleeps_through_jobs(name):
    quick, slow = (run_image(name, model("tiny"), "sampled", slowdown=n) for n in (1, 100))
    assert slow.totals()[0] > 50 * quick.totals()[0] > 0
    assert slow.truth["instructions"] == quick.truth["instructions"]
    assert "@NP" not in slow.console


def test_the_kits_own_hooks_still_run():
    assert "cache 3," in run_image("kit-off", model("tiny")).console
