"""Tiny specs for the tuner's tests, and the shim (tests/support/shim) that watches the driver."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

from programs import BUILD, command, run
from stores import FAULTS, trials

TAG = 0x5EED00000000

# V is a macro only where the source names it; otherwise all variants share one build.
KERNEL = """
kernel void twice(global float *dst, global float *src, int n, ulong tag)
{
    const int i = get_global_id(0), v = (int)tag;
    float value = 2 * src[i];
    %s
    dst[i] = value;
}
"""


def write_spec(variants, body="", *, own_builds=False, folder=".", **changes):
    """Variants are tried in order, and N takes N + 1 ms. A key changed to None is left out."""
    spec = {
        "source": "twice.cl",
        "kernel": "twice",
        "shape": {"n": 64},
        "params": {"V": list(variants)},
        "start": [{"V": variant} for variant in variants],
        "global": ["n"],
        "local": [8],
        "args": arguments(),
        **changes,
    }
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "twice.cl").write_text(KERNEL % (body + ("(void)V;" if own_builds else "")))
    path = Path(folder, "twice.json")
    path.write_text(json.dumps({key: value for key, value in spec.items() if value is not None}))
    return path


def arguments(expect=True, **changes):
    """The arguments of KERNEL, with changes by name."""
    args = [
        {"name": "dst", "type": "float", "size": "n", "access": "out"},
        {"name": "src", "type": "float", "size": "n", "fill": "i + 1"},
        {"name": "n", "type": "int", "value": "n"},
        {"name": "tag", "type": "ulong", "value": f"{TAG} + V"},
    ]
    if expect:
        args[0]["expect"] = "2 * i + 2"
    return [{**arg, **changes.get(arg["name"], {})} for arg in args]


def shim(plan="", **settings):
    """The environment for one run, whose log starts empty."""
    log = Path("shim.log").resolve()
    log.write_text("")
    return {
        "LD_PRELOAD": str(BUILD / "tests" / "libdriver_shim.so"),
        "ASAN_OPTIONS": FAULTS["ASAN_OPTIONS"],
        "SHIM_LOG": str(log),
        "SHIM_PLAN": plan,
        **{f"SHIM_{key.upper()}": str(value) for key, value in settings.items()},
    }


def log():
    """(process, event, variant) for each event of the last run."""
    lines = Path("shim.log").read_text().split("\n")[:-1]
    return [(int(pid), event, int(variant)) for pid, event, variant in map(str.split, lines)]


def logged(wanted):
    return sorted(variant for _, event, variant in log() if event == wanted)


def shimmed(program, *args, plan="", code=0, **settings):
    return run(program, *args, code=code, env=shim(plan, **settings))


def tune(spec, *options, store="store", **how):
    done = shimmed("cltuner", "tune", spec, "--records", store, "--json", *options, **how)
    return json.loads(done.stdout)


def refusal(spec, *options, code=2, **how):
    done = shimmed("cltuner", "tune", spec, "--records", "store", *options, code=code, **how)
    assert done.stdout == ""
    return done.stderr


def counts(summary):
    return {kind: count for kind, count in summary["variants"].items() if count}


def winner(summary):
    return summary["best"]["params"]["V"]


def verdicts(store="store"):
    """Each variant's last outcome and message."""
    return {int(row["V"]): (row["status"], row["message"]) for row in trials(store)}


def outcomes(store="store"):
    return {variant: outcome for variant, (outcome, _) in verdicts(store).items()}


def binaries(store="store"):
    return sorted(Path(store).resolve().rglob("*.clbin"))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@contextlib.contextmanager
def hanging_tuner(spec, *options, plan, jobs=1, **settings):
    """A tuner in a process group of its own, once a worker hangs."""
    words = command("cltuner", "tune", spec, "--records", "store", "--json", "--jobs", jobs)
    with subprocess.Popen(
        [*words, "--no-race", "--timeout", "600", *map(str, options)],
        env={**os.environ, **shim(plan, **settings)},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as tuner:
        try:
            wait_until(lambda: logged("hang") or tuner.poll() is not None)
            assert tuner.poll() is None
            yield tuner
        finally:
            tuner.send_signal(signal.SIGKILL)
