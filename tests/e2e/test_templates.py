"""The shipped templates: right at awkward shapes, free of races, and usable on every GPU."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import template_models
from programs import QUICK, ROOT, command, run, run_json, suggested_variants
from replay_driver import DEVICES, replay

TEMPLATES = ROOT / "templates"
NAMES = sorted(path.stem for path in TEMPLATES.glob("*/*.json"))
DTYPES = {"float": np.float32, "half": np.float16, "uchar": np.uint8}

# The spaces of these devices are run on whatever device the tests have.
GPU = {
    "device.type": "gpu",
    "vendor_family": "other",
    "architecture": None,
    "compute_units": 16,
    "warp_size": 32,
    "max_work_group_size": 128,
    "local_mem_bytes": 32768,
    "fp16_arithmetic": False,
    "image_support": True,
    "image2d_max_width": 4096,
    "image2d_max_height": 4096,
    "usable_local_mem_bytes": 32768,
    "warp_sizes": [32],
    "matrix_vias": [],
}
PROFILES = {
    "own": None,
    "gpu": GPU,
    "nvidia": GPU | {"vendor_family": "nvidia"},
    "half": GPU | {"fp16_arithmetic": True},
}


def conv(*sizes):
    names = "batch height width in_channels out_channels kernel_h kernel_w stride padding"
    return ",".join(f"{name}={size}" for name, size in zip(names.split(), sizes, strict=True))


def image(*sizes):
    names = "in_rows in_cols out_rows out_cols chans"
    return ",".join(f"{name}={size}" for name, size in zip(names.split(), sizes, strict=True))


def heads(*sizes):
    names = "batch heads kv_heads queries keys head_size causal"
    return ",".join(f"{name}={size}" for name, size in zip(names.split(), sizes, strict=True))


def pinned(name, shape, profile, path):
    """A case whose constraint leaves the audit no other shape, to save a simulator's time."""
    sizes = shape.replace("=", " == ").split(",")
    return name, shape, profile, " and ".join([path, *sizes])


# Template, shape, whose space, and a constraint that picks one path through the kernel.
LIGHT = [
    ("gemm", "m=67,n=131,k=259", "own", "STAGES == 0 and SPLIT_K > 1"),
    ("gemm", "m=37,n=68,k=132", "nvidia", "STAGES == 2 and TM * TN * BK <= 128"),
    ("gemm", "m=5,n=67,k=515", "nvidia", "SLICES == 4 and FILL > 0 and TM * TN * BK <= 64"),
    ("conv2d", conv(2, 7, 9, 5, 13, 3, 2, 2, 1), "gpu", "STAGES == 2 and TM * TN * BK <= 128"),
    ("gemm_f16", "m=37,n=51,k=75,bias=1,activation=gelu", "gpu", "TM * TN == 1 and BK == 16"),
    ("attention", heads(2, 4, 2, 19, 75, 13, 1), "gpu", "BQ == 32 and BK == 16 and splits > 1"),
    ("gemv", "m=37,n=4099", "gpu", "SPLIT > 1"),
    ("gemv_q4", "m=37,n=1003", "gpu", "SPLICE and ROWS == 2"),
    ("rmsnorm", "rows=7,cols=1003", "gpu", "HELD == 2 and VEC == 4 and WX <= 64"),
    ("reduce", "n=100003", "gpu", "True"),
    ("softmax", "rows=37,cols=101", "gpu", "PASSES == 1"),
    ("transpose", "rows=137,cols=101", "gpu", "STAGE == 1"),
    ("resize", image(101, 37, 5, 53, 2), "gpu", "SEPARATE"),
    ("resize", image(37, 101, 53, 17, 3), "gpu", "WEIGHTS == 1 and not SEPARATE"),
]
HEAVY = [
    ("gemm", "m=1,n=1,k=1", "own", "True"),
    ("gemm", "m=1,n=1,k=1", "gpu", "STAGES > 0"),
    ("gemm", "m=131,n=67,k=257", "nvidia", "STAGES == 1 and SPLIT_K > 1"),
    ("gemm", "m=521,n=516,k=20", "nvidia", "STAGES == 2 and SWIZZLE > 1 and BK == 8"),
    ("gemm", "m=3,n=8,k=260", "gpu", "STAGES == 2 and SPLIT_K == 4 and BK == 32"),
    ("gemm", "m=13,n=32,k=12", "own", "STAGES > 0 and BK == 2"),
    ("gemm", "m=61,n=48,k=7", "gpu", "STAGES == 0"),
    ("gemm", "m=2,n=132,k=1028", "gpu", "STAGES == 0 and SLICES >= 8 and BK <= 8"),
    ("gemm", "m=3,n=13,k=4099", "gpu", "STAGES == 0 and SLICES == 8 and BK == 16 and TM <= 2"),
    ("gemm", "m=35,n=64,k=256", "nvidia", "GENERAL and SLICES == 2 and TM * TN * BK <= 128"),
    ("conv2d", conv(2, 6, 7, 8, 12, 3, 2, 1, 0), "gpu", "GENERAL and STAGES == 2 and BK <= 8"),
    ("conv2d", conv(2, 6, 7, 5, 9, 2, 3, 2, 2), "own", "GENERAL and STAGES == 0"),
    ("conv2d", conv(1, 1, 1, 1, 1, 1, 1, 1, 0), "gpu", "True"),
    ("conv2d", conv(3, 11, 7, 12, 20, 3, 3, 1, 1), "nvidia", "STAGES > 0 and SPLIT_K > 1"),
    ("conv2d", conv(1, 13, 17, 3, 7, 7, 5, 3, 4), "gpu", "STAGES > 0 and IMAGE"),
    ("conv2d", conv(2, 5, 6, 8, 11, 2, 3, 1, 2), "gpu", "STAGES == 0 and IMAGE"),
    ("conv2d", conv(2, 9, 9, 17, 16, 3, 3, 2, 0), "own", "STAGES == 0 and not IMAGE"),
    ("gemm_f16", "m=1,n=1,k=1", "own", "TM * TN == 1"),
    ("gemm_f16", "m=211,n=70,k=72,activation=relu", "gpu", "TM * TN == 2 and SWIZZLE == 4"),
    ("attention", heads(1, 2, 1, 53, 35, 24, 1), "own", "BQ == 32 and BK == HEAD == 16"),
    ("attention", heads(1, 1, 1, 1, 1, 1, 1), "gpu", "BK == 16"),
    ("attention", heads(1, 6, 2, 1, 1003, 40, 0), "gpu", "BK == 32 and HEAD == 48 and splits > 1"),
    ("gemv", "m=1,n=1", "gpu", "True"),
    ("gemv", "m=131,n=68", "gpu", "True"),
    ("gemv", "m=3,n=10007", "own", "True"),
    ("gemv_q4", "m=1,n=1", "own", "ROWS <= 2"),
    ("gemv_q4", "m=19,n=4128", "gpu", "not SPLICE and WORDS < 4 and ROWS == 4"),
    ("rmsnorm", "rows=1,cols=1", "own", "HELD == 0"),
    ("rmsnorm", "rows=5,cols=4104", "nvidia", "VEC == 8 and HELD == 2 and not GENERAL"),
    ("reduce", "n=1", "gpu", "True"),
    ("reduce", "n=1000003", "own", "True"),
    ("softmax", "rows=1,cols=1", "gpu", "True"),
    ("softmax", "rows=5,cols=1031", "gpu", "PASSES == 2"),
    ("softmax", "rows=67,cols=36", "gpu", "PASSES == 3"),
    ("softmax", "rows=7,cols=1031", "gpu", "HELD == 1 and WX <= 64 and VEC == 4"),
    ("softmax", "rows=3,cols=47", "own", "True"),
    ("transpose", "rows=1,cols=1", "gpu", "True"),
    ("transpose", "rows=68,cols=132", "gpu", "STAGE == 1"),
    ("transpose", "rows=3,cols=257", "own", "STAGE == 0"),
    ("resize", image(1, 1, 5, 3, 1), "gpu", "True"),
    ("resize", image(211, 307, 1, 1, 4), "gpu", "WEIGHTS == 0 and not SEPARATE"),
    ("resize", image(13, 2053, 29, 7, 3), "own", "SEPARATE"),
    ("resize", image(13, 4099, 29, 1021, 2), "own", "WEIGHTS == 2 and not SEPARATE"),
]
HALF = [
    ("conv2d", conv(2, 7, 9, 5, 13, 3, 2, 2, 1), "half", "STAGES == 2 and not IMAGE"),
    ("conv2d", conv(3, 11, 7, 12, 20, 3, 3, 1, 1), "half", "STAGES == 1 and IMAGE and SPLIT_K > 1"),
    ("conv2d", conv(2, 5, 6, 8, 11, 2, 3, 1, 2), "half", "STAGES == 0 and IMAGE"),
    ("conv2d", conv(2, 9, 9, 17, 16, 3, 3, 2, 0), "own", "STAGES == 0 and not IMAGE"),
]
RACES = [
    ("gemm", "m=9,n=13,k=67", "nvidia", "STAGES == 1 and TM * TN <= 8"),
    ("gemm", "m=9,n=12,k=132", "gpu", "STAGES == 2 and SPLIT_K == 2 and TM * TN <= 8"),
    ("gemm", "m=9,n=13,k=11", "own", "STAGES == 0"),
    ("gemm", "m=5,n=13,k=131", "nvidia", "SLICES > 1 and FILL and STAGES == 2 and TM * TN <= 8"),
    ("gemm", "m=3,n=13,k=67", "gpu", "SLICES > 1 and STAGES == 0 and TM * TN * BK <= 8"),
    ("gemm", "m=3,n=13,k=211", "gpu", "SLICES == 4 and STAGES == 0 and BK == 16 and TM * TN <= 2"),
    ("conv2d", conv(1, 5, 3, 4, 8, 3, 2, 1, 0), "gpu", "GENERAL and STAGES and TM * TN <= 8"),
    ("conv2d", conv(1, 5, 3, 4, 7, 3, 3, 1, 1), "gpu", "STAGES == 2 and TM * TN <= 8"),
    ("conv2d", conv(1, 5, 3, 3, 7, 3, 3, 2, 1), "gpu", "STAGES == 0 and TM * TN <= 8"),
    ("gemm_f16", "m=17,n=19,k=35,bias=1", "gpu", "STAGES == 1 and BK == 16 and BN <= 32"),
    ("gemm_f16", "m=33,n=34,k=56", "gpu", "STAGES == 2 and BK == 16 and TM * TN == 4"),
    pinned("attention", heads(1, 2, 1, 9, 7, 19, 1), "gpu", "BQ == 32 and BK == HEAD == 16"),
    pinned("attention", heads(1, 2, 1, 3, 67, 8, 0), "gpu", "BK == 16 and splits > 1"),
    ("gemv", "m=5,n=2053", "gpu", "SPLIT == 2"),
    ("gemv_q4", "m=5,n=531", "gpu", "ROWS == 4 and WX == 16 and WY == 2"),
    ("rmsnorm", "rows=3,cols=139", "gpu", "HELD == 1 and VEC == 4 and WX == 16 and WY == 2"),
    ("reduce", "n=5003", "gpu", "PER_ITEM <= 8"),
    ("softmax", "rows=5,cols=37", "gpu", "PASSES == 1 and WX > 1"),
    ("softmax", "rows=5,cols=37", "gpu", "PASSES == 2 and WX > 1"),
    ("transpose", "rows=37,cols=19", "gpu", "STAGE == 1"),
    ("resize", image(7, 23, 11, 5, 3), "gpu", "WEIGHTS == 1 and not SEPARATE"),
    ("resize", image(7, 23, 11, 5, 3), "gpu", "WEIGHTS == 2 and not SEPARATE"),
    ("resize", image(41, 23, 2, 5, 3), "gpu", "SEPARATE"),
]


def cases(table, *marks):
    return [pytest.param(*row, id="-".join(row[:3]), marks=marks) for row in table]


def copy_template(name, shape, profile="own", constraint="True"):
    """The spec, with its sources in the test's folder, for one shape of a profile's device."""
    for path in TEMPLATES.glob("*/*"):
        shutil.copy(path, ".")
    text = Path(f"{name}.json").read_text()
    if hw := PROFILES[profile]:
        text = re.sub(r"\bhw\.([\w.]+)", lambda match: repr(hw[match[1]]), text)
    spec = json.loads(text)
    for key, value in re.findall(r"(\w+)=([^,]+)", shape):
        spec["shape"][key] = value if value.isalpha() else int(value)
    spec["constraints"].append(constraint)
    del spec["hints"]
    return spec


def expect_model(spec):
    """Gives the spec inputs from files, and the host's answer in place of its reference."""
    args, generator = {arg["name"]: arg for arg in spec["args"]}, np.random.default_rng(7)

    def save(arg, key, values):
        values = values.astype(DTYPES[arg["type"]])
        np.save(f"{arg['name']}.npy", values.ravel())
        arg[key] = {"file": f"{arg['name']}.npy"}
        return values.astype(np.float64)

    def make(name, *dimensions, change=lambda values: values):
        return save(args[name], "fill", change(generator.uniform(-1, 1, dimensions)))

    answers = getattr(template_models, spec["name"])(make, **spec["shape"])
    for index, answer in enumerate(answers if isinstance(answers, tuple) else [answers]):
        save(spec["args"][index], "expect", np.asarray(answer))
    return {key: value for key, value in spec.items() if key != "reference"}


def reference_alone(spec):
    """A spec whose only variant is the reference kernel."""
    reference = spec["reference"]
    launches = reference.get("steps", [reference])
    used = {name for launch in launches for name in launch.get("args", [])}
    alone = {key: spec[key] for key in ("name", "shape", "tolerance")}
    alone["let"] = spec.get("let", {})
    text = Path(reference["source"]).read_text()
    alone["defines"] = {key: value for key, value in spec.get("defines", {}).items() if key in text}
    args = [arg for arg in spec["args"] if not used or arg["name"] in used]
    steps = [{key: value for key, value in step.items() if key != "source"} for step in launches]
    return alone | {"source": reference["source"], "args": args, "steps": steps}


def tune_words(spec, budget):
    Path("spec.json").write_text(json.dumps(spec))
    return ("tune", "spec.json", "--strategy", "random", "--seed", 1, "--budget", budget)


def outcomes(summary):
    return {status: count for status, count in summary["variants"].items() if count}


@pytest.mark.parametrize(
    ("name", "shape", "profile", "path"), cases(LIGHT) + cases(HEAVY, pytest.mark.heavy)
)
def test_seeded_variants_agree_with_the_host(name, shape, profile, path):
    spec = expect_model(copy_template(name, shape, profile, path))
    assert outcomes(run_json("cltuner", *tune_words(spec, 2))) == {"ok": 2}


@pytest.mark.parametrize(("name", "shape", "profile", "path"), cases(HALF, pytest.mark.heavy))
def test_half_precision_variants_agree_with_the_host(name, shape, profile, path, intel_runtime):
    spec = expect_model(copy_template(name, f"{shape},fp16=1", profile, f"FP16 and {path}"))
    assert outcomes(run_json("cltuner", *tune_words(spec, 2))) == {"ok": 2}


@pytest.mark.parametrize(
    ("name", "shape"),
    list({name: shape for name, shape, *_ in LIGHT}.items())
    + [
        pytest.param(*row, marks=pytest.mark.heavy)
        for row in {name: shape for name, shape, *_ in reversed(HEAVY)}.items()
    ],
)
def test_the_reference_agrees_with_the_host(name, shape):
    spec = expect_model(reference_alone(copy_template(name, shape)))
    assert outcomes(run_json("cltuner", *tune_words(spec, 1))) == {"ok": 1}


@pytest.mark.parametrize(
    ("name", "params", "built", "other"),
    [
        ("gemm", "GENERAL=1,FILL=8", "m=64,n=64,k=64", "m=3,n=13,k=257"),
        ("conv2d", "GENERAL=1", conv(1, 4, 4, 8, 16, 1, 1, 1, 0), conv(2, 7, 5, 3, 7, 3, 2, 2, 1)),
        (
            "attention",
            "BK=16,HEAD=16,FILL=8",
            heads(1, 1, 1, 16, 16, 16, 0),
            heads(1, 3, 1, 2, 99, 21, 1),
        ),
        ("gemv", "GENERAL=1", "m=64,n=64", "m=5,n=131"),
        ("transpose", "GENERAL=1", "rows=64,cols=64", "rows=37,cols=19"),
        ("softmax", "PASSES=1", "rows=4,cols=64", "rows=5,cols=9001"),
        ("resize", "SEPARATE=1", image(8, 8, 16, 16, 4), image(3, 4099, 7, 2, 3)),
    ],
)
@pytest.mark.heavy
def test_a_general_binary_serves_another_shape(name, params, built, other):
    run("cltuner", "build", name, "--params", params, "--shape", built, "--records", "out")
    assert run_json("clrecords", "run", "out", name, "--shape", other, "--no-compile")["correct"]


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("gemm", "m=-4,n=-4,k=-4"),
        ("gemm", "m=1,n=1,k=2147483648"),
        ("conv2d", "height=-1,width=-1,padding=2"),
        ("conv2d", "padding=2000000000,stride=2000000000"),
        ("conv2d", "height=1,width=1,padding=0"),
        ("gemm_f16", "m=-4,n=-4,k=-4"),
        ("gemm_f16", "activation=tanh"),
        ("attention", "heads=8,kv_heads=3"),
        ("attention", "queries=-4,keys=-4"),
        ("attention", "causal=2"),
        ("gemv", "m=1,n=2147483648"),
        ("gemv_q4", "m=-1,n=-32"),
        ("rmsnorm", "rows=1,cols=2147483648"),
        ("softmax", "rows=-1,cols=-1"),
        ("transpose", "rows=-2,cols=-2"),
        ("resize", image(-4, -4, -2, -2, 3)),
        ("reduce", "n=0"),
    ],
)
def test_the_constraints_alone_refuse_a_nonsense_shape(name, shape):
    spec = copy_template(name, shape, "gpu")
    space = {key: spec[key] for key in ("shape", "params", "constraints")}
    # The lists of values would hide a missing constraint, and a record need not be in them.
    start = suggested_variants(name)
    space["params"] = {key: sorted({each[key] for each in start}) for key in spec["params"]}
    Path("spec.json").write_text(json.dumps(space | {"let": spec.get("let", {})}))
    sound = ",".join(f"{key}={size}" for key, size in copy_template(name, "")["shape"].items())
    assert run_json("cltuner", "space", "spec.json", "--shape", sound)["valid"] > 0
    assert run_json("cltuner", "space", "spec.json", code=None)["valid"] == 0


def test_the_params_of_release_1_name_the_same_gemm():
    given = "WX=2,WY=2,TM=2,TN=8,LANES_N=1,BK=2,VEC=8,STAGES=0,PAD=0,ASYNC=0,ZIGZAG=0,SWIZZLE=1"
    shape = ("--shape", "m=8,n=16,k=128")
    run("cltuner", "build", "gemm", "--params", f"{given},SPLIT_K=2", *shape, "--records", "out")
    params = run_json("clrecords", "run", "out", "gemm", *shape)["params"]
    assert [params[name] for name in ("SPLIT_K", "SLICES", "FILL", "GENERAL")] == [2, 1, 0, 0]


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("name", "shape", "term", "dropped"),
    [
        ("gemm_f16", "m=4,n=4,k=8192", "i < (size_t)k", "i < (size_t)k - 1"),
        ("gemm_f16", "m=4,n=4,k=8192,bias=1", "if (BIAS)", "if (!BIAS)"),
        ("attention", heads(1, 1, 1, 32, 1024, 8, 1), "key < seen", "key < seen - 1"),
        ("attention", heads(1, 1, 1, 1, 512, 128, 0), "0; i < head", "1; i < head"),
        ("gemv_q4", "m=4,n=8192", "* x[i]", "* (i == 77 ? 0 : x[i])"),
        ("rmsnorm", "rows=4,cols=8192", "value * value", "(i == 77 ? 0 : value * value)"),
        ("rmsnorm", "rows=4,cols=8192", "+ epsilon", ""),
    ],
)
def test_the_tolerance_does_not_hide_a_dropped_term(name, shape, term, dropped):
    spec = copy_template(name, shape)
    faulty = reference_alone(spec) | {"source": "faulty.cl", "reference": spec["reference"]}
    text = Path(spec["reference"]["source"]).read_text()
    Path("faulty.cl").write_text(text.replace(term, dropped))
    summary = run_json("cltuner", *tune_words(faulty, 1), code=3, env=QUICK)
    assert outcomes(summary) == {"wrong_result": 1}


def test_every_template_is_tested():
    for table in LIGHT, HEAVY, RACES:
        assert sorted({row[0] for row in table}) == NAMES


def oclgrind_findings(spec):
    """What Oclgrind says about one seeded variant, which must also give the right result."""
    log = Path("oclgrind.log").resolve()
    oclgrind = ["oclgrind", "--data-races", "--uniform-writes", "--log", log]
    # One worker: each process that starts the simulator empties the log.
    words = command("cltuner", *tune_words(spec, 1), "--jobs", 1, "--json")
    tuned = subprocess.run(oclgrind + words, capture_output=True, text=True, timeout=300)
    assert tuned.returncode == 0, tuned.stderr
    assert outcomes(json.loads(tuned.stdout)) == {"ok": 1}
    return log.read_text()


@pytest.mark.parametrize(("name", "shape", "profile", "path"), cases(RACES, pytest.mark.heavy))
@pytest.mark.oclgrind
def test_oclgrind_finds_no_race_and_no_stray_access(name, shape, profile, path):
    assert oclgrind_findings(copy_template(name, shape, profile, path)) == ""


@pytest.mark.heavy
@pytest.mark.oclgrind
def test_oclgrind_finds_a_planted_race():
    spec = copy_template("transpose", "rows=37,cols=19", "gpu", "STAGE == 1")
    source = Path("transpose.cl")
    barrier = "barrier(CLK_LOCAL_MEM_FENCE);"
    source.write_text(source.read_text().replace(barrier, "tile[0][TILE_X - 1] += 0.0f;" + barrier))
    assert "data race" in oclgrind_findings(spec)


@pytest.mark.parametrize("machine", sorted(path.stem for path in DEVICES.glob("*.json")))
def test_every_template_has_variants_on_a_recorded_machine(machine):
    devices = run_json("clprobe", "--list", env=replay(machine))
    assert devices
    for index in range(len(devices)):
        Path("hw.json").write_text(run("clprobe", "--device", index, env=replay(machine)).stdout)
        for name in NAMES:
            assert run_json("cltuner", "space", name, "--hw", "hw.json")["valid"] > 0, (name, index)


def test_the_least_shapes_have_variants_where_a_wave_has_128_lanes():
    Path("hw.json").write_text(run("clprobe", env=replay("adreno_650")).stdout)
    for name in NAMES:
        sizes = json.loads((TEMPLATES / name / f"{name}.json").read_text())["shape"]
        shape = ",".join(f"{key}=1" for key, size in sizes.items() if size not in (0, "none"))
        space = run_json("cltuner", "space", name, "--hw", "hw.json", "--shape", shape, code=None)
        assert space["valid"] > 0, name
