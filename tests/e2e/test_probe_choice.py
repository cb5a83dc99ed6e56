"""--list, and every form of --device."""

import pytest
from programs import run, run_json
from replay_driver import recording, replay

POLARIS = "amd_polaris_two_same_name"
APU = "amd_rdna2_discrete_plus_apu"
THREE = "amd_rdna1_two_identical_three_platforms"


@pytest.mark.parametrize(
    ("machine", "selector", "index", "units"),
    [
        (POLARIS, "1", 1, 32),
        (POLARIS, "0:1", 1, 32),
        (POLARIS, "pci:02:00.0", 1, 32),
        (POLARIS, "pci:0000:01:00.0", 0, 36),
        (APU, "1", 1, 6),
        (APU, "GFX1035", 1, 6),
        (APU, "name:6700", 0, 14),
        (THREE, "1", 1, 22),
        (THREE, "1:0", 3, 12),
        (THREE, "pci:0C:00.0", 0, 11),
        (THREE, "ryzen", 3, 12),
        ("amd_gfx906_after_empty_clover", "1:0", 0, 60),
        ("amd_rdna3_clover_and_rocm", "clover", 0, 96),
        ("adreno_650", "name:650", 0, 3),
        ("nvidia_gtx560m", "pci:01:00.0", 0, 4),
    ],
)
def test_selector(machine, selector, index, units):
    hw = run_json("clprobe", "--device", selector, env=replay(machine))
    assert (hw["index"], hw["compute_units"]) == (index, units)


@pytest.mark.parametrize(
    ("selector", "code", "says"),
    [
        ("2", 3, "0000:02:00.0"),
        ("99999999999999999999999", 3, "0000:02:00.0"),
        ("480", 3, "name:"),
        ("1:0", 3, "0000:02:00.0"),
        ("pci:0001:01:00.0", 3, "0000:02:00.0"),
        ("geforce", 3, "0000:02:00.0"),
        ("gfx803", 2, "0000:02:00.0"),
        ("pci:1", 2, "pci:03:00.0"),
        ("name:", 2, "an index"),
    ],
)
def test_bad_selector(selector, code, says):
    done = run("clprobe", "--device", selector, code=code, env=replay(POLARIS))
    assert done.stdout == ""
    assert says in done.stderr


def test_a_whole_name_beats_a_longer_one():
    machine = recording(APU)
    for device, name in zip(machine["platforms"][0]["devices"], ["X1 Ti", "X1"], strict=True):
        device["CL_DEVICE_NAME"] = name
    assert run_json("clprobe", "--device", "x1", env=replay(machine))["index"] == 1


def test_a_cpu_platform_never_hides_a_gpu():
    machine = recording("mali_g610_and_pocl")
    machine["platforms"].reverse()
    hw = run_json("clprobe", env=replay(machine))
    assert (hw["device"]["type"], hw["platform_index"], hw["tvm_index"]) == ("gpu", 1, 0)


def test_list_points_out_one_card_under_two_platforms():
    env = replay("amd_rdna3_clover_and_rocm")
    text = run("clprobe", "--list", env=env).stdout
    for shown in ("1:0", "Radeon RX 7900 XTX (gfx1100)", "RDNA 3", "0000:2d:00.0", "0 and 1 seem"):
        assert shown in text
    assert [row["tvm_index"] for row in run_json("clprobe", "--list", env=env)] == [None, 0]
    assert "seem" not in run("clprobe", "--list", env=replay(POLARIS)).stdout


def test_no_tvm_index_is_promised_across_platforms():
    machine = {"platforms": recording(APU)["platforms"] + recording("apple_m1_max")["platforms"]}
    rows = run_json("clprobe", "--list", env=replay(machine))
    assert [(row["tvm_index"], row["same_card_as"]) for row in rows] == [(None, [])] * 3


def test_no_driver(tmp_path):
    done = run("clprobe", code=3, env={"OCL_ICD_VENDORS": tmp_path})
    assert "no OpenCL driver" in done.stderr
    assert "pocl-opencl-icd" in done.stderr


def test_no_device():
    env = replay({"platforms": [{"CL_PLATFORM_NAME": "Clover", "devices": []}]})
    assert "(Clover)" in run("clprobe", "--list", code=3, env=env).stderr
    assert "Clover" in run("clprobe", "--dump", env=env).stdout


@pytest.mark.parametrize(
    "options",
    [
        "--list --dump",
        "--list --device 1",
        "--dump --format tvm-target",
        "--bench --format tvm-target",
        "--warp-size 0",
        "--tvm-version 0.7",
        "--tvm-version latest",
    ],
)
def test_bad_usage(options):
    assert run("clprobe", *options.split(), code=2, env=replay(APU)).stdout == ""
