"""Files left from another compilation give no estimate, system or memory mode."""

import os
import random
import shutil

import pytest
from compilations import NETWORKS, Network, compiled
from inspected import inspect, layers, names
from support import CORPUS, codes, needs_corpus, report

SLOW = "--system-config=Ethos_U55_Deep_Embedded"
CORES = {"regor": [], "legacy": ["--debug-force-legacy-core"]}
NOW = 1_800_000_000.25


def dense(*options, seed=0):
    """Every system gives this network the same commands."""
    net = Network("dense", seed)
    net.fully_connected("second", net.fully_connected("first", net.input(1, 512), 256), 64)
    return compiled(net, "ethos-u55-128", *options)


def write(folder, build, when, database=True):
    """What that run of Vela leaves in the folder."""
    patterns = ["dense.tflite", "*_vela.tflite", "*_summary_*"]
    for pattern in patterns + ["*_debug.xml", "*_per-layer.csv"] * database:
        (source,) = build.directory.glob(pattern)
        when += 0.002
        os.utime(shutil.copy(source, folder), (when, when))


def figures(model):
    """All that is shown of Vela's assumptions."""
    vela = model["vela"]
    estimates = {layer["estimate_cycles"] for layer in layers(model)}
    return vela["system_config"], vela["memory_mode"], model["estimate_cycles"], estimates


NOTHING = (None, None, None, {None})


@pytest.fixture(params=CORES)
def builds(request):
    return dense(*CORES[request.param]), dense(*CORES[request.param], SLOW)


@pytest.mark.parametrize("database", [True, False])
def test_the_last_compilation_is_found_by_its_time(builds, database, tmp_path):
    earlier, last = builds
    write(tmp_path, earlier, NOW - 0.7)
    write(tmp_path, last, NOW, database)
    model, right = inspect(tmp_path / last.model.name), figures(inspect(last.model))
    assert right != figures(inspect(earlier.model))
    assert figures(model) == (right if database else (*right[:3], {None}))
    assert codes(model) == (set() if database else {"file-skipped"})
    assert names(model) == ["first", "second"]


@pytest.mark.parametrize("pace", [0, 0.0001, 0.05, 1, 30])
@pytest.mark.parametrize("database", [True, False])
def test_a_copy_that_loses_the_times_gives_nothing(builds, database, pace, tmp_path):
    write(tmp_path, builds[0], NOW)
    write(tmp_path, builds[1], NOW, database)
    paths = sorted(tmp_path.iterdir())
    for seed in range(6):
        random.Random(seed).shuffle(paths)
        for place, path in enumerate(paths):
            os.utime(path, (NOW, NOW + place * pace))
        model = inspect(tmp_path / "dense_vela.tflite")
        assert figures(model) == NOTHING and codes(model) == {"file-skipped"}
        assert names(model) == ["first", "second"]


def test_a_database_of_another_memory_mode_gives_no_estimate(tmp_path):
    last = dense("--memory-mode=Sram_Only")
    write(tmp_path, dense(), NOW - 60)
    write(tmp_path, last, NOW, database=False)
    for flags in ([], ["--debug-db", tmp_path / "dense_debug.xml"]):
        found = figures(inspect(tmp_path / last.model.name, *flags))
        assert found == (*figures(inspect(last.model))[:3], {None})


def test_content_sets_aside_the_files_of_another_model(tmp_path):
    write(tmp_path, dense(), NOW)
    (summary,) = compiled(NETWORKS["tiny"](), "ethos-u55-128", SLOW).directory.glob("*_summary_*")
    shutil.copy(summary, tmp_path / summary.name.replace("tiny", "dense"))
    model = inspect(tmp_path / "dense_vela.tflite")
    assert figures(model) == figures(inspect(dense().model)) and not codes(model)

    shutil.copy(dense(seed=1).model, tmp_path)  # Trained again: the weights compress otherwise.
    assert figures(inspect(tmp_path / "dense_vela.tflite")) == NOTHING


@needs_corpus
def test_a_real_folder_that_was_compiled_into_twice():
    cases = CORPUS.parent / "cases" / "stale"
    stale, fresh = (
        report(cases / "ad01.log", "-m", cases / folder / "ad01_vela.tflite")
        for folder in ("output", "fresh")
    )
    assert fresh["per_inference"]["estimate_cycles"] == 402_368
    assert stale["per_inference"]["estimate_cycles"] in (None, 402_368) and "file-skipped" in codes(
        stale
    )


@needs_corpus
@pytest.mark.parametrize("network", ["resnet8__u55-128__v{}", "vww__u55-128__v{}-size"])
def test_a_summary_falls_with_its_database(network, tmp_path):
    """These two releases of Vela use the same memory, so the summary alone fits either model."""
    earlier, last = (CORPUS / "compiled" / network.format(each) for each in ("5.1.0", "3.10.0"))
    (model,) = last.glob("*_vela.tflite")
    for path in [*earlier.iterdir(), model]:
        shutil.copyfile(path, tmp_path / path.name)
    assert figures(inspect(tmp_path / model.name))[:3] == NOTHING[:3]

    (summary,) = last.glob("*_summary_*")
    shutil.copyfile(summary, tmp_path / summary.name)
    assert figures(inspect(tmp_path / model.name))[:3] == figures(inspect(model))[:3]
