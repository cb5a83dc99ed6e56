"""A network of ResNet-18's shape in Relax, with seeded weights and its batch norms folded away."""

from collections.abc import Callable
from typing import Any

import numpy as np

CLASSES = 1000


def seeded_weights(seed: int) -> Callable[..., Any]:
    """Returns a function that draws the next weight, scaled so that activations stay near 1."""
    random = np.random.default_rng(seed)

    def draw(*shape: int, fan_in: int) -> Any:
        return (random.random(shape, np.float32) * 2 - 1) * np.float32((3 / fan_in) ** 0.5)

    return draw


def forward(
    image: Any, ops: Any, width: int = 64, weights: Callable[..., Any] | None = None
) -> Any:
    """The layers, in whatever framework `ops` stands for. ResNet-18 has a `width` of 64."""
    draw = weights or seeded_weights(0)

    def conv(x: Any, inputs: int, outputs: int, size: int, stride: int) -> Any:
        weight = draw(outputs, inputs, size, size, fan_in=inputs * size * size)
        return ops.conv(x, weight, draw(1, outputs, 1, 1, fan_in=100), stride, size // 2)

    x = ops.max_pool(ops.relu(conv(image, 3, width, 7, 2)))
    inputs = width
    for outputs in (width * factor for factor in (1, 1, 2, 2, 4, 4, 8, 8)):
        stride = outputs // inputs
        y = conv(ops.relu(conv(x, inputs, outputs, 3, stride)), outputs, outputs, 3, 1)
        x = ops.relu(y + (x if stride == 1 else conv(x, inputs, outputs, 1, stride)))
        inputs = outputs
    return ops.dense(ops.mean(x), draw(inputs, CLASSES, fan_in=inputs), draw(CLASSES, fan_in=100))


def relax_module(size: int, width: int = 64) -> Any:
    """The network for one image of `size` by `size` pixels, with the weights as constants."""
    from tvm import relax

    class Ops:
        relu = staticmethod(relax.op.nn.relu)

        def conv(self, x: Any, weight: Any, bias: Any, stride: int, padding: int) -> Any:
            y = relax.op.nn.conv2d(x, relax.const(weight), strides=stride, padding=padding)
            return builder.emit(y + relax.const(bias))

        def max_pool(self, x: Any) -> Any:
            return builder.emit(relax.op.nn.max_pool2d(x, pool_size=3, strides=2, padding=1))

        def mean(self, x: Any) -> Any:
            return relax.op.mean(x, axis=[2, 3])

        def dense(self, x: Any, weight: Any, bias: Any) -> Any:
            return relax.op.matmul(x, relax.const(weight)) + relax.const(bias)

    builder = relax.BlockBuilder()
    image = relax.Var("image", relax.TensorType((1, 3, size, size), "float32"))
    with builder.function("main", [image]):
        with builder.dataflow():
            scores = builder.emit_output(forward(image, Ops(), width))
        builder.emit_func_output(scores)
    return builder.get()
