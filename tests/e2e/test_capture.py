"""`cltuner capture`, on PoCL."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from clients import fill, python, scene, write_fill
from programs import BUILD, command, run
from replay_driver import recording, replay

from layer import args_of, assert_reproduced, capture, data, plain, specs_of

LAZY = {"OPENCL_LAYERS": BUILD / "tests" / "liblazy_layer.so"}


def test_pyopencl_arrays_are_reproduced_without_its_headers():
    summary = capture(scene("arrays"))
    (spec,) = specs_of(summary)
    assert "pyopencl" not in " ".join(spec.get("options", []))
    assert "#include" not in Path("out", spec["source"]).read_text()
    assert_reproduced(summary)


def test_the_program_sees_no_difference_and_a_wrong_expectation_is_noticed():
    write_fill()
    plain = subprocess.run(fill(), capture_output=True, text=True, check=True).stdout
    done = run("cltuner", "capture", "--out", "out", "--report", "report.json", "--", *fill())
    assert done.stdout.startswith(plain)
    assert done.stdout.removeprefix(plain).splitlines()[1].split()[:4] == ["fill", "4", "2", "1"]
    summary = json.loads(Path("report.json").read_text())
    (row,), (spec,) = summary["kernels"], specs_of(summary)
    assert row["device_ns"] > 0 and row["build_ns"] > 0
    (numbers,) = spec["args"]
    assert (spec["global"], spec["local"]) == ([4], [2])
    assert data(numbers["fill"]).tolist() == [0] * 4
    assert data(numbers["expect"]).tolist() == [10, 11, 10, 11]

    shutil.rmtree("headers")
    assert_reproduced(summary)
    np.save(Path("out", numbers["expect"]["file"]), np.int32([10, 11, 10, 12]))
    assert run("cltuner", "build", "out", "--records", "other", code=None).returncode != 0


def test_a_warm_up_on_constants_gives_way_to_real_data():
    summary = capture(scene("warm_up"))
    (row,), (spec,) = summary["kernels"], specs_of(summary)
    assert row["launches"] == 43
    assert data(args_of(spec)["src"]["fill"]).tolist() == list(range(5, 21))
    assert_reproduced(summary)


def test_every_kind_of_argument():
    summary = capture(scene("kinds"))
    kinds, shrink, deep = specs_of(summary)
    args = args_of(kinds)
    assert kinds["offset"] == [2]
    assert (args["dst"]["type"], args["dst"]["size"]) == ("float2", 6)
    assert args["table"]["memory"] == "constant"
    assert args["tile"] == {"name": "tile", "type": "float", "size": 2, "memory": "local"}
    settings = {"struct": [["shift", "int"], ["scale", "float"]]}
    assert args["how"] == {"name": "how", "type": settings, "hex": "030000000000003f"}
    assert args["pair"]["value"] == [1, 2]
    assert (args["big"]["hex"], args["infinite"]["hex"]) == ("f" * 16, "0000807f")
    assert args["absent"]["null"] is True
    assert data(args["hidden"]["fill"]).tolist() == [100] * 6
    assert shrink["steps"][0]["args"] == ["src", "src", "how", "dst"]
    assert args_of(shrink)["src"]["channel_type"] == "unorm_int8"
    assert {"type": "image3d", "depth": 4}.items() <= args_of(deep)["volume"].items()
    assert_reproduced(summary)


def test_buffers_that_share_memory():
    summary = capture(scene("overlaps"))
    twice, apart, overlapping, inside = map(args_of, specs_of(summary))
    unit = apart["dst"]["size"]
    assert twice["src"] == {"name": "src", "alias": "dst", "type": "int"}
    assert data(apart["src"]["fill"])[0] == 2 * unit
    assert overlapping["parent-2"]["size"] == 3 * unit
    assert (overlapping["dst"]["offset"], overlapping["src"]["offset"]) == (unit, 0)
    assert (inside["dst"]["alias"], inside["dst"]["offset"]) == ("src", unit)
    assert_reproduced(summary)


def test_threads_queues_and_a_child_share_one_table():
    summary = capture(scene("crowd"))
    launches = {}
    for row, spec in zip(summary["kernels"], specs_of(summary), strict=True):
        numbers, step = spec["args"]
        launches[step["value"]] = row["launches"]
        assert (data(numbers["expect"]) - data(numbers["fill"])).tolist() == [step["value"]] * 16
    assert launches == {1: 30, 2: 20}


def test_a_launch_that_waits_for_its_own_thread_does_not_hang():
    summary = capture(scene("gated"), timeout=120)
    never, later = summary["kernels"]
    assert "user event" in never["reason"]
    assert (later["launches"], later["reason"]) == (2, None)
    assert data(specs_of(summary)[0]["args"][0]["fill"])[0] == 3


def test_a_launch_behind_a_failed_user_event_does_not_hang():
    never, other = capture(scene("cancelled"), timeout=120)["kernels"]
    assert "user event" in never["reason"] and other["spec"]


def test_a_launch_from_an_event_callback_does_not_hang():
    """The callback runs on the driver's only thread."""
    summary = capture(scene("called_back"), env={"POCL_MAX_PTHREAD_COUNT": 1}, timeout=120)
    never, later = summary["kernels"]
    assert "event callback" in never["reason"]
    assert (later["launches"], later["reason"]) == (2, None)
    assert data(specs_of(summary)[0]["args"][0]["fill"])[0] == 13


def test_a_launch_that_waits_for_a_queue_not_yet_flushed_does_not_hang():
    (spec,) = specs_of(capture(scene("late_flush"), env=LAZY, timeout=120))
    assert data(spec["args"][0]["fill"]).tolist() == [10] * 16


@pytest.mark.parametrize(
    ("options", "captured", "reason"),
    [
        (["--kernel", "oth*"], ["other"], "--kernel"),
        (["--exclude", "other", "--max-specs", 2], ["add", "add"], "--max-specs"),
        # A launch's output is the next one's input, and is stored once.
        (["--max-bytes", "13K"], ["add", "add"], "--max-bytes"),
    ],
)
def test_filters_and_caps(options, captured, reason):
    summary = capture(scene("steps"), *options)
    assert [spec["kernel"] for spec in specs_of(summary)] == captured
    assert sum(row["launches"] for row in summary["kernels"]) == 6
    assert any(reason in (row["reason"] or "") for row in summary["kernels"])
    written = sum(path.stat().st_size for path in Path("out/data").iterdir())
    assert written == summary["data_bytes"] <= summary["max_bytes"]


def test_a_launch_that_a_spec_cannot_state_is_listed():
    summary = capture(scene("unstatable"))
    reasons = ["no work-items", "does not divide", "shared virtual memory", "clSetKernelExecInfo"]
    for row, reason in zip(summary["kernels"], reasons, strict=True):
        assert reason in row["reason"]
    assert not list(Path("out").glob("*.json"))


def capture_on_two_cards(launch_ns=10000):
    machine = recording("amd_polaris_two_same_name")
    machine["platforms"][0]["CL_PLATFORM_VERSION"] = "OpenCL 1.2"
    for device in machine["platforms"][0]["devices"]:
        device["launch_ns"] = launch_ns
    return capture(scene("built_apart"), env=replay(machine))["kernels"]


def test_a_launch_never_gets_the_options_of_another_devices_build():
    """PoCL keeps only a program's last build."""
    earlier, last = capture_on_two_cards()
    assert "built again for another device" in earlier["reason"]
    assert "does not say what its arguments are" in last["reason"]


def test_the_device_time_is_what_the_drivers_events_report():
    rows = capture_on_two_cards(launch_ns=7000)
    assert [(row["launches"], row["device_ns"]) for row in rows] == [(1, 7000)] * 2


def test_sub_devices():
    specs = specs_of(capture(scene("sub_devices")))
    assert [data(spec["args"][0]["expect"])[0] for spec in specs] == [1, 2]


def test_a_failed_build_shows_the_options_that_it_was_given():
    done = run("cltuner", "capture", "--out", "out", "--", *scene("failed_build"))
    assert done.stdout == "-DONE=1\n"


def test_a_program_without_source_is_listed():
    done = run("cltuner", "capture", "--out", "out", "--", *scene("from_binary"))
    assert "not captured: add (global 16): its program was made from a binary" in done.stdout


def test_a_child_is_captured_beside_a_layer_of_the_users():
    """The parent starts the system's loader, which may cut the list of layers short."""
    script = (
        "import ctypes, subprocess, sys; count = ctypes.byref(ctypes.c_uint());"
        "ctypes.CDLL('libOpenCL.so.1').clGetPlatformIDs(0, None, count);"
        "subprocess.run(sys.argv[1:], check=True)"
    )
    (spec,) = specs_of(capture([*python(), "-c", script, *scene("late_flush")], env=LAZY))
    assert spec["kernel"] == "add"


def test_two_loaders_in_one_process():
    (spec,) = specs_of(capture(scene("two_loaders")))
    assert data(spec["args"][0]["expect"])[0] == 7


@pytest.mark.parametrize(("script", "code"), [("exit 0", 0), ("exit 7", 7), ("kill -9 $$", 137)])
def test_output_and_exit_status_pass_through(script, code):
    words = ["sh", "-c", f"echo out; echo err >&2; {script}"]
    done = run("cltuner", "capture", "--out", "out", "--", *words, code=code)
    assert done.stdout == "out\n"
    assert done.stderr.startswith("err\n") and "never loaded the layer" in done.stderr


def test_a_signal_reaches_the_program_and_nothing_is_left(tmp_path):
    Path("temporary").mkdir()
    with subprocess.Popen(
        command("cltuner", "capture", "--out", "out", "--", "sh", "-c", "echo; exec sleep 100"),
        stdout=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(tmp_path / "temporary")},
    ) as wrapper:
        wrapper.stdout.readline()
        wrapper.terminate()
        assert wrapper.wait(50) == 128 + signal.SIGTERM
    assert not os.listdir("temporary")


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["--", "true"], 2, "--out DIR"),
        (["--out", "out"], 2, "after '--'"),
        (["--out", "out", "--max-bytes", "-1", "--", "true"], 2, "512M"),
        (["--out", "out", "--max-bytes", "99999999999G", "--", "true"], 2, "512M"),
        (["--out", "out", "--", "./absent"], 127, "cannot run ./absent"),
    ],
)
def test_bad_usage(words, code, message):
    assert message in run("cltuner", "capture", *words, code=code).stderr


def test_the_layer_is_found_beside_a_moved_program(tmp_path):
    for folder in ("bin", "lib"):
        Path("moved", folder).mkdir(parents=True)
    shutil.copy(BUILD / "bin" / "cltuner", "moved/bin")
    words = ["moved/bin/cltuner", "capture", "--out", "out", "--", "printenv", "OPENCL_LAYERS"]
    assert "install it there" in subprocess.run(words, capture_output=True, text=True).stderr
    layer = Path(shutil.copy(BUILD / "lib" / "libclrecords_layer.so", "moved/lib")).resolve()
    assert subprocess.run(words, capture_output=True, text=True).stdout == f"{layer}\n"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", layer], text=True)
    assert symbols.split() == [
        "clDeinitLayer",
        "clGetLayerInfo",
        "clInitLayer",
        "clInitLayerWithProperties",
    ]


def test_a_queue_lists_the_properties_that_it_was_given():
    script = (
        "import pyopencl as cl; queue = cl.CommandQueue(cl.create_some_context(False));"
        "print(queue.get_info(cl.command_queue_info.PROPERTIES_ARRAY))"
    )
    program = [sys.executable, "-c", script]
    captured = run("cltuner", "capture", "--out", "out", "--", *program)
    expected = plain(program).stdout
    assert expected.startswith("[") and captured.stdout.startswith(expected)
