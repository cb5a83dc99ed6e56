"""The winner's audit. In each kernel the variant FAULT=1 is the faster, and passes the search."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from programs import HAS_OCLGRIND, QUICK, ROOT, run, run_json

SOURCE = """
#define ARGS global float *dst, global const float *src, global int *temp, int n
inline __attribute__((always_inline)) float same(const global float *restrict at) { return *at; }

kernel void tuned(ARGS)
{
    const int i = get_global_id(0), x = get_local_id(0);
    for (volatile int turn = 0; !FAULT && i == 0 && turn < 12000; turn++)
        continue;
    %s
}

kernel void plain(ARGS)
{
    const int i = get_global_id(0);
    %s
}
"""
TWICE = "dst[i] = 2 * src[i];"
ON_DEVICE = ["new_inputs", "relaunch", "poison", "shapes"]
WITH_OCLGRIND = {"CLTUNER_OCLGRIND": "oclgrind"}


def write_spec(body, reference=TWICE, faults=(0, 1), dst=None, src=None, **changes):
    spec = {
        "name": "op",
        "source": "op.cl",
        "kernel": "tuned",
        "shape": {"n": 32},
        "params": {"FAULT": list(faults)},
        "global": ["n"],
        "local": [8],
        "args": [
            {"name": "dst", "type": "float", "size": "n", "access": "out", **(dst or {})},
            {"name": "src", "type": "float", "size": "n", **(src or {})},
            {"name": "temp", "type": "int", "size": "n", "access": "temp"},
            {"name": "count", "type": "int", "value": "n"},
        ],
        "reference": {"kernel": "plain", "global": ["n"], "local": [1]},
        **changes,
    }
    Path("op.cl").write_text(SOURCE % (body, reference))
    Path("op.json").write_text(json.dumps({k: v for k, v in spec.items() if v is not None}))


def make(command="tune", *options, code=0, env=None):
    """The winner, or None, and what was printed on stderr."""
    words = [command, "op.json", "--records", "store", "--jobs", 1, "--json", *options]
    done = run("cltuner", *words, code=code, env=QUICK | (env or {}))
    return json.loads(done.stdout)["best"], done.stderr


def is_served(n):
    words = ["explain", "store", "op", "--shape", f"n={n}"]
    return run_json("clrecords", *words, code=None, env=QUICK)["chosen"] is not None


LARGEST_OF_ALL = (
    "float top = %s; for (int k = 0; k < n; k++) top = fmax(top, src[k]); dst[i] = top;"
)
# The kernel, its reference, and words of the warning.
DEVICE_FAULTS = {
    "works_once": (
        f"if (!FAULT || temp[i] != 5) {TWICE} temp[i] = 5;",
        TWICE,
        "launched again, dst[0] was not written",
    ),
    "keeps_old_input": (
        """if (!FAULT || temp[i] >> 30 != 0 || !temp[i]) temp[i] = 1 + (src[i] + 2) * 1e6f;
        dst[i] = temp[i] / 1e6f;""",
        "dst[i] = src[i] + 2;",
        "launched again on other inputs",
    ),
    "drops_nan_of_guard": (
        "dst[i] = fmin(src[i], src[FAULT ? i - 1 : max(i - 1, 0)]);",
        "dst[i] = fmin(src[i], src[max(i - 1, 0)]);",
        "in its outputs, temps and guards",
    ),
    "drops_nan_of_output": (
        "dst[i] = FAULT ? fmax(dst[i], src[i]) : src[i];",
        "dst[i] = src[i];",
        "in its outputs, temps and guards",
    ),
    "trusts_temp": (
        "dst[i] = FAULT && temp[i] < 0 ? 1 : 2 * src[i];",
        TWICE,
        "with bytes of 0xFB",
    ),
    "mishandles_zero": (
        "dst[i] = FAULT ? 2 * src[i] * src[i] / src[i] : 2 * src[i];",
        TWICE,
        "on new inputs",
    ),
    "maximum_starts_at_zero": (
        LARGEST_OF_ALL % "FAULT ? 0 : -INFINITY",
        LARGEST_OF_ALL % "-INFINITY",
        "from the low end of their range",
    ),
}


@pytest.mark.parametrize("fault", DEVICE_FAULTS)
def test_a_winner_that_fails_gives_way_to_the_next(fault):
    body, reference, words = DEVICE_FAULTS[fault]
    write_spec(body, reference, shape={"n": 128 if fault == "mishandles_zero" else 32})
    best, warnings = make()
    assert best["params"] == {"FAULT": 0} and best["checks"] == ON_DEVICE
    assert "FAULT=1 fails its audit" in warnings and words in warnings


def test_build_refuses_it_too_and_a_later_tuning_remembers():
    write_spec(DEVICE_FAULTS["works_once"][0])
    best, warnings = make("build", "--params", "FAULT=1", code=3)
    assert best is None and "launched again" in warnings and not is_served(32)
    best, warnings = make()
    assert best["params"] == {"FAULT": 0} and "fails its audit" not in warnings


RAGGED = {"global": ["round_up(n, 8)"]}
SHAPE_FAULTS = {
    "no_tail": f"if (i < (FAULT ? n / 8 * 8 : n)) {TWICE}",
    "no_bound": f"if (FAULT || i < n) {TWICE}",
    "smallest": f"if (i < n && !(FAULT && n == 1)) {TWICE}",
}


@pytest.mark.parametrize("fault", SHAPE_FAULTS)
def test_a_fault_at_another_shape_binds_the_record(fault):
    write_spec(SHAPE_FAULTS[fault], shape={"n": 128}, **RAGGED)
    best, warnings = make("build", "--params", "FAULT=1")
    assert "will serve only the shapes where it passed" in warnings
    assert [is_served(n) for n in (128, 8, 1, 29, 8000)] == [True, True, False, False, False]


def test_shapes_that_the_spec_excludes_are_not_held_against_it():
    write_spec(SHAPE_FAULTS["no_tail"], constraints=["n % 8 == 0"], **RAGGED)
    best, warnings = make("build", "--params", "FAULT=1")
    assert warnings == "" and "shapes" in best["checks"] and is_served(8000)


def test_a_reference_that_fails_at_another_shape_blames_nobody():
    write_spec(SHAPE_FAULTS["no_tail"], f"if (i < n / 8 * 8) {TWICE}", **RAGGED)
    assert make("build", "--params", "FAULT=0")[1] == "" and is_served(29)


def test_with_no_reference_a_variant_must_agree_with_itself():
    write_spec(DEVICE_FAULTS["drops_nan_of_output"][0], reference="")
    spec = json.loads(Path("op.json").read_text())
    del spec["reference"]
    Path("op.json").write_text(json.dumps(spec))
    assert "temps and guards" in make("build", "--params", "FAULT=1", code=3)[1]
    assert make("build", "--params", "FAULT=0")[0]["checks"] == ["relaunch", "poison"]


def test_fixed_data_is_only_launched_again():
    values = np.linspace(1, 2, 32, dtype=np.float32)
    np.save("in.npy", values)
    np.save("out.npy", 2 * values)
    files = {"dst": {"expect": {"file": "out.npy"}}, "src": {"fill": {"file": "in.npy"}}}
    write_spec(DEVICE_FAULTS["works_once"][0], **files)
    best, _ = make()
    assert best["params"] == {"FAULT": 0} and best["checks"] == ["relaunch", "poison"]


BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
SIMULATED_FAULTS = {
    "data race at local memory": (
        f"""local float first[8]; first[x] = src[i]; if (!FAULT) {BARRIER}
        dst[i] = 2 * src[i] + (first[0] > 5);"""
    ),
    "data race at global memory": f"temp[FAULT ? 0 : i] = i; {TWICE}",
    "size 4 at local memory": f"""local float row[8 - FAULT]; row[x] = 1; {BARRIER}
        dst[i] = 2 * src[i] * row[0];""",
    "private memory": """volatile float own[4], *first = own; own[0] = 1;
        dst[i] = 2 * src[i] + (first[FAULT * (n > 0) * 4] == 7);""",
    "ninitialized": """volatile float own[2]; own[0] = 1;
        dst[i] = own[FAULT] == 7 ? src[n - 1 - i] : 2 * src[i];""",
    "Invalid read of size 4 at global memory": "dst[i] = 2 * src[i] + (src[i + FAULT] == 7);",
}


@pytest.mark.oclgrind
@pytest.mark.parametrize(
    "words",
    [
        pytest.param(words, marks=[pytest.mark.heavy] if index else [])
        for index, words in enumerate(SIMULATED_FAULTS)
    ],
)
def test_oclgrind_finds_what_the_result_hides(words):
    # PoCL lets all of these pass. The shape is too large to simulate, so a smaller one must do.
    write_spec(SIMULATED_FAULTS[words], shape={"n": 400000})
    env = WITH_OCLGRIND | {"OCL_ICD_VENDORS": "libpocl.so.2"}
    best, warnings = make("build", "--params", "FAULT=1", code=3, env=env)
    assert best is None and "Oclgrind says" in warnings and words in warnings
    assert "of op.cl" in warnings


@pytest.mark.heavy
@pytest.mark.oclgrind
def test_a_barrier_that_is_missed_at_another_shape_fails_the_variant():
    # Only a second turn needs the barrier, and the tuned shape is too large to simulate.
    turns = f"""local int row[8]; int sum = 0;
        for (int turn = 0; turn < (n % 8 ? 2 : 1); turn++) {{
            row[x] = turn; {BARRIER} sum += row[0];
        }}
        if (i < n) dst[i] = 2 * src[i] + (sum > 5);"""
    write_spec(turns, faults=[1], shape={"n": 240000}, **RAGGED)
    best, warnings = make("build", code=3, env=WITH_OCLGRIND | {"OCL_ICD_VENDORS": "libpocl.so.2"})
    assert best is None and "data race at local memory" in warnings


@pytest.mark.oclgrind
def test_oclgrind_passes_sound_code_and_binds_for_a_ragged_fault():
    through_temp = "temp[i] = 2; dst[i] = temp[i] * same(src + i);"
    early_return = f"if (FAULT && i >= n) return; {BARRIER} if (i < n) {{ {through_temp} }}"
    write_spec(early_return, **RAGGED)
    best, warnings = make("build", "--params", "FAULT=1", env=WITH_OCLGRIND)
    assert "divergence" in warnings and is_served(32) and not is_served(29)
    best, warnings = make("build", "--params", "FAULT=0", "--shape", "n=40", env=WITH_OCLGRIND)
    assert best["checks"] == [*ON_DEVICE, "oclgrind"] and warnings == ""


@pytest.mark.parametrize("program", ["no-such-program", "false", "oclgrind"])
def test_a_check_that_cannot_run_fails_no_variant(program):
    if program == "oclgrind" and not HAS_OCLGRIND:
        pytest.skip("Oclgrind is not installed")
    write_spec(f'__asm__ volatile("nop"); {TWICE}' if program == "oclgrind" else TWICE, faults=[1])
    pocl = {"OCL_ICD_VENDORS": "libpocl.so.2"} if program == "oclgrind" else {}
    best, warnings = make("build", env={"CLTUNER_OCLGRIND": program} | pocl)
    assert best["checks"] == ON_DEVICE and warnings == ""


def verify(store="store", code=0, env=None):
    return run_json("clrecords", "verify", store, "--audit", code=code, env=QUICK | (env or {}))


@pytest.mark.oclgrind
def test_verify_audits_what_release_1_wrote():
    shutil.copytree(ROOT / "tests" / "compat" / "release1" / "store", "old")
    report = verify("old")
    assert report["ok"] and [audit["verdict"] for audit in report["audits"]] == ["passed"] * 2
    records = [json.loads(path.read_text()) for path in Path("old").glob("records/*/*/*.json")]
    assert sum("poison" in record.get("checks", []) for record in records) == 2
    assert {record["format"] for record in records} == {1}


@pytest.mark.oclgrind
@pytest.mark.parametrize(
    ("body", "code", "verdict", "served"),
    [
        # The first shape alone gives more messages than Oclgrind prints in a process's life.
        (
            f"for (int k = 0; k < 64; k++) {{ temp[0] = i + k; {BARRIER} }} if (i < n) {TWICE}",
            1,
            "withdrawn",
            [False, False],
        ),
        (f"if (i >= n) return; {BARRIER} {TWICE}", 0, "restricted", [True, False]),
    ],
)
def test_verify_stops_serving_what_it_finds_wrong(body, code, verdict, served):
    write_spec(body, faults=[1], **RAGGED)
    make("build")
    assert [is_served(n) for n in (32, 29)] == [True, True]
    (audit,) = verify(code=code, env=WITH_OCLGRIND)["audits"]
    assert audit["verdict"] == verdict and "Oclgrind says" in audit["why"]
    assert [is_served(n) for n in (32, 29)] == served


@pytest.mark.oclgrind
def test_retry_failed_lifts_a_race_only_through_an_audit():
    # The racy variant is the slower here, so that it passes the search but is not audited again.
    body = f"temp[FAULT ? i : 0] = i; {TWICE}"
    write_spec(body)
    make("build", "--params", "FAULT=0")
    verify(code=1, env=WITH_OCLGRIND)
    best, _ = make("tune", "--shape", "n=40", "--retry-failed")
    assert best["params"] == {"FAULT": 1}
    records = [json.loads(path.read_text()) for path in Path("store").glob("records/*/*/*.json")]
    assert [record["shape"] for record in records if record.get("withdrawn")] == [{"n": 32}]

    # Its user may know better than Oclgrind, which is off from here on, but has to say so.
    write_spec(body, faults=[0])
    make("tune", code=3)
    best, _ = make("tune", "--retry-failed")
    assert best["params"] == {"FAULT": 0} and is_served(32)


# Work-items race where they read the same index.
SCATTER = f"temp[(int)src[i] & 31] = i; {TWICE}"


@pytest.mark.oclgrind
def test_only_oclgrind_takes_back_a_race_after_an_edit():
    write_spec(SCATTER, faults=[1], src={"fill": "i // 2"})
    make("build", code=3, env=WITH_OCLGRIND)
    write_spec(SCATTER, faults=[1], src={"fill": "i % 32"})
    assert "data race" in make("build", code=3)[1] and not is_served(32)
    write_spec(SCATTER, faults=[1], src={"fill": "31 - i % 32"}, constraints=["n <= 32"])
    make("build", env=WITH_OCLGRIND)
    assert is_served(32)


@pytest.mark.heavy
@pytest.mark.oclgrind
def test_a_race_found_on_one_card_binds_the_others():
    first, second = QUICK, {"OCL_ICD_VENDORS": "libpocl.so.2"}

    def serves(card):
        return run("clrecords", "explain", "store", "op", code=None, env=card).returncode == 0

    write_spec(f"temp[0] = i; {TWICE}", faults=[1], constraints=["n == 32"])
    make("build", env=second)
    assert serves(second)
    make("build", code=3, env=first | WITH_OCLGRIND)
    assert not serves(second)
    make("build", "--retry-failed", env=second)
    assert serves(second)
    make("build", code=3, env=first)
