"""The installed product, used outside the checkout: from the .deb, and from a git URL."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from programs import BUILD, ROOT

pytestmark = pytest.mark.heavy

JOBS = str(os.cpu_count())
SHAPE = "m=64,n=64,k=64"


def shell(*words, env=None, fails=False):
    """Returns stdout and stderr together."""
    done = subprocess.run(
        list(map(str, words)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env={**os.environ, **(env or {})},
    )
    assert (done.returncode != 0) == fails, done.stdout
    return done.stdout


def main_job(prefix, store):
    programs = prefix / "bin"
    hw = subprocess.check_output([programs / "clprobe", "--device", "0"])
    assert json.loads(hw)["compute_units"] > 0
    shell(programs / "cltuner", "tune", "gemm", "--records", store, "--shape", SHAPE, "--budget", 1)
    command = [programs / "clrecords", "run", store, "gemm", "--no-compile", "--json"]
    result = json.loads(subprocess.check_output(command))
    assert result["loaded_from"] == "binary" and result["correct"] is True


def configure_app(store, *options, **how):
    shutil.copytree(ROOT / "examples/app", "app")
    return shell("cmake", "-S", "app", "-B", "app/build", f"-DSTORE={store}", *options, **how)


def build_app():
    return shell("cmake", "--build", "app/build", "--target", "multiply", "--parallel", JOBS)


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    return tmp_path_factory.mktemp("outside")


@pytest.fixture(scope="module")
def deb(outside):
    shell("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", outside / "package")
    return next((outside / "package").glob("clprobe_*.deb"))


@pytest.fixture(scope="module")
def prefix(outside, deb):
    """The package's files, unpacked somewhere else than where they were meant to go."""
    shell("dpkg-deb", "--extract", deb, outside / "root")
    return (outside / "root/usr").rename(outside / "moved")


@pytest.fixture(scope="module")
def tuned(outside, prefix):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POCL_CACHE_DIR", str(outside / "cache"))
        main_job(prefix, outside / "store")
    return outside / "store"


@pytest.fixture
def store(tuned, tmp_path):
    return shutil.copytree(tuned, tmp_path / "the store")


@pytest.fixture(scope="module")
def git_url(outside):
    """A repository of the working tree, so that what is not committed yet is tested too."""
    repository = outside / "repository"
    shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns("build", "build-*", ".git"))
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@invalid"]
    shell(*git, "init", "-q", "-b", "main")
    shell(*git, "add", ".")
    shell(*git, "commit", "-q", "--no-gpg-sign", "-m", "The working tree")
    return repository.as_uri()


def test_the_package_names_what_it_needs(deb):
    depends = shell("dpkg-deb", "--field", deb, "Depends")
    for package in ["libc6", "libjansson4", "libmd0", "ocl-icd-libopencl1", "ocl-icd-opencl-dev"]:
        assert package in depends
    assert "criterion" not in depends


def test_every_command_has_a_man_page_with_its_options(prefix):
    for program in ["clprobe", "cltuner", "clrecords"]:
        path = prefix / "bin" / program
        listed = shell(path, "--help").partition("Commands:")[2].partition("Example:")[0]
        for command in [[], *([name] for name in re.findall(r"^  (\w+)", listed, re.M))]:
            page = prefix / "share/man/man1" / ("-".join([program, *command]) + ".1")
            assert shell("groff", "-man", "-ww", "-z", page) == ""
            options = re.findall(r"^  (--[\w-]+)", shell(path, *command, "--help"), re.M)
            assert all(option.replace("-", r"\-") in page.read_text() for option in options)
        assert (prefix / "share/bash-completion/completions" / program).is_file()
    assert list((prefix / "share/clprobe/schemas").glob("*.json"))


def test_pkg_config_links_both_libraries_and_the_layer_is_found(prefix, store):
    folder = next(prefix.rglob("clrecords.pc")).parent
    env = {"PKG_CONFIG_PATH": str(folder), "LD_LIBRARY_PATH": str(folder.parent)}
    flags = shell("pkg-config", "--cflags", "--libs", "--static", "clrecords", env=env).split()
    source = prefix / "share/doc/clprobe/examples/minimal/minimal.c"
    shell("cc", source, *flags, "-o", "shared")
    shell(
        "cc", source, *(f.replace("-lclrecords", "-l:libclrecords.a") for f in flags), "-o", "own"
    )
    assert "native binary" in shell("./shared", store, "gemm", env=env)
    assert "native binary" in shell(
        prefix / "bin/clrecords", "exec", store, "--", "./own", store, "gemm"
    )


def test_the_example_runs_with_nothing_but_itself_and_compiles_no_source(prefix, store):
    configure_app(store, f"-DCMAKE_PREFIX_PATH={prefix}")
    build_app()
    shutil.move("app/build/multiply", "multiply")
    shutil.rmtree("app")

    # PoCL's own log tells; loading the same record without its binary shows that it would.
    for binary in store.rglob("*.clbin"):
        binary.unlink()
    log = {"POCL_DEBUG": "llvm", "POCL_CACHE_DIR": "control"}
    assert "building from sources" in shell(prefix / "bin/clrecords", "run", store, "gemm", env=log)
    shutil.rmtree(store)
    shutil.rmtree("control")
    assert not list(Path().rglob("*.cl"))
    output = shell("./multiply", env={"POCL_DEBUG": "llvm"})
    assert "64 x 64 x 64: correct, from a native binary" in output
    assert "building from sources" not in output
    assert "37 x 128 x 96: correct" in shell("./multiply", 37, 128, 96)


def test_embedding_follows_the_store_and_needs_no_device(prefix, store, monkeypatch):
    def build_without_a_driver():
        with monkeypatch.context() as patch:
            patch.setenv("OCL_ICD_VENDORS", "/nonexistent")
            build_app()
        return Path("app/build/multiply").stat().st_mtime_ns

    configure_app(store, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert build_without_a_driver() == build_without_a_driver()
    assert "nearest shape" in shell("app/build/multiply", 32, 64, 64)
    more = ["--shape", "m=32,n=64,k=64", "--budget", 1]
    shell(prefix / "bin/cltuner", "tune", "gemm", "--records", store, *more)
    build_without_a_driver()
    assert "nearest shape" not in shell("app/build/multiply", 32, 64, 64)


def test_the_package_is_found_through_the_links_of_a_merged_usr(prefix, store, monkeypatch):
    """With /bin first on the PATH, CMake comes to /usr/lib/cmake as /lib/cmake."""
    shutil.copytree(prefix, "root/usr", symlinks=True)
    for name in ["bin", "lib"]:
        Path("root", name).symlink_to(f"usr/{name}")
    monkeypatch.setenv("PATH", f"{Path.cwd() / 'root/bin'}:{os.environ['PATH']}")
    configure_app(store)
    assert "/root/lib/" in Path("app/build/CMakeCache.txt").read_text()
    build_app()
    assert "correct" in shell("app/build/multiply")


def test_cross_compiling_runs_the_build_machines_program(prefix, store, monkeypatch):
    foreign = shutil.copytree(prefix, Path("sysroot").resolve(), symlinks=True)
    (foreign / "bin/clrecords").write_bytes(b"\x7fELF for another machine")
    monkeypatch.setenv("PATH", f"{prefix / 'bin'}:{os.environ['PATH']}")
    configure_app(store, f"-DCMAKE_PREFIX_PATH={foreign}", "-DCMAKE_SYSTEM_NAME=Linux")
    build_app()
    assert "correct" in shell("app/build/multiply")


def test_a_cxx_project_embeds_with_the_static_library(prefix, store):
    Path("main.cpp").write_text(
        '#include "kernels.h"\n'
        "int main() { clrec_store *store; return kernels_open(&store, nullptr); }\n"
    )
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(app CXX)\nfind_package(clrecords REQUIRED)\n"
        "add_executable(app main.cpp)\ntarget_link_libraries(app m)\n"
        f'clrecords_embed(app STORE "{store.name}" NAME kernels STATIC)\n'
    )
    shell("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    shell("cmake", "--build", "build")
    shell("build/app")
    assert "libclrecords" not in shell("readelf", "-d", "build/app")


def test_a_project_fetches_from_a_git_url_embeds_and_installs(git_url, tmp_path):
    """One build serves both ends: the fetched copy is installed, and tunes what gets embedded."""
    store = tmp_path / "store"
    configure_app(store, f"-DCLPROBE_GIT_URL={git_url}", "-DCLPROBE_INSTALL=ON")
    assert "criterion" not in Path("app/build/CMakeCache.txt").read_text()
    fetched = "app/build/_deps/clprobe-build"
    shell("make", "-C", fetched, "-j", JOBS)
    shell("cmake", "--install", fetched, "--prefix", tmp_path / "installed")
    main_job(tmp_path / "installed", store)
    build_app()
    assert "correct, from a native binary" in shell("app/build/multiply")


OPTIONAL = """#include <clrecords/clrecords.h>
int main(int count, char **words)
{
    clrec_store *store;
    if (clrec_store_open(words[count - 1], &store, NULL) != CLREC_OK)
        return 1;
    clrec_store_close(store);
}
"""


def test_only_the_first_releases_targets_link_opencl(prefix, store):
    links_opencl = {"clrecords": True, "static": True, "no_opencl": False}
    links_opencl["static_no_opencl"] = False
    Path("main.c").write_text(OPTIONAL)
    lines = ["cmake_minimum_required(VERSION 3.20)", "project(app C)"]
    lines += ["find_package(clrecords REQUIRED)", "add_link_options(LINKER:--no-as-needed)"]
    for name in links_opencl:
        lines += [f"add_executable({name} main.c)"]
        lines += [f"target_link_libraries({name} clrecords::{name})"]
    Path("CMakeLists.txt").write_text("\n".join(lines))
    shell("cmake", "-B", "b", f"-DCMAKE_PREFIX_PATH={prefix}")
    shell("cmake", "--build", "b")
    for name, expected in links_opencl.items():
        shell(f"b/{name}", store)
        assert ("libOpenCL" in shell("ldd", f"b/{name}")) == expected
    env = {"PKG_CONFIG_PATH": str(next(prefix.rglob("clrecords.pc")).parent)}
    assert "-lOpenCL" in shell("pkg-config", "--libs", "clrecords", env=env)
    assert "OpenCL" not in shell("pkg-config", "--libs", "--static", "clrecords-no-opencl", env=env)


def try_package(*requirement):
    """Installs it into an empty environment, and runs the manual's example there."""
    shell(sys.executable, "-m", "venv", "--clear", "venv")
    shutil.rmtree("out", ignore_errors=True)
    env = {"PATH": os.path.abspath("venv/bin"), "PYTHONPATH": ""}
    shell("venv/bin/pip", "install", "--quiet", *requirement)
    installed = shell("venv/bin/pip", "freeze")
    assert re.findall(r"^\w+", installed, re.M) == ["clprobe", "numpy"]
    shell("python", "-c", "import clprobe; assert clprobe.probe()['compute_units']", env=env)
    native = next(Path("venv").rglob("clprobe/native"))
    assert (native.parent / "py.typed").exists()
    for file in [*native.glob("bin/*"), *native.glob("lib/libclrecords*")]:
        outside = [line for line in shell("ldd", file).splitlines() if "native" not in line]
        assert not re.search("OpenCL|jansson|libmd", "".join(outside))

    shell("venv/bin/pip", "install", "--quiet", "pyopencl")
    env["PATH"] += os.pathsep + os.environ["PATH"]
    example = ["python", ROOT / "examples/python/scale.py"]
    assert "right: True" in shell(*example, env=env)
    assert "scale" in shell("clrecords", "list", "out", env=env)
    shell("clrecords", "exec", "learned", "--learn", "--", "true", env=env)
    main_job(Path("venv"), "out")


def test_the_package_from_a_git_url_and_from_the_wheel(git_url, monkeypatch):
    """pip keeps the wheel that it builds of a commit, so one build serves both ways."""
    monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", JOBS)
    commit = shell("git", "ls-remote", git_url, "main").split()[0]
    try_package("--cache-dir", "cache", f"git+{git_url}@{commit}")
    try_package(next(Path("cache").rglob("clprobe-*-py3-none-*.whl")))
