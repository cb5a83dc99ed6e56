"""Checks the shape of the C source: which way includes point, type names, and headers' openings.

Usage: structure.py [ROOT]
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from graph import Edges, cycles

# What each top folder may include, beside itself.
LIBRARY = {"include", "records"}
SHARED = LIBRARY | {"support"}
MAY_INCLUDE = {
    "include": set(),
    "records": {"include"},
    "support": LIBRARY,
    "templates": SHARED,
    "probe": SHARED,
    "manage": SHARED,
    "layer": SHARED,
    "tuner": SHARED | {"probe", "manage", "templates"},
    "tools": SHARED | {"probe", "manage", "templates", "tuner", "layer"},
    "examples": {"include"},
}
PRODUCT = sorted(MAY_INCLUDE.keys() - {"examples"})
FOLDERS = [*MAY_INCLUDE, "tests", "bench"]
# Copies of what earlier releases shipped, which must stay as they are.
FIXTURES = Path("tests/compat")

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
COMMENT_OR_STRING = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)
TAG = re.compile(r"\b(?:struct|union|enum)\s+(\w+)\s*\{")
INNERMOST_BRACES = re.compile(r"\{[^{}]*\}")
TYPEDEF = re.compile(r"\btypedef\b([^;]*);")
# The name in `(*name)(...)`, `name(...)`, `name[...]` or at the end.
DECLARED = re.compile(
    r"\([\w\s]*\*\s*(\w+)\s*\)\s*[(\[]|(\w+)\s*(?:\((?![\w\s]*\*\s*\w+\)\()|\[|$)"
)
OPENING = re.compile(r"/\*(.*?)\*/", re.S)
MIN_OPENING_WORDS = 12

Sources = dict[Path, str]


def includes(sources: Sources) -> Iterator[tuple[Path, int, Path]]:
    for path, text in sources.items():
        for number, line in enumerate(text.splitlines(), 1):
            if match := INCLUDE.match(line):
                public = match[1].startswith("clrecords/")
                yield path, number, Path("include" if public else "", match[1])


def wrong_way_includes(sources: Sources) -> Iterator[str]:
    for path, number, header in includes(sources):
        top, target = path.parts[0], header.parts[0]
        if ".." in header.parts:
            yield f"{path}:{number}: name {header} from the top of the tree"
        elif target in FOLDERS and target != top and target not in MAY_INCLUDE.get(top, FOLDERS):
            yield f"{path}:{number}: {top} must not include {header}"


def folder_cycles(sources: Sources) -> Iterator[str]:
    """A folder answers for its subfolders, so an include counts where the two paths part."""
    edges: Edges = {}
    for path, number, header in includes(sources):
        if header in sources and header.parent != path.parent:
            ours, theirs = path.parent.parts, header.parent.parts
            depth = next(n for n in range(1, len(path.parts) + 1) if ours[:n] != theirs[:n])
            edge = "/".join(ours[:depth]), "/".join(theirs[:depth])
            edges.setdefault(edge, f"{path}:{number} includes {header}")
    for cycle in cycles(edges):
        yield f"folders include each other:{cycle}"


def defined_types(text: str) -> set[str]:
    code = COMMENT_OR_STRING.sub(" ", text)
    names = set(TAG.findall(code))
    while INNERMOST_BRACES.search(code):
        code = INNERMOST_BRACES.sub(" @ ", code)
    for declaration in TYPEDEF.findall(code):
        # `typedef struct x x;` only announces a type that is defined elsewhere.
        announces = re.fullmatch(r"\s*(?:struct|union)\s+(\w+)\s+\1\s*", declaration)
        if not announces and (match := DECLARED.search(declaration)):
            names.add(match[1] or match[2])
    return names


def repeated_types(sources: Sources) -> Iterator[str]:
    """A type without the project's prefix may repeat, as long as it is private to a .c file."""
    files = defaultdict(list)
    for path, text in sources.items():
        shared = path.suffix == ".h" and path.parts[0] in PRODUCT
        for name in defined_types(text):
            if shared or name.startswith(("clr_", "clrec_")):
                files[name].append(str(path))
    for name, paths in sorted(files.items()):
        # A build has only one system's version of a file.
        if len({path.replace("_windows.c", "_posix.c") for path in paths}) > 1:
            yield f"the type {name} is defined in {' and '.join(paths)}"


def missing_openings(sources: Sources) -> Iterator[str]:
    for path, text in sources.items():
        if path.suffix == ".h" and path.parts[0] in PRODUCT:
            opening = OPENING.match(text)
            if not opening or len(re.findall(r"\w+", opening[1])) < MIN_OPENING_WORDS:
                yield f"{path}:1: open with a few sentences on what the module is for"


def faults(root: Path) -> Iterator[str]:
    sources = {
        path.relative_to(root): path.read_text(errors="replace")
        for folder in FOLDERS
        for path in sorted((root / folder).rglob("*.[ch]"))
        if not path.is_relative_to(root / FIXTURES)
    }
    for check in wrong_way_includes, folder_cycles, repeated_types, missing_openings:
        yield from check(sources)


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[2]))
    sys.exit("\n".join(found) or 0)
