"""`cltuner space`, as a user runs it."""

import itertools
import json
import math
import re
from pathlib import Path

import pytest
from programs import ROOT, run, run_json

HW = {
    "format": 1,
    "device": {"type": "gpu"},
    "warp_size": 32,
    "max_work_group_size": 256,
    "max_work_item_sizes": [256, 16, 16],
    "local_mem_bytes": 2048,
}


def spec(params, constraints=(), **members):
    Path("k.cl").write_text("kernel void k(global float *out) { *out = 1; }")
    Path("hw.json").write_text(json.dumps(HW))
    args = [{"name": "out", "type": "float", "size": 1, "access": "out"}]
    document = {"name": "k", "source": "k.cl", "kernel": "k", "global": [1], "args": args}
    document |= {"params": params, "constraints": list(constraints), **members}
    Path("k.json").write_text(json.dumps(document, indent=1))
    return "k.json"


def digits(count):
    return {f"P{i}": "range(10)" for i in range(count)}


@pytest.mark.parametrize(
    ("dims", "most", "size", "valid"),
    [("MN", 32, 960, 33_022), ("MN", 100, 3600, 355_058), ("MNK", 22, 720_720, 4_403_400)],
)
def test_large_tilings_are_counted_exactly(dims, most, size, valid):
    params = {kind + dim: f"range(1, {most + 1})" for kind in "VLT" for dim in dims}
    rules = [f"T{d} % (L{d} * V{d}) == 0" for d in dims] + [f"{size} % T{d} == 0" for d in dims]
    found = run_json("cltuner", "space", spec(params, [*rules, "LM * LN <= 256"]))
    assert (found["total"], found["valid"]) == (most ** len(params), valid)
    assert not found["estimated"]


def test_limits_count_only_for_a_named_device():
    tile = {"name": "tile", "type": "float", "size": "X * 16", "memory": "local"}
    out = {"name": "out", "type": "float", "size": 1, "access": "out"}
    launch = {"global": [192, 64], "local": ["X", "Y"], "args": [out, tile]}
    path = spec({"X": [4, 32, 64, 128], "Y": [1, 4, 32]}, ["X * Y > 4"], **launch)
    bare = run_json("cltuner", "space", path, env={"OCL_ICD_VENDORS": "/nonexistent"})
    assert (bare["total"], bare["valid"], bare["limits"]) == (12, 11, [])
    found = run_json("cltuner", "space", path, "--hw", "hw.json", "--list")
    assert found["constraints"] == [{"constraint": "X * Y > 4", "removes": 1}]
    assert {entry["limit"]: entry["removes"] for entry in found["limits"] if entry["removes"]} == {
        "launch geometry": 3,
        "max_work_group_size": 2,
        "max_work_item_sizes": 1,
        "local_mem_bytes": 2,
    }
    assert sorted((v["X"], v["Y"]) for v in found["variants"]) == [(4, 4), (32, 1), (32, 4)]


def test_a_device_and_its_hw_json_agree():
    Path("probed.json").write_text(run("clprobe").stdout)
    found = run_json("cltuner", "space", "gemm", "--device", 0)
    assert found == run_json("cltuner", "space", "gemm", "--hw", "probed.json")
    assert 0 < found["valid"] <= run_json("cltuner", "space", "gemm")["valid"]


@pytest.mark.parametrize(
    ("params", "rules", "why"),
    [
        ({"X": [1, 2, 3]}, ["X > 1", "X < 2", "X > 0"], '"X < 2" rejects all 2 variants'),
        ({"X": "range(0)"}, [], "the parameter X has no values"),
        ({"X": [512]}, [], "has 512 work-items, and the device allows 256"),
    ],
)
def test_an_empty_space_says_why(params, rules, why):
    path = spec(params, rules, **{"global": ["X"], "local": ["X"]})
    done = run("cltuner", "space", path, "--hw", "hw.json", "--sample", 2)
    found = json.loads(done.stdout)
    assert found["valid"] == 0 and found["variants"] == []
    assert why in found["emptied_by"] and why in done.stderr


def test_an_error_counts_only_where_nothing_else_rejects():
    params = {"X": [4, 5], "Y": [0, 2]}
    for rules in (["X % Y == 0", "Y > 0"], ["Y > 0 and X % Y == 0"]):
        assert run_json("cltuner", "space", spec(params, rules))["valid"] == 1
    for rule in ["X % Y == 0", "X % Y == 0 and Y > 0"]:
        said = run("cltuner", "space", spec(params, ["X > 4", rule]), code=2).stderr
        assert re.search(r"k\.json:\d+:\d+: constraints\[1\]", said)
        assert f'"{rule}" with X = 5, Y = 0: division by zero' in said


def test_each_shape_has_its_own_count():
    path = spec({"X": "range(1, n + 1)"}, ["n % X == 0"], shape={"n": 6})
    found = run_json("cltuner", "space", path, "--shape", "n=7", "--shape", "n=12")
    assert found["valid"] == 2
    assert [(s["shape"]["n"], s["valid"]) for s in found["shapes"]] == [(7, 2), (12, 6)]


def test_a_chain_of_1e18_points_is_counted_and_sampled_by_seed():
    path = spec(digits(18), [f"P{i} != P{i + 1}" for i in range(17)])
    first, again, other = (
        run_json("cltuner", "space", path, "--sample", 50, "--seed", seed) for seed in (1, 1, 2)
    )
    assert isinstance(first["total"], float) and first["total"] == 1e18
    assert first["valid"] == pytest.approx(10 * 9**17, rel=1e-14) and not first["estimated"]
    assert first == again and first["variants"] != other["variants"]
    assert len({tuple(variant.values()) for variant in first["variants"]}) == 50
    assert all(a != b for v in first["variants"] for a, b in itertools.pairwise(v.values()))


@pytest.mark.parametrize(
    ("params", "rule", "valid"),
    [
        (digits(18), " + ".join(reversed(digits(18))) + " <= 9", math.comb(18 + 9, 9)),
        (digits(18), " <= ".join(digits(18)), math.comb(18 + 9, 9)),
        (dict.fromkeys("ABCD", "range(1, 1025)"), "A * B * C * D == 1024", math.comb(10 + 3, 3)),
    ],
)
def test_rare_points_under_one_constraint_are_counted_exactly(params, rule, valid):
    found = run_json("cltuner", "space", spec(params, [rule]))
    assert (found["valid"], found["estimated"]) == (valid, False)


def test_a_chain_of_wide_parameters_is_counted_exactly():
    rules = [f"{a} < {b}" for a, b in itertools.pairwise("ABCDEF")]
    found = run_json("cltuner", "space", spec(dict.fromkeys("ABCDEF", "range(1000)"), rules))
    assert (found["valid"], found["estimated"]) == (math.comb(1000, 6), False)


def test_a_constraint_on_everything_gives_a_labelled_estimate():
    # The sum is symmetric about 17 * 4.5, so exactly half of the points pass.
    path = spec(digits(18), ["P17 < 4", f"sum([{', '.join(digits(17))}]) <= 76"])
    found = run_json("cltuner", "space", path, "--sample", 20)
    assert found["estimated"] and found["valid"] == pytest.approx(2e17, rel=0.02)
    assert [entry.get("estimated") for entry in found["constraints"]] == [None, True]
    assert [sum(v.values()) - v["P17"] <= 76 for v in found["variants"]] == [True] * 20
    assert "--sample" in run("cltuner", "space", path, "--list", code=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--hw", "missing.json"], "missing.json"),
        (["--hw", "k.json"], "does not describe a device"),
        (["--hw", "hw.json", "--device", 0], "not both"),
        (["--shape", "m=3"], "no shape variable"),
    ],
)
def test_bad_options_are_named(options, message):
    done = run("cltuner", "space", spec({"X": [1]}, shape={"n": 1}), *options, code=2)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"device": {"type": "CPU"}}, 'device.type: must be one of "gpu"'),
        ({"vendor_family": "NVIDIA"}, "vendor_family: must be one of"),
        ({"local_mem_bytes": "48 KiB"}, "local_mem_bytes: must be a JSON integer"),
        ({"max_work_item_sizes": [256, -1, 1]}, "max_work_item_sizes[1]: must be at least 0"),
        ({"fp16": "false"}, "fp16: must be a JSON boolean"),
        ({"max_aloc_bytes": 1}, 'did you mean "max_alloc_bytes"'),
    ],
)
@pytest.mark.parametrize("command", ["space", "tune"])
def test_an_edited_hw_json_is_held_to_its_schema(command, edit, message):
    path = spec({"X": [1]})
    Path("hw.json").write_text(json.dumps(HW | edit))
    assert message in run("cltuner", command, path, "--hw", "hw.json", code=2).stderr


def test_hw_json_may_have_whole_reals_and_keys_of_its_own():
    path = spec({"X": "range(1, hw.warp_size)"}, **{"global": ["X"], "local": ["X"]})
    edit = {"warp_size": 32.0, "max_work_item_sizes": [16.0, 1, 1], "rack": "B"}
    Path("hw.json").write_text(json.dumps(HW | edit))
    assert run_json("cltuner", "space", path, "--hw", "hw.json")["valid"] == 16


def test_the_manuals_example_gives_the_output_shown():
    page = (ROOT / "docs/reference/commands.md").read_text()
    shown = re.search(r"## cltuner space\n.*?```json\n(.*?)```", page, re.DOTALL)[1]
    example = ROOT / "examples/specs/tile.json"
    Path("hw.json").write_text(json.dumps(HW))
    assert run_json("cltuner", "space", example, "--hw", "hw.json") == json.loads(shown)
