"""Shards, partial parameters, options and misplaced keys: inputs that once misled in silence."""

import json
from pathlib import Path

import pytest
from programs import ROOT, run
from tuning import (
    counts,
    outcomes,
    shimmed,
    tune,
    winner,
    write_spec,
)


def test_shards_are_equal_and_one_with_nothing_to_do_succeeds():
    spec = write_spec(range(2))
    summaries = [tune(spec, "--shard", f"{i}/3", store=f"part{i}") for i in range(3)]
    assert [counts(summary) for summary in summaries] == [{"ok": 1}, {"ok": 1}, {}]
    assert summaries[2]["best"] is None and summaries[2]["shapes"][0]["empty_shard"]
    run("clrecords", "merge", "store", "part0", "part1", "part2")
    assert outcomes() == {0: "ok", 1: "ok"}
    assert winner(tune(spec)) == 0


@pytest.mark.parametrize(
    "options",
    [
        ["-DT=unsigned int", "-DSUM=(5 -ONE) - 2", "-DONE=1"],
        ["-DONE=1 -D T=unsigned int -w", "-D", "SUM=1 + ONE"],
    ],
)
def test_a_macros_value_in_a_list_of_options_may_have_spaces(options):
    spec = write_spec([0], "value = src[i] * (SUM) * ((T)-1 > 0);", options=options)
    assert counts(tune(spec)) == {"ok": 1}


@pytest.mark.parametrize(
    ("home", "key"),
    [("KernelSpecification", "ReferenceArguments"), ("ConfigurationSpace", "Conditions")],
)
def test_a_t1_key_in_the_wrong_object_is_refused(home, key):
    t1 = json.loads((ROOT / "examples/t1/ktt.t1.json").read_text())
    t1[key] = t1[home].pop(key)
    Path("t1.json").write_text(json.dumps(t1))
    assert f"{key}: belongs in {home}" in run("cltuner", "space", "t1.json", code=2).stderr


def test_partial_params_are_completed_from_the_devices_lists():
    params = {"V": "[1, 2] if hw.device.type == 'cpu' else [0]", "W": [1, 2], "NEW": [0, 1, 2]}
    start = [{"V": 0, "W": 1, "NEW": 0}, {"V": 2, "W": 1, "NEW": 1}]
    spec = write_spec([], params=params, start=start, constraints=["W < 3 or NEW == 2"])
    for given, wanted in [("W=2", [2, 2, 1]), ("V=0", [0, 1, 0]), ("V=3,W=3", [3, 3, 2])]:
        done = shimmed("cltuner", "build", spec, "--params", given, "--records", given, "--json")
        assert list(json.loads(done.stdout)["best"]["params"].values()) == wanted
