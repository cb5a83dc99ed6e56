"""Running programs under `cltuner capture` (into out/) and `clrecords exec` (from store/)."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
from programs import run

COMPILING = ["building from sources", "Linking final module"]
DEBUG = {"POCL_DEBUG": "llvm,general"}
COLD = {"POCL_KERNEL_CACHE": "0"}


def execute(program, *options, **how):
    done = run("clrecords", "exec", "store", "--report", "report", *options, "--", *program, **how)
    return done, json.loads(Path("report").read_text())


def counts(summary):
    return summary["hits"], summary["misses"], summary["learned"]


def plain(program, **env):
    return subprocess.run(program, capture_output=True, text=True, env={**os.environ, **env})


def execute_without_compiling(program):
    """PoCL's own debug output says when its compiler runs, on source or at a first launch."""
    fresh = {"POCL_CACHE_DIR": Path("fresh").resolve(), **DEBUG, **COLD}
    done, summary = execute(program, env=fresh)
    assert not [mark for mark in COMPILING if mark in done.stderr]
    assert summary["hits"] and not summary["misses"]
    shutil.rmtree("fresh")
    return done, summary


def capture(program, *options, **how):
    done = run("cltuner", "capture", "--out", "out", "--json", *options, "--", *program, **how)
    return json.loads(done.stdout)


def specs_of(summary):
    return [json.loads(Path(row["spec"]).read_text()) for row in summary["kernels"] if row["spec"]]


def args_of(spec):
    return {arg["name"]: arg for arg in spec["args"]}


def data(reference):
    return np.load(Path("out", reference["file"]))


def assert_reproduced(summary):
    """Building runs each spec, and stores a record only if it gives the expected output."""
    run("cltuner", "build", "out")
    names = sorted(spec["name"] for spec in specs_of(summary))
    assert names
    assert (
        sorted(r["name"] for r in json.loads(run("clrecords", "list", "out", "--json").stdout))
        == names
    )
    for spec in specs_of(summary):
        assert any("expect" in arg for arg in spec["args"])
