"""Says at which shapes a mutant is wrong, for mutation.py. It shares no code with the tuner.

    mutation_oracle.py FOLDER    with FOLDER/question.json: params, shapes, and a binary or null

It launches the spec's steps through PyOpenCL, and compares the output with NumPy. With a binary it
runs that, on PoCL, at the shapes where libclrecords serves it. Without one it builds the source,
for Oclgrind. It prints a line before and after each shape, so that a crash has a shape too.
"""

import ctypes
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from audit_subjects import BIN, ROOT, Json, variables

sys.path.append(str(ROOT / "tests" / "e2e"))
import template_models

TYPES: dict[str, Any] = {"float": np.float32, "int": np.int32, "long": np.int64}


class Dim(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("value", ctypes.c_int64))


def is_served(folder: Path, name: str, shape: Json, context: cl.Context) -> bool:
    library = ctypes.CDLL(str(BIN.parent / "lib" / "libclrecords.so"))
    store, plan = ctypes.c_void_p(), ctypes.c_void_p()
    assert library.clrec_store_open(bytes(folder / "store"), ctypes.byref(store), None) == 0
    dims = (Dim * len(shape))(*(Dim(key.encode(), value) for key, value in shape.items()))
    handles = ctypes.c_void_p(context.int_ptr), ctypes.c_void_p(context.devices[0].int_ptr)
    count = ctypes.c_size_t(len(shape))
    status = library.clrec_plan_create(
        store, *handles, name.encode(), dims, count, None, ctypes.byref(plan), None
    )
    library.clrec_plan_destroy(plan)
    library.clrec_store_close(store)
    return bool(status == 0)


def make_argument(context: cl.Context, arg: Json, names: Json, inputs: Json) -> Any:
    def value(key: str) -> int:
        return int(eval(str(arg[key]), names))

    if arg["type"] == "image2d":
        channels = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
        size = value("width"), value("height")
        return cl.create_image(context, cl.mem_flags.READ_WRITE, channels, size)
    if "value" in arg:
        return TYPES[arg["type"]](value("value"))
    if arg.get("memory") == "local":
        return cl.LocalMemory(4 * value("size"))
    content = inputs.get(arg["name"], np.full(value("size"), np.nan, np.float32))
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=content)


def is_right(spec: Json, names: Json, shape: Json, program: cl.Program, queue: Any) -> bool:
    generator, inputs = np.random.default_rng(7), {}

    def make(name: str, *dimensions: int, change: Any = None) -> Any:
        """The model's `change` leaves the spec's range, so it is not applied."""
        (arg,) = (arg for arg in spec["args"] if arg["name"] == name)
        low, high = arg.get("fill", {}).get("random", (-1, 1))
        inputs[name] = generator.uniform(low, high, dimensions).astype(np.float32)
        return inputs[name].astype(np.float64)

    wanted = np.ravel(getattr(template_models, spec["name"])(make, **shape))
    args = {arg["name"]: make_argument(queue.context, arg, names, inputs) for arg in spec["args"]}
    steps: list[Json] = spec.get("steps", [spec | {"args": list(args)}])
    for step in steps:
        if eval(step.get("when", "True"), names):
            grid, group = (
                tuple(eval(str(size), names) for size in step[key]) for key in ("global", "local")
            )
            kernel = cl.Kernel(program, step["kernel"])
            kernel.set_args(*(args[name] for name in step["args"]))
            cl.enqueue_nd_range_kernel(queue, kernel, grid, group)
    got = np.empty(wanted.size, np.float32)
    cl.enqueue_copy(queue, got, args[spec["args"][0]["name"]])
    rtol, atol = (eval(str(spec["tolerance"][key]), names) for key in ("rtol", "atol"))
    return bool(np.allclose(got, wanted, rtol, atol))


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    spec = json.loads((folder / "spec.json").read_text())
    question = json.loads((folder / "question.json").read_text())
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    if question["binary"]:
        program = cl.Program(context, context.devices, [Path(question["binary"]).read_bytes()])
    else:
        program = cl.Program(context, question["macros"] + (folder / spec["source"]).read_text())
    program.build(["-I", str(folder)])
    for index, shape in enumerate(question["shapes"]):
        if question["binary"] and not is_served(folder, spec["name"], shape, context):
            continue
        print("shape", index, file=sys.stderr, flush=True)
        if is_right(spec, variables(spec, shape, question["params"]), shape, program, queue):
            print("right", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
