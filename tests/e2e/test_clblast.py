"""A real client of the layer. PoCL takes many seconds over CLBlast's GEMM program."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from clients import sgemm
from programs import run

from layer import (
    COLD,
    args_of,
    assert_reproduced,
    data,
    execute,
    execute_without_compiling,
    specs_of,
)

pytestmark = pytest.mark.heavy


def result_of(done):
    return json.loads(done.stdout.splitlines()[0])["sha256"]


def test_sgemm_is_captured_reproduced_and_answered():
    first = run("cltuner", "capture", "--out", "out", "--report", "report", "--", *sgemm())
    summary = json.loads(Path("report").read_text())
    assert summary["specs"] == len(summary["kernels"])
    (spec,) = [spec for spec in specs_of(summary) if spec["kernel"].startswith("Xgemm")]
    # CLBlast's types are typedefs that hang on a macro.
    assert all(arg["type"].startswith(("float", "int")) for arg in spec["args"])
    a, b, _ = np.random.default_rng(1).random((3, 64, 64), np.float32)
    np.testing.assert_allclose(data(args_of(spec)["cgm"]["expect"]), (a @ b).ravel(), rtol=1e-4)
    assert_reproduced(summary)
    os.rename("out", "store")
    assert result_of(execute_without_compiling(sgemm())[0]) == result_of(first)


def test_sgemm_is_learned_although_clblast_reads_the_binary_before_it_launches():
    first, _ = execute(sgemm(), "--learn", env=COLD)
    assert result_of(execute_without_compiling(sgemm())[0]) == result_of(first)
