"""Bad readings, a missing timer, heat and noise do not choose the winner."""

import pytest
from stores import trials
from tuning import (
    shared_driver_cache,  # noqa: F401
    tune,
    winner,
    write_spec,
)


def times_ms():
    return {int(row["V"]): float(row["time_ms"]) for row in trials("store")}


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
