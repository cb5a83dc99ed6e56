"""Times `cltuner space` on large spaces and on hostile input, and checks each answer.

    python3 bench/space.py [--peer]

The times cover the whole process. --peer also times Kernel Tuner, for at most 20 s a space.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

BUILD = Path(os.environ.get("CLPROBE_BUILD", "build")).resolve()
PEER_LIMIT_S = 20
PEER = """
import json, sys, time
from kernel_tuner.searchspace import Searchspace
spec = json.load(open(sys.argv[1]))
start = time.perf_counter()
size = Searchspace(spec["params"], spec["constraints"], max_threads=2**30).size
print(size, time.perf_counter() - start)
"""


class Case(NamedTuple):
    name: str
    params: dict[str, Any]
    constraints: list[str]
    valid: float | None  # None: not known from elsewhere


def tiles(dims: str, most: int, size: int) -> tuple[dict[str, Any], list[str]]:
    params = {kind + dim: list(range(1, most + 1)) for dim in dims for kind in "TLV"}
    rules = [r for d in dims for r in (f"{size} % T{d} == 0", f"T{d} % (L{d} * V{d}) == 0")]
    return params, [*rules, "LM * LN <= 256"]


def gemm(extended: bool) -> tuple[dict[str, Any], list[str]]:
    """The tiling rules of a two-level GEMM, with the parameters that CLBlast's Xgemm has."""
    params: dict[str, Any] = {"KWG": [16, 32], "KWI": [2]}
    params |= dict.fromkeys(["MWG", "NWG"], [16, 32, 64, 128])
    params |= dict.fromkeys(["MDIMC", "NDIMC", "MDIMA", "NDIMB"], [8, 16, 32])
    params |= dict.fromkeys(["VWM", "VWN"], [1, 2, 4, 8])
    params |= dict.fromkeys(["STRM", "STRN", "SA", "SB"], [0, 1])
    rules = ["KWG % KWI == 0"]
    for side, load in [("M", "MDIMA"), ("N", "NDIMB")]:
        rules += [f"{side}WG % ({dim} * VW{side}) == 0" for dim in (f"{side}DIMC", load)]
        rules.append(f"KWG % ((MDIMC * NDIMC) / {load}) == 0")
    if extended:
        params |= {"KWG": [8, 16, 32, 64], "KWI": [1, 2, 4, 8], "STAGES": [1, 2, 3]}
        params |= {"PADA": [0, 1, 4], "PADB": [0, 1, 4], "SPLIT": [1, 2, 4], "SWIZZLE": [1, 4, 8]}
        params |= dict.fromkeys(["MWG", "NWG"], [16, 32, 64, 96, 128, 256])
        rules += [
            "64 <= MDIMC * NDIMC <= 1024",
            "MWG * NWG <= 128 * MDIMC * NDIMC",
            "(SA or PADA == 0) and (SB or PADB == 0)",
            "4 * STAGES * KWG * (SA * (MWG + PADA) + SB * (NWG + PADB)) <= 49152",
            "1024 % (SPLIT * KWG) == 0",
        ]
    return params, rules


def digits(count: int) -> dict[str, Any]:
    return {f"P{i}": list(range(10)) for i in range(count)}


def sums_up_to(count: int, most: int) -> int:
    ways = [1] + [0] * most
    for _ in range(count):
        ways = [sum(ways[max(total - 9, 0) : total + 1]) for total in range(most + 1)]
    return sum(ways)


PUBLISHED = [
    Case("Xgemm", *gemm(False), 120_800),
    Case("tiles 1..32", *tiles("MN", 32, 960), 33_022),
    Case("tiles 1..100", *tiles("MN", 100, 3600), 355_058),
    Case("tiles M, N, K", *tiles("MNK", 22, 720_720), 4_403_400),
]
HUGE = [
    Case("GEMM, 19 parameters", *gemm(True), None),
    Case("1e18, a chain", digits(18), [f"P{i} != P{i + 1}" for i in range(17)], 10 * 9**17),
    Case("1e18, one sum", digits(18), [" + ".join(digits(18)) + " <= 70"], sums_up_to(18, 70)),
    Case("1e18, a call", digits(18), [f"sum([{','.join(digits(18))}]) <= 70"], sums_up_to(18, 70)),
]
HOSTILE = [
    Case(name, {"P": text}, [], None)
    for name, text in {
        "9**9**9": "[9**9**9]",
        "range(10**12)": "range(10**12)",
        "100,000 brackets": "(" * 100_000,
        "100,000 terms": "+".join(["1"] * 100_000),
        "nested loops": "[0 for x in range(10**6) for y in range(10**6) if x < 0]",
        "nested lists": "[[y for y in range(10**6)] for x in range(10**6)]",
    }.items()
]


def write_spec(case: Case, folder: Path) -> Path:
    (folder / "k.cl").write_text("kernel void k(global int *out) { *out = 1; }")
    spec = {"name": "k", "source": "k.cl", "kernel": "k", "global": [1]}
    args = [{"name": "out", "type": "int", "size": 1, "access": "out"}]
    path = folder / "k.json"
    path.write_text(
        json.dumps({**spec, "args": args, "params": case.params, "constraints": case.constraints})
    )
    return path


def measure(spec: Path) -> tuple[int, bytes, str]:
    """The exit code, the output, and the table's columns for the fastest of three runs."""
    runs = []
    for _ in range(3):
        command = [str(BUILD / "bin/cltuner"), "space", str(spec), "--sample", "10"]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            assert child.stdout
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        runs.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime))
    wall_s, cpu_s = min(runs)
    # The peak counts this interpreter's size at the fork too, so small figures are upper bounds.
    columns = f"{1e3 * wall_s:9.0f}{1e3 * cpu_s:8.0f}{usage.ru_maxrss / 1024:9.0f}"
    return os.waitstatus_to_exitcode(status), output, columns


def peer(spec: Path, valid: float | None) -> str:
    try:
        command = [sys.executable, "-c", PEER, str(spec)]
        done = subprocess.run(command, capture_output=True, timeout=PEER_LIMIT_S, check=True)
    except subprocess.TimeoutExpired:
        return f"  Kernel Tuner: over {PEER_LIMIT_S} s"
    size, seconds = done.stdout.split()
    assert int(size) == valid
    return f"  Kernel Tuner: {1e3 * float(seconds):.0f} ms"


def main() -> None:
    print(f"{'':22}{'points':>10}{'valid':>14}{'wall ms':>9}{'CPU ms':>8}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for case in PUBLISHED + HUGE + HOSTILE:
            spec = write_spec(case, Path(folder))
            code, output, columns = measure(spec)
            assert code == (2 if case in HOSTILE else 0), case.name
            if case in HOSTILE:
                print(f"{case.name:22}{'refused':>24}{columns}")
                continue
            found = json.loads(output)
            slack = 0.03 if found["estimated"] else 1e-15
            assert case.valid is None or abs(found["valid"] / case.valid - 1) < slack, case.name
            assert len(found["variants"]) == 10
            valid = f"~{found['valid']:.3g}" if found["estimated"] else f"{found['valid']:.8g}"
            if "--peer" in sys.argv and case in PUBLISHED:
                columns += peer(spec, case.valid)
            print(f"{case.name:22}{found['total']:10.3g}{valid:>14}{columns}", flush=True)


if __name__ == "__main__":
    main()
