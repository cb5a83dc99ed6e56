"""--max-launch-ms. Variant N's launch takes N + 1 ms, unless the shim's plan says otherwise."""

import json
import os
from pathlib import Path

import clprobe
import pytest
import test_serve
from programs import BUILD, run_json
from tuning import counts, logged, shim, shimmed, tune, verdicts, winner, write_spec

LAUNCH = {"kernel": "twice", "global": ["n"], "local": [1]}
NOTHING_FOUND = 3
# Variant 0 is one launch of 4 ms. Variants 1 and 2 are two, of 3 ms and of 3.4 ms each.
SPLIT = {"plan": "0:time_us=4000 1:time_us=3000 1:steps=2 2:time_us=3400 2:steps=2"}


def split_spec():
    steps = [LAUNCH, LAUNCH | {"when": "V > 0"}]
    return write_spec([0, 1, 2], steps=steps, **dict.fromkeys(LAUNCH))


def limited(spec, limit_ms, *options, **how):
    return tune(spec, "--max-launch-ms", limit_ms, "--jobs", 1, *options, **how)


def stored():
    return [record["params"]["V"] for record in run_json("clrecords", "list", "store")]


@pytest.mark.parametrize(("device", "far", "near"), [({}, 2, 3), ({"gpu": 1}, 1, 2)])
def test_a_long_variant_is_launched_only_as_often_as_the_verdict_needs(device, far, near):
    summary = limited(write_spec([9, 2, 1]), 2.5, **device)
    assert (winner(summary), counts(summary)) == (1, {"ok": 1, "too_slow": 2})
    assert (logged("launch").count(9), logged("launch").count(2)) == (far, near)
    assert verdicts()[9] == (
        "too_slow",
        "a launch takes 10.0 ms, and --max-launch-ms allows 2.50 ms",
    )


def test_one_long_reading_passes_a_trial_and_one_in_every_round_fails_the_finals():
    # The first launch after the arguments are set is long, and the finals set them in each round.
    plan = "0:bad_from=1 0:bad_count=1 0:bad_ns=4000000"
    limited(write_spec([0]), 2, plan=plan, gpu=1, code=NOTHING_FOUND)
    (journal,) = Path("store").rglob("*.jsonl")
    lines = map(json.loads, journal.read_text().splitlines())
    assert [line.get("cause") for line in lines] == [None, "launch_too_long"]


def test_short_steps_beat_a_faster_long_launch_until_the_limit_is_lifted():
    spec = split_spec()
    assert winner(limited(spec, 3.5, **SPLIT)) == 1
    again = limited(spec, 3.5, **SPLIT)
    assert (winner(again), again["tried"], logged("launch").count(0)) == (1, 0, 0)
    assert winner(tune(spec, **SPLIT)) == 0
    assert stored() == [0]


def test_a_stored_winner_and_resumed_trials_are_judged_without_launching_them():
    spec = split_spec()
    assert winner(tune(spec, **SPLIT)) == 0
    summary = limited(spec, 3.2, **SPLIT)
    assert (winner(summary), counts(summary)) == (1, {"ok": 1, "too_slow": 2})
    assert set(logged("launch")) == {1}
    assert stored() == [1]
    assert winner(tune(spec, **SPLIT)) == 0


def test_the_finals_find_a_long_step_in_a_resumed_winner():
    spec = split_spec()
    # Now variant 1 is the fastest, and one of its steps takes nearly all of its time.
    plan = {"plan": "0:time_us=9000 1:time_us=5000 2:time_us=2600 2:steps=2"}
    assert winner(tune(spec, **plan)) == 1
    assert winner(limited(spec, 3, **plan)) == 2
    assert logged("launch").count(1) <= 3 * 2
    assert winner(tune(spec, **plan)) == 1


def test_with_no_variant_short_enough_it_says_so_and_keeps_the_store():
    spec = write_spec([4, 6])
    tune(spec)
    words = "tune", spec, "--records", "store", "--json", "--max-launch-ms", 0.5
    done = shimmed("cltuner", *words, code=NOTHING_FOUND)
    assert json.loads(done.stdout)["best"] is None
    assert "short enough for --max-launch-ms at n=64; the shortest needs 5.00 ms" in done.stderr
    assert (stored(), logged("launch")) == ([4], [])


def test_a_higher_limit_tries_only_the_variants_that_it_admits():
    spec = write_spec([4, 6])
    limited(spec, 1, code=NOTHING_FOUND)
    assert winner(limited(spec, 5.5)) == 4
    assert set(logged("launch")) == {4}


def test_a_range_chooses_no_long_launch():
    spec, shapes = split_spec(), ("--shape", "n=8..16", "--time-limit", 30)
    assert winner(tune(spec, *shapes, **SPLIT)) == 0
    assert winner(limited(spec, 3.2, *shapes, **SPLIT)) == 1
    assert set(stored()) == {1}
    words = "tune", spec, "--records", "store", *shapes, "--max-launch-ms", 2
    assert "narrow the range" in shimmed("cltuner", *words, code=NOTHING_FOUND, **SPLIT).stderr


def test_python_and_serve_take_the_limit(monkeypatch):
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
    for name, value in shim().items():
        monkeypatch.setenv(name, value)
    with (
        pytest.warns(match="short enough"),
        pytest.raises(clprobe.NotFoundError, match="a launch takes 5.00 ms"),
    ):
        clprobe.tune_spec(write_spec([4]), max_launch_ms=1)


@pytest.mark.parametrize("value", ["0", "-1", "5ms", "nan"])
def test_a_bad_limit_is_refused(value):
    done = shimmed("cltuner", "tune", write_spec([0]), f"--max-launch-ms={value}", code=2)
    assert "milliseconds above 0" in done.stderr and not Path("tuning-records").exists()


def test_a_candidate_that_is_too_long_is_not_stored():
    jobs = test_serve.OPEN, test_serve.measure("long"), test_serve.CLOSE
    replies = test_serve.serve(*jobs, options=("--max-launch-ms", 1e-6))
    assert replies["long"]["cause"] == "launch_too_long"
    assert replies["close"]["best"] is None
