"""Reads the manual as the tests see it: the README and every page under docs/.

A `sh` block is a script, and so are the `$ ` lines of a `console` block. A block that cannot run
in a test says why in its first line, which starts with "# Needs". A code block right after a line
"`NAME`:" shows the file of that name.
"""

import re
from pathlib import Path

from programs import ROOT

PAGES = ["README.md", *sorted(str(p.relative_to(ROOT)) for p in ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.S | re.M)


def text_of(page):
    return (ROOT / page).read_text()


def blocks(text, language):
    return [body for found, body in BLOCK.findall(text) if found == language]


def scripts(text):
    for language, body in BLOCK.findall(text):
        if language == "sh":
            yield body
        elif language == "console":
            yield "".join(re.findall(r"^\$ ((?:.*\\\n)*.*\n)", body, re.M))


def cannot_run(script):
    return script.startswith("# Needs ")


def write_shown_files(text):
    """Writes them into the current folder. One that is there already must be as it is shown."""
    for name, content in re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)```", text, re.S | re.M):
        if Path(name).exists():
            assert Path(name).read_text() == content, f"{name} differs from the page"
        else:
            Path(name).write_text(content)
