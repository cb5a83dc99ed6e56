"""What all commands have in common: help, exit codes, stdout and paths."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import QUICK, ROOT, command, run, run_json

RELEASE = ROOT / "tests" / "compat" / "release1"


@pytest.mark.parametrize("program", ["cltuner", "clrecords"])
def test_every_command_has_help_a_version_and_json(program):
    names = re.findall(r"^  (\w+)  ", run(program, "--help").stdout, re.MULTILINE)
    assert len(names) > 5
    for name in names:
        text = run(program, name, "--help").stdout
        assert f"\nExample:\n  {program} " in text
        assert ("\n  --json " in text) == (name != "worker")
        assert run(program, name, "--version").stdout == run(program, "--version").stdout
        refused = run(program, name, "--no-such-flag", code=2)
        assert not refused.stdout and "--no-such-flag" in refused.stderr


@pytest.mark.parametrize("folder", ["my prójekt 漢", os.fsdecode(b"latin-1 \xe9")])
def test_any_path_serves(folder):
    spec = shutil.copytree(RELEASE / "spec", Path(folder, "spéc s")) / "energy.json"
    store = Path(folder, "störe 1")
    run("cltuner", "tune", spec, "--records", store, "--budget", 2, env=QUICK)
    ran = run_json("clrecords", "run", store, "energy", "--cache", store / "ç", env=QUICK)
    assert (ran["loaded_from"], ran["correct"]) == ("binary", True)


def test_tune_prints_its_json_when_no_device_matches():
    summary = run_json("cltuner", "tune", "gemm", "--device", 9, code=3, env=QUICK)
    assert (summary["best"], summary["builds"], summary["resumed"]) == (None, 0, 0)
    assert summary["variants"]["ok"] == 0


def test_run_suggests_the_name_that_was_meant():
    refused = run("clrecords", "run", RELEASE / "store", "enrgy", code=3, env=QUICK)
    assert "did you mean energy?" in refused.stderr


def test_columns_line_up_under_any_letters():
    spec = shutil.copytree(RELEASE / "spec", Path("spec")) / "energy.json"
    spec.write_text(json.dumps({**json.loads(spec.read_text()), "name": "énergié"}))
    run("cltuner", "build", spec, "--params", "WX=16", env=QUICK)
    titles, row = run("clrecords", "list", "tuning-records").stdout.splitlines()
    assert titles.index("SHAPE") == row.index("n=100")


def test_output_that_is_lost_is_a_failure():
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            command("cltuner", "tune", RELEASE / "spec" / "energy.json", "--budget", 2, "--json"),
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, **QUICK},
        )
    assert done.returncode == 1
    assert "cannot write the output; is its disk full?" in done.stderr
