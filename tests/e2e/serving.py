"""A kernel that is wrong beyond a size that no audit tries, and ways to ask what a store serves."""

import json
from pathlib import Path

import jsonschema
from programs import QUICK, ROOT, run, run_json

# SHORT keeps its index in 9 bits. The other variant wastes time, so SHORT wins where it is right.
SOURCE = """
kernel void negate(global int *dst, global const int *src)
{
    const int i = get_global_id(0);
    for (volatile int turn = 0; !SHORT && i == 0 && turn < 12000; turn++)
        continue;
    dst[i] = -src[SHORT ? i & 511 : i];
}

kernel void plain(global int *dst, global const int *src)
{
    dst[get_global_id(0)] = -src[get_global_id(0)];
}
"""
TOO_LARGE = 640
SCHEMA = json.loads((ROOT / "schemas" / "record.schema.json").read_text())


def write_negate(source=SOURCE, **changes):
    spec = {
        "source": "negate.cl",
        "kernel": "negate",
        "shape": {"n": 32},
        "params": {"SHORT": [1]},
        "global": ["n"],
        "local": [8],
        "args": [
            {"name": "dst", "type": "int", "size": "n", "access": "out"},
            {"name": "src", "type": "int", "size": "n"},
        ],
        "reference": {"kernel": "plain"},
        **changes,
    }
    Path("negate.cl").write_text(source)
    Path("negate.json").write_text(json.dumps(spec))
    return "negate.json"


def shapes(sizes):
    return [word for n in sizes for word in ("--shape", f"n={n}")]


def make(command, *sizes, options=(), store="store", code=0, env=None):
    """Tunes or builds negate.json."""
    words = [command, "negate.json", "--records", store, "--jobs", 1, *shapes(sizes), *options]
    return run("cltuner", *words, code=code, env=QUICK | {"CLTUNER_OCLGRIND": ""} | (env or {}))


def explain(n, store="store"):
    return run_json("clrecords", "explain", store, "negate", *shapes([n]), code=None, env=QUICK)


def served(*sizes, store="store"):
    """For each size, the SHORT of the record that the library takes, or None."""
    reports = [explain(n, store) for n in sizes]
    return [
        None if one["chosen"] is None else one["records"][one["chosen"]]["params"]["SHORT"]
        for one in reports
    ]


def formats(store="store"):
    files = [json.loads(path.read_text()) for path in Path(store).glob("records/*/*/*.json")]
    for file in files:
        jsonschema.validate(file, SCHEMA)
    return {file["shape"]["n"]: file["format"] for file in files}


def try_at(n, store="store", code=0):
    return run_json("clrecords", "run", store, "negate", *shapes([n]), code=code, env=QUICK)
