"""`clrecords exec --tuned`, specs with "replaces", and `cltuner tune FOLDER`, on PoCL."""

import json
from pathlib import Path

import jsonschema
import pytest
from clients import python
from poses import pose
from programs import ROOT, run, run_json

from layer import execute

WAYS = ["same", "data", "gain", "global", "local", "larger", "aliased"]
# Its results are 2^-10 too large, which is within its tolerance and shows which kernel ran.
MINE = """kernel void copy(global float *tmp, global const float *src)
{ tmp[get_global_id(0)] = src[get_global_id(0)]; }
kernel void finish(global float *dst, global const float *tmp, float gain)
{ dst[get_global_id(0)] = gain * tmp[get_global_id(0)] + SLIP; }"""


def scaling(*ways):
    return [*python(), str(ROOT / "tests/support/clients/scaling.py"), *ways]


def results(done):
    return {way: float(value) for way, value in map(str.split, done.stdout.splitlines())}


def write_replacement(slip=2**-10, **more):
    (captured,) = Path("store").glob("scale-*.json")
    spec = {
        "name": "mine",
        "replaces": str(captured),
        "source": {"text": MINE},
        "defines": {"SLIP": slip},
        "args": [{"name": "tmp", "type": "float", "size": 4096, "access": "temp"}],
        "steps": [
            {"kernel": "copy", "global": [4096], "local": [64], "args": ["tmp", "src"]},
            {"kernel": "finish", "global": [4096], "local": [64], "args": ["dst", "tmp", "gain"]},
        ],
        "tolerance": {"atol": 0.01},
    }
    Path("mine.json").write_text(json.dumps(spec | more))


def schema(name):
    return json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())


def test_a_replacement_runs_only_for_the_launch_that_was_checked():
    run("cltuner", "capture", "--out", "store", "--", *scaling("same"))
    for change, message in [
        ({"replaces": "missing.json"}, "missing.json"),
        ({"replaces": "mine.json"}, "is not one launch"),
        ({"reference": {"kernel": "copy"}}, "is its reference"),
        ({"args": [{"name": "other", "type": "float", "size": 4}]}, "it has dst, src, gain"),
        ({"args": [{"name": "gain", "value": 5}]}, "args[0].value: differs"),
    ]:
        write_replacement(**change)
        assert message in run("cltuner", "build", "mine.json", code=2).stderr
    write_replacement()
    jsonschema.validate(json.loads(Path("mine.json").read_text()), schema("spec"))
    run("cltuner", "build", "mine.json", "--records", "store")

    done, summary = execute(scaling(*WAYS))
    original = results(done)
    assert summary["tuned"] == [] and original["same"] == 2
    done, summary = execute(scaling(*WAYS), "--tuned")
    assert results(done) == original | {way: original[way] + 2**-10 for way in ("same", "data")}
    (entry,) = summary["tuned"]
    assert (entry["record"], entry["launches"], entry["unchanged"]) == ("mine", 2, 5)
    assert "scale (global 4096): 2 launches replaced by mine; 5 left unchanged" in done.stderr


@pytest.mark.heavy
def test_a_replacement_follows_its_card_and_reaches_no_other():
    run("cltuner", "capture", "--out", "store", "--", *scaling("same"))
    write_replacement()
    for tuned_on, slip in (pose(name="Another CPU"), 0), (pose(units="u:997"), 2**-10):
        run("cltuner", "build", "mine.json", "--records", "store", env=tuned_on)
        assert results(execute(scaling("same"), "--tuned")[0]) == {"same": 2 + slip}


@pytest.mark.heavy
def test_a_wrong_replacement_gets_no_record():
    run("cltuner", "capture", "--out", "store", "--", *scaling("same"))
    write_replacement(slip=100)
    assert run("cltuner", "build", "mine.json", "--records", "store", code=None).returncode
    done, summary = execute(scaling("same"), "--tuned")
    assert summary["tuned"] == [] and results(done) == {"same": 2}


@pytest.mark.heavy
def test_a_folder_is_tuned_by_shares_and_its_local_sizes_are_applied():
    run("cltuner", "capture", "--out", "store", "--", *scaling("often"))
    for profile in Path("store/sources").glob("*.profile"):
        jsonschema.validate(json.loads(profile.read_text()), schema("profile"))
        share = 3 if profile.name.startswith("scale") else 1
        profile.write_text(json.dumps({"format": 1, "device_ns": share}))
    first, second = run_json("cltuner", "tune", "store", "--time-limit", 0.001)["specs"]
    assert first["name"].startswith("scale") and (first["share"], second["share"]) == (0.75, 0.25)
    assert second["skipped"] and not first["skipped"]

    first, second = run_json("cltuner", "tune", "store", "--time-limit", 1000, "--budget", 4)[
        "specs"
    ]
    assert 500 < first["time_limit_s"] < 750 and second["results"][0]["best"]
    local = first["results"][0]["best"]["params"]["local_x"]
    done, summary = execute(scaling(*WAYS), "--tuned")
    assert results(done) == results(execute(scaling(*WAYS))[0])
    (entry,) = summary["tuned"]
    assert (entry["local"], entry["tuned_local"]) == ([1], [local])
    assert (entry["launches"], entry["unchanged"]) == (2, 5)
