"""What real drivers do to a card's identity, entries and limits, on posing and replayed devices."""

import json

import pytest
from poses import ROCM, pose, write_count
from programs import run, run_json
from replay_driver import recording, replay
from stores import only
from test_range import TWO_VARIANTS, edited_spec, tune


def test_a_renamed_card_keeps_its_tuning_but_not_its_binary():
    old, new, other = (pose(**ROCM, name=f"gfx{n}") for n in ("906:xnack-", "906:xnack+", "908"))
    spec = write_count([8, 16])
    run("cltuner", "tune", spec, "--records", "store", "--jobs", 1, env=old)
    run("clrecords", "run", "store", "count", env=other, code=3)
    assert (
        "one model's binary"
        in run("clrecords", "run", "store", "count", "--no-compile", env=new, code=None).stderr
    )
    served = run_json("clrecords", "run", "store", "count", env=new)
    assert (served["origin"], served["correct"]) == ("source", True)
    assert run_json("clrecords", "explain", "store", "count", env=new)["chosen"] == 0

    assert len(run_json("clrecords", "rebuild", "store", env=new)["records"]) == 1
    run("clrecords", "run", "store", "count", "--native-only", env=new)
    again = run_json("cltuner", "tune", spec, "--records", "store", "--jobs", 1, env=new)
    assert (again["resumed"], again["tried"]) == (2, 0)


def test_a_cpu_with_fewer_cores_takes_its_exact_shape_before_a_near_one():
    spec = write_count([8, 16])
    many, few = pose(units="u:8"), pose(units="u:3")
    run("cltuner", "build", spec, "--records", "store", "--params", "WX=16", env=many)
    run("cltuner", "build", spec, "--records", "store", "--shape", "n=1024", env=few)
    report = run_json("clrecords", "explain", "store", "count", "--shape", "n=2048", env=few)
    assert [r["params"]["WX"] for r in report["records"]] == [16, 8]
    assert report["chosen"] == 0


@pytest.mark.heavy
def test_a_selector_follows_its_card_and_reaches_no_other():
    many, few = pose(units="u:8"), pose(units="u:3")
    spec = edited_spec(**TWO_VARIANTS)
    tune("--shape", "rows=1..4,cols=1..256", spec=spec, env=many | {"CLTUNER_OCLGRIND": ""})

    def choice(shape):
        report = run_json("clrecords", "explain", "store", "ramp", "--shape", shape, env=few)
        record = report["records"][report["chosen"]]
        return "selector" in record, record["origin"]

    inside, outside = "rows=3,cols=201", "rows=3,cols=301"
    assert choice(inside) == choice(outside) == (True, "source")
    run("clrecords", "explain", "store", "ramp", env=pose(name="Another CPU"), code=3)
    run("clrecords", "rebuild", "store", env=few)
    assert choice(inside) == choice(outside) == (True, "native binary")


@pytest.mark.parametrize(
    ("fixed", "options", "valid"),
    [(True, [], 2), (False, [], 1), (True, ["--max-work-group-size", 256], 1)],
)
def test_rocm_runs_larger_groups_only_with_the_attribute(fixed, options, valid):
    env = replay("amd_rdna3_clover_and_rocm")
    with open("hw.json", "w") as file:
        file.write(run("clprobe", "--device", "1:0", *options, env=env).stdout)
    spec = write_count([256, 512, 2048], fixed=fixed)
    assert run_json("cltuner", "space", spec, "--hw", "hw.json")["valid"] == valid


def test_a_large_group_is_tuned_and_loaded_and_its_spill_is_told():
    env = pose(**ROCM, name="gfx1100", scratch=2)
    done = run("cltuner", "tune", write_count([512]), "--records", "store", "--jobs", 1, env=env)
    told = "1024 B of scratch memory, 0 B of local memory: it spills"
    assert told in done.stdout and told in run("clrecords", "show", "store", "count").stdout
    line = json.loads(only("store", "trials/*/*.jsonl").read_text().splitlines()[0])
    assert line["resources"] == {"scratch_bytes": 1024, "local_bytes": 0}
    assert run_json("clrecords", "run", "store", "count", "--no-compile", env=env)["correct"]


@pytest.mark.parametrize(("clover_builds", "default"), [(False, 1), (True, 0)])
def test_the_default_is_an_entry_of_the_card_that_can_build(clover_builds, default):
    machine = recording("amd_rdna3_clover_and_rocm")
    machine["platforms"][0]["devices"][0]["kernel_build_fails"] = not clover_builds
    env = replay(machine)
    assert json.loads(run("clprobe", env=env).stdout)["index"] == default
    listing = run_json("clprobe", "--list", env=env)
    assert [entry["index"] for entry in listing if entry["default"]] == [default]
    text = run("clprobe", "--list", env=env).stdout
    assert "same card" in text and ("The default is 1" in text) == (not clover_builds)
    built = run_json("cltuner", "compile", write_count(), env=env)
    assert built["device"] == listing[default]["name"] and built["variants"][0]["built"]
