"""What shortens a short search on a GPU: the workers' start, and the judge's part in the finals."""

import pytest
from programs import run
from tuning import (
    hanging_tuner,
    log,
    logged,
    shim,
    wait_until,
    write_spec,
)


@pytest.mark.parametrize(("setting", "queues"), [({}, 1), ({"CUDA_DEVICE_MAX_CONNECTIONS": 4}, 4)])
def test_workers_ask_for_one_hardware_queue_unless_the_user_chose(setting, queues, monkeypatch):
    monkeypatch.delenv("CUDA_DEVICE_MAX_CONNECTIONS", raising=False)
    run("cltuner", "tune", write_spec([0]), env=shim() | setting)
    assert set(logged("queues")) == {queues}


def test_on_a_gpu_the_judge_has_its_buffers_before_the_search_ends():
    with hanging_tuner(write_spec([0], own_builds=True), plan="0:hang_build", gpu=1):
        (stuck,) = {pid for pid, event, _ in log() if event == "hang"}
        wait_until(lambda: any(event == "buffer" and pid != stuck for pid, event, _ in log()))


def test_the_first_worker_tries_variants_while_the_others_are_still_opening_the_driver():
    # One context is the probe's. If the finals worker took the other, nothing would be tried.
    spec, plan = write_spec([0, 1, 2, 3, 4, 5]), "-1:contexts=2 5:hang_launch"
    with hanging_tuner(spec, plan=plan, jobs=6, gpu=1):
        assert set(logged("launch")) == {0, 1, 2, 3, 4, 5}
