"""cltuner replay: a search over a table of times."""

import itertools
import json
import random
import subprocess
from pathlib import Path

from programs import BUILD, run, run_json


def write_table(name="times.csv", scale=1, shuffle=False):
    """Under 1,000 rows; the best is X=12, Y=4, KIND=tiled, at 0.5 ms."""
    rows = []
    for x, y, kind in itertools.product(range(1, 33), range(1, 17), ("plain", "tiled")):
        time = scale * (0.5 + abs(x - 12) / 10 + abs(y - 4) / 5 + (kind == "plain"))
        if x * y <= 400:
            rows.append(f"{x},{y},{kind},{'' if x * y > 300 else time}\n")
    if shuffle:
        random.Random(1).shuffle(rows)
    Path(name).write_text("X,Y,KIND,time_ms\n" + "".join(rows))
    return len(rows)


def replay(*args, table="times.csv"):
    return run_json("cltuner", "replay", table, *args)


def test_the_model_finds_the_best_row_within_its_budget():
    write_table()
    for batch in (["--batch", 1], ["--batch", 8], ["--batch", 8, "--rolling"]):
        result = replay("--budget", 90, "--seed", 3, *batch)
        assert (result["strategy"], result["evaluated"]) == ("model", 90)
        assert result["best"] == {
            "params": {"X": 12, "Y": 4, "KIND": "tiled"},
            "time_ns": 500000,
            "fraction_of_optimum": 1,
        }


def test_the_result_follows_from_the_seed_not_from_the_order_of_rows():
    write_table()
    write_table("shuffled.csv", shuffle=True)
    plain = json.loads(run("cltuner", "replay", "times.csv", "--budget", 30, "--seed", 1).stdout)
    assert plain == replay("--budget", 30, "--seed", 1, table="shuffled.csv")
    assert plain != replay("--budget", 30, "--seed", 2)


def test_it_says_why_it_stopped():
    rows = write_table()
    whole = replay("--budget", 5000)
    assert (whole["strategy"], whole["stopped"]) == ("exhaustive", "exhausted")
    assert whole["evaluated"] == rows
    assert whole["failed"] == Path("times.csv").read_text().count(",\n")
    assert replay("--budget", 5)["stopped"] == "budget"
    assert replay()["stopped"] == "converged"


def test_a_warm_start_begins_with_the_other_tables_winner():
    write_table()
    write_table("other.csv", scale=7)
    assert replay("--budget", 1, "--warm", "other.csv")["best"]["time_ns"] == 500000
    Path("other.csv").write_text("Z,time_ms\n1,1\n")
    assert "warm" in run("cltuner", "replay", "times.csv", "--warm", "other.csv", code=2).stderr


def test_bad_tables_and_tables_of_failures():
    assert "times.csv" in run("cltuner", "replay", "times.csv", code=2).stderr
    Path("times.csv").write_text("X,time_ms\n1,soon\n")
    assert "times.csv: line 2" in run("cltuner", "replay", "times.csv", code=2).stderr
    Path("times.csv").write_text("X,time_ms\n1,\n2,\n")
    result = run_json("cltuner", "replay", "times.csv", code=3)
    assert (result["evaluated"], result["best"]) == (2, None)


def test_it_reads_an_exported_journal():
    subprocess.run([BUILD / "tests/report_store", "store", "hostile", "200"], check=True)
    export = ["export", "store", "--format", "csv", "--shape", "rows=1080", "--out", "times.csv"]
    run("clrecords", *export)
    result = replay("--strategy", "exhaustive")
    assert (result["evaluated"], result["failed"]) == (200, 8)
    assert len(result["best"]["params"]) == 6
    assert result["best"]["params"]["TILE"] == 4
