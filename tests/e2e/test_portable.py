"""examples/portable and clprobe where there is no loader, on aarch64 and on Windows."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import BUILD, ROOT, run, run_json
from replay_driver import DEVICES, replay

pytestmark = pytest.mark.heavy

# A phone's library: a driver that exports OpenCL's functions itself, and needs no loader.
VENDOR = """#include <CL/cl_icd.h>
#include <dlfcn.h>
static cl_icd_dispatch table;
__attribute__((constructor)) static void start(void)
{
    void *(*find)(const char *) = dlsym(dlopen(DRIVER, RTLD_NOW), "clGetExtensionFunctionAddress");
    cl_api_clGetPlatformIDs list = find("clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    list(1, &platform, 0);
    table = **(cl_icd_dispatch **)platform;
    table.clGetPlatformIDs = list;
}
#define EXPORT(name) static void *find_##name(void) { return table.name; } \\
    __typeof__(name) name __attribute__((ifunc("find_" #name)));
"""
# The replay driver computes nothing, which is right for this operation only.
KEEP = {
    "source": "keep.cl",
    "kernel": "keep",
    "global": [300],
    "args": [{"name": "x", "type": "float", "size": 300, "access": "inout"}],
    "reference": {"kernel": "keep", "global": [300]},
}


def attempt(*words, code=0, **env):
    settings = os.environ | {key: str(value) for key, value in env.items()}
    done = subprocess.run(words, capture_output=True, encoding="utf-8", env=settings, timeout=600)
    assert done.returncode == code, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("portable")
    (folder / "keep.cl").write_text(
        "kernel void keep(global float *x) { x[get_global_id(0)] *= 1; }"
    )
    (folder / "keep.json").write_text(json.dumps(KEEP))
    env = {"POCL_CACHE_DIR": folder / "cache", "CLTUNER_OCLGRIND": ""}
    for spec in (ROOT / "examples/specs/scale.json", folder / "keep.json"):
        run("cltuner", "tune", spec, "--records", folder / "store", "--budget", 1, env=env)
    return folder / "store"


def cross_build(toolchain, store, *targets):
    """One configuration, with only the toolchain, the store and the clone named."""
    build = BUILD / "portable" / toolchain
    settings = [
        f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/cmake/toolchains/{toolchain}.cmake",
        f"-DCLPROBE_SOURCE={ROOT}",
        f"-DSTORE={store}",
        "-DCLPROBE_WERROR=ON",
        f"-DCLPROBE_REPLAY={'ON' if 'clreplay' in targets else 'OFF'}",
    ]
    path = f"{BUILD / 'bin'}:{os.environ['PATH']}"
    attempt("cmake", "-S", ROOT / "examples/portable", "-B", build, *settings, PATH=path)
    attempt("cmake", "--build", build, "-j2", "-t", "portable", *targets)
    return build


def install_vendor_library(compiler, driver):
    calls = (ROOT / "records/device/opencl_calls.h").read_text()
    names = set(re.findall(r"[(,] ?(cl[A-Z]\w+),", calls))
    Path("vendor.c").write_text(VENDOR + "\n".join(f"EXPORT({name})" for name in names))
    flags = ["-shared", "-fPIC", "-w", "-idirafter", "/usr/include", f'-DDRIVER="{driver}"']
    attempt(compiler, *flags, "vendor.c", "-o", "phone/libGLES_mali.so", "-ldl")


@pytest.fixture
def phone():
    """A folder for LD_LIBRARY_PATH, whose empty files hide the system's loader."""
    Path("phone").mkdir()
    for name in ("libOpenCL.so.1", "libOpenCL.so"):
        Path("phone", name).touch()
    return Path("phone").resolve()


def test_without_a_loader_on_this_machine(store, phone):
    run("clrecords", "export", store, "--format", "c", "--out", "embedded_records.c")
    sources = [ROOT / "examples/portable/portable.c", "embedded_records.c"]
    libraries = [BUILD / "lib/libclrecords.a", "-ljansson", "-lmd", "-lm", "-ldl", "-pthread"]
    attempt("cc", "-w", "-I", ROOT / "include", *sources, *libraries, "-o", "portable")
    app = ["./portable", "scale", "cache"]
    assert "no OpenCL library was found" in attempt(*app, code=3, LD_LIBRARY_PATH=phone).stderr
    install_vendor_library("cc", "libpocl.so.2")
    assert "loaded a native binary" in attempt(*app, LD_LIBRARY_PATH=phone).stdout


def test_without_a_loader_on_aarch64(store, phone):
    build = cross_build("aarch64-linux-gnu", store, "clreplay")
    qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_LIBRARY_PATH={phone}"]
    app = [*qemu, build / "portable"]
    assert "no OpenCL library was found" in attempt(*app, "keep", "cache", code=3).stderr

    install_vendor_library("aarch64-linux-gnu-gcc", build / "clprobe/lib/libclreplay.so")
    machine = replay(json.loads(run("clprobe", "--dump").stdout))
    assert "built the stored source" in attempt(*app, "keep", "cache", **machine).stdout
    assert "from the cache folder" in attempt(*app, "keep", "cache", **machine).stdout
    assert "is wrong: dst[0] is" in attempt(*app, "scale", "cache", code=1, **machine).stderr


@pytest.fixture(scope="module")
def wine():
    """Wine's OpenCL.dll passes calls on to this machine's loader."""
    settings = {"WINEPREFIX": str(BUILD / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    settings["WINEDLLOVERRIDES"] = "mscoree,mshtml,winemenubuilder.exe=d"
    quiet = {
        "env": os.environ | settings,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    (BUILD / "wine").mkdir(exist_ok=True)
    # Started apart, Wine's services stay up between runs and do not hold the runs' pipes open.
    subprocess.run(["wineserver", "-p"], **quiet)
    subprocess.run(["wine", "wineboot"], check=True, timeout=600, **quiet)
    yield lambda *words, **env: attempt("wine", *words, **(settings | env))
    subprocess.run(["wineserver", "-k"], **quiet)


@pytest.fixture(scope="module")
def windows(store):
    return cross_build("x86_64-w64-mingw32", store, "clprobe", "clrecords")


def test_under_wine_the_source_is_built_once(wine, windows):
    # The files' paths are longer than MAX_PATH. Wine cannot name an open folder whose path is.
    folders = ["cache", "a" * (190 - len(str(Path.cwd())))]
    app = [shutil.copy(windows / "portable.exe", "."), "scale", "\\".join(folders)]
    assert "no OpenCL library" in wine(*app, code=3, WINEDLLOVERRIDES="opencl=d").stderr
    assert "cannot be loaded" in wine(*app, code=3, CLRECORDS_OPENCL="missing.dll").stderr
    # The flag makes it another driver than the one that tuned, as one on Windows would be.
    driver = {"POCL_EXTRA_BUILD_FLAGS": "-DANOTHER"}
    assert "built the stored source, and kept the binary" in wine(*app, **driver).stdout
    assert len(list(Path(*folders).glob("binaries/*/*.clbin"))) == 1
    assert "from the cache folder" in wine(*app, **driver).stdout


def test_the_dll_reads_a_folder_of_records(wine, windows, store):
    dll = shutil.copy(windows / "clprobe/bin/libclrecords.dll", ".")
    table = attempt("x86_64-w64-mingw32-objdump", "-p", dll).stdout
    header = (ROOT / "include/clrecords/clrecords.h").read_text()
    public = re.findall(r"^CLREC_API [^(]*?(\w+)\(", header, re.M)
    assert set(re.findall(r"^\t\[ *\d+\] (\w+)$", table, re.M)) == set(public)
    assert set(re.findall(r"DLL Name: (\w+)", table.lower(), re.I)) <= {
        "kernel32",
        "msvcrt",
        "advapi32",
    }

    Path("open.c").write_text(
        "#include <clrecords/clrecords.h>\n"
        "clrec_status embedded_records_open(clrec_store **store, clrec_error *error)\n"
        '{ return clrec_store_open("записи", store, error); }\n'
    )
    shutil.copytree(store, "записи")
    includes = ["-I", ROOT / "include", "-I", windows / "opencl-headers"]
    sources = [ROOT / "examples/portable/portable.c", "open.c", dll]
    attempt("x86_64-w64-mingw32-gcc", "-w", *includes, *sources, "-o", "app.exe")
    assert "passed its self-test" in wine("app.exe", "scale", "cache").stdout


def test_clprobe_under_wine_gives_the_native_answers(wine, windows):
    program = windows / "clprobe/bin/clprobe.exe"
    # Wine hides these extensions.
    text = (DEVICES / "amd_polaris_two_same_name.json").read_text()
    machine = replay(json.loads(re.sub("cl_khr_(gl_sharing|subgroups) ?", "", text)))
    theirs = json.loads(wine(program, "--device", "1", **machine).stdout)
    assert theirs == run_json("clprobe", "--device", "1", env=machine)
    assert "does not work on Windows" in wine(program, "--via", "ssh board", code=2).stderr


@pytest.mark.parametrize(
    ("fault", "told"), [("hang", "no answer in 5 s"), ("exit", "ended the process")]
)
def test_clprobe_under_wine_survives_the_driver(wine, windows, fault, told):
    machine = replay("adreno_650", f"{fault} clBuildProgram")
    done = wine(windows / "clprobe/bin/clprobe.exe", "--device", "0", "--timeout", "5", **machine)
    assert told in done.stderr and json.loads(done.stdout)["compute_units"]
