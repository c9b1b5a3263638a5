"""A full disk or a closed pipe is an error, and leaves an earlier output file whole."""

import os
import resource
import subprocess

import pytest
from compilations import compiled
from support import built, refusal

from board import run_board

REPORT_FORMATS = ["table", "json", "csv", "markdown", "html", "perfetto", "model-explorer"]
WRITERS = [
    *(f"report run.log --model MODEL --format {name}" for name in REPORT_FORMATS),
    *(f"diff run.log run.log --format {name}" for name in ("table", "json", "html")),
    "inspect MODEL",
    "inspect MODEL --format json",
    "events u55",
]
EARLIER = "An earlier file.\n" * 100


@pytest.fixture(scope="module")
def capture():
    return run_board(compiled("tiny").model, "sampled", inferences=4).console


@pytest.fixture
def npuprof(capture, tmp_path):
    (tmp_path / "run.log").write_text(capture)

    def run(line, **options):
        words = [compiled("tiny").model if word == "MODEL" else word for word in line.split()]
        command = [built("npuprof"), *words]
        result = subprocess.run(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, **options)
        return result.returncode, result.stderr

    return run


def room_for(size):
    """Writes past that size fail, as on a disk that fills up."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("line", [*WRITERS, "--help", "diff --help", "record run.log"])
def test_standard_output_that_takes_nothing_is_an_error(line, npuprof):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed_pipe, open("/dev/full", "wb") as full_disk:
        for file, cause in ((closed_pipe, "Broken pipe"), (full_disk, "No space left")):
            status, message = npuprof(line, stdout=file)
            assert status == 2 and cause in message, message


@pytest.mark.parametrize(
    "line",
    [*(f"{line} -o" for line in WRITERS), "report run.log --model MODEL --fit-vela-config"],
)
def test_a_disk_that_fills_up_leaves_the_earlier_file(line, npuprof, tmp_path):
    file = tmp_path / "out.ini"
    assert npuprof(f"{line} out.ini", stdout=subprocess.DEVNULL) == (0, "")
    size = file.stat().st_size
    file.write_text(EARLIER)
    for room in (0, size - 1):
        status, message = npuprof(
            f"{line} out.ini", stdout=subprocess.DEVNULL, preexec_fn=room_for(room)
        )
        assert status == 2 and "out.ini: File too large" in message, message
        assert file.read_text() == EARLIER
        assert sorted(os.listdir(tmp_path)) == ["out.ini", "run.log"]


def test_bad_input_leaves_the_earlier_file(tmp_path):
    (tmp_path / "out.json").write_text(EARLIER)
    refusal("report", "-", "-o", tmp_path / "out.json", input="No report here.\n")
    assert (tmp_path / "out.json").read_text() == EARLIER


def test_a_recording_keeps_what_fitted(capture, npuprof, tmp_path):
    status, message = npuprof("record - -o out.log", input=capture, preexec_fn=room_for(500))
    assert status == 2 and "File too large" in message, message
    assert (tmp_path / "out.log").read_text() == capture[:500]
