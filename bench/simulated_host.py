"""Stands in for `cltuner worker`: speaks its protocol, and waits where that would build and launch.

    --via 'python3 simulated_host.py WORKERS TRIAL_S ROUND_TRIP_S LOG_FOLDER'

It leaves a file in LOG_FOLDER with the start and the end of each trial that took any time.
"""

import heapq
import itertools
import json
import os
import random
import select
import struct
import sys
import time
import zlib
from pathlib import Path
from typing import Any

Head = dict[str, Any]
HEADER = struct.Struct("<4sIIQ")
BINARY = b"\x7fELF" + bytes(50_000)
DEVICE = {
    "index": 0,
    "device": {"name": "Simulated", "type": "gpu"},
    "warp_size": 32,
    "max_work_group_size": 1024,
    "max_work_item_sizes": [1024, 1024, 64],
    "local_mem_bytes": 49152,
    "identity": {
        "model": {"vendor": "None", "name": "Simulated", "compute_units": 1, "adreno_model": 0},
        "driver": {"platform_version": "1", "device_version": "1", "driver_version": "1"},
    },
}


def protocol() -> int:
    header = Path(__file__).resolve().parent.parent / "support/link/message.h"
    return int(header.read_text().partition("CLR_PROTOCOL = ")[2].split()[0])


def kernel_time_ns(params: dict[str, int]) -> int:
    """A bowl whose axes interact, with a roughness of 10% that is the same at every visit."""
    values = list(params.values())
    bowl = sum((v - 3) ** 2 + (v - w) ** 2 for v, w in itertools.pairwise([*values, 5]))
    return int(1e5 * (1 + bowl / 40) * (1 + zlib.crc32(bytes(values)) / 2**32 / 10))


class Host:
    def __init__(self, trial_s: float, round_trip_s: float) -> None:
        self.trial_s = trial_s
        self.one_way_s = round_trip_s / 2
        self.outbox: list[tuple[float, int, bytes]] = []
        self.order = itertools.count()
        self.free_at: dict[int, float] = {}
        self.cutoff_ns = 0.0
        self.trials: list[tuple[float, float]] = []

    def say(self, at: float, worker: int, head: Head, payload: bytes = b"") -> None:
        text = json.dumps(head).encode()
        frame = HEADER.pack(b"CLRM", worker, len(text), len(payload)) + text + payload + b"\n"
        heapq.heappush(self.outbox, (at + self.one_way_s, next(self.order), frame))

    def try_variants(self, began: float, worker: int, head: Head) -> None:
        # A program that variants share takes as long as all their own, so sharing does not pay.
        lengths = (self.trial_s * random.uniform(0.5, 1.5) for _ in head["items"])
        spans = list(itertools.pairwise(itertools.accumulate(lengths, initial=began)))
        ended = self.free_at[worker] = spans[-1][1]
        if "race" in head:
            self.trials += spans if self.trial_s else []
            self.say(ended, worker, {"type": "built", "build_ns": int(1e9 * (ended - began))})
        times = [kernel_time_ns(item["params"]) for item in head["items"]]
        for time_ns in times:
            self.say(ended, worker, {"type": "result", "outcome": "ok", "time_ns": time_ns})
        close = not self.cutoff_ns or min(times) <= self.cutoff_ns
        wanted = head.get("binary") == "always" or ("binary" in head and close)
        self.say(ended, worker, {"type": "done"}, BINARY if wanted else b"")

    def hear(self, worker: int, head: Head) -> None:
        at = max(time.monotonic() + self.one_way_s, self.free_at.get(worker, 0))
        self.cutoff_ns = head.get("cutoff_ns", self.cutoff_ns)
        if head["type"] == "probe":
            self.say(at, worker, {"type": "probed", "reply": {"result": [DEVICE]}})
        elif head["type"] == "open":
            self.say(at, worker, {"type": "opened"})
        elif head["type"] == "case" and head.get("fill"):
            self.say(at, worker, {"type": "filled", "case": head["case"]})
        elif "items" in head:
            self.try_variants(at, worker, head)

    def hear_all(self, received: bytes) -> bytes:
        """Returns what is left of a message that has not come whole."""
        at = 0
        while len(received) - at >= HEADER.size:
            _, worker, head_size, payload_size = HEADER.unpack_from(received, at)
            body = at + HEADER.size
            if body + head_size + payload_size >= len(received):
                break
            self.hear(worker, json.loads(received[body : body + head_size]))
            at = body + head_size + payload_size + 1
        return received[at:]

    def serve(self, workers: int) -> None:
        out = sys.stdout.buffer
        out.write(b"cltuner-worker-protocol %d 0.0.0\n" % protocol())
        self.say(0, 0, {"type": "hello", "cores": workers, "memory_bytes": 2**40})
        received, spoke = b"", time.monotonic()
        while True:
            now = time.monotonic()
            if now - spoke >= 1:
                self.say(now, 0, {"type": "alive"})
                spoke = now
            while self.outbox and self.outbox[0][0] <= now:
                out.write(heapq.heappop(self.outbox)[2])
            out.flush()
            if select.select([0], [], [], self.outbox[0][0] - now if self.outbox else 1)[0]:
                more = os.read(0, 1 << 20)
                if not more:
                    return
                received = self.hear_all(received + more)


def main() -> None:
    workers, trial_s, round_trip_s, folder = sys.argv[1:5]
    host = Host(float(trial_s), float(round_trip_s))
    try:
        host.serve(int(workers))
    finally:
        Path(folder, f"{os.getpid()}.json").write_text(json.dumps(host.trials))


if __name__ == "__main__":
    main()
