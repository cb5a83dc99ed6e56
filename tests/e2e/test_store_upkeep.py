"""clrecords merge and prune."""

import itertools
import subprocess
from pathlib import Path

import pytest
from programs import command, run, run_json
from stores import LiveWriter, action, contents, copy, flip, only, records, trials, tuned, write


def test_merging_in_any_order_and_grouping_gives_the_same_bytes():
    # Version 1 is tuned, left for version 2, and taken up again: its best time must come back.
    write("a", [*tuned(1, 100, first_tuned_ns=30), action("binary", 9, notes={"x": 1})])
    write("b", tuned(2, 50, version=2, first_tuned_ns=10) + tuned(2, 70, device="Beta"))
    write("c", [*tuned(4, 200, first_tuned_ns=20), action("binary", 9, notes={"learned": True})])
    with only("c", "trials/*/*.jsonl").open("a") as journal:
        journal.write('{"format":1,"na')
    run("clrecords", "merge", "all", "a", "b", "c")
    expected = contents("all")
    for first, second, third in itertools.permutations("abc"):
        run("clrecords", "merge", copy(first, "out"), second, third, second)
        assert contents("out") == expected
        run("clrecords", "merge", copy(second, "pair"), third)
        run("clrecords", "merge", copy(first, "out"), "pair", "out")
        assert contents("out") == expected
    assert not any(run_json("clrecords", "merge", "all", "c", "b", "a").values())
    assert contents("all") == expected
    assert run_json("clrecords", "verify", "all")["binaries"] == 5
    assert len(trials("all")) == 4
    best = run_json("clrecords", "show", "all", "fill", "--model", "alpha")
    assert (best["params"], best["first_tuned_ns"]) == ({"WX": 1}, 10)


@pytest.mark.parametrize(
    ("older", "newer", "winner"),
    [
        ((1, 200, 1), (2, 100, 1), 2),
        ((1, 100, 1), (2, 200, 1), 1),
        ((16, 100, 1), (8, 100, 1), 8),  # a tie
        ((1, 100, 1), (2, 0, 1), 1),  # built, never timed
        ((1, 100, 1), (2, 900, 2), 2),  # the source was edited, so the old time is stale
    ],
)
def test_which_record_wins(older, newer, winner):
    write("a", [action("record", *older)])
    write("b", [action("record", *newer)])
    for order in ("ab", "ba"):
        run("clrecords", "merge", order, *order)
        assert [record["params"]["WX"] for record in records(order)] == [winner]


def test_a_journal_that_grew_is_merged_again():
    with LiveWriter("shard") as tuner:
        tuner.do(tuned(1, 300))
        run("clrecords", "merge", "out", "shard")
        tuner.do(tuned(2, 200))
        run("clrecords", "merge", "shard", "out")  # must not replace the file that is open
        tuner.do(tuned(4, 100))
    assert run_json("clrecords", "merge", copy("out", "later"), "shard")["trials_added"] == 2
    run("clrecords", "merge", "later", "out")
    assert [row["WX"] for row in trials("later")] == ["1", "2", "4"]


def test_merge_leaves_damage_behind_and_makes_nothing_for_a_missing_input():
    write("a", tuned(1, 100) + tuned(2, 100, name="other"))
    flip(only("a", "records/other-*/*/*.json"), 40)
    assert "damaged" in run("clrecords", "merge", "out", "a", code=1).stderr
    assert run_json("clrecords", "verify", "out")["trials"] == 2
    assert [record["name"] for record in records("out")] == ["fill"]
    run("clrecords", "merge", "never", "a", "missing", code=3)
    assert not Path("never").exists()


def cluttered():
    learned = action("binary", 16, notes={"learned": True})
    write("store", [*tuned(1, 100), *tuned(2, 900, version=2), action("binary", 8), learned])
    write("store", [action("trial", 4, 500, version=3)])  # a search that was cut short
    Path("store/records/notes.txt").write_text("not ours")
    Path("store/operations/1f-2e3d4c5b6a79-7ffe.tmp").write_text("half")


def test_prune_keeps_all_that_a_record_needs():
    cluttered()
    before, best = contents("store"), records("store")
    planned = run_json("clrecords", "prune", "store", "--dry-run")
    assert contents("store") == before
    assert run_json("clrecords", "prune", "store")["removed"] == planned["removed"]
    gone = set(before) - set(contents("store"))
    assert gone == {one["path"] for one in planned["removed"]}
    assert sorted(Path(p).suffix for p in gone) == [".bin", ".clbin", ".json", ".json", ".tmp"]
    assert run_json("clrecords", "verify", "store")["binaries"] == 2
    assert len(trials("store")) == 3

    run("clrecords", "prune", "store", "--learned", "--trials", "stale")
    assert [row["WX"] for row in trials("store")] == ["2", "4"]
    run("clrecords", "prune", "store", "--trials", "all")
    verdict = run_json("clrecords", "verify", "store")
    assert (verdict["binaries"], verdict["trials"]) == (1, 0)
    assert records("store") == best and Path("store/records/notes.txt").exists()


def test_prune_gives_up_damage_only_when_asked():
    write("store", tuned(1, 300) + tuned(2, 200))
    flip(only("store", "records/*/*/*.json"), 40)
    flip(only("store", "trials/*/*.jsonl"), 40)
    before = contents("store")
    assert "nothing was removed" in run("clrecords", "prune", "store", code=1).stderr
    assert contents("store") == before
    run("clrecords", "prune", "store", "--damaged")
    assert run_json("clrecords", "verify", "store")["trials"] == 1


def test_prune_spares_what_a_running_tuner_has_not_listed_yet():
    with LiveWriter("store") as tuner:
        tuner.do([action("binary", 1)])
        assert "--wait" in run("clrecords", "prune", "store", code=1).stderr
        waiting = subprocess.Popen(command("clrecords", "prune", "store", "--wait"))
        tuner.do([action("binary", 2), action("record", 1, 100)])
        assert len(list(Path("store").rglob("*.clbin"))) == 2
    assert waiting.wait(timeout=300) == 0
    assert only("store", "binaries/*/*.clbin").read_text() == "code 1 1\n"


def test_a_link_leads_no_command_outside():
    write("store", tuned(1, 100))
    Path("store/binaries").rename("outside")
    Path("store/binaries").symlink_to("../outside")
    before = contents("outside")
    write("other", tuned(2, 50))
    for arguments in (["verify"], ["prune", "--damaged"]):
        run("clrecords", *arguments, "store", code=1)
    run("clrecords", "merge", "store", "other", code=1)
    assert contents("outside") == before
    assert records("store")[0]["params"] == {"WX": 1}
