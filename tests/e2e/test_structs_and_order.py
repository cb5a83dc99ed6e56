"""Arguments of a struct type, and outputs whose elements may come in any order."""

import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from programs import ROOT, run, run_json
from tuning import (
    TAG,
    counts,
    outcomes,
    tune,
    verdicts,
    write_spec,
)

INNER = {"struct": [["tiny", "char"], ["wide", "double"]]}
BODY = {"struct": [["flag", "uchar"], ["at", "float3"], ["w", "short", 3], ["inner", INNER]]}
HIT = {"struct": [["x", "float"], ["id", "int"]]}

SOURCE = """
typedef struct { char tiny; double wide; } inner_t;
typedef struct { uchar flag; float3 at; short w[3]; inner_t inner; } body;
typedef struct { float x; int id; } hit;

void move_one(global body *dst, body b, hit by, int v)
{
    if (v == 1) for (int k = 0; k < sizeof b; k++) ((global uchar *)dst)[k] = k;
    dst->flag = b.flag;
    dst->at = b.at * by.x * (v == 1 ? 1.00005f : v == 2 ? 1.001f : 1);
    for (int k = 0; k < (v == 3 ? 2 : 3); k++) dst->w[k] = b.w[k] + by.id + (v == 4);
    dst->inner.tiny = b.inner.tiny;
    dst->inner.wide = b.inner.wide * (v == 5 ? 1 + 1e-7 : 1);
}
kernel void move(global body *dst, global const body *src, hit by, ulong tag)
{
    move_one(dst + get_global_id(0), src[get_global_id(0)], by, (int)tag);
}

kernel void gather(global hit *dst, global int *count, global const float *src, ulong tag)
{
    int n = get_global_size(0), v = (int)tag;
    int i = (get_global_id(0) * (2 * v + 1) + v) % n;
    hit found = {src[i] * (v == 1 ? 1.00005f : 1), i};
    if (v == 3 && i == 5) found = (hit){src[6], 6};
    if (v == 4 && i < 2) found.id = 1 - i;
    dst[atomic_inc(count)] = found;
}
"""
TAG_ARG = {"name": "tag", "type": "ulong", "value": f"{TAG} + V"}


def write(kernel, variants, args, **changes):
    Path("structs.cl").write_text(SOURCE)
    path = write_spec(variants, source="structs.cl", kernel=kernel, args=args, **changes)
    schema = json.loads((ROOT / "schemas/spec.schema.json").read_text())
    jsonschema.validate(json.loads(path.read_text()), schema)
    return path


def move_args(dst=(), src=()):
    return [
        {"name": "dst", "type": BODY, "size": "n", "access": "out", **dict(dst)},
        {"name": "src", "type": BODY, "size": "n", **dict(src)},
        {"name": "by", "type": HIT, "value": [2.0, 7]},
        TAG_ARG,
    ]


@pytest.mark.parametrize("place", ["host", "device"])
def test_each_field_has_its_own_tolerance_and_padding_holds_anything(place):
    spec = write("move", range(6), move_args(), reference={"params": {"V": 0}})
    assert "unchecked" not in tune(spec, "--check", place)["best"]
    assert [v for v, outcome in sorted(outcomes().items()) if outcome == "ok"] == [0, 1]
    places = {2: "].at.s", 3: "dst[0].w[2] was not written", 4: "dst[0].w[0]", 5: ".inner.wide"}
    for variant, text in places.items():
        assert text in verdicts()[variant][1]
    assert run_json("clrecords", "run", "store", "move")["correct"]


@pytest.mark.heavy
@pytest.mark.parametrize("align", [False, True])
def test_structured_arrays_and_lists_fill_the_fields(align):
    inner = [("tiny", "i1"), ("wide", ">f8")]
    fields = [("flag", "u1"), ("at", "f8", (3,)), ("w", "i4", (3,)), ("inner", inner)]
    want, i = np.zeros(64, np.dtype(fields, align=align)), np.arange(64)
    want["flag"], want["at"], want["w"] = i, np.outer(i, [2, 4, 6]), [8, 9, 10]
    want["inner"]["tiny"], want["inner"]["wide"] = -i, i / 8
    np.save("want.npy", want)
    fill = "[i, i, 2 * i, 3 * i, 1, 2, 3, -i, i / 8]"
    args = move_args({"expect": {"file": "want.npy"}}, {"fill": fill})
    assert counts(tune(write("move", [0, 4], args))) == {"ok": 1, "wrong_result": 1}
    np.save("want.npy", np.zeros(64, fields[1:]))
    assert "the struct's 9 numbers" in run("cltuner", "space", "twice.json", code=2).stderr


@pytest.mark.parametrize("reference", [{"params": {"V": 0}}, None], ids=["reference", "vote"])
def test_an_unordered_output_may_be_shuffled_but_not_changed(reference):
    args = [
        {"name": "dst", "type": HIT, "size": "n", "access": "out", "compare": "unordered"},
        {"name": "count", "type": "int", "size": 1, "access": "inout", "fill": 0},
        {"name": "src", "type": "float", "size": "n"},
        TAG_ARG,
    ]
    tune(write("gather", [4, 0, 1, 2, 3], args, reference=reference))
    assert outcomes() == {0: "ok", 1: "ok", 2: "ok", 3: "wrong_result", 4: "wrong_result"}
    assert "not expected, or not so often" in verdicts()[3][1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"type": {"struct": []}}, "type.struct: must list"),
        ({"type": {"struct": [["x", "flaot"]]}}, "type.struct[0][1]"),
        ({"type": {"struct": [["x", "int"], ["x", "int"]]}}, "called x too"),
        ({"type": {"struct": [["x", "int16", 2**60]]}}, "may hold 1024 numbers"),
        ({"compare": "unordered"}, "only outputs are checked"),
    ],
)
def test_a_mistake_is_refused_with_its_place(change, message):
    spec = write_spec([0], args=move_args(src=change))
    assert message in run("cltuner", "space", spec, code=2).stderr
