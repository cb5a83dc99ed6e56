"""Fixtures of the end-to-end tests, which run the built programs as a user would."""

import contextlib
import fcntl
import filecmp
import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from programs import BUILD, HAS_OCLGRIND, QUICK, ROOT

# These show that nothing is compiled. PoCL puts all the code that it has cached for a program into
# its binary, so what another test has left there could hide a fault.
NEED_OWN_CACHE = ("test_clblast", "test_deploy", "test_exec", "test_exec_stages", "test_install")


def pytest_runtest_setup(item):
    if item.get_closest_marker("oclgrind") and not HAS_OCLGRIND:
        pytest.skip("Oclgrind is not installed; Debian 13 has no package of it")


@pytest.fixture(scope="session")
def driver_caches(tmp_path_factory):
    """./run names a folder, so that the sanitizers' run finds what the plain run has compiled."""
    return Path(os.environ.get("CLPROBE_DRIVER_CACHES") or tmp_path_factory.mktemp("caches"))


@pytest.fixture(autouse=True)
def scratch_folder(request, tmp_path, driver_caches, monkeypatch):
    """Every test runs in its own folder. Most share PoCL's cache, since compiling is their cost."""
    own_cache = hashlib.sha256(request.node.nodeid.encode()).hexdigest()[:16]
    cache = own_cache if request.path.stem in NEED_OWN_CACHE else "shared"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POCL_CACHE_DIR", str(driver_caches / cache))
    # Simulating every winner would double the suite's time. The audit's own tests turn it on.
    monkeypatch.setenv("CLTUNER_OCLGRIND", "")


@contextlib.contextmanager
def locked(folder):
    """Tests run side by side, and two may be the first to need the folder."""
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@pytest.fixture
def intel_runtime(monkeypatch):
    """Makes Intel's runtime for CPUs the only driver. Its first use installs it in the build."""
    if platform.machine() != "x86_64":
        pytest.skip("Intel's runtime exists only for x86-64")
    folder, wanted = BUILD / "intel-runtime", ROOT / "tests" / "requirements-intel.txt"
    installed = folder / wanted.name
    with locked(folder):
        if not installed.exists() or not filecmp.cmp(wanted, installed, shallow=False):
            shutil.rmtree(folder, ignore_errors=True)
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--ignore-installed"]
            subprocess.run([*pip, "--prefix", folder, "-r", wanted], check=True)
            shutil.copy(wanted, installed)
    monkeypatch.setenv("OCL_ICD_VENDORS", str(folder / "lib" / "libintelocl.so"))


@pytest.fixture(scope="session")
def release1():
    """Runs a program of release 1, built from the history."""
    commit = "08736d2"
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], capture_output=True)
    if archive.returncode:
        pytest.skip(f"release 1 is built from commit {commit}, which this checkout lacks")
    folder = BUILD / "release1"
    build, built = folder / "build", folder / "built"
    with locked(folder):
        if not built.exists():
            folder.mkdir(exist_ok=True)
            subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
            subprocess.run(
                ["cmake", "-S", folder, "-B", build, "-DCMAKE_BUILD_TYPE=None"], check=True
            )
            targets = ["--target", "cltuner", "clrecords_program"]
            subprocess.run(["cmake", "--build", build, "--parallel", "2", *targets], check=True)
            built.touch()

    def run_old(program, *args, code=0):
        words = [build / "bin" / program, *map(str, args)]
        done = subprocess.run(words, capture_output=True, text=True, env=os.environ | QUICK)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run_old
