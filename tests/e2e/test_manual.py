"""The manual stays short, its links work, and its commands run against an installed copy."""

import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import manual
import pytest
from programs import BUILD, ROOT, run

MAX_WORDS = 20_000
MAX_BLOCKS_NOT_RUN = 10
PROGRAMS = ("clprobe", "cltuner", "clrecords")


def prose(path):
    return manual.BLOCK.sub("", path.read_text())


def anchors(path):
    headings = re.findall(r"^#+ (.*)$", prose(path), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    """Each link within the project, as a file and an anchor."""
    path = ROOT / page
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(path)):
        name, _, anchor = target.partition("#")
        yield (path.parent / name).resolve() if name else path, anchor


def scripts_not_run():
    scripts = [script for page in manual.PAGES for script in manual.scripts(manual.text_of(page))]
    return list(filter(manual.cannot_run, scripts))


@functools.cache
def help_text(*command):
    return run(*command, "--help").stdout


def test_the_manual_is_short():
    pages = [page for page in manual.PAGES if page.startswith("docs/")]
    assert sum(len(manual.text_of(page).split()) for page in pages) <= MAX_WORDS


@pytest.mark.parametrize("page", manual.PAGES)
def test_links_lead_to_what_is_installed_with_the_manual(page):
    for target, anchor in links(page):
        assert target.exists()
        assert target.relative_to(ROOT).parts[0] in ("README.md", "docs", "examples")
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_to_every_page():
    linked = {str(target.relative_to(ROOT)) for target, _ in links("README.md")}
    assert set(manual.PAGES) - linked <= {"README.md"}


def test_the_architecture_names_every_source_folder_and_only_real_paths():
    named = set(re.findall(r"`(\w+/[\w./]*)`", manual.text_of("docs/architecture.md")))
    assert [name for name in named if not (ROOT / name).exists()] == []
    for top in ("records", "support", "probe", "manage", "tuner", "layer", "tools"):
        folders = [f"{top}/{path.name}" for path in (ROOT / top).iterdir() if path.is_dir()]
        assert [f for f in folders if not any(name.startswith(f) for name in named)] == []


def test_every_block_names_its_language_so_that_no_command_escapes():
    for page in manual.PAGES:
        for language in ("", "bash", "shell"):
            assert not manual.blocks(manual.text_of(page), language), page


def test_few_blocks_cannot_run_and_those_use_real_options():
    scripts = scripts_not_run()
    assert len(scripts) <= MAX_BLOCKS_NOT_RUN
    lines = "".join(scripts).replace("\\\n", " ").splitlines()
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith(PROGRAMS)]
    assert commands
    for words in commands:
        text = help_text(*words[: 1 if words[0] == "clprobe" else 2])
        own_words = words[: words.index("--")] if "--" in words else words
        for option in (word for word in own_words if word.startswith("--")):
            assert f"  {option} " in text, words


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder], check=True)
    return folder


@pytest.mark.heavy
@pytest.mark.parametrize("page", manual.PAGES)
def test_the_commands_run_against_an_installed_copy(page, prefix, monkeypatch):
    """A page's blocks run in order, in a folder that has only the installed examples."""
    installed = prefix / "share/doc/clprobe"
    shutil.copytree(installed / "examples", "examples")
    for folder in (Path(sys.executable).parent, prefix / "bin"):
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("PKG_CONFIG_PATH", str(next(prefix.rglob("pkgconfig"))))

    text = (installed / page).read_text()
    manual.write_shown_files(text)
    for script in manual.scripts(text):
        mode = "-n" if manual.cannot_run(script) else "-x"  # -n only checks the syntax
        done = subprocess.run(
            ["bash", "-euo", "pipefail", mode, "-c", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stdout
