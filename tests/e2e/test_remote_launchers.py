"""Starting a worker through --via: the command, the greeting, and what is said when it fails."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
from links import CLTUNER, assert_each_tried_once, script, tune, write_spec
from programs import QUICK_ICD, run


@pytest.fixture(autouse=True)
def quick_device(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", QUICK_ICD)
    monkeypatch.setenv("PATH", f"{CLTUNER.parent}:{os.environ['PATH']}")


@pytest.mark.parametrize("options", [[], ["--list"], ["--format", "tvm-target", "--warp-size", 4]])
def test_clprobe_says_the_same_through_a_launcher_with_a_banner(options):
    there = run("clprobe", *options).stdout
    banner = r"printf 'Welcome!\n\377\000CLRM no newline'; echo 'You have mail' >&2"
    via = script("login", f'{banner}; OCL_ICD_VENDORS={QUICK_ICD} exec "$@"')
    no_driver = {"OCL_ICD_VENDORS": Path.cwd()}
    run("clprobe", *options, env=no_driver, code=3)
    assert run("clprobe", "--via", via, *options, env=no_driver).stdout == there


def test_a_launcher_may_hold_back_all_but_whole_lines():
    """As srun does."""
    via = script("lines", '"$@" | LC_ALL=C grep -a --line-buffered ""')
    assert "warning" not in tune(write_spec([0]), "--via", via)[1]
    assert_each_tried_once([0])


def test_a_machine_with_no_driver_builds_for_the_far_ends_device():
    link = ["--via", f"env OCL_ICD_VENDORS={QUICK_ICD}"]
    no_driver = {"OCL_ICD_VENDORS": Path.cwd()}
    run("cltuner", "build", write_spec([0, 1]), "--params", "V=1", *link, env=no_driver)
    run("clrecords", "run", "tuning-records", "fill", "--no-compile")


def test_a_remote_failure_keeps_its_exit_code_and_names_the_link():
    assert "env A=1: " in run("clprobe", "--via", "env A=1", "--device", 7, code=3).stderr
    assert "--via" in run("clprobe", "--worker-path", "x", code=2).stderr


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ('PATH=/nowhere exec "$@"', ["not found", "install cltuner", "--worker-path"]),
        ("echo 'Permission denied' >&2; exit 255", ["no worker started", "Permission denied"]),
        ("echo cltuner-worker-protocol 99 7.1.0; cat", ["7.1.0", "protocol 99", "Install cltuner"]),
        (r'"$@" | sed -u "s/$/\r/"', ["terminal", "ssh -T"]),
        ("exec yes", ["is no cltuner worker"]),
    ],
)
def test_a_missing_or_mismatched_worker_is_explained(body, said):
    via = script("launcher", body)
    _, tuning = tune(write_spec([0]), "--via", "env", "--via", via, code=1)
    for errors in (run("clprobe", "--via", via, code=1).stderr, tuning):
        assert all(words in errors for words in [via, *said]), errors
    assert not Path("store").exists()


def test_a_launcher_that_is_missing_or_silent_is_explained():
    assert "cannot run ./absent" in run("clprobe", "--via", "./absent", code=1).stderr
    via = script("silent", "cat >/dev/null")
    _, errors = tune(write_spec([0]), "--via", via, "--link-timeout", 0.02, code=1)
    assert "no worker answered" in errors


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("  a \t b\n", ["a", "b"]),
        ("""'a b' "c d" e\\ f '' g'h'"i" """, ["a b", "c d", "e f", "", "ghi"]),
        (r""" "a\"b\\c\d\$" 'e\f' \' """, ['a"b\\c\\d$', "e\\f", "'"]),
        ("a \\\n b\\\nc", ["a", "bc"]),
        (
            "$HOME ~ * ; | >x `id` $(id) #",
            ["$HOME", "~", "*", ";", "|", ">x", "`id`", "$(id)", "#"],
        ),
    ],
)
def test_the_command_is_split_like_a_shells_and_not_expanded(text, words):
    via = script("launcher", r"""printf '%s\0' "$@" >words""")
    run("clprobe", "--via", f"{via} {text}", code=1)
    assert Path("words").read_text().split("\0")[:-1] == [*words, "cltuner", "worker"]


@pytest.mark.parametrize("text", ["ssh 'board", 'ssh "board', "ssh board\\", " "])
def test_a_malformed_command_is_bad_usage(text):
    assert "--via" in run("clprobe", "--via", text, code=2).stderr


@pytest.mark.parametrize("via", ["env", "./ssh board", "./ssh gate ./ssh board"])
def test_no_text_of_the_users_is_run_by_a_shell(via):
    """Like the real one, this ssh joins its arguments and gives them to a shell."""
    script("ssh", 'shift; exec sh -c "$*"')
    awkward = 'it\'s $(touch ran); `touch ran` "x"'
    worker = shutil.copy(CLTUNER, Path(awkward).resolve())
    options = ["--via", via, "--worker-path", worker]
    assert run("clprobe", "--list", *options).stdout == run("clprobe", "--list").stdout
    assert "$(touch ran)" in run("clprobe", *options, "--device", awkward, code=3).stderr
    spec = Path(write_spec([0])).rename(f"{awkward}.json")
    tune(spec, *options, store=f"{awkward} store")
    assert_each_tried_once([0], f"{awkward} store")
    assert not Path("ran").exists()


def test_sources_and_data_go_over_the_link():
    Path("there").mkdir()
    Path("seven.h").write_text("#define SEVEN 7\n")
    Path("want.bin").write_bytes((7).to_bytes(4, "little") * 8)
    spec = json.loads(Path(write_spec([0, 1])).read_text())
    del spec["reference"]
    spec["args"][0]["expect"] = {"file": "want.bin"}
    Path("fill.json").write_text(json.dumps(spec))
    source = Path("fill.cl").read_text().replace("+ 7", "+ SEVEN")
    Path("fill.cl").write_text(f'#include "seven.h"\n{source}')
    hide = "rm fill.json fill.cl seven.h want.bin; cd there"
    summary, _ = tune(
        "fill.json", "--via", script("away", f"{hide}; exec {shlex.quote(str(CLTUNER))} worker")
    )
    assert summary["best"]["checked_against"] == "expect"
    assert Path(summary["best"]["binary"]).stat().st_size
    assert_each_tried_once([0, 1])
    assert not list(Path("there").iterdir())
