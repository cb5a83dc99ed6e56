"""How a search stops and resumes, which trials it keeps, and what it leaves in the store."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from programs import ROOT, run
from stores import records, trials
from tuning import (
    arguments,
    binaries,
    counts,
    hanging_tuner,
    is_alive,
    log,
    logged,
    outcomes,
    shim,
    shimmed,
    tune,
    wait_until,
    winner,
    write_spec,
)


def test_after_sigkill_no_worker_is_left_and_the_same_command_resumes():
    spec = write_spec([4, 3, 2, 1, 0], "if (V == 3) value++;")
    with hanging_tuner(spec, plan="1:hang_build") as tuner:
        workers = {pid for pid, _, _ in log()}
        host = int(Path(f"/proc/{log()[-1][0]}/stat").read_text().split()[3])
        assert "pocl" in Path(f"/proc/{log()[-1][0]}/maps").read_text()
        for pid in (tuner.pid, host):
            assert pid not in workers and "pocl" not in Path(f"/proc/{pid}/maps").read_text()
    wait_until(lambda: not any(map(is_alive, [host, *workers])))
    assert outcomes() == {4: "ok", 3: "wrong_result", 2: "ok"}

    summary = tune(spec)
    assert (summary["resumed"], summary["builds"], logged("build")) == (3, 2, [0, 1])
    assert (winner(summary), counts(summary)) == (0, {"ok": 4, "wrong_result": 1})
    assert binaries() == [Path(summary["best"]["binary"]).resolve()]


def test_ctrl_c_stores_the_best_so_far():
    spec = write_spec([3, 2, 1, 0], own_builds=True)
    with hanging_tuner(spec, plan="1:hang_launch") as tuner:
        os.killpg(tuner.pid, signal.SIGINT)
        summary = json.loads(tuner.communicate(timeout=300)[0])
    assert (tuner.returncode, summary["stopped"], winner(summary)) == (0, "interrupted", 2)
    assert not any(is_alive(pid) for pid, _, _ in log())
    assert outcomes() == {3: "ok", 2: "ok"}
    assert [record["params"] for record in records("store")] == [{"V": 2}]


def test_the_time_limit_ends_a_search_that_would_hang_and_progress_is_plain():
    tune(write_spec([1], own_builds=True), store="rehearsal")  # fills the driver's cache
    spec = write_spec([1, 0], own_builds=True)
    options = ["--jobs", 1, "--time-limit", 8, "--timeout", 600, "--json"]
    done = shimmed("cltuner", "tune", spec, *options, plan="0:hang_build")
    summary = json.loads(done.stdout)
    assert (summary["stopped"], winner(summary), counts(summary)) == ("time_limit", 1, {"ok": 1})
    line = r"twice: [01] of 2 tried, 0 failed(, best 2.00 ms)?, \d+ s left\n"
    assert re.fullmatch(f"({line})+", done.stderr)


def test_the_budget_includes_resumed_trials_and_excludes_rejected_ones():
    spec = write_spec(range(12), local=["8 if V % 2 else 7"])
    for budget, resumed in ((2, 0), (5, 2), (4, 5)):
        summary = tune(spec, "--strategy", "exhaustive", "--budget", budget)
        assert counts(summary)["ok"] == max(budget, resumed)
        assert summary["tried"] == max(budget - resumed, 0)
        assert summary["resumed"] >= resumed and counts(summary)["rejected"] > 0


def test_a_seed_fixes_a_random_search_and_shards_cover_the_space_once():
    spec = write_spec(range(40))
    picked = []
    for store, seed in (("a", 1), ("b", 1), ("c", 2)):
        summary = tune(spec, "--strategy", "random", "--budget", 6, "--seed", seed, store=store)
        assert summary["builds"] == 1
        picked.append(set(outcomes(store)))
    assert picked[0] == picked[1] != picked[2] and len(picked[0]) == 6
    for shard in ("0/2", "1/2"):
        assert 0 < tune(spec, "--shard", shard)["tried"] < 40
    assert sorted(int(row["V"]) for row in trials("store")) == list(range(40))


def test_a_variant_that_a_lower_limit_rejected_is_tried_without_it():
    spec = write_spec([0, 1], local=["16 >> V"])
    assert counts(tune(spec, "--max-work-group-size", 8)) == {"ok": 1, "rejected": 1}
    assert counts(tune(spec)) == {"ok": 2}


def test_a_stored_binary_runs_alone_and_compiles_nothing():
    # PoCL's binary has each size that its cache has for this code, so no other test may have it.
    best = tune(write_spec([0, 1], "(void)&dst;", own_builds=True, folder="spec"))["best"]
    shutil.rmtree("spec")
    Path("store").rename("moved away")
    (binary,) = binaries("moved away")
    assert binary.name == Path(best["binary"]).name

    def load(local):
        words = [sys.executable, ROOT / "tests/e2e/plain_load.py", binary, "64", str(local)]
        env = {**os.environ, **shim(), "POCL_CACHE_DIR": str(Path(f"fresh{local}").resolve())}
        output = subprocess.check_output(words, env=env, text=True)
        assert output.split() == [str(2 * i) for i in range(64)]
        return logged("link")

    assert load(*best["local"]) == []
    assert load(4) != [], "an untuned size does compile, so the log would have shown it"


def test_keep_all_lets_a_later_shape_build_nothing_and_keep_best_leaves_it_alone():
    spec = write_spec([2, 1, 0], own_builds=True)
    assert tune(spec, "--keep", "all")["builds"] == len(binaries()) == 3
    later = tune(spec, "--shape", "n=128")
    assert (later["builds"], logged("build"), counts(later)) == (0, [], {"ok": 3})
    assert len(binaries()) == 3 and len(records("store")) == 2


def test_several_shapes_share_builds_and_each_has_its_own_winner():
    spec = write_spec([0, 1], "if (V == 0 && n > 64) value++;")
    summary = tune(spec, "--shape", "n=64", "--shape", "n=128", "--shape", "n=64")
    assert [winner(shape) for shape in summary["shapes"]] == [0, 1]
    assert (winner(summary), logged("build"), len(binaries())) == (0, [0, 1], 2)


@pytest.mark.parametrize(
    ("changes", "kept"),
    [
        ({"folder": "moved"}, 2),
        ({"variants": [3, 2, 1, 0]}, 2),
        ({"constraints": ["V > 0"]}, 1),
        ({"body": "value += 0;"}, 0),
        ({"options": ["-cl-mad-enable"]}, 0),
        ({"defines": {"UNUSED": 1}}, 0),
        ({"args": arguments(src={"size": "n + 1"})}, 0),
        ({"tolerance": {"rtol": 0.01}}, 0),
        ({"local": [4]}, 0),
    ],
    ids=lambda value: "".join(value) if isinstance(value, dict) else "",
)
def test_which_edits_keep_the_trials(changes, kept, first_store):
    shutil.copytree(first_store, "store")
    summary = tune(write_spec(**{"variants": [0, 1], **changes}), plan="0:time_us=5000")
    assert summary["resumed"] == kept
    if not kept:
        assert (winner(summary), summary["best"]["time_ns"]) == (1, 2_000_000)
    assert [record["params"] for record in records("store")] == [summary["best"]["params"]]


@pytest.fixture
def first_store(tmp_path_factory):
    store = tmp_path_factory.getbasetemp() / "first-store"
    if not store.exists():
        assert winner(tune(write_spec([0, 1], folder="first"), store=store)) == 0
    return store


def test_a_challenger_and_the_record_are_both_timed_again():
    assert winner(tune(write_spec([5], own_builds=True))) == 5
    # Everything has become faster: the newcomer beats the old figure, but not the old variant.
    kept = tune(write_spec([5, 3], own_builds=True), plan="5:time_us=3000 3:time_us=3200")
    assert (winner(kept), kept["best"]["time_ns"], logged("build")) == (5, 3_000_000, [3])
    # The winner's audit follows the challenger's last launch.
    order = [v for _, event, v in log() if event == "launch"]
    end = len(order) - order[::-1].index(3)
    assert sorted(order[end - 20 : end]).index(5) in (10, 11)

    beaten = tune(write_spec([5, 3, 1], own_builds=True), plan="5:time_us=3000")
    assert (winner(beaten), logged("build")) == (1, [1])
    assert binaries() == [Path(beaten["best"]["binary"]).resolve()]
    run("clrecords", "verify", "store")


def test_finalists_that_tie_are_said_to():
    done = shimmed("cltuner", "tune", write_spec([0, 1, 2]), plan="1:time_us=1001")
    assert "with 1 more of the 2 finalists, within the noise" in done.stdout


def test_a_new_driver_costs_one_build_and_another_try_of_the_failures():
    spec = write_spec([0, 1, 2, 3], own_builds=True)
    tune(spec, plan="3:crash_launch")
    summary = tune(spec, driver="99.0")
    assert (summary["resumed"], counts(summary), logged("build")) == (3, {"ok": 4}, [0, 3])


def test_search_local_varies_the_work_group_without_a_second_build():
    summary = tune(write_spec([0], shape={"n": 4}, local=None), "--search-local")
    assert counts(summary)["ok"] >= 3 and summary["builds"] == 1


def test_cold_times_and_warm_times_are_kept_apart():
    spec = write_spec([0, 1])
    assert winner(tune(spec, plan="1:time_us=1050")) == 0 and not logged("sweep")
    # A device with little memory gets a small sweep.
    cold = tune(spec, "--cold-cache", plan="0:time_us=2100", memory=2**28)
    assert (cold["resumed"], winner(cold)) == (0, 1)
    # The audit times nothing, so its launches follow the last sweep.
    events = [event for _, event, _ in log()]
    timed = events[: len(events) - events[::-1].index("sweep")]
    assert timed.count("sweep") >= max(timed.count("launch") - 4, 15)
    warm = tune(spec, plan="1:time_us=1050")
    assert (warm["resumed"], winner(warm), warm["best"]["time_ns"]) == (2, 0, 1_000_000)
