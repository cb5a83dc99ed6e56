"""clrecords list, show and export, and the format of the files."""

import hashlib
import importlib.util
import json
import struct
import subprocess
from pathlib import Path

import pytest
from programs import ROOT, run, run_json
from stores import action, contents, flip, only, records, trials, tuned, write

OUTCOMES = {
    "ok": "correct",
    "rejected": "constraints",
    "build_failed": "compile",
    "launch_failed": "runtime",
    "wrong_result": "correctness",
    "timed_out": "timeout",
    "crashed": "runtime",
    "too_slow": "timeout",
}


def test_list_and_show():
    write("store", tuned(8, 2_910_000) + tuned(4, 100, shape={"n": 32}, first_tuned_ns=2))
    assert [record["shape"] for record in records("store")] == [{"n": 64}, {"n": 32}]
    row = run("clrecords", "list", "store").stdout.splitlines()[1]
    assert row.split() == ["fill", "n=64", "Alpha", "2.91", "ms", "native", "WX=8"]
    shown = run_json("clrecords", "show", "store", "fill", "--shape", "n=32")
    assert (shown["params"], shown["global"], shown["local"]) == ({"WX": 4}, [64], [8])
    assert len(shown["records"]) == 1
    assert Path(shown["binaries"][0]["path"]).read_text() == "code 1 4\n"
    text = run("clrecords", "show", "store", "fill").stdout
    for fact in ("WX=8", "global 64, local 8", "2.91 ms", "reference", "native", shown["binary"]):
        assert fact in text


@pytest.mark.parametrize(
    ("arguments", "code", "hint"),
    [
        (["show", "store", "fil"], 3, "did you mean fill?"),
        (["show", "store", "fill", "--shape", "n=1"], 3, "there is one for n=64 on Alpha"),
        (["list", "missing"], 3, "no store at missing"),
        (["list", "spec1/fill.cl"], 2, "not a folder"),
        (["export", "store"], 2, "csv"),
        (["export", "store", "--format", "xml"], 2, "csv"),
        (["export", "store", "--format", "csv", "--name", "x"], 3, "no trial of x"),
        (["export", "store", "--format", "csv", "--out", "store"], 1, "cannot write store"),
    ],
)
def test_mistakes(arguments, code, hint):
    write("store", tuned(8, 100))
    done = run("clrecords", *arguments, code=code)
    assert hint in done.stderr and not done.stdout


def test_readers_give_what_is_intact_and_exit_with_1():
    write("store", tuned(8, 100) + tuned(4, 100, shape={"n": 32}))
    flip(only("store", "records/*/*/n-64.*"), 40)
    journal = only("store", "trials/*/*.jsonl")
    flip(journal, 40)
    assert [one["params"] for one in run_json("clrecords", "list", "store", code=1)] == [{"WX": 4}]
    assert run_json("clrecords", "show", "store", "fill", code=1)["params"] == {"WX": 4}
    assert [row["WX"] for row in trials("store", damaged=True)] == ["4"]
    t4_text = run("clrecords", "export", "store", "--format", "t4", code=1).stdout
    assert len(json.loads(t4_text)["results"]) == 1
    flip(journal, -40)
    assert trials("store", damaged=True) == []


@pytest.mark.parametrize("out", ["store", "new/"])
def test_export_to_a_folder_writes_nothing(out):
    write("store", tuned(8, 100))
    before = set(Path().iterdir())
    done = run("clrecords", "export", "store", "--format", "c", "--out", out, code=1)
    assert "not a folder" in done.stderr and set(Path().iterdir()) == before


def test_export_warns_of_a_shape_that_was_not_tuned_again_after_an_edit():
    def warnings():
        return run("clrecords", "export", "store", "--format", "c", "--out", "k.c").stderr

    small = {"shape": {"n": 32}, "first_tuned_ns": 2}
    write("store", tuned(8, 100) + tuned(8, 100, **small))
    write("store", tuned(8, 100, version=3, device="Beta") + tuned(8, 100, version=3, name="other"))
    assert not warnings()
    write("store", tuned(8, 100, version=2))
    (line,) = warnings().splitlines()
    assert "fill for n=64 and for n=32 on Alpha come from different sources" in line
    write("store", tuned(8, 100, version=2, **small))
    assert not warnings()


def every_outcome():
    return write(
        "store",
        [
            action("trial", i, 1_500_000, outcome=one, message="a\nb")
            for i, one in enumerate(OUTCOMES)
        ],
    )


def test_csv_has_a_time_only_for_success_and_replays():
    rows = trials(every_outcome())
    assert list(rows[0])[:3] == ["WX", "time_ms", "status"]
    assert [row["status"] for row in rows] == list(OUTCOMES)
    assert [row["time_ms"] for row in rows] == ["1.500000"] + [""] * 7
    run("clrecords", "export", "store", "--format", "csv", "--out", "new/folder/t.csv")
    replayed = run_json("cltuner", "replay", "new/folder/t.csv", "--budget", 8, "--seed", 1)
    assert replayed["best"]["time_ns"] == 1_500_000


def test_csv_text_stays_text():
    params = {"A": "=1+1", "B": -2, "C": 'x,"y"', "D": 0.1, "name": "@n", "time_ms": 7}
    (row,) = trials(write("store", [action("trial", 1, 1000, params=params, message="-Werror")]))
    assert [row[key] for key in "ABCD"] == ["'=1+1", "-2", 'x,"y"', "0.1"]
    assert (row["name"], row["trial.name"], row["message"]) == ("'@n", "fill", "'-Werror")
    assert (row["params.time_ms"], row["time_ms"]) == ("7", "0.001000")


def t4():
    return json.loads(run("clrecords", "export", every_outcome(), "--format", "t4").stdout)


def test_t4():
    results = t4()["results"]
    assert [result["invalidity"] for result in results] == list(OUTCOMES.values())
    assert [result["correctness"] for result in results] == [1] + [0] * 7
    assert results[0]["measurements"] == [{"name": "time", "value": 1.5, "unit": "ms"}]


@pytest.mark.heavy
def test_t4_passes_the_schema_of_kernel_tuner():
    import jsonschema

    package = Path(importlib.util.find_spec("kernel_tuner").origin).parent
    schema = package / "schema" / "T4" / "1.0.0" / "results-schema.json"
    jsonschema.validate(t4(), json.loads(schema.read_text()))


def test_a_store_survives_git_with_windows_line_ends():
    write("store", tuned(1, 100) + tuned(2, 50))
    Path("store/operations/1f-2e3d4c5b6a79-7ffe.tmp").write_text("half")
    git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=test", "-c", "user.email=test@test"]
    for step in ("-C store init", "-C store add -A", "-C store commit -m x", "clone store clone"):
        subprocess.run(git + step.split(), check=True, capture_output=True)
    assert b"\r\n" in only("clone", "trials/*/*.jsonl").read_bytes()
    verdict = run_json("clrecords", "verify", "clone")
    assert (verdict["records"], verdict["trials"], verdict["temporaries"]) == (1, 2, 0)
    run("clrecords", "merge", "a", "store")
    run("clrecords", "merge", "b", "clone")
    assert contents("a") == contents("b")


def encoded(value):
    """A value as docs/reference/format.md says that it is hashed."""
    if value is None or isinstance(value, bool):
        return (b"n" if value is None else b"b") + struct.pack("<q", bool(value))
    if isinstance(value, int | float):
        return (
            b"i" + struct.pack("<q", value)
            if type(value) is int
            else b"r" + struct.pack("<d", value)
        )
    if isinstance(value, str):
        return b"s" + struct.pack("<q", len(value.encode())) + value.encode()
    if isinstance(value, list):
        return b"a" + struct.pack("<q", len(value)) + b"".join(map(encoded, value))
    members = (encoded(key) + encoded(value[key]) for key in sorted(value))
    return b"o" + struct.pack("<q", len(value)) + b"".join(members)


def key_of(*fields):
    return hashlib.sha256(b"".join(map(encoded, fields))).hexdigest()


def test_the_files_are_as_documented():
    shape = {"n": 64, "M": 2}
    write("store", tuned(8, 100, name="My/Op", shape=shape))
    for path in Path("store").rglob("*.json"):
        body = json.loads(path.read_text())
        assert body.pop("checksum") == key_of("file", body) and body["format"] == 1
    slug = "my_op-" + hashlib.sha256(b"My/Op").hexdigest()[:12]
    line = json.loads(only("store", f"trials/{slug}/*.jsonl").read_text())
    head = {key: line.pop(key) for key in ("format", "name", "op_key", "device", "shape")}
    assert line.pop("checksum") == key_of("trial", head, line)[:16]
    model, driver = key_of("model", *head["device"][:4]), key_of("driver", *head["device"][4:])
    path = f"store/records/{slug}/{model[:16]}/M-2.n-64.{key_of('shape', shape)[:8]}.json"
    record = json.loads(Path(path).read_text())
    key = key_of("binary", record["build_key"], model, driver)
    assert Path(f"store/binaries/{key[:32]}/{record['binaries'][0]['sha256'][:16]}.clbin").exists()
    source = Path(f"store/operations/{record['document'][:32]}.json").read_text()
    assert '"kernel void fill(global float *out)",' in map(str.strip, source.splitlines())


def test_a_store_that_the_first_release_wrote_is_still_read():
    verdict = run_json("clrecords", "verify", ROOT / "tests" / "compat" / "format1")
    assert [verdict[key] for key in ("records", "binaries", "blobs", "trials")] == [1, 1, 1, 2]
