"""TVM's modules and blobs, and the walk of docs/guide/tvm.md."""

import hashlib
import io
import json
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pytest
from clients import fill
from programs import ROOT, run, run_json

MODULE = """This text is dropped.
// Function: one
__kernel void one(__global int* restrict a) { a[get_global_id(0)] = 1; }

// Function: two
__kernel void two(__global int* restrict a) { a[get_global_id(0)] = 2; }
// Function: one
The first of two equal names wins.
"""

# TVM's guard, as it turns out on a driver that does not list the extension.
HALF = """#undef cl_khr_fp16
#ifndef cl_khr_fp16
#error "Half precision floating point not supported by OpenCL implementation on your device."
#endif
"""


def read_blob(path):
    stream = io.BytesIO(Path(path).read_bytes())

    def number():
        return struct.unpack("<Q", stream.read(8))[0]

    binaries = {stream.read(number()).decode(): stream.read(number()) for _ in range(number())}
    assert not stream.read()
    return binaries


def test_a_blob_loads_as_tvm_loads_it():
    Path("module.cl").write_text(MODULE)
    run("cltuner", "build", "module.cl", "--records", "store")
    run("clrecords", "export", "store", "--format", "tvm", "--out", "module.bin")
    binaries = read_blob("module.bin")
    assert list(binaries) == ["one", "two"]

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    for value, (name, binary) in enumerate(binaries.items(), 1):
        program = cl.Program(context, context.devices, [binary]).build()
        assert program.kernel_names == name
        buffer, host = cl.Buffer(context, 0, 8), np.zeros(2, np.int32)
        cl.Kernel(program, name)(queue, (2,), (1,), buffer)
        cl.enqueue_copy(queue, host, buffer)
        assert host.tolist() == [value] * 2

    manifest = json.loads(Path("module.bin.manifest.json").read_text())
    assert manifest["source_sha256"] == hashlib.sha256(MODULE.encode()).hexdigest()
    assert manifest["blob_sha256"] == hashlib.sha256(Path("module.bin").read_bytes()).hexdigest()
    assert manifest["device"]["driver"]["driver_version"] == context.devices[0].driver_version

    Path("other.cl").write_text("// Function: three\n__kernel void three(void) {}\n")
    run("cltuner", "build", "other.cl", "--records", "store")
    mixed = run("clrecords", "export", "store", "--format", "tvm", "--out", "mixed.bin", code=2)
    assert "different sources" in mixed.stderr and not Path("mixed.bin").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"kernel void plain(void) {}", "no '// Function: NAME' line"),
        (b"// Function: ../up\n", "function '../up'"),
        (b"// Function: ", "function ''"),
        (b"// Function: a\n\xff", "not UTF-8"),
        (b"// Function: a\n\0", "NUL"),
    ],
)
def test_what_is_no_module(text, message):
    Path("module.cl").write_bytes(text)
    assert message in run("cltuner", "build", "module.cl", code=2).stderr


@pytest.mark.parametrize(("source", "hinted"), [(HALF, True), ("#error cl_khr_fp16\n", False)])
def test_the_option_for_half_precision_is_named(source, hinted):
    Path("fill.cl").write_text(source)
    Path("fill.json").write_text(json.dumps({"source": "fill.cl", "kernel": "fill", "global": [1]}))
    for done in (
        run("cltuner", "build", "fill.json", code=3),
        run("cltuner", "capture", "--out", "out", "--", *fill(), code=4),
        run("clrecords", "exec", "store", "--learn", "--", *fill(), code=4),
    ):
        assert ("-Dcl_khr_fp16" in done.stderr) == hinted


@pytest.mark.heavy
def test_tvms_convolution_agrees_with_the_template(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    Path("target.json").write_text(run("clprobe", "--format", "tvm-target").stdout)
    example = [sys.executable, ROOT / "examples" / "tvm" / "conv2d.py", "--target", "target.json"]
    subprocess.run([*example, "--out", "fused"], check=True)
    subprocess.run([*example, "--out", "padded", "--no-inline"], check=True)
    run("cltuner", "tune", "conv2d", "--budget", 2)
    for folder in ("fused", "padded"):
        assert (
            run_json("cltuner", "compare", f"{folder}/tvm_conv2d.json", "conv2d")["agree"] is True
        )

    run("cltuner", "build", "padded/tvm_conv2d.cl", "--records", "precompiled")
    run("clrecords", "export", "precompiled", "--format", "tvm", "--out", "conv.bin")
    assert list(read_blob("conv.bin")) == ["tvm_conv2d_kernel", "tvm_conv2d_kernel_1"]
