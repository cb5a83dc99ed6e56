"""What counts as right: on the host and on the device, with a reference and without."""

import json
from pathlib import Path

import pytest
from programs import ROOT
from stores import trials
from tuning import (
    TAG,
    arguments,
    counts,
    log,
    logged,
    outcomes,
    tune,
    verdicts,
    winner,
    write_spec,
)

# One kernel has an output and an input of each type. The sizes leave a tail after the last whole
# eight bytes. Type, scalar, scalars, a change within the tolerance, and one just outside it.
TYPES = [
    ("float", "float", 1003, "* 1.00009f", "* 1.00012f"),
    ("float3", "float", 1000, "* 1.00009f", "* 1.00012f"),
    ("double", "double", 1003, "* (1 + 0.9e-10)", "* (1 + 1.2e-10)"),
    ("half", "half", 1003, "* 1.008f", "* 1.013f"),
    ("uchar", "uchar", 1003, "", "+ 1"),
    ("short", "short", 1003, "", "- 1"),
    ("int", "int", 1003, "", "+ 1"),
    ("ulong", "ulong", 1003, "", "+ (1ul << 40)"),
]
RIGHT = ["none", "near"]
WRONG = ["far", "unwritten", "nan", "infinite", "input", "before", "after", "after_input"]
MISTAKES = RIGHT + WRONG

COPY = """
#define GET_half(p, i) vload_half(i, p)
#define PUT_half(p, i, x) vstore_half((float)(x), i, p)
#define GET(p, i) p[i]
#define PUT(p, i, x) p[i] = x
#define COPY(out, in, REAL, GET, PUT, id, count, near, far) \\
    for (int i = 0; i < count; i++) { \\
        int m = id == type && i == (place ? count - 1 - (id == 1) : 0) ? mistake : 0; \\
        REAL x = GET(in, i); \\
        if (m == 1) x = x near; \\
        if (m == 2) x = x far; \\
        if (m == 4 || m == 5) x = id > 3 ? x + 64 : m == 4 ? (REAL)NAN : (REAL)INFINITY; \\
        if (m != 3) PUT(out, i, x); \\
        if (m == 6) PUT(in, i, 0); \\
        if (m == 7) PUT((out - 1), 0, 0); \\
        if (m == 8) PUT(out, count, 0); \\
        if (m == 9) PUT(in, count, 0); \\
    }
kernel void copy(%s, int type, int mistake, int place)
{
    %s
}
"""


def write_copy_spec():
    args, declared, calls = [], [], []
    for k, (name, scalar, count, near, far) in enumerate(TYPES):
        size = count // 4 if name == "float3" else count
        data = {"type": name, "size": size}
        args.append({"name": f"out{k}", **data, "access": "out", "expect": "i % 50 + 10"})
        args.append({"name": f"in{k}", **data, "fill": "i % 50 + 10"})
        declared += [f"global {scalar} *out{k}", f"global {scalar} *in{k}"]
        how = "float, GET_half, PUT_half" if scalar == "half" else f"{scalar}, GET, PUT"
        calls.append(f"COPY(out{k}, in{k}, {how}, {k}, {count}, {near}, {far})")
    args += [{"name": n.lower(), "type": "int", "value": n} for n in ("TYPE", "MISTAKE", "PLACE")]
    Path("copy.cl").write_text(COPY % (", ".join(declared), "\n".join(calls)))
    spec = {
        "source": "copy.cl",
        "kernel": "copy",
        "params": {"TYPE": "range(8)", "MISTAKE": "range(10)", "PLACE": [0, 1]},
        # A write out of bounds costs a worker, so only types of odd sizes make those.
        "constraints": ["MISTAKE < 7 or (PLACE == 0 and TYPE == 4 - MISTAKE % 2)"],
        "global": [1],
        "local": [1],
        "args": args,
    }
    Path("copy.json").write_text(json.dumps(spec))


def test_the_device_and_the_host_give_the_same_verdicts_on_every_type():
    write_copy_spec()
    found = {}
    for place in ("host", "device"):
        tune("copy.json", "--check", place, "--strategy", "exhaustive", store=place)
        assert bool(logged("check")) == (place == "device")
        found[place] = {
            (TYPES[int(row["TYPE"])][0], MISTAKES[int(row["MISTAKE"])], row["PLACE"]): (
                row["status"],
                row["message"],
            )
            for row in trials(place)
        }
    assert found["device"] == found["host"]
    assert len(found["host"]) == 8 * 7 * 2 + 3
    for (name, mistake, _), (outcome, message) in found["host"].items():
        assert outcome == ("ok" if mistake in RIGHT else "wrong_result"), (name, mistake, message)
        assert ("was not written" in message) == (mistake == "unwritten")
        assert ("input was changed" in message) == (mistake == "input")
        assert ("out of bounds" in message) == (mistake in WRONG[-3:])


@pytest.mark.parametrize(
    ("spec", "wanted"),
    [
        ("images/images.json", {"ok": 2, "wrong_result": 1}),
        ("reduction/reduction.json", {"ok": 2, "wrong_result": 2}),
        ("arguments/arguments.json", {"ok": 1}),
    ],
)
def test_a_gpu_checks_images_temps_and_aliases_on_the_device(spec, wanted):
    assert (
        counts(tune(ROOT / "tests" / "data" / "specs" / spec, "--check", "device", gpu=1)) == wanted
    )
    assert logged("check")


def test_a_gpu_takes_over_the_checks_of_small_data_in_a_long_search():
    body = "if (v == 38 && i == n - 1) value = -value; if (v == 39) dst[n] = 0;"
    tune(write_spec(range(40), body), "--jobs", 1, gpu=1)
    assert outcomes() == dict.fromkeys(range(38), "ok") | dict.fromkeys((38, 39), "wrong_result")
    events = [(event, v) for _, event, v in log() if event in ("launch", "check")]
    assert events[events.index(("check", -1)) - 1] == ("launch", 32)


def test_a_gpu_checks_large_data_itself_and_gives_a_clear_loser_one_launch():
    body = "if (v == 2 && i == n - 1) value = -value;"
    spec = write_spec([0, 1, 2, 9], body, shape={"n": 200000})
    tune(spec, "--jobs", 1, gpu=1)
    assert outcomes() == {0: "ok", 1: "ok", 2: "wrong_result", 9: "ok"}
    assert logged("check") and logged("launch").count(9) <= 2


SPECIAL = """
    if (i == 0) value = v == 1 ? 0 : v == 2 ? -NAN : NAN;
    if (i == 1) value = v == 3 ? -INFINITY : v == 4 ? FLT_MAX : INFINITY;
    if (i == 2) value = v == 5 ? -0.0f : v == 6 ? as_float(1) : 0;
    if (i == 3 && v == 7) value = NAN;
    if (i == 4 && v == 8) return;
    if (i == 4) value = NAN;
"""


@pytest.mark.parametrize("place", ["host", "device"])
def test_special_values_must_be_the_references_own(place):
    args = arguments(expect=False, dst={"tolerance": {"rtol": 0, "atol": 0}})
    tune(write_spec(range(9), SPECIAL, args=args, reference={"params": {"V": 0}}), "--check", place)
    assert [v for v, outcome in sorted(outcomes().items()) if outcome == "ok"] == [0, 2, 5]
    assert "dst[3] is nan, expected 8" in verdicts()[7][1]
    assert "dst[4] was not written" in verdicts()[8][1]


@pytest.mark.parametrize("place", ["host", "device"])
def test_an_inout_buffer_is_restored_before_every_launch(place):
    args = arguments(dst={"access": "inout", "fill": 3, "expect": "2 * i + 5"})
    spec = write_spec([0, 1, 2], "value += v == 0 ? 0 : dst[i];", args=args)
    assert winner(tune(spec, "--check", place)) == 1
    assert outcomes() == {0: "wrong_result", 1: "ok", 2: "ok"}


@pytest.mark.parametrize("place", ["host", "device"])
@pytest.mark.parametrize("truth", ["expect", "reference"])
def test_an_integer_may_equal_the_poison_and_must_still_be_written(truth, place):
    Path("poison.cl").write_text(
        "kernel void poison(global uint *words, global uchar *bytes, ulong tag) {\n"
        "    if ((int)tag != 1) words[0] = 0x7FF7FDA5;\n"
        "    if ((int)tag != 2) bytes[0] = (int)tag == 3 ? 0xA5 : 0xA4;\n}\n"
    )
    args = [
        {"name": "words", "type": "uint", "size": 1, "access": "out"},
        {"name": "bytes", "type": "uchar", "size": 1, "access": "out", "tolerance": {"atol": 1}},
        {"name": "tag", "type": "ulong", "value": f"{TAG} + V"},
    ]
    changes = {"source": "poison.cl", "kernel": "poison", "global": [1], "local": [1]}
    if truth == "expect":
        args[0]["expect"], args[1]["expect"] = 0x7FF7FDA5, 0xA4
    else:
        changes["reference"] = {"params": {"V": 0}}
    tune(write_spec(range(4), args=args, **changes), "--check", place)
    assert outcomes() == {0: "ok", 1: "wrong_result", 2: "wrong_result", 3: "ok"}


@pytest.mark.parametrize("n", [64, 1 << 20], ids=["small", "one value in a million"])
def test_a_wrong_first_variant_is_outvoted(n):
    body = "if (V == 0 && i == n - 1) value += 0.1f; if (V == 2 && i == 3) return;"
    args = arguments(expect=False, src={"fill": "random"})
    spec = write_spec(range(5), body, args=args, shape={"n": n})
    summary = tune(spec, "--jobs", 1 if n > 64 else 3)
    assert outcomes() == {0: "wrong_result", 1: "ok", 2: "wrong_result", 3: "ok", 4: "ok"}
    assert (winner(summary), summary["best"]["checked_against"]) == (1, "each_other")
    assert summary["builds"] == 5
    # If 3 or 4 ends before 1, it becomes the reference variant, which the audit builds again.
    assert logged("build") in ([0, 1, 2, 3, 4], [0, 1, 2, 3, 3, 4], [0, 1, 2, 3, 4, 4])


def test_newcomers_are_held_to_the_standard_of_the_first_run():
    body = "if (v < 5) value++;"
    tune(write_spec([5], body, args=arguments(expect=False)))
    assert winner(tune(write_spec(range(7), body, args=arguments(expect=False)))) == 5
    assert [v for v, outcome in sorted(outcomes().items()) if outcome == "ok"] == [5, 6]
