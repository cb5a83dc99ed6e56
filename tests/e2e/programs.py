"""Running the programs under test. CLPROBE_BUILD names the build folder."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLPROBE_BUILD", ROOT / "build")).resolve()
OCLGRIND_ICD = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
OCLGRIND = {"OCL_ICD_VENDORS": OCLGRIND_ICD}
HAS_OCLGRIND = Path(OCLGRIND_ICD).exists()
# For tests that any one device serves. Oclgrind's builds take a small part of PoCL's time.
QUICK_ICD = OCLGRIND_ICD if HAS_OCLGRIND else "libpocl.so.2"
QUICK = {"OCL_ICD_VENDORS": QUICK_ICD}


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


def suggested_variants(template):
    """The variants in a template's hints that are meant for any shape."""
    entries = json.loads((ROOT / "templates" / template / f"{template}.hints").read_text())["hints"]
    return [each["params"] for e in entries if "shape" not in e for each in e["variants"]]
