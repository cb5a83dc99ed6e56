"""Specs whose check could not fail: it is made sound, refused, or called unchecked."""

import json
from pathlib import Path

import numpy as np
import pytest
from programs import run
from tuning import (
    arguments,
    counts,
    outcomes,
    refusal,
    shimmed,
    tune,
    winner,
    write_spec,
)

TRUSTED = {"params": {"V": 1}}
# One kernel serves most tests, so that the driver's cache saves their builds.
BODY = """
    const int mistake = n >> 16;
    if (mistake == 1) value = v ? value * 1e-8f : 0;
    if (mistake == 2) value = sqrt(-value);
    if (mistake == 3 && i >= 48) return;
    if (mistake == 4) value = 0;
    if (mistake == 5 && v == 0) return;
    if (mistake == 6) value = dst[i];
    if (mistake == 7 && v == 2) value++;
"""
TINY, ALL_NAN, SHORT, ZEROS, IDLE, UNCHANGED, ODD_ONE = range(1, 8)


def spec_with(mistake=0, reference=TRUSTED, variants=(0, 1), options=None, **changes):
    args = arguments(expect=False, n={"value": mistake << 16}, **changes)
    args = [{key: value for key, value in arg.items() if value is not None} for arg in args]
    return write_spec(variants, BODY, args=args, reference=reference, options=options)


@pytest.mark.parametrize("source", ["reference", "expect"])
def test_the_default_tolerance_follows_tiny_outputs(source):
    expect = {"reference": None, "dst": {"expect": "2e-8 * (i + 1)"}} if source == "expect" else {}
    summary = tune(spec_with(TINY, **expect), "--jobs", 2)
    assert outcomes() == {0: "wrong_result", 1: "ok"} and "unchecked" not in summary["best"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [(ALL_NAN, "64 of the 64 expected values of 'dst' are NaN"), (SHORT, "from dst[48]")],
)
def test_a_reference_that_gives_too_little_is_refused(mistake, message):
    said = refusal(spec_with(mistake))
    assert message in said and "twice.json:1:" in said and "args[0]" in said
    assert message in shimmed("cltuner", "build", "twice.json", code=2).stderr


def test_a_forgotten_access_is_refused_before_an_idle_variant_can_win():
    spec = spec_with(IDLE, None, dst={"access": None})
    assert "args[0]: the kernel writes 'dst'" in refusal(spec)
    assert "wrong_result" not in outcomes().values()


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("body", "is_forgotten"),
    [("value = i; if (v) src[i] = -i;", True), ("value = src[i] - 1; if (v) src[i] = 0;", False)],
)
def test_a_second_output_without_access_is_told_from_a_damaged_input(body, is_forgotten):
    spec = write_spec([0, 1], body, args=arguments(dst={"expect": "i"}))
    if is_forgotten:
        assert "args[1]: the kernel writes 'src'" in refusal(spec)
    else:
        assert counts(tune(spec)) == {"ok": 1, "wrong_result": 1}


@pytest.mark.parametrize(
    ("causes", "how"),
    [
        (["no_output"], {"dst": {"access": "temp"}}),
        (["constant_output"], {"mistake": ZEROS}),
        (["constant_input", "constant_output"], {"src": {"fill": 3}}),
        (["below_tolerance"], {"dst": {"tolerance": {"atol": 1000}}}),
        (["no_change"], {"mistake": UNCHANGED, "dst": {"access": "inout"}}),
        (["fast_math"], {"options": "-cl-fast-relaxed-math"}),
        (["disagreement"], {"mistake": ODD_ONE, "reference": None, "variants": range(3)}),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_what_the_user_may_mean_is_called_unchecked_everywhere(causes, how):
    spec = spec_with(**how)
    first = shimmed("cltuner", "tune", spec, "--records", "store", "--jobs", 1)
    gaps = tune(spec, "--jobs", 1)["best"]["unchecked"]
    assert [gap["cause"] for gap in gaps] == causes
    shown = run("clrecords", "show", "store", "twice").stdout
    for gap in gaps:
        assert first.stderr.count(f"warning: unchecked: {gap['message']}") == 1
        assert f"unchecked {gap['message']}" in first.stdout and gap["message"] in shown


def test_a_local_size_is_not_searched_on_a_recorded_warm_up():
    np.save("zeros.npy", np.zeros(64))
    zeros = {"file": "zeros.npy"}
    spec = spec_with(0, None, [0], dst={"expect": zeros}, src={"fill": zeros})
    assert "expected to be zero" in refusal(spec, "--search-local")
    assert winner(tune(spec)) == 0


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("own", "wanted"), [({}, "ok"), ({"options": "-cl-fast-relaxed-math"}, "wrong_result")]
)
def test_a_reference_kernel_does_not_inherit_fast_math(own, wanted):
    body = "\n#ifdef __FAST_RELAXED_MATH__\nvalue += v;\n#endif\n"
    reference = {"kernel": "twice", "params": {"V": 1}, **own}
    spec = write_spec([0, 1], body, args=arguments(expect=False), reference=reference)
    document = json.loads(spec.read_text()) | {"options": ["-w", "-cl-fast-relaxed-math"]}
    Path(spec).write_text(json.dumps(document))
    tune(spec, "--jobs", 1)
    assert outcomes()[0] == wanted != outcomes()[1]
