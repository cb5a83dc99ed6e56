"""One search on several devices, several links, or in shards."""

import io
from pathlib import Path

import pytest
from links import (
    CLTUNER,
    assert_each_tried_once,
    outcomes,
    relay,
    relayed,
    script,
    tune,
    tune_words,
    write_spec,
)
from programs import OCLGRIND_ICD, QUICK_ICD, run, run_json
from relay import messages
from stores import contents, records, trials


def test_two_pocl_devices_share_one_search():
    via = script("listen", 'tee sent | "$@"')
    options = ["--device", "0,1", "--jobs", 2, "--via", via, "--worker-path", CLTUNER]
    summary, _ = tune(write_spec(range(4)), *options, env={"POCL_DEVICES": "pthread pthread"})
    assert summary["device_count"] == 2 and len(records("store")) == 1
    assert_each_tried_once(range(4))
    sent = [each[:2] for each in messages(io.BytesIO(Path("sent").read_bytes()))]
    device_of = {worker: head["device"] for worker, head in sent if head["type"] == "open"}
    assert {device_of[worker] for worker, head in sent if "race" in head} == {"0", "1"}
    assert [device_of[worker] for worker, head in sent if head["type"] == "interleave"] == ["0"]


@pytest.mark.oclgrind
def test_pocl_and_oclgrind_get_a_record_each_in_one_store():
    Path("vendors").mkdir()
    Path("vendors/pocl.icd").write_text(Path("/etc/OpenCL/vendors/pocl.icd").read_text())
    Path("vendors/oclgrind.icd").write_text(OCLGRIND_ICD)
    both = {"OCL_ICD_VENDORS": Path("vendors").resolve()}
    summary, _ = tune(write_spec(range(2)), "--device", "all", env=both)
    assert len({each["device"] for each in summary["devices"]}) == len(records("store")) == 2
    assert [each["variants"]["ok"] for each in summary["devices"]] == [2, 2]
    for device in (0, 1):
        ran = run_json("clrecords", "run", "store", "fill", "--device", device, env=both)
        assert ran["loaded_from"] == "binary" and ran["correct"]


def test_several_links_share_one_search(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", QUICK_ICD)
    links = [word for name in "abc" for word in relay(name)]
    summary, _ = tune(write_spec(range(12)), *links, "--worker-path", CLTUNER, "--jobs", 1)
    assert summary["device_count"] == summary["workers"] == 3
    assert_each_tried_once(range(12))
    results = [relayed(name, "result") for name in "abc"]
    assert all(results)
    assert [any("samples" in head for head in each) for each in results] == [True, False, False]


def test_merged_shards_are_all_resumed_and_their_winner_is_settled(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", QUICK_ICD)
    spec, shards = write_spec(range(9)), ["s0", "s1", "s2"]
    for index, shard in enumerate(shards):
        tune(spec, "--shard", f"{index}/3", store=shard)
        assert 0 < len(outcomes(shard)) < 9
    run("clrecords", "merge", "store", *shards)
    run("clrecords", "merge", "other", *reversed(shards), "s1")
    assert contents("store") == contents("other")
    summary, _ = tune(spec)
    assert (summary["resumed"], summary["tried"], summary["stopped"]) == (9, 0, "exhausted")
    assert_each_tried_once(range(9))
    assert len(records("store")) == 1
    assert run_json("clrecords", "run", "store", "fill", "--no-compile")["correct"]


def test_the_shards_winners_meet_in_a_final(monkeypatch):
    """Every trial of the searches is given the same time, so that all are finalists."""
    monkeypatch.setenv("OCL_ICD_VENDORS", QUICK_ICD)
    for value in (0, 1):
        link = relay(f"a{value}", {"time_ns": 10**6}, "result:1")
        tune(write_spec([value]), *link, "--worker-path", CLTUNER, store=f"s{value}")
    run("clrecords", "merge", "store", "s0", "s1")
    summary, _ = tune(write_spec([0, 1]))
    finalists = summary["shapes"][0]["finalists"]
    assert sorted(each["params"]["V"] for each in finalists) == [0, 1]
    assert summary["tried"] == 0 and len(trials("store")) == 2


def test_a_shard_that_found_nothing_can_be_merged(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", QUICK_ICD)
    words = [tune_words(write_spec([0]), "--shard", f"{i}/2", store=f"s{i}") for i in range(2)]
    assert [run(*each, code=None).returncode for each in words] == [0, 0]
    run("clrecords", "merge", "store", "s0", "s1")
    assert_each_tried_once([0])
