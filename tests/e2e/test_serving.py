"""What is known to be wrong is never served: refutations, and the newest spec's rules."""

import shutil
from pathlib import Path

import pytest
from poses import pose
from programs import QUICK, run, run_json
from serving import SOURCE, TOO_LARGE, explain, formats, make, served, try_at, write_negate
from stores import contents, copy

BROKEN_REFERENCE = SOURCE.replace("= -src[get_global_id(0)]", "= 1 - src[get_global_id(0)]")


def export(store="store", code=0):
    return run("clrecords", "export", store, "--format", "c", "--out", "bundle.c", code=code)


def test_a_wrong_run_binds_the_record_to_its_shape_for_good():
    write_negate()
    make("build", 32)
    copy("store", "unaware")
    assert served(64, TOO_LARGE) == [1, 1] and formats() == {32: 1}
    assert try_at(TOO_LARGE, code=1)["refuted"] is True
    assert served(32, 64, TOO_LARGE) == [1, None, None] and formats() == {32: 2}
    (record,) = explain(64)["records"]
    assert record["failed_check"] == "refuted" and f"n={TOO_LARGE}" in record["reason"]
    assert try_at(32)["correct"] is True
    run("clrecords", "run", "store", "negate", "--shape", f"n={TOO_LARGE}", code=3)

    run("clrecords", "merge", "one", "store", "unaware")
    run("clrecords", "merge", "other", "unaware", "store")
    assert contents("one") == contents("other") and served(32, 64, store="one") == [1, None]
    export()
    assert "refuted" in Path("bundle.c").read_text().replace('"\n"', "")

    # The refutation outlives the trials, and reaches a later record of the same variant.
    run("clrecords", "prune", "store", "--trials", "all")
    make("build", 48)
    assert served(48, 64) == [1, None]
    run("clrecords", "verify", "store")

    write_negate(constraints=["n <= 512"])
    make("build", 48)
    assert served(64, TOO_LARGE) == [1, None] and formats()[48] == 1


def test_a_card_is_bound_by_what_it_did_under_another_key():
    old, new = pose(units="u:8"), pose(units="u:3")
    write_negate()
    make("build", 32, env=old)
    too_large = ["store", "negate", "--shape", f"n={TOO_LARGE}"]
    run("clrecords", "run", *too_large, env=old, code=1)
    rebuilt = run_json("clrecords", "rebuild", "store", env=new | {"CLTUNER_OCLGRIND": ""})
    assert len(rebuilt["records"]) == 1
    run("clrecords", "run", *too_large, env=new, code=3)


def test_a_build_that_crashes_refutes_its_variant():
    crash = f"if (get_global_size(0) == {TOO_LARGE}) dst[1L << 44] = 1; dst[i] = -src[i];"
    write_negate(SOURCE.replace("dst[i] = -src[SHORT ? i & 511 : i];", crash))
    pocl = {"OCL_ICD_VENDORS": "libpocl.so.2"}
    make("build", 32, env=pocl)
    assert "crashed" in make("build", TOO_LARGE, code=3, env=pocl).stderr
    run("clrecords", "explain", "store", "negate", "--shape", f"n={TOO_LARGE}", env=pocl, code=3)


def test_rebuild_tells_the_library_what_only_the_journals_knew():
    write_negate()
    make("build", 32)
    copy("store", "evidence")
    try_at(TOO_LARGE, store="evidence", code=1)
    shutil.copytree("evidence/trials", "store/trials", dirs_exist_ok=True)
    assert served(TOO_LARGE) == [1]
    run("clrecords", "rebuild", "store", env=QUICK)
    assert served(32, TOO_LARGE) == [1, None]


def test_a_variant_that_lost_for_being_wrong_is_not_trusted_nearby():
    write_negate(params={"SHORT": [0, 1]})
    make("tune", TOO_LARGE, store="large")
    make("build", 32, options=["--params", "SHORT=1"])
    assert served(40) == [1]
    run("clrecords", "merge", "store", "large")
    assert served(32, 40, TOO_LARGE) == [1, 0, 0] and formats() == {32: 2, TOO_LARGE: 1}


def test_in_a_merge_a_slower_record_beats_one_that_is_refuted():
    write_negate(params={"SHORT": [0, 1]})
    make("build", 32, options=["--params", "SHORT=1"], store="fast")
    make("build", 32, options=["--params", "SHORT=0"], store="slow")
    write_negate(BROKEN_REFERENCE, params={"SHORT": [0, 1]})
    make("build", 32, options=["--params", "SHORT=1"], store="evidence", code=3)
    run("clrecords", "merge", "one", "fast", "slow", "evidence")
    run("clrecords", "merge", "other", "evidence", "slow", "fast")
    assert contents("one") == contents("other") and served(32, store="one") == [0]
    run("clrecords", "merge", "fast", "evidence")
    assert served(32, store="fast") == [None]


def test_a_changed_reference_reaches_the_old_record_until_it_is_changed_back():
    write_negate()
    make("tune", 32)
    write_negate("// Only the check has changed.\n" + BROKEN_REFERENCE)
    assert "is not served" in make("tune", 32, code=3).stderr
    assert served(32) == [None] and "is not served" in export(code=3).stderr
    assert "not served" in run("clrecords", "show", "store", "negate").stdout
    assert "is not served" in run("clrecords", "rebuild", "store", env=QUICK).stderr
    assert served(32) == [None]
    write_negate()
    make("tune", 32)
    assert served(32, 64) == [1, 1] and formats() == {32: 1}


def test_a_mistake_in_a_new_kernel_says_nothing_of_the_old_one():
    write_negate()
    make("build", 32)
    before = contents("store/records")
    write_negate(SOURCE.replace("i & 511", "0"))
    make("build", 32, code=3)
    assert contents("store/records") == before


def test_the_newest_spec_rules_every_record():
    write_negate(params={"SHORT": [0, 1]})
    make("build", 32, options=["--params", "SHORT=1"])
    copy("store", "old")
    write_negate(params={"SHORT": [0, 1, 2]}, constraints=["n <= 512"])
    make("build", 256, options=["--params", "SHORT=0"])
    assert served(32, TOO_LARGE) == [1, None] and formats() == {32: 2, 256: 1}
    run("clrecords", "merge", "old", "store")
    assert served(32, TOO_LARGE, store="old") == [1, None]

    write_negate(params={"SHORT": [0]})
    assert "SHORT=1 is not among" in make("build", 256).stderr
    assert served(32, TOO_LARGE) == [0, 0]
    assert "n=32" in export().stderr
    make("tune", 32)
    assert served(32) == [0] and formats() == {32: 1, 256: 1}


@pytest.mark.parametrize(("guide", "beyond", "version"), [(False, None, 2), (True, 1, 1)])
def test_lists_that_follow_the_shape_bind_unless_they_only_guide(guide, beyond, version):
    write_negate(params={"SHORT": "[1] if n <= 512 else [0]"}, lists_only_guide=guide)
    make("build", 32)
    assert served(64, TOO_LARGE) == [1, beyond] and formats() == {32: version}


def test_a_value_given_by_hand_needs_no_list():
    write_negate(params={"SHORT": "[0] if n <= 512 else [0, 0 * n]"})
    make("build", 32, options=["--params", "SHORT=1"])
    assert served(32, 64, TOO_LARGE) == [1, 1, None]


def test_a_run_says_when_it_cannot_record_what_it_found():
    write_negate()
    make("build", 32)
    shutil.rmtree("store/trials", ignore_errors=True)
    Path("store/trials").write_text("No journal can be made here, even by root.")
    before = contents("store")
    assert try_at(TOO_LARGE, code=1)["refuted"] is False
    assert contents("store") == before


@pytest.mark.heavy
def test_release_1_loads_a_sound_record_and_refuses_a_bound_one(release1):
    write_negate(lists_only_guide=True)
    make("tune", 32)
    release1("clrecords", "run", "store", "negate", "--no-compile", "--shape", "n=64")
    try_at(TOO_LARGE, code=1)
    refusal = release1("clrecords", "run", "store", "negate", "--shape", "n=64", code=2)
    assert "has format 2" in refusal.stderr


@pytest.mark.heavy
def test_what_release_1_journaled_keeps_a_record_out_of_a_bundle(release1):
    write_negate()
    tune = ["tune", "negate.json", "--records", "store", "--jobs", 1, "--shape"]
    release1("cltuner", *tune, "n=32")
    release1("cltuner", *tune, f"n={TOO_LARGE}", code=3)
    export()
    assert "refuted" in Path("bundle.c").read_text().replace('"\n"', "")
    run("clrecords", "merge", "merged", "store")
    assert served(32, TOO_LARGE, store="merged") == [1, None]
    run("clrecords", "prune", "store", "--trials", "all")
    assert served(32, TOO_LARGE) == [1, None]


@pytest.mark.heavy
def test_release_1s_template_serves_beyond_its_lists_but_no_nonsense(release1):
    def applies(shape):
        words = ["explain", "store", "conv2d", "--shape", f"{shape},in_channels=4,out_channels=16"]
        return run_json("clrecords", *words, code=None, env=QUICK)["chosen"] is not None

    shape = "height=6,width=6,in_channels=4,out_channels=16"
    release1("cltuner", "build", "conv2d", "--records", "store", "--shape", shape)
    assert applies("height=7,width=5") and applies("height=1000,width=1000")
    assert not applies("height=-1,width=-1,padding=2")
    assert not applies("height=6,width=6,padding=2000000000,stride=2000000000")
