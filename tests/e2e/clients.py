"""The OpenCL applications of tests/clients, as command lines."""

import sys
from pathlib import Path

from programs import BUILD, ROOT

FILL = """#include "value.h"
#warning told by the log
kernel void fill(global int *numbers)
{
    numbers[get_global_id(0)] = VALUE + EXTRA + get_local_id(0);
}
"""


def scene(name):
    return [sys.executable, str(ROOT / "tests" / "clients" / "scenes.py"), name]


def sgemm():
    return [sys.executable, str(ROOT / "tests" / "clients" / "sgemm.py")]


def write_fill():
    Path("headers").mkdir()
    Path("headers/value.h").write_text("#pragma once\n#define VALUE 10\n")
    Path("fill.cl").write_text(FILL)


def fill(*extras, headers="headers"):
    """The C client, which builds fill.cl once for each value of EXTRA."""
    builds = [f"-I {headers} -DEXTRA={extra} -cl-kernel-arg-info" for extra in extras or [0]]
    return [str(BUILD / "tests" / "client_program"), "fill.cl", *builds]
