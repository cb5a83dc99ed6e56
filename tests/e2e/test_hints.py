"""Hints: exporting them, the order that they give a search, and that they decide nothing else."""

import json
import os
from pathlib import Path

import clprobe
import jsonschema
import pytest
from programs import BUILD, ROOT, run, run_json
from tuning import (
    counts,
    logged,
    outcomes,
    refusal,
    shimmed,
    tune,
    winner,
    write_spec,
)

SCHEMA = jsonschema.Draft202012Validator(
    json.loads((ROOT / "schemas/hints.schema.json").read_text())
)
ONE = ("--budget", 1, "--jobs", 1)


def entry(*variants, **labels):
    listed = [each if isinstance(each, dict) else {"V": each} for each in variants]
    return labels | {"variants": [{"params": p, "time_ns": 1 + i} for i, p in enumerate(listed)]}


def write_hints(*entries, name="my.hints"):
    Path(name).write_text(json.dumps({"format": 1, "hints": entries}, indent=1))
    return name


def many(**changes):
    return write_spec(range(500), start=None, **changes)


def built(spec, *options):
    run("cltuner", "build", spec, "--records", "built", *options)
    return run_json("clrecords", "list", "built")[0]["params"]


def test_exported_hints_lead_another_stores_search_to_the_winner():
    spec = write_spec([3, 77, 5, 9], "if (v == 9) value = 0;")
    summary = tune(spec, plan="77:time_us=10")
    run("clrecords", "export", "store", "--format", "hints", "--out", "my.hints")
    hints = json.loads(Path("my.hints").read_text())
    SCHEMA.validate(hints)
    (only,) = hints["hints"]
    assert (only["name"], only["device"], only["shape"]) == ("twice", summary["device"], {"n": 64})
    found = [(each["params"]["V"], each["time_ns"]) for each in only["variants"]]
    assert found == [(77, 10_000), (3, 4_000_000), (5, 6_000_000)]
    assert winner(tune(many(), *ONE, "--hints", "my.hints", "--shape", "n=128", store="new")) == 77


def test_a_winner_without_trials_is_exported_too():
    spec = write_spec([3, 4])
    shimmed("cltuner", "build", spec, "--params", "V=4", "--records", "store")
    (only,) = json.loads(run("clrecords", "export", "store", "--format", "hints").stdout)["hints"]
    assert only["variants"] == [{"params": {"V": 4}, "time_ns": 5_000_000}]


def test_no_hints_drops_the_specs_file_and_other_shapes_trials():
    spec = many(hints=write_hints(entry(123)))
    assert winner(tune(spec, *ONE)) == 123
    assert winner(tune(spec, *ONE, "--shape", "n=8", "--no-hints")) != 123
    stored = [path.read_text() for path in Path("store").rglob("*.json")]
    assert stored and not any("my.hints" in text for text in stored)


def test_a_users_start_goes_before_hints_and_stays_without_them():
    spec = write_spec(range(500), start=[{"V": 7}], hints=write_hints(entry(123)))
    tune(spec, "--budget", 2, "--jobs", 1)
    assert list(outcomes()) == [7, 123]
    assert winner(tune(spec, *ONE, "--no-hints", store="cold")) == 7


def test_the_nearest_device_and_shape_go_first():
    here = run_json("clprobe")["identity"]["model"]
    mine = {"device": here["name"], "vendor": here["vendor"]}
    entries = [
        entry(1, device="Other", vendor="Other", shape={"n": 64}),
        entry(2),
        entry(3, **mine, shape={"n": 512}),
        entry(4, device="Sibling", vendor=here["vendor"], shape={"n": 64}),
        entry(5, **mine, shape={"n": 64}),
        entry(6, **mine, shape={"n": 64}, name="another"),
    ]
    files = write_hints(*entries[:3], name="a"), write_hints(*entries[3:], name="b")
    tune(many(), "--budget", 5, "--jobs", 1, "--hints", files[0], "--hints", files[1])
    assert list(outcomes()) == [5, 4, 3, 2, 1]
    assert built(many(hints=write_hints(*entries))) == {"V": 5}


@pytest.mark.parametrize("shape", [("n=64",), ("n=8..64", "--time-limit", 3)])
def test_a_wrong_or_hostile_hint_neither_runs_nor_wins(shape):
    spec = write_spec(
        range(4),
        "if (v == 0) value = 0;",
        own_builds=True,
        start=None,
        constraints=["V != 1"],
        local=[1],
        lists_only_guide=True,
    )
    hostile = [1, 99, -5, 2.5, "2; #include <x>", None, [2], {"V": {}}, {"W": 1}, {}, 0]
    hints = write_hints(entry(*hostile), entry(), entry(1, shape={"n": -1e308, "x": [[]]}))
    assert winner(tune(spec, "--hints", hints, "--shape", *shape)) == 2
    assert set(logged("launch")) <= {0, 2, 3}


def test_a_range_begins_with_the_hinted_winners():
    hints = write_hints(entry(123, 7, shape={"n": 32}))
    options = "--shape", "n=8..64", "--time-limit", 3, "--budget", 1, "--hints", hints
    assert winner(tune(many(local=[1]), *options, plan="123:time_us=10")) == 123


@pytest.mark.parametrize(
    ("shape", "source"), [("64", "start"), ("64", "hints"), ("8..64", "hints")]
)
def test_a_late_search_waits_for_its_first_choice_and_proposes_no_more(shape, source):
    first = {"start": [{"V": 0}, {"V": 1}], "hints": write_hints(entry(0, 1))}
    spec = write_spec(
        range(500), own_builds=True, local=[1], **{"start": None, source: first[source]}
    )
    options = "--shape", f"n={shape}", "--time-limit", 0.001, "--jobs", 2
    assert winner(tune(spec, *options, plan="0:build_ms=1500")) == 0
    assert set(logged("launch")) <= {0, 1}


@pytest.mark.parametrize(
    ("hinted", "said"),
    [
        (entry(123, name="thrice"), 'no entry whose "name" is twice'),
        (
            entry({"v": 123}),
            'twice has no parameter "v", so that part of the hints is ignored; did',
        ),
        (entry(900, "64"), "none of the given hints is in the space"),
    ],
)
def test_hints_that_cannot_serve_are_named_in_a_warning(hinted, said):
    hints = write_hints(hinted)
    done = shimmed("cltuner", "tune", many(), *ONE, "--hints", hints, "--json")
    assert said in done.stderr
    assert counts(json.loads(done.stdout)) == {"ok": 1}


def write_table():
    rows = [f"{a},{b},{c},{d},{1 + a + b + c + d}" for a, b, c, d in grid() if (a, d) != (8, 1)]
    Path("times.csv").write_text("\n".join(["A,B,C,D,time_ms", *rows]))


def grid():
    sizes = (1, 2, 4, 8)
    return [(a, b, c, d) for a in sizes for b in sizes for c in sizes for d in sizes]


def first_row(code=0):
    write_table()
    done = run("cltuner", "replay", "times.csv", "--budget", 1, "--hints", "my.hints", code=code)
    return done.stderr if code else list(json.loads(done.stdout)["best"]["params"].values())


@pytest.mark.parametrize(
    ("hinted", "tried"),
    [
        ({"A": 4, "B": 8, "C": 2, "D": 8, "GONE": 1}, [4, 8, 2, 8]),
        ({"A": 4, "B": 64, "C": 2, "D": 8}, [4, 8, 2, 8]),
        ({"A": 8, "B": 4, "C": 2}, [8, 4, 2, 2]),
    ],
)
def test_an_outdated_hint_is_moved_to_the_nearest_valid_variant(hinted, tried):
    write_hints(entry(hinted))
    assert first_row() == tried


def test_a_hint_far_from_the_space_is_dropped():
    write_hints(entry({"A": 64, "B": 64, "C": 2, "D": 8}))
    assert "no hinted variant" in first_row(code=2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_works_as_people_save_it(encoding):
    write_hints(entry({"A": 4, "B": 8, "C": 2, "D": 8}))
    text = "// caf\u00e9\n" + Path("my.hints").read_text()
    Path("my.hints").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert first_row() == [4, 8, 2, 8]


@pytest.mark.parametrize(
    ("hints", "said"),
    [
        ({"format": 2, "hints": 7}, "later release"),
        ({"hints": []}, "format: must be the number 1"),
        ({"kernel": "k"}, "clrecords export --format hints"),
        ([], "clrecords export --format hints"),
        ([7], "hints[0]: "),
        ([{"variants": [], "devise": "x"}], 'did you mean "device"'),
        ([{"variants": [], "device": 1}], "hints[0].device: "),
        ([{"variants": [], "shape": [1]}], "hints[0].shape: "),
        ([{}], "hints[0].variants: "),
        ([{"variants": [{}]}], "variants[0].params: "),
        ([{"variants": [{"params": {}, "time_ns": 0}]}], "a positive number"),
        ([{"variants": [{"params": {}}, {"params": {}, "time_ns": 1}]}], "or for none"),
    ],
)
def test_the_program_and_the_schema_refuse_a_bad_file(hints, said):
    hints = {"format": 1, "hints": hints} if hints and isinstance(hints, list) else hints
    Path("my.hints").write_text(json.dumps(hints))
    assert not SCHEMA.is_valid(hints)
    message = first_row(code=2)
    assert "my.hints" in message and said in message


def test_a_missing_or_cut_file_is_refused_before_any_work():
    assert "gone.hints" in refusal(many(), "--hints", "gone.hints")
    assert "gone.hints" in refusal(many(hints="gone.hints"))
    Path("cut.hints").write_text('{"format": 1,\n"hints": [{"varia')
    assert "cut.hints:2:" in refusal(many(hints="cut.hints"))
    assert not Path("store").exists()


def test_every_template_has_hints_with_its_own_parameters():
    for path in (ROOT / "templates").glob("*/*.json"):
        spec = json.loads(path.read_text())
        hints = json.loads(path.with_name(spec["hints"]).read_text())
        SCHEMA.validate(hints)
        assert "start" not in spec
        for each in hints["hints"]:
            assert each.get("shape", spec["shape"]).keys() == spec["shape"].keys()
            for variant in each["variants"]:
                assert variant["params"].keys() == spec["params"].keys()
                assert "device" in each or "time_ns" not in variant


def test_a_copy_of_a_template_keeps_its_hints():
    run("cltuner", "init", "--from", "reduce", "--out", "copy")
    first = built("copy/reduce.json", "--shape", "n=4096")
    assert first == {"WX": 1, "VEC": 8, "FLIGHT": 4, "PER_ITEM": 1024}


def test_python_and_serve_take_hints(monkeypatch):
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
    spec = many(hints=write_hints(entry(123), name="own.hints"))
    given = Path(write_hints(entry(321)))
    best = clprobe.tune_spec(spec, budget=1, jobs=1, hints=given, no_hints=True)
    assert best["params"] == {"V": 321}
    with pytest.raises(clprobe.BadInputError, match="gone.hints"):
        clprobe.tune_spec(spec, hints=[given, "gone.hints"])
