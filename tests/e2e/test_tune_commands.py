"""The commands beside `tune` that use a device: build, compare, run and rebuild."""

import json
import shutil
from pathlib import Path

import pytest
from programs import ROOT, run
from stores import flip, only, records
from tuning import (
    KERNEL,
    TAG,
    arguments,
    binaries,
    logged,
    shimmed,
    tune,
    winner,
    write_spec,
)

BLIND = arguments(expect=False, tag={"value": TAG})
PLAIN = {"source": "plain.cl"}
RUN = ["clrecords", "run", "store", "twice"]


def ask(program, *args, **how):
    return json.loads(shimmed(program, *args, "--json", **how).stdout)


def build(spec, *options, **how):
    return ask("cltuner", "build", spec, "--records", "store", *options, **how)


def run_record(*options, **how):
    return ask("clrecords", "run", "store", "twice", *options, **how)


def test_build_makes_one_variant_once_for_all_shapes():
    spec = write_spec(range(4), own_builds=True)
    options = ["--params", "V=2", "--shape", "n=64", "--shape", "n=128"]
    made = build(spec, *options)
    assert (winner(made), made["builds"], logged("build")) == (2, 1, [2])
    assert sorted(record["shape"]["n"] for record in records("store")) == [64, 128]
    assert build(spec, *options)["builds"] == 0
    assert winner(build(spec, "--params", "V=3")) == 2, "a slower variant displaces no record"
    assert winner(build(spec, "--params", "V=1")) == 1
    assert len(binaries()) == 2
    run("clrecords", "verify", "store")


@pytest.mark.parametrize(
    ("changes", "params", "code", "words"),
    [
        ({}, "W=1", 2, "W"),
        ({"constraints": ["V < 1"]}, "V=1", 2, "V < 1"),
        ({"local": [7]}, "V=0", 2, "7"),
        ({"args": arguments()[:3]}, "V=0", 2, "'tag' is missing"),
        ({"body": "value++;"}, "V=0", 3, "dst[0] is 3.0, expected 2.0"),
        ({"body": "nonsense;"}, "V=0", 3, "nonsense"),
        ({"body": "#error the spec does not match the kernel"}, "V=0", 3, "build_failed"),
    ],
)
def test_build_refuses_what_does_not_work(changes, params, code, words):
    done = shimmed("cltuner", "build", write_spec([0, 1], **changes), "--params", params, code=code)
    assert words in done.stderr and records("tuning-records") == []


def test_one_bad_spec_in_a_folder_stops_no_other():
    Path("specs").mkdir()
    write_spec([0], folder="specs/a", name="good")
    write_spec([1], folder="specs/b", name="crashes", own_builds=True)
    write_spec([0], folder="specs/c", name="no_truth", reference={"kernel": "absent"}, args=BLIND)
    Path("specs/notes.json").write_text("{}")
    for _ in range(2):
        done = shimmed("cltuner", "build", "specs", plan="1:crash_build", code=1)
        assert "error: crashes" in done.stderr and "error: no_truth" in done.stderr
        assert [record["name"] for record in records("specs")] == ["good"]


def rival(name, variant, body="", **changes):
    return write_spec([variant], body, folder=name, name=name, **changes)


def test_compare_gives_the_ratio_and_the_first_difference():
    renamed = arguments(expect=False, dst={"name": "y"}, src={"name": "x", "fill": "random"})
    specs = [rival("a", 0), rival("b", 2, args=renamed), rival("c", 1, "if (i == 9) value++;")]
    report = ask("cltuner", "compare", *specs)
    rows = [(row["name"], row["agrees"], row["ratio"]) for row in report["specs"]]
    assert rows == [("a", True, 1), ("b", True, 3), ("c", False, 2)]
    assert (
        not report["agree"] and "dst[9] is 21.0, expected 20.0" in report["specs"][2]["difference"]
    )
    assert "The outputs agree" in shimmed("cltuner", "compare", *specs[:2]).stdout


def test_compare_takes_the_record_of_a_spec_with_many_variants():
    many, one = write_spec([3, 1]), rival("one", 0)
    assert "tune it first" in shimmed("cltuner", "compare", many, one, code=3).stderr
    tune(many)
    report = ask("cltuner", "compare", many, one, "--records", "store")
    assert (report["specs"][0]["params"], report["specs"][1]["ratio"]) == ({"V": 1}, 0.5)


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"shape": {"n": 128}}, 2, "are the shapes the same?"),
        ({"body": "nonsense;"}, 1, "nonsense"),
        ({"body": "dst[n] = 1;"}, 1, "out of bounds"),
    ],
)
def test_compare_names_the_spec_that_cannot_take_part(changes, code, words):
    done = shimmed("cltuner", "compare", rival("a", 0), rival("b", 1, **changes), code=code)
    assert words in done.stderr and "'b'" in done.stderr


@pytest.fixture
def stored():
    """A record with a reference, whose spec is gone. It is wrong for shapes above 1000."""
    body = "if (n > 1000) value++;"
    spec = write_spec([0], body, own_builds=True, folder="spec", args=BLIND, reference=PLAIN)
    Path("spec/plain.cl").write_text(KERNEL % "")
    tune(spec)
    shutil.rmtree("spec")


def test_run_compiles_only_the_reference_and_checks_any_shape(stored):
    report = run_record("--no-compile")
    assert (report["loaded_from"], report["correct"]) == ("binary", True)
    assert report["time_ns"] == 1_000_000 and min(report["load_ns"], report["first_launch_ns"]) > 0
    assert logged("build") == [-1]
    assert run_record("--shape", "n=256")["correct"] is True
    assert "dst[0] is 3.0, expected 2.0" in run_record("--shape", "n=1024", code=1)["mismatch"]
    assert "thrice" in shimmed("clrecords", "run", "store", "thrice", code=3).stderr
    assert "crashed" in shimmed(*RUN, plan="0:crash_launch", code=1).stderr
    shimmed(*RUN, "--timeout", 1, plan="0:hang_launch", code=1)


def test_run_says_when_it_has_nothing_to_check_against():
    build(write_spec([0], args=BLIND))
    assert run_record()["correct"] is None


@pytest.mark.parametrize("name", ["images", "arguments"])
def test_run_binds_every_kind_of_argument(name):
    made = build(ROOT / "tests" / "data" / "specs" / name / f"{name}.json")
    report = ask("clrecords", "run", "store", made["records"][0]["name"], "--no-compile")
    assert report["correct"] is True


DAMAGE = {
    "flipped": lambda path: flip(path, 100),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:100]),
    "deleted": Path.unlink,
    "description": lambda path: flip(path.with_suffix(".json"), 100),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_rebuild_mends_a_damaged_binary(stored, damage):
    DAMAGE[damage](*binaries())
    run("clrecords", "verify", "store", code=1)
    assert ask("clrecords", "rebuild", "store")["builds"] == 1
    run("clrecords", "verify", "store")
    assert run_record("--no-compile")["correct"] is True
    assert ask("clrecords", "rebuild", "store")["up_to_date"] == 1 and logged("build") == []


def test_rebuild_after_a_driver_update_serves_both_drivers(stored):
    assert "rebuild" in shimmed(*RUN, "--no-compile", driver="99.0", code=3).stderr
    assert run_record(driver="99.0")["loaded_from"] == "source"
    before = only("store", "records/**/*.json").read_bytes()
    failed = shimmed("clrecords", "rebuild", "store", driver="99.0", plan="0:crash_build", code=3)
    assert "crashed" in failed.stderr
    assert only("store", "records/**/*.json").read_bytes() == before

    assert ask("clrecords", "rebuild", "store", driver="99.0")["builds"] == 1
    for driver in ({"driver": "99.0"}, {}):
        assert run_record("--no-compile", **driver)["loaded_from"] == "binary"
    run("clrecords", "verify", "store")


def test_rebuild_asks_the_driver_before_it_calls_a_binary_up_to_date(stored):
    before = only("store", "records/**/*.json").read_bytes()
    assert ask("clrecords", "rebuild", "store")["up_to_date"] == 1
    assert logged("load") and not logged("launch")
    assert only("store", "records/**/*.json").read_bytes() == before
    report = ask("clrecords", "rebuild", "store", plan="-1:refuse_binaries")
    assert report["up_to_date"] == 0 and logged("build")
    assert [record["binaries"] for record in records("store")] == [[]]


def test_a_binary_is_loaded_with_the_options_of_its_build():
    build(write_spec([0]), plan="-1:note_options")
    assert logged("build_with_signatures") == logged("build") != []
    assert logged("load_with_signatures") == logged("load") != []
    run_record("--no-compile", plan="-1:note_options")
    assert logged("load_with_signatures") == logged("load") != []


def test_rebuild_needs_a_store_with_a_record():
    shimmed("clrecords", "rebuild", "absent", code=3)
    assert not Path("absent").exists()
