"""hw.matrix, the proof of its tiles, and the compiler ptx_rewriter.

PoCL poses as NVIDIA's cards. Its "PTX" is the source itself, so a marked statement runs only if it
was rewritten (tests/support/shim/hopper.c). test_stacks.py has the real assembler.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from poses import pose, write_count
from programs import BUILD, ROOT, command, run, run_json
from replay_driver import replay
from tuning import binaries

MARKED = "//WGMMA out[get_global_id(0)] = get_global_id(0);"
BY_KNOB = {
    "params": {"WX": [8], "VIA": "hw.matrix_vias"},
    "compiler": "'ptx_rewriter' if VIA == 'ptx_wgmma' else 'driver'",
}
NEEDS_TUNER = "only cltuner has its compiler, 'ptx_rewriter'"


def card(name="H100", capability=(9, 0), driver="580", **more):
    return more | pose(
        "hopper",
        name=name,
        type="z:4",
        vendor="NVIDIA Corporation",
        platform="NVIDIA CUDA",
        platform_version="OpenCL 3.0 CUDA",
        extensions="cl_nv_device_attribute_query",
        major=f"u:{capability[0]}",
        minor=f"u:{capability[1]}",
        warp="u:32",
        local_type="u:1",
        local_bytes="z:49152",
        driver=driver,
    )


def write_kernel(body, **changes):
    spec = write_count(**changes)
    Path("count.cl").write_text(f"kernel void count(global int *out)\n{{\n{body}\n}}\n")
    return spec


def write_either_way():
    plain = MARKED.removeprefix("//WGMMA ")
    return write_kernel(f"#ifdef CLR_PTX_REWRITER\n{MARKED}\n#else\n{plain}\n#endif", **BY_KNOB)


def space_of(hw, vias="['plain'] + hw.matrix_vias", constraint="True"):
    Path("hw.json").write_text(json.dumps(hw))
    spec = write_count(params={"WX": [8], "VIA": vias}, constraints=[constraint])
    return run_json("cltuner", "space", spec, "--hw", "hw.json")["valid"]


@pytest.mark.parametrize(
    ("machine", "device", "vias", "usable_bytes"),
    [
        ("nvidia_h200_after_pocl", "H200", ["ptx_mma", "ptx_wgmma"], 227 * 1024 - 128),
        ("nvidia_gtx560m", "0", [], 48 * 1024),
        ("amd_rdna3_clover_and_rocm", "1:0", ["amd_wmma"], 64 * 1024),
        ("amd_rdna3_clover_and_rocm", "0:0", [], 64 * 1024),
        ("amd_rdna2_discrete_plus_apu", "0", [], 64 * 1024),
    ],
)
def test_a_plain_probe_and_an_older_file_have_the_same_entries(machine, device, vias, usable_bytes):
    hw = run_json("clprobe", "--device", device, env=replay(machine))
    assert [(tile["via"], tile["proven"]) for tile in hw["matrix"]] == [(v, False) for v in vias]
    assert (hw["matrix_vias"], hw["usable_local_mem_bytes"]) == (vias, usable_bytes)
    del hw["matrix"], hw["matrix_vias"], hw["usable_local_mem_bytes"]
    same = f"hw.matrix_vias == {vias} and hw.usable_local_mem_bytes == {usable_bytes}"
    assert space_of(hw, constraint=same) == 1 + len(vias)


@pytest.mark.parametrize(
    ("answers", "tiles"),
    [
        ({"name": "gfx90a:sramecc+:xnack-"}, [("amd_mfma", 16, 16, 16)]),
        ({"name": "gfx90c"}, []),
        ({"name": "gfx1201"}, []),
        ({"extensions": "cl_intel_subgroup_matrix_multiply_accumulate_tf32"}, []),
        (
            {"extensions": "cl_intel_subgroup_matrix_multiply_accumulate"},
            [("intel_xmx", 8, 16, 16)],
        ),
    ],
)
def test_other_vendors_entries(answers, tiles):
    env = pose(**{"extensions": "cl_amd_device_attribute_query"} | answers)
    hw = run_json("clprobe", "--warp-size", 16, env=env)
    assert [(tile["via"], tile["m"], tile["n"], tile["k"]) for tile in hw["matrix"]] == tiles


def test_a_given_local_size_is_the_usable_one_too():
    hw = run_json("clprobe", "--local-mem-bytes", 1024, env=card())
    assert hw["usable_local_mem_bytes"] == 1024


@pytest.mark.parametrize(
    ("fault", "left", "cause"),
    [
        ("ptx_mma:crash", "ptx_wgmma", "signal"),
        pytest.param("ptx_mma:wrong", "ptx_wgmma", "and should be", marks=pytest.mark.heavy),
        pytest.param("ptx_wgmma:refuse", "ptx_mma", "no such instruction", marks=pytest.mark.heavy),
    ],
)
def test_a_tile_that_fails_costs_only_its_entry(fault, left, cause):
    done = run("clprobe", "--bench", env=card(HOPPER_FAULT=fault))
    hw = json.loads(done.stdout)
    assert [(tile["via"], tile["proven"]) for tile in hw["matrix"]] == [(left, True)]
    assert hw["matrix_vias"] == [left]
    (warning,) = (line for line in done.stderr.splitlines() if "is left out" in line)
    assert fault.split(":")[0] in warning and cause in warning


@pytest.mark.heavy
def test_bench_finds_the_local_memory_that_a_kernel_can_have():
    hw = run_json("clprobe", "--bench", env=card(capability=(7, 5), HOPPER_WORDS=66 * 256 + 9))
    assert (hw["local_mem_bytes"], hw["bench"]["usable_local_mem_bytes"]) == (49152, 66 * 1024)


def tune(spec, env, *options):
    done = run("cltuner", "tune", spec, "--records", "store", "--json", *options, env=env)
    (journal,) = Path("store").rglob("*.jsonl")
    lines = [json.loads(line) for line in journal.read_text().splitlines()]
    tried = {line["params"].get("VIA"): line["outcome"] for line in lines if "params" in line}
    return tried, done.stderr


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("fault", "vias"),
    [
        ("ptx_mma:crash", {"ptx_wgmma"}),
        ("ptx_wgmma:wrong", {"ptx_mma"}),
    ],
)
def test_a_tuning_tries_only_what_was_proved(fault, vias):
    tried, warnings = tune(write_either_way(), card(HOPPER_FAULT=fault))
    assert tried == dict.fromkeys(vias, "ok")
    assert warnings.count("is left out") == 2 - len(vias)
    assert run_json("clrecords", "run", "store", "count", "--no-compile", env=card())["correct"]


@pytest.mark.heavy
@pytest.mark.parametrize("fault", ["ptx_mma:crash", "ptx_mma:wrong"])
def test_serve_proves_the_tiles_before_a_candidate_reads_them(fault):
    def measure(name, value):
        source = "kernel void k(global int *y, int vias) { *y = vias; }"
        vias = {"name": "vias", "type": "int", "value": value}
        candidate = {"source": {"text": source}, "kernel": "k", "global": [1], "args": [vias]}
        return {"id": name, "job": "measure", "workload": "w", "candidate": candidate}

    out = {"name": "y", "type": "int", "size": 1, "access": "out", "expect": "1"}
    jobs = [
        {"id": "open", "job": "open", "workload": "w", "spec": {"args": [out]}},
        measure("under way", 2),
        measure("reader", "len(hw.matrix_vias)"),
        {"id": "close", "job": "close", "workload": "w"},
    ]
    done = subprocess.run(
        command("cltuner", "serve", "--records", "store", "--jobs", 1),
        input="\n".join(map(json.dumps, jobs)),
        env=os.environ | card(HOPPER_FAULT=fault),
        capture_output=True,
        text=True,
        check=True,
    )
    results = {r.get("id"): r.get("result") for r in map(json.loads, done.stdout.splitlines())}
    assert done.stdout.count("ptx_mma is left out") == 1
    assert results["under way"]["outcome"] == "wrong_result"
    assert results["reader"]["outcome"] == "ok" and results["close"]["winner"] == "reader"


@pytest.mark.heavy
def test_nothing_is_proved_needlessly_and_another_chip_takes_only_what_it_has():
    env = card(HOPPER_LOG=str(Path("tiles").resolve()))
    run("cltuner", "tune", write_count(), "--records", "other", env=env)
    hw = run_json("clprobe", env=env)
    hw["matrix"][0]["proven"] = True
    hw["matrix_vias"] = ["ptx_mma"]
    Path("given.json").write_text(json.dumps(hw))
    spec = write_count(
        params={"WX": [8], "VIA": ["ptx_mma"]}, constraints=["VIA in hw.matrix_vias"]
    )
    tune(spec, env, "--hw", "given.json")
    assert not Path("tiles").exists()
    serve = ["clrecords", "run", "store", "count", "--similar-device"]
    assert run_json(*serve, env=card("RTX 3090", (8, 6)))["correct"]
    assert "matrix_vias" in run(*serve, env=card("RTX 2080", (7, 5)), code=3).stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A kernel without an #error, whose plain build would run and be wrong."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("built"))
        patch.setenv("CLTUNER_OCLGRIND", "")
        spec = write_kernel(MARKED, compiler="ptx_rewriter")
        run("cltuner", "build", spec, "--records", "store", env=card())
        return Path("store").resolve()


@pytest.fixture
def store(scratch_folder, built):
    shutil.copytree(built, "store")


def test_rewritten_ptx_is_stored_loaded_and_exported(store):
    (ptx,) = (path.read_text() for path in binaries())
    assert ".target sm_90a\n" in ptx and "WGMMA" not in ptx
    assert run_json("clrecords", "run", "store", "count", "--no-compile", env=card())["correct"]
    run("clrecords", "export", "store", "--format", "c", "--out", "kernels.c")
    subprocess.run(["cc", "-I", ROOT / "include", "-c", "kernels.c"], check=True)
    assert ptx.encode() in Path("kernels.o").read_bytes()


@pytest.mark.parametrize(
    "other", [{"driver": "590"}, {"name": "H200"}, {"name": "A100", "capability": (8, 6)}]
)
def test_the_library_never_builds_it_plainly(store, other):
    done = run(
        "clrecords", "run", "store", "count", "--similar-device", env=card(**other), code=None
    )
    assert done.returncode and NEEDS_TUNER in done.stderr
    report = run_json("clrecords", "explain", "store", "count", env=card(**other), code=3)
    assert [record["failed_check"] for record in report["records"]] == ["compiler"]


@pytest.mark.heavy
def test_rebuild_rewrites_it_again(store):
    env = card(driver="590")
    run("clrecords", "rebuild", "store", env=env)
    assert run_json("clrecords", "run", "store", "count", "--no-compile", env=env)["correct"]


@pytest.mark.parametrize("target", ["gfx90a", "sm_80"])
def test_rebuild_for_another_target_blames_no_missing_tool(store, target):
    words = ["rebuild", "store", "--target", target]
    done = run("clrecords", *words, env={"CLTUNER_LIBCLC": "nowhere"}, code=3)
    assert "builds only for NVIDIA's sm_90" in done.stdout + done.stderr


def test_a_kernel_that_moves_registers_keeps_its_ptx():
    body = f"{MARKED}\n/* setmaxnreg.inc.sync.aligned.u32 232; */"
    done = run("cltuner", "build", write_kernel(body, compiler="ptx_rewriter"), env=card())
    assert "ignores setmaxnreg); the record holds PTX" in done.stderr


def test_a_reference_in_the_same_file_is_rewritten_with_it():
    out = {"name": "out", "type": "int", "size": "n", "access": "out"}
    spec = write_kernel(MARKED, compiler="ptx_rewriter", reference={"kernel": "plain"}, args=[out])
    with Path("count.cl").open("a") as source:
        source.write("kernel void plain(global int *out) { out[get_global_id(0)] = 7; }\n")
    done = run("cltuner", "build", spec, env=card(), code=3)
    assert "out[0] is 0, expected 7" in done.stdout + done.stderr


@pytest.mark.parametrize("left", [[], ["ptx_mma"], ["ptx_wgmma"]])
def test_gemm_f16_serves_ragged_shapes_whichever_tile_has_failed(left):
    hw = run_json("clprobe", "--device", "H200", env=replay("nvidia_h200_after_pocl"))
    Path("hw.json").write_text(json.dumps(hw | {"matrix_vias": left}))
    words = ["gemm_f16", "--shape", "m=3,n=5,k=7", "--hw", "hw.json"]
    assert run_json("cltuner", "space", *words)["valid"] > 0


def test_a_marker_without_the_rewriter_and_the_rewriter_without_hopper_are_refused():
    done = run("cltuner", "compile", write_kernel(MARKED), env=card(), code=3)
    assert '"compiler": "ptx_rewriter"' in done.stdout
    spec = write_kernel(MARKED, compiler="ptx_rewriter")
    for env in (card("A100", (8, 0)), pose()):
        assert "only for NVIDIA's sm_90" in run("cltuner", "compile", spec, env=env, code=3).stdout


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="needs Oclgrind")
def test_a_worker_under_oclgrind_does_not_build_it():
    spec = write_kernel(MARKED, compiler="ptx_rewriter")
    words = ["--via", "oclgrind", "--worker-path", BUILD / "bin" / "cltuner", "--records", "store"]
    done = run("cltuner", "build", spec, *words, code=None)
    assert done.returncode and "only for NVIDIA's sm_90" in done.stdout + done.stderr


@pytest.mark.heavy
def test_release_1_refuses_the_record(store, release1):
    assert "format 2" in release1("clrecords", "show", "store", "count", code=2).stderr
