"""The TVM formats, by their rules and in TVM itself."""

import json

import pytest
from programs import run, run_json
from replay_driver import recording, replay


def part(machine, kind, *options):
    return run_json("clprobe", "--format", f"tvm-{kind}", *options, env=replay(machine))


def adreno_with_every_limit():
    machine = recording("adreno_650")
    machine["platforms"][0]["devices"][0] |= {
        "CL_DEVICE_MAX_PARAMETER_SIZE": 512,
        "CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT": 64,
        "CL_DEVICE_IMAGE_MAX_ARRAY_SIZE": 2048,
    }
    return machine


def test_hardware_params_of_the_second_gpu():
    params = part("amd_rdna2_discrete_plus_apu", "hardware-params", "--device", 1)
    assert params == {
        "num_cores": -1,
        "vector_unit_bytes": 16,
        "cache_line_bytes": 64,
        "max_shared_memory_per_block": 65536,
        "max_local_memory_per_block": 2147483647,
        "max_threads_per_block": 256,
        "max_vthread_extent": 8,
        "warp_size": 32,
    }


def test_target_keys_follow_the_release():
    expected = {"kind": "opencl", "device": "adreno"}
    for version, added in [
        ("0.12", {"max_num_threads": 256, "thread_warp_size": 1}),
        ("v0.13.0", {"max_threads_per_block": 256}),
        (
            "0.14.dev0",
            {
                "max_shared_memory_per_block": 32768,
                "texture_spatial_limit": 16384,
                "max_function_args": 64,
            },
        ),
        ("0.20", {"image_base_address_alignment": 64}),
        ("0.26", {"texture_depth_limit": 2048}),
        ("1.0", {}),
    ]:
        expected |= added
        assert part(adreno_with_every_limit(), "target", "--tvm-version", version) == expected


@pytest.mark.parametrize(
    ("machine", "lanes", "threads"),
    [
        ("adreno_650", 128, 256),
        ("mali_g610_and_pocl", 16, 256),
        ("amd_polaris_two_same_name", 64, 256),
    ],
)
def test_only_the_search_gets_the_lane_width(machine, lanes, threads):
    target = part(machine, "target")
    assert target["thread_warp_size"] == 1
    assert part(machine, "search-target") == target | {"thread_warp_size": lanes}
    params = part(machine, "hardware-params")
    assert (params["warp_size"], params["max_threads_per_block"]) == (lanes, threads)
    assert target["max_num_threads"] == target["max_threads_per_block"] == threads


def test_other_gpus_keep_their_thread_limit():
    assert (
        part("amd_polaris_two_same_name", "target", "--max-work-group-size", 1024)[
            "max_num_threads"
        ]
        == 1024
    )


@pytest.mark.parametrize(
    ("machine", "flag", "value"),
    [("mali_t860", "--local-mem-bytes", 32768), ("adreno_304", "--max-work-group-size", 256)],
)
def test_a_missing_value_names_its_flag(machine, flag, value):
    done = run("clprobe", env=replay(machine))
    assert json.loads(done.stdout)["tvm"] == dict.fromkeys(
        ["hardware_params", "target", "search_target"]
    )
    assert flag in done.stderr
    done = run("clprobe", "--format", "tvm-target", code=1, env=replay(machine))
    assert (done.stdout, done.stderr.count(flag)) == ("", 1)
    params = part(machine, "hardware-params", flag, value)
    assert value in params.values()
    assert params["max_vthread_extent"] >= 1


def test_a_given_warp_is_labelled_and_capped():
    hw = run_json("clprobe", "--warp-size", 512, env=replay("apple_m1_max"))
    assert (hw["warp_size"], hw["warp_sizes"], hw["warp_size_source"]) == (512, [512], "override")
    assert hw["tvm"]["hardware_params"]["warp_size"] == 256


@pytest.mark.heavy
@pytest.mark.parametrize("machine", ["amd_polaris_two_same_name", "mali_g610_and_pocl", None])
@pytest.mark.parametrize("name_the_release", [False, True])
def test_tvm_takes_the_target_and_generates_opencl(machine, name_the_release):
    import tvm
    from tvm import te
    from tvm.s_tir import dlight

    options = ["--tvm-version", tvm.__version__] if name_the_release else []
    ours = part(machine or adreno_with_every_limit(), "target", *options)
    target = tvm.target.Target(ours)
    for key in ours.keys() - {"kind"}:
        assert target.attrs[key] == ours[key]

    source = te.placeholder((8192,), name="source")
    result = te.compute((8192,), lambda i: source[i] * 2, name="result")
    function = te.create_prim_func([source, result]).with_attr("global_symbol", "twice")
    with target:
        scheduled = dlight.ApplyDefaultSchedule(dlight.gpu.Fallback())(
            tvm.IRModule({"twice": function})
        )
    code = tvm.compile(scheduled, target=target).mod.imports[0].inspect_source()
    assert "__kernel void twice" in code
    assert f"get_group_id(0))) * {ours['max_threads_per_block']})" in code
