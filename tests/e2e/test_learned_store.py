"""What `exec --learn` and `capture` store is listed, exported and rebuilt like any record."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from clients import fill, python, write_fill
from programs import run, run_json

from layer import capture, counts, execute

KERNELS = {
    "one": "kernel void one(global int *a) { a[get_global_id(0)] = 1; }\n\n",
    "two": "kernel void two(global int *a) { a[get_global_id(0)] = 2; }\n",
}

# As TVM's runtime does, it builds each kernel alone. One kernel is launched in two ways.
MODEL = """import json, sys
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
buffer = cl.Buffer(context, 0, 16)
for name, source in json.loads(sys.argv[1]).items():
    program = cl._cl._Program(context, source)
    program._build(b"")
    for size in (4, 2) if name == "one" else (4,):
        cl.enqueue_copy(queue, buffer, bytes(16))
        cl.Kernel(program, name)(queue, (size,), (1,), buffer).wait()
"""


def model(kernels=KERNELS):
    return [*python(), "-c", MODEL, json.dumps(kernels)]


def export(store, **how):
    return run("clrecords", "export", store, "--format", "tvm", "--out", "model.bin", **how)


@pytest.mark.parametrize("store", ["store", "out"])
def test_binaries_that_have_run_go_into_tvms_blob(store):
    if store == "store":
        execute(model(), "--learn")
    else:
        capture(model())
        run("cltuner", "build", "out")
    export(store)
    manifest = json.loads(Path("model.bin.manifest.json").read_text())
    assert {kernel["name"]: kernel["source_sha256"] for kernel in manifest["kernels"]} == {
        name: hashlib.sha256(source.encode()).hexdigest() for name, source in KERNELS.items()
    }
    blob = Path("model.bin").read_bytes()
    assert int.from_bytes(blob[:8], "little") == 2
    assert sum(path.read_bytes() in blob for path in Path(store).rglob("*.clbin")) == 2


def test_a_blob_never_mixes_two_kernels_of_one_name():
    for value in "12":
        execute(model({"two": KERNELS["two"].replace("2", value)}), "--learn")
    assert "two different kernels called two" in export("store", code=2).stderr


def test_a_learned_store_is_listed_rebuilt_and_pruned():
    write_fill()
    execute(fill(1, 2), "--learn")
    names = [record["name"] for record in run_json("clrecords", "list", "store")]
    assert len(set(names)) == 2 and all(name.startswith("fill-") for name in names)
    run("clrecords", "verify", "store")
    run("clrecords", "export", "store", "--format", "c", "--out", "learned.c")
    assert "no options" in export("store", code=3).stderr
    assert "no work sizes" in run("clrecords", "run", "store", names[0], code=2).stderr
    assert run_json("clrecords", "rebuild", "store")["builds"] == 0

    shutil.rmtree("store/binaries")
    assert run_json("clrecords", "rebuild", "store")["builds"] == 2
    done, summary = execute(fill(1, 2))
    assert counts(summary) == (2, 0, 0) and "result: 11" in done.stdout

    run("clrecords", "prune", "store", "--learned")
    assert run_json("clrecords", "list", "store") == []
    assert not list(Path("store").rglob("*.clbin"))
