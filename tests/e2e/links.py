"""What the tests of remote tuning share: a tiny spec, launchers, and what a store must hold."""

import json
import shlex
import sys
import time
from pathlib import Path

from programs import BUILD, ROOT, run
from stores import trials

CLTUNER = BUILD / "bin" / "cltuner"
SOURCE = """kernel void fill(global int *out)
{
    out[get_global_id(0)] = V - V + 7;
    while (V == 99)
        ((volatile global int *)out)[0] = 7;
}
"""


def write_spec(values, **more):
    """A spec with one variant for each value. The variant 99 never ends."""
    Path("fill.cl").write_text(SOURCE)
    out = {"name": "out", "type": "int", "size": 8, "access": "out"}
    spec = {"name": "fill", "source": "fill.cl", "kernel": "fill", "global": [8], "args": [out]}
    spec |= {"params": {"V": list(values)}, "reference": {"params": {"V": 0}}, **more}
    Path("fill.json").write_text(json.dumps(spec))
    return "fill.json"


def tune_words(spec, *options, store="store"):
    return ["cltuner", "tune", spec, "--records", store, "--no-race", "--json", *options]


def tune(spec, *options, store="store", **how):
    """The summary, if there is one, and what went to stderr."""
    done = run(*tune_words(spec, *options, store=store), **how)
    return json.loads(done.stdout or "null"), done.stderr


def script(name, body):
    Path(name).write_text(f"#!/bin/sh\n{body}\n")
    Path(name).chmod(0o755)
    return f"./{name}"


def relay(name, fault="none", at="hello:1", times=1):
    fault = fault if isinstance(fault, str) else json.dumps(fault)
    program = ROOT / "tests" / "e2e" / "relay.py"
    return ["--via", shlex.join([sys.executable, "-S", str(program), name, fault, at, str(times)])]


def relayed(name, kind):
    heads = map(json.loads, Path(f"{name}.log").read_text().splitlines())
    return [head for head in heads if head["type"] == kind]


def outcomes(store="store"):
    return sorted((int(row["V"]), row["status"]) for row in trials(store))


def assert_each_tried_once(values, store="store"):
    assert outcomes(store) == [(value, "ok") for value in values]
    run("clrecords", "verify", store)


def wait_until(condition, limit_s=120):
    deadline = time.monotonic() + limit_s
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_here():
    """The workers and launchers that were started in this test's folder, and still run."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_worker = (process / "cmdline").read_bytes().endswith(b"\0worker\0")
            if is_worker and (process / "cwd").resolve() == Path.cwd():
                found.append(int(process.name))
        except OSError:
            continue
    return found
