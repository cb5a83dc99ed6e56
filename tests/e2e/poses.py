"""PoCL posing as other devices (tests/support/shim/pose.c), and a kernel to tune on them."""

import json
from pathlib import Path

from programs import BUILD
from stores import FAULTS

QUERIES = {
    "platform_version": 0x0901,
    "platform": 0x0902,
    "type": 0x1000,
    "units": 0x1002,
    "group": 0x1004,
    "local_type": 0x1022,
    "local_bytes": 0x1023,
    "name": 0x102B,
    "vendor": 0x102C,
    "driver": 0x102D,
    "version": 0x102F,
    "extensions": 0x1030,
    "major": 0x4000,
    "minor": 0x4001,
    "warp": 0x4003,
    "fixed_group": 0x4031,
}
ROCM = {
    "type": "z:4",
    "vendor": "Advanced Micro Devices, Inc.",
    "driver": "3602.0 (HSA1.1,LC)",
    "version": "OpenCL 2.0",
    "extensions": "cl_amd_device_attribute_query",
    "group": "z:256",
    "fixed_group": "z:1024",
}


def pose(*shims, scratch=None, **answers):
    libraries = [str(BUILD / "tests" / f"lib{shim}_shim.so") for shim in ("pose", *shims)]
    return {
        "LD_PRELOAD": " ".join(libraries),
        "ASAN_OPTIONS": FAULTS["ASAN_OPTIONS"],
        "OCL_ICD_VENDORS": "libpocl.so.2",
        **{f"POSE_{QUERIES[key]:04X}": value for key, value in answers.items()},
        **({} if scratch is None else {"POSE_SCRATCH": scratch}),
    }


def write_count(sizes=(8,), *, fixed=True, **changes):
    """A kernel that writes 0, 1, 2... in groups of WX."""
    attribute = "__attribute__((reqd_work_group_size(WX, 1, 1)))" if fixed else ""
    body = "{ out[get_global_id(0)] = get_global_id(0); }"
    Path("count.cl").write_text(f"kernel {attribute} void count(global int *out) {body}\n")
    spec = {
        "source": "count.cl",
        "kernel": "count",
        "shape": {"n": 2048},
        "params": {"WX": list(sizes)},
        "args": [{"name": "out", "type": "int", "size": "n", "access": "out", "expect": "i"}],
        "global": ["n"],
        "local": ["WX"],
        **changes,
    }
    Path("count.json").write_text(json.dumps(spec))
    return "count.json"
