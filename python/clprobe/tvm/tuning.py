"""`tune`: MetaSchedule's search over a whole network, within a time limit.

TVM's own task scheduler counts trials and not seconds, so the rounds are driven from here. Each
function's default schedule is measured too, and is replaced only by a faster one that is right.
Every time goes to a database at once, so that a later call goes on from there.
"""

import contextlib
import hashlib
import json
import math
import time
import warnings
from collections import Counter
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple

import tvm
import tvm_ffi
from tvm import relax
from tvm.s_tir import meta_schedule as ms

from .._errors import BadInputError, Error
from .._programs import StrPath
from .._progress import Bar
from .._server import Json
from . import schedules
from .graph import check_static, check_types
from .measuring import Builder, Runner, outcome_of, runner_result
from .workers import core_count, summary

# Until it has seen this many candidates, TVM's cost model only guesses.
RANDOM_TRIALS = 100
POPULATION = 128
# A function is left alone after this many rounds with no new candidate, or with none that works.
MAX_FRUITLESS_ROUNDS = 5


def tvm_target(hw: Json, key: str) -> Json:
    target: Json | None = hw["tvm"][key]
    if not target:
        raise BadInputError("the driver withholds a value that TVM needs; `clprobe` names its flag")
    return target


def _call_counts(module: Any) -> Counter[str]:
    counts: Counter[str] = Counter()

    def visit(node: Any) -> None:
        if isinstance(node, relax.Call) and node.args and isinstance(node.args[0], relax.GlobalVar):
            counts[node.args[0].name_hint] += 1

    for function in module.functions.values():
        if isinstance(function, relax.Function):
            relax.analysis.post_order_visit(function, visit)
    return counts


class _Task:
    """One function of the network."""

    def __init__(self, name: str, function: Any, calls: int) -> None:
        self.name, self.function, self.calls = name, function, calls
        self.module = tvm.IRModule({"main": function.with_attr("global_symbol", "main")})
        self.flops = float(tvm.s_tir.analysis.estimate_tir_flops(self.module))
        self.rounds = 0
        self.seen: set[int] = set()
        self.evolution: Any = None  # a context that remembers what it has proposed
        self.empty_rounds = 0  # in a row
        self.failure = ""


class _Trial(NamedTuple):
    function: Any
    trace: Any
    database: Any  # where its time goes


class _Search:
    def __init__(
        self, builder: Builder, runner: Runner, records: Path, seed: int, budget: float
    ) -> None:
        self.budget = budget
        self.builder, self.runner, self.seed = builder, runner, seed
        self.settings = tvm_target(runner.hw, "search_target")
        self.target = tvm.target.Target(self.settings)
        device = json.dumps([runner.hw["device"]["name"], self.settings], sort_keys=True)
        folder = records / "tvm" / hashlib.sha256(device.encode()).hexdigest()[:16]
        self.found, self.defaults = self._database(folder), self._database(folder / "defaults")
        self.cost_model = ms.CostModel.create("xgb", num_tuning_cores=core_count())
        self.batch = min(max(2 * core_count(), 4), 32)
        self.tried = self.failed = 0
        self.pending: list[tuple[_Task, _Trial, Future[Json] | Error]] = []

    @staticmethod
    def _database(folder: Path) -> Any:
        folder.mkdir(parents=True, exist_ok=True)
        return ms.database.JSONDatabase(work_dir=str(folder))

    def _seconds(self, database: Any, task: _Task) -> float:
        record = database.query_tuning_record(task.module, self.target, task.name)
        return float(record.run_secs[0]) if record else math.inf

    def best_seconds(self, task: _Task) -> float:
        return min(self._seconds(self.found, task), self._seconds(self.defaults, task))

    def priority(self, task: _Task) -> tuple[bool, float]:
        """Functions without a time go first. The rest share rounds by their part of the time."""
        seconds = self.best_seconds(task)
        if math.isinf(seconds):
            is_hopeful = task.rounds < MAX_FRUITLESS_ROUNDS
            return is_hopeful, task.flops * task.calls * is_hopeful
        return False, seconds * task.calls / (1 + task.rounds)

    def _context(self, task: _Task, strategy: Any) -> Any:
        # The database's length keeps a later call from drawing the same candidates again.
        seed = 1 + hash((self.seed, self.tried, task.rounds, len(self.found))) % 2**30
        context = schedules.search_context(
            task.function, self.settings, strategy, rand_state=seed, num_threads=core_count()
        )
        context.pre_tuning(2**30, self.batch, None, self.found, self.cost_model)
        return context

    def _propose(self, task: _Task) -> tuple[Any, list[Any]]:
        """A context, and those of its candidates that are new."""
        may_evolve = self.tried >= RANDOM_TRIALS and self._seconds(self.found, task) < math.inf
        if may_evolve and task.evolution is None:
            strategy = ms.search_strategy.EvolutionarySearch(population_size=POPULATION)
            task.evolution = self._context(task, strategy)
        context = task.evolution if may_evolve else self._context(task, "replay-trace")
        proposed = context.generate_measure_candidates() or []
        by_hash = {tvm_ffi.structural_hash(c.sch.mod): c for c in proposed}
        new = [candidate for key, candidate in by_hash.items() if key not in task.seen]
        task.seen.update(by_hash)
        return context, new

    def _start(self, task: _Task, trials: list[_Trial], deadline: float) -> None:
        """Sends as many as the budget and the deadline allow."""
        affordable = trials[: int(min(len(trials), self.budget - self.tried))]
        jobs = self.builder.jobs_for(task.name, [t.function for t in affordable], self.settings)
        for trial, job in zip(affordable, jobs, strict=True):
            if time.monotonic() >= deadline:
                break
            started = job if isinstance(job, Error) else self.runner.measure(job)
            self.pending.append((task, trial, started))

    def collect(self) -> list[Json]:
        """Waits for the trials under way, and keeps their times. After Ctrl-C it can go on."""
        outcomes = []
        while self.pending:
            task, trial, started = self.pending[0]
            outcomes.append(
                {"outcome": "build_failed", "message": str(started)}
                if isinstance(started, Error)
                else outcome_of(started)
            )
            del self.pending[0]
            self._keep(trial.database, task, trial.trace, outcomes[-1])
        return outcomes

    def _keep(self, database: Any, task: _Task, trace: Any, outcome: Json) -> None:
        self.tried += 1
        if outcome["outcome"] != "ok":
            self.failed += 1
            task.failure = f"{outcome['outcome']}: {outcome['message']}"
            return
        workload = database.commit_workload(task.module)
        args = ms.arg_info.ArgInfo.from_prim_func(task.function)
        seconds = [outcome["time_ns"] / 1e9]
        database.commit_tuning_record(
            ms.database.TuningRecord(trace, workload, seconds, self.target, args)
        )

    def round(self, task: _Task, deadline: float) -> None:
        task.rounds += 1
        try:
            context, candidates = self._propose(task)
        except RuntimeError as failure:
            warnings.warn(f"TVM cannot search {task.name}: {summary(failure)}", stacklevel=1)
            context, candidates, task.empty_rounds = None, [], MAX_FRUITLESS_ROUNDS
        task.empty_rounds = 0 if candidates else task.empty_rounds + 1
        trials = [_Trial(c.sch.mod["main"], c.sch.trace, self.found) for c in candidates]
        with_default = task.rounds == 1 and math.isinf(self._seconds(self.defaults, task))
        if with_default:
            default = schedules.default_schedule(task.function, self.settings)
            trials.insert(0, _Trial(default, tvm.s_tir.Schedule(task.module).trace, self.defaults))
        self._start(task, trials, deadline)
        results = [runner_result(outcome) for outcome in self.collect()[int(with_default) :]]
        if results and time.monotonic() < deadline:
            self.cost_model.update(context, candidates[: len(results)], results)

    def winner(self, task: _Task) -> Any:
        if self._seconds(self.found, task) < self._seconds(self.defaults, task):
            found = self.found.query_schedule(task.module, self.target, task.name).mod["main"]
            return schedules.in_place_of(task.function, found)
        if task.failure and math.isinf(self.best_seconds(task)):
            warnings.warn(f"no schedule of {task.name} worked; {task.failure}", stacklevel=1)
        return schedules.default_schedule(task.function, self.settings)


def _run_rounds(search: _Search, tasks: list[_Task], deadline: float, bar: Bar) -> None:
    began = time.monotonic()
    while time.monotonic() < deadline and search.tried < search.budget:
        if not (left := [task for task in tasks if task.empty_rounds < MAX_FRUITLESS_ROUNDS]):
            break
        search.round(max(left, key=search.priority), deadline)
        share = max((time.monotonic() - began) / (deadline - began), search.tried / search.budget)
        bar.show(share, f"{search.tried} tried, {search.failed} failed")


def tune(
    module: Any,
    device: int | str = 0,
    records: StrPath = "tuning-records",
    time_limit: float = 600,
    budget: int | None = None,
    seed: int = 0,
    progress: bool | None = None,
    **options: object,
) -> Any:
    """Returns the Relax or TIR module with every function scheduled, for `export_model` or TVM.

    No candidate starts after `time_limit` seconds or `budget` candidates, and Ctrl-C ends the
    search early. A function that was not reached gets DLight's schedule.
    `options` are those of `cltuner serve`.
    """
    if not 0 <= time_limit < math.inf:
        raise BadInputError(f"time_limit must be a number of seconds, not {time_limit}")
    deadline = time.monotonic() + time_limit
    if isinstance(module, tvm.tirx.PrimFunc):
        module = tvm.IRModule({"main": module})
    check_static(module)
    fused = schedules.fuse(module)
    calls = _call_counts(fused)
    tasks = [
        _Task(name, function, calls[name] or 1)
        for name, function in schedules.tir_functions(fused).items()
        if not schedules.is_scheduled(function)
    ]
    with contextlib.ExitStack() as stack:
        builder = stack.enter_context(contextlib.closing(Builder(fused)))
        runner = stack.enter_context(contextlib.closing(Runner(device, records, **options)))
        check_types(fused, runner.hw)
        search = _Search(
            builder, runner, Path(records), seed, math.inf if budget is None else budget
        )
        with Bar("tuning", progress) as bar, contextlib.suppress(KeyboardInterrupt):
            _run_rounds(search, tasks, deadline, bar)
        search.collect()
    tuned = fused.clone()
    for task in tasks:
        tuned[task.name] = search.winner(task)
    return tuned.with_attr(schedules.UNSCHEDULED, fused)
