"""Fixtures of the end-to-end tests, which run the built programs as a user would."""

import pytest


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Every test runs in its own folder, with a PoCL cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path / "pocl-cache"))
