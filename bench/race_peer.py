"""The processes that use PyOpenCL: Kernel Tuner's runs, and the neutral timing of winners.

race.py starts `race_peer.py FOLDER JOB.json RESULTS.jsonl`. Results are written a line at a time,
so that a run which is killed still counts for what it did.
"""

import importlib
import json
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl
from race_problem import Json, Problem

cl: Any = pyopencl
Report = Callable[[Json], None]


def find_device(hw: Any) -> tuple[int, int, Any]:
    """By name, since PyOpenCL brings its own loader, which may order the platforms otherwise."""
    for index, platform in enumerate(cl.get_platforms()):
        if platform.name.strip() == hw.platform.name:
            device = platform.get_devices()[hw.device_index]
            if device.name.strip() == hw.device.name:
                return index, hw.device_index, device
    raise SystemExit(f"PyOpenCL does not see {hw.device.name}, only {cl.get_platforms()}")


def import_kernel_tuner() -> Any:
    # It imports these where they are installed. They would cost it seconds and do not serve OpenCL.
    modules: Any = sys.modules
    modules.update(torch=None, cupy=None)
    return importlib.import_module("kernel_tuner")


def greet(problem: Problem, job: Json, report: Report) -> None:
    """Fails early, and leaves Kernel Tuner's files in the page cache, as ours are."""
    report({"version": import_kernel_tuner().__version__, "place": find_device(problem.hw)[:2]})


def watch(device: Any, problem: Problem, report: Report) -> None:
    """Reports each variant, and lets Kernel Tuner go on after one that would end its run."""
    attempt = device.compile_and_benchmark
    failure = importlib.import_module("kernel_tuner.util").RuntimeFailedConfig

    def watched(source: Any, arguments: Any, params: Json, *options: Any) -> Any:
        try:
            result = attempt(source, arguments, params, *options)
        except (RuntimeError, cl.Error) as error:
            print(error, file=sys.stderr)
            result = {"compile_time": 0, "verification_time": 0, "benchmark_time": 0}
            result["__error__"] = failure()
        line: Json = {key: float(value) for key, value in result.items() if key.endswith("_time")}
        line["params"] = {name: int(params[name]) for name in problem.values}
        line["time_ms"] = None if "__error__" in result else float(result["time"])
        report(line)
        return result

    device.compile_and_benchmark = watched


def tune(problem: Problem, job: Json, report: Report) -> None:
    """Runs the job's "variants", or its "strategy" for "seconds"."""
    kernel_tuner = import_kernel_tuner()
    platform, device, _ = find_device(problem.hw)
    arguments, answers = problem.arguments()

    def search(space: Any, runner: Any, options: Any) -> Any:
        if runner.dev.name.strip() != problem.hw.device.name:
            raise SystemExit(f"Kernel Tuner is on another device: {runner.dev.name}")
        if space.size != job["space"]:
            raise SystemExit(f"Kernel Tuner counts {space.size} variants, not {job['space']}")
        watch(runner.dev, problem, report)
        if "variants" in job:
            rows = [tuple(variant[name] for name in problem.values) for variant in job["variants"]]
            return runner.run(rows, options)
        strategy = kernel_tuner.interface.strategy_map[job["strategy"]]
        return strategy.tune(space, runner, options)

    def verify(wanted: list[Any], got: list[Any], atol: float) -> bool:
        pairs = ((g, w) for g, w in zip(got, wanted, strict=True) if w is not None)
        return all(np.allclose(g, w, rtol=problem.rtol, atol=atol) for g, w in pairs)

    random.seed(job["seed"])
    np.random.seed(job["seed"])
    kernel_tuner.tune_kernel(
        problem.step["kernel"],
        problem.source,
        lambda variant: problem.sizes("global", variant),
        arguments,
        problem.values,
        # With an `or` its parser compiles a restriction as it is, and does not trip over an `if`.
        restrictions=[f"({text}) or False" for text in problem.restrictions()],
        block_size_names=list(problem.step["local"]),
        defines={name: problem.function(value) for name, value in problem.macros().items()},
        compiler_options=problem.options,
        answer=answers,
        atol=problem.atol,
        verify=None if problem.rtol == 1e-5 else verify,  # its own check has NumPy's rtol
        lang="OpenCL",
        platform=platform,
        device=device,
        strategy=type("Watched", (), {"tune": search}),
        strategy_options={"time_limit": job["seconds"]} if "seconds" in job else None,
        quiet=True,
    )


def retime(problem: Problem, job: Json, report: Report) -> None:
    """Checks the job's "variants", then times them in shuffled rounds for "seconds"."""
    context = cl.Context([find_device(problem.hw)[2]])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    arguments, answers = problem.arguments()
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    buffers = [cl.Buffer(context, flags, hostbuf=a) if a.ndim else a for a in arguments]
    outputs = [(b, right) for b, right in zip(buffers, answers, strict=True) if right is not None]
    launches = []
    for variant in job["variants"]:
        program = cl.Program(context, problem.program(variant)).build(problem.options)
        kernel = cl.Kernel(program, problem.step["kernel"])
        kernel.set_args(*buffers)
        launches.append((kernel, problem.sizes("global", variant), problem.sizes("local", variant)))
        for buffer, right in outputs:
            got = np.full_like(right, np.nan)
            cl.enqueue_copy(queue, buffer, got)
            cl.enqueue_nd_range_kernel(queue, *launches[-1])
            cl.enqueue_copy(queue, got, buffer)
            if not np.allclose(got, right, rtol=problem.rtol, atol=problem.atol):
                raise SystemExit(f"wrong result from {variant}")

    times_ms: list[list[float]] = [[] for _ in launches]
    shuffler = random.Random(0)
    end = time.monotonic() + job["seconds"]
    while time.monotonic() < end or len(times_ms[0]) < 8:
        order = shuffler.sample(range(len(launches)), len(launches))
        events = [cl.enqueue_nd_range_kernel(queue, *launches[index]) for index in order]
        queue.finish()
        for index, event in zip(order, events, strict=True):
            times_ms[index].append((event.profile.end - event.profile.start) / 1e6)
    for times in times_ms:
        # The first quarter is for the clocks to settle.
        low, median, high = statistics.quantiles(times[len(times) // 4 :], n=4)
        report({"time_ms": median, "spread": (high - low) / median, "launches": len(times)})


def main() -> None:
    folder, job_path, results_path = map(Path, sys.argv[1:])
    job = json.loads(job_path.read_text())
    with results_path.open("w") as results:

        def report(line: Json) -> None:
            print(json.dumps(line), file=results, flush=True)

        {"greet": greet, "tune": tune, "retime": retime}[job["do"]](Problem(folder), job, report)


if __name__ == "__main__":
    main()
