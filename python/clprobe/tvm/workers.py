"""Processes for lowering and for LLVM's results, since either can crash or take minutes."""

import importlib
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from tvm.support.popen_pool import PopenPoolExecutor

from .._errors import Error

T = TypeVar("T")


class CrashError(Error):
    """The job ended its process."""


def core_count() -> int:
    return len(os.sched_getaffinity(0))


def summary(failure: BaseException) -> str:
    """TVM puts a whole stack trace before the cause."""
    lines = str(failure).strip().splitlines()
    return lines[-1] if lines else type(failure).__name__


class Workers:
    """They start on first use, and one that exceeds `timeout` seconds on a job is replaced."""

    def __init__(self, jobs: int | None, timeout: float) -> None:
        path, package = list(sys.path), __name__

        # This runs before the clock starts, so that importing TVM counts against no job.
        def prepare() -> None:
            sys.path[:] = path
            importlib.import_module(package)

        self._timeout = timeout
        self._pool = PopenPoolExecutor(jobs or core_count(), timeout, initializer=prepare)

    def map(self, function: Callable[..., T], jobs: Iterable[tuple[Any, ...]]) -> list[T | Error]:
        """Each job's result or its failure, in order."""
        futures = [self._pool.submit(function, *job) for job in jobs]
        results: list[T | Error] = []
        try:
            for future in futures:
                try:
                    results.append(future.result())
                except TimeoutError:
                    results.append(Error(f"TVM took more than {self._timeout:g} s"))
                except ChildProcessError:
                    results.append(CrashError("TVM's process crashed"))
                except Exception as failure:
                    results.append(Error(summary(failure)))
        finally:
            for future in futures:
                future.cancel()
        return results

    def close(self) -> None:
        self._pool.shutdown()
