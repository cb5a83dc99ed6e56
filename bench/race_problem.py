"""The gemm template in plain Python terms, for the tools that cannot read a spec."""

import ast
import json
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

Json = dict[str, Any]
Variant = dict[str, int]
FUNCTIONS = {"ceil_div": lambda a, b: -(-a // b), "round_up": lambda a, b: -(-a // b) * b}


def uniform(seed: int, count: int) -> Any:
    """The floats of the fill {"random": [-1, 1], "seed": seed}: SplitMix64."""
    x = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed)
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    unit = ((x ^ x >> np.uint64(31)) >> np.uint64(11)) * 2.0**-53
    return np.minimum((2 * unit - 1).astype(np.float32), np.nextafter(np.float32(1), np.float32(0)))


@cache
def source_with_includes(path: Path) -> str:
    def expand(line: re.Match[str]) -> str:
        return source_with_includes(path.parent / line[1])

    return re.sub(r'^#include "(.+)"', expand, path.read_text(), flags=re.MULTILINE)


class Problem:
    """Reads a folder that holds gemm.json with its sources, hw.json, and the data as .npy."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.spec: Json = json.loads((folder / "gemm.json").read_text())
        hw = json.loads(
            (folder / "hw.json").read_text(), object_hook=lambda o: SimpleNamespace(**o)
        )
        self.hw = hw
        self.scope: Json = FUNCTIONS | self.spec["shape"] | {"hw": hw}
        self.step: Json = self.spec["steps"][0]
        self.source = source_with_includes(folder / self.spec["source"])
        self.options: list[str] = self.spec.get("options", [])
        self.values: dict[str, list[int]] = {
            name: list(self.evaluate(values)) for name, values in self.spec["params"].items()
        }
        self.rtol, self.atol = (self.evaluate(self.spec["tolerance"][k]) for k in ("rtol", "atol"))

    def expand(self, text: str) -> str:
        """The expression with the names of the spec's "let" written out."""
        for name, meaning in reversed(self.spec.get("let", {}).items()):
            text = re.sub(rf"(?<![\w.']){name}\b", f"({meaning})", text)
        return text

    def evaluate(self, value: Any, variant: Variant | None = None) -> Any:
        if not isinstance(value, str):
            return value
        return eval(self.expand(value), self.scope | (variant or {}))

    def function(self, value: Any) -> Callable[[Variant], Any]:
        return lambda variant: self.evaluate(value, variant)

    def sizes(self, which: str, variant: Variant) -> tuple[int, ...]:
        return tuple(self.evaluate(size, variant) for size in self.step[which])

    def macros(self) -> Json:
        """Each macro's expression. A parameter that the source never names is not a macro."""
        named = {name: name for name in self.values if re.search(rf"\b{name}\b", self.source)}
        # Other tuners cannot give a launch an offset, so they get SWIZZLE as a macro.
        return named | {k: v for k, v in self.spec.get("defines", {}).items() if v != "None"}

    def program(self, variant: Variant) -> str:
        lines = (f"#define {k} {self.evaluate(v, variant)}\n" for k, v in self.macros().items())
        return "".join(lines) + self.source

    def restrictions(self) -> list[str]:
        """The constraints over parameters alone, with all else worked out."""
        problem = self

        class Fold(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> Any:
                names = {n.id for n in ast.walk(node) if isinstance(n, ast.Name)}
                if isinstance(node, ast.expr) and not names & set(problem.values):
                    value = problem.evaluate(ast.unparse(node))
                    return node if callable(value) else ast.parse(repr(value), mode="eval").body
                return self.generic_visit(node)

        constraints = map(self.expand, self.spec["constraints"])
        folded = (Fold().visit(ast.parse(text, mode="eval")) for text in constraints)
        return [text for text in map(ast.unparse, folded) if text != "True"]

    def write_data(self) -> None:
        m, n, k = (self.spec["shape"][name] for name in "mnk")
        seeds = {arg["name"]: arg["fill"]["seed"] for arg in self.spec["args"] if "fill" in arg}
        a, b = uniform(seeds["a"], m * k), uniform(seeds["b"], k * n)
        for name, array in {"a": a, "b": b, "c": a.reshape(m, k) @ b.reshape(k, n)}.items():
            np.save(self.folder / f"{name}.npy", array.ravel())

    def arguments(self) -> tuple[list[Any], list[Any]]:
        """The launch's arguments, and beside each the right answer or None."""
        arguments, answers = [], []
        by_name = {arg["name"]: arg for arg in self.spec["args"]}
        for arg in (by_name[name] for name in self.step["args"]):
            is_output = arg.get("access") == "out"
            if "value" in arg:
                data = {"int": np.int32, "long": np.int64}[arg["type"]](self.evaluate(arg["value"]))
            else:
                data = np.load(self.folder / f"{arg['name']}.npy")
            arguments.append(np.zeros_like(data) if is_output else data)
            answers.append(data if is_output else None)
        return arguments, answers
