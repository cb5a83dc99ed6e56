"""Checks that includes point one way: tuner -> probe -> records -> include."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each layer may include its own headers and those of the layers before it.
LAYERS = ["include", "records", "probe", "tuner", "tests"]
# How includes name a layer, where that is not its folder.
PREFIXES = {"clrecords": "include"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def faults(root: Path) -> Iterator[str]:
    # Examples see what is installed, and nothing else.
    for folder, rank in [*((layer, i) for i, layer in enumerate(LAYERS)), ("examples", 0)]:
        for path in sorted((root / folder).rglob("*.[ch]")):
            for number, line in enumerate(path.read_text(errors="replace").splitlines(), 1):
                if not (match := INCLUDE.match(line)):
                    continue
                parts = match[1].split("/")
                layer = PREFIXES.get(parts[0], parts[0])
                where = f"{path.relative_to(root)}:{number}"
                if ".." in parts:
                    yield f"{where}: name {match[1]} from the top of the tree"
                elif layer in LAYERS[rank + 1 :]:
                    yield f"{where}: {folder} must not include {match[1]}"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[2]))
    sys.exit("\n".join(found) or 0)
