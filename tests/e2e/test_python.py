"""The Python package, on the programs of the build. test_install.py covers the wheel."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import clprobe
import numpy as np
import pytest
from clients import python
from programs import BUILD, QUICK, ROOT, run_json

SCALE = """kernel void scale(global float *dst, global const float *src, int n, float gain) {
    int i = get_global_id(0);
    if (i < n) dst[i] = gain * src[i] + (WX == 8);
}"""
X = np.linspace(1, 2, 100, dtype=np.float32).reshape(10, 10)


@pytest.fixture(autouse=True)
def built_programs(monkeypatch):
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
    monkeypatch.setenv(
        "PYTHONPATH", os.pathsep.join(map(str, [ROOT / "python", Path(__file__).parent]))
    )
    for name, value in QUICK.items():
        monkeypatch.setenv(name, value)


def tune_scale(source=SCALE, x=X, **changes):
    settings = {
        "args": {"dst": clprobe.Out(x.shape, x.dtype), "src": x, "n": x.size, "gain": 2.0},
        "params": {"WX": np.array([8, 16])},
        "global_size": ["round_up(n, WX)"],
        "local_size": "WX",
        "reference": lambda src, gain: {"dst": gain * src},
        "records": Path("out"),
        "jobs": 1,
    }
    return clprobe.tune(source, "scale", **settings | changes)


def test_probe_gives_hw_json():
    assert clprobe.probe(warp_size=4) == run_json("clprobe", "--warp-size", 4)
    with pytest.raises(clprobe.NotFoundError, match="9"):
        clprobe.probe(device=9)
    with pytest.raises(clprobe.BadInputError, match="--no-such"):
        clprobe.probe(no_such=True)


def use_plans():
    """Runs in a process of its own, which loads a driver and the library."""
    import pyopencl as cl
    import pyopencl.array

    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    store = clprobe.Store("out")
    plan = store.plan(queue, "scale", no_compile=True)
    assert (plan.info["params"], plan.info["shape"]) == ({"WX": 16}, {"n": 100})
    src = cl.array.to_device(queue, X)
    dst = cl.array.empty_like(src)
    with pytest.raises(clprobe.BadInputError, match="src"):
        plan(dst=dst)
    plan(src=src)
    assert np.array_equal(dst.get(), 2 * X)
    plan(dst=dst.data, gain=3).wait()
    assert np.array_equal(dst.get(), 3 * X)
    for cause, args in {
        "no argument 'other'": {"other": src},
        "is int32": {"src": cl.array.empty(queue, X.shape, np.int32)},
        "needs 400": {"src": src[:5]},
        "offset or strides": {"src": src.T},
        "PyOpenCL array": {"src": X},
        "shape": {"n": 5},
    }.items():
        with pytest.raises(clprobe.BadInputError, match=cause):
            plan(**args)
    assert store.plan(queue, "scale", {"n": 30}).info["exact_shape"]
    # Nothing says what size its buffers need for another `n`.
    with pytest.raises(clprobe.NotFoundError):
        plan.reshape({"n": 200})
    with pytest.raises(clprobe.NotFoundError):
        store.plan(queue, "other")
    with pytest.raises(clprobe.NotFoundError):
        clprobe.Store("nowhere")


def test_the_right_variant_is_tuned_and_runs_on_arrays(capsys):
    best = tune_scale(x=np.asfortranarray(X), progress=True)
    assert json.loads(json.dumps(best))["params"] == {"WX": 16}
    assert best["summary"]["variants"]["wrong_result"] == 1
    assert "[####################] 2 tried, best" in capsys.readouterr().err
    tune_scale(x=X[:3])
    # PyOpenCL's own loader takes only a folder of drivers.
    Path("vendors").mkdir()
    Path("vendors/quick.icd").write_text(QUICK["OCL_ICD_VENDORS"])
    script = "import test_python; test_python.use_plans()"
    env = os.environ | {"OCL_ICD_VENDORS": os.path.abspath("vendors")}
    subprocess.run([*python(), "-c", script], check=True, env=env)


def test_every_kind_of_argument():
    Path("add.cl").write_text("""
    kernel void add(global float2 *z, global int *scratch, local int *tile, ulong big, float top) {
        int i = get_global_id(0);
        scratch[i] = tile[get_local_id(0)] = big == ULONG_MAX && isinf(top);
        z[i].y += scratch[i];
    }""")

    def reference(z, **scalars):
        z += 1j
        return z

    z = np.arange(1, 9, dtype=">c8")
    args = {
        "z": clprobe.InOut(z),
        "scratch": clprobe.Temp(8, np.int32),
        "tile": clprobe.Local("WX", np.int32),
        "big": np.uint64(2**64 - 1),
        "top": float("inf"),
    }
    sizes = {"global_size": 8, "local_size": "WX", "params": {"WX": range(4, 5)}}
    best = clprobe.tune(Path("add.cl"), "add", args=args, reference=reference, **sizes)
    assert best["checked_against"] == "expect" and not z.imag.any()


MIX = """typedef struct { char on; float3 at; int ids[2]; } point;
kernel void mix(global char *kept, global float3 *moved, global const char *mask,
                global const point *points, point origin, float2 step, int shift, int flag) {
    int i = get_global_id(0);
    kept[i] = mask[i] && flag;
    moved[i] = points[i].at - origin.at + step.y * points[i].ids[1] + (float)shift;
}"""


def test_arrays_as_people_pass_them():
    from pyopencl import cltypes

    def reference(mask, points, origin, step, shift):
        at = np.stack([points["at"][axis] - origin["at"][axis] for axis in "xyz"], axis=1)
        return mask, at + step["y"] * points["ids"][:, 1:] + shift

    # NumPy packs these fields, and OpenCL C does not.
    points = np.zeros(8, [("on", bool), ("at", cltypes.float3), ("ids", np.int32, 2)])
    points["at"]["y"], points["at"]["z"], points["ids"][:, 1] = range(8), 5, range(10, 18)
    args = {
        "kept": clprobe.Out(8, bool),
        "moved": clprobe.Out(8, cltypes.float3),
        "mask": (np.arange(16) % 3 == 0)[::-2],
        "points": points,
        "origin": points[3],
        "step": cltypes.make_float2(1, 2),
        "shift": np.array(7, np.int32),
        "flag": np.True_,
    }
    Path("mix.cl").write_text(MIX)
    best = clprobe.tune("mix.cl", "mix", args=args, reference=reference, global_size=8, jobs=1)
    assert best["checked_against"] == "expect"


@pytest.mark.parametrize(
    ("scalar_type", "lanes", "value", "expected"),
    [
        (b"int", 1, 3.0, np.int32(3)),
        (b"float", 1, np.array(0.1), np.float32(0.1)),
        (b"float", 3, [1, 2, 3], np.float32([1, 2, 3, 0])),
        (b"float", 2, 1 + 2j, np.float32([1, 2])),
        (b"ulong", 1, 2**64 - 1, np.uint64(2**64 - 1)),
        (b"int", 1, 2.5, None),
        (b"uint", 1, np.int64(-1), None),
        (b"int", 1, 2**31, None),
        (b"float", 1, None, None),
        (b"float", 2, [1.0], None),
    ],
)
def test_a_plans_scalar_is_converted_or_refused(scalar_type, lanes, value, expected):
    size = 0 if expected is None else expected.nbytes
    arg = clprobe._library.Arg(scalar_type=scalar_type, lanes=lanes, size_bytes=size)
    if expected is None:
        with pytest.raises(clprobe.BadInputError, match="but the kernel takes"):
            clprobe._store._bytes_of("v", arg, value)
    else:
        assert clprobe._store._bytes_of("v", arg, value) == expected.tobytes()


@pytest.mark.parametrize(
    ("changes", "error", "cause"),
    [
        ({"source": SCALE.replace("gain *", "gian *")}, clprobe.NotFoundError, "gian"),
        ({"global_size": "m"}, clprobe.BadInputError, '^global.*"m"'),
        ({"reference": lambda source: 0}, clprobe.BadInputError, "takes 'source'"),
        ({"reference": lambda src: {"out": src}}, clprobe.BadInputError, "keys ..dst"),
        ({"reference": lambda src: src[0]}, clprobe.BadInputError, "10 values for 'dst'"),
        ({"args": {"src": [1.0]}}, clprobe.BadInputError, "'src' is list"),
        ({"x": X.astype(object)}, clprobe.BadInputError, "type object"),
        ({"x": X[:0]}, clprobe.BadInputError, "'src' is empty"),
        ({"args": [X]}, clprobe.BadInputError, "must be a dict"),
        ({"args": {"dst": clprobe.Out(1, "flt")}}, clprobe.BadInputError, "'dst'.*flt"),
        (
            {"args": {"src": X}, "reference": np.sqrt},
            clprobe.BadInputError,
            "no argument is an Out",
        ),
        ({"time_limit": -1}, clprobe.BadInputError, "not -1"),
        ({"rtol": float("nan")}, clprobe.BadInputError, "float"),
        ({"source": " " * 9_000_000}, clprobe.BadInputError, "8 MiB"),
        ({"device": 9}, clprobe.NotFoundError, "9"),
    ],
)
def test_errors_name_their_cause(changes, error, cause):
    with pytest.raises(error, match=cause):
        tune_scale(**changes)


def test_ctrl_c_keeps_what_was_measured():
    # A suite that is started in the background inherits an ignored SIGINT.
    script = """import signal, test_python
signal.signal(signal.SIGINT, signal.default_int_handler)
params = {"WX": [16], "U": range(10_000)}
test_python.tune_scale(params=params, strategy="exhaustive", progress=True)"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        assert any("best" in line for line in process.stderr)
        os.killpg(process.pid, signal.SIGINT)
        assert "KeyboardInterrupt" in process.stderr.read()
    assert run_json("clrecords", "run", "out", "scale", "--no-compile")["correct"]
