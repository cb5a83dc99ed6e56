"""Bad variants, bad references and bad input: each is named, and nothing else is blamed."""

import json
import re
from pathlib import Path

import pytest
from programs import OCLGRIND_ICD, command, run
from stores import FAULTS, records, trials
from tuning import (
    KERNEL,
    arguments,
    counts,
    log,
    logged,
    outcomes,
    refusal,
    shimmed,
    tune,
    verdicts,
    winner,
    write_spec,
)

# The outcome, part of its message, the kernel's mistake, and the driver's fault. The later a
# variant comes, the slower it is, so any bad one that slipped through would win.
BAD = [
    ("build_failed", "nonsense", "nonsense;", ""),
    ("crashed", "died in the build", "", "crash_build"),
    ("wrong_result", "dst[5] was not written", "if (i == 5) return;", ""),
    ("timed_out", "the build took more than", "", "hang_build"),
    ("wrong_result", "dst[6] is nan, expected 14", "if (i == 6) value = NAN;", ""),
    ("crashed", "launch", "if (i == 0) ((volatile global float *)dst)[n << 16] = 1;", ""),
    ("wrong_result", "out of bounds: dst[-1]", "if (i == 0) dst[-1] = 1;", ""),
    ("timed_out", "the launch took more than", "while (*(volatile global float *)src) {}", ""),
    ("wrong_result", "out of bounds: dst[64]", "if (i == 0) dst[n] = 1;", ""),
    ("launch_failed", "CL_INVALID_COMMAND_QUEUE", "", "poison"),
    (
        "wrong_result",
        "an input was changed: src[7] is 0.0, but was 8.0",
        "if (i == 7) src[i] = 0;",
        "",
    ),
    ("wrong_result", "dst[9] is 21.0, expected 20.0", "if (i == 9) value++;", ""),
    ("launch_failed", "CL_OUT_OF_RESOURCES", "", "refuse_launch"),
    ("rejected", "work-group", "", ""),
]
# The journal's cause for each of those.
CAUSES = [
    "compile_error",
    "crash",
    "wrong_values",
    "time_limit",
    "wrong_values",
    "crash",
    "out_of_bounds",
    "time_limit",
    "out_of_bounds",
    "run_error",
    "wrong_values",
    "wrong_values",
    "launch_refused",
    "device_limit",
]


def test_every_kind_of_bad_variant_in_one_space():
    good = [20, 21, 22]
    order = [0, 1, 2, 20, 4, 5, 6, 3, 7, 8, 9, 21, 10, 22, 11, 12, 13]
    body = "".join(f"\n#if V == {v}\n{bad[2]}\n#endif\n" for v, bad in enumerate(BAD))
    plan = " ".join(f"{v}:{bad[3]}" for v, bad in enumerate(BAD) if bad[3])
    size = "1 << 20 if V == 13 else"
    spec = write_spec(
        order, body, own_builds=True, **{"global": [f"{size} n"], "local": [f"{size} 8"]}
    )
    # With the driver's cache filled, even a busy machine builds well within the time-out.
    tune(spec, "--timeout", 600, store="rehearsal", plan="7:refuse_launch")
    options = ["--timeout", 10, "--jobs", 2]
    summary = tune(spec, *options, plan=plan)

    found = verdicts()
    for v, (outcome, words, _, _) in enumerate(BAD):
        assert found[v][0] == outcome and words.lower() in found[v][1].lower(), (v, found[v])
    assert [found[v][0] for v in good] == ["ok"] * 3
    journals = Path("store/trials").rglob("*.jsonl")
    lines = [json.loads(line) for path in journals for line in path.read_text().splitlines()]
    causes = {line["params"]["V"]: line.get("cause") for line in lines}
    assert causes == dict(enumerate(CAUSES)) | dict.fromkeys(good)
    assert len(trials("store")) == sum(counts(summary).values()) == len(order)
    assert (winner(summary), summary["best"]["time_ns"]) == (20, 21_000_000)
    # Crashes and errors that cost a worker must happen twice. No other variant is built again.
    assert logged("build") == sorted([*set(order) - {13}, 1, 5, 9])
    assert summary["builds"] == len(order) - 1

    again = tune(spec, *options)
    assert (again["builds"], again["resumed"], log_of_work()) == (0, len(order), [])
    assert (again["variants"], again["best"]) == (summary["variants"], summary["best"])
    text = shimmed("cltuner", "tune", spec, "--records", "store", *options).stdout
    for words in ("V=20", "global 64, local 8", "21.0 ms +-", "over the median", "nonsense"):
        assert words in text


def log_of_work():
    return [entry for entry in log() if entry[1] in ("build", "launch") and entry[2] >= 0]


@pytest.mark.parametrize("device", [{}, {"gpu": 1}], ids=["cpu", "gpu"])
def test_the_next_variant_in_a_spoilt_worker_is_not_blamed(device):
    spec = write_spec(range(6), own_builds=True)
    summary = tune(spec, "--jobs", 1, plan="0:poison 2:poison_later 4:crash_launch", **device)
    assert outcomes() == {0: "launch_failed", 1: "ok", 2: "ok", 3: "ok", 4: "crashed", 5: "ok"}
    assert winner(summary) == 1


def test_a_time_out_is_tried_again_only_under_a_larger_limit():
    tune(write_spec([1], own_builds=True))
    spec = write_spec([0, 1], own_builds=True)
    assert counts(tune(spec, "--timeout", 1, plan="0:hang_build")) == {"ok": 1, "timed_out": 1}
    for limit in (1, 0.5):
        assert counts(tune(spec, "--timeout", limit)) == {"ok": 1, "timed_out": 1}
        assert log_of_work() == []
    assert winner(tune(spec, "--timeout", 100)) == 0
    assert counts(tune(spec, "--timeout", 1)) == {"ok": 2}


def test_a_slow_variant_is_cut_short_but_not_one_that_is_still_compiling(monkeypatch):
    monkeypatch.setenv("POCL_CACHE_DIR", str(Path("fresh").resolve()))
    spec = write_spec([1, 2, 0], local=["2 ** V"])
    summary = tune(spec, "--jobs", 1, plan="0:link_ms=2500")
    assert 0 in logged("link") and counts(summary) == {"ok": 3}

    spec = write_spec([0, 1], "while (v == 1 && *(volatile global float *)src) {}")
    assert counts(tune(spec, "--jobs", 1, store="other")) == {"ok": 1, "too_slow": 1}
    assert tune(spec, store="other")["tried"] == 0


def test_without_racing_a_variant_that_was_cut_short_is_timed_in_full():
    spec = write_spec([0, 1])
    assert counts(tune(spec, "--jobs", 1, plan="1:hang_launch", gpu=1)) == {"ok": 1, "too_slow": 1}
    assert counts(tune(spec, "--no-race", gpu=1)) == {"ok": 2}


@pytest.mark.parametrize("fault", ["crash_from_binary", "poison_in_final"])
def test_a_leader_that_fails_in_the_final_gives_way(fault):
    summary = tune(write_spec([0, 1, 2], own_builds=True), plan=f"0:{fault}")
    assert (winner(summary), counts(summary)["ok"]) == (1, 2)
    assert outcomes()[0] != "ok"


def test_a_driver_that_refuses_its_own_binaries_still_gets_a_record():
    spec = write_spec([0])
    done = shimmed("cltuner", "tune", spec, "--json", plan="-1:refuse_binaries")
    assert json.loads(done.stdout)["best"]["binary"] is None
    assert "will load from source" in done.stderr


def test_no_variant_works():
    done = shimmed("cltuner", "tune", write_spec([0, 1], "value++;"), "--json", code=3)
    assert json.loads(done.stdout)["best"] is None
    assert "dst[0] is 3.0, expected 2.0" in done.stderr
    assert not list(Path("tuning-records").rglob("*.clbin"))


def test_an_empty_space_names_its_constraint():
    done = shimmed("cltuner", "tune", write_spec([0, 1], constraints=["V > 5"]), code=3)
    assert "V > 5" in done.stdout


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("nonsense;", "does not compile"),
        ("((volatile global float *)dst)[n << 16] = 1;", "died in the reference"),
        ("dst[n] = 1;", "out of bounds: dst[64]"),
        ("src[i] = 0;", "an input was changed"),
        ("return;", "writes nothing to 'dst'"),
    ],
)
def test_a_broken_reference_is_bad_input_and_no_variant_is_blamed(body, words):
    args = arguments(expect=False, tag={"value": 0})
    spec = write_spec([0, 1, 2], own_builds=True, args=args, reference={"source": "plain.cl"})
    Path("plain.cl").write_text(KERNEL % body)
    message = refusal(spec)
    assert "reference" in message and words in message
    assert trials("store") == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"args": arguments()[:3]}, "takes 4 arguments, and the spec gives 3; 'tag' is missing"),
        ({"args": [*arguments(), {"name": "x", "type": "int", "value": 1}]}, "'x' is one too many"),
        ({"args": arguments(n={"type": "float"})}, "argument 2 of 'twice' is 'int n'"),
        ({"args": arguments(src={"type": "int"})}, "'src' is a buffer of int"),
        ({"kernel": "thrice"}, "no kernel 'thrice', only twice"),
        ({"args": arguments(src={"fill": "1 // (i - 3)"})}, "args[1].fill"),
        ({"glbal": ["n"]}, 'did you mean "global"'),
    ],
)
def test_a_spec_that_does_not_fit_its_kernel(changes, words):
    assert words in refusal(write_spec(range(6), **changes))
    assert records("store") == [] if Path("store").exists() else "glbal" in changes


def in_steps(**second):
    first = {"kernel": "twice", "global": ["n"]}
    return {"kernel": None, "global": None, "local": None, "steps": [first, first | second]}


@pytest.mark.parametrize("command", ["tune", "build"])
@pytest.mark.parametrize(
    ("changes", "place", "text_there"),
    [
        ({"args": arguments(n={"type": "float"})}, "args[2]", '{"name": "n"'),
        ({"args": arguments()[:3]}, "args", '"args"'),
        ({"kernel": "thrice"}, "kernel", '"kernel": "thrice"'),
        (in_steps(kernel="thrice"), "steps[1].kernel", '"kernel": "thrice"'),
        (in_steps(args=["dst"]), "steps[1].args", '"args": ["dst"]'),
    ],
)
def test_a_misfit_is_shown_at_its_place_in_the_spec(command, changes, place, text_there):
    spec = write_spec([0], **changes)
    column = spec.read_text().index(text_there) + 1
    message = shimmed("cltuner", command, spec, code=2).stderr
    assert f"twice.json:1:{column}: {place}: the spec does not match the kernel" in message


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        (["--device", 99], 3, "Choose one of these"),
        (["--shape", "m=3"], 2, 'did you mean "n"?'),
        (["--shard", "2/2"], 2, "such as 0/4"),
        (["--budget", 0], 2, "--budget"),
    ],
)
def test_bad_options(options, code, words):
    assert words in refusal(write_spec([0]), *options, code=code)


def test_a_missing_spec_and_a_machine_without_a_driver():
    assert "absent.json" in refusal("absent.json")
    Path("vendors").mkdir()
    nothing = {"OCL_ICD_VENDORS": Path("vendors").resolve(), "OCL_ICD_FILENAMES": ""}
    done = run("cltuner", "tune", write_spec([0]), env=nothing, code=3)
    assert "install" in done.stderr.lower() and done.stdout == ""


@pytest.mark.parametrize("full_at", [1, 12, 25, 40])
def test_a_full_disk_is_reported_and_the_same_command_finishes_later(full_at):
    spec = write_spec(range(8))
    workers = ["--via", "env -u LD_PRELOAD", "--worker-path", *command("cltuner")]
    full = {**FAULTS, "STORE_FULL_AT": full_at, "STORE_FULL_FOR": 1000000}
    done = run("cltuner", "tune", spec, "--records", "store", *workers, env=full, code=1)
    assert "No space left" in done.stderr
    kept = len(trials("store")) if full_at > 1 else 0
    summary = tune(spec)
    assert (summary["resumed"], counts(summary)) == (kept, {"ok": 8})
    run("clrecords", "verify", "store")


@pytest.mark.oclgrind
def test_a_kernel_with_too_much_local_memory_is_rejected_once_built_and_stays_so(monkeypatch):
    """Not on PoCL, whose release 6 says that no kernel uses local memory."""
    monkeypatch.setenv("OCL_ICD_VENDORS", OCLGRIND_ICD)
    body = "local float big[V ? 8 : 1 << 16]; big[i % 8] = value; barrier(CLK_LOCAL_MEM_FENCE);"
    spec = write_spec([0, 1], body + "value = ((volatile local float *)big)[i % 8];")
    assert counts(tune(spec)) == {"ok": 1, "rejected": 1}
    assert "bytes of local memory" in verdicts()[0][1] and 0 not in logged("launch")
    assert tune(spec)["builds"] == 0


@pytest.mark.parametrize("device", [{}, {"gpu": 1}])
def test_the_host_times_a_driver_that_has_no_timer(device):
    how = {"plan": "-1:no_timer 0:launch_ms=20 1:launch_ms=40", **device}
    done = shimmed("cltuner", "tune", write_spec([0, 1]), "--records", "store", "--json", **how)
    assert json.loads(done.stdout)["host_clock"] is True
    assert done.stderr.count("the driver's events carry no times") == 1
    times_ms = {row["V"]: float(row["time_ms"]) for row in trials("store")}
    assert times_ms["0"] >= 20 and times_ms["1"] >= 40
    again = json.loads(shimmed("clrecords", "run", "store", "twice", "--json", **how).stdout)
    assert again["host_clock"] is True and again["time_ns"] >= 20e6
    assert tune(write_spec([0, 1]), store="other", **device)["host_clock"] is False


@pytest.mark.parametrize("key", ["flops", "bytes"])
def test_a_mistake_in_an_amount_is_found_before_any_build(key):
    said = refusal(write_spec([0, 1], **{key: "1 / (n - 64)"}))
    assert re.search(rf"twice.json:1:\d+: {key}: .*by zero", said)
    assert logged("build") == []


def test_an_image_format_that_the_device_lacks_is_named():
    Path("paint.cl").write_text("kernel void paint(write_only image2d_t out) {}")
    image = {"name": "out", "type": "image2d", "width": 4, "height": 4, "access": "out"}
    image |= {"channel_order": "RGB", "channel_type": "unorm_short_555"}
    Path("paint.json").write_text(
        json.dumps({"source": "paint.cl", "kernel": "paint", "global": [4], "args": [image]})
    )
    assert "the device has no RGB images of unorm_short_555" in refusal("paint.json", code=1)
