"""Every constant, struct member and function of each release's headers keeps its binary meaning.

tests/compat/release1/client.c runs such a program; this covers what that one does not call.
"""

import re
import subprocess
from pathlib import Path

import pytest
from programs import BUILD, ROOT

COMPAT = ROOT / "tests/compat"
# The headers of each release, and how many functions they declare.
RELEASES = {COMPAT / "release1_header": 20, COMPAT / "release1.1/include": 22}


def code_of(release):
    headers = "".join(path.read_text() for path in sorted(release.glob("clrecords/*.h")))
    return re.sub(r"/\*.*?\*/|^#.*?$", "", headers, flags=re.S | re.M)


def prototypes_of(release):
    return re.findall(r"CLREC_API [^;]+;", code_of(release))


def layout(release, include):
    """Values, offsets and sizes as a program sees them that is compiled with these headers."""
    code = code_of(release)
    facts = re.findall(r"(CLREC_\w+) =", code)
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", code, re.S):
        for member in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
            facts += [f"offsetof({name}, {member})", f"sizeof((({name} *)0)->{member})"]
    # Callers allocate these two. The other structs may grow at their end.
    facts += ["sizeof(clrec_error)", "sizeof(clrec_dim)"]
    prints = [f'printf("{fact}=%ld\\n", (long){fact});' for fact in facts]
    # Declaring a function again with another type does not compile.
    lines = ["#include <clrecords/clrecords.h>", "#include <stdio.h>", *prototypes_of(release)]
    Path("layout.c").write_text("\n".join([*lines, "int main(void) {", *prints, "}"]))
    command = ["cc", "-DCL_TARGET_OPENCL_VERSION=120", "-I", include, "layout.c", "-o", "layout"]
    subprocess.run(command, check=True)
    printed = subprocess.check_output("./layout", text=True)
    return dict(line.split("=") for line in printed.splitlines())


@pytest.mark.parametrize("release", RELEASES, ids=["1.0", "1.1"])
def test_constants_structs_and_signatures_are_unchanged(release):
    released = layout(release, release)
    assert released["CLREC_EXACT_SHAPE"] == "8"
    assert "offsetof(clrec_arg, offset_bytes)" in released
    assert layout(release, ROOT / "include") == released


@pytest.mark.parametrize("release", RELEASES, ids=["1.0", "1.1"])
def test_the_shared_library_keeps_its_name_and_every_function(release):
    library = BUILD / "lib/libclrecords.so.1"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    released = {re.search(r"(\w+)\(", prototype)[1] for prototype in prototypes_of(release)}
    assert len(released) == RELEASES[release]
    assert released <= set(re.findall(r" T (\w+)@@?CLRECORDS_1\b", symbols))
