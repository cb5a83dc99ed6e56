"""How near a search of a few seconds comes to the best, on the whole gemm template.

    python3 bench/short_search.py [cold] [hinted]

cold: five searches of 4096 cubed with --no-hints and --time-limit 12. The median winner must be
within 1.5% of the best known variant, which is the fastest of the template's hints for that shape
and of the five winners.

hinted: on five shapes that have no hints of their own, a search with --time-limit 6 must reach 0.95
of the speed of one with --time-limit 60. Both have the template's hints, and their seeds differ.

Each search has an empty store, and the drivers' caches are off. `cltuner compare` then times the
winners in turns. Exits with 1 if a target is missed.

--resume saves 45 s. A long search then goes on from the short one's store for the other 54 s, and
its finals time both winners in turns. It starts its workers twice, so it builds a few percent less.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from race import say, verdict

Json = dict[str, Any]
BIN = Path(os.environ.get("CLPROBE_BUILD", "build")).resolve() / "bin"
CACHES_OFF = {"CUDA_CACHE_DISABLE": "1", "POCL_KERNEL_CACHE": "0"}
MAX_COLD_LOSS, MIN_HINTED_SPEED = 0.015, 0.95
COLD_S, SHORT_S, LONG_S = 12, 6, 60
# Square, a vision transformer's layer, a few tokens, tall, and aligned to nothing.
NEW_SHAPES = (
    (1536, 1536, 1536),
    (577, 1024, 4096),
    (8, 11008, 4096),
    (16384, 128, 512),
    (613, 1499, 911),
)


def spelled(values: Json) -> str:
    return ",".join(f"{name}={value}" for name, value in values.items())


class Bench:
    """Copies of the template, each with a name of its own by which `compare` finds its record."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        for path in Path(__file__).resolve().parents[1].glob("templates/*/*"):
            shutil.copy(path, folder)
        self.spec: Json = json.loads((folder / "gemm.json").read_text())
        self.hints: list[Json] = json.loads((folder / self.spec["hints"]).read_text())["hints"]

    def run(self, program: str, *words: object) -> str:
        command = [str(word) for word in (BIN / program, *words)]
        settings = os.environ | CACHES_OFF
        done = subprocess.run(
            command, cwd=self.folder, env=settings, capture_output=True, text=True
        )
        if done.returncode:
            raise SystemExit(f"{' '.join(command)}: exit {done.returncode}\n{done.stderr[-1500:]}")
        return done.stdout

    def cltuner(self, *words: object) -> Any:
        return json.loads(self.run("cltuner", *words, "--json", "--device", self.options.device))

    def write_spec(self, name: str, shape: Json, **changes: Json) -> str:
        spec = self.spec | {"name": name, "shape": shape} | changes
        (self.folder / f"{name}.json").write_text(json.dumps(spec))
        return name

    def hinted_at(self, shape: Json) -> list[Json]:
        entries = (entry for entry in self.hints if entry.get("shape") == shape)
        return [variant for entry in entries for variant in entry["variants"]]

    def search(self, name: str, shape: Json, seconds: float, *flags: object) -> Any:
        self.write_spec(name, shape)
        limit_s, began = seconds * self.options.effort, time.monotonic()
        summary = self.cltuner(
            "tune", f"{name}.json", "--records", f"{name}.records", "--time-limit", limit_s, *flags
        )
        (self.folder / f"{name}.summary").write_text(json.dumps(summary))
        say(
            f"{name}: {summary['tried']} trials and {summary['builds']} builds in {limit_s:g} s, "
            f"{time.monotonic() - began:.1f} s with the finals\n"
            f"  {spelled(summary['best']['params'])}: {summary['best']['time_ns'] / 1e3:.1f} us"
        )
        return summary

    def relative_times(self, names: list[str]) -> list[float]:
        """Each one's time over the first's."""
        stores = [path for name in names for path in self.folder.glob(f"{name}.records")]
        merged = f"{names[-1]}.merged"
        self.run("clrecords", "merge", merged, *stores)
        report = self.cltuner("compare", *(f"{name}.json" for name in names), "--records", merged)
        if not report["agree"]:
            raise SystemExit(f"the winners' outputs differ: {report}")
        for row in report["specs"]:
            say(
                f"  {row['name']:<12}{row['time_ns'] / 1e3:10.1f} us, "
                f"{row['ratio']:.4f} +- {row['ratio_error']:.4f} of the first"
            )
        return [row["ratio"] for row in report["specs"]]

    def cold(self) -> bool:
        shape = dict.fromkeys("mnk", self.options.size)
        if not self.hinted_at(shape):
            raise SystemExit(f"the template knows no best variant at {spelled(shape)}")
        hint = min(self.hinted_at(shape), key=lambda variant: variant["time_ns"])["params"]
        names = [self.write_spec("known", shape, params={k: [v] for k, v in hint.items()})]
        for seed in range(1, self.options.count + 1):
            names.append(f"cold_{seed}")
            self.search(names[-1], shape, COLD_S, "--no-hints", "--seed", seed)
        times = self.relative_times(names)
        loss = statistics.median(times[1:]) / min(times) - 1
        text = f"No hints: the median is {loss:.2%} behind the best; at most {MAX_COLD_LOSS:.1%}"
        return verdict(text, loss <= MAX_COLD_LOSS)

    def speed_of_short_search(self, short: str, long: str, shape: Json) -> float:
        early = self.search(short, shape, SHORT_S, "--seed", 1)["best"]["params"]
        if not self.options.resume:
            self.search(long, shape, LONG_S, "--seed", 2)
            return self.relative_times([short, long])[1]
        summary = self.search(short, shape, LONG_S - SHORT_S, "--seed", 2)
        if summary["best"]["params"] == early:
            return 1
        finalists = summary["shapes"][0]["finalists"]
        (early_ns,) = (each["time_ns"] for each in finalists if each["params"] == early)
        return float(summary["best"]["time_ns"] / early_ns)

    def hinted(self) -> bool:
        speeds = []
        for i, sides in enumerate(NEW_SHAPES[: self.options.count], 1):
            shape = {k: -(-v // self.options.shrink) for k, v in zip("mnk", sides, strict=True)}
            if self.hinted_at(shape):
                raise SystemExit(f"the template has hints for {spelled(shape)}; choose another")
            say(spelled(shape))
            speeds.append(self.speed_of_short_search(f"short_{i}", f"long_{i}", shape))
            say(f"  the short search reaches {speeds[-1]:.3f}")
        listed = ", ".join(f"{speed:.3f}" for speed in speeds)
        text = f"With hints: {listed} of the long searches' speed; each at least {MIN_HINTED_SPEED}"
        return verdict(text, min(speeds) >= MIN_HINTED_SPEED)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = {"cold": Bench.cold, "hinted": Bench.hinted}
    parser.add_argument("parts", nargs="*", default=list(parts), help="cold, hinted or both")
    parser.add_argument("--device", default="0", help="as for cltuner")
    parser.add_argument(
        "--work", type=Path, help="a new folder in which to keep the stores and summaries"
    )
    parser.add_argument("--resume", action="store_true", help="see above")
    rehearsal = parser.add_argument_group("for a rehearsal")
    rehearsal.add_argument("--count", type=int, default=5, help="seeds, and shapes")
    rehearsal.add_argument("--effort", type=float, default=1, help="multiplies every time limit")
    rehearsal.add_argument("--size", type=int, default=4096, help="m, n and k of `cold`")
    rehearsal.add_argument("--shrink", type=int, default=1, help="divides the sides of `hinted`")
    options = parser.parse_args()
    if set(options.parts) - set(parts):
        parser.error(f"the parts are {' and '.join(parts)}")
    with tempfile.TemporaryDirectory() as scratch:
        if options.work:
            options.work.mkdir(parents=True)
        bench = Bench(options, (options.work or Path(scratch)).resolve())
        met = [parts[name](bench) for name in options.parts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
