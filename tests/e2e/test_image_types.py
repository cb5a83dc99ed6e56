"""Images that are not 2D: in specs, trials, limits, plans and capture."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from clients import python
from programs import BUILD, ROOT, run, run_json

from layer import args_of, assert_reproduced, capture, specs_of

# Each pixel passes through every type of image. FLIP=1 takes the wrong layer.
SOURCE = """
#define AT (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0)
#define INDEX ((AT.z * 2 + AT.y) * 4 + AT.x)
kernel void spread(write_only image1d_buffer_t row, image3d_t volume, image1d_buffer_t gain) {
    write_imagef(row, INDEX, read_imagef(volume, AT) * read_imagef(gain, INDEX));
}
kernel void stack(write_only image2d_array_t layers, image1d_buffer_t row) {
    write_imagef(layers, AT ^ (int4)(0, 0, FLIP && AT.z > 1, 0), read_imagef(row, INDEX));
}"""
VOLUME, GAIN = np.random.default_rng(0).random((2, 4, 2, 4, 4), np.float32)


def write_spec(**changes):
    for name, array in {"volume": VOLUME, "gain": GAIN, "layers": VOLUME * GAIN}.items():
        np.save(name, array)
    flat = {"width": 4, "height": 2}
    row = {"type": "image1d_buffer", "width": 32}
    args = {
        "volume": {"type": "image3d", **flat, "depth": 4, "fill": {"file": "volume.npy"}},
        "gain": {**row, "access": "weight", "fill": {"file": "gain.npy"}},
        "row": {**row, "access": "temp"},
        "layers": {"type": "image2d_array", **flat, "layers": 4, "access": "out"}
        | {"expect": {"file": "layers.npy"}},
    }
    launch = {"global": [4, 2, 4], "local": [4, 1, 1]}
    spec = {
        "name": "images",
        "source": {"text": SOURCE},
        "params": {"FLIP": [0, 1]},
        "args": [{"name": name, **arg, **changes.get(name, {})} for name, arg in args.items()],
        "steps": [
            {"kernel": "spread", **launch, "args": ["row", "volume", "gain"]},
            {"kernel": "stack", **launch, "args": ["layers", "row"]},
        ],
    }
    Path("images.json").write_text(json.dumps(spec))


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))


CLIENT = """
import clprobe, numpy as np, pyopencl as cl

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
def image(shape, **how):
    layout = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    return cl.create_image(queue.context, cl.mem_flags.COPY_HOST_PTR, layout, shape,
                           hostbuf=np.load("volume.npy"), **how)
plan = clprobe.Store("store").plan(queue, "images")
layers = image((4, 2, 4), is_array=True)
plan(volume=image((4, 2, 4)), layers=layers)
got = np.empty((4, 2, 4, 4), np.float32)
cl.enqueue_copy(queue, got, layers, origin=(0, 0, 0), region=(4, 2, 4))
np.save("got.npy", got)
for wrong in layers, image((4, 2, 3)):
    try:
        plan(volume=wrong)
    except Exception as error:
        print(error)
"""


def test_they_are_checked_and_deployed():
    write_spec()
    summary = run_json("cltuner", "tune", "images.json", "--records", "store", "--jobs", "1")
    assert summary["best"]["params"] == {"FLIP": 0}
    assert {k: n for k, n in summary["variants"].items() if n} == {"ok": 1, "wrong_result": 1}

    said = subprocess.check_output([*python(), "-c", CLIENT], text=True)
    np.testing.assert_allclose(np.load("got.npy"), VOLUME * GAIN, rtol=1e-6)
    assert "'volume' must be an image, of type image3d" in said
    assert "is 4 x 2 x 3, and this shape needs 4 x 2 x 4" in said


@pytest.mark.parametrize("options", [[], ["-cl-std=CL3.0", "-Werror"]])
def test_a_kernel_may_ask_about_an_image1d_buffer(options):
    """PoCL before 6.0 lacks these three functions, and aborts without our definitions."""
    source = """
    kernel void ask(global int *told, image1d_buffer_t a, write_only image1d_buffer_t b) {
        told[0] = get_image_width(a);
        told[1] = get_image_width(b);
        told[2] = get_image_channel_order(a) == CLK_RGBA;
        told[3] = get_image_channel_data_type(b) == CLK_FLOAT;
    }"""
    args = [
        {"name": "told", "type": "int", "size": 4, "access": "out", "expect": "[24, 40, 1, 1][i]"},
        {"name": "a", "type": "image1d_buffer", "width": 24},
        {"name": "b", "type": "image1d_buffer", "width": 40, "access": "temp"},
    ]
    spec = {"source": {"text": source}, "kernel": "ask", "global": [1], "args": args}
    Path("ask.json").write_text(json.dumps(spec | {"options": options}))
    assert "against the expected data" in run("cltuner", "build", "ask.json", "--jobs", 1).stdout


APPLICATION = f"""
import numpy as np, pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue, copy = cl.CommandQueue(context), cl.mem_flags.COPY_HOST_PTR
layout = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
pixels = np.arange(128, dtype=np.float32)
hidden = cl.Buffer(context, copy | cl.mem_flags.HOST_NO_ACCESS, hostbuf=pixels)
row = cl.create_image(context, 0, layout, (32,), buffer=hidden)
layers = cl.create_image(context, copy, layout, (4, 2, 4), hostbuf=0 * pixels, is_array=True)
cl.Program(context, {SOURCE!r}).build("-DFLIP=0").stack(queue, (4, 2, 4), None, layers, row).wait()
"""


def test_they_are_captured():
    summary = capture([*python(), "-c", APPLICATION])
    (args,) = map(args_of, specs_of(summary))
    assert {"type": "image2d_array", "layers": 4}.items() <= args["layers"].items()
    assert {"type": "image1d_buffer", "width": 32}.items() <= args["row"].items()
    assert_reproduced(summary)


@pytest.mark.parametrize(
    ("limit", "size"),
    [("image3d_max_depth", 4), ("image_max_array_size", 4), ("image_max_buffer_pixels", 32)],
)
def test_each_type_has_its_own_limits(limit, size):
    write_spec()
    for allowed, valid in (size, 2), (size - 1, 0):
        Path("hw.json").write_text(
            json.dumps({limit: allowed, "image2d_max_width": 4, "max_work_group_size": 64})
        )
        assert run_json("cltuner", "space", "images.json", "--hw", "hw.json")["valid"] == valid


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"row": {"height": 1}}, "height: an image1d_buffer has no such size"),
        ({"layers": {"depth": 4}}, "depth: an image2d_array has no such size"),
        ({"row": {"type": "image2d", "height": 1}}, "'row' is an image of type image2d, but"),
    ],
)
def test_a_wrong_size_or_type_is_named(changes, says):
    write_spec(**changes)
    assert says in run("cltuner", "build", "images.json", "--jobs", "1", code=2).stderr
