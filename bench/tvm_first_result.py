"""How much sooner the exported network gives its first result than the same network from source.

    python3 examples/tvm/resnet18.py --size 32 --time-limit 60
    python3 bench/tvm_first_result.py out image.f32

The target is 20 times. Each run is a new process with empty driver caches, and is timed from
opening the store to reading the scores.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

CLASSIFY = Path(os.environ.get("CLPROBE_BUILD", "build")) / "examples" / "tvm" / "classify"


def first_result_ms(store: Path, image: Path, compiles: bool) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        line = [CLASSIFY, store, image, Path(scratch) / "scores", *["--compile"] * compiles]
        caches = {"POCL_CACHE_DIR": scratch, "CUDA_CACHE_DISABLE": "1"}
        said = subprocess.check_output(list(map(str, line)), env=os.environ | caches, text=True)
    found = re.match(r"(nothing )?compiled: first result in ([\d.]+) ms", said)
    if not found or bool(found[1]) == compiles:
        sys.exit(f"unexpected: {said}")
    return float(found[2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("image", type=Path)
    options = parser.parse_args()
    stored = statistics.median(
        first_result_ms(options.store, options.image, False) for _ in range(3)
    )
    with tempfile.TemporaryDirectory() as scratch:
        bare = Path(scratch) / "store"
        shutil.copytree(options.store, bare, ignore=shutil.ignore_patterns("binaries"))
        source = first_result_ms(bare, options.image, True)
    print(
        f"from binaries {stored:.0f} ms, from source {source:.0f} ms: {source / stored:.1f} times"
    )
    sys.exit(source < 20 * stored)


if __name__ == "__main__":
    main()
