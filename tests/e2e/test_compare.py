"""Which arguments `cltuner compare` compares, on PoCL."""

import json
from pathlib import Path

from programs import run

SOURCE = """
kernel void both(global int *src, global int *dst, global int *more) { *dst = *more = *src; }
kernel void one(global int *src, global int *dst) { *dst = *src; }
kernel void none(global int *src) {}
"""


def spec(kernel, *outputs):
    args = [{"name": "src"}, *({"name": name, "access": "out"} for name in outputs)]
    document = {
        "source": {"text": SOURCE},
        "kernel": kernel,
        "global": [1],
        "args": [{**arg, "type": "int", "size": 1} for arg in args],
    }
    Path(f"{kernel}.json").write_text(json.dumps(document))
    return f"{kernel}.json"


def test_an_output_that_is_not_compared_is_named():
    done = run("cltuner", "compare", spec("both", "dst", "more"), spec("one", "dst"))
    assert "The outputs agree" in done.stdout
    assert "'one' has no output to match 'more' of 'both'" in done.stderr
    assert "'dst'" not in done.stderr


def test_a_spec_without_outputs_does_not_agree():
    done = run("cltuner", "compare", spec("one", "dst"), spec("none"), code=2)
    assert "'none' has no output to compare" in done.stderr and not done.stdout
