"""Choosing the replay driver: see tests/replay/README.md."""

import json
import tempfile
from pathlib import Path

from programs import BUILD, ROOT

DEVICES = ROOT / "tests" / "data" / "devices"


def recording(name):
    return json.loads((DEVICES / f"{name}.json").read_text())


def replay(machine, faults="", log=None):
    """The environment for a machine: a name in tests/data/devices, a path, or a recording."""
    if isinstance(machine, dict):
        with tempfile.NamedTemporaryFile("w", suffix=".json", dir=".", delete=False) as file:
            json.dump(machine, file)
        machine = Path(file.name)
    path = machine if isinstance(machine, Path) else DEVICES / f"{machine}.json"
    return {
        "OCL_ICD_VENDORS": str(BUILD / "lib" / "libclreplay.so"),
        "OCL_ICD_PLATFORM_SORT": "none",
        "CLREPLAY_DEVICES": str(path.resolve()),
        "CLREPLAY_FAULTS": faults,
        **({"CLREPLAY_LOG": str(Path(log).resolve())} if log else {}),
    }
