"""Compiles a scheduled TVM function for OpenCL and writes a spec for it, without running it.

The work sizes are not in TVM's source. They are the extents that the host function passes to each
kernel, which can be read once the lowering has split host and device code.
"""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tvm

TYPES = {
    "float16": "half",
    "float32": "float",
    "float64": "double",
    "int8": "char",
    "uint8": "uchar",
    "int16": "short",
    "uint16": "ushort",
    "int32": "int",
    "uint32": "uint",
    "int64": "long",
    "uint64": "ulong",
}


def lower(module: Any, target: Any) -> tuple[Any, str]:
    """The module just after the split, and the OpenCL source."""
    split = []

    class Watcher:
        def run_after_pass(self, lowered: Any, info: Any) -> None:
            if info.name.endswith("SplitHostDevice"):
                split.append(lowered)

    with tvm.transform.PassContext(instruments=[tvm.instrument.pass_instrument(Watcher)()]):
        built = tvm.compile(module, target=target)
    return split[0], built.mod.imports[0].inspect_source()


def statements(node: Any) -> list[Any]:
    """The host function's statements in order, whichever way they nest."""
    if hasattr(node, "seq"):
        return [inner for part in node.seq for inner in statements(part)]
    if isinstance(node, tvm.tirx.For | tvm.tirx.IfThenElse):
        raise ValueError("the host launches kernels in a loop or a branch; use `cltuner capture`")
    return [node, *(statements(node.body) if hasattr(node, "body") else [])]


def work_sizes(tags: Sequence[str], extents: Sequence[Any]) -> dict[str, list[int]]:
    """Local is the threadIdx extent, and global is blockIdx times threadIdx."""
    extent = {str(tag): int(value) for tag, value in zip(tags, extents, strict=True)}
    axes = "xyz"[: 1 + max("xyz".index(tag[-1]) for tag in extent)]
    local = [extent.get(f"threadIdx.{axis}", 1) for axis in axes]
    groups = [extent.get(f"blockIdx.{axis}", 1) for axis in axes]
    return {"global": [a * b for a, b in zip(groups, local, strict=True)], "local": local}


def buffer_entry(buffer: Any, access: str) -> dict[str, Any]:
    size = math.prod(int(extent) for extent in buffer.shape)
    return {"name": buffer.name, "type": TYPES[str(buffer.dtype)], "size": size, "access": access}


def describe_host(function: Any, outputs: int) -> dict[str, Any]:
    """The spec's `args` and `steps`. The function's last `outputs` parameters are its results."""
    inputs = len(function.params) - outputs
    args = [buffer_entry(p, "in" if i < inputs else "out") for i, p in enumerate(function.params)]
    names = {parameter: parameter.name for parameter in function.params}
    steps = []
    for statement in statements(function.body):
        if isinstance(statement, tvm.tirx.DeclBuffer):
            names[statement.buffer] = names[statement.data.args[0]]
        elif isinstance(statement, tvm.tirx.AllocBuffer):
            names[statement.buffer] = statement.buffer.name
            args.append(buffer_entry(statement.buffer, "temp"))
        elif isinstance(statement, tvm.tirx.Evaluate):
            tags = statement.value.attrs.launch_params
            kernel, *values = statement.value.args
            pointers, extents = values[: -len(tags)], values[-len(tags) :]
            passed = [names[pointer.args[0]] for pointer in pointers]
            steps.append({"kernel": kernel.value, **work_sizes(tags, extents), "args": passed})
    return {"args": args, "steps": steps}


def write_spec(module: Any, name: str, target: Any, folder: Path, outputs: int = 1) -> Path:
    """Writes NAME.cl and NAME.json for the function `name`, whose shapes must be static."""
    lowered, source = lower(module, target)
    spec = {"name": name, "source": f"{name}.cl", **describe_host(lowered[name], outputs)}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.cl").write_text(source)
    path = folder / f"{name}.json"
    path.write_text(json.dumps(spec, indent=2) + "\n")
    return path
