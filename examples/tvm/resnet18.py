"""Tunes a network of ResNet-18's shape and exports it for classify.c, with an image to try."""

import argparse
from pathlib import Path

import clprobe.tvm
import numpy as np
from network import relax_module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=224, help="the image's side in pixels")
    parser.add_argument("--device", default="0")
    parser.add_argument("--records", type=Path, default=Path("out"))
    parser.add_argument("--time-limit", type=float, default=600)
    parser.add_argument("--budget", type=int, help="how many candidates to try at most")
    options = parser.parse_args()

    where = {"device": options.device, "records": options.records}
    limits = {"time_limit": options.time_limit, "budget": options.budget}
    tuned = clprobe.tvm.tune(relax_module(options.size), **limits, **where)
    best = clprobe.tvm.export_model(tuned, "resnet18", **where)
    print(f"resnet18 takes {best['time_ns'] / 1e6:.2f} ms")
    shape = (1, 3, options.size, options.size)
    np.random.default_rng(1).random(shape, np.float32).tofile("image.f32")


if __name__ == "__main__":
    main()
