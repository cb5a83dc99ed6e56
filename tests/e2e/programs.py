"""Running the programs under test. CLPROBE_BUILD names the build folder."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLPROBE_BUILD", ROOT / "build")).resolve()
OCLGRIND = {"OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so"}


def command(program, *args):
    return [str(BUILD / "bin" / program), *map(str, args)]


def run(program, *args, code=0, env=None, timeout=600):
    """Runs a program, and asserts its exit code unless `code` is None."""
    done = subprocess.run(
        command(program, *args),
        capture_output=True,
        text=True,
        errors="replace",
        env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
        timeout=timeout,
    )
    assert code is None or done.returncode == code, (
        f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    )
    return done


def run_json(program, *args, **options):
    return json.loads(run(program, *args, "--json", **options).stdout)
