"""A spec's "let" object: names for expressions, which mean the same as writing them out."""

import json
from pathlib import Path

import pytest
from programs import run, run_json

SPACE = {"shape": {"n": 12}, "params": {"A": [1, 2, 3, 4], "B": [1, 2, 3, 4]}}


def save(spec):
    Path("spec.json").write_text(json.dumps(spec, indent=1))
    return "spec.json"


@pytest.mark.parametrize(
    ("let", "change", "valid"),
    [
        ({"both": "A + B"}, {"constraints": ["2 * both == 8"]}, 3),
        ({"both": "A + B", "twice": "2 * both"}, {"constraints": ["twice > n"]}, 3),
        ({"low": -2}, {"constraints": ["A == low ** 2"]}, 4),
        ({"max": 3}, {"constraints": ["max(A, B) == max"]}, 5),
        ({"cpu": "A == 1"}, {"constraints": ["cpu and len('cpu') == 3"]}, 4),
        ({"half": "n // 2"}, {"params": {"A": "[a for a in range(n) if a < half]"}}, 6),
        ({"half": "n // 2"}, {"params": {"A": ["half", "x"]}, "constraints": ["A == 'half'"]}, 1),
    ],
)
def test_a_name_stands_for_its_whole_expression(let, change, valid):
    assert run_json("cltuner", "space", save(SPACE | {"let": let} | change))["valid"] == valid


@pytest.mark.parametrize(
    ("let", "constraint", "message"),
    [
        (["A"], "True", "let: must be an object"),
        ({"x": [1]}, "True", "let.x: must be a number or an expression"),
        ({"x": "A) + (B"}, "x", "let.x: "),
        ({"x": "y", "y": "A"}, "x", '"y" must come earlier'),
        ({"x": "x + 1"}, "x", '"x" must come earlier'),
        ({"n": 1}, "True", 'let.n: is in "shape" too'),
        ({"A": 1}, "True", 'let.A: is in "params" too'),
        ({"if": 1}, "True", "cannot be a name"),
        ({"x": "C"}, "x", 'unknown name "C"'),
        ({"x": "n"}, "any(x == 1 for n in [1])", "rename the variable"),
        ({"x": "n"}, "any(x == 1 for x in [1])", "rename the variable"),
        ({"x0": 1} | {f"x{i + 1}": f"x{i} + x{i}" for i in range(60)}, "x60", "too long"),
    ],
)
def test_a_mistake_is_refused_with_its_place(let, constraint, message):
    spec = save(SPACE | {"let": let, "constraints": [constraint]})
    said = run("cltuner", "space", spec, code=2).stderr
    assert "spec.json:" in said
    assert message in said


def test_the_store_gets_the_expressions_written_out():
    def spec(count):
        return {
            "source": {"text": "kernel void k(global int *o, int v) {o[get_global_id(0)] = v+D;}"},
            "kernel": "k",
            "shape": {"n": 4},
            "defines": {"D": count},
            "global": [count],
            "args": [
                {"name": "count", "type": "int", "size": count, "access": "out", "expect": 16},
                {"name": "v", "type": "int", "value": count},
            ],
        }

    run("cltuner", "build", save(spec("count") | {"let": {"count": "2 * n"}}), "--records", "a")
    run("cltuner", "build", save(spec("(2 * n)")), "--records", "b")
    named, plain = (next(Path(store, "operations").iterdir()) for store in "ab")
    assert named.read_text() == plain.read_text()
