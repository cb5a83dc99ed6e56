"""MetaSchedule's builder and runner, over `cltuner serve`.

The builder lowers each candidate and finds LLVM's result for its workload. The runner sends both to
the server. Only a candidate that gave that result gets a time.
"""

import json
import tempfile
import weakref
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import tvm
import tvm_ffi
from tvm.ir.utils import derived_object
from tvm.s_tir import meta_schedule as ms

from .._errors import BadInputError, Error
from .._programs import StrPath
from .._server import Json, Server
from . import linking
from .lowering import identifier, lower
from .reference import run_in_worker, write_workload
from .schedules import is_scheduled, tir_functions
from .workers import Workers

# Each open workload keeps its data in every worker.
MAX_OPEN_WORKLOADS = 16


def _signature(function: Any) -> str:
    """What no schedule changes."""
    return str([(p.name, str(p.ty)) for p in function.params])


@derived_object
class Builder(ms.builder.PyBuilder):  # type: ignore[misc]
    """Lowers candidates in `jobs` processes, for at most `timeout` seconds each.

    `module` is what is being tuned, before any schedule: TVM does not show that to a builder, and
    the expected results come from it. Search with hw.json's `tvm.search_target`.
    """

    def __init__(self, module: Any, jobs: int | None = None, timeout: float = 60) -> None:
        if isinstance(module, tvm.tirx.PrimFunc):
            module = tvm.IRModule({"main": module})
        self._functions = {n: f for n, f in tir_functions(module).items() if not is_scheduled(f)}
        if not self._functions:
            raise BadInputError("the module has no unscheduled TIR function; legalize it first")
        self._workers = Workers(jobs, timeout)
        self._folder = tempfile.TemporaryDirectory(prefix="clprobe-tvm-")
        self._workloads: dict[str, Json | Error] = {}

    def _name_of(self, candidate: Any) -> str | Error:
        signature = _signature(candidate)
        names = [n for n, function in self._functions.items() if _signature(function) == signature]
        if not names:
            return Error("the builder's module has no function with this candidate's parameters")
        first, *others = (self._functions[name] for name in names)
        if all(
            tvm_ffi.structural_equal(
                first.with_attr("global_symbol", "main"), other.with_attr("global_symbol", "main")
            )
            for other in others
        ):
            return names[0]
        return Error(f"{' and '.join(names)} have the same parameters; use clprobe.tvm.tune")

    def _workload(self, name: str) -> Json | Error:
        if name not in self._workloads:
            folder = Path(tempfile.mkdtemp(dir=self._folder.name))
            made = run_in_worker(self._workers, write_workload, self._functions[name], folder)
            self._workloads[name] = (
                Error(f"LLVM gives no result for {name}: {made}")
                if isinstance(made, Error)
                else {"workload": folder.name, "spec": {"name": identifier(name), **made}}
            )
        return self._workloads[name]

    def jobs_for(self, name: str, candidates: Sequence[Any], target: Json) -> list[Json | Error]:
        """What `Runner.measure` takes, for these schedules of the function `name`."""
        workload = self._workload(name)
        if isinstance(workload, Error):
            return [workload] * len(candidates)
        lowered = self._workers.map(lower, [(c, identifier(name), target) for c in candidates])
        return [
            k if isinstance(k, Error) else {**workload, "candidate": linking.candidate(k)}
            for k in lowered
        ]

    def _result(self, job: Json | Error) -> Any:
        if isinstance(job, Error):
            return ms.builder.BuilderResult(None, str(job))
        # TVM deletes the folder of each result.
        path = Path(tempfile.mkdtemp(dir=self._folder.name)) / "job.json"
        path.write_text(json.dumps(job))
        return ms.builder.BuilderResult(str(path), None)

    def build(self, build_inputs: Sequence[Any]) -> list[Any]:
        candidates = [next(iter(tir_functions(given.mod).values())) for given in build_inputs]
        names = [self._name_of(candidate) for candidate in candidates]
        jobs: dict[int, Json | Error] = {i: n for i, n in enumerate(names) if isinstance(n, Error)}
        for name in dict.fromkeys(name for name in names if isinstance(name, str)):
            places = [i for i, other in enumerate(names) if other == name]
            target = json.loads(str(build_inputs[places[0]].target))
            made = self.jobs_for(name, [candidates[i] for i in places], target)
            jobs.update(zip(places, made, strict=True))
        return [self._result(jobs[i]) for i in range(len(candidates))]

    def close(self) -> None:
        self._workers.close()
        self._folder.cleanup()


def runner_result(measured: Json) -> Any:
    if measured["outcome"] == "ok":
        return ms.runner.RunnerResult([measured["time_ns"] / 1e9], None)
    return ms.runner.RunnerResult(None, f"{measured['outcome']}: {measured['message']}")


@derived_object
class _RunnerFuture(ms.runner.PyRunnerFuture):  # type: ignore[misc]
    def __init__(self, future: Future[Json]) -> None:
        self._future = future

    def done(self) -> bool:
        return self._future.done()

    def result(self) -> Any:
        return runner_result(outcome_of(self._future))


def outcome_of(future: Future[Json]) -> Json:
    """A candidate that no spec can describe costs only itself. A server's failure is raised."""
    try:
        return future.result()
    except BadInputError as refusal:
        return {"outcome": "rejected", "message": str(refusal)}


def _close_unstored(server: Server, workloads: dict[str, None]) -> None:
    """A layer's winner would bring its test data into the store, and only the network is run."""
    try:
        for workload in workloads:
            server.submit("close", workload=workload, store=False)
    except Error:
        pass  # The server has ended already.
    finally:
        server.close()


@derived_object
class Runner(ms.runner.PyRunner):  # type: ignore[misc]
    """Checks and times `Builder`'s candidates. `options` are those of `cltuner serve`, such as
    `via="ssh board"`. Each candidate leaves a line in the journal of `records`."""

    def __init__(
        self, device: int | str = 0, records: StrPath = "tuning-records", **options: object
    ) -> None:
        self._server = Server({"device": device, "records": records, **options})
        self.hw = self._server.hw
        self._open: dict[str, None] = {}  # the longest unused first
        self.close = weakref.finalize(self, _close_unstored, self._server, self._open)

    def measure(self, job: Json) -> Future[Json]:
        workload = job["workload"]
        if workload not in self._open:
            if len(self._open) == MAX_OPEN_WORKLOADS:
                oldest = next(iter(self._open))
                del self._open[oldest]
                self._server.submit("close", workload=oldest, store=False).result()
            self._server.submit("open", workload=workload, spec=job["spec"]).result()
        self._open.pop(workload, None)
        self._open[workload] = None
        return self._server.submit("measure", workload=workload, candidate=job["candidate"])

    def run(self, runner_inputs: Sequence[Any]) -> list[Any]:
        jobs = (json.loads(Path(given.artifact_path).read_text()) for given in runner_inputs)
        return [_RunnerFuture(self.measure(job)) for job in jobs]
