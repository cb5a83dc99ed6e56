"""Turns a kernel's arguments, given as NumPy data, into the `args` of a spec."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import BadInputError

# OpenCL has no boolean that a host can pass, and NumPy and TVM both store one in a byte.
TYPES = {
    "bool": "char",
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


def _lanes(dtype: "np.dtype[Any]") -> int:
    """PyOpenCL's vector types are structured, with the fields s0, s1... and perhaps padding."""
    names = [name for name in dtype.names or () if not name.startswith("padding")]
    return len(names) if names == [f"s{i}" for i in range(len(names))] else 0


def opencl_type(name: str, given: DTypeLike) -> Any:
    """A spec's `type`: a name, or a struct's fields."""
    try:
        dtype = np.dtype(given)
    except TypeError as cause:
        raise BadInputError(f"'{name}': {cause}") from None
    if lanes := _lanes(dtype):
        return f"{opencl_type(name, dtype[0])}{lanes}"
    if dtype.names:
        fields = []
        for field in dtype.names:
            count = [math.prod(dtype[field].shape)] if dtype[field].shape else []
            fields.append([field, opencl_type(f"{name}.{field}", dtype[field].base), *count])
        return {"struct": fields}
    if dtype.name not in TYPES:
        raise BadInputError(f"'{name}' has the type {dtype}, which OpenCL's arguments cannot have")
    return TYPES[dtype.name]


def _plain(dtype: "np.dtype[Any]") -> "np.dtype[Any]":
    """The same memory without the titles and the padding fields of PyOpenCL's vectors."""
    if dtype.subdtype:
        return np.dtype((_plain(dtype.base), dtype.shape))
    if not dtype.names or not dtype.fields:
        return dtype
    names = dtype.names[: _lanes(dtype) or None]
    layout: Any = {
        "names": names,
        "formats": [_plain(dtype[name]) for name in names],
        "offsets": [dtype.fields[name][1] for name in names],
        "itemsize": dtype.itemsize,
    }
    plain: np.dtype[Any] = np.dtype(layout)
    return plain


def save(folder: Path, given: ArrayLike) -> dict[str, str]:
    """A `fill` or an `expect` with this data, in a new file of the folder."""
    path = folder / f"{sum(1 for _ in folder.iterdir())}.npy"
    array = np.ascontiguousarray(given)
    np.save(path, array.view(array.dtype[0] if _lanes(array.dtype) else _plain(array.dtype)))
    return {"file": str(path)}


def as_scalar(name: str, value: object) -> np.generic:
    """Python's numbers are OpenCL's `int` and `float`, and a truth value is an `int`."""
    if isinstance(value, np.generic | np.ndarray):
        scalar: Any = np.asarray(value)[()]
        return np.int32(scalar) if isinstance(scalar, np.bool_) else scalar
    if isinstance(value, int) and -(2**31) <= value < 2**31:
        return np.int32(value)
    if isinstance(value, float):
        return np.float32(value)
    raise BadInputError(
        f"'{name}' is {type(value).__name__} {value!r:.40}; give a NumPy array or scalar, "
        "or an Out, InOut, Temp or Local"
    )


def _numbers(value: Any) -> list[Any]:
    """All the numbers in a struct's value, in order."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [number for part in value for number in _numbers(part)]
    return [value + 0]  # a truth value becomes 0 or 1


def _scalar_entry(name: str, scalar: np.generic) -> dict[str, Any]:
    entry = {"name": name, "type": opencl_type(name, scalar.dtype)}
    # NumPy may lay a struct out otherwise than OpenCL C does, so its bytes will not do.
    if isinstance(entry["type"], dict):
        return entry | {"value": _numbers(scalar.view(_plain(scalar.dtype)).item())}
    number = scalar.item()
    if isinstance(number, int | float) and abs(number) < 2**63:
        return entry | {"value": number}
    return entry | {"hex": scalar.tobytes().hex()}


def _buffer_entry(name: str, dtype: DTypeLike, size: int | str, **keys: object) -> dict[str, Any]:
    return {"name": name, "type": opencl_type(name, dtype), "size": size, **keys}


def entry(name: str, value: Argument, folder: Path) -> dict[str, Any]:
    if isinstance(value, Temp):
        return _buffer_entry(name, value.dtype, value.size, access="temp")
    if isinstance(value, Local):
        return _buffer_entry(name, value.dtype, value.size, memory="local")
    if isinstance(value, Out):
        size = math.prod(np.ravel(value.shape).tolist())
        return _buffer_entry(name, value.dtype, size, access="out")
    if isinstance(value, InOut) or (isinstance(value, np.ndarray) and value.ndim):
        array = np.asarray(value.array if isinstance(value, InOut) else value)
        if not array.size:
            raise BadInputError(f"'{name}' is empty, which an OpenCL buffer cannot be")
        access = "inout" if isinstance(value, InOut) else "in"
        described = _buffer_entry(name, array.dtype, array.size, access=access)
        return described | {"fill": save(folder, array)}
    return _scalar_entry(name, as_scalar(name, value))
