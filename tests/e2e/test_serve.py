"""`cltuner serve`, driven as a scheduler would."""

import json
import os
import signal
import subprocess
from pathlib import Path

import jsonschema
import pytest
from programs import QUICK, ROOT, command, run, run_json

SCHEMA = json.loads((ROOT / "schemas/serve.schema.json").read_text())
REPLY = jsonschema.Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": "#/$defs/reply"})
JOB = jsonschema.Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": "#/$defs/job"})
ARGS = [
    {"name": "y", "type": "int", "size": 64, "access": "out", "expect": "2 * i"},
    {"name": "x", "type": "int", "size": 64, "fill": "i"},
]
OPEN = {"id": "open", "job": "open", "workload": "twice", "spec": {"args": ARGS}}
CLOSE = {"id": "close", "job": "close", "workload": "twice"}
RIGHT = "y[i] = 2 * x[i];"
# Under Oclgrind, longer than the 4 ms that a launch can wait for its turn on a busy machine.
SLOW = "volatile int sum = 0; for (int k = 0; k < 160; k++) sum += k; " + RIGHT


def kernel(body, name="k", args="global int *y, global const int *x"):
    return f"kernel void {name}({args}) {{ int i = get_global_id(0); {body} }}\n"


def measure(name, body=RIGHT, **keys):
    candidate = {"source": {"text": kernel(body)}, "kernel": "k", "global": [64]} | keys
    return {"id": name, "job": "measure", "workload": "twice", "candidate": candidate}


def start(*options, env=QUICK):
    return subprocess.Popen(
        command("cltuner", "serve", "--records", "out", "--jobs", 1, *options),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, **env},
    )


def serve(*jobs, options=(), env=QUICK):
    """The final replies by id. A job that is text is sent as it is."""
    server = start(*options, env=env)
    lines = [job if isinstance(job, str) else json.dumps(job) for job in jobs]
    replies = list(map(json.loads, server.communicate("\n".join(lines), 120)[0].splitlines()))
    assert server.returncode == 0 and replies[0]["ready"]["hw"]["compute_units"]
    by_id = {}
    for reply in replies:
        REPLY.validate(reply)
        if reply.get("id") is None:
            by_id.setdefault(None, []).append(reply)
        elif "progress" not in reply:
            assert reply["id"] not in by_id
            by_id[reply["id"]] = reply.get("result") or reply["error"]
    return by_id


def ask(server, job):
    print(json.dumps(job), file=server.stdin, flush=True)
    replies = (reply for reply in map(json.loads, server.stdout) if "progress" not in reply)
    return next(reply for reply in replies if reply.get("id") == job["id"])


def journal():
    paths = Path("out").rglob("*.jsonl")
    return [line for path in paths for line in path.read_text().splitlines()]


def stored_text():
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() for path in files if path.suffix != ".jsonl")


def test_the_fastest_right_candidate_wins_and_losers_leave_only_a_line():
    two_steps = {
        "source": {
            "text": kernel("t[i] = x[i];", "a", "global int *t, global const int *x")
            + kernel(SLOW, "loser")
        },
        "args": [{"name": "t", "type": "int", "size": 64, "access": "temp"}],
        "steps": [
            {"kernel": "a", "global": [64], "args": ["t", "x"]},
            {"kernel": "loser", "global": [64], "args": ["y", "t"]},
        ],
    }
    jobs = [
        measure("slow", "int loser; " + SLOW),
        measure("wrong", "int loser; y[i] = 0;"),
        measure("fast", **{"global": ["min(64, hw.max_work_group_size)"]}),
        measure("broken", "loser"),
        measure("huge", local=[48]),
        measure("pipeline") | {"candidate": two_steps},
    ]
    for job in (OPEN, *jobs, CLOSE):
        JOB.validate(job)
    replies = serve(OPEN, *jobs, CLOSE)
    outcomes = [replies[job["id"]]["outcome"] for job in jobs]
    assert outcomes == ["ok", "wrong_result", "ok", "build_failed", "rejected", "ok"]
    assert replies["pipeline"]["launches"] < replies["slow"]["launches"]
    assert replies["close"]["winner"] == "fast"
    assert len(journal()) == len(jobs)
    assert RIGHT.encode() in stored_text() and b"loser" not in stored_text()
    assert run_json("clrecords", "run", "out", "twice", "--no-compile", env=QUICK)["correct"]
    run("clrecords", "verify", "out")


def test_a_malformed_job_costs_only_itself():
    stolen_output = [{"name": "z", "type": "int", "size": 1, "access": "out"}]
    bad = {
        "is open already": OPEN,
        "no workload 'other'": measure(0) | {"workload": "other"},
        'needs "candidate"': {"job": "measure", "workload": "twice"},
        '"job" is open': {"job": "dance"},
        '"workload"': {"job": "close", "workload": "twice", "worklaod": 1},
        "store: ": CLOSE | {"store": "no"},
        "tolerance": measure(0, tolerance={"atol": 1e9}),
        "belongs in the workload": measure(0, args=stolen_output),
        "global": measure(0, **{"global": ["n"]}),
        "missing.cl": measure(0, source="missing.cl"),
        "missing.json": OPEN | {"workload": "b", "spec": "missing.json"},
        '"expect"': OPEN | {"workload": "c", "spec": {"args": stolen_output}},
        "no_template": {"job": "tune", "spec": "no_template"},
    }
    garbage = ['{"job": ', "[]", "\0", "[" * 100_000, json.dumps(CLOSE) + " " * 9_000_000]
    jobs = [job | {"id": cause} for cause, job in bad.items()]
    replies = serve("\ufeff" + json.dumps(OPEN) + "\r", "", *garbage, *jobs, measure("good"))
    for cause in bad:
        assert replies[cause]["status"] == "CLREC_BAD_INPUT" and cause in replies[cause]["message"]
    assert sum("error" in reply for reply in replies[None]) == len(garbage)
    assert replies[None][-1]["result"]["winner"] == "good"


def test_a_reference_kernel_inherits_nothing_from_a_candidate():
    reference = {"source": {"text": kernel("y[i] = FACTOR * x[i];")}, "kernel": "k", "global": [64]}
    args = [{key: ARGS[0][key] for key in ARGS[0] if key != "expect"}, ARGS[1]]
    spec = {"args": args, "reference": reference | {"options": ["-DFACTOR=2"]}}
    local = [{"name": "scratch", "type": "int", "size": 4, "memory": "local"}]
    text = kernel(RIGHT, args="global int *y, global const int *x, local int *scratch")
    replies = serve(
        OPEN | {"spec": spec},
        OPEN | {"id": 1, "workload": "unbuildable", "spec": spec | {"reference": reference}},
        measure("orphan") | {"workload": "unbuildable"},
        measure("wrong", "y[i] = FACTOR * x[i];", options=["-DFACTOR=3"]),
        measure("right", source={"text": text}, args=local),
        CLOSE,
    )
    assert "does not compile" in replies["orphan"]["message"]
    assert replies["wrong"]["cause"] == "wrong_values"
    assert replies["close"]["winner"] == "right"


def test_a_hang_behind_a_launcher_costs_only_its_candidate():
    hang = measure("hang", "while (((volatile global const int *)x)[0] == 0) {}")
    options = ["--timeout", 2, "--via", "env", "--worker-path", command("cltuner")[0]]
    replies = serve(OPEN, hang, measure("good"), CLOSE | {"store": False}, options=options)
    assert (replies["hang"]["outcome"], replies["good"]["outcome"]) == ("timed_out", "ok")
    assert RIGHT.encode() not in stored_text()


def test_a_workload_and_its_worker_outlast_tunings():
    tune = {"id": "tune", "job": "tune", "spec": str(ROOT / "examples/specs/scale.json")}
    tune["shapes"] = [{"n": 300}]
    with start() as server:
        ask(server, OPEN)
        ask(server, measure("fast"))
        warm = set(family(server.pid))
        assert len(warm) >= 3  # the server, its host and a worker
        for budget in (2, 3):
            (summary,) = ask(server, tune | {"budget": budget})["result"]["devices"]
            assert summary["variants"]["ok"] == budget
        assert ask(server, measure("slow", SLOW))["result"]["outcome"] == "ok"
        assert warm <= set(family(server.pid))
        assert ask(server, CLOSE)["result"]["winner"] == "fast"
        server.stdin.close()


def test_an_interrupt_stores_what_was_measured():
    with start() as server:
        ask(server, OPEN)
        ask(server, measure("good"))
        server.send_signal(signal.SIGINT)
        assert json.loads(server.stdout.read())["result"]["winner"] == "good"
    assert server.returncode == 0


def family(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(member for child in children for member in family(int(child)))]


def private_bytes(pid):
    status = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return sum(int(status[key].split()[0]) for key in ("RssAnon", "RssShmem")) * 1024


@pytest.mark.heavy
def test_workers_stay_up_and_memory_is_bounded_over_thousands_of_jobs():
    """Each round's sources and data are 2 MB or more, so anything that is kept would show."""
    ballast = {"name": "ballast", "type": "int", "size": 1 << 19, "access": "temp"}
    shared = [*ARGS, {"name": "unread", "type": "char", "size": 1 << 16, "fill": 0}]
    snapshots = []
    with start() as server:
        for turn in range(40):
            ask(server, OPEN | {"spec": {"args": shared}})
            for number in range(50):
                text = kernel(f"/* {turn} {number} {'.' * 40_000} */ {RIGHT}")
                step = {"kernel": "k", "global": [64], "args": ["y", "x"]}
                candidate = {"source": {"text": text}, "steps": [step], "args": [ballast]}
                reply = ask(server, measure(number) | {"candidate": candidate})
                assert reply["result"]["outcome"] == "ok"
            ask(server, CLOSE | {"store": False})
            snapshots.append({pid: private_bytes(pid) for pid in family(server.pid)})
        server.stdin.close()
    early, late = snapshots[4], snapshots[-1]
    assert early.keys() == late.keys()
    assert max(late[pid] - early[pid] for pid in early) < 16 << 20
