"""A client of `cltuner serve`. Every job's future is resolved, even if the server dies."""

import contextlib
import itertools
import json
import signal
import subprocess
import tempfile
import threading
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

from . import _errors, _programs

Json = dict[str, Any]
MAX_LINE_BYTES = 8 << 20


def _plain(value: Any) -> Any:
    """For what the json module does not know: NumPy's numbers and arrays, and ranges."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"{value!r} is no number, text or list")


class Server:
    """`options` are the command's. Closing it stores the winner of each open workload."""

    def __init__(self, options: Mapping[str, object]) -> None:
        self.on_progress: Callable[[Json], None] | None = None
        self._ids = itertools.count()
        self._pending: dict[int, Future[Json]] = {}
        self._end: _errors.Error | None = None
        self._state_lock = threading.Lock()
        self._write_lock = threading.Lock()
        self._ready: Future[Json] = Future()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (the reader closes it)
        # In a session of its own it gets one interrupt, from us, and none from the terminal.
        self._process = subprocess.Popen(
            _programs.command("cltuner", "serve", options=options),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._read_replies, daemon=True)
        self._reader.start()
        try:
            self.hw: Json = self._ready.result()["hw"]
        except BaseException:
            self.close(interrupt=True)
            raise

    def submit(self, job: str, **keys: object) -> Future[Json]:
        """Leaves out the keys that are None. It blocks while the server has enough to do."""
        number = next(self._ids)
        given = {key: value for key, value in keys.items() if value is not None}
        try:
            line = json.dumps({"id": number, "job": job, **given}, allow_nan=False, default=_plain)
        except (TypeError, ValueError) as cause:
            raise _errors.BadInputError(str(cause)) from None
        # The server could not tell which job such a line was.
        if len(line) > MAX_LINE_BYTES:
            raise _errors.BadInputError(f"a job may have 8 MiB, and this has {len(line)} bytes")
        future: Future[Json] = Future()
        with self._state_lock:
            if self._end:
                raise self._end
            self._pending[number] = future
        assert self._process.stdin
        with self._write_lock, contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()
        return future

    def close(self, interrupt: bool = False) -> None:
        """Waits until all is stored. Another Ctrl-C gives that up."""
        assert self._process.stdin
        try:
            if interrupt:
                self._process.send_signal(signal.SIGINT)
            with contextlib.suppress(BrokenPipeError):
                self._process.stdin.close()
            self._reader.join()
        finally:
            self._process.kill()
            self._process.wait()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(interrupt=kind is not None)

    def _take(self, reply: Json) -> None:
        if "ready" in reply:
            self._ready.set_result(reply["ready"])
        elif "warning" in reply:
            warnings.warn(reply["warning"], stacklevel=1)
        elif "progress" in reply:
            if self.on_progress:
                self.on_progress(reply["progress"])
        elif "error" in reply:
            self._future_of(reply).set_exception(_errors.from_status(**reply["error"]))
        else:
            self._future_of(reply).set_result(reply["result"])

    def _future_of(self, reply: Json) -> Future[Json]:
        with self._state_lock:
            if reply["id"] is None and "error" in reply:
                raise _errors.from_status(**reply["error"])
            return self._pending.pop(reply["id"], None) or Future()

    def _read_replies(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, self._stderr as stderr:
            for line in replies:
                try:
                    self._take(json.loads(line))
                except Exception as failure:
                    # A job that the server could not read, or a failure of the user's callback.
                    self._fail_pending(failure)
            code = self._process.wait()
            stderr.seek(0)
            end = _errors.from_exit("cltuner serve", code, stderr.read().decode(errors="replace"))
        with self._state_lock:
            self._end = end
        self._fail_pending(end)

    def _fail_pending(self, failure: Exception) -> None:
        with self._state_lock:
            futures, self._pending = [self._ready, *self._pending.values()], {}
        for future in futures:
            if not future.done():
                future.set_exception(failure)
