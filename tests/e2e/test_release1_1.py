"""What release 1.1 wrote still opens and runs: see tests/compat/release1.1/README.md."""

import json
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
from clients import python
from programs import BUILD, OCLGRIND, ROOT, command, run, run_json
from replay_driver import replay

RELEASE = ROOT / "tests" / "compat" / "release1.1"
SPEC = RELEASE / "spec" / "pull.json"
APP = [*python(), RELEASE / "app.py"]


@pytest.fixture
def store(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", OCLGRIND["OCL_ICD_VENDORS"])
    return shutil.copytree(RELEASE / "store", Path("store"))


@pytest.mark.parametrize("name", ["store", "captured", "h200/store"])
def test_a_store_is_whole_and_survives_a_merge_and_a_prune(name):
    shutil.copytree(RELEASE / name, "old")
    assert run_json("clrecords", "verify", "old")["problems"] == []
    run("clrecords", "merge", "new", "old")
    run("clrecords", "prune", "new")
    old, new = (
        {path.relative_to(top): path.read_bytes() for path in Path(top).glob("*s/*/*/*.json")}
        for top in ("old", "new")
    )
    assert len(run_json("clrecords", "list", "new")) >= 1 and new == old


@pytest.mark.oclgrind
def test_the_selector_serves_a_new_shape_without_compiling(store):
    words = [store, "pull", "--shape", "n=77"]
    assert run_json("clrecords", "run", *words, "--no-compile")["correct"] is True
    assert "selector" in run("clrecords", "explain", *words).stdout


@pytest.mark.oclgrind
def test_a_refuted_variant_serves_only_where_it_passed(store):
    assert run_json("clrecords", "run", store, "pairs", "--no-compile")["correct"] is True
    run("clrecords", "run", store, "pairs", "--shape", "n=5", code=3)


@pytest.mark.oclgrind
def test_the_bundle_has_its_weight_and_passes_its_self_test(store):
    data = ", ".join(map(str, (RELEASE / "pull.bundle").read_bytes()))
    Path("k.c").write_text(
        f"const unsigned char k_bundle[] = {{{data}}};\n"
        "const unsigned long k_bundle_size = sizeof k_bundle;\n"
    )
    subprocess.run(["cc", "-shared", "-fPIC", "k.c", "-o", "k.so"], check=True)
    client = [BUILD / "tests/self_test_client", "./k.so", "pull", "0", "test"]
    assert subprocess.check_output(client, text=True).startswith("CLREC_OK|portable binary")


@pytest.mark.oclgrind
def test_a_search_resumes_from_the_old_trials_and_reads_the_old_hints(store):
    """This pins the keys of an operation with a struct, a weight and an unordered output."""
    (record, *_) = run_json("clrecords", "list", store, "--name", "pull")
    shape = ["--shape", f"n={record['shape']['n']}"]
    tuned = run_json("cltuner", "tune", SPEC, "--records", store, *shape, "--budget", 1)
    assert tuned["resumed"] >= 1 and (tuned["tried"], tuned["builds"]) == (0, 0)

    hinted = json.loads(SPEC.with_suffix(".hints").read_text())["hints"][0]["variants"][0]
    assert run_json("cltuner", "tune", SPEC, "--budget", 1)["best"]["params"] == hinted["params"]


@pytest.mark.oclgrind
def test_a_learned_program_and_a_replacement_still_apply(store):
    assert "1 hit, 0 misses" in run("clrecords", "exec", store, "--", *APP).stderr
    shutil.copytree(RELEASE / "captured", "captured")
    assert float(run("clrecords", "exec", "captured", "--tuned", "--", *APP).stdout) == 10 + 2**-7
    run("cltuner", "build", "captured/mine.json", "--records", "again")


@pytest.mark.oclgrind
def test_a_schedulers_jobs_are_still_served(store):
    jobs = (RELEASE / "jobs.jsonl").read_text()
    said = subprocess.check_output(command("cltuner", "serve"), input=jobs, text=True)
    results = {reply.get("id"): reply.get("result") for reply in map(json.loads, said.splitlines())}
    assert results[1]["outcome"] == "ok" and results[2]["winner"] == 1


@pytest.mark.parametrize("name", ["gemm_f16", "scale"])
def test_cubins_serve_their_card_and_unverified_ones_its_architecture(name):
    words = ["clrecords", "explain", RELEASE / "h200/store", name]
    dump = (RELEASE / "h200/machine.json").read_text()
    report = run_json(*words, env=replay(json.loads(dump)))
    assert report["records"][report["chosen"]]["origin"] == "native binary"
    other = replay(json.loads(dump.replace("NVIDIA H200", "NVIDIA H100")))
    said = run(*words, env=other, code=3).stdout
    assert "on sm_90: applies only if the application allows unverified binaries" in said


def test_hw_json_is_still_read_and_written():
    old = RELEASE / "h200/hw.json"
    space = run_json("cltuner", "space", "gemm_f16", "--hw", old, "--sample", 200)
    assert "ptx_wgmma" in {variant["MATRIX_VIA"] for variant in space["variants"]}
    written = run_json("clprobe", env=replay(RELEASE / "h200/machine.json"))
    for key in "matrix", "matrix_vias", "usable_local_mem_bytes", "tvm", "identity":
        assert written[key] == json.loads(old.read_text())[key]


@pytest.mark.parametrize(
    ("schema", "pattern"),
    [
        ("spec", "spec/*.json"),
        ("spec", "captured/*.json"),
        ("hw", "h200/hw.json"),
        ("hints", "spec/*.hints"),
        ("profile", "captured/sources/*.profile"),
        ("record", "**/records/*/*/*.json"),
        ("selector", "store/selectors/*/*/*.json"),
    ],
)
def test_the_schemas_still_accept_them(schema, pattern):
    rules = json.loads((ROOT / "schemas" / f"{schema}.schema.json").read_text())
    files = list(RELEASE.glob(pattern))
    assert files
    for file in files:
        jsonschema.validate(json.loads(file.read_text()), rules)
