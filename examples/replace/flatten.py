"""Evens out the lighting of an image with tinygrad, by subtracting a smooth background.

This program knows nothing of clprobe. Usage: flatten.py OUTPUT.npy [SIDE [WINDOW [PASSES]]]
"""

import os
import sys

os.environ.setdefault("DEV", "CL")

import numpy as np
from tinygrad.tensor import Tensor


def main(output: str, side: int = 2048, window: int = 127, passes: int = 300) -> None:
    ramp = np.linspace(0, 1, side, dtype=np.float32)
    pixels = np.random.default_rng(0).random((1, 1, side, side), dtype=np.float32) + ramp
    image = Tensor(pixels).realize()
    background = image
    for _ in range(passes):
        blurred = background.avg_pool2d((window, window), stride=1, padding=window // 2).realize()
        background = (0.9 * blurred + 0.1 * image).realize()
    np.save(output, (image - background).numpy())


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
