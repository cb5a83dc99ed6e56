"""Tuning a kernel: its spec is made from Python's values, and `cltuner serve` does the search."""

import inspect
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _arguments
from ._arguments import Argument, InOut, Local, Out, Temp
from ._errors import BadInputError, NotFoundError
from ._programs import StrPath
from ._progress import Bar
from ._server import Json, Server

Expression = int | str


def _call_reference(reference: Callable[..., Any], args: Mapping[str, Argument]) -> Any:
    """It gets copies of the inputs that it names, so that it cannot change the kernel's."""
    inputs = {
        name: np.array(value.array) if isinstance(value, InOut) else np.array(value)[()]
        for name, value in args.items()
        if not isinstance(value, Out | Temp | Local)
    }
    if isinstance(reference, np.ufunc):
        return reference(*list(inputs.values())[: reference.nin])
    parameters = inspect.signature(reference).parameters
    if any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values()):
        return reference(**inputs)
    for name, parameter in parameters.items():
        if name not in inputs and parameter.default is parameter.empty:
            raise BadInputError(f"the reference takes '{name}', but the inputs are {list(inputs)}")
    return reference(**{name: inputs[name] for name in parameters if name in inputs})


def _add_expected(entries: list[Json], expected: Any, folder: Path) -> None:
    outputs = {entry["name"]: entry for entry in entries if entry.get("access", "").endswith("out")}
    if not outputs:
        raise BadInputError(
            "no argument is an Out or an InOut, so the reference would check nothing"
        )
    if isinstance(expected, tuple) and len(expected) == len(outputs):
        expected = dict(zip(outputs, expected, strict=True))
    elif not isinstance(expected, Mapping) and expected is not None and len(outputs) == 1:
        expected = dict.fromkeys(outputs, expected)
    if not isinstance(expected, Mapping) or expected.keys() != outputs.keys():
        raise BadInputError(f"the reference must return a dict with the keys {list(outputs)}")
    for name, entry in outputs.items():
        # A vector's values may come lane by lane, and the spec's reader counts those.
        is_vector = isinstance(entry["type"], str) and entry["type"][-1].isdigit()
        if np.size(expected[name]) != entry["size"] and not is_vector:
            raise BadInputError(
                f"the reference gives {np.size(expected[name])} values for '{name}', "
                f"which has {entry['size']}"
            )
        entry["expect"] = _arguments.save(folder, expected[name])


def _share_integers(spec: Json) -> None:
    """Makes shape variables of the integer arguments that expressions read.

    Nothing says how the arrays' sizes follow them, so the arrays have no size at other values, and
    the record does not serve there. A constraint would also withdraw the records of other shapes.
    """
    expressions = [spec[key] for key in ("global", "local", "params", "constraints", "defines")]
    expressions += [entry.get("size") for entry in spec["args"]]
    words = set(re.findall(r"\w+", repr(expressions)))
    for entry in spec["args"]:
        name, value = entry["name"], entry.get("value")
        if name in words and isinstance(value, int):
            spec["shape"][name], entry["value"] = value, name
    as_tuned = " and ".join(f"{name} == {value}" for name, value in spec["shape"].items())
    for entry in spec["args"]:
        if as_tuned and entry.get("access") in ("in", "out", "inout"):
            entry["size"] = f"{entry['size']} if {as_tuned} else None"


def _sizes(sizes: Expression | Sequence[Expression] | None) -> Any:
    return [sizes] if isinstance(sizes, str | int | np.integer) else sizes


def _values(given: Any) -> Any:
    """A parameter's values: an expression, or a list, also of one number."""
    if isinstance(given, str):
        return given
    return list(given) if isinstance(given, Iterable) else [given]


def _source(source: StrPath) -> Any:
    is_text = isinstance(source, str) and not re.fullmatch(r"[^\n{]*\.cl", source)
    return {"text": source} if is_text else os.fspath(source)


def tune(
    source: str | os.PathLike[str],
    kernel: str,
    *,
    args: Mapping[str, Argument],
    global_size: Expression | Sequence[Expression],
    local_size: Expression | Sequence[Expression] | None = None,
    params: Mapping[str, str | float | Iterable[Any]] | None = None,
    constraints: Sequence[str] = (),
    defines: Mapping[str, Any] | None = None,
    build_options: str | Sequence[str] = (),
    reference: Callable[..., Any] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    name: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Finds the fastest correct variant of a kernel, stores it, and returns it as `tune_spec` does.

    `source` is OpenCL C, or a `Path` to it. `args` are the kernel's, in its order; expressions can
    read the integers among them. `reference` takes inputs by name, and returns the outputs in a
    dict or in their order. Without it, variants are compared with each other. `options` are those
    of `tune_spec`.
    """
    if not isinstance(args, Mapping):
        raise BadInputError("args must be a dict from the names of the kernel's arguments")
    with tempfile.TemporaryDirectory(prefix="clprobe-") as scratch:
        folder = Path(scratch)
        entries = [_arguments.entry(key, value, folder) for key, value in args.items()]
        if reference:
            _add_expected(entries, _call_reference(reference, args), folder)
        tolerance = {"rtol": rtol, "atol": atol}
        spec = {
            "name": name or kernel,
            "source": _source(source),
            "options": build_options,
            "kernel": kernel,
            "global": _sizes(global_size),
            "local": _sizes(local_size),
            "args": entries,
            "shape": {},
            "params": {key: _values(given) for key, given in (params or {}).items()},
            "defines": dict(defines or {}),
            "constraints": [constraints] if isinstance(constraints, str) else list(constraints),
            "tolerance": {key: value for key, value in tolerance.items() if value is not None},
        }
        _share_integers(spec)
        return tune_spec(spec, **options)


def _best_of(summary: Json) -> Json:
    for shape in summary["shapes"]:
        if shape["best"] is None:
            causes = [
                f"{kind}: {first['message']}" for kind, first in shape["first_failures"].items()
            ]
            raise NotFoundError("\n".join([shape.get("why_empty", "no variant works"), *causes]))
    return {**summary["best"], "summary": summary}


def tune_spec(
    spec: StrPath | Mapping[str, Any],
    shapes: Sequence[Mapping[str, Any]] | None = None,
    *,
    records: StrPath = "tuning-records",
    device: int | str = 0,
    strategy: str | None = None,
    budget: int | None = None,
    time_limit: float | None = None,
    seed: int | None = None,
    hints: StrPath | Sequence[StrPath] = (),
    no_hints: bool = False,
    progress: bool | None = None,
    **options: object,
) -> dict[str, Any]:
    """Tunes a template, a spec's file or a spec, as `cltuner tune` does.

    Returns the `best` of that command's JSON, with all of it under "summary". After Ctrl-C the best
    so far is stored before KeyboardInterrupt goes on, and the same call resumes. The progress bar
    shows by default in terminals and notebooks. `options` are those of `cltuner serve`.
    """
    hint_files = [hints] if isinstance(hints, str | os.PathLike) else hints
    with (
        Bar("tuning", progress) as bar,
        Server({"records": records, "device": device, **options}) as server,
    ):
        server.on_progress = bar.show_search
        result = server.submit(
            "tune",
            spec=dict(spec) if isinstance(spec, Mapping) else os.fspath(spec),
            shapes=shapes,
            strategy=strategy,
            budget=budget,
            seed=seed,
            time_limit_s=time_limit,
            hints=[os.fspath(path) for path in hint_files],
            no_hints=no_hints,
        ).result()
        summaries = result["devices"]
        best = [_best_of(summary) for summary in summaries][0]
        if len(summaries) > 1:
            best["summary"] = {**summaries[0], "devices": summaries}
        tried = sum(best["summary"]["variants"].values())
        bar.show(1, f"{tried} tried, best {best['time_ns'] / 1000:.1f} us")
    return best
