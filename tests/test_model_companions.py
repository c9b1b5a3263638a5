"""Debug databases, source models and Vela's CSV files: finding them, checking them, and names."""

import csv
import io
import re
import shutil

import pytest
from compilations import AWKWARD_NAMES, NETWORKS, Network, compiled
from inspected import inspect, layers, names
from support import codes, npuprof, refusal

CORES = {"regor": ["ethos-u55-128"], "legacy": ["ethos-u55-32", "--debug-force-legacy-core"]}
SUMMARY = "tiny_summary_Ethos_U55_High_End_Embedded.csv"


def copy_of(build, tmp_path):
    return shutil.copytree(build.directory, tmp_path / "build")


@pytest.fixture(params=CORES)
def folder(request, tmp_path):
    return copy_of(compiled("tiny", *CORES[request.param]), tmp_path)


def opened(folder, *flags):
    return inspect("tiny_vela.tflite", *flags, cwd=folder)


def refused(folder, *flags):
    return refusal("inspect", "tiny_vela.tflite", *flags, cwd=folder)


def tiny_layers(model):
    """The legacy core, alone in recording its version, leaves the pool on the CPU."""
    return ["conv", "depthwise", "add", *([] if model["vela"]["version"] else ["pool"]), "dense"]


def skipped(folder):
    (message,) = (f["message"] for f in opened(folder)["findings"] if f["code"] == "file-skipped")
    return message


def test_files_beside_the_model_are_found_and_listed(folder):
    model = opened(folder)
    assert names(model) == tiny_layers(model)
    assert {"tiny_debug.xml", "tiny.tflite", SUMMARY} <= set(model["files_used"])
    assert all(layer["estimate_cycles"] > 0 for layer in layers(model))
    settings = [model["vela"][key] for key in ("memory_mode", "clock_hz", "sram_bytes_per_second")]
    assert settings == ["Shared_Sram", 500e6, 8 * 500e6]
    table = npuprof("inspect", "tiny_vela.tflite", cwd=folder).stdout
    assert table.partition("Files used")[2].split() == model["files_used"]


def test_velas_default_layout_has_the_source_one_folder_up(folder):
    (folder / "tiny.tflite").rename(folder.parent / "tiny.tflite")
    assert "../tiny.tflite" in opened(folder)["files_used"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_paths_as_vela_writes_them_on_windows(folder, encoding):
    expected = opened(folder)
    database = folder / "tiny_debug.xml"
    text = database.read_text()
    ampersand = "&amp;" if 'optimised="' in text else "&"  # Regor escapes nothing.
    directory = f"C:\\Users\\Müller\\R{ampersand}D\\"
    text, changed = re.subn(
        r'((?:source|optimised)=")(?:\./)?', lambda start: start[1] + directory, text
    )
    assert changed
    database.write_text(text, encoding, newline="\r\n")
    assert opened(folder) == expected


def test_the_source_tells_what_the_legacy_core_left_on_the_cpu(tmp_path):
    net = Network("tail")
    x = net.conv("conv", net.normalise("normalise", net.input(1, 4, 4, 8)), 8)
    net.fully_connected("dense", net.reshape("flat", x, 1, 128), 4)
    folder = copy_of(compiled(net, *CORES["legacy"]), tmp_path)

    def fates():
        idle = inspect(folder / "tail_vela.tflite")["without_layer"]
        return [(item["source_op"], item["fate"]) for item in idle]

    assert fates() == [(0, "cpu"), (2, "removed")]
    (folder / "tail.tflite").unlink()
    assert fates() == [(0, "removed-or-cpu"), (2, "removed-or-cpu")]


def test_a_renamed_model_finds_its_database_by_content(folder):
    shutil.copy(compiled("mixed").debug_db, folder)
    model = inspect((folder / "tiny_vela.tflite").rename(folder / "firmware_model.bin"))
    assert (names(model), codes(model)) == (tiny_layers(model), set())


def test_a_model_alone_says_why_it_has_no_layers(folder, tmp_path):
    alone = shutil.copy(folder / "tiny_vela.tflite", tmp_path)
    stream = inspect(alone)["streams"][0]
    assert stream["layers"] == []
    assert "no debug database" in stream["operations"][-1]["no_source"]
    model = inspect(alone, "-d", folder, "-s", folder / "tiny.tflite")
    assert names(model) == tiny_layers(model)


def test_offsets_as_vela_wrote_them_before_3_12(tmp_path):
    folder = copy_of(compiled("tiny", *CORES["legacy"]), tmp_path)
    expected = opened(folder)["streams"]
    database = folder / "tiny_debug.xml"
    text = database.read_text().replace("ext_key", "unknown")
    before, queue, after = re.split(r"(name=.queue.*?\]\]>)", text, flags=re.S)
    queue = re.sub(r"^\d+", lambda offset: str(int(offset[0]) + 4), queue, flags=re.M)
    database.write_text(before + queue + after)
    assert opened(folder)["streams"] == expected


@pytest.mark.parametrize(
    "other", [("mixed", "ethos-u55-128"), ("tiny", "ethos-u55-256"), ("tiny", "ethos-u85-256")]
)
def test_a_database_from_another_compilation(folder, other):
    database = compiled(*other).debug_db
    assert f"{database}: this database is from another compilation" in refused(
        folder, "-d", database
    )
    shutil.copy(database, folder / "tiny_debug.xml")
    assert skipped(folder).startswith("tiny_debug.xml was not used: this database is from another")
    assert names(opened(folder)) == []


def test_shapes_tell_databases_apart_whose_offsets_agree():
    builds = []
    for side in (10, 12):
        net = Network("one")
        net.conv("conv", net.input(1, side, side, 8), 16, kernel=3)
        builds.append(compiled(net))
    message = refusal("inspect", builds[0].model, "--debug-db", builds[1].debug_db)
    assert "makes 12x12x16, 2,304 values, but the model's conv there makes 1,600" in message


@pytest.mark.parametrize(
    "cause, damage",
    [
        ("truncated", lambda text: text[: len(text) // 2]),
        ("Git LFS pointer", lambda text: "version https://git-lfs.github.com/spec/v1\n"),
        ("not a debug database", lambda text: "<html></html>"),
        ("no 'queue' table", lambda text: text.replace("queue", "other")),
    ],
)
def test_a_damaged_database(folder, cause, damage):
    database = folder / "tiny_debug.xml"
    database.write_text(damage(database.read_text()))
    assert re.match(f"npuprof: tiny_debug.xml: .*{cause}", refused(folder, "-d", database.name))
    assert cause in skipped(folder)


def test_a_wrong_source_model(folder):
    other = compiled("mixed").source
    assert f"{other}: this is not the source of" in refused(folder, "-s", other)
    assert "not a source model" in refused(folder, "-s", "tiny_debug.xml")
    assert "compiled" in refused(folder, "-s", "tiny_vela.tflite")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(folder, encoding):
    expected = opened(folder)
    for path in [*folder.glob("*.xml"), *folder.glob("*.csv")]:
        path.write_text(path.read_text(), encoding, newline="\r\n")
    assert opened(folder) == expected


def test_csv_files_saved_by_a_spreadsheet_with_decimal_commas(folder):
    expected = opened(folder)
    for path in folder.glob("*.csv"):
        rows = list(csv.reader(io.StringIO(path.read_text())))
        cells = [[re.sub(r"^(\d+)\.", r"\1,", cell) for cell in row] for row in rows]
        path.write_text("".join(";".join(row) + "\r\n" for row in cells))
    assert opened(folder) == expected


@pytest.mark.parametrize(
    "column, value, cause",
    [
        ("accelerator_configuration", "Ethos_U65_256", "it is for Ethos_U65_256"),
        ("core_clock", "#REF!", "#REF!"),
    ],
)
def test_a_summary_that_does_not_fit(folder, column, value, cause):
    (row,) = csv.DictReader(io.StringIO((folder / SUMMARY).read_text()))
    row[column] = value
    (folder / SUMMARY).write_text(f"{','.join(row)}\n{','.join(row.values())}\n")
    assert any(cause in finding["message"] for finding in opened(folder)["findings"])
    assert opened(folder)["vela"]["clock_hz"] is None


def test_the_legacy_cores_estimates_come_from_its_per_layer_file(tmp_path):
    folder = copy_of(compiled("tiny", *CORES["legacy"]), tmp_path)
    per_layer = folder / "tiny_per-layer.csv"
    rows = [
        row for row in csv.DictReader(io.StringIO(per_layer.read_text())) if row["Name"] != "Name"
    ]
    estimates = [layer["estimate_cycles"] for layer in layers(opened(folder))]
    assert estimates == pytest.approx([float(row["Op Cycles"]) for row in rows])
    per_layer.write_text("\n".join(per_layer.read_text().splitlines()[:-1]))
    assert "it has 3 operators, but the database has 4" in skipped(folder)
    assert {layer["estimate_cycles"] for layer in layers(opened(folder))} == {None}


def test_names_that_break_the_databases_quoting(tmp_path):
    build = compiled(NETWORKS["awkward_names"]())
    assert names(inspect(build.model)) == list(AWKWARD_NAMES)
    alone = [shutil.copy(path, tmp_path) for path in (build.model, build.debug_db)]
    assert names(inspect(alone[0]))[1] == AWKWARD_NAMES[1]


def test_fused_names_are_short_in_tables_and_whole_in_json():
    net = Network("keras")
    x = net.input(1, 8, 8, 8)
    whole = [
        f"model/relu_{n}/Relu6;model/bn_{n}/FusedBatchNormV3;model/conv_3/Conv2D;"
        f"model/conv_{n}/BiasAdd"
        for n in range(4)
    ]
    for name in whole:
        x = net.conv(name, x, 8)
    model = inspect(compiled(net).model)
    assert names(model) == whole
    assert [layer["short_name"] for layer in layers(model)] == [f"conv_{n}" for n in range(4)]
    assert "Relu6;" not in npuprof("inspect", compiled(net).model).stdout.partition("Memory")[2]
