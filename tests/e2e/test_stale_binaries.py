"""Whatever reaches the compiler is in a binary's key, or the build is not served."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from clients import fill, write_fill
from programs import QUICK, run, run_json
from serving import SOURCE, make, write_negate

from layer import counts, execute


def result_and_counts(*options, **variables):
    done, summary = execute(fill(), *options, env=variables)
    (result,) = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("result")]
    return int(result), counts(summary)


def test_a_drivers_flags_are_part_of_the_key():
    write_fill()
    Path("headers/value.h").write_text("#ifndef VALUE\n#define VALUE 10\n#endif\n")
    flags = {"POCL_EXTRA_BUILD_FLAGS": "-DVALUE=70"}
    assert result_and_counts("--learn") == (10, (0, 1, 1))
    assert result_and_counts("--learn", **flags) == (70, (0, 1, 1))
    assert result_and_counts(**flags) == (70, (1, 0, 0))
    idle = {"POCL_EXTRA_BUILD_FLAGS": "", "AMD_OCL_BUILD_OPTIONS_APPEND": "-DVALUE=5"}
    assert result_and_counts(**idle) == (10, (1, 0, 0))
    # The key has the flags, but not the files that they name.
    assert result_and_counts("--learn", POCL_EXTRA_BUILD_FLAGS="-I other") == (10, (0, 1, 0))


@pytest.mark.oclgrind
def test_the_library_takes_no_binary_that_was_built_under_other_flags():
    write_negate()
    make("build", 32)
    words = ["run", "store", "negate", "--no-compile"]
    flagged = QUICK | {"OCLGRIND_BUILD_OPTIONS": "-cl-mad-enable"}
    assert "-cl-mad-enable" in run("clrecords", *words, env=flagged, code=3).stderr
    run("clrecords", "rebuild", "store", env=flagged)
    run("clrecords", *words, env=flagged)
    run("clrecords", *words, env=QUICK)
    forced = QUICK | {"OCLGRIND_BUILD_OPTIONS": "-include forced.h"}
    assert "names files" in run("clrecords", *words, env=forced, code=3).stderr


@pytest.mark.heavy
@pytest.mark.parametrize(
    "directive", ['#import "value.h"', '%:include "value.h"', '??=include "value.h"']
)
def test_an_edit_shows_through_any_spelling_of_an_include(directive):
    write_fill()
    Path("fill.cl").write_text(Path("fill.cl").read_text().replace('#include "value.h"', directive))
    assert result_and_counts("--learn") == (10, (0, 1, 1))
    assert result_and_counts() == (10, (1, 0, 0))
    Path("headers/value.h").write_text("#define VALUE 20\n")
    assert result_and_counts() == (20, (0, 1, 0))


@pytest.mark.parametrize("directive", ['#include_\\\nnext "value.h"', '#inc??/\nlude "value.h"'])
def test_an_include_that_cannot_be_followed_is_never_learned(directive):
    write_fill()
    Path("fill.cl").write_text(Path("fill.cl").read_text().replace('#include "value.h"', directive))
    assert result_and_counts("--learn") == (10, (0, 1, 0))


def test_a_spec_takes_its_headers_along_however_they_are_named():
    Path("sign.h").write_text("int sign_of(void) { return -1; }\n")
    Path("digraph.h").write_text('??=import "sign.h"\n')
    imports = '%:include "digraph.h"\n#import "sign.h"\n'
    write_negate(imports + SOURCE.replace("= -src[SHORT", "= sign_of() * src[SHORT"))
    make("build", 32)
    Path("sign.h").unlink()
    Path("digraph.h").unlink()
    assert run_json("clrecords", "run", "store", "negate", env=QUICK)["correct"] is True


def test_a_store_of_links_is_refused_as_such():
    write_negate()
    make("build", 32)
    subprocess.run(["cp", "-rs", Path("store").resolve(), "linked"], check=True)
    assert "symbolic link" in run("clrecords", "run", "linked", "negate", env=QUICK, code=1).stderr
    problems = json.loads(run("clrecords", "verify", "linked", "--json", code=1).stdout)["problems"]
    assert problems and all("cp -rL" in problem["mend"] for problem in problems)
    shutil.copytree("linked", "copied")
    run("clrecords", "verify", "copied")
