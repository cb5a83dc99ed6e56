"""Reads a static Relax network as a list of calls on named buffers, or says why it is not one."""

from typing import Any

import tvm
from tvm import relax

from .._errors import BadInputError
from .linking import Buffer, Graph
from .lowering import describe_buffer, identifier
from .reference import Array
from .schedules import tir_functions

# The types that a device may lack, and their keys in hw.json.
OPTIONAL_TYPES = {"float16": "fp16_arithmetic", "float64": "fp64"}


class ExportError(BadInputError):
    """The network has an operator, a type or a dynamic shape that a spec cannot express."""


def _buffer(name: str, tensor_type: Any) -> Buffer:
    if not isinstance(tensor_type, relax.TensorType):
        raise ExportError(f"'{name}' is {tensor_type}, and only tensors can be exported")
    if not isinstance(tensor_type.shape, relax.ShapeExpr):
        raise ExportError(f"'{name}' has a dynamic shape: {tensor_type}")
    try:
        return describe_buffer(name, tensor_type.dtype, list(tensor_type.shape.values))
    except ValueError as cause:
        raise ExportError(str(cause)) from None


def _operator(call: Any) -> str:
    callee = (
        call.args[0] if str(getattr(call.op, "name", "")).startswith("relax.call_") else call.op
    )
    for key in ("global_symbol", "name_hint", "name"):
        if hasattr(callee, key):
            return str(getattr(callee, key))
    return str(callee)


def check_static(module: Any) -> None:
    """Names the first input or operator with a dynamic shape, while it has the user's own name."""
    main = module["main"] if module.__contains__("main") else None
    if not isinstance(main, relax.Function):
        return
    for parameter in main.params:
        _buffer(parameter.name, parameter.ty)
    for block in main.body.blocks:
        for binding in block.bindings:
            if isinstance(binding.value, relax.Call) and isinstance(
                binding.var.ty, relax.TensorType
            ):
                _buffer(_operator(binding.value), binding.var.ty)


def check_types(module: Any, hw: dict[str, Any]) -> None:
    """Names a function whose tensors the device cannot compute with, before its compiler fails."""
    lacking = [dtype for dtype, key in OPTIONAL_TYPES.items() if hw[key] is False]
    for name, function in tir_functions(module).items():
        for parameter in function.params:
            if (dtype := str(getattr(parameter, "dtype", ""))) in lacking:
                raise ExportError(f"{name} needs {dtype}, which {hw['device']['name']} lacks")


class _Reader:
    """Follows main's bindings. A value is a buffer's name, or a list of values for a tuple."""

    def __init__(self, module: Any) -> None:
        self.module = module
        self.graph: Graph = {"inputs": [], "outputs": [], "weights": [], "temps": [], "calls": []}
        self.constants: dict[str, Array] = {}
        self.values: dict[Any, Any] = {}

    def read(self, node: Any) -> Any:
        if isinstance(node, relax.Tuple):
            return [self.read(field) for field in node.fields]
        if isinstance(node, relax.TupleGetItem):
            return self.read(node.tuple_value)[node.index]
        if isinstance(node, relax.Call):
            return self._call(node)
        if node not in self.values:
            if not hasattr(getattr(node, "value", None), "numpy"):
                raise ExportError(f"the network needs the host for a {type(node).__name__}")
            name = self.values[node] = f"weight{len(self.constants)}"
            self.constants[name] = node.value.numpy()
            self.graph["weights"].append(_buffer(name, node.ty))
        return self.values[node]

    def _call(self, call: Any) -> Any:
        operator = _operator(call)
        if isinstance(call.op, relax.GlobalVar) and isinstance(
            self.module[operator], tvm.tirx.PrimFunc
        ):
            args = [self.read(arg) for arg in call.args]
            self.graph["calls"].append({"function": operator, "args": args})
            return []
        if operator == "relax.builtin.alloc_tensor":
            self.graph["temps"].append(_buffer(f"t.{len(self.graph['temps'])}", call.ty))
            return self.graph["temps"][-1]["name"]
        if operator == "relax.reshape":
            return self.read(call.args[0])
        raise ExportError(f"the operator {operator} has no OpenCL kernel, so it cannot be exported")

    def add_input(self, parameter: Any) -> None:
        name = identifier(parameter.name)
        taken = [buffer["name"] for buffer in self.graph["inputs"]]
        while name in taken or name.rstrip("0123456789") in ("output", "temp", "weight"):
            name += "_"
        self.values[parameter] = name
        self.graph["inputs"].append(_buffer(name, parameter.ty))

    def set_outputs(self, results: list[str]) -> None:
        temps = {buffer["name"]: buffer for buffer in self.graph["temps"]}
        names = {}
        for index, result in enumerate(results):
            if result not in temps:
                raise ExportError(f"result {index} is an input, a constant or an earlier result")
            names[result] = "output" if len(results) == 1 else f"output{index}"
            self.graph["outputs"].append({**temps.pop(result), "name": names[result]})
        self.graph["temps"] = list(temps.values())
        for call in self.graph["calls"]:
            call["args"] = [names.get(name, name) for name in call["args"]]


def _flatten(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else [n for part in value for n in _flatten(part)]


def read_graph(module: Any) -> tuple[Graph, dict[str, Array]]:
    """The graph of a fused module's `main`, and its weights' data by name."""
    passes = relax.transform
    main = tvm.transform.Sequential(
        [
            passes.RewriteDataflowReshape(),
            passes.ToNonDataflow(),
            passes.RemovePurityChecking(),
            passes.CallTIRRewrite(),
        ]
    )(module)["main"]
    reader = _Reader(module)
    for parameter in main.params:
        reader.add_input(parameter)
    for block in main.body.blocks:
        for binding in block.bindings:
            reader.values[binding.var] = reader.read(binding.value)
    reader.set_outputs(_flatten(reader.read(main.body.body)))
    return reader.graph, reader.constants
