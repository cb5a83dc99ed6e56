"""Each check of the source's structure passes a clean tree and fails on its own fault."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from programs import ROOT

OPENING = "/* Says what this module is for, who calls it, and what must stay true. */\n"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def check(script, *arguments):
    command = [sys.executable, ROOT / "tests/lint" / script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == (1 if done.stderr else 0)
    return done.stderr


def structure(files):
    write(files)
    return check("structure.py", ".")


def header(*included):
    return OPENING + "".join(f'#include "{name}"\n' for name in included)


def test_a_clean_tree_passes():
    private = "typedef struct { int a; } state;\n"
    assert not structure(
        {
            "records/base/a.h": header("clrecords/error.h") + "typedef struct clr_a clr_a;\n",
            "records/base/a.c": private + "struct clr_a { int a; };\n",
            "records/op/b.h": header("records/base/a.h") + "typedef struct clr_a clr_a;\n",
            "tuner/c.c": header("records/op/b.h") + private + "/* typedef int clr_a; */\n",
        }
    )


@pytest.mark.parametrize(
    ("folder", "target"),
    [("records", "probe"), ("support", "manage"), ("manage", "probe"), ("tuner", "tools")]
    + [("layer", target) for target in ("tuner", "probe", "manage", "templates")]
    + [("examples", "records"), ("tools", "tests")],
)
def test_an_include_against_the_layer_order_fails(folder, target):
    found = structure({f"{folder}/a.c": header(f"{target}/b.h")})
    assert found == f"{folder}/a.c:2: {folder} must not include {target}/b.h\n"


@pytest.mark.parametrize(
    "files",
    [
        {"probe/a/x.h": "probe/b/y.h", "probe/b/y.h": "probe/c/z.h", "probe/c/z.h": "probe/a/x.h"},
        {"probe/x.h": "probe/a/y.h", "probe/a/y.h": "probe/x.h"},
        {"probe/a/x.h": "", "probe/a/in/z.h": "probe/b/y.h", "probe/b/y.h": "probe/a/x.h"},
    ],
)
def test_an_include_cycle_between_folders_fails(files):
    found = structure({name: header(included) for name, included in files.items()})
    assert found.count("folders include each other") == 1


@pytest.mark.parametrize(
    "definition",
    [
        "typedef struct { union { int a; } b; } NAME;",
        "typedef enum { A } NAME;",
        "struct NAME { int a; };",
        "typedef bool (*NAME)(void *user);",
        "typedef bool NAME(void (*done)(int), int a);",
        "typedef char NAME[65];",
    ],
)
@pytest.mark.parametrize(("name", "other"), [("table", "tuner/b.h"), ("clr_table", "tests/b.c")])
def test_a_type_name_defined_twice_fails(definition, name, other):
    first, second = f"typedef int {name};", definition.replace("NAME", name)
    found = structure({"records/a.h": OPENING + first, other: OPENING + second})
    assert found == f"the type {name} is defined in records/a.h and {other}\n"


@pytest.mark.parametrize("text", ["int a;\n" + OPENING, "/* Helpers. */\n"])
def test_a_header_without_an_opening_fails(text):
    assert structure({"records/a.h": text}).startswith("records/a.h:1: open with")


def test_modules_that_call_each_other_fail():
    def build(**bodies):
        entries = []
        for name, body in bodies.items():
            source = f"records/{name}.c"
            write({source: f"void clr_a(), clr_b(), clr_c(); void clr_{name}() {{ {body} }}"})
            command = f"cc -c {source} -o {name}.o"
            subprocess.run(command.split(), check=True)
            entries.append({"directory": ".", "file": source, "command": command})
        write({"compile_commands.json": json.dumps(entries)})
        return check("call_cycles.py", ".", ".")

    assert not build(a="clr_b();", b="clr_c();", c="clr_c();")
    assert "records/c.c -> records/a.c (clr_a)" in build(a="clr_b();", b="clr_c();", c="clr_a();")
