"""`export_model`: a static network as one stored operation, which libclrecords runs without TVM."""

import contextlib
import json
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tvm import relax

from .._errors import BadInputError, Error
from .._programs import StrPath, run_json
from .._server import Json, Server
from . import schedules
from .graph import ExportError, check_static, check_types, read_graph
from .linking import Graph, Kernels, link
from .lowering import identifier, lower
from .reference import Array, data_file, expectation, network_inputs, run_in_worker, run_network
from .tuning import tvm_target
from .workers import Workers

# A whole network is one program, for LLVM and for the driver, and may take far longer to build than
# one kernel.
BUILD_LIMIT_S = 1800


def lower_calls(module: Any, graph: Graph, target: Json, workers: Workers) -> dict[str, Kernels]:
    """The kernels of each function that the graph calls. Unscheduled ones get DLight's schedule."""
    names = list(dict.fromkeys(call["function"] for call in graph["calls"]))
    results = workers.map(_schedule_and_lower, [(module[n], identifier(n), target) for n in names])
    lowered = {}
    for name, result in zip(names, results, strict=True):
        if isinstance(result, Error):
            raise ExportError(f"{name} cannot be exported: {result}")
        lowered[name] = result
    return lowered


def _schedule_and_lower(function: Any, name: str, target: Json) -> Kernels:
    return lower(schedules.default_schedule(function, target), name, target)


def _arrays(main: Any, given: Mapping[str, ArrayLike]) -> dict[str, Array]:
    types = {parameter.name: parameter.ty for parameter in main.params}
    arrays = {}
    for name, value in given.items():
        if name not in types:
            raise BadInputError(f"main has no parameter '{name}'; it has {', '.join(types)}")
        plain = value.numpy() if hasattr(value, "numpy") else value
        arrays[name] = np.asarray(plain, str(types[name].dtype))
        shape = tuple(int(extent) for extent in types[name].shape.values)
        if arrays[name].shape != shape:
            raise BadInputError(f"'{name}' has the shape {arrays[name].shape}, not {shape}")
    return arrays


def _unscheduled(module: Any) -> Any:
    """The module that LLVM can compile, or None."""
    if module.attrs and schedules.UNSCHEDULED in module.attrs:
        module = module.attrs[schedules.UNSCHEDULED]
    functions = schedules.tir_functions(module).values()
    return None if any(map(schedules.is_scheduled, functions)) else module


def _reference_run(
    workers: Workers, reference: Any, given: Mapping[str, Array]
) -> tuple[list[Array], list[Array]]:
    result = run_in_worker(workers, run_network, reference, given)
    if isinstance(result, Error):
        raise ExportError(f"LLVM's build gives no result to check with: {result}; try `inputs`")
    return result


def _add_data(spec: Json, data: dict[str, Array], folder: Path) -> None:
    for arg in spec["args"]:
        if arg["name"] in data:
            path, array = folder / f"{arg['name']}.npy", data[arg["name"]]
            is_output = arg["access"] == "out"
            arg.update(expectation(path, array) if is_output else {"fill": data_file(path, array)})


def export_model(
    module: Any,
    name: str,
    device: int | str = 0,
    records: StrPath = "tuning-records",
    weights: Mapping[str, ArrayLike] | None = None,
    inputs: Mapping[str, ArrayLike] | None = None,
    reference: Any = None,
    **options: object,
) -> dict[str, Any]:
    """Builds the Relax module's `main`, checks it against LLVM's result, and stores it as `name`.

    The operation's arguments are main's parameters and `output` (or `output0`, `output1`...).
    Constants become weights, and so do the parameters in `weights`. `inputs` replaces the seeded
    data of the check. `reference` is the unscheduled module, if TVM's own tuner scheduled this one.
    `options` are those of `cltuner build`. Returns `best`, as in `cltuner tune --json`.
    """
    if not (module.__contains__("main") and isinstance(module["main"], relax.Function)):
        raise ExportError("the module has no Relax function 'main'")
    check_static(module)
    given = _arrays(module["main"], {**(inputs or {}), **(weights or {})})
    reference = _unscheduled(module) if reference is None else reference
    fused = schedules.fuse(module)
    graph, data = read_graph(fused)
    input_names = [buffer["name"] for buffer in graph["inputs"]]
    for parameter, buffer in zip(fused["main"].params, list(graph["inputs"]), strict=True):
        if parameter.name in (weights or {}):
            graph["inputs"].remove(buffer)
            graph["weights"].append(buffer)
    options = {"device": device, "records": records, **options}
    # Only a server can describe a device that is reached through `via`.
    with Server(options) as server:
        target = tvm_target(server.hw, "target")
        check_types(fused, server.hw)
    with contextlib.closing(Workers(None, BUILD_LIMIT_S)) as workers:
        spec = link(graph, lower_calls(fused, graph, target, workers))
        if reference is None:
            warnings.warn(f"{name} is not checked; pass the unscheduled `reference`", stacklevel=2)
            values = network_inputs(module, given)
        else:
            values, outputs = _reference_run(workers, reference, given)
            data.update(zip((buffer["name"] for buffer in graph["outputs"]), outputs, strict=True))
    with tempfile.TemporaryDirectory(prefix="clprobe-tvm-") as folder:
        _add_data(spec, data | dict(zip(input_names, values, strict=True)), Path(folder))
        path = Path(folder) / "network.json"
        path.write_text(json.dumps({"name": name, **spec}))
        built = run_json("cltuner", "build", path, options={"timeout": BUILD_LIMIT_S, **options})
    best: Json = built["best"]
    return best
