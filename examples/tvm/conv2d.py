"""Has TVM generate a convolution of the `conv2d` template's default shape, and writes a spec."""

import argparse
import json
from pathlib import Path
from typing import Any

import tvm
from clprobe.tvm import linking, lowering
from tvm import te, topi
from tvm.s_tir import dlight

NAME = "tvm_conv2d"


def write_spec(function: Any, settings: dict[str, Any], folder: Path) -> Path:
    """Writes NAME.cl and NAME.json. The function's last parameter is its result."""
    buffers = [lowering.describe_buffer(p.name, p.dtype, p.shape) for p in function.params]
    graph: linking.Graph = {
        "inputs": buffers[:-1],
        "outputs": buffers[-1:],
        "weights": [],
        "temps": [],
        "calls": [{"function": NAME, "args": [buffer["name"] for buffer in buffers]}],
    }
    spec = linking.link(graph, {NAME: lowering.lower(function, NAME, settings)})
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{NAME}.cl").write_text(spec["source"]["text"])
    path = folder / f"{NAME}.json"
    path.write_text(json.dumps({"name": NAME, **spec, "source": f"{NAME}.cl"}, indent=2) + "\n")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(), help="the folder to write to")
    parser.add_argument("--target", type=Path, help="the output of clprobe --format tvm-target")
    parser.add_argument("--no-inline", action="store_true", help="pad in a kernel of its own")
    options = parser.parse_args()

    # The template's names and layouts (NHWC, HWIO), so that both get the same inputs.
    image = te.placeholder((1, 25, 25, 64), name="input")
    weights = te.placeholder((3, 3, 64, 96), name="weights")
    output = topi.nn.conv2d_nhwc(image, weights, stride=1, padding=1, dilation=1)
    function = te.create_prim_func([image, weights, output]).with_attr("global_symbol", NAME)
    module = tvm.IRModule({NAME: function})

    settings = json.loads(options.target.read_text()) if options.target else {"kind": "opencl"}
    target = tvm.target.Target(settings)
    if options.no_inline:
        schedule = tvm.s_tir.Schedule(module)
        schedule.work_on(NAME)
        for block in ("pad_temp", "conv2d_nhwc"):
            elements = schedule.fuse(*schedule.get_loops(schedule.get_sblock(block))[:4])
            groups, items = schedule.split(elements, [None, 64])
            schedule.bind(groups, "blockIdx.x")
            schedule.bind(items, "threadIdx.x")
        module = schedule.mod
    else:
        with target:
            module = dlight.ApplyDefaultSchedule(dlight.gpu.Matmul(), dlight.gpu.Fallback())(module)
    print(write_spec(module[NAME], settings, options.out))


if __name__ == "__main__":
    main()
