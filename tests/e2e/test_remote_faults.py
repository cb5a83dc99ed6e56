"""Links that are slow, drop, stall or carry nonsense, in front of real workers."""

import subprocess
from pathlib import Path

import pytest
from links import (
    CLTUNER,
    assert_each_tried_once,
    outcomes,
    processes_here,
    relay,
    relayed,
    tune,
    tune_words,
    wait_until,
    write_spec,
)
from programs import HAS_OCLGRIND, QUICK_ICD, command, run

VALUES = range(3)
OPTIONS = ["--worker-path", CLTUNER, "--jobs", 1]


@pytest.fixture(autouse=True)
def quick_device_and_no_process_left(monkeypatch, scratch_folder):
    monkeypatch.setenv("OCL_ICD_VENDORS", QUICK_ICD)
    yield
    wait_until(lambda: not processes_here())


def test_a_slow_link_is_not_a_stalled_one_nor_a_slow_variant():
    link = relay("a", "trickle", "result:2")
    _, errors = tune(write_spec(VALUES), *OPTIONS, *link, "--link-timeout", 2, "--timeout", 2.5)
    assert "warning" not in errors
    assert_each_tried_once(VALUES)


@pytest.mark.parametrize(
    ("fault", "at", "said"),
    [
        ("drop", "filled:1", "the link dropped"),
        ("tear", "done:1", "the link dropped"),
        ("drop", "samples:1", "the link dropped"),
        ("stall", "result:2", "the link stalled"),
        ("noise", "result:2", "stray bytes"),
        ("garble", "result:2", "garbled"),
        ("huge", "result:2", "impossible size"),
        ("twice", "result:2", "makes no sense"),
        ({"time_ns": -5}, "result:2", "makes no sense"),
        ({"time_ns": 2**63 - 1}, "result:2", "makes no sense"),
        ({"outcome": "splendid"}, "result:2", "makes no sense"),
        ({"type": "done"}, "result:2", "had not done"),
        ({"type": "gossip"}, "result:2", "unknown type"),
        ({"case": 2**40}, "filled:1", "nobody asked for"),
    ],
    ids=str,
)
def test_a_link_that_fails_once_is_opened_again_and_no_variant_is_blamed(fault, at, said):
    link = relay("a", fault, at)
    patience = ["--link-timeout", 2] if fault == "stall" else []
    summary, errors = tune(write_spec(VALUES), *OPTIONS, *link, *patience)
    assert said in errors and "connecting again" in errors
    assert Path(summary["best"]["binary"]).exists()
    assert_each_tried_once(VALUES)


@pytest.mark.parametrize("fault", ["vanish", "stall"])
def test_another_link_takes_over_the_trial_and_the_finals(fault):
    links = relay("a", fault, "result:1", 1 if fault == "vanish" else 99) + relay("b")
    summary, errors = tune(write_spec(VALUES), *OPTIONS, *links, "--link-timeout", 2)
    assert "warning" in errors and summary["device_count"] == 2
    assert relayed("a", "built") + relayed("a", "filled") and not relayed("a", "result")
    assert_each_tried_once(VALUES)


def test_a_binary_that_is_lost_with_its_link_is_fetched_again():
    link = relay("a", "tear", "done:1", 2)
    words = ["cltuner", "build", write_spec(VALUES), "--params", "V=0", "--records", "store"]
    done = run(*words, *OPTIONS, *link)
    assert done.stderr.count("connecting again") == 2 and "from source" not in done.stderr
    assert list(Path("store").rglob("*.clbin"))


def test_losing_the_last_link_fails_and_the_same_command_resumes():
    spec = write_spec(VALUES)
    _, errors = tune(spec, *OPTIONS, *relay("a", "vanish", "result:3"), "--link-timeout", 2, code=1)
    assert "no worker is left" in errors and "No route to host" in errors
    assert [status for _, status in outcomes()] == ["ok", "ok"]
    summary, _ = tune(spec, *OPTIONS, *relay("b"))
    assert summary["resumed"] == 2
    assert_each_tried_once(VALUES)


@pytest.mark.parametrize(
    ("fault", "at", "said"),
    [
        ({"cores": 2**60}, "hello:1", "make no sense"),
        ({"type": "alive"}, "hello:1", "hello"),
        ({"reply": {"result": "plenty"}}, "probed:1", "makes no sense"),
        ({"reply": {"result": [{"identity": 3}]}}, "probed:1", "does not say"),
        ({"reply": 3}, "probed:1", "without an answer"),
    ],
    ids=str,
)
def test_nonsense_at_the_start_is_an_error(fault, at, said):
    _, errors = tune(write_spec(VALUES), *OPTIONS, *relay("a", fault, at), code=1)
    assert said in errors and "relay.py" in errors


def test_an_endless_message_does_not_damage_the_journal():
    absurd = {"outcome": "build_failed", "message": "\x1b[2J\n" * 9000, "launches": -1}
    tune(write_spec(VALUES), *OPTIONS, *relay("a", absurd, "result:3"))
    assert sorted(status for _, status in outcomes()) == ["build_failed", "ok", "ok"]


def test_a_hung_variant_is_killed_at_the_far_end():
    tune(write_spec([0, 99, 1]), *OPTIONS, *relay("a"), "--timeout", 2 if HAS_OCLGRIND else 20)
    assert outcomes() == [(0, "ok"), (1, "ok"), (99, "timed_out")]
    assert [death["timed_out"] for death in relayed("a", "died")] == [True]
    assert Path("a.connections").read_text() == "x"


def test_a_hung_variant_ends_when_the_coordinator_is_killed():
    words = tune_words(write_spec([99]), *OPTIONS, *relay("a"), "--timeout", 600)
    with subprocess.Popen(command(*words)) as tuner:
        try:
            wait_until(lambda: Path("a.log").exists() and relayed("a", "built"))
            assert len(processes_here()) >= 3
        finally:
            tuner.kill()
