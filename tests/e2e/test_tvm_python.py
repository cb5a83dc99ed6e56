"""clprobe.tvm, with the stock TVM wheel, which has no OpenCL runtime."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from programs import BUILD, OCLGRIND, QUICK, ROOT, run, run_json
from replay_driver import replay

pytestmark = pytest.mark.heavy
tvm = pytest.importorskip("tvm")

import clprobe.tvm  # noqa: E402
from clprobe.tvm import linking, lowering, reference, schedules, workers  # noqa: E402
from tvm import relax, te, topi  # noqa: E402
from tvm.s_tir import meta_schedule as ms  # noqa: E402

EXAMPLES = ROOT / "examples" / "tvm"
TARGET = {"kind": "opencl"}


@pytest.fixture(autouse=True)
def built_programs(monkeypatch):
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))


@pytest.fixture
def quick(monkeypatch):
    for name, value in QUICK.items():
        monkeypatch.setenv(name, value)


def layer(kind):
    x = te.placeholder((4, 96), name="x")
    if kind == "softmax":
        return te.create_prim_func([x, topi.nn.softmax(x)])
    if kind == "layer_norm":
        gain, bias = te.placeholder((96,), name="gain"), te.placeholder((96,), name="bias")
        return te.create_prim_func([x, gain, bias, topi.nn.layer_norm(x, gain, bias, [1])])
    a, b = te.placeholder((16, 16), name="a"), te.placeholder((16, 32), name="b")
    return te.create_prim_func([a, b, topi.nn.matmul(a, b)])


def network(body, dtype="float32", **shapes):
    builder = relax.BlockBuilder()
    params = [relax.Var(name, relax.TensorType(shape, dtype)) for name, shape in shapes.items()]
    with builder.function("main", params):
        with builder.dataflow():
            result = builder.emit_output(body(*params))
        builder.emit_func_output(result)
    return builder.get()


def journal(records):
    files = Path(records).glob("trials/*/*.jsonl")
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def run_plan(records, name, outputs, **inputs):
    import pyopencl
    import pyopencl.array

    queue = pyopencl.CommandQueue(pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1]))
    arrays = {key: pyopencl.array.empty(queue, size, np.float32) for key, size in outputs.items()}
    given = {key: pyopencl.array.to_device(queue, value) for key, value in inputs.items()}
    clprobe.Store(records).plan(queue, name, no_compile=True)(**arrays, **given)
    return [array.get() for array in arrays.values()]


@pytest.fixture
def planted(monkeypatch):
    """Every second candidate stores zeros and returns, which makes it the fastest, and wrong."""
    honest, sources = linking.candidate, []

    def candidate(kernels):
        sources.append(kernels["source"])
        if len(sources) % 2:
            return honest(kernels)
        source = "kernel void zero(global float *c) { c[get_global_id(0)] = 0; }"
        step = {"kernel": "zero", "global": [512], "local": [32], "args": ["arg2"]}
        return honest({"source": source, "temps": [], "steps": [step]})

    monkeypatch.setattr(linking, "candidate", candidate)
    return sources


def test_three_commands_take_the_network_to_c(monkeypatch):
    tune = [sys.executable, EXAMPLES / "resnet18.py", "--size", "32", "--budget", "6"]
    subprocess.run(tune, check=True)
    monkeypatch.setenv("POCL_CACHE_DIR", str(Path("empty-cache").resolve()))
    classify = [BUILD / "examples" / "tvm" / "classify", "out", "image.f32", "scores.f32"]
    assert subprocess.check_output(classify, text=True).startswith("nothing compiled")

    monkeypatch.syspath_prepend(EXAMPLES)
    from network import relax_module

    image = np.fromfile("image.f32", np.float32).reshape(1, 3, 32, 32)
    machine = relax.VirtualMachine(tvm.compile(relax_module(32), target="llvm"), tvm.cpu())
    want = machine["main"](tvm.runtime.tensor(image)).numpy().ravel()
    assert want.std() > 0.1
    np.testing.assert_allclose(np.fromfile("scores.f32", np.float32), want, rtol=1e-4, atol=1e-4)
    assert any(line["outcome"] == "ok" for line in journal("out") if line["name"] != "resnet18")
    (operation,) = Path("out/operations").glob("*.json")
    args = json.loads(operation.read_text())["document"]["args"]
    assert sum(arg["access"] == "weight" for arg in args) == 42
    assert sum(arg["access"] == "temp" for arg in args) <= 5


def test_a_planted_candidate_never_wins_tune(quick, planted, monkeypatch):
    # The first round is random, and the others evolve.
    monkeypatch.setattr(clprobe.tvm.tuning, "RANDOM_TRIALS", 1)
    monkeypatch.setattr(clprobe.tvm.tuning, "POPULATION", 16)
    monkeypatch.setattr(clprobe.tvm.tuning, "core_count", lambda: 1)
    function = layer("matmul")
    tuned = clprobe.tvm.tune(function, records="out", budget=9)["main"]
    outcomes = [line["outcome"] for line in journal("out")]
    assert sorted(outcomes) == ["ok"] * 5 + ["wrong_result"] * 4
    target = clprobe.probe()["tvm"]["target"]
    winner = lowering.lower(tuned, "main", target)["source"]
    assert winner in planted[0::2] and winner not in set(planted[1::2]) - set(planted[0::2])

    again = clprobe.tvm.tune(function, records="out", time_limit=0)["main"]
    assert lowering.lower(again, "main", target)["source"] == winner
    assert run_json("clrecords", "verify", "out")


def test_tvms_own_tuner_takes_the_builder_and_the_runner(quick, planted):
    function = layer("matmul")
    builder, runner = clprobe.tvm.Builder(function, jobs=1), clprobe.tvm.Runner(records="out")
    target = {**runner.hw["tvm"]["search_target"], "thread_warp_size": 32}
    task = schedules.search_context(function, target, "replay-trace", rand_state=1, num_threads=1)
    database = ms.tune_tasks(
        tasks=[task],
        task_weights=[1.0],
        work_dir=".",
        max_trials_global=6,
        builder=builder,
        runner=runner,
        cost_model="random",
    )
    runner.close()
    builder.close()
    timed = [r for r in database.get_all_tuning_records() if float(r.run_secs[0]) < 1e9]
    assert len(timed) == 3
    assert sorted(line["outcome"] for line in journal("out")) == ["ok"] * 3 + ["wrong_result"] * 3
    assert not Path("out/records").exists()


def test_a_job_that_hangs_or_crashes_costs_only_itself():
    pool = workers.Workers(1, timeout=1)
    hung, slept = pool.map(time.sleep, [(600,), (0,)])
    (crashed,) = pool.map(os._exit, [(1,)])
    pool.close()
    assert "more than 1 s" in str(hung) and slept is None
    assert isinstance(crashed, clprobe.Error)


@pytest.mark.oclgrind
@pytest.mark.parametrize(
    "machine", ["amd_rdna2_discrete_plus_apu", "adreno_650", "mali_g610_and_pocl"]
)
def test_sampled_schedules_run_clean_under_oclgrind(machine):
    target = run_json("clprobe", env=replay(machine))["tvm"]["search_target"]
    assert target["thread_warp_size"] > 1
    # This kernel shows that the log would name one that diverges.
    source = "kernel void control(global int *y) { if (get_local_id(0)) barrier(1); *y = 0; }"
    control = {"source": {"text": source}, "kernel": "control", "global": [2], "local": [2]}
    zero = {"args": [{"name": "y", "type": "int", "size": 1, "access": "out", "expect": 0}]}
    jobs = [
        {"job": "open", "workload": "control", "spec": zero},
        {"job": "measure", "workload": "control", "candidate": control},
        {"job": "close", "workload": "control", "store": False},
    ]
    with_barriers = 0
    for kind in ("softmax", "layer_norm", "matmul"):
        spec = reference.write_workload(layer(kind), Path(kind).resolve())
        jobs.append({"job": "open", "workload": kind, "spec": spec})
        # TVM drops the draws that have fewer work-items than lanes.
        drawn = (s for seed in range(1, 20) for s in schedules.sample(layer(kind), target, 6, seed))
        for schedule in itertools.islice(drawn, 6):
            candidate = linking.candidate(lowering.lower(schedule, kind, target))
            with_barriers += "barrier(" in candidate["source"]["text"]
            jobs.append({"job": "measure", "workload": kind, "candidate": candidate})
        jobs.append({"job": "close", "workload": kind, "store": False})
    log = Path("oclgrind.log").resolve()
    checks = {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_LOG": str(log)}
    limits = {"OCLGRIND_LOCAL_MEM_SIZE": str(target["max_shared_memory_per_block"])}
    done = subprocess.run(
        ["cltuner", "serve", "--records", "out", "--jobs", "1", "--check", "host"],
        input="".join(json.dumps(job) + "\n" for job in jobs),
        env=os.environ | OCLGRIND | checks | limits,
        capture_output=True,
        text=True,
        check=True,
    )
    assert [t["outcome"] for t in journal("out") if t["name"] != "control"] == ["ok"] * 18, (
        done.stdout
    )
    assert with_barriers > 6
    assert set(re.findall(r"Kernel: +(\w+)", log.read_text())) == {"control"}


def test_parameters_as_weights_and_several_results():
    def body(x, w):
        product = relax.op.matmul(x, w)
        return relax.Tuple(
            [relax.op.reshape(relax.op.nn.softmax(product), [24]), product + product]
        )

    module = network(body, x=(4, 8), w=(8, 6))
    x, w = reference.seeded((4, 8), "float32", 5), reference.seeded((8, 6), "float32", 6)
    tuned = clprobe.tvm.tune(module, records="out", budget=0)
    assert "__kernel" in clprobe.tvm.opencl_source(tvm.compile(tuned, tvm.target.Target(TARGET)))
    best = clprobe.tvm.export_model(tuned, "net", records="out", weights={"w": w})
    assert best["time_ns"] > 0
    shares, doubled = run_plan("out", "net", {"output0": 24, "output1": 24}, x=x)
    want = np.exp(x @ w) / np.exp(x @ w).sum(1, keepdims=True)
    np.testing.assert_allclose(shares, want.ravel(), rtol=1e-4)
    np.testing.assert_allclose(doubled, 2 * (x @ w).ravel(), rtol=1e-4, atol=1e-6)


def test_a_network_that_differs_from_llvm_is_not_stored(quick):
    module, other = (network(op, x=(4, 8)) for op in (relax.op.exp, relax.op.tanh))
    with pytest.raises(clprobe.Error, match="wrong_result"):
        clprobe.tvm.export_model(module, "net", records="out", reference=other)
    assert not list(Path("out").glob("records/*/*/*.json"))


def test_a_division_of_integers_does_not_end_the_users_process(quick):
    def body(x, y):
        return relax.op.floor_divide(x, y)

    best = clprobe.tvm.export_model(network(body, "int32", x=(16,), y=(16,)), "net", records="out")
    assert best["checked_against"] == "expect"


def test_a_type_that_the_device_lacks_is_named():
    if clprobe.probe()["fp16_arithmetic"]:
        pytest.skip("this PoCL has half arithmetic")
    module = network(relax.op.nn.softmax, "float16", x=(4, 8))
    with pytest.raises(clprobe.tvm.ExportError, match="softmax needs float16"):
        clprobe.tvm.tune(module, records="out")


def test_ctrl_c_keeps_the_candidates_under_way(quick, monkeypatch):
    def interrupt_once(future):
        monkeypatch.setattr(clprobe.tvm.tuning, "outcome_of", clprobe.tvm.measuring.outcome_of)
        raise KeyboardInterrupt

    monkeypatch.setattr(clprobe.tvm.tuning, "outcome_of", interrupt_once)
    monkeypatch.setattr(clprobe.tvm.tuning, "core_count", lambda: 1)
    assert schedules.is_scheduled(clprobe.tvm.tune(layer("matmul"), records="out")["main"])
    databases = Path("out/tvm").rglob("*tuning_record.json")
    assert sum(len(path.read_text().splitlines()) for path in databases) == len(journal("out")) > 1


def external(x):
    return relax.call_dps_packed("my_library_call", (x,), relax.TensorType((8,), "float32"))


@pytest.mark.parametrize(
    ("body", "shape", "named"),
    [
        (
            relax.op.exp,
            (tvm.tirx.Var("batch", "int64"), 8),
            r"'x' has the dynamic shape \(batch, 8",
        ),
        (relax.op.unique, (8,), "relax.unique.* dynamic shape"),
        (relax.op.exp, (0, 8), "'x' is empty"),
        (external, (8,), "operator my_library_call"),
        (lambda x: relax.op.sort(x), (8,), "sort"),
        (lambda x: relax.op.astype(x, "bfloat16"), (8,), "astype.* bfloat16"),
    ],
)
def test_what_cannot_be_exported_is_named(quick, body, shape, named):
    with pytest.raises(clprobe.tvm.ExportError, match=named):
        clprobe.tvm.export_model(network(body, x=shape), "net", records="out")


def test_a_stale_blob_is_refused_and_a_fresh_one_goes_to_its_device(quick, monkeypatch):
    def compiled(op):
        module = schedules.fuse(network(op, x=(4, 8)))
        for name, function in schedules.tir_functions(module).items():
            module[name] = schedules.default_schedule(function, TARGET)
        return tvm.compile(module, target=tvm.target.Target(TARGET))

    library = compiled(relax.op.exp)
    Path("module.cl").write_text(clprobe.tvm.opencl_source(library))
    run("cltuner", "build", "module.cl", "--records", "store")
    run("clrecords", "export", "store", "--format", "tvm", "--out", "k.bin")
    with pytest.raises(clprobe.BadInputError, match="stale: it was built from another source"):
        clprobe.tvm.load_precompiled(compiled(relax.op.tanh), "k.bin")
    manifest = Path("k.bin.manifest.json").read_text()
    for part, key in [("driver", "driver_version"), ("model", "name"), ("model", "compute_units")]:
        edited = json.loads(manifest)
        edited["device"][part][key] = 999 if key == "compute_units" else "other"
        shutil.copy("k.bin", "old.bin")
        Path("old.bin.manifest.json").write_text(json.dumps(edited))
        with pytest.raises(clprobe.BadInputError, match="stale: it was built for"):
            clprobe.tvm.load_precompiled(library, "old.bin")
    Path("old.bin").write_bytes(Path("k.bin").read_bytes()[:-1])
    with pytest.raises(clprobe.BadInputError, match="damaged"):
        clprobe.tvm.load_precompiled(library, "old.bin")
    with pytest.raises(clprobe.NotFoundError, match="no OpenCL runtime"):
        clprobe.tvm.load_precompiled(library, "k.bin")

    # No wheel has the runtime, so a stand-in shows what it would be asked, and in which order.
    calls = []

    class Runtime:
        kind, imports, exist = "opencl", (), True

        def inspect_source(self):
            return Path("module.cl").read_text()

        def __getitem__(self, name):
            return lambda *args: calls.append((name, *args))

    hw = clprobe.probe() | {"tvm_index": 1}
    monkeypatch.setattr(clprobe.tvm.precompiled, "probe", lambda device: hw)
    monkeypatch.setattr(tvm, "opencl", lambda index: Runtime())
    monkeypatch.setattr(tvm, "get_global_func", Runtime().__getitem__)
    clprobe.tvm.load_precompiled(Runtime(), "k.bin")
    blob = Path("k.bin").read_bytes()
    assert calls == [("__tvm_set_device", 4, 1), ("opencl.SetPreCompiledPrograms", blob)]
