"""Tunes the FP16 templates, and times each winner beside its peer, in one run on an NVIDIA GPU.

    python3 bench/transformer.py [--seconds 10] [--only gemm_f16,attention]

The method is that of templates.py: a new process loads the winner, checks it and times each launch
between events. The peers run through PyTorch in a CUDA graph, which saves them about 2 us a call.
Both sides get uniform random data. Ours is timed after 50 ms of launches, by when matrix cores have
slowed the clock. The targets go by a peer that starts rested; a second line has it warmed up too.
Exits with 1 if a target is missed.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from templates import Case, Torch, report, run_json, time_ours

LAYERS_TARGET = 0.75  # of the geometric mean
WARM_UP_S = 0.05


def product(m: int, n: int, k: int, target: float | None = None) -> Case:
    return Case(f"gemm_f16-{m}x{n}x{k}", "gemm_f16", {"m": m, "n": n, "k": k}, target)


def prefill(head_size: int) -> Case:
    shape = {"batch": 4, "heads": 16, "kv_heads": 16, "queries": 4096, "keys": 4096, "causal": 1}
    return Case(f"attention-{head_size}", "attention", shape | {"head_size": head_size}, 0.85, 1.5)


def decoding(kv_heads: int, keys: int) -> Case:
    shape = {"batch": 4, "heads": 32, "kv_heads": kv_heads, "queries": 1, "keys": keys}
    shape |= {"head_size": 128, "causal": 1}
    return Case(f"attention-decoding-{kv_heads}", "attention", shape, 0.75, 1.5)


LAYERS = [product(m, n, 4096) for m in (16, 128, 2048) for n in (4096, 11008, 12288)]
CASES = [
    product(4096, 4096, 4096, 0.85),
    product(8192, 8192, 8192, 0.85),
    *LAYERS,
    prefill(64),
    prefill(128),
    decoding(32, 8192),
    decoding(8, 32768),
    Case("gemv_q4", "gemv_q4", {"m": 28672, "n": 8192}, 0.75),
    Case("rmsnorm", "rmsnorm", {"rows": 32768, "cols": 4096}, 0.9, 1.5),
]


class HalfTorch(Torch):
    """cuBLAS and PyTorch's attention back ends, with FP16 data and FP32 sums."""

    def __init__(self) -> None:
        super().__init__()
        self.torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False

    def halves(self, *shape: int) -> Any:
        return self.random(*shape).half()

    def rested_and_warm(self, peer: str, call: Callable[[], object]) -> dict[str, float]:
        self.torch.cuda.synchronize()
        time.sleep(0.2)
        rested = self.measure(call)
        for _ in range(round(WARM_UP_S / rested)):
            call()
        return {peer: rested, f"{peer}, warm": self.measure(call)}

    def linear(self, m: int, n: int, k: int) -> dict[str, float]:
        a, b, out = self.halves(m, k), self.halves(n, k), self.halves(m, n)
        return self.rested_and_warm("cuBLAS", lambda: self.torch.mm(a, b.T, out=out))

    def attention(self, s: dict[str, int], peer: str, backend: str) -> dict[str, float]:
        q, k, v = (self.halves(s["batch"], s["heads"], s["keys"], s["head_size"]) for _ in range(3))
        nn = self.torch.nn
        with nn.attention.sdpa_kernel(getattr(nn.attention.SDPBackend, backend)):
            attend = nn.functional.scaled_dot_product_attention
            return self.rested_and_warm(peer, lambda: attend(q, k, v, is_causal=True))


def work_of(case: Case) -> tuple[int, str]:
    """The operations or the bytes of one call, and the unit of their rate."""
    s = case.shape
    if case.template == "gemm_f16":
        return 2 * s["m"] * s["n"] * s["k"], "GFLOP/s"
    if case.template == "gemv_q4":
        return s["m"] * s["n"] // 32 * 18, "GB/s"
    if case.template == "rmsnorm":
        return 4 * s["rows"] * s["cols"], "GB/s"
    if s["queries"] == 1:
        return 4 * s["batch"] * s["kv_heads"] * s["keys"] * s["head_size"], "GB/s"
    return 2 * s["batch"] * s["heads"] * s["queries"] * s["keys"] * s["head_size"], "GFLOP/s"


def time_peers(case: Case, torch: HalfTorch) -> dict[str, float]:
    """The first is the one that the target names."""
    work, unit = work_of(case)
    if unit == "GB/s":
        return {"copy": torch.copy(work)}
    if case.template == "gemm_f16":
        return torch.linear(**case.shape)
    flash = torch.attention(case.shape, "flash", "FLASH_ATTENTION")
    return flash | torch.attention(case.shape, "cuDNN", "CUDNN_ATTENTION")


def benchmark(cases: list[Case], args: argparse.Namespace, records: Path) -> bool:
    device, torch = run_json("clprobe", "--device", args.device)["device"], HalfTorch()
    if torch.name != device["name"]:
        sys.exit(f"--device {args.device} is {device['name']}, and the peers are on {torch.name}")
    print(f"{device['name']}, driver {device['driver_version']}, PyTorch {torch.torch.__version__}")
    met, layer_ratios = True, []
    for case in cases:
        try:
            ours, note = time_ours(case, args.device, args.seconds, records)
        except RuntimeError as error:
            print(f"{case.label}: {error}", flush=True)
            met = False
            continue
        for rank, (peer, theirs) in enumerate(time_peers(case, torch).items()):
            target = None if rank else case.target
            met &= report(case.label, work_of(case), ours, peer, theirs, target)
            layer_ratios += [theirs / ours] if case in LAYERS and not rank else []
        print(f"    {ours * 1e6:.1f} us after {note}")
    if len(layer_ratios) == len(LAYERS):
        mean = statistics.geometric_mean(layer_ratios)
        verdict = f"target {LAYERS_TARGET:.2f}: {'met' if mean >= LAYERS_TARGET else 'MISSED'}"
        print(f"the layers of a 7B model, geometric mean: {mean:.2f}x  {verdict}")
        met &= mean >= LAYERS_TARGET
    return met


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--device", default="0")
    parser.add_argument(
        "--seconds", type=float, default=10, help="of tuning; large data gets 1.5 times this"
    )
    parser.add_argument("--only", default="", help="labels' beginnings")
    parser.add_argument("--records", type=Path, help="keep the store here")
    args = parser.parse_args()
    cases = [case for case in CASES if case.label.startswith(tuple(args.only.split(",")))]
    if not cases:
        parser.error(f"no label starts with {args.only}")
    os.environ["CUDA_CACHE_DISABLE"] = "1"
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if benchmark(cases, args, args.records or Path(scratch)) else 1)


if __name__ == "__main__":
    main()
