"""The library as applications get it, `clrecords explain`, and `export --format c`."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import BUILD, ROOT, run, run_json
from replay_driver import replay

from layer import COMPILING, DEBUG, plain

SPEC = {
    "name": "smooth",
    "source": "smooth.cl",
    "kernel": "smooth",
    "shape": {"n": 256, "taps": 3},
    "params": {"WX": [8]},
    "defines": {"TAPS": "taps"},
    "constraints": ["n >= 64"],
    "global": ["round_up(n, WX)"],
    "local": ["WX"],
    "args": [
        {"name": "y", "type": "float", "size": "n", "access": "out"},
        {"name": "count", "type": "int", "value": "n"},
    ],
}
# The comment has what would end a string or a comment, or form a trigraph, if it got out.
SOURCE = """// "*/ ??/ \\0 1 %s é $@`
kernel void smooth(global float *y, int n) { if (get_global_id(0) < n) y[get_global_id(0)] = TAPS; }
"""
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT / 'include'}"]


def shell(*words):
    done = subprocess.run(list(map(str, words)), capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deploy")
    (folder / "smooth.json").write_text(json.dumps(SPEC))
    (folder / "smooth.cl").write_text(SOURCE)
    shapes = ["--shape", "n=256", "--shape", "n=4096,taps=5"]
    env = {"POCL_CACHE_DIR": folder / "cache"}
    run("cltuner", "tune", folder / "smooth.json", "--records", folder / "store", *shapes, env=env)
    return folder / "store"


def test_only_the_public_functions_are_exported():
    library = BUILD / "lib" / "libclrecords.so"
    symbols = shell("nm", "-D", "--defined-only", library).decode()
    header = (ROOT / "include/clrecords/clrecords.h").read_text()
    exported = set(re.findall(r" [^A] (\w+)", symbols))
    assert exported == set(re.findall(r"^CLREC_API [^(]*?(\w+)\(", header, re.M))
    assert b"[libclrecords.so.1]" in shell("readelf", "-d", library)


def test_the_library_neither_prints_nor_exits_nor_starts_processes():
    imports = shell("nm", "-D", "--undefined-only", BUILD / "lib" / "libclrecords.so").decode()
    imported = set(re.findall(r" U (\w+)", imports))
    assert "dlopen" in imported
    assert not imported & {"stdout", "stderr", "printf", "puts", "exit", "_exit", "fork"}
    # The only variable that it looks up is the one that names the OpenCL library.
    sources = "".join(path.read_text() for path in (ROOT / "records").rglob("*.c"))
    assert re.findall(r"getenv\((.*?)\)", sources) == ['"CLRECORDS_OPENCL"']


def test_the_minimal_example_runs(store):
    output = shell(BUILD / "examples/minimal/minimal", store, "smooth")
    assert b"loaded a native binary" in output


def test_shapes_that_were_tuned_apart_compile_nothing_in_one_plan():
    """They share a variant, but each one's binary has PoCL's code for its own local size only."""
    spec = {**SPEC, "params": {"WX": [8, 16]}, "constraints": ["WX == (8 if n < 512 else 16)"]}
    Path("smooth.json").write_text(json.dumps(spec))
    Path("smooth.cl").write_text(SOURCE)
    for n in [256, 512]:
        env = {"POCL_CACHE_DIR": Path(f"tune-{n}").resolve()}
        run("cltuner", "tune", "smooth.json", "--records", "store", "--shape", f"n={n}", env=env)

    def compiles(*sizes):
        cache = str(Path("-".join(sizes)).resolve())
        program = [BUILD / "tests/library_visit", "store", *sizes]
        done = plain(program, POCL_CACHE_DIR=cache, **DEBUG)
        assert done.returncode == 0, done.stderr
        return any(mark in done.stderr for mark in COMPILING)

    assert not compiles("256", "512")
    assert compiles("100000")  # the untuned size that the manual warns of


def test_explain_gives_the_nearest_record_and_its_sizes(store):
    report = run_json("clrecords", "explain", store, "smooth", "--shape", "n=4001")
    nearest, chosen = report["records"]
    assert report["shape"] == {"n": 4001, "taps": 3} and report["chosen"] == 1
    assert nearest["failed_check"] == "defines" and "TAPS 5" in nearest["reason"]
    assert chosen["origin"] == "native binary" and chosen["steps"][0]["global"] == [4008]
    assert [field["field"] for field in chosen["fields"] if not field["same"]] == ["shape.n"]
    text = run("clrecords", "explain", store, "smooth", "--shape", "n=4001").stdout
    assert re.search(r"shape\.n +DIFFERS +256, here 4001", text) and "CHOSEN" in text


@pytest.mark.parametrize(
    ("words", "code", "says"),
    [
        (["smooth", "--shape", "n=8"], 3, "'n >= 64' does not hold"),
        (["smooth", "--shape", "m=8"], 2, 'no shape variable "m"'),
        (["other"], 3, "no readable record of 'other'"),
        (["smooth", "--device", "99"], 3, "99"),
    ],
)
def test_explain_says_why_nothing_applies(store, words, code, says):
    done = run("clrecords", "explain", store, *words, code=code)
    assert says in done.stdout + done.stderr


def test_explain_compares_another_device_field_by_field(store):
    report = run_json("clrecords", "explain", store, "smooth", env=replay("mali_g52"), code=3)
    fields = {field["field"]: field for field in report["records"][0]["fields"]}
    assert report["chosen"] is None and report["records"][0]["failed_check"] == "vendor"
    assert "Mali" in fields["model.name"]["here"] and not fields["model.name"]["same"]


def test_explain_sees_a_damaged_binary(store):
    shutil.copytree(store, "copy")
    for binary in Path("copy").rglob("*.clbin"):
        binary.write_bytes(binary.read_bytes()[:-1])
    record = run_json("clrecords", "explain", "copy", "smooth")["records"][0]
    assert record["origin"] == "source" and "damaged" in record["reason"]


def test_exported_c_is_reproducible(store):
    shutil.copytree(store, "moved")
    run("clrecords", "export", store, "--format", "c", "--out", "a/my-kernels.c")
    run("clrecords", "export", "moved", "--format", "c", "--out", "b/my-kernels.c")
    for name in ["my-kernels.c", "my-kernels.h"]:
        assert Path("a", name).read_bytes() == Path("b", name).read_bytes()
    assert "my_kernels_open" in Path("a/my-kernels.h").read_text()


@pytest.mark.parametrize(("compiler", "standard"), [("cc", "c99"), ("c++", "c++11")])
def test_exported_c_compiles_to_the_stores_bytes(store, compiler, standard):
    run("clrecords", "export", store, "--format", "c", "--out", "k.c", "--symbol", "tuned")
    language = ["-x", standard.rstrip("0123456789"), f"-std={standard}"]
    shell(compiler, *language, *STRICT, "-c", "k.c")
    compiled = Path("k.o").read_bytes()
    binaries = list(store.rglob("*.clbin"))
    assert binaries and all(binary.read_bytes() in compiled for binary in binaries)
    assert b" T tuned_open\n" in shell("nm", "k.o")


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["--out", "k.c", "--symbol", "a;b"], "C name"),
        (["--out", "3d.c"], "--symbol"),
        (["--out", "k.h"], "names the source"),
        (["--out", 'a"b.c'], "plainer name"),
    ],
)
def test_export_refuses_names_that_c_cannot_hold(store, words, says):
    assert says in run("clrecords", "export", store, "--format", "c", *words, code=2).stderr
    assert not list(Path().glob("*.[ch]"))


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("clrecords expl", "explain"),
        ("clrecords explain --sh", "--shape"),
        ("clrecords export --format t", "tvm t4"),
        ("clrecords list folder", ""),
        ("clprobe --li", "--list"),
        ("clprobe --device 1 --format j", "json"),
    ],
)
def test_completion_follows_the_help(line, offers):
    program = line.split()[0]
    script = (
        f'. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _{program}; echo ${{COMPREPLY[*]}}'
    )
    completed = shell("bash", "-c", script, BUILD / "share/completions" / program, *line.split())
    assert completed.decode().strip() == offers
