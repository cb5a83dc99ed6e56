"""Tuning for a range of shapes or a list, and what becomes of its selector."""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from programs import BUILD, ROOT, run, run_json
from test_report import Report

DATA = ROOT / "tests/data/specs/range"
SPEC = DATA / "ramp.json"
RANGE = "rows=1..40,cols=1..1000"
TWO_VARIANTS = {"params": {"KIND": [0, 1]}, "defines": {"ALIGNED": 0}, "constraints": []}
DELAY_ON_POCL = "#ifdef __SPIR__\n#define DELAY 0\n#else\n#define DELAY 200000\n#endif\n"
SCHEMA = json.loads((ROOT / "schemas/selector.schema.json").read_text())


def tune(*options, spec=SPEC, store="store", **how):
    """The variants are so few that the search ends by itself, long before the limit."""
    return run_json(
        "cltuner", "tune", spec, "--records", store, "--time-limit", 40, *options, **how
    )


def edited_spec(source=("", ""), **changes):
    Path("ramp.cl").write_text((DATA / "ramp.cl").read_text().replace(*source, 1))
    Path("ramp.json").write_text(json.dumps(json.loads(SPEC.read_text()) | changes))
    return "ramp.json"


def selector_of(store):
    (path,) = Path(store).glob("selectors/*/*/*.json")
    return json.loads(path.read_text())


def records_of(store):
    files = sorted(Path(store).glob("records/*/*/*.json"))
    return [
        (record["shape"], record["params"]) for record in (json.loads(f.read_text()) for f in files)
    ]


def assert_only_the_selectors_records(store):
    named = [(variant["shape"], variant["params"]) for variant in selector_of(store)["variants"]]
    assert sorted(map(str, records_of(store))) == sorted(map(str, named))
    run("clrecords", "verify", store)


def chosen(store, shape):
    report = run_json("clrecords", "explain", store, "ramp", "--shape", shape)
    return report["records"][report["chosen"]]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory, driver_caches):
    folder = tmp_path_factory.mktemp("range")
    env = {"POCL_CACHE_DIR": driver_caches / "shared", "CLTUNER_OCLGRIND": ""}
    options = ("--shape", RANGE, "--max-binaries", 3, "--save-times", folder / "times.csv")
    return folder / "store", tune(*options, store=folder / "store", env=env)


@pytest.fixture
def store(tuned):
    return Path(shutil.copytree(tuned[0], "store"))


def test_a_range_gets_a_few_binaries_and_a_selector(tuned):
    store, summary = tuned
    coverage = summary["coverage"]
    assert 2 <= coverage["binaries"] == len(list(store.rglob("*.clbin"))) <= 3
    assert coverage["unserved"] == 0 and coverage["held_out"]["shapes"] >= 20
    assert 0 < coverage["held_out"]["worst"] <= coverage["held_out"]["geomean"] <= 1
    assert coverage["held_out"]["geomean"] > 0.5  # one KIND for all would give under 0.3
    jsonschema.validate(selector_of(store), SCHEMA)
    assert_only_the_selectors_records(store)
    times = list(csv.DictReader((store.parent / "times.csv").open()))
    assert (
        list(times[0]) == ["rows", "cols", "KIND", "FAST", "time_ns"]
        and len(times) == summary["timings"]
    )


def test_an_application_embeds_it_and_runs_unseen_shapes_without_compiling(store):
    export = ("--format", "c", "--symbol", "ramp", "--shape", "rows=5,cols=77")
    run("clrecords", "export", store, *export, "--out", "records.c")
    sanitized = b"__asan_init" in (BUILD / "lib/libclrecords.so").read_bytes()
    compiler = ["clang", "-fsanitize=address,undefined"] if sanitized else ["cc"]
    link = [f"-L{BUILD / 'lib'}", f"-Wl,-rpath,{BUILD / 'lib'}", "-lclrecords", "-lOpenCL"]
    sources = [DATA / "application.c", "records.c"]
    subprocess.run([*compiler, f"-I{ROOT / 'include'}", *sources, "-o", "app", *link], check=True)
    shutil.rmtree(store)
    # The last two lie outside the range.
    shapes = [
        (1, 1),
        (37, 3),
        (23, 12),
        (39, 19),
        (3, 61),
        (31, 644),
        (40, 999),
        (90, 7),
        (2, 3001),
    ]
    words = [str(size) for shape in shapes for size in shape]
    env = {"ASAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run(["./app", *words], capture_output=True, text=True, env=os.environ | env)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == [str(int(cols > 32)) for _, cols in shapes]


def test_explain_run_and_the_report_show_the_selector(store):
    record = chosen(store, "cols=501")
    assert record["params"]["KIND"] == 1 and record["selector"]["predicted_ns"] > 0
    text = run("clrecords", "explain", store, "ramp", "--shape", "cols=501").stdout
    assert f"proposed by the selector for {RANGE}" in text
    result = run_json("clrecords", "run", store, "ramp", "--shape", "cols=501", "--no-compile")
    assert result["correct"] and f"the choice of the selector for {RANGE}" in result["reason"]
    run("clrecords", "run", store, "ramp", "--shape", "cols=501", "--exact-shape", code=3)
    run("clrecords", "report", store, "--out", "report.html")
    (shown,) = Report().data["ranges"]
    assert shown["text"] == RANGE and len(shown["points"]) == len(selector_of(store)["held_out"])


def test_a_damaged_selector_leaves_the_nearest_record_and_can_be_pruned(store):
    (path,) = store.glob("selectors/*/*/*.json")
    path.write_text(path.read_text().replace('"compute_units": ', '"compute_units": 1'))
    assert "selector" not in chosen(store, "cols=501")
    assert path.name in run("clrecords", "verify", store, code=1).stdout
    run("clrecords", "export", store, "--format", "c", "--out", "records.c", code=1)
    run("clrecords", "prune", store, "--damaged")
    assert not path.exists() and records_of(store)


def test_rebuild_restores_the_binaries_that_the_selector_chooses(store):
    before = selector_of(store)
    shutil.rmtree(store / "binaries")
    run("clrecords", "rebuild", store)
    run("clrecords", "prune", store)
    assert selector_of(store) == before
    assert_only_the_selectors_records(store)
    record = chosen(store, "cols=501")
    assert "selector" in record and record["origin"] == "native binary"


@pytest.mark.heavy
def test_the_same_command_resumes_and_a_merge_keeps_the_better_selector_whole(tuned, store):
    summary = tune("--shape", RANGE, "--max-binaries", 1)
    assert summary["resumed"] > 0 and summary["coverage"]["binaries"] == 1
    assert summary["coverage"]["unserved"] == 0  # that one needs no alignment
    assert_only_the_selectors_records(store)
    assert len(list(store.rglob("*.clbin"))) == 1
    for out, inputs in ("ab", (store, tuned[0])), ("ba", (tuned[0], store)):
        run("clrecords", "merge", out, inputs[0])
        run("clrecords", "merge", out, inputs[1])
        assert selector_of(out) == selector_of(tuned[0])
        assert_only_the_selectors_records(out)


@pytest.mark.heavy
def test_a_merge_does_not_bring_back_a_faster_selector_that_was_found_wrong():
    wrong = ("+ col;", "+ col + (KIND == 1 && rows == 3 && cols == 777);")
    spec = edited_spec(wrong, **TWO_VARIANTS)
    options = ("--shape", "rows=1..4,cols=1..999")
    assert tune(*options, spec=spec)["coverage"]["binaries"] == 2
    shutil.copytree("store", "old")
    run("clrecords", "run", "store", "ramp", "--shape", "rows=3,cols=777", code=1)
    assert tune(*options, spec=spec)["coverage"]["binaries"] == 1
    mended = selector_of("store")
    for out, *inputs in ("a", "old", "store"), ("b", "store", "old"), ("store", "old"):
        run("clrecords", "merge", out, *inputs)
        assert selector_of(out) == mended
        assert_only_the_selectors_records(out)


def test_a_selector_keeps_a_record_that_wins_again_and_warns_of_one_that_is_replaced(store):
    shape = next(shape for shape, params in records_of(store) if params["KIND"] == 0)
    options = ("--records", store, "--shape", "rows={rows},cols={cols}".format(**shape))
    slower = (*options, "--params", "KIND=1,FAST=0")
    assert "selector" not in run("cltuner", "build", SPEC, *slower).stderr
    files = store.glob("records/*/*/*.json")
    assert all("range" in json.loads(file.read_text())["notes"] for file in files)
    done = run("cltuner", "build", edited_spec(("200000", "200001")), *slower)
    assert f"replaces a record of the selector for {RANGE}" in done.stderr


def test_a_run_that_is_too_short_leaves_the_better_selector(store):
    before = selector_of(store)
    options = ("--shape", RANGE, "--max-binaries", 3, "--time-limit", 0.001)
    done = run("cltuner", "tune", SPEC, "--records", store, "--json", *options)
    assert "an earlier run is faster" in done.stderr and selector_of(store) == before
    assert json.loads(done.stdout)["coverage"] == before["coverage"]
    assert_only_the_selectors_records(store)


@pytest.mark.heavy
def test_listed_shapes_that_each_need_a_binary_get_one_and_no_more():
    spec = edited_spec(params={"KIND": [1]}, defines={"ALIGNED": 0, "COLS": "cols"}, constraints=[])
    Path("sizes.csv").write_text("cols\n5\n70\n900\n")
    assert tune("--shapes", "sizes.csv", spec=spec)["coverage"]["binaries"] == 3
    done = run("cltuner", "tune", spec, "--shape", "cols=1..500", "--time-limit", 40)
    assert "no binary serves" in done.stderr


def test_prune_removes_what_an_interrupted_run_leaves(store):
    (path,) = store.glob("selectors/*/*/*.json")
    kept = records_of(store)
    run("clrecords", "prune", store)
    assert records_of(store) == kept and path.exists()
    for record in store.glob("records/*/*/*.json"):
        record.unlink()
    assert "is missing" in run("clrecords", "verify", store, code=1).stdout
    run("clrecords", "prune", store)
    assert not path.exists()


def one_binary_spec(source=("", "")):
    """KIND is an argument here, so its two variants share a binary."""
    args = [*json.loads(SPEC.read_text())["args"], {"name": "kind", "type": "int", "value": "KIND"}]
    spec = edited_spec(source, args=args, **TWO_VARIANTS)
    source = Path("ramp.cl").read_text().replace("int cols)", "int cols, int kind)")
    Path("ramp.cl").write_text(source.replace("KIND", "kind"))
    return spec


@pytest.mark.heavy
@pytest.mark.oclgrind
def test_a_variant_that_shares_its_binary_is_audited_too():
    # Oclgrind would take minutes over the delays.
    spec = one_binary_spec(("? 0 : 200000", "? 0 : DELAY"))
    Path("ramp.cl").write_text(DELAY_ON_POCL + Path("ramp.cl").read_text())
    tune("--shape", "rows=1..4,cols=1..256", spec=spec, env={"CLTUNER_OCLGRIND": "oclgrind"})
    files = Path("store").glob("records/*/*/*.json")
    checks = sorted(json.loads(file.read_text())["checks"] for file in files)
    assert checks == [["new_inputs", "relaunch", "poison", "shapes", "oclgrind"]] * 2


def test_a_binary_that_is_wrong_only_at_the_end_of_the_range_is_never_chosen():
    wrong = ("+ col;", "+ col + (KIND == 1 && cols == 999);")
    spec = edited_spec(wrong, **TWO_VARIANTS)
    options = ("--shape", "rows=1..40,cols=1..999", "--time-limit", 40)
    done = run("cltuner", "tune", spec, "--records", "store", *options)
    assert "kept      1 binary" in done.stdout
    assert [params for _, params in records_of("store")] == [{"KIND": 0}]


@pytest.mark.heavy
def test_a_list_is_served_by_weight_with_data_that_follows_the_shape():
    np.save("src.npy", np.arange(100, dtype=np.int32))
    args = json.loads(SPEC.read_text())["args"]
    args[0]["expect"] = "i % 100 + i % cols"
    args[1]["fill"] = {"file": "src.npy"}
    spec = edited_spec(args=args, **TWO_VARIANTS, reference=None)
    refusal = run("cltuner", "tune", spec, "--shape", RANGE, code=2).stderr
    assert "src.npy ties 'src' to one size" in refusal and '"repeat": true' in refusal
    args[1]["fill"]["repeat"] = True
    spec = edited_spec(args=args, **TWO_VARIANTS, reference=None)
    for weights, kind in (("9,5", "1"), 0), (("1", "9,5"), 1):
        rows = "\ufefflayer;rows;cols;weight\r\nnarrow;3;9;{}\r\nwide;3;1.001;{}\r\n"
        Path("layers.csv").write_text(rows.format(*weights))
        summary = tune(
            "--shapes", "layers.csv", "--max-binaries", 1, spec=spec, store=f"store{kind}"
        )
        assert summary["range"] == {"rows": 3, "cols": {"from": 9, "to": 1001}}
        assert summary["best"]["params"] == {"KIND": kind}
    assert tune("--shapes", "layers.csv", spec=spec)["coverage"]["listed"]["shapes"] == 2
    for cols, kind in (9, 0), (1001, 1):
        result = run_json("clrecords", "run", "store", "ramp", "--shape", f"rows=3,cols={cols}")
        assert result["correct"] and result["params"] == {"KIND": kind}


@pytest.mark.heavy
def test_a_spec_without_a_reference_is_tuned_for_a_range():
    summary = tune("--shape", "cols=1..200", spec=edited_spec(reference=None, **TWO_VARIANTS))
    assert summary["coverage"]["binaries"] == 2
    assert summary["best"]["checked_against"] == "each_other"


def test_a_store_of_one_shape_builds_new_defines_and_says_so():
    run(
        "cltuner",
        "build",
        SPEC,
        "--records",
        "store",
        "--shape",
        "cols=64",
        "--params",
        "KIND=1,FAST=1",
    )
    ragged = ("store", "ramp", "--shape", "cols=63")
    assert "ALIGNED 1" in run("clrecords", "run", *ragged, "--no-compile", code=3).stderr
    result = run_json("clrecords", "run", *ragged, "--cache", "cache")
    assert result["correct"] and result["loaded_from"] == "source"
    assert "with new defines" in result["reason"] and chosen("store", "cols=63")["new_defines"]
    again = run_json("clrecords", "run", *ragged, "--cache", "cache", "--no-compile")
    assert again["correct"] and again["loaded_from"] == "binary"


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--shape", "cols=512..64"], "cols=512..64 is backwards"),
        (["--shape", "cols=64.."], "cols=64..: a range takes two whole numbers"),
        (["--shape", "cols=1.5..9"], "cols=1.5..9: a range takes two whole numbers"),
        (["--shape", "cols=1...9"], "cols=1...9: a range takes two whole numbers"),
        (["--shape", "colz=1..9"], 'no shape variable "colz"; did you mean "cols"'),
        (["--shape", "cols=-9..0"], "the spec allows no shape of rows=8,cols=-9..0"),
        (
            ["--shape", "cols=1..99999999999"],
            "too large for the device at rows=8,cols=99999999999: 'dst'",
        ),
        (["--shapes", "missing.csv"], "missing.csv"),
        (["--max-binaries", "4"], "--max-binaries needs a range"),
    ],
)
def test_a_bad_range_is_refused_by_name_before_anything_is_built(options, says):
    assert says in run("cltuner", "tune", SPEC, "--records", "store", *options, code=2).stderr
    assert not list(Path().glob("store/*/*/*"))
