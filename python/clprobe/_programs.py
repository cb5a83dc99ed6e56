"""Finds and runs the programs and the library: the wheel's own, or else those on the PATH."""

import json
import os
import shutil
import signal
import subprocess
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from ._errors import NotFoundError, from_exit

StrPath = str | os.PathLike[str]


def prefix() -> Path:
    bundled = Path(__file__).parent / "native"
    if bundled.is_dir():
        return bundled
    found = shutil.which("cltuner")
    if not found:
        raise NotFoundError("this copy of clprobe has no programs, and cltuner is not on the PATH")
    return Path(found).resolve().parents[1]


def library_path() -> Path:
    for pattern in ("lib*/libclrecords.so.1", "lib/*/libclrecords.so.1"):
        for path in prefix().glob(pattern):
            return path
    raise NotFoundError(f"there is no libclrecords.so.1 under {prefix()}")


def command(program: str, *words: StrPath, options: Mapping[str, object]) -> list[str]:
    """`link_timeout=5` becomes `--link-timeout 5`. A list repeats its option."""
    line = [str(prefix() / "bin" / program), *(os.fspath(word) for word in words)]
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is True:
                line.append(flag)
            elif value is not None and value is not False:
                line += [flag, str(value)]
    return line


def run_json(program: str, *words: StrPath, options: Mapping[str, object]) -> Any:
    line = command(program, *words, "--json", options=options)
    done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True)
    stderr = done.stderr.decode(errors="replace")
    if done.returncode:
        raise from_exit(program, done.returncode, stderr)
    for message in stderr.splitlines():
        if message.startswith("warning: "):
            warnings.warn(message.removeprefix("warning: "), stacklevel=3)
    return json.loads(done.stdout)


def probe(device: int | str = 0, **options: object) -> dict[str, Any]:
    """The device's hw.json. `options` are those of `clprobe`, such as `bench=True`."""
    hw: dict[str, Any] = run_json("clprobe", options={"device": device, **options})
    return hw


def _become(program: str) -> NoReturn:
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(prefix() / "bin" / program, [program, *sys.argv[1:]])


def clprobe_main() -> NoReturn:
    _become("clprobe")


def cltuner_main() -> NoReturn:
    _become("cltuner")


def clrecords_main() -> NoReturn:
    _become("clrecords")
