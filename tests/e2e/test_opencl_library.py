"""Finding the OpenCL library at run time."""

import subprocess
from pathlib import Path

import pytest
from clients import fill, write_fill
from programs import BUILD, QUICK, run, run_json

PIXEL = """#include <dlfcn.h>
static void *loader;
void enableOpenCL(void) { loader = dlopen(LOADER, RTLD_NOW); }
void *loadOpenCLPointer(const char *name) { return loader ? dlsym(loader, name) : 0; }
"""


@pytest.fixture
def loader():
    found = subprocess.check_output(["cc", "-print-file-name=libOpenCL.so"], text=True)
    return Path(found.strip()).resolve()


@pytest.fixture
def no_loader(tmp_path):
    """Empty files hide the system's loader."""
    for name in ("libOpenCL.so.1", "libOpenCL.so"):
        (tmp_path / name).touch()
    return QUICK | {"LD_LIBRARY_PATH": tmp_path}


@pytest.mark.parametrize("file", ["bin/cltuner", "lib/libclrecords.so", "lib/libclrecords.a"])
def test_nothing_is_linked_with_opencl(file):
    symbols = subprocess.check_output(["nm", "-g", BUILD / file], text=True).split()
    assert not [name for name in symbols if name.startswith("cl") and name[2].isupper()]


def test_without_a_library_only_devices_are_missed(no_loader):
    assert "gemm" in run("cltuner", "templates", env=no_loader).stdout
    for command in (["clprobe"], ["cltuner", "tune", "gemm"]):
        assert "no OpenCL library was found" in run(*command, env=no_loader, code=3).stderr


def test_the_variable_names_the_library(no_loader, loader):
    listed = run_json("clprobe", "--list", env=QUICK)
    assert run_json("clprobe", "--list", env=no_loader | {"CLRECORDS_OPENCL": loader}) == listed
    for name, cause in [("./missing.so", "No such file"), ("libm.so.6", "no OpenCL library")]:
        assert cause in run("clprobe", env={"CLRECORDS_OPENCL": name}, code=3).stderr


def test_a_driver_that_expects_a_loader_runs_without_one(no_loader):
    """PoCL's library exports no OpenCL function but those that a loader needs."""
    alone = no_loader | {"CLRECORDS_OPENCL": "libpocl.so.2"}
    (device,) = run_json("clprobe", "--list", env=alone)
    assert device["platform"] == "Portable Computing Language"
    write_fill()
    done = run("cltuner", "capture", "--out", "out", "--", *fill(), env=alone)
    assert "result: 10" in done.stdout and "1 spec in out" in done.stdout
    assert "1 made" in run("cltuner", "build", "out", "--jobs", 1, env=alone).stdout


def test_a_pixels_library_gives_its_functions_by_name(no_loader, loader):
    Path("pixel.c").write_text(PIXEL)
    build = ["cc", "-shared", "-fPIC", f'-DLOADER="{loader}"', "pixel.c", "-ldl"]
    subprocess.run([*build, "-o", "libOpenCL-pixel.so"], check=True)
    assert run_json("clprobe", "--list", env=no_loader) == run_json("clprobe", "--list", env=QUICK)
