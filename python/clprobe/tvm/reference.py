"""What is right: the result of TVM's LLVM build of the unscheduled code, on seeded inputs.

LLVM's code can crash, so the builder and the exporter run it in a worker, through `run_in_worker`.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import tvm
import tvm_ffi
from numpy.typing import NDArray
from tvm import relax

from .._errors import Error
from .lowering import parameters
from .workers import CrashError, Workers

Array = NDArray[Any]
T = TypeVar("T")

# Relative tolerances by the size of a real. A schedule may sum in any order.
TOLERANCES = {2: 2e-2, 4: 1e-4, 8: 1e-10}


def seeded(shape: Any, dtype: Any, seed: int, positive: bool = False, least: int = 0) -> Array:
    """Integers start at `least`. Wide ones are 0 or 1 by default, as they are often indices."""
    random, kind = np.random.default_rng(seed), np.dtype(str(dtype))
    extents = [int(extent) for extent in shape]
    if kind.kind == "f":
        values = random.random(extents, np.float32)
        return np.asarray(values + 0.25 if positive else values * 2 - 1, kind)
    if kind.kind == "b":
        least = 0
    return np.asarray(random.integers(least, 8 if least or kind.char in "bB" else 2, extents), kind)


def run_in_worker(workers: Workers, job: Callable[..., T], *args: Any) -> T | Error:
    """The job's last parameter is the least seeded integer. Dividing by a 0 ends the process."""
    (result,) = workers.map(job, [(*args, 0)])
    if isinstance(result, CrashError):
        (result,) = workers.map(job, [(*args, 1)])
    return result


def data_file(path: Path, array: Array) -> dict[str, str]:
    np.save(path, np.ravel(array))
    return {"file": str(path)}


def expectation(path: Path, want: Array) -> dict[str, Any]:
    """An output's `expect` and `tolerance`. A sum's error follows its terms and not its result, so
    the absolute bound is scaled to the output's root mean square."""
    keys: dict[str, Any] = {"expect": data_file(path, want)}
    if want.dtype.kind == "f" and (finite := want[np.isfinite(want)].astype(np.float64)).size:
        rtol = TOLERANCES[want.dtype.itemsize]
        keys["tolerance"] = {"rtol": rtol, "atol": rtol * float(np.sqrt(np.mean(finite**2)))}
    return keys


def _with_finite_outputs(
    run: Callable[[bool], tuple[list[Array], list[Array]]],
) -> tuple[list[Array], list[Array]]:
    """A root or a logarithm of signed inputs gives NaNs, which would check little."""
    inputs, outputs = run(False)
    return (inputs, outputs) if all(np.isfinite(o).all() for o in outputs) else run(True)


def _written(function: Any) -> list[bool]:
    stored: list[Any] = []
    tvm_ffi.structural_walk(
        function.body, (tvm.tirx.BufferStore, lambda s: stored.append(s.buffer))
    )
    return [any(parameter.same_as(buffer) for buffer in stored) for parameter in function.params]


def write_workload(function: Any, folder: Path, least: int = 0) -> dict[str, Any]:
    """An unscheduled function as a workload for `cltuner serve`, with its data in `folder`."""
    buffers, written = parameters(function), _written(function)
    if not any(written):
        raise ValueError("it writes none of its buffers")
    compiled = tvm.compile(function.with_attr("global_symbol", "main"), target="llvm").jit()

    def run(positive: bool) -> tuple[list[Array], list[Array]]:
        before = [
            seeded(p.shape, p.dtype, i, positive, least) for i, p in enumerate(function.params)
        ]
        tensors = [tvm.runtime.tensor(array) for array in before]
        compiled["main"](*tensors)
        return before, [tensor.numpy() for tensor in tensors]

    folder.mkdir(parents=True, exist_ok=True)
    args = []
    for buffer, is_output, before, after in zip(
        buffers, written, *_with_finite_outputs(run), strict=True
    ):
        path = folder / f"{buffer['name']}.npy"
        if is_output:
            args.append({**buffer, "access": "out", **expectation(path, after)})
        else:
            args.append({**buffer, "fill": data_file(path, before)})
    return {"args": args}


def _flatten(result: Any) -> list[Array]:
    if hasattr(result, "numpy"):
        return [result.numpy()]
    return [array for part in result for array in _flatten(part)]


def network_inputs(
    module: Any, given: Mapping[str, Array], positive: bool = False, least: int = 0
) -> list[Array]:
    """A value for each of main's parameters: the given one, or else a seeded one."""
    return [
        given[p.name] if p.name in given else seeded(p.ty.shape, p.ty.dtype, i, positive, least)
        for i, p in enumerate(module["main"].params)
    ]


def run_network(
    module: Any, given: Mapping[str, Array], least: int = 0
) -> tuple[list[Array], list[Array]]:
    """The inputs that were used, and the outputs."""
    machine = relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())

    def run(positive: bool) -> tuple[list[Array], list[Array]]:
        inputs = network_inputs(module, given, positive, least)
        return inputs, _flatten(machine["main"](*map(tvm.runtime.tensor, inputs)))

    return _with_finite_outputs(run)
