"""matrix.clh: every path's lane layout, and how a user's kernel gets the header."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from instruction_models import DEVICES, MODELS, ONE_GROUP_AT_A_TIME, with_models
from programs import OCLGRIND, QUICK, ROOT, run, run_json

HEADER = ROOT / "templates" / "common" / "matrix.clh"
LANES = {"amd_mfma": 64, "amd_wmma": 32, "intel_xmx_8": 8, "intel_xmx_16": 16, "ptx_mma": 32}


def tiles_spec(via, lanes):
    """The spec of tiles.cl, which expects NumPy's products."""
    shutil.copy(HEADER, ".")
    shutil.copy(MODELS.with_name("tiles.cl"), ".")
    generator, inputs = np.random.default_rng(3), {}
    for name, size in {"a": (32, 48), "b": (16, 48), "d": (48, 16)}.items():
        inputs[name] = generator.uniform(-1, 1, size).astype(np.float16).astype(np.float64)
        np.save(f"{name}.npy", inputs[name].ravel().astype(np.float16))
    np.save("c.npy", np.ravel([inputs["a"] @ inputs["b"].T, inputs["a"] @ inputs["d"]]))
    args = [
        {"name": "c", "type": "float", "size": 1024, "access": "out", "expect": {"file": "c.npy"}}
    ]
    args += [{"name": name, "type": "half", "fill": {"file": f"{name}.npy"}} for name in inputs]
    return {
        "source": "tiles.cl",
        "kernel": "tiles",
        "defines": {"MATRIX_VIA": repr(via), "MATRIX_SUB_GROUP": lanes},
        "global": [2 * lanes],
        "local": [2 * lanes],
        "args": args,
    }


def outcome(spec, env):
    Path("spec.json").write_text(json.dumps(spec))
    summary = run_json("cltuner", "tune", "spec.json", "--jobs", 1, env=env, code=None)
    (status,) = (status for status, count in summary["variants"].items() if count)
    return status


def modelled_outcome(device, old="", new=""):
    spec = tiles_spec(DEVICES[device]["matrix_vias"][0], LANES[device])
    assert old in HEADER.read_text()
    Path(HEADER.name).write_text(HEADER.read_text().replace(old, new))
    return outcome(with_models(spec, device), OCLGRIND | ONE_GROUP_AT_A_TIME)


def test_the_plain_path_agrees_with_the_host():
    assert outcome(tiles_spec("plain", 16), {}) == "ok"


@pytest.mark.oclgrind
@pytest.mark.parametrize("device", DEVICES)
def test_the_lane_layout_is_the_vendors(device):
    assert modelled_outcome(device) == "ok"


@pytest.mark.oclgrind
@pytest.mark.heavy
@pytest.mark.parametrize(
    ("device", "old", "new"),
    [
        ("amd_mfma", "MATRIX_LANE / 16 * 4 + i;", "MATRIX_LANE / 16 + 4 * i;"),
        ("amd_wmma", "2 * i + MATRIX_LANE / 16;", "i + MATRIX_LANE / 16 * 8;"),
        ("amd_wmma", "from += MATRIX_LANE % 16 * pitch", "from += MATRIX_LANE / 2 * pitch"),
        ("intel_xmx_8", "i / 16 ? b.hi : b.lo", "i % 16 ? b.hi : b.lo"),
        ("intel_xmx_16", "))[MATRIX_LANE]", "))[MATRIX_LANE ^ 1]"),
        ("ptx_mma", "{%4,%5,%6,%7}", "{%4,%6,%5,%7}"),
        ("ptx_mma", "x4.trans", "x4"),
    ],
)
def test_the_models_catch_a_wrong_layout(device, old, new):
    assert modelled_outcome(device, old, new) == "wrong_result"


@pytest.mark.parametrize(
    ("via", "lanes", "message"),
    [("ptx_wgmma", 32, "MATRIX_VIA must be"), ("intel_xmx", 32, "needs MATRIX_SUB_GROUP")],
)
def test_a_choice_that_the_header_lacks_does_not_build(via, lanes, message):
    Path("spec.json").write_text(json.dumps(tiles_spec(via, lanes)))
    assert message in run("cltuner", "build", "spec.json", env=QUICK, code=3).stderr


def test_a_kernel_includes_the_header_without_a_copy():
    for path in (ROOT / "examples" / "specs").glob("scores*"):
        shutil.copy(path, ".")
    run("cltuner", "compile", "scores.json", "--device", 0, env=QUICK)
    run("cltuner", "init", "scores.cl", "--out", "draft.json", env=QUICK)

    # The user's own file of that name goes first, and no other shipped file is offered.
    Path("clprobe").mkdir()
    Path("clprobe/matrix.clh").write_text("#error the user's own\n")
    assert (
        "the user's own"
        in run("cltuner", "build", "scores.json", "--shape", "n=16", env=QUICK, code=3).stderr
    )
    Path("scores.cl").write_text('#include "clprobe/vector.clh"\n')
    assert "no such file" in run("cltuner", "space", "scores.json", code=2).stderr
