"""Reading specs, sources and data as people save them. Nothing here needs a device."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import jsonschema
import manual
import numpy as np
import pytest
from programs import ROOT, run, run_json

SPECS = ROOT / "tests" / "data" / "specs"
SCHEMA = jsonschema.Draft202012Validator(
    json.loads((ROOT / "schemas/spec.schema.json").read_text())
)

TEXT = """{
  "description": "caf\u00e9 // not a comment, ]",
  "source": {"text": ""},
  "kernel": "k",
  "global": [64],
  "params": {"A": [1, 2, 3], "B": "range(4)"},
  "constraints": ["A < B"]
}
"""


def count(path):
    summary = run_json("cltuner", "space", path)
    return summary["total"], summary["valid"]


def refusal(content, name="spec.json"):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    return run("cltuner", "space", name, code=2).stderr


def with_arg(**arg):
    return {**json.loads(TEXT), "args": [{"name": "x", **arg}]}


@pytest.mark.parametrize(
    "saved",
    [
        *(TEXT.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]),
        TEXT.replace("\n", "\r\n").encode("utf-16-le"),
        TEXT.replace("\n", ' // a " remark\r').encode(),
        TEXT.replace("3]", "3, /* 4, */ ]").replace('"]\n', '",], # last\n').encode(),
        TEXT.replace("  ", "\u00a0\t").encode() + b"\x1a",
    ],
    ids=range(9),
)
def test_any_way_of_saving_gives_the_clean_result(saved):
    Path("spec.json").write_bytes(saved)
    assert count("spec.json") == (12, 3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            '"kernel"',
            '"kernal"',
            'spec.json:4:3: kernal: unknown key in a spec; did you mean "kern',
        ),
        ('"B":', '"A":', "spec.json:6:30: params.A: duplicate key"),
        ("A < B", "A < C", "spec.json:7:19: constraints[0]: "),
        ("A < B", "1 // (A - 1)", "spec.json:7:19: constraints[0]: "),
        ("[64]", "/* \u00e9\n */ [64, []]", "spec.json:6:10: global[1]: must be a number"),
        ('"k",', '"k"', "is a comma missing"),
        ('"k"', "'k'", "spec.json:4:13: not valid JSON at kernel"),
        ("[64]", "[n]", "put an expression in double quotes"),
        ("[64]", "[,]", "spec.json:5:14: not valid JSON"),
        ("[64]", "/* [64]", "spec.json:5:13: this comment is not closed"),
        ('{"text": ""}', '"gone.cl"', "spec.json:3:3: source: gone.cl does not exist"),
        ('{"text": ""}', '"."', "is not a plain file"),
        ('"kernel"', '"include_dirs": ["gone"], "kernel"', "include_dirs[0]: there is no folder"),
        ('"kernel"', '"format": 2, "novel": 1, "kernel"', "use a later release"),
        (TEXT, " // nothing\n", "the file is empty"),
        (TEXT, "[]", "must be a JSON object"),
        (TEXT, "\0\0\1\2", "not a text file"),
        ("[64]", "[" * 100_000, "deeper than the limit of 64"),
        ("[64]", "[" + "[]," * 400_000, "more than the limit of 300000 values"),
        ("[64]", " " * 9_000_000, "larger than the limit"),
        ("[1, 2, 3]", str(list(range(100_001))), "params.A: has 100001 entries"),
        ("range(4)", "range(10**12)", "spec.json:6:30: params.B: "),
        ("range(4)", "[9**9**9]", "spec.json:6:30: params.B: "),
    ],
    ids=lambda value: value[:12].encode().hex(),
)
def test_a_mistake_is_refused_with_its_place(old, new, message):
    assert message in refusal(TEXT.replace(old, new))


@pytest.mark.parametrize(
    ("name", "message"), [("warpsize", 'did you mean "warp_size"'), ("device", "is a group")]
)
def test_a_wrong_key_of_hw_is_refused_with_its_place(name, message):
    Path("hw.json").write_text('{"device": {}, "warp_size": 32}')
    Path("spec.json").write_text(TEXT.replace('"A < B"', f'"A < hw.warp_size", "hw.{name}"'))
    said = run("cltuner", "space", "spec.json", "--hw", "hw.json", code=2).stderr
    assert "spec.json:7:39: constraints[1]: " in said
    assert message in said


@pytest.mark.parametrize(
    ("name", "message"),
    [("gem", 'did you mean "gemm"'), ("k.cl", "cltuner init k.cl"), (".", "is a folder")],
)
def test_what_is_no_spec_says_what_to_do(name, message):
    assert message in run("cltuner", "space", name, code=2).stderr


GRID = np.arange(24).reshape(2, 4, 3)


@pytest.mark.parametrize(
    ("array", "kind", "wanted"),
    [
        *(
            (GRID.astype(t), "float", GRID.astype("f4"))
            for t in ["f4", ">f4", "f8", "f2", "i1", ">u2", "i8"]
        ),
        (np.asfortranarray(GRID.astype(">f8")), "short4", GRID.astype("i2")),
        (GRID > 5, "int", (GRID > 5).astype("i4")),
        (GRID / 7, "half", (GRID / 7).astype("f2")),
        (np.asfortranarray(GRID * (1 + 2j)), "float2", (GRID * (1 + 2j)).astype("c8")),
        (GRID, "uchar3", np.pad(GRID, [(0, 0), (0, 0), (0, 1)]).astype("u1")),
        (np.array([2**64 - 1], ">u8"), "ulong", np.array([2**64 - 1], "u8")),
        (np.array([2**62 + 1], "u8"), "long", np.array([2**62 + 1], "i8")),
        (np.array(2.5), "float", np.array(2.5, "f4")),
        (np.ones(3, "i4,f8"), "bytes", np.ones(3, "i4,f8")),
    ],
)
def test_npy_files_become_the_arguments_type(array, kind, wanted):
    np.save("x.npy", array)
    fill = {"file": "x.npy", "sha256": hashlib.sha256(wanted.tobytes(order="C")).hexdigest()}
    Path("spec.json").write_text(json.dumps(with_arg(type=kind, fill=fill)))
    assert count("spec.json") == (12, 3)
    assert "sha256" in refusal(with_arg(type=kind, fill={**fill, "sha256": "0" * 64}))


@pytest.mark.parametrize(
    ("array", "keep", "message"),
    [
        (np.array([1, 2.5]), None, "x.npy has 2.5 at index 1, which the type uchar cannot hold"),
        (np.array([1, 256]), None, "has 256 at index 1"),
        (np.array(["a", "b"]), None, "has the dtype <U1"),
        (np.ones(3), None, "has 2 uchar values (2 bytes) at this shape, but x.npy has 3"),
        (np.ones(2), -1, "has 15 bytes of data, but its header promises 16"),
        (np.ones(2), 40, "damaged .npy header"),
        (np.ones(2), 2, "does not begin as a .npy file does"),
    ],
)
def test_data_that_does_not_fit_is_refused(array, keep, message):
    np.save("x.npy", array)
    Path("x.npy").write_bytes(Path("x.npy").read_bytes()[:keep])
    assert message in refusal(with_arg(type="uchar", size=2, fill={"file": "x.npy"}))


def test_a_buffer_has_a_stated_limit():
    assert "1 TiB" in refusal(with_arg(type="float", size="2**60"))


def specs_in_the_tree():
    for folder in ["templates", "tests", "examples"]:
        for path in (ROOT / folder).rglob("*.json"):
            text = path.read_text(errors="replace")
            if all(f'"{key}"' in text for key in ["source", "global", "args"]):
                yield json.loads(text)
    for page in manual.PAGES:
        yield from map(json.loads, manual.blocks(manual.text_of(page), "json"))


def test_the_schema_accepts_every_spec_in_the_tree():
    SCHEMA.check_schema(SCHEMA.schema)
    specs = [spec for spec in specs_in_the_tree() if "source" in spec]
    assert len(specs) > 15
    for spec in specs:
        SCHEMA.validate(spec)


@pytest.mark.parametrize(
    "spec",
    [
        with_arg(type="float5", size=1),
        with_arg(type="float"),
        with_arg(type="int", value=1, access="out"),
        with_arg(type="sampler", filter="cubic"),
        {**json.loads(TEXT), "steps": []},
        {**json.loads(TEXT), "globl": [1]},
    ],
)
def test_the_schema_refuses_what_the_program_does(spec):
    assert not SCHEMA.is_valid(spec)
    refusal(spec)


def t1_with(**kernel):
    shutil.copytree(SPECS / "t1_ktt", ".", dirs_exist_ok=True)
    t1 = json.loads(Path("shift.t1.json").read_text())
    t1["KernelSpecification"].update(kernel)
    return t1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"LocalSize": {"X": "GRUOP"}}, "KernelSpecification.LocalSize: "),
        ({"GlobalSizeType": "Metal"}, "use one of OpenCL, CUDA, Vulkan"),
        ({"GridDivx": ["GROUP"]}, 'did you mean "GridDivX"'),
        ({"Arguments": [{"Type": "int32", "Size": "ProblemSize[1]"}]}, "Arguments[0].Size: "),
        ({"ReferenceArguments": [{"TargetName": "by"}]}, "the Name of a Vector argument"),
    ],
)
def test_a_t1_mistake_is_named_in_its_own_terms(change, message):
    said = refusal(t1_with(**change))
    assert message in said
    assert re.search(r"spec\.json:[1-9]\d+:\d+: KernelSpecification\.", said)


@pytest.mark.parametrize("size", ["50", "50.0", '"50"'])
def test_a_problem_size_is_a_shape_however_it_is_written(size):
    text = (SPECS / "t1_kernel_tuner/window.t1.json").read_text()
    Path("t1.json").write_text(text.replace("[50, 6]", f"[{size}, 6]"))
    shape = run_json("cltuner", "space", "t1.json")["shape"]
    assert shape == {"problem_size_x": 50, "problem_size_y": 6}


@pytest.mark.parametrize(("limit", "valid"), [(256, 4), (255, 0)])
def test_a_block_size_that_is_no_parameter_has_kernel_tuners_default(limit, valid):
    local = {"X": "block_size_x", "Y": "block_size_y"}
    t1 = t1_with(ProblemSize=64, LocalSize=local, GridDivZ=["block_size_z"])
    Path("t1.json").write_text(json.dumps(t1))
    Path("hw.json").write_text(json.dumps({"max_work_group_size": limit}))
    assert run_json("cltuner", "space", "t1.json", "--hw", "hw.json")["valid"] == valid


def test_a_t1_file_for_cuda_can_be_counted():
    t1 = t1_with(Language="CUDA", KernelFile="gone.cu", KernelName="shift<float>")
    Path("cuda.json").write_text(json.dumps(t1))
    assert count("cuda.json") == (6, 4)


def test_every_template_can_be_copied_and_nothing_is_overwritten():
    names = [template["name"] for template in run_json("cltuner", "templates")]
    assert "gemm" in names
    for name in names:
        for path in run_json("cltuner", "init", "--from", name, "--out", "copy")["files"]:
            (shipped,) = ROOT.glob(f"templates/*/{Path(path).name}")
            assert Path(path).read_bytes() == shipped.read_bytes()
    assert count("copy/reduce.json") == count("reduce")
    Path("copy/gemm.cl").write_text("mine")
    Path("copy/gemm.json").unlink()
    run("cltuner", "init", "--from", "gemm", "--out", "copy", code=2)
    assert Path("copy/gemm.cl").read_text() == "mine"
    assert not Path("copy/gemm.json").exists()
