"""Bad readings, a missing timer, heat and noise do not choose the winner."""

import json
from pathlib import Path

import pytest
from programs import QUICK_ICD
from stores import trials
from tuning import (
    logged,
    shimmed,
    tune,
    winner,
    write_spec,
)


def times_ms():
    return {int(row["V"]): float(row["time_ms"]) for row in trials("store", with_retimed=True)}


@pytest.mark.parametrize("bad_ns", [0, -1000, 3600 * 10**9, 9 * 10**6])
def test_one_bad_reading_of_the_fastest_variant_is_not_believed(bad_ns):
    summary = tune(write_spec([1, 0]), plan=f"0:bad_from=2 0:bad_count=1 0:bad_ns={bad_ns}")
    assert (winner(summary), summary["best"]["time_ns"], summary["host_clock"]) == (0, 10**6, False)


@pytest.mark.parametrize(("bad_ns", "bad_from"), [(0, 1), (1000, 1), (1000, 3)])
def test_a_timer_that_flatters_a_slow_variant_is_replaced_by_the_host(bad_ns, bad_from):
    plan = f"1:launch_ms=30 1:bad_from={bad_from} 1:bad_count=100000 1:bad_ns={bad_ns}"
    summary = tune(write_spec([1, 0]), plan=f"{plan} 1:time_us=30000")
    assert (winner(summary), summary["host_clock"]) == (0, True)
    assert times_ms()[1] >= 30


def test_a_driver_that_refuses_a_queue_with_profiling():
    plan = "-1:no_profiling 0:launch_ms=30"
    summary = tune(write_spec([0, 1]), plan=plan)
    assert (winner(summary), summary["host_clock"]) == (1, True)


def test_a_resumed_run_on_a_hot_device_keeps_the_scale():
    tune(write_spec([1]))
    hot = "0:heat=4 1:heat=4 2:heat=4"
    summary = tune(write_spec([1, 0, 2]), plan=hot)
    assert (winner(summary), times_ms()) == (0, {0: 1, 1: 2, 2: 3})
    journals = Path("store/trials").rglob("*.jsonl")
    lines = [json.loads(line) for path in journals for line in path.read_text().splitlines()]
    measured = {line["params"]["V"]: line.get("measured_ns") for line in lines}
    assert measured == {0: 4 * 10**6, 1: None, 2: 12 * 10**6}
    tune(write_spec([1, 0, 2]), plan=hot)
    assert logged("launch") == []


def test_a_device_that_gets_hot_during_the_search():
    summary = tune(write_spec([1, 0, 9], own_builds=True), "--jobs", 1, plan="0:heat=4")
    assert (winner(summary), times_ms()[0], summary["tried"]) == (0, 1, 3)


def test_a_noisy_winner_says_so():
    spec = write_spec([0])
    assert tune(spec, store="quiet")["best"]["noisy"] is False
    assert tune(spec, plan="0:jitter_us=1000")["best"]["noisy"] is True
    assert "vary too much" in shimmed("cltuner", "tune", spec, "--records", "store").stdout


def test_in_a_space_that_gets_covered_no_variant_falls_on_one_reading(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", QUICK_ICD)
    # Each launch holds the device long enough for the other worker to queue for it.
    slow = [1, 2, 3, 4]
    plan = " ".join(f"{variant}:launch_ms=200 {variant}:time_us=200000" for variant in slow)
    tune(write_spec([0, *slow], own_builds=True), "--jobs", 2, plan=plan, gpu=1)
    assert all(logged("launch").count(variant) >= 2 for variant in slow)


def test_on_a_gpu_a_siblings_time_that_agrees_is_the_second_reading(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", QUICK_ICD)
    times_ms = {0: 10, 1: 20, 2: 20, 3: 30, 4: 10}
    plan = " ".join(f"{v}:launch_ms={ms} {v}:time_us={ms}000" for v, ms in times_ms.items())
    tune(write_spec(times_ms), "--jobs", 1, plan=plan, gpu=1)
    launches = {int(row["V"]): int(row["launches"]) for row in trials("store")}
    assert [launches[variant] for variant in (1, 2, 3, 4)] == [2, 1, 2, 5]


def test_a_sibling_whose_first_launch_was_slow_vouches_for_no_other(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", QUICK_ICD)
    # While variant 3 runs, the worker hears what time a finalist needs.
    plan = ["0:time_us=10000 0:launch_ms=10 3:time_us=40000 3:launch_ms=40"]
    for variant, warm_ms, cold_ms in (1, 12, 15), (2, 9, 12):
        plan += [f"{variant}:time_us={warm_ms}000 {variant}:launch_ms={warm_ms + 3}"]
        plan += [f"{variant}:bad_from=1 {variant}:bad_count=1 {variant}:bad_ns={cold_ms}000000"]
    assert winner(tune(write_spec([0, 3, 1, 2]), "--jobs", 1, plan=" ".join(plan), gpu=1)) == 2


def test_a_tiny_kernel_that_is_behind_gets_samples_of_fewer_launches():
    tune(write_spec([0, 1, 2]), "--jobs", 1, plan="0:time_us=10 1:time_us=10 2:time_us=12")
    launches = {int(row["V"]): int(row["launches"]) for row in trials("store")}
    assert launches[2] <= 3 * 4 + 16 < 4 * 16 <= launches[1]
