"""What release 1.0 wrote still opens and runs: see tests/compat/release1/README.md."""

import csv
import io
import json
import shutil
from collections import Counter
from pathlib import Path

import jsonschema
import pytest
from programs import OCLGRIND, ROOT, run, run_json
from replay_driver import replay

RELEASE = ROOT / "tests" / "compat" / "release1"
SPEC = RELEASE / "spec" / "energy.json"
GPU = replay(RELEASE / "machine.json")
SHAPES = ["--shape", "n=100", "--shape", "n=200"]
KERNELS = {100: ["gather"], 200: ["square", "gather"]}


@pytest.fixture
def store():
    return shutil.copytree(RELEASE / "store", Path("store"))


def assert_still_there(old, new, path="hw"):
    """A later release may add keys, but keeps each old one with its value."""
    if not isinstance(old, dict):
        assert new == old, path
        return
    for key, value in old.items():
        assert key in new, f"{path}.{key}"
        assert_still_there(value, new[key], f"{path}.{key}")


def test_the_store_is_whole(store):
    verdict = run_json("clrecords", "verify", store)
    assert verdict["problems"] == []
    assert [verdict[key] for key in ("records", "blobs", "journals", "trials")] == [4, 1, 2, 18]
    records = run_json("clrecords", "list", store)
    assert {(r["device"]["model"]["name"], r["shape"]["n"]) for r in records} == {
        (name, n) for name in ("Oclgrind Simulator", "gfx803") for n in KERNELS
    }
    assert all(Path(record["binary"]).is_file() for record in records)


def test_its_trials_export_and_merge(store):
    table = run("clrecords", "export", store, "--format", "csv").stdout
    outcomes = Counter(row["status"] for row in csv.DictReader(io.StringIO(table)))
    assert outcomes == {"ok": 11, "rejected": 6, "build_failed": 1}
    run("clrecords", "merge", "merged", store)
    assert run("clrecords", "export", "merged", "--format", "csv").stdout == table
    run("clrecords", "report", store, "--out", "report.html")
    assert "does not build" in Path("report.html").read_text()


def test_pruning_finds_all_of_it_needed(store):
    files = sorted(store.rglob("*"))
    run("clrecords", "prune", store)
    assert sorted(store.rglob("*")) == files


@pytest.mark.parametrize(("tuned", "n"), [(100, 100), (200, 200), (200, 333)])
@pytest.mark.oclgrind
def test_records_give_the_right_result(store, tuned, n):
    ran = run_json("clrecords", "run", store, "energy", "--shape", f"n={n}", env=OCLGRIND)
    assert ran["correct"] is True
    assert [step["kernel"] for step in ran["steps"]] == KERNELS[tuned]


@pytest.mark.parametrize("n", KERNELS)
def test_binaries_are_found_by_their_keys(store, n):
    words = ["run", store, "energy", "--shape", f"n={n}", "--native-only", "--exact-shape"]
    assert run_json("clrecords", *words, env=GPU)["loaded_from"] == "binary"


def test_a_search_resumes_from_the_old_trials(store):
    """This pins how the keys of operations, shapes, models, drivers and binaries are derived."""
    tuned = run_json("cltuner", "tune", SPEC, "--records", store, *SHAPES, env=GPU)
    assert (tuned["resumed"], tuned["tried"], tuned["builds"]) == (9, 0, 0)
    assert run_json("clrecords", "verify", store)["records"] == 4


@pytest.mark.oclgrind
def test_the_spec_tunes_from_nothing():
    tuned = run_json("cltuner", "tune", SPEC, "--strategy", "exhaustive", env=OCLGRIND)
    counts = {outcome: count for outcome, count in tuned["variants"].items() if count}
    assert counts == {"ok": 3, "rejected": 2, "build_failed": 1}


def test_hw_json_is_still_read_and_written():
    space = run_json("cltuner", "space", SPEC, "--hw", RELEASE / "hw.json")
    assert (space["total"], space["valid"]) == (6, 4)
    old = json.loads((RELEASE / "hw.json").read_text())
    # Release 1's lane width made TVM generate wrong code. It is now only for the search.
    unsafe = old["tvm"]["target"]
    old["tvm"] |= {"target": unsafe | {"thread_warp_size": 1}, "search_target": unsafe}
    assert_still_there(old, json.loads(run("clprobe", env=GPU).stdout))


@pytest.mark.parametrize(("schema", "file"), [("hw", RELEASE / "hw.json"), ("spec", SPEC)])
def test_the_schemas_still_accept_them(schema, file):
    rules = json.loads((ROOT / "schemas" / f"{schema}.schema.json").read_text())
    jsonschema.validate(json.loads(file.read_text()), rules)
