"""Tuning each kind of kernel that a spec can describe, and the examples of the docs."""

import json
import shlex
import shutil
from pathlib import Path

import manual
import pytest
from programs import ROOT, run, run_json

SPECS = ROOT / "tests" / "data" / "specs"


def outcomes(summary):
    return {kind: count for kind, count in summary["variants"].items() if count}


def tune(spec, *options):
    return run_json("cltuner", "tune", spec, "--records", "records", *options)


@pytest.mark.parametrize(
    ("spec", "variants", "winner"),
    [
        ("images/images.json", {"ok": 2, "wrong_result": 1}, {"REACH": 1}),
        ("reduction/reduction.json", {"ok": 2, "wrong_result": 2}, {"WX": 4}),
        ("half_storage/half_storage.json", {"ok": 1, "wrong_result": 1}, {"GAIN": 1.5}),
        ("arguments/arguments.json", {"ok": 1}, {}),
        ("t1_kernel_tuner/window.t1.json", {"ok": 3}, {"taps": 3}),
        ("t1_ktt/shift.t1.json", {"ok": 3, "wrong_result": 1}, {}),
    ],
)
def test_right_variants_pass_and_wrong_ones_are_caught(spec, variants, winner):
    summary = tune(SPECS / spec)
    assert outcomes(summary) == variants
    assert winner.items() <= summary["best"]["params"].items()


def test_a_pipeline_is_fused_or_staged_and_its_record_runs():
    summary = tune(SPECS / "pipeline/pipeline.json")
    assert outcomes(summary) == {"ok": 2}
    staged = [] if summary["best"]["params"]["FUSED"] else ["square"]
    assert [step["kernel"] for step in summary["best"]["steps"]] == [*staged, "add_pairs"]
    assert run_json("clrecords", "run", "records", "pipeline", "--no-compile")["correct"] is True


def test_a_variant_that_shares_the_references_program_counts_as_a_build():
    summary = tune(SPECS / "pipeline/pipeline.json", "--jobs", 1)
    assert (summary["builds"], outcomes(summary)) == (2, {"ok": 2})


def test_shapes_and_launch_only_parameters_add_no_builds():
    spec = SPECS / "shapes/shapes.json"
    shapes = [word for n in (10, 100, 333) for word in ("--shape", f"n={n}")]
    summary = tune(spec, "--keep", "all", *shapes)
    assert (summary["builds"], outcomes(summary)) == (2, {"ok": 18})
    assert len(summary["shapes"]) == 3
    later = tune(spec, "--shape", "n=77")
    assert (later["builds"], outcomes(later)) == (0, {"ok": 6})


def test_moving_and_resaving_files_keeps_the_trials_but_editing_a_header_does_not():
    spec = json.loads((SPECS / "shapes/shapes.json").read_text())
    spec["params"] = {"PER_ITEM": [1], "WX": [2]}
    source = "#include <f.h>\n" + (SPECS / "shapes/shapes.cl").read_text().replace("2 *", "F *")

    def save(folder, headers, header, **how):
        Path(folder, headers).mkdir(parents=True)
        Path(folder, headers, "f.h").write_text(header, **how)
        Path(folder, "shapes.cl").write_text(source, **how)
        text = json.dumps({**spec, "options": [f"-I {headers}"]}, ensure_ascii=False)
        Path(folder, "spec.json").write_text(text, **how)
        return tune(Path(folder, "spec.json"))

    assert save("a", "inc", "#define F 2 // \u00e9\n")["resumed"] == 0
    how = {"encoding": "utf-16", "newline": "\r\n"}
    assert (
        save("m\u00e1 slo\u017eka", "en t\u00eate", "#define F 2 // \u00e9", **how)["resumed"] == 1
    )
    assert save("b", "inc", "#define F (1 + 1)\n")["resumed"] == 0


def computed_include(operand, **keys):
    """Tunes a kernel that is right with h2.h and wrong with h1.h."""
    for factor in (1, 2):
        Path(f"h{factor}.h").write_text(f"#define F {factor}\n")
    Path("k.cl").write_text(
        "#define STR_(x) #x\n#define STR(x) STR_(x)\n#define NAME_(n) h##n.h\n"
        '#define NAME(n) NAME_(n)\n#ifndef H\n#define H "h2.h"\n#endif\n'
        f"#include {operand}\n"
        "kernel void k(global int *dst) { dst[0] = F; }\n"
    )
    dst = {"name": "dst", "type": "int", "size": 1, "access": "out"}
    dst |= {} if "reference" in keys else {"expect": 2}
    spec = {"source": "k.cl", "kernel": "k", "global": [1], "args": [dst], **keys}
    Path("k.json").write_text(json.dumps(spec))
    return tune("k.json")


@pytest.mark.parametrize(
    ("operand", "keys", "winner", "failures"),
    [
        ("H", {"params": {"H": ['"h1.h"', None]}}, {"H": None}, {}),
        (
            "H",
            {"params": {"H": ['"h1.h"', "<h2.h>", '"gone.h"']}},
            {"H": "<h2.h>"},
            {"build_failed": 1},
        ),
        ("STR(NAME(N))", {"params": {"N": "range(1, 3)"}}, {"N": 2}, {}),
        (
            "STR(S.h)",
            {"params": {"A": [0, 1]}, "defines": {"S": "'h1' if A else 'h2'"}},
            {"A": 0},
            {},
        ),
        (
            "STR(NAME(N))",
            {"params": {"N": [1, 2]}, "reference": {"params": {"N": 2}}},
            {"N": 2},
            {},
        ),
    ],
)
def test_a_variant_gets_the_header_that_its_macros_name(operand, keys, winner, failures):
    summary = computed_include(operand, **keys)
    assert outcomes(summary) == {"ok": 1, "wrong_result": 1, **failures}
    assert summary["best"]["params"] == winner
    for header in Path().glob("*.h"):
        header.unlink()
    assert run_json("clrecords", "run", "records", "k")["correct"] is True


def test_options_name_one_header_for_the_kernel_and_another_for_its_reference():
    same = {"options": "-D N=2", "reference": {"options": ["-DN=1", "-DN=2"]}}
    assert outcomes(computed_include("STR(NAME(N))", **same)) == {"ok": 1}
    spec = json.loads(Path("k.json").read_text())
    Path("k.json").write_text(json.dumps({**spec, "options": "-DN=1"}))
    assert "is 1, expected 2" in run("cltuner", "tune", "k.json", code=3).stdout
    Path("k.json").write_text(json.dumps({**spec, "options": [], "params": {"N": [1]}}))
    assert "reference.options: N names an" in run("cltuner", "tune", "k.json", code=2).stderr


def test_the_defaults_of_a_t1_file_are_tried_first_even_in_a_list():
    shutil.copytree(SPECS / "t1_kernel_tuner", "t1")
    path = Path("t1/window.t1.json")
    path.write_text(path.read_text().replace('"Default": 1}', '"Default": [2]}'))
    first = tune(path, "--budget", 1)["best"]["params"]
    assert first == {"block_size_x": 8, "tile_size_x": 2, "taps": 3}


def test_a_t1_file_for_cuda_is_refused_with_the_reason():
    text = (SPECS / "t1_ktt/shift.t1.json").read_text()
    Path("cuda.json").write_text(text.replace('"OpenCL"', '"CUDA"'))
    assert "the kernel is in CUDA" in run("cltuner", "tune", "cuda.json", code=2).stderr


def test_a_draft_can_be_tuned_as_it_is():
    Path("add.cl").write_text(
        "kernel void add(global int *c, global const int *a, int n) {\n"
        "    int i = get_global_id(0);\n"
        "#ifdef GUARD\n    if (i < n)\n#endif\n"
        "    c[i] = a[i] + 1;\n}\n"
    )
    Path("add.json").write_text(run("cltuner", "init", "add.cl").stdout)
    summary = tune("add.json", "--shape", "n=256")
    assert (summary["builds"], outcomes(summary)) == (2, {"ok": 8})


@pytest.mark.parametrize("page", ["guide/tuning.md", "reference/spec.md", "reference/t1.md"])
def test_the_examples_of_the_docs_run(page):
    text = manual.text_of(f"docs/{page}")
    shutil.copytree(ROOT / "examples", "examples")
    manual.write_shown_files(text)
    lines = "".join(manual.scripts(text)).splitlines()
    assert lines
    for words in map(shlex.split, lines):
        if words[1] == "tune":
            assert set(outcomes(run_json(*words))) == {"ok"}
        else:
            run(*words)
    for message in manual.blocks(text, "text"):
        spec = Path("examples/specs/scale.json")
        spec.write_text(spec.read_text().replace("access", "acess"))
        assert message in run("cltuner", "space", spec, code=2).stderr
