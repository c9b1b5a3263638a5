"""Runs the demo, and keeps its report as the sample that `npuprof report --sample` shows."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    sample = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "packaging/sample.json").resolve()
    with tempfile.TemporaryDirectory() as folder:
        demo = [sys.executable, str(ROOT / "examples/demo.py"), folder]
        subprocess.run(demo, check=True, stdout=subprocess.DEVNULL)
        Path(folder, "console.log").rename(Path(folder, "sample.log"))
        report = ["report", "sample.log", "--model", "classifier_vela.tflite", "-o", str(sample)]
        subprocess.run([str(ROOT / "build/npuprof"), *report], check=True, cwd=folder)


if __name__ == "__main__":
    main()
