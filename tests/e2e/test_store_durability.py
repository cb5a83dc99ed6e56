"""Kills, full disks, rival writers and damage lose no intact trial and give no wrong bytes."""

import os
import random
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from programs import run, run_json
from stores import (
    FAULTS,
    LiveWriter,
    action,
    contents,
    copy,
    flip,
    only,
    records,
    trials,
    try_write,
    tuned,
    write,
)


@pytest.fixture
def in_memory(scratch_folder, monkeypatch):
    """For hundreds of small stores, which would mostly wait for the disk. No kill loses a cache."""
    if not os.access("/dev/shm", os.W_OK):
        yield
        return
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        monkeypatch.chdir(folder)
        yield


def a_search():
    """Every kind of write: a first record, better ones, other names, an edited source."""
    actions = []
    for wx in range(1, 19):
        actions += tuned(wx, 1000 - wx, name=f"op{wx // 7}", version=1 + wx // 10)
    return actions


def check_survivors(store, actions, answers):
    """All that was acknowledged is there. Of the rest, only whole things may be."""
    run("clrecords", "verify", store)
    done = [one for one, answer in zip(actions, answers, strict=False) if answer == "ok"]
    found = {int(row["WX"]): row for row in trials(store)}
    assert {one["params"]["WX"] for one in done if one["put"] == "trial"} <= set(found)
    for wx, row in found.items():
        assert float(row["time_ms"]) == (1000 - wx) / 1e6
    listed = {record["name"]: record for record in records(store)}
    for one in done:
        if one["put"] == "record":
            assert listed[one["name"]]["time_ns"] <= one["time_ns"]
    for record in listed.values():
        wx = record["params"]["WX"]
        assert Path(record["binary"]).read_text() == f"code {1 + wx // 10} {wx}\n"


def test_sigkill_at_200_seeded_points(in_memory):
    actions = a_search()
    for point in random.Random(1).sample(range(1, 341), 200):
        Path("store").mkdir()  # a writer that is killed before it makes this leaves no store
        code, answers = try_write("store", actions, STORE_KILL_AT=point)
        assert code == -signal.SIGKILL, point
        check_survivors("store", actions, answers)
        if point % 10 == 0:  # what is left can be pruned, and written to again
            run("clrecords", "prune", "store")
            assert not list(Path("store").rglob("*.tmp"))
            check_survivors("store", actions, answers)
            check_survivors(write("store", actions), actions, ["ok"] * len(actions))
        shutil.rmtree("store")


@pytest.mark.parametrize("calls", [1, 7, 10**6])
def test_a_full_disk(calls, in_memory):
    actions = a_search()
    failures = 0
    for point in random.Random(calls).sample(range(1, 300), 25):
        Path("store").mkdir()
        code, answers = try_write("store", actions, STORE_FULL_AT=point, STORE_FULL_FOR=calls)
        assert code == 0 and len(answers) == len(actions)
        refused = [answer for answer in answers if answer != "ok"]
        assert all("No space left on device" in answer for answer in refused)
        assert calls > 7 or answers[-2:] == ["ok", "ok"]
        assert not list(Path("store").rglob("*.tmp"))
        check_survivors("store", actions, answers)
        failures += len(refused)
        shutil.rmtree("store")
    assert failures >= 10


def test_two_writers_beside_a_reader():
    with LiveWriter("store") as odd, LiveWriter("store") as even:
        odd.do(tuned(0, 1000))
        for wx in range(1, 41):
            (odd if wx % 2 else even).send(tuned(wx, 1000 - wx, if_faster=True))
        for _ in range(10):
            run("clrecords", "verify", "store")
    run("clrecords", "verify", "store")
    assert sorted(int(row["WX"]) for row in trials("store")) == list(range(41))
    assert Path(records("store")[0]["binary"]).read_text() == "code 1 40\n"


def test_a_killed_merge_is_finished_by_the_next(in_memory):
    write("a", tuned(1, 500) + tuned(2, 400, name="other"))
    write("b", tuned(3, 300) + tuned(4, 900, name="other", version=2))
    run("clrecords", "merge", copy("a", "whole"), "b")
    for point in range(1, 200):
        faults = {**FAULTS, "STORE_KILL_AT": point}
        if run("clrecords", "merge", copy("a", "out"), "b", env=faults, code=None).returncode == 0:
            break
        run("clrecords", "verify", "out")
        run("clrecords", "merge", "out", "b")
        left = {name: data for name, data in contents("out").items() if not name.endswith(".tmp")}
        assert left == contents("whole")
    assert 20 < point < 199


KINDS = [
    "records/*/*/*.json",
    "operations/*.json",
    "binaries/*/*.clbin",
    "binaries/*/*.json",
    "blobs/*.bin",
    "trials/*/*.jsonl",
]


@pytest.mark.parametrize("harm", ["flip", "cut", "remove"])
@pytest.mark.parametrize("pattern", KINDS)
def test_damage_is_found_and_a_copy_mends_it(pattern, harm):
    write("store", [action("trial", 1, 999), action("trial", 2, 998), *tuned(3, 997)])
    copy("store", "backup")
    path = only("store", pattern)
    middle = path.stat().st_size // 2
    if harm == "flip":
        flip(path, middle)
    elif harm == "cut":
        path.write_bytes(path.read_bytes()[:middle])
    else:
        path.unlink()

    # Nothing names a journal or a record, and a short journal is a torn one.
    journal = pattern.startswith("trials")
    unseen = harm != "flip" if journal else harm == "remove" and pattern.startswith("records")
    problems = run_json("clrecords", "verify", "store", code=0 if unseen else 1)["problems"]
    assert {one["path"] for one in problems} == (set() if unseen else {str(path)[len("store/") :]})
    assert all(one["mend"] for one in problems)
    kept = {"flip": "13", "cut": "1", "remove": ""}[harm] if journal else "123"
    rows = trials("store", damaged=journal and not unseen)
    assert "".join(row["WX"] for row in rows) == kept
    for reader in (["list", "store"], ["show", "store", "fill"], ["prune", "store", "--dry-run"]):
        assert run("clrecords", *reader, code=None).returncode in (0, 1, 3)

    run("clrecords", "merge", "store", "backup")
    assert contents("store") == contents("backup")


@pytest.mark.parametrize("pattern", [kind for kind in KINDS if "json" in kind])
def test_a_newer_format_is_refused_by_name_and_left_untouched(pattern):
    actions = tuned(1, 999)
    copy(write("store", actions), "older")
    path = only("store", pattern)
    text = path.read_text().replace('"format": 1', '"format": 4', 1)
    path.write_text(text.replace('{"format":1', '{"format":2'))
    before = contents("store")
    for command in (
        ["verify", "store"],
        ["prune", "store", "--damaged"],
        ["merge", "store", "older"],
        ["merge", "older", "store"],
    ):
        message = run("clrecords", *command, code=2).stderr
        assert path.name in message and "newer" in message
    assert contents("store") == before
    try_write("store", actions)
    assert path.read_bytes() == before[str(path.relative_to("store"))]
