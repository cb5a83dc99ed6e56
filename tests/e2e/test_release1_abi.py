"""Every constant, struct member and function of release 1.0's header keeps its binary meaning.

tests/compat/release1/client.c runs such a program; this covers what that one does not call.
"""

import re
import subprocess
from pathlib import Path

from programs import BUILD, ROOT

RELEASE = ROOT / "tests/compat/release1_header"
HEADERS = "".join(path.read_text() for path in sorted(RELEASE.glob("clrecords/*.h")))
CODE = re.sub(r"/\*.*?\*/|^#.*?$", "", HEADERS, flags=re.S | re.M)
PROTOTYPES = re.findall(r"CLREC_API [^;]+;", CODE)


def layout(include):
    """Values, offsets and sizes as a program sees them that is compiled with these headers."""
    facts = re.findall(r"(CLREC_\w+) =", CODE)
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", CODE, re.S):
        for member in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
            facts += [f"offsetof({name}, {member})", f"sizeof((({name} *)0)->{member})"]
    # Callers allocate these two. The other structs may grow at their end.
    facts += ["sizeof(clrec_error)", "sizeof(clrec_dim)"]
    prints = [f'printf("{fact}=%ld\\n", (long){fact});' for fact in facts]
    # Declaring a function again with another type does not compile.
    lines = ["#include <clrecords/clrecords.h>", "#include <stdio.h>", *PROTOTYPES]
    Path("layout.c").write_text("\n".join([*lines, "int main(void) {", *prints, "}"]))
    command = ["cc", "-DCL_TARGET_OPENCL_VERSION=120", "-I", include, "layout.c", "-o", "layout"]
    subprocess.run(command, check=True)
    printed = subprocess.check_output("./layout", text=True)
    return dict(line.split("=") for line in printed.splitlines())


def test_constants_structs_and_signatures_are_unchanged():
    released = layout(RELEASE)
    assert released["CLREC_EXACT_SHAPE"] == "8"
    assert "offsetof(clrec_arg, offset_bytes)" in released
    assert layout(ROOT / "include") == released


def test_the_shared_library_keeps_its_name_and_every_function():
    library = BUILD / "lib/libclrecords.so.1"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    released = {re.search(r"(\w+)\(", prototype)[1] for prototype in PROTOTYPES}
    assert len(released) == 20
    assert released <= set(re.findall(r" T (\w+)@@?CLRECORDS_1\b", symbols))
