"""AMD's and Mesa's real drivers and NVIDIA's real assembler, with no GPU: tests/support/stacks.

Nothing executes there, so these tests check identities, builds and resource use. CLPROBE_STACKS
names the folder for the stacks; by default it is in the build.
"""

import json
import os
import platform
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from poses import write_count
from programs import BUILD, ROOT, command, run, run_json, suggested_variants
from replay_driver import recording, replay

pytestmark = pytest.mark.heavy

STACK = ROOT / "tests" / "support" / "stacks" / "stack"
FOLDER = Path(os.environ.get("CLPROBE_STACKS", BUILD / "stacks"))
UNAVAILABLE = 77
TEMPLATES = sorted(path.stem for path in (ROOT / "templates").glob("*/*.json"))
MESA_GPUS = {
    "polaris10": ("amd", "GCN", [64]),
    "raven": ("amd", "GCN", [64]),
    "navi10": ("amd", "RDNA 1", [32, 64]),
    "navi21": ("amd", "RDNA 2", [32, 64]),
    "navi31": ("amd", "RDNA 3", [32, 64]),
    "gfx1201": ("amd", "RDNA 4", [32, 64]),
    "630": ("adreno", "Adreno 630", [64, 128]),
    "740": ("adreno", "Adreno 740", [64, 128]),
}
# On these, more of the variants that a search tries first are built.
CLOSELY_CHECKED = ("polaris10", "navi21", "740")
# So many of gemm's suggestions suit an AMD card. Its tiles are the largest, so all are built.
GEMM_STARTS_ON_AMD = 5


def shell(*words, env=None):
    done = subprocess.run(
        list(map(str, words)), capture_output=True, text=True, env=os.environ | (env or {})
    )
    if words[0] == STACK and done.returncode == UNAVAILABLE:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def inside(stack, *words):
    if platform.machine() != "x86_64":
        pytest.skip("the stacks are tested only on x86-64")
    shell(STACK, "install", FOLDER, stack.partition(":")[0])
    return shell(STACK, "run", FOLDER, stack, *words)


def ask(stack, program, *args):
    return json.loads(inside(stack, *command(program, *args)))


def compile_sample(stack, template, *options, budget):
    report = ask(stack, "cltuner", "compile", template, "--json", "--budget", budget, *options)
    assert len(report["variants"]) == budget
    assert [variant["log"] for variant in report["variants"] if not variant["built"]] == []
    return report["variants"]


@pytest.mark.parametrize("gpu", MESA_GPUS)
def test_the_probe_and_the_tuner_see_the_same_gpu(gpu):
    hw = ask(f"mesa:{gpu}", "clprobe")
    assert (hw["vendor_family"], hw["architecture"], hw["warp_sizes"]) == MESA_GPUS[gpu]
    assert hw["device"]["type"] == "gpu" and hw["warp_size"] in hw["warp_sizes"]
    keys = ["warp_size", "preferred_work_group_size_multiple", "local_mem_bytes", "compute_units"]
    spec = write_count(params={"WX": [8], **{key.upper(): f"[hw.{key}]" for key in keys}})
    (seen,) = ask(f"mesa:{gpu}", "cltuner", "space", spec, "--device", 0, "--list")["variants"]
    assert [seen[key.upper()] for key in keys] == [hw[key] for key in keys]


@pytest.mark.parametrize("gpu", MESA_GPUS)
def test_every_template_builds_under_rusticl_and_starts_in_registers(gpu):
    budgets = dict.fromkeys(TEMPLATES, 2 if gpu in CLOSELY_CHECKED else 1)
    if gpu in CLOSELY_CHECKED and MESA_GPUS[gpu][0] == "amd":
        budgets["gemm"] = GEMM_STARTS_ON_AMD
    # Most of each command is the driver's start, which uses one core.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        samples = list(
            pool.map(
                lambda name: compile_sample(f"mesa:{gpu}", name, budget=budgets[name]), TEMPLATES
            )
        )
    for template, variants in zip(TEMPLATES, samples, strict=True):
        assert [v["params"] for v in variants if v["scratch_bytes"] > 64] == []
        if gpu == "740" and template in ("gemm", "conv2d"):
            suggested = suggested_variants(template)
            for variant in variants:
                assert variant["params"] in suggested and variant["scratch_bytes"] == 0
                assert min(variant["params"]["TM"], variant["params"]["TN"]) >= 4


@pytest.mark.parametrize("target", ["gfx906", "gfx90a", "gfx1030", "gfx1100"])
def test_every_template_builds_under_rocm_and_starts_in_registers(target):
    for template in TEMPLATES:
        budget = GEMM_STARTS_ON_AMD if template == "gemm" else 2
        variants = compile_sample("rocm", template, "--target", target, budget=budget)
        assert [v["params"] for v in variants if v["scratch_bytes"] > 64] == []
        assert all(0 < variant["registers"] <= 512 for variant in variants)


@pytest.fixture
def ptxas(monkeypatch):
    """From NVIDIA's wheel, in requirements-heavy.txt."""
    import nvidia

    (found,) = (path for top in nvidia.__path__ for path in Path(top).rglob("ptxas"))
    monkeypatch.setenv("PATH", str(found.parent), prepend=os.pathsep)


@pytest.mark.parametrize(
    ("stack", "options"),
    [("rocm", ["--target", "gfx1100"]), ("nvptx", ["--target", "sm_90"]), ("mesa:navi21", [])],
)
def test_a_private_array_shows_as_scratch_and_a_local_one_as_local(stack, options, ptxas):
    spec = write_count([64], params={"WX": [64], "DEPTH": [1, 1024]})
    Path("count.cl").write_text("""
kernel void count(global int *out)
{
    local int shared[256];
    int own[DEPTH];
    for (int i = 0; i < DEPTH; i++)
        own[out[i] % DEPTH] = i;
    shared[get_local_id(0)] = own[out[0] % DEPTH];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared[out[1]];
}""")
    use = {v["params"]["DEPTH"]: v for v in compile_sample(stack, spec, *options, budget=2)}
    assert use[1]["scratch_bytes"] <= 64 and use[1024]["scratch_bytes"] >= 4096
    assert use[1]["local_bytes"] == 1024


def test_the_probes_wgmma_tile_assembles_only_when_it_is_rewritten(ptxas):
    params = {"WX": [128], "BY": ["ptx_rewriter", "driver"]}
    spec = write_count(kernel="multiply_tile", params=params, compiler="BY")
    tile = (ROOT / "probe/matrix/wgmma_tile.cl").read_text()
    Path("count.cl").write_text(tile)
    words = ["cltuner", "compile", spec, "--target", "sm_90"]
    report = ask("nvptx", *words, "--json")
    by = {variant["params"]["BY"]: variant for variant in report["variants"]}
    assert by["ptx_rewriter"]["local_bytes"] == 10240 and by["ptx_rewriter"]["warnings"] == []
    assert "would stay comments" in by["driver"]["log"]

    # The assembler mends a missing fence, and says so.
    Path("count.cl").write_text(tile.replace("wgmma.fence.sync.aligned;", ""))
    assert "(C75" in inside("nvptx", *command(*words, "--params", "BY=ptx_rewriter"))


def test_gemm_builds_for_nvidia(ptxas):
    variants = compile_sample("nvptx", "gemm", "--target", "sm_90", budget=3)
    assert all(v["scratch_bytes"] == 0 and v["registers"] > 64 for v in variants)


@pytest.mark.parametrize("template", ["gemm_f16", "attention"])
def test_a_wgmma_path_builds_for_hopper_and_does_not_spill(template, ptxas):
    options = ("--target", "sm_90", "--params", "MATRIX_VIA=ptx_wgmma")
    (variant,) = compile_sample("nvptx", template, *options, budget=1)
    assert variant["scratch_bytes"] == 0 and variant["registers"] > 64


def test_the_second_of_two_amd_cards_gets_its_own_binary():
    machine = recording("amd_rdna2_discrete_plus_apu")
    for card in machine["platforms"][0]["devices"]:
        card["accepts_any_binary"] = True  # so only the library can tell them apart
    Path("hw.json").write_text(run("clprobe", "--device", 1, env=replay(machine)).stdout)
    report = ask(
        "rocm", "cltuner", "compile", "transpose", "--hw", "hw.json", "--budget", 1, "--json"
    )
    assert report["target"] == "gfx1035" and report["variants"][0]["built"]

    run_json("cltuner", "build", "transpose", "--records", "store")
    shutil.copytree("store", "rebuilt")
    made = ask("rocm", "clrecords", "rebuild", "rebuilt", "--target", "gfx1032,gfx1035", "--json")
    assert [record["device"] for record in made["records"] if record["best"]] == [
        "gfx1032",
        "gfx1035",
    ]

    shell("cmake", "--install", BUILD, "--prefix", "prefix")
    # The stack has its own C library, so only clrecords runs in it, and not the C compiler.
    wrapper = Path("clrecords").resolve()
    wrapper.write_text(
        f'#!/bin/sh\nexec "{STACK}" run "{FOLDER}" rocm "{command("clrecords")[0]}" "$@"\n'
    )
    wrapper.chmod(0o755)

    def deploy(store, targets):
        options = [
            f"-DSTORE={Path(store).resolve()}",
            f"-DTARGETS={targets}",
            f"-DCLRECORDS_PROGRAM={wrapper}",
        ]
        prefix = f"-DCMAKE_PREFIX_PATH={Path('prefix').resolve()}"
        shell("cmake", "-S", ROOT / "tests/data/projects/deployed", "-B", "app", prefix, *options)
        return shell("cmake", "--build", "app")

    def load(card, flags):
        Path("log").write_text("")
        said = shell("app/load", "transpose", card, flags, env=replay(machine, log="log"))
        lines = Path("log").read_text().splitlines()
        return said.strip(), [line.split("--")[-1] for line in lines if "WithBinary" in line]

    deploy("rebuilt", "")
    assert load(1, "allow") == ("unverified binary", ["gfx1035"])
    assert load(0, "allow") == ("unverified binary", ["gfx1032"])
    assert load(1, "strict") == ("CLREC_NOT_FOUND", [])
    assert "builds: 1" in deploy("store", "gfx1035")
    assert load(1, "allow") == ("unverified binary", ["gfx1035"])
    assert load(0, "allow") == ("CLREC_NOT_FOUND", [])
    again = deploy("store", "gfx1035")
    assert "builds: 0" in again and "Linking" not in again
    assert len(list(Path("store/records").rglob("*.json"))) == 1
