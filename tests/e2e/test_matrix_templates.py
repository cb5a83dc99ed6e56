"""The templates' paths for matrix cores, with no such hardware: modelled, and built by ROCm."""

import json
from pathlib import Path

import pytest
from instruction_models import DEVICES, ONE_GROUP_AT_A_TIME, with_models
from programs import OCLGRIND, ROOT, run_json, suggested_variants
from test_stacks import compile_sample
from test_templates import GPU, PROFILES, copy_template, outcomes, pinned, tune_words

pytestmark = pytest.mark.heavy

# No side is a whole number of tiles, and each path has several sub-groups and several steps.
MODELLED = {
    "gemm_f16": (
        "m=19,n=21,k=24,bias=1",
        "BM == BN == 32 and BK == 16 and TM < TN"
        " and STAGES == (3 if MATRIX_VIA == 'ptx_mma' else 2)",
    ),
    "attention": (
        "batch=1,heads=2,kv_heads=1,queries=9,keys=19,head_size=12,causal=1",
        "BQ == 32 and BK == 16 and HEAD == 16 and FILL == 0",
    ),
}


@pytest.mark.oclgrind
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", MODELLED)
def test_a_template_is_right_with_modelled_instructions(name, device, monkeypatch):
    shape, path = MODELLED[name]
    monkeypatch.setitem(PROFILES, device, GPU | DEVICES[device])
    spec = copy_template(*pinned(name, shape, device, f"MATRIX_VIA != 'plain' and {path}"))
    words = tune_words(with_models(spec, device), 1)
    summary = run_json("cltuner", *words, "--jobs", 1, env=OCLGRIND | ONE_GROUP_AT_A_TIME)
    assert outcomes(summary) == {"ok": 1}


@pytest.mark.parametrize(
    ("target", "via", "instruction"),
    [
        ("gfx90a", "amd_mfma", "v_mfma_f32_16x16x16f16"),
        ("gfx1100", "amd_wmma", "v_wmma_f32_16x16x16_f16"),
    ],
)
@pytest.mark.parametrize("name", ["scores", "gemm_f16", "attention"])
def test_an_amd_path_holds_matrix_instructions_and_does_not_spill(name, target, via, instruction):
    if name == "scores":
        spec = json.loads((ROOT / "examples/specs/scores.json").read_text())
        for part in spec, spec["reference"]:
            part["source"] = str(ROOT / "examples/specs" / part["source"])
        variants = [{"MATRIX_VIA": via}]
    else:
        spec = copy_template(name, "head_size=128" if name == "attention" else "")
        variants = [each for each in suggested_variants(name) if each["MATRIX_VIA"] == via]
    Path("spec.json").write_text(json.dumps(spec | {"options": [f"-save-temps={Path.cwd()}/code"]}))
    params = ",".join(f"{key}={value}" for key, value in variants[0].items())
    (built,) = compile_sample("rocm", "spec.json", "--target", target, "--params", params, budget=1)
    assert built["scratch_bytes"] == 0
    (assembly,) = Path().glob("code*.s")
    assert instruction in assembly.read_text()
