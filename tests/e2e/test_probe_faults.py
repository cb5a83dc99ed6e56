"""A driver that prints, refuses, crashes or hangs."""

import json
import os
import select
import subprocess
import time
from pathlib import Path

import pytest
from programs import command, run, run_json
from replay_driver import replay

AMD = "amd_gfx906_after_empty_clover"


def test_a_printing_driver_leaves_stdout_alone():
    done = run("clprobe", env=replay("mali_g610_and_pocl", "print *"))
    assert done.stdout == run("clprobe", env=replay("mali_g610_and_pocl")).stdout
    assert "a line on stdout" in done.stderr


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        ("crash clBuildProgram", "crashed"),
        ("exit clCreateKernel", "ended the process"),
        ("hang clBuildProgram", "no answer in 2 s"),
        ("refuse clCreateContext", "CL_OUT_OF_RESOURCES"),
    ],
)
def test_a_failing_test_kernel_costs_only_its_fact(fault, says):
    done = run("clprobe", "--timeout", 2, env=replay("adreno_650", fault))
    assert says in done.stderr
    whole = run_json("clprobe", env=replay("adreno_650"))
    assert json.loads(done.stdout) == whole | {"preferred_work_group_size_multiple": None}


def test_a_dump_goes_on_after_a_crash():
    env = replay("amd_polaris_two_same_name", "crash clBuildProgram")
    devices = json.loads(run("clprobe", "--dump", env=env).stdout)["platforms"][0]["devices"]
    found = [(d["CL_DEVICE_MAX_CLOCK_FREQUENCY"], d["kernel_build_fails"]) for d in devices]
    assert found == [(1366, True), (1244, True)]


def test_a_refused_query_is_null():
    hw = run_json("clprobe", env=replay(AMD, "refuse clGetDeviceInfo on=GLOBAL_MEM_SIZE"))
    assert hw == run_json("clprobe", env=replay(AMD)) | {"global_mem_bytes": None}


def test_any_one_call_may_be_refused():
    run("clprobe", env=replay("adreno_650", log="calls"))
    for nth in range(1, len(Path("calls").read_text().splitlines()) + 1):
        done = run("clprobe", code=None, env=replay("adreno_650", f"refuse * nth={nth}"))
        if done.returncode == 0:
            assert json.loads(done.stdout)["format"] == 1
        else:
            assert done.returncode in (1, 3)
            assert "error: " in done.stderr
        assert "crashed" not in done.stderr, nth


def test_a_crash_while_listing_says_what_to_do():
    done = run("clprobe", code=1, env=replay(AMD, "crash clGetDeviceIDs"))
    assert "crashed" in done.stderr
    assert "OCL_ICD_VENDORS" in done.stderr


def test_a_failing_platform_is_skipped_with_a_warning():
    done = run("clprobe", env=replay("mali_g610_and_pocl", "refuse clGetDeviceIDs on=ARM"))
    assert json.loads(done.stdout)["device"]["type"] == "cpu"
    assert "ARM Platform" in done.stderr


def test_no_context_is_made_where_a_query_settles_the_width():
    run("clprobe", env=replay(AMD, log="calls"))
    assert "WAVEFRONT_WIDTH" in Path("calls").read_text()
    assert "clCreateContext" not in Path("calls").read_text()


def test_a_failing_benchmark_costs_only_its_figure():
    done = run("clprobe", "--bench", env=replay(AMD, "crash clBuildProgram on=tile["))
    bench = json.loads(done.stdout)["bench"]
    assert "local memory benchmark failed" in done.stderr
    assert bench["local_mem_bytes_per_s"] is None
    # Every replayed launch waits 1 us and runs 10 us.
    assert bench["launch_latency_ns"] == 1000
    assert bench["memory_bytes_per_s"] == 2**31 * 10**5


def test_the_child_dies_with_its_parent():
    env = os.environ | replay("adreno_650", "hang clBuildProgram", log="calls")
    Path("calls").touch()
    with subprocess.Popen(command("clprobe"), env=env, stderr=subprocess.PIPE) as probe:
        while "clBuildProgram" not in Path("calls").read_text():
            assert probe.poll() is None
            time.sleep(0.01)
        probe.kill()
        # The pipe ends only when the child, which shares it, is gone too.
        assert select.select([probe.stderr], [], [], 60)[0]
        assert probe.stderr.read() == b""
