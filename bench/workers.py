"""How far one coordinator goes, with simulated workers: no device is involved.

    python3 bench/workers.py [busy|many]

busy: 16 hosts of 16 workers, 0.2 to 0.6 s a trial, 20 ms a round trip. The share is measured by the
      workers, from the start of the first trial to the start of the last.
many: workers that answer at once, for the coordinator's own memory and CPU time.

Exits 1 if the workers are under 90% busy, or the coordinator takes 100 MB, or a trial among 100,000
costs it 1.5 times as much as one among 10,000.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

BUILD = Path(os.environ.get("CLPROBE_BUILD", "build")).resolve()
HOST = Path(__file__).resolve().with_name("simulated_host.py")
AXES = "ABCDEFGHIJ"
SOURCE = f"kernel void fill(global int *out) {{ out[get_global_id(0)] = {' + '.join(AXES)}; }}\n"
SPEC = {
    "name": "fill",
    "source": "fill.cl",
    "kernel": "fill",
    "params": {axis: list(range(8)) for axis in AXES},
    "global": [64],
    "args": [{"name": "out", "type": "int", "size": 64, "access": "out"}],
    "reference": {"params": dict.fromkeys(AXES, 0)},
}


class Rack(NamedTuple):
    hosts: int
    workers_each: int
    trial_s: float
    round_trip_s: float


class Run(NamedTuple):
    summary: dict[str, Any]
    cpu_s: float
    peak_mb: float
    trials: list[tuple[float, float]]


def tune(folder: Path, rack: Rack, store: str, strategy: str, budget: int) -> Run:
    logs = Path(tempfile.mkdtemp(dir=folder))
    via = shlex.join(map(str, [sys.executable, "-S", HOST, *rack[1:], logs]))
    words = [str(BUILD / "bin" / "cltuner"), "tune", "fill.json", "--json", "--records", store]
    words += ["--strategy", strategy, "--budget", str(budget), *["--via", via] * rack.hosts]
    with tempfile.TemporaryFile("w+") as errors:
        # The audit's Oclgrind is a child, whose memory would count as the coordinator's.
        env = os.environ | {"CLTUNER_OCLGRIND": ""}
        tuner = subprocess.Popen(words, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=errors)
        assert tuner.stdout
        output = tuner.stdout.read()
        # Until it is reaped, its own CPU time can be told from its children's.
        os.waitid(os.P_PID, tuner.pid, os.WEXITED | os.WNOWAIT)
        ticks = Path(f"/proc/{tuner.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        _, status, usage = os.wait4(tuner.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(errors.read())
    summary = json.loads(output)
    assert summary["variants"]["ok"] == budget, summary["variants"]
    trials = [trial for log in logs.iterdir() for trial in json.loads(log.read_text())]
    assert len(trials) == (summary["tried"] if rack.trial_s else 0)
    cpu_s = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    # An upper bound: the largest of the coordinator, its hosts and this process as it forked.
    return Run(summary, cpu_s, usage.ru_maxrss * 1024 / 1e6, trials)


def busy_share(run: Run, workers: int) -> float:
    first = min(began for began, _ in run.trials)
    last = max(began for began, _ in run.trials)
    return sum(min(ended, last) - began for began, ended in run.trials) / (last - first) / workers


def busy(folder: Path) -> bool:
    rack, budget, met = Rack(16, 16, 0.4, 0.02), 8000, True
    workers = rack.hosts * rack.workers_each
    print(f"{workers} simulated workers, {budget} trials")
    print(f"{'strategy':10}{'busy':>8}{'CPU ms a trial':>16}{'best ns':>10}")
    for strategy in ("random", "model"):
        run = tune(folder, rack, f"busy-{strategy}", strategy, budget)
        assert run.summary["workers"] == workers
        share, best_ns = busy_share(run, workers), run.summary["best"]["time_ns"]
        print(f"{strategy:10}{share:8.1%}{1e3 * run.cpu_s / budget:16.2f}{best_ns:10}", flush=True)
        met &= share >= 0.9
    return met


def many(folder: Path) -> bool:
    rack, met = Rack(1, 64, 0, 0), True
    print(f"{'instant workers':22}{'trials':>8}{'peak MB':>9}{'CPU us a trial':>16}")
    for strategy in ("random", "model"):
        for resumed in (False, True):
            costs_s = []
            for count in (10_000, 100_000):
                run = tune(folder, rack, f"{strategy}-{count}", strategy, count + resumed)
                assert run.summary["resumed"] == count * resumed
                costs_s.append(run.cpu_s / count)
                name = strategy + ", resuming" * resumed
                print(f"{name:22}{count:8}{run.peak_mb:9.0f}{1e6 * costs_s[-1]:16.0f}", flush=True)
                met &= run.peak_mb < 100
            met &= costs_s[1] < 1.5 * costs_s[0]
    return met


def main() -> int:
    parts = {"busy": busy, "many": many}
    if set(sys.argv[1:]) - set(parts):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "fill.cl").write_text(SOURCE)
        Path(folder, "fill.json").write_text(json.dumps(SPEC))
        return 0 if all([parts[name](Path(folder)) for name in sys.argv[1:] or parts]) else 1


if __name__ == "__main__":
    sys.exit(main())
