"""`"access": "weight"`: inputs that a store and its bundles keep, and that plans upload."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from clients import python
from programs import BUILD, QUICK, ROOT, run

SOURCE = """kernel void weigh(global float *y, global const float *x, global const float *w,
                  read_only image2d_t bias) {
    int i = get_global_id(0);
    y[i] = x[i] * w[i] + read_imagef(bias, (int2)(i, 0)).x;
}"""
X, W, BIAS = np.random.default_rng(0).random((3, 16), np.float32)


def build(code=0, **changes):
    for name, array in {"x": X, "w": W, "bias": BIAS, "y": X * W + BIAS}.items():
        np.save(name, array)
    image = {"type": "image2d", "width": 16, "height": 1, "channel_order": "R"}
    args = [
        {"name": "y", "type": "float", "access": "out", "expect": {"file": "y.npy"}},
        {"name": "x", "type": "float", "fill": {"file": "x.npy"}},
        {"name": "w", "type": "float", "access": "weight", "fill": {"file": "w.npy"}} | changes,
        {"name": "bias", **image, "access": "weight", "fill": {"file": "bias.npy"}},
    ]
    spec = {"source": {"text": SOURCE}, "kernel": "weigh", "global": [16], "args": args}
    Path("weigh.json").write_text(json.dumps(spec))
    return run("cltuner", "build", "weigh.json", "--records", "store", code=code)


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    for name, value in QUICK.items():
        monkeypatch.setenv(name, value)


# It runs the plan with the stored weights, and then with one of them replaced.
CLIENT = """
import clprobe, numpy as np, pyopencl as cl, pyopencl.array

store = clprobe.Store("store")
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
x = cl.array.to_device(queue, np.load("x.npy"))
y = cl.array.empty_like(x)
plan = store.plan(queue, "weigh", no_compile=True)
plan(x=x, y=y)
own = y.get()
plan(w=x)
np.save("got.npy", [own, y.get()])
"""


def run_plan(client=CLIENT):
    return subprocess.run([*python(), "-c", client], capture_output=True, text=True)


def test_a_plan_uploads_its_weights_unless_they_are_given():
    build()
    for name in ("w", "bias"):
        os.remove(f"{name}.npy")
    done = run_plan()
    assert done.returncode == 0, done.stderr
    np.testing.assert_allclose(np.load("got.npy"), [X * W + BIAS, X * X + BIAS], rtol=1e-6)


# Python has no call of its own for a bundle, so this opens one as the generated header does.
OPEN_BUNDLE = """
import ctypes
store = clprobe.Store.__new__(clprobe.Store)
store._handle = ctypes.c_void_p()
assert ctypes.CDLL("./k.so").k_open(ctypes.byref(store._handle), None) == 0
"""


def export(*options):
    run("clrecords", "export", "store", "--format", "c", "--out", "k.c", *options)
    library = [f"-L{BUILD / 'lib'}", f"-Wl,-rpath,{BUILD / 'lib'}", "-lclrecords"]
    compile_line = ["cc", f"-I{ROOT / 'include'}", "-shared", "-fPIC", "k.c", "-o", "k.so"]
    subprocess.run([*compile_line, *library], check=True)
    return Path("k.so").read_bytes()


def test_a_bundle_can_test_itself_if_it_was_given_the_test_data():
    build()
    client = [BUILD / "tests/self_test_client", "./k.so", "weigh", "0", "test"]
    export()
    said = subprocess.check_output(client, text=True)
    assert said.startswith("CLREC_NOT_FOUND") and "--test-data" in said
    bundle = export("--test-data")
    assert X.tobytes() in bundle and len(re.findall(rb"blobs/\w{64}.bin", bundle)) == 3
    assert subprocess.check_output(client, text=True).startswith("CLREC_OK")


def test_a_bundle_has_the_weights_and_no_test_data():
    build()
    bundle = export()
    assert W.tobytes() in bundle and BIAS.tobytes() in bundle and X.tobytes() not in bundle
    assert len(re.findall(rb"blobs/\w{64}.bin", bundle)) == 2
    shutil.rmtree("store")
    done = run_plan(CLIENT.replace('store = clprobe.Store("store")', OPEN_BUNDLE))
    assert done.returncode == 0, done.stderr
    np.testing.assert_allclose(np.load("got.npy"), [X * W + BIAS, X * X + BIAS], rtol=1e-6)


@pytest.mark.parametrize(
    ("harm", "says"), [("lose", "lost the data of the weight 'w'"), ("flip", "checksum")]
)
def test_a_weight_that_is_lost_or_damaged_is_an_error(harm, says):
    build()
    (blob,) = (path for path in Path("store/blobs").iterdir() if path.read_bytes() == W.tobytes())
    if harm == "lose":
        blob.unlink()
    else:
        blob.write_bytes((-W).tobytes())
    assert says in run_plan().stderr
    assert run(
        "clrecords", "export", "store", "--format", "c", "--out", "k.c", code=None
    ).returncode


def test_a_weight_needs_a_file():
    assert 'a "weight" needs its data' in build(code=2, fill="random", size=16).stderr
