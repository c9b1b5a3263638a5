"""Runs described by their counters, explained by the real command."""

import json

from support import report

CYCLES = 1_000_000


def traffic(sram=None, external=None, sram_writes=None, external_writes=None, npu="u55"):
    """Beat counters under that NPU's names."""
    near, far = ("SRAM", "EXT") if npu == "u85" else ("AXI0", "AXI1")
    counters = {
        f"{near}_RD_DATA_BEAT_RECEIVED": sram,
        f"{far}_RD_DATA_BEAT_RECEIVED": external,
        f"{near}_WR_DATA_BEAT_WRITTEN": sram_writes,
        f"{far}_WR_DATA_BEAT_WRITTEN": external_writes,
    }
    return {name: value for name, value in counters.items() if value is not None}


def explain(counters, *flags, **fields):
    """One inference of CYCLES on a U55-128. Any flag makes npuprof explain a stored run afresh."""
    run = {"basis": "total", "inferences": 1, "npu_cycles": CYCLES, "counters": counters}
    run |= {"npu": "u55", "macs_per_cycle": 128} | fields
    text = json.dumps({"schema": 1, "runs": [run]})
    return report("-", *(flags or ["--sram-budget=1MiB"]), input=text)


def finding(run, code):
    (only,) = [item for item in run["findings"] if item["code"] == code]
    return only


def of_severity(run, severity):
    return [item for item in run["findings"] if item["severity"] == severity]


def verdict(run):
    (only,) = [item for item in run["findings"] if item["code"].startswith("bound-")]
    assert only["code"] == f"bound-{run['metrics']['bound']}"
    return run["metrics"]["bound"]


def shares(owner):
    """The breakdown of a run or a layer, by cause."""
    return {item["cause"]: item["share"] for item in owner["breakdown"]}


def what_if(run, change):
    (only,) = [item for item in run["what_if"] if item["change"] == change]
    return only["low"], only["high"]
