"""Runs the fuzzers that `make fuzz` builds, and says what each found. See CONTRIBUTING.md."""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "build" / "libfuzzer"
HARNESSES = sorted(source.stem for source in (ROOT / "fuzz" / "harnesses").glob("*.c"))

ENVIRONMENT = os.environ | {
    "NPUPROF_FUZZ_FIXTURES": str(WORK / "fixtures"),
    "G_DEBUG": "fatal-criticals",
    "G_SLICE": "always-malloc",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def fuzz(harness: str, seconds: int) -> bool:
    corpus, failures = WORK / "corpus" / harness, WORK / "failures" / harness
    kept = ROOT / "fuzz" / "findings" / harness
    log = WORK / f"{harness}.log"
    for folder in (corpus, failures):
        folder.mkdir(parents=True, exist_ok=True)
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-malloc_limit_mb=512"]
    command = [
        WORK / "fuzzers" / harness,
        *limits,
        f"-artifact_prefix={failures}/",
        "-print_final_stats=1",
        *(folder for folder in (corpus, WORK / "seeds" / harness, kept) if folder.is_dir()),
    ]
    with log.open("wb") as file:
        process = subprocess.Popen(list(map(str, command)), stderr=file, env=ENVIRONMENT)
        _, status, usage = os.wait4(process.pid, 0)

    text = log.read_text(errors="replace")
    inputs = re.findall(r"number_of_executed_units: (\d+)", text) or ["0"]
    edges = re.findall(r"cov: (\d+)", text) or ["0"]
    verdict = f"FAILED, see {log.relative_to(ROOT)}" if status else "nothing found"
    effort = f"{int(inputs[-1]):>12,} inputs{usage.ru_utime + usage.ru_stime:>6.0f} CPU s"
    print(f"{harness:14}{effort}{int(edges[-1]):>8,} edges  {verdict}", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harnesses", nargs="*", help=f"of {', '.join(HARNESSES)}; all if none")
    parser.add_argument("--seconds", type=int, default=600, help="for each (%(default)s)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="at once (%(default)s)")
    arguments = parser.parse_args()
    for name in set(arguments.harnesses) - set(HARNESSES):
        parser.error(f"there is no harness {name}")

    subprocess.run([sys.executable, ROOT / "tests" / "fuzz_seeds.py", WORK], check=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        chosen = arguments.harnesses or HARNESSES
        return 0 if all(list(pool.map(lambda one: fuzz(one, arguments.seconds), chosen))) else 1


if __name__ == "__main__":
    sys.exit(main())
