"""clrec_plan_self_test, through tests/support/self_test."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
from programs import BUILD, QUICK, ROOT, run
from stores import only
from test_store_reports import key_of

NO_COMPILE = 1
OK, WRONG, NOT_FOUND = "CLREC_OK", "CLREC_WRONG_RESULT", "CLREC_NOT_FOUND"
SCALE = json.loads((ROOT / "examples/specs/scale.json").read_text())
SCALE |= {"name": "scale", "params": {"WX": [32], "PER_ITEM": [4]}, "shape": {"n": 1000}}
RIGHT = (ROOT / "examples/specs/scale.cl").read_text()
STATEMENT = "dst[i] = gain * src[i];"


@pytest.fixture(autouse=True)
def quick_driver(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", QUICK["OCL_ICD_VENDORS"])


def make(store, source=RIGHT, options=(), **changes):
    Path("scale.cl").write_text(source)
    spec = {key: value for key, value in (SCALE | changes).items() if value is not None}
    Path("scale.json").write_text(json.dumps(spec))
    run("cltuner", "tune", "scale.json", "--records", store, *options)
    return store


def steps(store, *words, flags=0, name="scale"):
    """The status, the origin and the message after each step."""
    client = [BUILD / "tests/self_test_client", store, name, str(flags), *words]
    return [line.split("|") for line in subprocess.check_output(client, text=True).splitlines()]


def statuses(*words, **options):
    return [step[0] for step in steps(*words, **options)]


def record_of(store):
    return json.loads(only(store, "records/*/*/*.json").read_text())


def save(path, body):
    del body["checksum"]
    path.write_text(json.dumps(body | {"checksum": key_of("file", body)}))


def swap_binary(store, wrong_source, **changes):
    """Gives the record another program's bytes, and makes every checksum fit."""
    make("other", wrong_source, reference={"params": {"WX": 32, "PER_ITEM": 4}}, **changes)
    wrong = only("other", "binaries/*/*.clbin").read_bytes()
    facts = {"sha256": hashlib.sha256(wrong).hexdigest(), "size": len(wrong)}
    info = only(store, "binaries/*/*.json")
    body = json.loads(info.read_text())
    info.unlink()
    info.with_suffix(".clbin").unlink()
    info.with_name(facts["sha256"][:16] + ".clbin").write_bytes(wrong)
    save(info.with_name(facts["sha256"][:16] + ".json"), body | facts)
    record = record_of(store)
    record["binaries"] = [record["binaries"][0] | facts]
    save(only(store, "records/*/*/*.json"), record)
    run("clrecords", "verify", store)


def test_a_right_binary_passes_at_any_shape_and_the_arguments_stay():
    record = record_of(make("store"))
    jsonschema.validate(record, json.loads((ROOT / "schemas/record.schema.json").read_text()))
    assert record["format"] == 1
    done = steps("store", "test", "n=77", "scale", "test", "launch", flags=NO_COMPILE)
    assert [step[0] for step in done] == [OK] * 5
    assert done[-1][2] == "20"


def test_a_wrong_binary_gives_way_to_the_source():
    swap_binary(make("store"), RIGHT.replace(STATEMENT, "dst[i] = 1.01f * gain * src[i];"))
    words = "n=77", "n=1000", "scale", "launch", "test", "test", "launch", "n=77", "test"
    done = steps("store", *words)
    assert done[3][2] == "20.2"
    assert done[4][:2] == [WRONG, "source"] and "dst[0] is" in done[4][2]
    assert [step[:2] for step in done[5:]] == [[OK, "source"]] * 4
    assert done[6][2] == "20"

    done = steps("store", "scale", "test", "test", "enqueue", flags=NO_COMPILE)
    assert [step[0] for step in done] == [OK, WRONG, WRONG, WRONG]
    assert "compiling is forbidden" in done[1][2]


def test_a_binary_with_other_arguments_is_wrong():
    source = RIGHT.replace("int count", "long count")
    args = [*SCALE["args"][:3], SCALE["args"][3] | {"type": "long"}]
    swap_binary(make("store"), source, args=args)
    assert statuses("store", "test", "test") == [WRONG, OK]


@pytest.mark.parametrize(
    ("element", "statement"),
    [
        ("float", "dst[i] = i == 501 ? NAN : gain * src[i];"),
        ("int", "dst[i] = src[i] + (i == 501);"),
    ],
)
def test_one_element_outside_the_sample_is_noticed(element, statement):
    right = RIGHT if element == "float" else RIGHT.replace("float *", "int *").replace("gain *", "")
    args = [arg | {"type": element} if "size" in arg else arg for arg in SCALE["args"]]
    wrong = RIGHT.replace(STATEMENT, statement).replace("float *", f"{element} *")
    swap_binary(make("store", right, args=args), wrong, args=args)
    (step,) = steps("store", "test")
    assert step[0] == WRONG and "an element of 'dst' is wrong or unwritten" in step[2]


def test_an_unordered_output_may_come_in_another_order():
    args = [SCALE["args"][0] | {"compare": "unordered"}, *SCALE["args"][1:]]
    make("store", args=args)
    swap_binary("store", RIGHT.replace("dst[i] =", "dst[count - 1 - i] ="))
    assert statuses("store", "test", flags=NO_COMPILE) == [OK]
    shutil.rmtree("other")
    swap_binary("store", RIGHT.replace("dst[i] =", "dst[i] = 9 +"))
    assert statuses("store", "test", flags=NO_COMPILE) == [WRONG]


def test_a_driver_that_miscompiles_the_source_is_caught(monkeypatch):
    make(
        "store", "#ifndef SLIP\n#define SLIP 0\n#endif\n" + RIGHT.replace("src[i]", "src[i] + SLIP")
    )
    monkeypatch.setenv("OCLGRIND_BUILD_OPTIONS", "-DSLIP=1")
    monkeypatch.setenv("POCL_EXTRA_BUILD_FLAGS", "-DSLIP=1")
    done = steps("store", "scale", "test", "enqueue")
    assert [step[:2] for step in done] == [[OK, "source"], [WRONG, "source"], [WRONG, "source"]]


def test_what_cannot_be_tested_is_not_called_wrong():
    record = record_of(make("store"))
    path = only("store", "records/*/*/*.json")
    sample = record.pop("sample")
    save(path, dict(record))
    assert statuses("store", "test", "scale", "enqueue") == [NOT_FOUND, OK, OK]
    # As if the fills had given other data on the machine that tuned.
    sample["input_checksum"] += 1
    sample["outputs"]["dst"]["checksum"] += 1
    save(path, record | {"sample": sample})
    assert statuses("store", "test", "scale", "enqueue") == [NOT_FOUND, OK, OK]
    sample["outputs"]["dst"]["values"] += "0"
    save(path, record | {"sample": sample})
    assert statuses("store", "test") == ["CLREC_DAMAGED"]


@pytest.mark.parametrize("name", ["arguments", "half_storage", "images", "pipeline", "reduction"])
def test_every_kind_of_argument_is_made_as_in_tuning(name):
    spec = ROOT / "tests/data/specs" / name / f"{name}.json"
    run("cltuner", "tune", spec, "--records", "store", "--budget", 3)
    (step,) = steps("store", "test", name=record_of("store")["name"], flags=NO_COMPILE)
    assert step[0] == OK, step


@pytest.mark.heavy
def test_each_record_of_a_range_has_a_sample():
    options = ["--shape", "n=1..4096", "--time-limit", 5]
    make("store", options=options, params={"WX": [8, 32], "PER_ITEM": [1, 4]})
    records = [json.loads(path.read_text()) for path in Path("store").glob("records/*/*/*.json")]
    assert records and all("sample" in record for record in records)
    words = [word for n in (1, 33, 700, 4096) for word in (f"n={n}", "test")]
    assert statuses("store", *words, flags=NO_COMPILE) == [OK] * 8
