"""Both released programs write what the ordinary build writes, byte for byte."""

import shutil
from functools import partial

import pytest
from released import REAL, REAL_REPORT, native, outcome
from support import CORPUS, corpus_glob, needs_corpus

MODELS = [
    *corpus_glob("compiled/*/*_vela.*"),
    *corpus_glob("wild/**/*.tflite"),
    *corpus_glob("wild/**/*.pte"),
    *corpus_glob("wild/**/*.h"),
]


@pytest.fixture(params=["linux", "windows"])
def program(request):
    if request.param == "windows":
        return request.getfixturevalue("wine")
    return partial(outcome, request.getfixturevalue("linux_program"))


def assert_same(program, *arguments, status=0, **options):
    expected = native(*arguments, **options)
    assert status in (None, expected[0]), expected
    assert program(*arguments, **options) == expected


@pytest.mark.parametrize("log", corpus_glob("logs/*.log"))
def test_every_log(program, log):
    status = None if log.name.startswith("nopmu") else 0
    assert_same(program, "report", log.relative_to(CORPUS), "-f", "json", status=status, cwd=CORPUS)


@pytest.mark.parametrize("model", MODELS)
def test_every_compiled_model(program, model):
    name = f"{model.parent.name}/{model.name}"
    assert_same(program, "inspect", name, "-f", "json", cwd=model.parent.parent)


@needs_corpus
@pytest.mark.parametrize(
    "format", ["table", "json", "csv", "markdown", "html", "perfetto", "model-explorer"]
)
def test_the_real_trace_in_every_format(program, format, tmp_path):
    assert program(*REAL_REPORT, "-f", format, "-o", tmp_path / "file", cwd=REAL) == (0, b"", b"")
    assert (tmp_path / "file").read_bytes() == native(*REAL_REPORT, "-f", format, cwd=REAL)[1]


@needs_corpus
def test_a_diff(program):
    logs = "mlek2603_u55_rnnoise_bwcap200.log", "mlek2603_u55_rnnoise_bwcap25.log"
    assert_same(program, "diff", *logs, "-f", "json", cwd=CORPUS / "logs")


def test_the_sample(program):
    assert_same(program, "report", "--sample", cwd="/")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_as_powershell_saves_it_with_counts_beyond_32_bits(program, encoding):
    log = "\x1aµ\r\nProfile for Inference:\r\nNPU TOTAL: 9876543210123 cycles\r\n".encode(encoding)
    assert_same(program, "report", "-", "-f", "json", input=log)
    assert b"9876543210123" in program("report", "-", "-f", "json", input=log)[1]


@needs_corpus
def test_file_names_in_any_script(program, tmp_path):
    folder = "модель 模型 😀"
    shutil.copytree(REAL, tmp_path / folder)
    shutil.copy(REAL / "run-clean.csv", tmp_path / "μέτρηση.csv")
    command = "report", "μέτρηση.csv", "--model", f"{folder}/{REAL_REPORT[-1]}", "-f", "json"

    assert program(*command, "-o", "결과.json", cwd=tmp_path) == (0, b"", b"")
    assert (tmp_path / "결과.json").read_bytes() == native(*command, cwd=tmp_path)[1]
    assert_same(program, "report", "なし.log", status=2, cwd=tmp_path)
