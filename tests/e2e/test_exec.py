"""`clrecords exec`, on PoCL."""

import json
import os
from pathlib import Path

import pytest
from clients import fill, python, scene, write_fill
from programs import BUILD, OCLGRIND, ROOT, run
from replay_driver import recording, replay

from layer import COLD, COMPILING, DEBUG, counts, execute, execute_without_compiling, plain


def test_a_learned_program_behaves_as_a_compiled_one():
    write_fill()
    expected = plain(fill(1, 2), **DEBUG, **COLD)
    assert all(mark in expected.stderr for mark in COMPILING)
    assert "log tells: 1" in expected.stdout and "result: 12 13 12 13" in expected.stdout

    done, summary = execute(fill(1, 2), "--learn", env=DEBUG | COLD)
    assert done.stdout == expected.stdout
    assert counts(summary) == (0, 2, 2)
    done, summary = execute_without_compiling(fill(1, 2))
    assert done.stdout == expected.stdout
    assert counts(summary) == (2, 0, 0)
    assert summary["saved_ns"] is not None and "2 hits, 0 misses; saved" in done.stderr

    # A hit, a miss and a hit again in one program object.
    done, summary = execute(fill(1, 3, 2))
    assert [build["hit"] for build in summary["builds"]] == [True, False, True]
    results = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("result")]
    assert results == ["11", "13", "12"]
    run("clrecords", "verify", "store")


def test_a_server_that_makes_a_kernel_for_each_request_is_learned_before_it_is_killed():
    write_fill()
    assert counts(execute(fill(), "--learn", env={"CLIENT_SERVES": 1} | COLD)[1]) == (0, 1, 1)
    execute_without_compiling(fill())


def test_a_process_that_skips_its_exit_handlers_is_named_as_not_learned():
    done, summary = execute(scene("abrupt_exit"), "--learn")
    (reason,) = summary["not_learned"]
    assert counts(summary) == (0, 1, 0) and "_exit" in reason and reason in done.stderr


@pytest.mark.oclgrind
def test_learning_at_exit_suits_a_driver_with_thread_local_objects():
    program = [*python(), ROOT / "tests/compat/release1.1/app.py"]
    assert counts(execute(program, "--learn", env=OCLGRIND)[1]) == (0, 1, 1)
    assert counts(execute(program, env=OCLGRIND)[1]) == (1, 0, 0)


def test_a_built_capture_answers_until_a_header_is_edited():
    write_fill()
    expected = plain(fill(), **DEBUG).stdout
    run("cltuner", "capture", "--out", "store", "--", *fill())
    run("cltuner", "build", "store", env=COLD)
    assert execute_without_compiling(fill())[0].stdout == expected

    os.rename("headers", "moved")
    assert counts(execute(fill(headers="moved"))[1]) == (1, 0, 0)
    Path("moved/value.h").write_text("#pragma once\n#define VALUE 20\n")
    done, summary = execute(fill(headers="moved"))
    assert counts(summary) == (0, 1, 0) and "result: 20" in done.stdout


def test_a_capture_in_a_subfolder_gives_its_log_and_its_build_time():
    write_fill()
    expected = plain(fill(), **COLD).stdout
    run("cltuner", "capture", "--out", "store/models/one", "--report", "seen", "--", *fill())
    run("cltuner", "build", "store")
    done, summary = execute(fill())
    assert done.stdout == expected
    (launch,) = json.loads(Path("seen").read_text())["kernels"]
    assert summary["builds"][0]["build_ns"] == launch["build_ns"]


def test_a_spec_of_ones_own_answers_a_program_with_that_source():
    write_fill()
    spec = {
        "source": "fill.cl",
        "options": ["-Iheaders", "-DEXTRA=0", "-cl-kernel-arg-info"],
        "kernel": "fill",
        "global": [4],
        "local": [2],
        "args": [{"name": "numbers", "type": "int", "size": 4, "access": "out"}],
    }
    Path("fill.json").write_text(json.dumps(spec))
    run("cltuner", "build", "fill.json", "--records", "store")
    done, summary = execute(fill())
    assert counts(summary) == (1, 0, 0)
    assert "argument: numbers" in done.stdout and "result: 10 11 10 11" in done.stdout


def test_a_damaged_binary_is_compiled_and_learned_again():
    write_fill()
    execute(fill(), "--learn")
    (binary,) = Path("store").rglob("*.clbin")
    binary.write_bytes(binary.read_bytes()[:-9])
    done, summary = execute(fill(), "--learn")
    assert counts(summary) == (0, 1, 1) and "result: 10" in done.stdout
    assert counts(execute(fill())[1]) == (1, 0, 0)


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("value.h", "#define VALUE 30\n", "both the working folder and an -I folder"),
        ("headers/value.h", '#define F "x.h"\n#if 1\n#include F\n#endif\n', "through a macro"),
        (
            "headers/value.h",
            '#if 0\n#include_next "x.h"\n#endif\n#define VALUE 1\n',
            "#include_next",
        ),
        ("headers/value.h", "#if !__has_include(<y.h>)\n#define VALUE 1\n#endif", "__has_include"),
    ],
)
def test_an_include_that_cannot_be_pinned_down_is_never_stored(path, text, reason):
    write_fill()
    Path("headers/x.h").write_text("#define VALUE 40\n")
    Path(path).write_text(text)
    _, summary = execute(fill(), "--learn")
    assert counts(summary) == (0, 1, 0) and reason in summary["builds"][0]["reason"]


def test_an_optional_header_that_appears_is_a_miss():
    write_fill()
    Path("headers/value.h").write_text(
        '#if __has_include("x.h")\n#include "x.h"\n#else\n#define VALUE 10\n#endif\n'
    )
    execute(fill(), "--learn")
    done, summary = execute(fill())
    assert counts(summary) == (1, 0, 0) and "result: 10" in done.stdout
    Path("headers/x.h").write_text("#define VALUE 40\n")
    done, summary = execute(fill(), env=COLD)
    assert counts(summary) == (0, 1, 0) and "result: 40" in done.stdout


def test_a_failed_build_fails_as_usual():
    write_fill()
    expected = plain(fill("oops"))
    done, summary = execute(fill("oops"), "--learn", code=expected.returncode)
    assert (expected.returncode, done.stdout, counts(summary)) == (4, expected.stdout, (0, 1, 0))


def test_one_device_of_two():
    two = {"POCL_DEVICES": "basic pthread"}
    first, summary = execute(scene("two_devices"), "--learn", env=two)
    assert counts(summary) == (0, 1, 1)
    second, summary = execute(scene("two_devices"), env=two)
    assert counts(summary) == (1, 0, 0) and first.stdout == second.stdout == "[False, True]\n"


def test_sub_devices():
    assert counts(execute(scene("sub_devices"), "--learn")[1]) == (0, 2, 2)
    assert counts(execute(scene("sub_devices"))[1]) == (2, 0, 0)


def test_pyopencl_with_threads_and_a_child():
    assert execute(scene("crowd"), "--learn")[1]["learned"] >= 1
    assert counts(execute_without_compiling(scene("crowd"))[1]) == (2, 0, 0)


def test_the_environment_variables_alone():
    write_fill()
    variables = {
        "OPENCL_LAYERS": str(BUILD / "lib" / "libclrecords_layer.so"),
        "CLRECORDS_STORE": "store",
        "CLRECORDS_LOG": "log",
    }
    for learn in ("0", "1", "0"):
        assert "result: 10" in plain(fill(), CLRECORDS_LEARN=learn, **variables).stdout
    events = [json.loads(line)["event"] for line in Path("log").read_text().splitlines()]
    assert events == ["loaded", "miss", "loaded", "miss", "learned", "loaded", "hit"]


def test_a_missing_store_says_what_to_do():
    assert "--learn" in run("clrecords", "exec", "store", "--", "true", code=3).stderr


@pytest.mark.parametrize(
    ("version", "at_once"),
    [("OpenCL 3.0 CUDA 13.0.97", True), ("OpenCL 3.0 PoCL 7.1  Linux, REMOTE, CUDA", False)],
)
def test_only_nvidias_binary_is_learned_as_soon_as_it_is_built(version, at_once):
    """PoCL's has no code for a work size until that has been launched."""
    machine = recording("nvidia_gtx560m")
    machine["platforms"][0]["CL_PLATFORM_VERSION"] = version
    write_fill()
    # The client gives up after reading the build log, since this driver lists no kernels.
    execute(fill(), "--learn", env=replay(machine, log="calls"), code=None)
    calls = Path("calls").read_text()
    assert (calls.index("CL_PROGRAM_BINARIES") < calls.rindex("clGetProgramBuildInfo")) == at_once


def test_one_launch_captured_twice_with_other_data_is_built_once():
    client = """
import sys, numpy as np, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.full(8, int(sys.argv[1]), "i"))
program = cl.Program(context, "kernel void bump(global int *x) { x[get_global_id(0)]++; }")
program.build().bump(queue, [8], [4], data).wait()
"""
    env = {"PYOPENCL_NO_CACHE": 1}
    for value in "12":
        words = ["--out", f"store/{value}", "--", *python(), "-c", client, value]
        run("cltuner", "capture", *words, env=env)
    done = run("cltuner", "build", "store")
    assert "differ only in their arguments" in done.stderr and "1 made, 0 failed" in done.stdout
    assert counts(execute([*python(), "-c", client, "3"], env=env)[1]) == (1, 0, 0)

    second = next(Path("store/2").glob("bump*.json"))
    second.write_text(json.dumps(json.loads(second.read_text()) | {"local": [2]}))
    assert "two different specs" in run("cltuner", "build", "store", code=2).stderr
