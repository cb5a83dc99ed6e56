"""Building less: variants with the same code share a build, and cheap kernels share a program."""

import json
from pathlib import Path

import pytest
from stores import trials
from tuning import (
    binaries,
    counts,
    log,
    logged,
    outcomes,
    shimmed,
    tune,
    verdicts,
    winner,
    write_spec,
)

JOIN = "\n#define JOIN_NOW(a, b) a##b\n#define JOIN(a, b) JOIN_NOW(a, b)\n"


def test_variants_of_the_same_code_share_a_build_and_each_gets_the_binary():
    body = "\n#define FIRST(a, b) a\n#if V >= 4\nvalue += FIRST(0, V);\n#endif\n"
    spec = write_spec([2, 5, 3, 4, 1, 0], body)
    summary = tune(spec, "--jobs", 2)
    assert (summary["builds"], logged("build"), counts(summary)) == (2, [2, 5], {"ok": 6})
    assert winner(summary) == 0
    ran = shimmed("clrecords", "run", "store", "twice", "--no-compile", "--json")
    assert json.loads(ran.stdout)["correct"] is True


def test_the_driver_is_asked_about_its_own_macros():
    body = (
        "\n#if __OPENCL_VERSION__ >= 100 && V == 1\nvalue = 0;\n#endif"
        "\n#ifdef NO_DRIVER_HAS_THIS\nvalue = V;\n#endif\n"
    )
    summary = tune(write_spec([0, 1, 2], body), "--jobs", 1)
    assert (summary["builds"], outcomes()) == (2, {0: "ok", 1: "wrong_result", 2: "ok"})


@pytest.mark.parametrize(
    "body",
    [
        JOIN + "#define X__SIZEOF_INT__ 0\n#define X4 V\nvalue += JOIN(X, __SIZEOF_INT__);",
        "\n#if V\n#line 1\nvalue += __LINE__ - 2;"
        "\n#else\n#line 2\nvalue += __LINE__ - 2;\n#endif\n",
    ],
    ids=["pasted", "line"],
)
def test_code_that_only_looks_the_same_is_built_twice(body):
    tune(write_spec([0, 1], body), "--jobs", 1)
    assert outcomes() == {0: "ok", 1: "wrong_result"}


def test_a_guided_search_tries_the_siblings_of_a_fast_variant_first():
    params = {"V": list(range(40)), "GROUP": [8, 4, 2]}
    spec = write_spec([], own_builds=True, params=params, start=[{"V": 0, "GROUP": 8}])
    spec.write_text(spec.read_text().replace('"local": [8]', '"local": ["GROUP"]'))
    summary = tune(spec, "--strategy", "model", "--budget", 3, "--jobs", 1)
    tried = [(row["V"], row["GROUP"]) for row in trials("store")]
    assert tried[:2] == [("0", "8"), ("0", "4")] and summary["builds"] == 2


HELPERS = """
#pragma OPENCL FP_CONTRACT OFF
#define SAME(x) (x)
typedef struct pair { float parts[2]; } pair;
enum { OWN = V };
constant int own[] = {SAME(V)};
float sum(pair *p) { return p->parts[0] + p->parts[1]; }
"""
BODY = "pair p = {{value, own[0] + OWN - 2 * v}}; value = sum(&p);"


@pytest.fixture
def own_driver_cache(monkeypatch):
    """Builds alone that the driver had cached would make sharing look dear."""
    monkeypatch.setenv("POCL_CACHE_DIR", str(Path("pocl").resolve()))


def many_variants(count, body=""):
    """Each is right only with its own helpers. The last in the order is the fastest."""
    spec = write_spec(range(count - 1, -1, -1), BODY + body)
    source = Path("twice.cl")
    source.write_text(HELPERS + source.read_text())
    return spec


def shared_sizes():
    return [size for _, event, size in log() if event == "shared_build"]


@pytest.mark.heavy
@pytest.mark.usefixtures("own_driver_cache")
def test_cheap_kernels_share_programs_and_the_winner_is_built_alone():
    # Variant 9 is wrong in its shared program, and right the first few times alone.
    summary = tune(many_variants(30), "--jobs", 1, plan="-1:build_ms=200 9:wrong_every=5")
    assert (counts(summary), winner(summary)) == ({"ok": 29, "wrong_result": 1}, 0)
    assert outcomes()[9] == "wrong_result" and 9 in logged("shared_member")
    assert shared_sizes()[0] == 4 and max(shared_sizes()) > 4 and summary["builds"] < 16
    builds = [(event, v) for _, event, v in log() if event in ("build", "shared_build")]
    assert builds[-1] == ("build", 0)
    assert binaries() and not any(b"_clr" in path.read_bytes() for path in binaries())


@pytest.mark.heavy
@pytest.mark.usefixtures("own_driver_cache")
def test_a_bad_variant_in_a_shared_program_costs_only_itself():
    body = "\n#if V == 20\nnonsense;\n#elif V == 15\nvalue = 0;\n#endif\n"
    # Variant 8 crashes only beside neighbours, and 5 makes the compiler crash wherever it is.
    plan = "-1:build_ms=200 12:crash_launch 8:crash_shared 5:crash_build"
    summary = tune(many_variants(30, body), "--jobs", 1, plan=plan)
    bad = {20: "build_failed", 15: "wrong_result", 12: "crashed", 5: "crashed"}
    assert outcomes() == dict.fromkeys(range(30), "ok") | bad
    assert len(trials("store")) == 30 and winner(summary) == 0
    assert "nonsense" in verdicts()[20][1] and "_clr" not in verdicts()[20][1]
    assert {20, 15, 12, 8, 5} <= set(logged("shared_member"))
