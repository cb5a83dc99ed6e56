"""libclrecords through ctypes. The structs are those of clrecords.h, up to the last member used."""

import ctypes as c
import functools
from typing import Any

from . import _errors, _programs

NO_COMPILE = 1 << 0
ALLOW_UNVERIFIED = 1 << 4
SCALAR = 0


class Error(c.Structure):
    _fields_ = [("status", c.c_int), ("cl_code", c.c_int), ("message", c.c_char * 2048)]


class Dim(c.Structure):
    _fields_ = [("name", c.c_char_p), ("value", c.c_int64)]


class Options(c.Structure):
    _fields_ = [
        ("size", c.c_size_t),
        ("flags", c.c_uint64),
        ("cache_path", c.c_char_p),
        ("remembered_shapes", c.c_size_t),
        ("base_shape_json", c.c_char_p),
    ]


class Info(c.Structure):
    _fields_ = [
        ("name", c.c_char_p),
        ("origin", c.c_int),
        ("reason", c.c_char_p),
        ("compiled", c.c_bool),
        ("exact_shape", c.c_bool),
        ("tuned_time_ns", c.c_int64),
    ]


class Arg(c.Structure):
    _fields_ = [
        ("name", c.c_char_p),
        ("kind", c.c_int),
        ("access", c.c_int),
        ("used", c.c_bool),
        ("scalar_type", c.c_char_p),
        ("lanes", c.c_uint),
        ("size_bytes", c.c_size_t),
    ]


class Variable(c.Structure):
    _fields_ = [
        ("name", c.c_char_p),
        ("text", c.c_char_p),
        ("is_integer", c.c_bool),
        ("integer", c.c_int64),
    ]


_POINTER, _TEXT, _SIZE = c.c_void_p, c.c_char_p, c.c_size_t
# Each function's result, and then its parameters.
_SIGNATURES: dict[str, list[Any]] = {
    "status_name": [_TEXT, c.c_int],
    "origin_name": [_TEXT, c.c_int],
    "store_open": [c.c_int, _TEXT, _POINTER, _POINTER],
    "store_close": [None, _POINTER],
    "plan_create": [c.c_int, *[_POINTER] * 3, _TEXT, _POINTER, _SIZE, *[_POINTER] * 3],
    "plan_reshape": [c.c_int, _POINTER, _POINTER, _SIZE, _POINTER],
    "plan_destroy": [None, _POINTER],
    "plan_set_mem": [c.c_int, _POINTER, _TEXT, _POINTER, _POINTER],
    "plan_set_value": [c.c_int, _POINTER, _TEXT, _POINTER, _SIZE, _POINTER],
    "plan_enqueue": [c.c_int, _POINTER, _POINTER, c.c_uint, *[_POINTER] * 3],
    "plan_info": [c.POINTER(Info), _POINTER],
    "plan_find_arg": [c.POINTER(Arg), _POINTER, _TEXT],
    "plan_param": [c.POINTER(Variable), _POINTER, _SIZE],
    "plan_dim": [c.POINTER(Variable), _POINTER, _SIZE],
}


@functools.cache
def function(name: str) -> Any:
    found = c.CDLL(str(_programs.library_path()))[f"clrec_{name}"]
    found.restype, *found.argtypes = _SIGNATURES[name]
    return found


def call(name: str, *arguments: object) -> None:
    """Calls a function whose last parameter is its error, and raises that."""
    error = Error()
    status = function(name)(*arguments, c.byref(error))
    if status:
        status_name = function("status_name")(status).decode()
        raise _errors.from_status(status_name, error.message.decode(errors="replace"))
