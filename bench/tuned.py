"""What `clrecords exec --tuned` adds to a launch, with a tuned local size and with a replacement.

It times bench_launches on the first platform, which must be that of device 0.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

BUILD = Path(os.environ.get("CLPROBE_BUILD", "build")).resolve()
CLIENT = BUILD / "tests" / "bench_launches"
ROUNDS = 100
TARGET_NS = 2000
REPLACEMENT = (
    "kernel void mine(global int *z, global int *x, global int *y, int a)"
    "{ size_t i = get_global_id(0); z[i] = y[i] + x[i] * a; }"
)


def run(*words: object) -> str:
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stdout


def tuned_ns(store: Path, *options: str) -> float:
    report = store / "report"
    words = ["exec", store, "--tuned", "--report", report, *options, "--", CLIENT, ROUNDS]
    launch_ns = float(run(BUILD / "bin" / "clrecords", *words))
    (entry,) = json.loads(report.read_text())["tuned"]
    if entry["unchanged"] or not entry["launches"]:
        raise SystemExit(f"the record was not applied to every launch: {entry}")
    return launch_ns


def main() -> None:
    cltuner = BUILD / "bin" / "cltuner"
    with tempfile.TemporaryDirectory() as scratch:
        resized, replaced = Path(scratch, "resized"), Path(scratch, "replaced")
        run(cltuner, "capture", "--out", resized, "--", CLIENT)
        shutil.copytree(resized, replaced)
        (captured,) = replaced.glob("*.json")
        spec = {"replaces": captured.name, "source": {"text": REPLACEMENT}, "kernel": "mine"}
        (replaced / "mine.json").write_text(json.dumps(spec | {"global": [4096], "local": [64]}))
        run(cltuner, "tune", resized, "--budget", 6, "--jobs", 2)
        run(cltuner, "build", replaced / "mine.json", "--records", replaced)

        plain_ns = float(run(CLIENT, ROUNDS))
        print(f"without the layer     {plain_ns:6.0f} ns a launch; target: under {TARGET_NS} more")
        print(f"a tuned local size    {tuned_ns(resized) - plain_ns:+6.0f} ns")
        print(f"a replacement         {tuned_ns(replaced) - plain_ns:+6.0f} ns")
        print(f"the same, preloaded   {tuned_ns(replaced, '--preload') - plain_ns:+6.0f} ns")


if __name__ == "__main__":
    main()
