"""The way from PTX to a cubin, with a stand-in for NVIDIA's driver (tests/support/shim)."""

import json
import re
from pathlib import Path

import pytest
from programs import BUILD, run, run_json
from stores import FAULTS
from tuning import binaries, write_spec


def nvidia(fault="", shim="nvidia"):
    return {
        "LD_PRELOAD": BUILD / "tests" / f"lib{shim}_shim.so",
        "ASAN_OPTIONS": FAULTS["ASAN_OPTIONS"],
        "NVIDIA_FAULT": fault,
    }


def is_ptx(path):
    return b"\n.target sm_" in Path(path).read_bytes()[:100]


@pytest.mark.parametrize("command", ["tune", "build"])
def test_a_record_has_a_cubin_with_the_ptx_behind_it(command):
    spec = write_spec([0, 1, 2], own_builds=True)
    best = run_json("cltuner", command, spec, "--records", "store", env=nvidia())["best"]
    assert best["binary_kind"] == "native" and not is_ptx(best["binary"])
    assert sorted(map(is_ptx, binaries())) == [False, True]

    loaded = run_json("clrecords", "run", "store", "twice", "--no-compile", env=nvidia())
    assert (loaded["origin"], loaded["correct"]) == ("native binary", True)
    Path(best["binary"]).write_bytes(b"")
    loaded = run_json("clrecords", "run", "store", "twice", "--no-compile", env=nvidia())
    assert (loaded["origin"], loaded["correct"]) == ("portable binary", True)

    assert (
        run_json("clrecords", "rebuild", "store", env=nvidia())["best"]["binary_kind"] == "native"
    )
    run("clrecords", "verify", "store")


@pytest.mark.parametrize(("fault", "cause"), [("no_link", "218"), ("bad_cubin", "its check: ")])
def test_without_a_working_cubin_the_record_has_ptx_and_says_so(fault, cause):
    spec = write_spec([0, 1], own_builds=True)
    done = run("cltuner", "tune", spec, "--records", "store", "--json", env=nvidia(fault))
    summary = json.loads(done.stdout)
    assert "the record holds PTX" in done.stderr and cause in done.stderr
    assert (summary["best"]["binary_kind"], summary["variants"]["ok"]) == ("portable", 2)
    assert list(map(is_ptx, binaries())) == [True]


@pytest.mark.parametrize(("fault", "kind"), [("no_link", "native"), ("no_compile", "portable")])
def test_the_drivers_ptx_compiler_needs_no_linker(fault, kind):
    built = run_json("cltuner", "build", write_spec([0]), env=nvidia(fault, "ptx_compiler"))
    assert built["best"]["binary_kind"] == kind


def test_large_local_arrays_get_a_cubin_on_hopper():
    built = run_json("cltuner", "build", write_spec([0]), env=nvidia("large_locals"))
    assert built["best"]["binary_kind"] == "native"


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("fault", "cause"), [("no_link", "218"), ("no_launch", "its check: .*CL_")]
)
def test_a_range_falls_back_to_ptx_too(fault, cause):
    words = [write_spec([0], local=[1]), "--shape", "n=1..3", "--records", "store"]
    done = run("cltuner", "tune", *words, "--time-limit", 20, env=nvidia(fault))
    assert re.search(rf"{cause}.*\); the record holds PTX", done.stderr)
    assert list(map(is_ptx, binaries())) == [True]
