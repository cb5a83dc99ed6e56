"""Fixtures of the end-to-end tests, which run the built programs as a user would."""

import filecmp
import platform
import shutil
import subprocess
import sys

import pytest
from programs import BUILD, HAS_OCLGRIND, ROOT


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
    if not installed.exists() or not filecmp.cmp(wanted, installed, shallow=False):
        shutil.rmtree(folder, ignore_errors=True)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--ignore-installed"]
        subprocess.run([*pip, "--prefix", folder, "-r", wanted], check=True)
        shutil.copy(wanted, installed)
    monkeypatch.setenv("OCL_ICD_VENDORS", str(folder / "lib" / "libintelocl.so"))
