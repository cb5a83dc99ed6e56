"""What each template computes, in NumPy and in double precision.

A model takes a function that makes a named input of given dimensions, then the shape. It
returns the first argument, or a tuple of the first few.
"""

import math

import numpy as np


def gemm(make, m, n, k):
    return make("a", m, k) @ make("b", k, n)


def gemm_f16(make, m, n, k, bias, activation):
    sums = make("a", m, k) @ make("b", n, k).T + bias * make("bias", n)
    if activation == "gelu":
        return sums * (1 + np.vectorize(math.erf)(sums / math.sqrt(2))) / 2
    return np.maximum(sums, 0) if activation == "relu" else sums


def attention(make, batch, heads, kv_heads, queries, keys, head_size, causal):
    def peaked_and_large(values):
        """Without its shift a softmax overflows in the last row."""
        values[-1, -1, -1] *= 50
        return 8 * values

    q = make("q", batch, heads, queries, head_size, change=peaked_and_large)
    k, v = (make(name, batch, kv_heads, keys, head_size) for name in "kv")
    k, v = (np.repeat(each, heads // kv_heads, axis=1) for each in (k, v))
    scores = q @ k.swapaxes(2, 3) / math.sqrt(head_size)
    seen = np.tri(queries, keys, keys - queries if causal else keys, dtype=bool)
    largest = scores.max(axis=3, keepdims=True, where=seen, initial=-np.inf)
    powers = np.exp(np.where(seen, scores - largest, -np.inf))
    # A query that sees no key gives zeros. Any other has a power of 1.
    return powers / np.maximum(powers.sum(axis=3, keepdims=True), 1) @ v


def gemv(make, m, n):
    return make("a", m, n) @ make("x", n)


def reduce(make, n):
    return make("values", n).sum()


def transpose(make, rows, cols):
    return make("src", rows, cols).T


def softmax(make, rows, cols):
    def masked_and_large(values):
        """Without its shift a softmax overflows here, and a careless one makes NaN of the mask."""
        values = 4 * values + 100
        values[:, :-1:3] = -np.inf
        return values

    powers = np.exp(make("src", rows, cols, change=masked_and_large))
    return powers / powers.sum(axis=1, keepdims=True)


def conv2d(make, batch, height, width, in_channels, out_channels, kernel_h, kernel_w, **rest):
    border, stride = (rest["padding"],) * 2, rest["stride"]
    padded = np.pad(
        make("input", batch, height, width, in_channels), [(0, 0), border, border, (0, 0)]
    )
    windows = np.lib.stride_tricks.sliding_window_view(padded, (kernel_h, kernel_w), axis=(1, 2))
    weights = make("weights", kernel_h, kernel_w, in_channels, out_channels)
    return np.einsum("nyxcij,ijco->nyxo", windows[:, ::stride, ::stride], weights)


def resize(make, in_rows, in_cols, out_rows, out_cols, chans):
    def triangle(inputs, outputs):
        scale = inputs / outputs
        distance = (np.arange(inputs) + 0.5) - (np.arange(outputs)[:, None] + 0.5) * scale
        weights = np.maximum(0, 1 - np.abs(distance) / max(scale, 1))
        return weights / weights.sum(axis=1, keepdims=True)

    image = make("src", in_rows, in_cols, chans, change=np.abs)
    down, across = triangle(in_rows, out_rows), triangle(in_cols, out_cols)
    return np.einsum("yi,ijc,xj->yxc", down, image, across, optimize=True)


def gemv_q4(make, m, n):
    blocks = -(-n // 32)
    packed = make("nibbles", m, blocks, 16, change=lambda values: 128 * values + 128).astype(int)
    weights = (np.concatenate([packed % 16, packed // 16], axis=2) - 8) * make(
        "scales", m, blocks, 1
    )
    return weights.reshape(m, -1)[:, :n] @ make("x", n)


def rmsnorm(make, rows, cols):
    def tiny_and_huge(values):
        """Epsilon rules the first row, and the last one's squares are too large for a half."""
        values[0] *= 1e-3
        values[-1] *= 6e4
        return values

    src = make("src", rows, cols, change=tiny_and_huge)
    rstd = 1 / np.sqrt(np.mean(src**2, axis=1, keepdims=True) + 1e-5)
    return src * rstd * make("weight", cols), rstd
