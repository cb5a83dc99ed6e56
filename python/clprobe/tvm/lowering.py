"""Lowers one scheduled TVM function to OpenCL source and its launches, without running it.

The builder and the exporter call this, in worker processes. The work sizes are not in TVM's source:
they are the extents that the host function passes to each kernel, and can be read once the lowering
has split host and device code. Code is always generated with a warp of 1, because with more TVM
puts barriers in divergent code.
"""

import hashlib
import math
import re
from collections.abc import Sequence
from typing import Any

import tvm
from tvm.s_tir.transform import RemoveWeightLayoutRewriteBlock
from tvm.tirx.build import codegen_build, split_host_device_mods

from .._arguments import TYPES
from .linking import Buffer, Kernels, Step

MAX_NAME_LENGTH = 48


def identifier(name: str) -> str:
    """A name that C and a spec take, with room for the suffix that TVM gives each kernel."""
    plain = re.sub(r"^(?=\d)|[^A-Za-z0-9_]", "_", name)
    if len(plain) <= MAX_NAME_LENGTH:
        return plain
    return f"{plain[: MAX_NAME_LENGTH - 9]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def describe_buffer(name: str, dtype: Any, shape: Sequence[Any]) -> Buffer:
    """Raises ValueError for a type or a shape that a spec cannot have."""
    if str(dtype) not in TYPES:
        raise ValueError(f"'{name}' has the type {dtype}, which OpenCL lacks")
    if not all(isinstance(extent, int | tvm.tirx.IntImm) for extent in shape):
        extents = ", ".join(str(int(e) if isinstance(e, tvm.tirx.IntImm) else e) for e in shape)
        raise ValueError(f"'{name}' has the dynamic shape ({extents})")
    if 0 in map(int, shape):
        raise ValueError(f"'{name}' is empty, which an OpenCL buffer cannot be")
    return {"name": name, "type": TYPES[str(dtype)], "size": math.prod(map(int, shape))}


def parameters(function: Any) -> list[Buffer]:
    """The function's buffers, named by position as in `Kernels`."""
    for parameter in function.params:
        if not hasattr(parameter, "shape"):
            raise ValueError(f"'{parameter.name}' is a scalar that is only known at run time")
    return [
        {**describe_buffer(parameter.name, parameter.dtype, parameter.shape), "name": f"arg{i}"}
        for i, parameter in enumerate(function.params)
    ]


def _statements(node: Any) -> list[Any]:
    """The host function's statements in order, whichever way they nest."""
    if hasattr(node, "seq"):
        return [inner for part in node.seq for inner in _statements(part)]
    if isinstance(node, tvm.tirx.For | tvm.tirx.While | tvm.tirx.IfThenElse):
        raise ValueError("it needs a loop or a branch on the host")
    return [node, *(_statements(node.body) if hasattr(node, "body") else [])]


def _step(call: Any, names: dict[Any, str]) -> Step:
    """Local is the threadIdx extent, and global is blockIdx times threadIdx."""
    tags = getattr(getattr(call, "attrs", None), "launch_params", None)
    if tags is None:
        raise ValueError(f"it calls {call} on the host")
    kernel, *values = call.args
    pointers, extents = values[: len(values) - len(tags)], values[len(values) - len(tags) :]
    extent = {str(tag): int(value) for tag, value in zip(tags, extents, strict=True)}
    if any(not tag.startswith(("blockIdx.", "threadIdx.")) for tag in extent):
        raise ValueError(f"its launch needs {', '.join(extent)}")
    axes = "xyz"[: 1 + max(("xyz".index(tag[-1]) for tag in extent), default=0)]
    local = [extent.get(f"threadIdx.{axis}", 1) for axis in axes]
    groups = [extent.get(f"blockIdx.{axis}", 1) for axis in axes]
    return {
        "kernel": str(kernel.value),
        "global": [a * b for a, b in zip(groups, local, strict=True)],
        "local": local,
        "args": [names[pointer.args[0]] for pointer in pointers],
    }


def _launches(host: Any) -> tuple[list[Buffer], list[Step]]:
    names = {parameter: f"arg{i}" for i, parameter in enumerate(host.params)}
    temps: list[Buffer] = []
    steps = []
    for statement in _statements(host.body):
        if isinstance(statement, tvm.tirx.DeclBuffer):
            names[statement.buffer] = names[statement.data.args[0]]
        elif isinstance(statement, tvm.tirx.AllocBuffer):
            buffer = statement.buffer
            names[buffer] = f"temp{len(temps)}"
            temps.append(describe_buffer(names[buffer], buffer.dtype, buffer.shape))
        elif isinstance(statement, tvm.tirx.Evaluate):
            if not isinstance(statement.value, tvm.tirx.IntImm):
                steps.append(_step(statement.value, names))
        elif not isinstance(statement, tvm.tirx.AttrStmt):
            raise ValueError(f"it computes on the host ({type(statement).__name__})")
    return temps, steps


def lower(function: Any, name: str, target: dict[str, Any]) -> Kernels:
    """The kernels' names begin with `name`. The host's code is never generated."""
    split = []

    class Watcher:
        def run_after_pass(self, lowered: Any, info: Any) -> None:
            if info.name.endswith("SplitHostDevice"):
                split.append(lowered)

    parameters(function)
    safe = tvm.target.Target({**target, "thread_warp_size": 1}).with_host("llvm")
    module = tvm.IRModule({name: function.with_attr("global_symbol", name)})
    module = RemoveWeightLayoutRewriteBlock(skip_tensor_rewrite=True)(module)
    pipeline, _, finalize_device = tvm.tirx.get_tir_pipeline("default")
    with tvm.transform.PassContext(instruments=[tvm.instrument.pass_instrument(Watcher)()]):
        module = pipeline(tvm.tirx.transform.BindTarget(safe)(module))
    temps, steps = _launches(split[0][name])
    if not steps:
        raise ValueError("it launches no kernel")
    ((device_target, kernels),) = split_host_device_mods(module)[1].items()
    source = codegen_build(finalize_device()(kernels), device_target).inspect_source()
    return {"source": str(source), "temps": temps, "steps": steps}
