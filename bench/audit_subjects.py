"""The templates as mutation.py and audit.py use them: copied, and tuned for a small GPU's space.

The spaces of GPUs reach local memory and barriers, which PoCL's own space mostly leaves out.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(os.environ.get("CLPROBE_BUILD", ROOT / "build")).resolve() / "bin"
Json = dict[str, Any]

SMALL_GPU: Json = {
    "device.type": "gpu",
    "vendor_family": "other",
    "architecture": None,
    "compute_units": 4,
    "warp_size": 32,
    "max_work_group_size": 64,
    "local_mem_bytes": 32768,
    "fp16_arithmetic": False,
    "image_support": True,
    "image2d_max_width": 4096,
    "image2d_max_height": 4096,
    "usable_local_mem_bytes": 32768,
    "warp_sizes": [32],
    "matrix_vias": [],
}

# Round shapes, at which a fault in the code for an edge does not show.
TUNED = {
    "attention": {"heads": 2, "kv_heads": 1, "queries": 16, "keys": 64, "head_size": 32},
    "conv2d": {"height": 4, "width": 8, "in_channels": 8, "out_channels": 16},
    "gemm": {"m": 32, "n": 32, "k": 128},
    "gemm_f16": {"m": 32, "n": 32, "k": 64},
    "gemv": {"m": 16, "n": 2048},
    "gemv_q4": {"m": 16, "n": 1024},
    "reduce": {"n": 16384},
    "resize": {"in_rows": 32, "in_cols": 64, "out_rows": 16, "out_cols": 32, "chans": 3},
    "rmsnorm": {"rows": 16, "cols": 256},
    "softmax": {"rows": 16, "cols": 256},
    "transpose": {"rows": 64, "cols": 64},
}


def program(name: str, *words: object, **how: Any) -> subprocess.CompletedProcess[str]:
    command = [str(BIN / name), *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", **how)


def assignments(values: Json) -> str:
    return ",".join(f"{name}={value}" for name, value in values.items())


def copy_template(name: str, folder: Path, as_gpu: bool, constraint: str = "True") -> Json:
    """Writes the sources and spec.json into the folder, and returns the spec."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in [*ROOT.glob(f"templates/{name}/*.cl*"), *ROOT.glob("templates/common/*")]:
        shutil.copy(path, folder)
    text = (ROOT / "templates" / name / f"{name}.json").read_text()
    if as_gpu:
        text = re.sub(r"\bhw\.([\w.]+)", lambda match: repr(SMALL_GPU[match[1]]), text)
    spec: Json = json.loads(text)
    spec["shape"] |= TUNED[name]
    spec["constraints"].append(constraint)
    spec.pop("hints", None)
    (folder / "spec.json").write_text(json.dumps(spec))
    return spec


def sample(folder: Path, count: int, seed: int) -> list[Json]:
    done = program("cltuner", "space", folder / "spec.json", "--sample", count, "--seed", seed)
    done.check_returncode()
    variants: list[Json] = json.loads(done.stdout)["variants"]
    return variants


def build(folder: Path, params: Json, timeout_s: int) -> tuple[Json | None, str]:
    """Builds and audits a variant into a new folder/store. Gives its record, and the warnings."""
    shutil.rmtree(folder / "store", ignore_errors=True)
    words = ["--params", assignments(params), "--records", "store", "--timeout", timeout_s]
    env = os.environ | {"POCL_MAX_PTHREAD_COUNT": "1"}
    done = program("cltuner", "build", "spec.json", *words, "--json", cwd=folder, env=env)
    if done.returncode not in (0, 3):
        raise RuntimeError(f"cltuner exits with {done.returncode}: {done.stderr}")
    return json.loads(done.stdout)["best"], done.stderr


def read_lines(path: Path) -> list[Json]:
    """The results of an earlier run, which is resumed."""
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def append_line(path: Path, result: Json) -> None:
    with path.open("a") as file:
        print(json.dumps(result), file=file)


def variables(spec: Json, shape: Json, params: Json) -> Json:
    """What a spec's expressions can read. They are Python, once hw.* has been replaced."""
    names = shape | params
    names["ceil_div"] = lambda a, b: -(-a // b)
    names["round_up"] = lambda a, b: -(-a // b) * b
    for name, text in spec.get("let", {}).items():
        names[name] = eval(text, names)
    return names
