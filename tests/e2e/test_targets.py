"""Building for a target, with stand-ins for NVIDIA's tools. test_stacks.py has the real ones.

PoCL poses as NVIDIA's cards, and its "PTX" is its own binary in hexadecimal (tests/support/shim).
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from clients import python
from poses import pose, write_count
from programs import BUILD, ROOT, run, run_json
from stores import contents
from tuning import binaries

PTXAS = f"""#!{sys.executable} -S
import sys
if "--help" in sys.argv or "--version" in sys.argv:
    sys.exit(print("release 13.0", "'sm_90' 'sm_90a' 'sm_91'", sep="\\n"))
sys.stdout.buffer.write(bytes.fromhex(sys.stdin.read().split()[-1]))
print("Compiling entry function 'count' for 'sm_90'\\n  8 bytes stack frame", file=sys.stderr)
print("Used 12 registers, 64 bytes smem", file=sys.stderr)
"""
CLANG = (
    '#!/bin/sh\ncase "$1" in -dumpversion) echo 99;; *) exec /bin/cat "$CLTUNER_LIBCLC";; esac\n'
)


def card(name, minor=0, driver="580", platform="OpenCL 3.0 CUDA"):
    return pose(
        "nvidia",
        name=name,
        vendor="NVIDIA Corporation",
        platform_version=platform,
        extensions="cl_nv_device_attribute_query",
        minor=f"u:{minor}",
        driver=driver,
    )


def install(name, script):
    Path("tools", name).write_text(script)
    Path("tools", name).chmod(0o755)


def install_ptxas_that_gives(binary):
    honest = "bytes.fromhex(sys.stdin.read().split()[-1])"
    install("ptxas", PTXAS.replace(honest, f"open({binary!r}, 'rb').read()"))


def check_schema(document, name):
    jsonschema.validate(
        document, json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
    )


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("tuned"))
        patch.setenv("CLTUNER_OCLGRIND", "")
        patch.setenv("POCL_CACHE_DIR", str(Path("cache").resolve()))
        run("cltuner", "build", write_count(), "--records", "store", env=card("H100"))
        return Path("store").resolve()


@pytest.fixture(autouse=True)
def tools(scratch_folder, tuned, monkeypatch):
    shutil.copytree(tuned, "store")
    (ptx,) = (path for path in binaries() if path.read_bytes().startswith(b"//"))
    Path("count.ptx").write_bytes(ptx.read_bytes().rstrip(b"\0"))
    Path("tools").mkdir()
    install("ptxas", PTXAS)
    install("clang-40", CLANG)
    monkeypatch.setenv("PATH", str(Path("tools").resolve()), prepend=os.pathsep)
    monkeypatch.setenv("CLTUNER_LIBCLC", str(Path("count.ptx").resolve()))


def serve(env, *options, code=0):
    done = run("clrecords", "run", "store", "count", "--json", *options, env=env, code=code)
    return json.loads(done.stdout) if done.stdout else done.stderr


PYTHON_PLAN = """
import clprobe, pyopencl as cl, pytest

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
with pytest.raises(clprobe.NotFoundError, match="UNVERIFIED"):
    clprobe.Store("store").plan(queue, "count")
plan = clprobe.Store("store").plan(queue, "count", allow_unverified=True)
assert plan.info["origin"] == "unverified binary"
"""


def test_python_takes_an_unverified_binary_only_when_allowed(monkeypatch):
    run("clrecords", "rebuild", "store", "--target", "sm_90")
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
    env = os.environ | card("H200") | {"PYTHONPATH": str(ROOT / "python")}
    # The shim passes calls on to the next library, and PyOpenCL keeps its own loader private.
    preload = f"{env['LD_PRELOAD']} libOpenCL.so.1"
    line = [f"{word} {preload}" if word.startswith("LD_PRELOAD=") else word for word in python()]
    subprocess.run([*line, "-c", PYTHON_PLAN], env=env | {"LD_PRELOAD": preload}, check=True)


def test_a_binary_is_unverified_until_it_has_run_on_that_model_and_driver():
    (made,) = run_json("clrecords", "rebuild", "store", "--target", "sm_90")["records"]
    assert made["compiler"] == "ptxas release 13.0"
    assert (
        made["parameters_from"].startswith("H100")
        and "this architecture" in made["parameters_from"]
    )
    records = [json.loads(path.read_text()) for path in Path("store/records").rglob("*.json")]
    assert sorted(record["format"] for record in records) == [1, 2]

    assert "CLREC_ALLOW_UNVERIFIED" in serve(card("H200"), code=3)
    assert "unverified" not in serve(card("H200", minor=1), "--allow-unverified", code=3)
    through_pocl = card("H200", platform="OpenCL 3.0 PoCL 6.0 Linux, SLEEF, CUDA")
    assert "unverified" not in serve(through_pocl, "--allow-unverified", code=3)
    run("clrecords", "explain", "store", "count", env=card("H200"), code=3)
    first = serve(card("H200"), "--allow-unverified", "--native-only")
    assert (first["origin"], first["correct"], first["verified"]) == (
        "unverified binary",
        True,
        True,
    )
    assert serve(card("H200"), "--native-only")["origin"] == "native binary"
    serve(card("H200", driver="590"), code=3)

    before = contents("store")
    assert run_json("clrecords", "rebuild", "store", "--target", "sm_90")["up_to_date"] == 1
    assert contents("store") == before
    run("clrecords", "prune", "store")
    run("clrecords", "verify", "store")
    assert serve(card("H200"), "--native-only")["origin"] == "native binary"


def test_a_wrong_binary_is_withdrawn_and_the_drivers_own_stays():
    spec = write_count()
    Path("count.cl").write_text(Path("count.cl").read_text().replace("= get", "= 1 + get"))
    Path(spec).write_text(Path(spec).read_text().replace('"i"', '"i + 1"'))
    wrong = run_json("cltuner", "build", spec, "--records", "other", env=card("H100"))["best"]
    install_ptxas_that_gives(wrong["binary"])
    run("clrecords", "rebuild", "store", "--target", "sm_90")
    updated = card("H100", driver="590")
    assert serve(updated, "--allow-unverified", code=1)["origin"] == "unverified binary"
    assert serve(updated, "--allow-unverified")["origin"] == "source"
    serve(card("H200"), "--allow-unverified", code=3)
    assert "found wrong" in run("clrecords", "rebuild", "store", "--target", "sm_90", code=3).stderr


def test_without_a_reference_a_binary_must_agree_with_the_drivers_build():
    shutil.rmtree("store")
    spec = write_count(args=[{"name": "out", "type": "int", "size": "n", "access": "out"}])
    run("cltuner", "build", spec, "--records", "store", env=card("H100"))
    shutil.copytree("store", "unbuilt")
    run("clrecords", "rebuild", "store", "--target", "sm_90")
    passed = serve(card("H200"), "--allow-unverified")
    assert (passed["correct"], passed["verified"]) == (True, True)

    Path("count.cl").write_text(Path("count.cl").read_text().replace("= get", "= 1 + get"))
    wrong = run_json("cltuner", "build", spec, "--records", "other", env=card("H100"))["best"]
    install_ptxas_that_gives(wrong["binary"])
    shutil.rmtree("store")
    Path("unbuilt").rename("store")
    run("clrecords", "rebuild", "store", "--target", "sm_90")
    failed = serve(card("H200"), "--allow-unverified", code=1)
    assert failed["correct"] is False and "verified" not in failed
    serve(card("H200"), code=3)


def test_tvms_blob_never_holds_an_unverified_binary():
    Path("module.cl").write_text("// Function: count\n__kernel void count(__global int *out) {}\n")
    run("cltuner", "build", "module.cl", "--records", "module", env=card("H100"))
    export = ("clrecords", "export", "module", "--format", "tvm", "--out")
    run(*export, "before.bin")
    assert run_json("clrecords", "rebuild", "module", "--target", "sm_90")["records"][0]["best"]
    run(*export, "after.bin")
    for suffix in ("bin", "bin.manifest.json"):
        assert Path(f"after.{suffix}").read_bytes() == Path(f"before.{suffix}").read_bytes()
    assert "unverified" in run(*export, "target.bin", "--model", "sm_90", code=3).stderr
    assert not Path("target.bin").exists()


def test_a_spec_can_name_its_compiler_which_the_library_never_replaces():
    spec = write_count(compiler="'clang' if WX == 8 else 'driver'")
    Path("count.cl").write_text("#error only the stand-in for clang gets past this\n")
    best = run_json("cltuner", "build", spec, "--records", "own", env=card("H100"))["best"]
    assert best["checked_against"] == "expect"
    assert json.loads(next(Path("own/records").rglob("*.json")).read_text())["format"] == 2
    assert run_json("clrecords", "run", "own", "count", env=card("H100"))["correct"]
    done = run("clrecords", "run", "own", "count", env=card("H100", driver="590"), code=None)
    assert done.returncode and "only cltuner has its compiler, 'clang'" in done.stderr


def test_compile_reports_what_the_compiler_tells():
    report = run_json("cltuner", "compile", write_count([8, 16, 2048]), "--target", "sm_90")
    check_schema(report, "compile")
    told = {"built": True, "registers": 12, "scratch_bytes": 8, "local_bytes": 64, "log": None}
    variants = sorted(report["variants"], key=lambda variant: variant["params"]["WX"])
    assert variants == [{"params": {"WX": size}, "warnings": [], **told} for size in (8, 16)]
    done = run("cltuner", "compile", write_count(kernel="other"), "--target", "sm_90", code=3)
    assert "no kernel 'other'" in done.stdout


@pytest.mark.heavy
def test_a_compiler_that_hangs_or_is_given_a_foreign_option_fails_only_its_variant():
    done = run("cltuner", "compile", write_count(options="-o stolen"), "--target", "sm_90", code=3)
    assert "'-o' is not a build option" in done.stdout and not Path("stolen").exists()
    install(
        "clang-40",
        CLANG.replace("exec /bin/cat", "/bin/grep -q 'WX 16' && exec /bin/sleep 600; /bin/cat"),
    )
    report = run_json(
        "cltuner", "compile", write_count([8, 16]), "--target", "sm_90", "--timeout", 5
    )
    assert {v["params"]["WX"]: v["built"] for v in report["variants"]} == {8: True, 16: False}


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["--target", "gfx1100"], 3, "rocm-opencl-icd"),
        (["--target", "sm_80"], 3, "has no target sm_80"),
        (["--target", "gfx90a:xnack-"], 2, "leave the suffix out"),
        (["--target", "navi21"], 2, "is not a target"),
        (["--target", "sm_90", "--device", 0], 2, "--device"),
    ],
)
def test_what_cannot_be_built_for_is_named(words, code, message):
    env = {"OCL_ICD_VENDORS": "libpocl.so.2"}
    for command in (["cltuner", "compile", write_count()], ["clrecords", "rebuild", "store"]):
        assert message in run(*command, *words, code=code, env=env).stderr


def test_targets_lists_what_is_here_and_the_package_of_what_is_not():
    Path("tools/ptxas").unlink()
    env = {"PATH": "tools", "CUDA_HOME": "nowhere", "OCL_ICD_VENDORS": "libpocl.so.2"}
    assert "nvidia-cuda-nvcc" in run("cltuner", "targets", env=env).stdout
    install("ptxas", PTXAS)
    report = run_json("cltuner", "targets", env=env)
    check_schema(report, "targets")
    found = {row["name"]: row["targets"] for row in report["compilers"] if row["found"]}
    assert found == {
        "clang": ["sm_90", "sm_91"],
        "ptxas": ["sm_90", "sm_91"],
        "ptx_rewriter": ["sm_90"],
    }


@pytest.mark.heavy
def test_release_1_refuses_a_targets_record(release1):
    release1("clrecords", "show", "store", "count")
    run("clrecords", "rebuild", "store", "--target", "sm_90")
    assert "format 2" in release1("clrecords", "show", "store", "count", code=2).stderr
