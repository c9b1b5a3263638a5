"""No output replaces an input or another output, and no signal leaves a temporary file."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from compilations import compiled
from support import built

from board import run_board

VELA_INI = "[System_Config.Board]\ncore_clock=1e8\naxi0_port=Sram\naxi1_port=OffChipFlash\n"
REPORT = "report run.log -m tiny_vela.tflite --budget budget.csv --vela-config vela.ini"
MODEL_FILES = ["tiny_vela.tflite", "tiny_debug.xml", "tiny.tflite", "*summary*", "*per-layer*"]
INPUTS = {
    REPORT: ["run.log", "budget.csv", "vela.ini", *MODEL_FILES],
    "diff run.log other.log --after-model tiny_vela.tflite --budget budget.csv": [
        *("run.log", "other.log", "budget.csv", *MODEL_FILES)
    ],
    "inspect tiny_vela.tflite": MODEL_FILES,
}


@pytest.fixture(scope="module")
def capture():
    return run_board(compiled("tiny").model, "sampled", inferences=4).console


@pytest.fixture(autouse=True)
def folder(capture, tmp_path, monkeypatch):
    shutil.copytree(compiled("tiny").directory, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("run.log").write_text(capture)
    Path("other.log").write_text(capture)
    Path("budget.csv").write_text("layer,metric,max\n,npu_cycles,1000000000\n")
    Path("vela.ini").write_text(VELA_INI)
    Path("below").mkdir()


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def npuprof(line, **options):
    options.setdefault("stdout", subprocess.PIPE)
    command = [built("npuprof"), *line.split()]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=60, **options)


def assert_refused(line, cause, **options):
    before = contents()
    result = npuprof(line, **options)
    assert result.returncode == 2 and cause in result.stderr, (line, result.stderr)
    assert not result.stdout and contents() == before


def ways_to(path):
    for name, link in (("soft.ini", os.symlink), ("hard.ini", os.link)):
        Path(name).unlink(missing_ok=True)
        link(path, name)
    return [path, f"below/../{path}", path.resolve(), "soft.ini", "hard.ini"]


@pytest.mark.parametrize("line", INPUTS)
def test_no_path_leads_an_output_onto_an_input(line):
    assert npuprof(f"{line} -o new.txt").returncode == 0
    for pattern in INPUTS[line]:
        (path,) = Path().glob(pattern)
        for way in ways_to(path):
            assert_refused(f"{line} --format table -o {way}", "is also an input")
        with open(path, "ab") as appended:
            assert_refused(line, "is also an input", stdout=appended)
        if line == REPORT:
            assert_refused(f"{line} -o new.json --fit-vela-config soft.ini", "is also an input")


def test_a_companion_that_was_passed_over_is_kept():
    Path("tiny_debug.xml").write_text("<debug>damaged")
    assert_refused("inspect tiny_vela.tflite -o tiny_debug.xml", "is also an input")


@pytest.mark.parametrize("line", ["report -", "report /dev/stdin", "diff - other.log"])
def test_redirected_standard_input_is_an_input(line):
    with open("run.log") as file:
        assert_refused(f"{line} -o run.log", "is also an input", stdin=file)


def test_a_recording_is_not_written_onto_its_source():
    for way in ways_to(Path("run.log")):
        for flag in ("--force", "--append"):
            assert_refused(f"record run.log {flag} -o {way}", "what is being recorded")
    with open("run.log") as file, open("run.log", "a") as appended:
        assert_refused("record", "what is being recorded", stdin=file, stdout=appended)


def test_two_outputs_are_never_one_file():
    line = f"{REPORT} --fit-vela-config fit.ini"
    os.symlink("fit.ini", "dangling")
    for way in ("fit.ini", "below/../fit.ini", "dangling"):
        assert_refused(f"{line} -o {way}", "is also another output")
    Path("fit.ini").write_text("Earlier.\n")
    for way in ways_to(Path("fit.ini")):
        assert_refused(f"{line} -o {way}", "is also another output")
    with open("fit.ini", "a") as appended:
        assert_refused(line, "is also another output", stdout=appended)


def test_one_output_that_fails_keeps_the_other_from_being_written():
    line = f"{REPORT} --fit-vela-config fit.ini"
    assert_refused(f"{line} -o run.log", "is also an input")
    assert_refused(f"{line} -o nowhere/out.json", "No such file")
    assert_refused(f"{line} -o /dev/full", "No space left")


def test_standard_output_by_name_still_appends():
    with open("other.log", "a") as appended:
        assert npuprof("events u55 -o /dev/stdout", stdout=appended).returncode == 0
    expected = Path("run.log").read_text() + npuprof("events u55").stdout
    assert Path("other.log").read_text() == expected


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_temporary_file(number):
    """The command waits for a reader of its second output, with the first one open."""
    os.mkfifo("pipe")
    Path("fit.ini").write_text("Earlier.\n")
    before = contents()
    command = [built("npuprof"), *REPORT.split(), "--fit-vela-config=fit.ini", "-o", "pipe"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as job:
        while contents() == before:
            assert job.poll() is None
            time.sleep(0.01)
        job.send_signal(number)
    assert job.returncode == -number and contents() == before
