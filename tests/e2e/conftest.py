"""Fixtures of the end-to-end tests, which run the built programs as a user would."""

import fcntl
import filecmp
import os
import platform
import shutil
import subprocess
import sys

import pytest
from programs import BUILD, HAS_OCLGRIND, QUICK, ROOT


def pytest_runtest_setup(item):
    if item.get_closest_marker("oclgrind") and not HAS_OCLGRIND:
        pytest.skip("Oclgrind is not installed; Debian 13 has no package of it")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Every test runs in its own folder, with a PoCL cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path / "pocl-cache"))
    # Simulating every winner would double the suite's time. The audit's own tests turn it on.
    monkeypatch.setenv("CLTUNER_OCLGRIND", "")


@pytest.fixture
def intel_runtime(monkeypatch):
    """Makes Intel's runtime for CPUs the only driver. Its first use installs it in the build."""
    if platform.machine() != "x86_64":
        pytest.skip("Intel's runtime exists only for x86-64")
    folder, wanted = BUILD / "intel-runtime", ROOT / "tests" / "requirements-intel.txt"
    installed = folder / wanted.name
    # Tests run side by side, and two may be the first to need it.
    with (BUILD / "intel-runtime.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not installed.exists() or not filecmp.cmp(wanted, installed, shallow=False):
            shutil.rmtree(folder, ignore_errors=True)
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--ignore-installed"]
            subprocess.run([*pip, "--prefix", folder, "-r", wanted], check=True)
            shutil.copy(wanted, installed)
    monkeypatch.setenv("OCL_ICD_VENDORS", str(folder / "lib" / "libintelocl.so"))


@pytest.fixture(scope="session")
def release1(tmp_path_factory):
    """Runs a program of release 1, built from the history."""
    commit = "08736d2"
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True)
    if archive.returncode:
        pytest.skip(f"release 1 is built from commit {commit}, which this checkout lacks")
    folder = tmp_path_factory.mktemp("release1")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    build = folder / "build"
    subprocess.run(["cmake", "-S", folder, "-B", build, "-DCMAKE_BUILD_TYPE=None"], check=True)
    targets = ["--target", "cltuner", "clrecords_program"]
    subprocess.run(["cmake", "--build", build, "--parallel", "2", *targets], check=True)

    def run_old(program, *args, code=0):
        words = [build / "bin" / program, *map(str, args)]
        done = subprocess.run(words, capture_output=True, text=True, env=os.environ | QUICK)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run_old
