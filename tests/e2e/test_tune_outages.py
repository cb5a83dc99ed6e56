"""A driver that fails for a while costs no result, and no variant is blamed for it."""

import json
import shutil
from pathlib import Path

import pytest
from programs import BUILD, QUICK, command, run, run_json
from stores import records, trials
from tuning import (
    KERNEL,
    arguments,
    counts,
    outcomes,
    tune,
    winner,
    write_spec,
)

FOR_EVER = 10**9
OUT_OF_RESOURCES, BUILD_FAILURE = -5, -11
LAUNCH = "clEnqueueNDRangeKernel"
# Variant 0 is wrong, and variant 2 is far slower than variant 1.
BODY = "value += v == 0; for (volatile int k = 0; k < (v == 2) * 40000; k++) {}"
HEALTHY = {0: "wrong_result", 1: "ok", 2: "ok"}


def outage(call="", first=1, length=FOR_EVER, effect=OUT_OF_RESOURCES):
    """The environment for one run, whose counts start at 0."""
    shutil.rmtree("calls", ignore_errors=True)
    Path("calls").mkdir()
    return {
        "OPENCL_LAYERS": BUILD / "tests" / "liboutage_layer.so",
        "OUTAGE_COUNTS": Path("calls").resolve(),
        "OUTAGE_CALL": call,
        "OUTAGE_FROM": first,
        "OUTAGE_LENGTH": length,
        "OUTAGE_EFFECT": effect,
    }


def calls():
    return {path.name: path.stat().st_size for path in Path("calls").iterdir()}


def small_tuning(env=None, code=0, store="store"):
    options = ["--jobs", 1, "--check", "device", "--json", "--records", store]
    return run("cltuner", "tune", "twice.json", *options, env=env, code=code)


def assert_nothing_is_lost(*fault, first_code=None):
    """Tunes under the fault, and again without it. Returns the first run."""
    shutil.rmtree("store", ignore_errors=True)
    first = small_tuning(outage(*fault), code=first_code)
    # Markers are enqueued only when the host happens to be slow.
    assert fault[0] == "clEnqueueMarkerWithWaitList" or calls()[fault[0]] >= fault[1], fault
    assert first.returncode in (0, 1, 3), (fault, first.stderr)
    summary = json.loads(small_tuning().stdout)
    assert outcomes() == HEALTHY, (fault, first.stderr)
    assert all(HEALTHY[int(row["V"])] == row["status"] for row in trials("store")), fault
    assert (winner(summary), counts(summary)) == (1, {"ok": 2, "wrong_result": 1}), fault
    assert summary["best"]["binary"], fault
    assert {"poison", "relaunch"} <= set(summary["best"]["checks"]), fault
    return first


@pytest.mark.heavy
def test_every_kind_of_call_fails_for_a_while():
    write_spec(HEALTHY, BODY)
    small_tuning(outage(), store="healthy")
    assert outcomes("healthy") == HEALTHY
    made = calls()
    assert len(made) > 25
    for turn, (call, count) in enumerate(sorted(made.items())):
        # How often a variant is timed varies, so the later half of the calls may not come.
        places = [1 + count // 2 if count < 20 else 8, 1 + turn % min(count, 5)]
        for first, length in zip(places, [FOR_EVER, 1 + turn % 3], strict=True):
            assert_nothing_is_lost(call, first, length)


@pytest.mark.parametrize(
    "fault",
    [
        (LAUNCH, 8, 1, OUT_OF_RESOURCES),
        (LAUNCH, 8, 2, "crash"),
        ("clFinish", 12, 2, OUT_OF_RESOURCES),
        ("clBuildProgram", 2, 1, BUILD_FAILURE),
    ],
)
def test_a_short_outage_does_not_even_stop_the_run(fault):
    write_spec(HEALTHY, BODY)
    assert winner(json.loads(assert_nothing_is_lost(*fault, first_code=0).stdout)) == 1


@pytest.mark.parametrize(
    ("call", "effect", "words"),
    [
        ("clBuildProgram", BUILD_FAILURE, "cannot build even a trivial kernel"),
        (LAUNCH, "nothing", "executes nothing"),
        (LAUNCH, "crash", "died in the self-test"),
    ],
)
def test_a_failing_machine_is_named_and_not_the_reference(call, effect, words):
    args = arguments(expect=False, tag={"value": 0})
    write_spec([0, 1], own_builds=True, args=args, reference={"source": "plain.cl"})
    Path("plain.cl").write_text(KERNEL % "")
    said = small_tuning(outage(call, effect=effect), code=1).stderr
    assert "no variant is blamed" in said and words in said
    assert trials("store") == []


def test_one_dropped_launch_does_not_make_a_variant_wrong():
    spec = write_spec([0])
    run("cltuner", "tune", spec, "--records", "store", env=outage(LAUNCH, 1, 1, "nothing"))
    assert outcomes() == {0: "ok"}


@pytest.mark.heavy
@pytest.mark.parametrize("steps", [1, 2])
def test_a_launch_dropped_in_the_audit_is_made_again(steps):
    Path("two.cl").write_text("""
        kernel void copy(global int *dst, global const int *src)
        { dst[get_global_id(0)] = src[get_global_id(0)]; }""")
    routes = [["dst", "src"]] if steps == 1 else [["between", "src"], ["dst", "between"]]
    launch = {"kernel": "copy", "global": [8], "local": [8]}
    accesses = {"dst": "out", "src": "in", "between": "temp"}
    spec = {
        "source": "two.cl",
        "steps": [launch | {"args": route} for route in routes],
        "args": [
            {"name": name, "type": "int", "size": 8, "access": accesses[name]}
            for name in list(accesses)[: steps + 1]
        ],
        "reference": launch | {"args": ["dst", "src"]},
    }
    Path("two.json").write_text(json.dumps(spec))
    run("cltuner", "build", "two.json", "--records", "built", env=QUICK)

    def audit(*fault):
        shutil.rmtree("store", ignore_errors=True)
        shutil.copytree("built", "store")
        env = QUICK | outage(*fault, effect="nothing")
        return run_json("clrecords", "verify", "store", "--audit", env=env, code=None)["audits"][0]

    # Nothing is timed here, so every run makes the same launches.
    assert audit()["verdict"] == "passed"
    made = calls()[LAUNCH]
    assert made >= 10 * steps
    verdicts = [audit(LAUNCH, first, 1)["verdict"] for first in range(1, made + 1)]
    assert set(verdicts) <= {"passed", "not_audited"} and verdicts[-1] == "passed", verdicts


def test_a_cache_that_cannot_be_written_is_named():
    write_spec([0])
    Path("file").touch()
    env = outage("clBuildProgram") | {"TMPDIR": Path("file/below").resolve()}
    assert "file/below (TMPDIR), which cannot be written" in small_tuning(env, code=1).stderr
    said = small_tuning({"POCL_CACHE_DIR": Path("file/below").resolve()}, code=3).stderr
    assert "file/below (POCL_CACHE_DIR), which cannot be written" in said


def test_a_failure_in_the_finals_loses_no_trial():
    write_spec(HEALTHY, BODY)
    small_tuning(outage("clCreateContext", first=2), code=1)
    assert (outcomes(), records("store")) == (HEALTHY, [])
    summary = json.loads(small_tuning().stdout)
    assert (winner(summary), summary["tried"]) == (1, 0)


def test_a_healthy_device_does_the_work_of_a_failing_one():
    spec = write_spec(HEALTHY, BODY, own_builds=True)
    failing = " ".join(f"{key}={value}" for key, value in outage(LAUNCH).items())
    links = ["--via", f"env {failing}", "--via", "env", "--worker-path", *command("cltuner")]
    summary = run_json("cltuner", "tune", spec, "--records", "store", "--jobs", 1, *links)
    assert calls()[LAUNCH] and (winner(summary), outcomes()) == (1, HEALTHY)


@pytest.mark.heavy
def test_damaged_entries_in_the_drivers_cache_are_bypassed(monkeypatch):
    monkeypatch.setenv("POCL_CACHE_DIR", str(Path("cache").resolve()))
    spec = write_spec([0])
    tune(spec, store="earlier")
    entries = list(Path("cache").rglob("*.so"))
    for path in entries:
        path.write_bytes(b"cut short")
    assert entries and counts(tune(spec)) == {"ok": 1}


def test_running_a_record_on_a_failing_driver():
    run("cltuner", "build", write_spec([0]), "--records", "store")
    done = run("clrecords", "run", "store", "twice", env=outage(LAUNCH, effect="nothing"), code=1)
    assert "executes nothing" in done.stderr
    for call in ("clReleaseContext", "clReleaseCommandQueue", "clReleaseKernel"):
        report = run_json("clrecords", "run", "store", "twice", env=outage(call, effect="crash"))
        assert report["correct"] is True


@pytest.mark.heavy
def test_no_rate_is_given_for_a_device_that_executes_nothing():
    done = run("clprobe", "--bench", env=outage(LAUNCH, effect="nothing"), code=None)
    assert "executes nothing" in done.stderr + done.stdout
    assert json.loads(done.stdout)["bench"]["fp32_flops_per_s"] is None


def test_old_verdicts_stand_until_they_are_cleared():
    spec = write_spec([0, 1, 2], own_builds=True)
    faulty = tune(spec, plan="0:crash_launch 2:refuse_launch")
    assert counts(faulty) == counts(tune(spec)) == {"ok": 1, "crashed": 1, "launch_failed": 1}
    summary = tune(spec, "--retry-failed")
    assert (winner(summary), summary["tried"], counts(summary)) == (0, 2, {"ok": 3})
    assert counts(tune(spec)) == {"ok": 3}


def test_errors_are_tried_again_where_nothing_ever_worked():
    spec = write_spec([0, 1])
    tune(spec, plan="0:refuse_launch 1:refuse_launch", code=3)
    assert counts(tune(spec)) == {"ok": 2}
