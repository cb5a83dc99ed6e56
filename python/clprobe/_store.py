"""Stores and plans, on PyOpenCL's queues and arrays. PyOpenCL is imported only to run a plan."""

import ctypes as c
import itertools
import json
import operator
import os
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _library, _programs
from ._arguments import TYPES
from ._errors import BadInputError
from ._library import call, function

DTYPES = {opencl: np.dtype(numpy) for numpy, opencl in TYPES.items() if numpy != "bool"}


def _dims(shape: Mapping[str, Any]) -> Any:
    dims = [_library.Dim(name.encode(), operator.index(value)) for name, value in shape.items()]
    return (_library.Dim * len(dims))(*dims)


def _dtype_of(arg: _library.Arg) -> "np.dtype[Any] | None":
    return DTYPES.get((arg.scalar_type or b"").decode())


def _memory_of(name: str, arg: _library.Arg, value: Any) -> int:
    """The cl_mem of an array, a buffer or an image. The library sees only that, not the array."""
    if hasattr(value, "base_data"):
        if value.offset or not value.flags.c_contiguous:
            raise BadInputError(f"'{name}' is a view with an offset or strides; pass a copy")
        wanted = _dtype_of(arg)
        is_compound = value.dtype.kind in "cV"
        is_mask = value.dtype == bool and arg.scalar_type in (b"char", b"uchar")
        if wanted is not None and not is_compound and not is_mask and value.dtype != wanted:
            raise BadInputError(f"'{name}' is {value.dtype}, but the kernel takes {wanted}")
        if value.nbytes < arg.size_bytes:
            raise BadInputError(f"'{name}' has {value.nbytes} bytes, and needs {arg.size_bytes}")
        value = value.base_data
    if not hasattr(value, "int_ptr"):
        raise BadInputError(f"'{name}' must be a PyOpenCL array or buffer, not {type(value)}")
    return int(value.int_ptr)


def _bytes_of(name: str, arg: _library.Arg, value: Any) -> bytes:
    """A scalar or vector in the kernel's type. A real is rounded, but an integer must be exact."""
    given, wanted = np.asarray(value), _dtype_of(arg)
    if wanted is None or given.dtype.kind == "V":
        return given.tobytes()
    if given.dtype.kind == "c" and wanted.kind == "f" and arg.lanes == 2:
        given = np.array([given.real, given.imag])
    if given.dtype.kind in "biuf" and given.size == arg.lanes:
        with np.errstate(invalid="ignore"):
            converted = given.astype(wanted)
        if wanted.kind == "f" or converted.tolist() == given.tolist():
            return converted.tobytes().ljust(arg.size_bytes, b"\0")
    lanes = f"{arg.lanes} of " if arg.lanes > 1 else ""
    raise BadInputError(f"'{name}' is {value!r:.40}, but the kernel takes {lanes}{wanted}")


class Plan:
    """One operation on one queue, from `Store.plan`. Call it with its arguments by name."""

    def __init__(self, handle: c.c_void_p, queue: Any) -> None:
        self._handle = handle
        self._queue = queue
        self._given: dict[str, Any] = {}
        weakref.finalize(self, function("plan_destroy"), handle).atexit = False

    def _variables(self, getter: str) -> dict[str, int | str]:
        listed = (function(getter)(self._handle, index) for index in itertools.count())
        variables = (pointer.contents for pointer in itertools.takewhile(bool, listed))
        return {v.name.decode(): v.integer if v.is_integer else v.text.decode() for v in variables}

    @property
    def info(self) -> dict[str, Any]:
        """The variant and the shape, and where its code came from."""
        info = function("plan_info")(self._handle).contents
        return {
            "name": info.name.decode(),
            "origin": function("origin_name")(info.origin).decode(),
            "reason": info.reason.decode(errors="replace"),
            "compiled": info.compiled,
            "exact_shape": info.exact_shape,
            "tuned_time_ns": info.tuned_time_ns,
            "params": self._variables("plan_param"),
            "shape": self._variables("plan_dim"),
        }

    def reshape(self, shape: Mapping[str, int]) -> None:
        """Turns the plan to another shape. Its arguments stay set."""
        call("plan_reshape", self._handle, _dims(shape), len(shape))

    def _set(self, name: str, value: Any) -> None:
        found = function("plan_find_arg")(self._handle, name.encode())
        if not found:
            raise BadInputError(f"{self.info['name']} has no argument '{name}'")
        arg = found.contents
        if arg.kind == _library.SCALAR:
            data = _bytes_of(name, arg, value)
            call("plan_set_value", self._handle, arg.name, data, len(data))
        else:
            call("plan_set_mem", self._handle, arg.name, _memory_of(name, arg, value))
            self._given[name] = value

    def __call__(self, /, *, wait_for: Sequence[Any] = (), **args: Any) -> Any:
        """Enqueues the operation and returns its event. Arguments stay set for later calls."""
        import pyopencl

        for name, value in args.items():
            self._set(name, value)
        arrays = [value for value in self._given.values() if hasattr(value, "add_event")]
        events = [*wait_for, *(event for array in arrays for event in array.events)]
        waits = (c.c_void_p * len(events))(*(event.int_ptr for event in events)) if events else None
        last = c.c_void_p()
        call("plan_enqueue", self._handle, self._queue.int_ptr, len(events), waits, c.byref(last))
        event = pyopencl.Event.from_int_ptr(last.value or 0, retain=False)
        for array in arrays:
            array.add_event(event)
        return event


class Store:
    """A folder of records. It holds code, so open only those that you trust."""

    def __init__(self, path: _programs.StrPath = "tuning-records") -> None:
        self._path = os.path.abspath(path)
        self._handle = c.c_void_p()
        call("store_open", os.fsencode(self._path), c.byref(self._handle))
        weakref.finalize(self, function("store_close"), self._handle)

    def records(self) -> Any:
        """What `clrecords list --json` prints."""
        return _programs.run_json("clrecords", "list", self._path, options={})

    def plan(
        self,
        queue: Any,
        name: str,
        shape: Mapping[str, int | float | str] | None = None,
        *,
        no_compile: bool = False,
        allow_unverified: bool = False,
    ) -> Plan:
        """Loads an operation for a PyOpenCL queue's device, by default at the first shape tuned.

        The keywords are CLREC_NO_COMPILE and CLREC_ALLOW_UNVERIFIED.
        """
        if not hasattr(queue, "context") or not hasattr(queue, "device"):
            raise BadInputError(f"a plan needs a PyOpenCL command queue, not {type(queue)}")
        others = {k: v for k, v in (shape or {}).items() if isinstance(v, float | str)}
        dims = _dims({k: v for k, v in (shape or {}).items() if k not in others})
        options = _library.Options(
            size=c.sizeof(_library.Options),
            flags=_library.NO_COMPILE * no_compile | _library.ALLOW_UNVERIFIED * allow_unverified,
            base_shape_json=json.dumps(others).encode() if others else None,
        )
        handle = c.c_void_p()
        where = (self._handle, queue.context.int_ptr, queue.device.int_ptr, name.encode())
        call("plan_create", *where, dims, len(dims), c.byref(options), c.byref(handle))
        return Plan(handle, queue)
