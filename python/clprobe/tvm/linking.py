"""Joins a network's calls and its functions' kernels into one spec whose temps share memory.

Everything here is plain data, and nothing of TVM or of this package is imported, so a network can
be linked on a machine that has neither.
"""

from typing import Any, TypedDict


class Buffer(TypedDict):
    name: str
    type: str
    size: int


Step = TypedDict(
    "Step", {"kernel": str, "global": list[int], "local": list[int], "args": list[str]}
)


class Kernels(TypedDict):
    """One lowered function. Its steps name its parameters arg0, arg1 and so on, and its temps."""

    source: str
    temps: list[Buffer]
    steps: list[Step]


class Call(TypedDict):
    function: str
    args: list[str]


class Graph(TypedDict):
    """A static network: its buffers by role, and its calls in order."""

    inputs: list[Buffer]
    outputs: list[Buffer]
    weights: list[Buffer]
    temps: list[Buffer]
    calls: list[Call]


def _options(source: str) -> list[str]:
    """NVIDIA's driver runs half precision, but does not define the macro that TVM's code tests."""
    return ["-Dcl_khr_fp16=1"] if "cl_khr_fp16" in source else []


def candidate(kernels: Kernels) -> dict[str, Any]:
    """One function's kernels as a candidate for `cltuner serve`."""
    return {
        "source": {"text": kernels["source"]},
        "options": _options(kernels["source"]),
        "args": [{**temp, "access": "temp"} for temp in kernels["temps"]],
        "steps": kernels["steps"],
    }


def share_memory(temps: list[Buffer], steps: list[Step]) -> tuple[list[Buffer], list[Step]]:
    """Replaces the temps with as few buffers as it finds, and renames them in the steps.

    Two temps share a buffer only if they have one type and the last step of one comes before the
    first of the other. The largest are placed first, so a buffer never has to grow.
    """
    lifetimes: dict[str, range] = {}
    for index, step in enumerate(steps):
        for name in step["args"]:
            lifetimes[name] = range(
                lifetimes[name].start if name in lifetimes else index, index + 1
            )
    shared: list[tuple[Buffer, set[int]]] = []
    renamed = {}
    for temp in sorted((t for t in temps if t["name"] in lifetimes), key=lambda t: -t["size"]):
        lifetime = lifetimes[temp["name"]]
        for buffer, busy in shared:
            if buffer["type"] == temp["type"] and busy.isdisjoint(lifetime):
                break
        else:
            buffer, busy = {**temp, "name": f"temp{len(shared)}"}, set()
            shared.append((buffer, busy))
        busy.update(lifetime)
        renamed[temp["name"]] = buffer["name"]
    return [buffer for buffer, _ in shared], [
        {**step, "args": [renamed.get(name, name) for name in step["args"]]} for step in steps
    ]


def link(graph: Graph, functions: dict[str, Kernels]) -> dict[str, Any]:
    """The spec's source, arguments and steps. The caller adds each argument's data."""
    temps = list(graph["temps"])
    steps: list[Step] = []
    for index, call in enumerate(graph["calls"]):
        kernels = functions[call["function"]]
        names = {f"arg{i}": name for i, name in enumerate(call["args"])}
        for temp in kernels["temps"]:
            names[temp["name"]] = f"{index}.{temp['name']}"
            temps.append({**temp, "name": names[temp["name"]]})
        steps += [{**s, "args": [names[name] for name in s["args"]]} for s in kernels["steps"]]
    temps, steps = share_memory(temps, steps)
    roles = {
        "in": graph["inputs"],
        "out": graph["outputs"],
        "weight": graph["weights"],
        "temp": temps,
    }
    called = dict.fromkeys(call["function"] for call in graph["calls"])
    source = "".join(functions[name]["source"] for name in called)
    return {
        "source": {"text": source},
        "options": _options(source),
        "args": [
            {**buffer, "access": role} for role, buffers in roles.items() for buffer in buffers
        ],
        "steps": steps,
    }
