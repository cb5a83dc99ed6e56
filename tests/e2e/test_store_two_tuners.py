"""Two real tuners write one store at once."""

import subprocess

from programs import ROOT, command, run, run_json
from stores import records, trials


def test_two_tuners_lose_no_trial_and_leave_a_record_that_loads():
    spec = ROOT / "tests" / "support" / "store_tools" / "fill.json"
    tune = command("cltuner", "tune", spec, "--records", "store", "--jobs", 1)
    tuners = [subprocess.Popen(tune) for _ in range(2)]
    assert [tuner.wait(timeout=600) for tuner in tuners] == [0, 0]
    run("clrecords", "verify", "store")
    assert {row["WX"] for row in trials("store") if row["status"] == "ok"} == {"1", "2", "4", "8"}
    assert len(records("store")) == 1
    assert run_json("clrecords", "run", "store", "fill", "--no-compile")["loaded_from"] == "binary"
