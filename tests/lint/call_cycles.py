"""Checks that no modules call each other in a circle, from the symbols of a finished build.

Usage: call_cycles.py BUILD [ROOT]
"""

import json
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from graph import Edges, cycles
from structure import PRODUCT

# Calls (from, to) that close a circle because the data is recursive, each with its reason.
RECURSION: dict[tuple[str, str], str] = {}


def object_files(build: Path, root: Path) -> Iterator[tuple[str, Path]]:
    """The product's sources with their objects. A walk of `build` would also find stale ones."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if any(source.is_relative_to(root / folder) for folder in PRODUCT):
            words = shlex.split(entry["command"])
            output = Path(entry["directory"], words[words.index("-o") + 1])
            yield str(source.relative_to(root)), output


def calls(build: Path, root: Path) -> Edges:
    defined_in: dict[str, set[str]] = defaultdict(set)
    used_in: dict[str, set[str]] = defaultdict(set)
    for source, output in object_files(build, root):
        listing = subprocess.check_output(["nm", "-P", "-g", output], text=True)
        for symbol, kind, *_ in map(str.split, listing.splitlines()):
            (used_in if kind == "U" else defined_in)[symbol].add(source)
    return {
        (user, owner): symbol
        for symbol, users in sorted(used_in.items())
        # The layer exports OpenCL's own names, but a call to one of those goes to the driver.
        if symbol.startswith(("clr_", "clrec_"))
        for user in users
        for owner in defined_in[symbol]
    }


def faults(build: Path, root: Path) -> Iterator[str]:
    edges = {edge: name for edge, name in calls(build, root).items() if edge not in RECURSION}
    for cycle in cycles(edges):
        yield f"modules call each other:{cycle}"


if __name__ == "__main__":
    top = Path(sys.argv[2]) if len(sys.argv) > 2 else Path(__file__).parents[2]
    sys.exit("\n".join(faults(Path(sys.argv[1]), top.resolve())) or 0)
