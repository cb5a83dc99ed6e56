"""The OpenCL applications of tests/support/clients, as command lines."""

import functools
import platform
import subprocess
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


@functools.cache
def python():
    """A layer built with ASan loads only into a process that starts with ASan's runtime."""
    if b"__asan_init" not in (BUILD / "lib" / "libclrecords_layer.so").read_bytes():
        return [sys.executable]
    ask = ["clang", f"-print-file-name=libclang_rt.asan-{platform.machine()}.so"]
    runtime = subprocess.check_output(ask, text=True).strip()
    # Python frees little at exit. The C client is what shows the layer's leaks.
    return ["env", f"LD_PRELOAD={runtime}", "ASAN_OPTIONS=detect_leaks=0", sys.executable]


def scene(name):
    return [*python(), str(ROOT / "tests" / "support" / "clients" / "scenes.py"), name]


def sgemm():
    return [*python(), str(ROOT / "tests" / "support" / "clients" / "sgemm.py")]


def write_fill():
    Path("headers").mkdir()
    Path("headers/value.h").write_text("#pragma once\n#define VALUE 10\n")
    Path("fill.cl").write_text(FILL)


def fill(*extras, headers="headers"):
    """The C client, which builds fill.cl once for each value of EXTRA."""
    builds = [f"-I {headers} -DEXTRA={extra} -cl-kernel-arg-info" for extra in extras or [0]]
    return [str(BUILD / "tests" / "client_program"), "fill.cl", *builds]
