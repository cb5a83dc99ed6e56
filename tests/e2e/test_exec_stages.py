"""Programs that link, load their own binaries, or have no loader with layers, on PoCL."""

import subprocess
import sys
from pathlib import Path

import pytest
from clients import FILL, fill, python, write_fill
from programs import BUILD, ROOT, run

from layer import COLD, assert_reproduced, capture, counts, execute, execute_without_compiling

HEAVY = pytest.mark.heavy


def stages(how, gain=7):
    return [str(BUILD / "tests" / "client_stages"), how, str(gain)]


@pytest.mark.parametrize("how", ["units", pytest.param("binary", marks=HEAVY)])
def test_it_is_learned_and_starts_without_compiling(how):
    first, summary = execute(stages(how), "--learn", env=COLD)
    assert counts(summary) == (0, 1, 1) and "result: 26" in first.stdout
    assert execute_without_compiling(stages(how))[0].stdout == first.stdout
    # The kernel's unit is known and is put off, so it must be compiled once the link misses.
    done, summary = execute(stages(how, 8))
    assert counts(summary) == (0, 1, 0) and "result: 29" in done.stdout


@HEAVY
@pytest.mark.parametrize("how", ["link", "library", "binary"])
def test_it_is_captured(how):
    assert_reproduced(capture(stages(how)))
    Path("out").rename("store")
    done, summary = execute(stages(how))
    assert counts(summary) == (1, 0, 0) and "result: 26" in done.stdout


def test_a_unit_that_does_not_compile_fails_at_its_own_call():
    done, _ = execute(stages("link", "oops"), "--learn", code=4)
    assert done.stdout.startswith("clCompileProgram")


@HEAVY
def test_tinygrad_is_captured_and_starts_without_compiling():
    sum_up = "from tinygrad import Tensor; print((Tensor([1., 2, 3], device='CL') * 2).tolist())"
    program = ["env", f"XDG_CACHE_HOME={Path.cwd()}", *python(), "-c", sum_up]
    # This fills tinygrad's own cache, from which the later runs would get binaries without source.
    subprocess.run(program, check=True)
    assert_reproduced(capture(program))
    assert execute(program, "--learn", env=COLD)[1]["learned"]
    done, _ = execute_without_compiling(["env", "CCACHE=0", *program])
    assert done.stdout == "[2.0, 4.0, 6.0]\n"


def write_old_loader(path):
    """The real loader, with the variable's name spoiled as if it had never known it."""
    libraries = subprocess.run(["ldd", fill()[0]], capture_output=True, text=True).stdout.split()
    loader = Path(libraries[libraries.index("libOpenCL.so.1") + 2])
    path.parent.mkdir()
    path.write_bytes(loader.read_bytes().replace(b"OPENCL_LAYERS", b"OPENCL_XXXXXX"))


def test_the_layer_is_preloaded_where_the_systems_library_has_no_layers(tmp_path):
    write_old_loader(tmp_path / "old/libOpenCL.so.1")
    write_fill()
    old = {"LD_LIBRARY_PATH": tmp_path / "old"}
    done = run("cltuner", "capture", "--out", "out", "--", *fill(), env=old)
    assert "result: 10" in done.stdout and "1 spec in out" in done.stdout
    assert "version" not in done.stderr


def test_preload_reaches_a_program_that_brings_its_own_loader(tmp_path):
    write_old_loader(tmp_path / "own/libOpenCL.so.1")
    write_fill()
    program = ["env", f"LD_LIBRARY_PATH={tmp_path}/own", *fill()]
    assert "try --preload" in run("cltuner", "capture", "--out", "out", "--", *program).stderr
    (launch,) = capture(program, "--preload")["kernels"]
    assert launch["spec"] and launch["launches"] == 1


BORROWED_CONTEXT = """
import ctypes as c, pyopencl as cl

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
other = c.CDLL("libOpenCL.so.1")
numbers = cl.Buffer(queue.context, 0, 16)
other.clCreateProgramWithSource.restype = other.clCreateKernel.restype = c.c_void_p
source = c.c_char_p(b"kernel void count(global int *a) { a[get_global_id(0)] = 7; }")
context = c.c_void_p(queue.context.int_ptr)
program = c.c_void_p(other.clCreateProgramWithSource(context, 1, c.byref(source), None, None))
other.clBuildProgram(program, 0, None, None, None, None)
kernel = c.c_void_p(other.clCreateKernel(program, b"count", None))
other.clSetKernelArg(kernel, 0, c.c_size_t(8), c.byref(c.c_void_p(numbers.int_ptr)))
size, handle = c.byref(c.c_size_t(4)), c.c_void_p(queue.int_ptr)
assert not other.clEnqueueNDRangeKernel(handle, kernel, 1, None, size, None, 0, None, None)
queue.finish()
"""


def test_a_library_that_borrows_its_context_from_another_loader_is_captured():
    """pyvkfft links the system's loader, and gets its queue from the one in PyOpenCL's wheel."""
    (launch,) = capture([*python(), "-c", BORROWED_CONTEXT])["kernels"]
    assert launch["spec"] and launch["launches"] == 1


@HEAVY
def test_the_example_replaces_a_kernel_of_tinygrads(monkeypatch):
    if python() != [sys.executable]:
        pytest.skip("the example starts Python without ASan's runtime")
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=":")
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path.cwd()))
    race = [sys.executable, ROOT / "examples/replace/compare.py", "out", "64", "9", "3"]
    done = subprocess.run(race, capture_output=True, text=True)
    assert done.returncode == 0 and "3 launches replaced by box" in done.stderr, done.stderr


@HEAVY
def test_an_include_that_the_options_name_is_followed():
    """hashcat finds its headers in this way."""
    write_fill()
    Path("fill.cl").write_text(FILL.replace('"value.h"', "QUOTED(FOLDER/value.h)"))
    program = fill("0 -D FOLDER=headers -D TEXT(x)=#x -D QUOTED(x)=TEXT(x)", headers=".")
    assert counts(execute(program, "--learn")[1]) == (0, 1, 1)
    assert counts(execute(program)[1]) == (1, 0, 0)
    Path("headers/value.h").write_text("#define VALUE 20\n")
    done, summary = execute(program, env=COLD)
    assert counts(summary) == (0, 1, 0) and "result: 20" in done.stdout
