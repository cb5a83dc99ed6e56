"""clprobe on every recorded machine, on devices it has never seen, and on the real drivers."""

import json
import os
import subprocess

import jsonschema
import pytest
from clinfo_values import compare, plain_values
from programs import OCLGRIND, ROOT, run, run_json
from replay_driver import DEVICES, recording, replay

MACHINES = sorted(path.stem for path in DEVICES.glob("*.json"))
SCHEMA = json.loads((ROOT / "schemas" / "hw.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
ADDED_SINCE_RELEASE_1 = {"matrix", "matrix_vias", "usable_local_mem_bytes"}


def clinfo(env):
    return subprocess.check_output(["clinfo", "--raw"], env={**os.environ, **env}, text=True)


def as_shown(name, answers):
    value = answers.get(name)
    if name == "CL_DEVICE_MAX_CLOCK_FREQUENCY" and "Adreno" in answers["CL_DEVICE_VERSION"]:
        return None
    if name == "CL_DEVICE_EXTENSIONS" and value is not None:
        return value.split()
    return (value.strip() or None) if isinstance(value, str) else value


@pytest.mark.parametrize("machine", MACHINES)
def test_recorded_machine(machine):
    seen = 0
    for p, platform in enumerate(recording(machine)["platforms"]):
        for d, device in enumerate(platform["devices"]):
            hw = run_json("clprobe", "--device", f"{p}:{d}", env=replay(machine))
            VALIDATOR.validate(hw)
            assert set(hw) == set(SCHEMA["required"]) | ADDED_SINCE_RELEASE_1
            answers, values = platform | device, plain_values(hw)
            del values["CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"]
            always = {"CL_DEVICE_LOCAL_MEM_SIZE", "CL_DEVICE_MAX_WORK_GROUP_SIZE"}
            for name in values.keys() & (answers.keys() | always):
                assert values[name] == as_shown(name, answers), name
            if "expect_warp_sizes" in device:
                assert hw["warp_sizes"] == device["expect_warp_sizes"]
            assert hw["warp_size"] in hw["warp_sizes"]
            assert hw["warp_size_source"] != "hint"
            seen += 1
    assert seen == len(run_json("clprobe", "--list", env=replay(machine))) > 0


@pytest.mark.parametrize("machine", MACHINES)
def test_a_dump_replays_as_the_machine_itself(machine):
    dump = json.loads(run("clprobe", "--dump", env=replay(machine)).stdout)
    assert dump["format"] == 1
    for options in (["--list"], []):
        expected = run("clprobe", *options, env=replay(machine)).stdout
        assert run("clprobe", *options, env=replay(dump)).stdout == expected


@pytest.mark.parametrize(
    ("device", "env"),
    [("Portable", {}), pytest.param("Oclgrind", OCLGRIND, marks=pytest.mark.oclgrind)],
)
def test_real_driver_agrees_with_clinfo_and_with_its_dump(device, env):
    env = env | {"POCL_MEMORY_LIMIT": "1"}  # else the size follows the machine's free memory
    hw = run_json("clprobe", "--device", device, env=env)
    VALIDATOR.validate(hw)
    compared, differences = compare(hw, clinfo(env))
    assert differences == []
    assert compared >= 50
    assert (hw["device"]["type"], hw["warp_size"]) == ("cpu", 1)
    dump = json.loads(run("clprobe", "--dump", env=env).stdout)
    assert run_json("clprobe", "--device", device, env=replay(dump)) == hw


@pytest.mark.parametrize(
    ("machine", "extra", "shown"),
    [
        (
            "amd_gfx906_after_empty_clover",
            {"MAX_WORK_GROUP_SIZE_AMD": 1024, "LOCAL_MEM_BANKS_AMD": 32, "GFXIP_MAJOR_AMD": 9},
            ["WAVEFRONT_WIDTH_AMD 64", "0d:00.0", "SIMD_WIDTH_AMD 16"],
        ),
        (
            "nvidia_gtx560m",
            {"COMPUTE_CAPABILITY_MAJOR_NV": 2, "REGISTERS_PER_BLOCK_NV": 32768},
            ["WARP_SIZE_NV 32", "PCI_BUS_ID_NV 1"],
        ),
        ("intel_hd630_two_empty_platforms", {}, ["SIZES_INTEL 8 16 32", "0000:00:02.0"]),
    ],
)
def test_clinfo_reads_the_vendor_queries_alike(machine, extra, shown):
    """The probe and the replay driver share a table, so clinfo must vouch for its numbers."""
    platform = next(p for p in recording(machine)["platforms"] if p["devices"])
    platform["devices"][0] |= {f"CL_DEVICE_{name}": value for name, value in extra.items()}
    raw = " ".join(clinfo(replay({"platforms": [platform]})).split())
    for text in shown + [f"{name} {value}" for name, value in extra.items()]:
        assert text in raw


SUB_GROUPS = {"CL_DEVICE_EXTENSIONS": "cl_khr_subgroups", "CL_DEVICE_MAX_WORK_GROUP_SIZE": 256}
KERNEL_WIDTH = "CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE"
HINT = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"
AMD = {"CL_DEVICE_VENDOR_ID": 0x1002}
AMD_QUERY = AMD | {"CL_DEVICE_EXTENSIONS": "cl_amd_device_attribute_query"}
XE = {
    "CL_DEVICE_EXTENSIONS": "cl_intel_subgroups cl_intel_required_subgroup_size",
    "CL_DEVICE_MAX_WORK_GROUP_SIZE": 1024,
    "CL_DEVICE_SUB_GROUP_SIZES_INTEL": [16, 8, 32],
    HINT: 64,
}
ADRENO_740 = {"CL_DEVICE_VERSION": "OpenCL 3.0 Adreno(TM) 740"}
FAMILY = "gpu_family"
UNSEEN = [
    ("gfx90a:sramecc+:xnack-", AMD, 64, [64], FAMILY),
    ("gfx942", AMD, 64, [64], FAMILY),
    ("gfx1201", AMD, 32, [32], FAMILY),
    ("Ellesmere", AMD, 64, [64], FAMILY),
    ("AMD Radeon Graphics (radeonsi, renoir, LLVM 15.0.7, DRM 3.49)", {}, 64, [64], FAMILY),
    ("AMD Radeon Graphics (rembrandt, LLVM 15.0.7, DRM 3.49)", {}, 32, [32], FAMILY),
    ("AMD Radeon Pro 5500M Compute Engine", {}, 32, [32], FAMILY),
    ("AMD Radeon Pro 560X Compute Engine", {}, 64, [64], FAMILY),
    ("Unheard", AMD_QUERY | {"CL_DEVICE_GFXIP_MAJOR_AMD": 11}, 32, [32], FAMILY),
    ("gfx1030", AMD_QUERY | {"CL_DEVICE_WAVEFRONT_WIDTH_AMD": 64}, 64, [64], "vendor_query"),
    ("gfx1100", AMD | SUB_GROUPS | {KERNEL_WIDTH: 64}, 64, [64], "sub_group_query"),
    ("Intel(R) Arc(TM) A770", XE, 32, [8, 16, 32], "vendor_query"),
    ("Intel(R) Arc(TM) A770", XE | {KERNEL_WIDTH: 16}, 16, [8, 16, 32], "sub_group_query"),
    ("QUALCOMM Adreno(TM)", ADRENO_740, 128, [64, 128], FAMILY),
    (
        "QUALCOMM Adreno(TM)",
        ADRENO_740 | SUB_GROUPS | {"CL_KERNEL_WAVE_SIZE_QCOM": 64},
        64,
        [64, 128],
        "vendor_query",
    ),
    ("QUALCOMM Adreno(TM) 540", {}, 64, [32, 64], FAMILY),
    ("FD630", {"CL_DEVICE_VENDOR": "freedreno"}, 128, [64, 128], FAMILY),
    ("Mali-T628", {HINT: 4}, 1, [1], FAMILY),
    ("Mali-G71", {}, 4, [4], FAMILY),
    ("Mali-G76 r0p0", {}, 8, [8], FAMILY),
    ("Mali-G57 (Panfrost)", {}, 16, [16], FAMILY),
    ("Immortalis-G925 MC12", {}, 16, [16], FAMILY),
    ("Mali-TTIX", {"CL_DEVICE_VENDOR_ID": 0xC8700000}, 16, [16], FAMILY),
    ("Apple M9", {}, 32, [32], FAMILY),
    ("NVIDIA RTX 9090", {}, 32, [32], FAMILY),
    ("PowerVR", SUB_GROUPS | {KERNEL_WIDTH: 128, HINT: 32}, 128, [128], "sub_group_query"),
    ("Vivante", SUB_GROUPS | {KERNEL_WIDTH: 256, HINT: 16}, 16, [16], "hint"),
    (
        "Vivante",
        SUB_GROUPS | {"CL_DEVICE_EXTENSIONS": "cl_khr_subgroups_x", KERNEL_WIDTH: 8, HINT: 16},
        16,
        [16],
        "hint",
    ),
    ("Vivante", {}, None, None, None),
]


@pytest.mark.parametrize(("name", "answers", "width", "widths", "source"), UNSEEN)
def test_lane_width_of_an_unseen_model(name, answers, width, widths, source):
    device = {"CL_DEVICE_NAME": name, "CL_DEVICE_TYPE": "GPU"} | answers
    done = run("clprobe", env=replay({"platforms": [{"devices": [device]}]}))
    hw = json.loads(done.stdout)
    assert (hw["warp_size"], hw["warp_sizes"], hw["warp_size_source"]) == (width, widths, source)
    assert ("--warp-size" in done.stderr) == (source in ("hint", None))


def test_amd_units_and_hardware_limit():
    env = replay("amd_rdna3_clover_and_rocm")
    keys = ("compute_units", "compute_units_are_wgps", "hardware_max_work_group_size")
    found = [[run_json("clprobe", "--device", i, env=env)[key] for key in keys] for i in (0, 1)]
    assert found == [[96, False, None], [48, True, 1024]]


@pytest.mark.parametrize(("major", "runs_half"), [(2, False), (9, True)])
def test_nvidia_half_arithmetic_is_a_fact_of_its_own(major, runs_half):
    machine = recording("nvidia_gtx560m")
    machine["platforms"][0]["devices"][0]["CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV"] = major
    hw = run_json("clprobe", env=replay(machine))
    assert (hw["fp16"], hw["fp16_arithmetic"]) == (False, runs_half)


def test_padded_and_non_ascii_strings():
    machine = recording("apple_m1_max")
    machine["platforms"][0]["devices"][0]["CL_DEVICE_NAME"] = "Gráfica™  \0\0junk"
    assert run_json("clprobe", env=replay(machine))["device"]["name"] == "Gráfica™"


@pytest.mark.heavy
def test_bench_measures_the_cpu():
    hw = run_json("clprobe", "--device", "Portable", "--bench")
    VALIDATOR.validate(hw)
    bench = hw["bench"]
    for key in ("fp32_flops", "fp64_flops", "memory_bytes", "local_mem_bytes"):
        # A kernel whose work the compiler removed would far exceed this.
        assert 0 < bench[f"{key}_per_s"] < hw["compute_units"] * 2e12
    assert (bench["fp16_flops_per_s"] is not None) == hw["fp16_arithmetic"]
    assert bench["launch_round_trip_ns"] > 0
    assert bench["latency_curve"][0]["bytes"] == 4096
