"""The main job on a vendor's own driver and compiler, and the half arithmetic that PoCL lacks."""

import subprocess

import pytest
from clinfo_values import compare
from programs import ROOT, run_json

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("intel_runtime")]


def test_the_probe_agrees_with_clinfo():
    hw = run_json("clprobe")
    compared, differences = compare(hw, subprocess.check_output(["clinfo", "--raw"], text=True))
    assert differences == []
    assert compared >= 50
    assert (hw["platform"]["name"], hw["fp16_arithmetic"]) == ("Intel(R) OpenCL", True)


@pytest.mark.parametrize(
    ("spec", "shape"),
    [
        ("gemm", "m=67,n=131,k=259"),
        (ROOT / "tests/data/specs/half_arithmetic/half_arithmetic.json", "pairs=65536"),
    ],
    ids=["gemm", "half"],
)
def test_a_tuned_kernel_runs_from_its_binary(spec, shape):
    tuned = run_json("cltuner", "tune", spec, "--shape", shape, "--budget", 6, "--records", "out")
    assert tuned["variants"]["ok"] == 6
    again = run_json("clrecords", "run", "out", tuned["name"], "--native-only")
    assert (again["loaded_from"], again["correct"]) == ("binary", True)
