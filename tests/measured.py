"""Other people's runs on Arm's FPGA and simulator, for the models that came with them."""

import csv
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from support import MEASURED, needs_measured

# Of the beats on each port, the forecast's key and the columns that hold them.
BEATS = {
    "sram_read_bytes": ("sram_rd_beats", "SRAM_RD_DATA_BEAT_RECEIVED"),
    "sram_write_bytes": ("sram_wr_beats", "SRAM_WR_DATA_BEAT_WRITTEN"),
    "external_read_bytes": ("ext_rd_beats", "EXT_RD_DATA_BEAT_RECEIVED"),
    "external_write_bytes": ("ext_wr_beats", "EXT_WR_DATA_BEAT_WRITTEN"),
}


@dataclass(frozen=True)
class Run:
    name: str
    folder: Path
    figures: dict  # By the keys of a forecast; only what was measured.
    flags: list = field(default_factory=list)

    @property
    def model(self):
        (path,) = self.folder.glob("*_vela.tflite")
        return path

    @property
    def system(self):
        """The flags for the system that it was compiled for, and ran on."""
        (summary,) = self.folder.glob("*_summary_*.csv")
        name = summary.stem.split("_summary_")[1]
        return ["--vela-config", MEASURED / "vela.ini", "--system-config", name, *self.flags]


def table(name):
    if not MEASURED.is_dir():
        return []
    with open(MEASURED / name, newline="") as file:
        return list(csv.DictReader(file))


def figures(row, beat_bytes):
    columns = {
        "cycles": ("npu_active", "NPU_ACTIVE"),
        "mac_active_cycles": ("MAC_ACTIVE",),
        "output_active_cycles": ("AO_ACTIVE",),
    }
    return {
        key: float(row[name]) * (beat_bytes if key in BEATS else 1)
        for key, names in (columns | BEATS).items()
        for name in names
        if row.get(name)
    }


def networks():
    models = MEASURED / "models"
    for row in table("fvp_totals.csv"):
        if row["model"] == "yolo":
            beat = 8 if row["npu"].startswith("u55") else 16
            yield Run(f"yolo-{row['npu']}", models / "yolo" / row["npu"], figures(row, beat))
    events = {r["event"]: r["median"] for r in table("fpga_events.csv") if r["model"] == "yolo"}
    if events:
        yield Run("yolo-fpga", models / "yolo" / "u85-1024", figures(events, 16))
    for row in table("fvp_mlperf_tiny_u55_128.csv"):
        yield Run(row["model"], models / "tiny" / row["model"], figures(row, 8))


def operators():
    for row in table("fpga_single_ops.csv"):
        arena = ["--arena-in", "sram" if row["arena_port"] == "sram" else "external"]
        yield Run(row["name"], MEASURED / "models" / "ops" / row["name"], figures(row, 16), arena)


def each(runs):
    """To parametrise a test with; one visible skip when the measurements are not there."""
    if not MEASURED.is_dir():
        return [pytest.param(None, marks=needs_measured, id="not-measured")]
    cases = [pytest.param(run, id=run.name) for run in runs]
    assert cases
    return cases
