"""Turns a kernel's arguments, given as NumPy data, into the `args` of a spec."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import BadInputError

TYPES = {
    "int8": "char",
    "uint8": "uchar",
    "int16": "short",
    "uint16": "ushort",
    "int32": "int",
    "uint32": "uint",
    "int64": "long",
    "uint64": "ulong",
    "float16": "half",
    "float32": "float",
    "float64": "double",
    "complex64": "float2",
    "complex128": "double2",
}


@dataclass(frozen=True)
class Out:
    """A buffer of which the kernel writes every element."""

    shape: int | Sequence[int]
    dtype: DTypeLike


@dataclass(frozen=True)
class InOut:
    """A buffer that the kernel reads and writes. The array itself is never changed."""

    array: ArrayLike


@dataclass(frozen=True)
class Temp:
    """A buffer that is neither filled nor checked. Its size may be an expression."""

    size: int | str
    dtype: DTypeLike


@dataclass(frozen=True)
class Local:
    """Local memory. Its size may be an expression."""

    size: int | str
    dtype: DTypeLike


Argument = NDArray[Any] | np.generic | int | float | Out | InOut | Temp | Local


def type_name(name: str, dtype: DTypeLike) -> str:
    found = np.dtype(dtype).name
    if found not in TYPES:
        raise BadInputError(f"'{name}' has the type {found}, which OpenCL's arguments cannot have")
    return TYPES[found]


def save(folder: Path, array: ArrayLike) -> dict[str, str]:
    """A `fill` or an `expect` with this data, in a new file of the folder."""
    path = folder / f"{sum(1 for _ in folder.iterdir())}.npy"
    np.save(path, np.ravel(array))
    return {"file": str(path)}


def as_scalar(name: str, value: object) -> np.generic:
    """Python's numbers are OpenCL's `int` and `float`."""
    if isinstance(value, np.generic):
        return value
    if isinstance(value, int) and -(2**31) <= value < 2**31:
        return np.int32(value)
    if isinstance(value, float):
        return np.float32(value)
    raise BadInputError(
        f"'{name}' is {type(value).__name__} {value!r:.40}; give a NumPy array or scalar, "
        "or an Out, InOut, Temp or Local"
    )


def _scalar_entry(name: str, scalar: np.generic) -> dict[str, Any]:
    entry = {"name": name, "type": type_name(name, scalar.dtype)}
    number = scalar.item()
    if isinstance(number, int | float) and abs(number) < 2**63:
        return entry | {"value": number}
    return entry | {"hex": scalar.tobytes().hex()}


def entry(name: str, value: Argument, folder: Path) -> dict[str, Any]:
    if isinstance(value, Temp | Local):
        kind = {"access": "temp"} if isinstance(value, Temp) else {"memory": "local"}
        return {"name": name, "type": type_name(name, value.dtype), "size": value.size, **kind}
    if isinstance(value, Out):
        size = math.prod(np.ravel(value.shape).tolist())
        return {"name": name, "type": type_name(name, value.dtype), "size": size, "access": "out"}
    if isinstance(value, InOut | np.ndarray):
        array = np.asarray(value.array if isinstance(value, InOut) else value)
        access = "inout" if isinstance(value, InOut) else "in"
        described = {"name": name, "type": type_name(name, array.dtype), "size": array.size}
        return described | {"access": access, "fill": save(folder, array)}
    return _scalar_entry(name, as_scalar(name, value))
