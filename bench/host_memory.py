"""Peak memory of 100,000 reports joined to the YOLO model, which is in ../shared/corpus."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import soak_logs
from figure import Figure
from support import CORPUS

REPORTS = 100_000
MODEL = CORPUS / "compiled/yolo_fastest_320__u55-128__v5.1.0/yolo_fastest_320_vela.tflite"


def figures() -> Iterator[Figure]:
    if not MODEL.exists():
        print("  Skipped: ../shared/corpus is not there.")
        return
    with tempfile.TemporaryDirectory() as folder:
        for kind, title in soak_logs.KINDS.items():
            for use, megabytes in soak_logs.peaks(Path(folder), MODEL, kind, REPORTS):
                yield Figure(f"memory_{kind}_{use}", f"{title}: {use}", megabytes, "MB", 256)
