"""Stores made without a device, by the program in tests/support/store_tools."""

import csv
import io
import json
import os
import shutil
import struct
import subprocess
from pathlib import Path

from programs import BUILD, ROOT, run, run_json

WRITER = str(BUILD / "tests" / "store_writer")
# A sanitizer's runtime would otherwise insist on being loaded first.
FAULTS = {
    "LD_PRELOAD": str(BUILD / "tests" / "libstore_faults.so"),
    "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
}


def spec(version=1):
    """A spec with a data file. Each version has another source, and so another key."""
    folder = Path(f"spec{version}")
    if not folder.exists():
        folder.mkdir()
        tools = ROOT / "tests" / "support" / "store_tools"
        source = (tools / "fill.cl").read_text()
        (folder / "fill.cl").write_text(source.replace("1.0f", f"{version}.0f"))
        header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (64,), }".ljust(117) + b"\n"
        data = struct.pack("<64f", *[version] * 64)
        (folder / "want.npy").write_bytes(b"\x93NUMPY\x01\x00\x76\x00" + header + data)
        body = json.loads((tools / "fill.json").read_text())
        body["args"][0]["expect"] = {"file": "want.npy"}
        (folder / "fill.json").write_text(json.dumps(body))
    return str(folder / "fill.json")


def action(put, wx, time_ns=0, version=1, **more):
    fields = {"spec": spec(version), "shape": {"n": 64}, "params": {"WX": wx}, "time_ns": time_ns}
    return {"put": put, **fields, "binary": f"code {version} {wx}\n", **more}


def tuned(wx, time_ns, **more):
    return [action("trial", wx, time_ns, **more), action("record", wx, time_ns, **more)]


def script(actions):
    return "".join(json.dumps(one) + "\n" for one in actions)


def try_write(store, actions, **faults):
    """The writer's exit code, and its answer to each action that it finished."""
    done = subprocess.run(
        [WRITER, str(store)],
        input=script(actions),
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, **FAULTS, **{key: str(value) for key, value in faults.items()}},
        timeout=300,
    )
    return done.returncode, done.stdout.splitlines()


def write(store, actions):
    assert try_write(store, actions) == (0, ["ok"] * len(actions))
    return store


class LiveWriter:
    """A writer that keeps its store open, like a running tuner."""

    def __init__(self, store):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([WRITER, str(store)], text=True, **pipes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=300)
        assert self.process.returncode == 0

    def send(self, actions):
        self.process.stdin.write(script(actions))
        self.process.stdin.flush()

    def do(self, actions):
        self.send(actions)
        assert [self.process.stdout.readline() for _ in actions] == ["ok\n"] * len(actions)


def contents(store):
    root = Path(store)
    return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def only(store, pattern):
    (path,) = Path(store).glob(pattern)
    return path


def copy(store, name):
    shutil.rmtree(name, ignore_errors=True)
    return shutil.copytree(store, name)


def flip(path, at, bit=0):
    data = bytearray(path.read_bytes())
    data[at] ^= 1 << bit
    path.write_bytes(data)


def records(store):
    return run_json("clrecords", "list", store)


def trials(store, *options, damaged=False, with_retimed=False):
    """A busy machine can look like a change of speed at any time, which adds rows."""
    done = run("clrecords", "export", store, "--format", "csv", *options, code=None)
    assert done.returncode in ((1,) if damaged else (0, 3)), done.stderr
    rows = csv.DictReader(io.StringIO(done.stdout))
    retimed = "timed again after a change of speed"
    return [row for row in rows if with_retimed or row["message"] != retimed]
