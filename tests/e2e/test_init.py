"""`cltuner init KERNEL.cl`, which drafts a spec from what the device's compiler reports."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema
import pytest
from programs import ROOT, command, run, run_json

SCHEMA = jsonschema.Draft202012Validator(
    json.loads((ROOT / "schemas/spec.schema.json").read_text())
)


def count(spec):
    space = run_json("cltuner", "space", spec)
    return space["total"], space["valid"]


def draft_of(source, *options):
    """Returns the draft, which is also in k.json. Its description must repeat the notes."""
    Path("k.cl").write_text(source)
    notes = run("cltuner", "init", "k.cl", "--out", "k.json", "--force", *options).stderr
    draft = json.loads(Path("k.json").read_text())
    SCHEMA.validate(draft)
    assert draft["description"].split() == ["Draft.", *notes.split()]
    return draft


def signature(draft):
    return " ".join(f"{a['type']}{'*' * ('size' in a)} {a['name']}" for a in draft["args"])


KERNEL = """
#include "common.h"
#ifndef UNROLL
#define UNROLL 4
#endif
#define TWICE(v) ((v) + (v) * FACTOR)
typedef struct { int a, b; } pair;
enum { RED, GREEN };
float helper(float x) { return x; } /* NOT_A_KNOB */
__kernel __attribute__((reqd_work_group_size(BX, BY, 1)))
void shade(__global real *restrict dst, const __global T *src, __global unsigned int *hits,
           __local float4 *tile, __constant float *weights, const int width,
           int\u00a0height, float gain)
{
    int x = get_global_id(0), y = get_global_id(1), spare;
#if USE_TILE
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
#pragma unroll UNROLL
    for (int k = 0; k < tile_size_x; k++)
        dst[y * width + x] = TWICE(src[x]) * gain * M_PI_F + GREEN;
    hits[x] += spare;
}
"""


def test_init_drafts_a_spec_from_the_kernel():
    os.makedirs("src/inc")
    os.mkdir("specs")
    Path("src/inc/common.h").write_text("typedef double real;\n")
    Path("src/shade.cl").write_text(KERNEL, encoding="utf-16")
    words = ["init", "src/shade.cl", "--include-dir", "src/inc", "--out", "specs/shade.json"]
    run("cltuner", *words)
    draft = json.loads(Path("specs/shade.json").read_text())
    SCHEMA.validate(draft)
    assert set(draft["params"]) == {"UNROLL", "FACTOR", "BX", "BY", "USE_TILE", "tile_size_x"}
    assert draft["params"]["UNROLL"] == [2, 4, 8]
    assert draft["defines"] == {"T": "'float'"}
    assert draft["local"] == ["BX", "BY"]
    assert draft["global"] == ["round_up(width, BX)", "round_up(height, BY)"]
    assert [(a["name"], a["type"], a.get("access", a.get("memory"))) for a in draft["args"]] == [
        ("dst", "double", "out"),
        ("src", "float", None),
        ("hits", "uint", "inout"),
        ("tile", "float4", "local"),
        ("weights", "float", "constant"),
        ("width", "int", None),
        ("height", "int", None),
        ("gain", "float", None),
    ]
    assert count("specs/shade.json")[1] > 1
    Path("specs/shade.json").write_text("mine")
    assert "--force" in run("cltuner", *words, code=2).stderr
    assert Path("specs/shade.json").read_text() == "mine"


OWN_WORDS = """
#define QUOTE(x) #x
#include QUOTE(types.h)
#ifndef WG
#define WG (64)
#endif
#define ROWS (2 * 2)
#define ENTRY kernel void
#define INPUT global const short *
ENTRY __attribute__((reqd_work_group_size(WG, ROWS, 1)))
pack(global u8 *dst, INPUT src, word_pointer hits, u32 is)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (SKIP)
        goto done;
    dst[x] = SIGNED ? (ACC)(src[x]) : x == LAST ? 0 : (SCALE) * y;
    hits[y] += is;
done:
    return;
}
"""


def test_init_sees_through_typedefs_macros_casts_and_labels():
    Path("types.h").write_text(
        "typedef unsigned char u8;\ntypedef unsigned u32;\ntypedef global u32 *word_pointer;\n"
    )
    Path("pack.cl").write_text(OWN_WORDS)
    run("cltuner", "init", "pack.cl", "--out", "pack.json")
    draft = json.loads(Path("pack.json").read_text())
    switch, number = [0, 1], [1, 2, 4, 8]
    assert draft["params"] == {
        "WG": [32, 64, 128],
        "SKIP": switch,
        "SIGNED": switch,
        "LAST": number,
        "SCALE": number,
    }
    assert draft["defines"] == {"ACC": "'float'"}
    assert draft["local"] == ["WG", "4"]
    assert [(a["type"], "size" in a, a.get("access")) for a in draft["args"]] == [
        ("uchar", True, "out"),
        ("short", True, None),
        ("uint", True, "inout"),
        ("uint", False, None),
    ]
    assert count("pack.json") == (192, 192)


@pytest.mark.parametrize(("output", "source"), [("k.json", "../k.cl"), ("log.txt", "k.cl")])
def test_a_drafts_paths_follow_stdout_only_into_a_json_file(output, source):
    Path("k.cl").write_text("kernel void k() {}")
    os.mkdir("elsewhere")
    with open(Path("elsewhere", output), "w+") as file:
        subprocess.run(command("cltuner", "init", "k.cl"), stdout=file, check=True)
        file.seek(0)
        assert json.load(file)["source"] == source


BRANCHES = """
#ifndef HEADER_GUARD
#define HEADER_GUARD 1
#endif
#ifndef TILE
#define TILE (4 * 4u)
#endif
#ifndef WORK
#define WORK 2
#endif
#ifdef WIDE
typedef long item;
#else
typedef short item;
#endif
#define SIZES int n,
#if 0
#ifdef DEAD
#endif
kernel void k(float dead) {}
#else
kernel __attribute__((reqd_work_group_size(TILE / WORK, 1, 1)))
void k(SIZES global item *dst
#ifdef MASKED
       , global uchar *mask
#endif
) {
#if MODE == 3
    n++;
#endif
    dst[get_global_id(0)] = n;
}
#endif
"""


def test_only_live_code_counts_and_no_parameter_changes_the_arguments():
    draft = draft_of(BRANCHES)
    assert signature(draft) == "int n short* dst"
    assert draft["params"] == {"TILE": [8, 16, 32], "WORK": [1, 2, 4], "MODE": [0, 3]}
    assert draft["local"] == ["TILE // WORK"]
    assert "left out: WIDE=1 MASKED=1." in draft["description"]


HOST_MACROS = """
#ifdef WITH_KERNELS
ENTRY void k(GLOBAL real *RESTRICT dst, GLOBAL const WORD *src, __read_only PICTURE picture) {
    dst[get_global_id(0)] = (src[0] >> 1) + read_imagef(picture, (int4)0).x;
}
#endif
"""


def test_the_hosts_macros_are_found_and_marked_as_guesses():
    draft = draft_of(HOST_MACROS, "--kernel", "k", "--define", "real=double")
    assert signature(draft) == "double* dst int* src image3d picture"
    assert "WORD=int" in draft["description"] and "real=" not in draft["description"]
    run("cltuner", "build", "k.json", "--shape", "items_x=32")


def test_defines_may_take_arguments_and_name_a_header():
    Path("types.h").write_text("typedef ushort item;")
    source = "#include TYPES\nkernel void k(global item *a) { a[get_global_id(0)] = NEXT(1); }"
    draft = draft_of(source, "--define", 'TYPES="types.h"', "--define", "NEXT(x)=x+1")
    assert signature(draft) == "ushort* a"
    run("cltuner", "build", "k.json", "--shape", "items_x=32")


STRUCTS = """
#define ROWS 3
#ifdef __OPENCL_VERSION__
typedef float real;
#else
typedef struct { float x, y; } real;
#endif
struct point { signed char tag; /* not; this */ float3 at; };
typedef struct point point_t;
typedef struct { const unsigned int id; point_t ends[2]; real m[ROWS][50], last; } line;
typedef struct __attribute__((packed)) { char a; int b; } tight;
typedef struct { char a, b __attribute__((aligned(2))); int c; } shifted;
typedef struct { int a; union { int b; float c; } u; } mixed;
kernel void k(global line *lines, struct point one, global tight *t, shifted s, global mixed *m,
              image1d_t row, image2d_array_t stack) {}
"""


def test_a_struct_has_its_fields_and_what_specs_lack_is_marked():
    draft = draft_of(STRUCTS)
    lines, one, tight, shifted, mixed, _, stack = draft["args"]
    point = {"struct": [["tag", "char"], ["at", "float3"]]}
    fields = [["id", "uint"], ["ends", point, 2], ["m", "float", 150], ["last", "float"]]
    assert (lines["type"], lines["size"], one["type"]) == ({"struct": fields}, "items_x", point)
    assert {tight["type"], shifted["type"], mixed["type"]} == {"bytes"}
    assert (tight["size"], shifted["hex"], stack["layers"]) == ("items_x * 5", "00" * 8, 2)
    assert "t has the type tight*, whose layout" in draft["description"]
    assert (
        "row has the type image1d_t, a kind of image or pipe that no spec" in draft["description"]
    )


def test_the_signature_is_read_where_a_body_does_not_compile():
    draft = draft_of("kernel void k(global half4 *dst, half gain) { dst[0] = vendors_own(gain); }")
    assert signature(draft) == "half4* dst half gain"
    assert "does not compile on this device" in draft["description"]


def test_without_a_compilers_word_the_arguments_are_marked_as_unknown(monkeypatch):
    cycle = "#define ONE OTHER OTHER\n#define OTHER ONE ONE\nkernel void k(ONE global int *a) {}\n"
    drafts = [draft_of(cycle)]
    os.mkdir("no-drivers")
    monkeypatch.setenv("OCL_ICD_VENDORS", os.path.abspath("no-drivers"))
    drafts.append(draft_of("kernel void k(global int *a) {}"))
    for draft in drafts:
        assert (draft["kernel"], draft["args"]) == ("k", [])
        assert "The arguments and parameters are unknown" in draft["description"]


@pytest.mark.parametrize(
    ("source", "options", "says"),
    [
        ("int f(void) { return 1; }", [], "has no kernel function"),
        ("kernel void blur() {}", ["--kernel", "blurr"], 'did you mean "blur"'),
        ("kernel void k() {}", ["--define", "2=3"], "--define takes NAME=VALUE"),
    ],
)
def test_bad_input_is_refused(source, options, says):
    Path("k.cl").write_text(source)
    assert says in run("cltuner", "init", "k.cl", *options, code=2).stderr
