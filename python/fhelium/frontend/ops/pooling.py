"""Pooling over any number of axes."""

import functools
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import torch

from fhelium.frontend import linalg, slices
from fhelium.frontend.linalg import loops, shape_of
from fhelium.frontend.ops.elementwise import multiply, scale
from fhelium.frontend.ops.registry import Shape, converts, converts_secret, decomposes
from fhelium.frontend.ops.windows import per_axis, slide
from fhelium.mlir import ir


def _average(
    count: int,
    shape: Shape,
    self: ir.Value,
    kernel_size: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> ir.Value:
    """`shape` shows the effect of `ceil_mode`. What it adds past the padding never counts."""
    kernel, stride, padding = (per_axis(x, count) for x in (kernel_size, stride or kernel_size, padding))
    total = linalg.add_up(slide(self, shape, kernel, stride, padding, [1] * count), shape, kernel)
    if divisor_override:
        return scale(total, 1 / divisor_override, shape)
    lengths = []
    for axis in range(-count, 0):
        starts = np.arange(shape[axis]) * stride[axis] - padding[axis]
        margin = padding[axis] if count_include_pad else 0
        ends = np.minimum(starts + kernel[axis], shape_of(self)[axis] + margin)
        lengths.append(ends - np.maximum(starts, -margin))
    factors = 1 / functools.reduce(np.multiply.outer, lengths)
    if factors.min() == factors.max():
        return scale(total, factors.max(), shape)
    return multiply(shape, total, linalg.constant(factors))


def _average_adaptively(count: int, shape: Shape, self: ir.Value, output_size: object) -> ir.Value:
    """Window i of m, over n elements, runs from ⌊i·n/m⌋ to ⌈(i+1)·n/m⌉."""
    first, sizes = len(shape) - count, shape_of(self)
    if all(n % m == 0 for n, m in zip(sizes, shape, strict=True)):
        kernel = [n // m for n, m in zip(sizes, shape, strict=True)][first:]
        return _average(count, shape, self, kernel, kernel, [0])
    every = loops(len(shape) + count)
    indices, weights, weight_indices = every[:first], [], []
    for axis, tap in zip(range(first, len(shape)), every[len(shape) :], strict=True):
        bounds = np.arange(shape[axis] + 1) * sizes[axis]
        starts = bounds[:-1] // shape[axis]
        lengths = (-(-bounds[1:] // shape[axis]) - starts)[:, None]
        weights.append((np.arange(lengths.max()) < lengths) / lengths)
        weight_indices += [every[axis], tap]
        indices.append(ir.AffineExpr.get_floor_div(every[axis] * sizes[axis], shape[axis]) + tap)
        sizes[axis] = int(starts[-1] + lengths.max())
    weight = linalg.constant(functools.reduce(np.multiply.outer, weights))
    padded = slices.pad(self, [0] * len(shape), sizes, 0)
    return linalg.contract([(padded, indices), (weight, weight_indices)], shape, count)


def _repeat_edges(value: ir.Value, axis: int, before: int, after: int, spacing: int) -> ir.Value:
    """Pads with the nearest element a multiple of `spacing` away, which a dilated window holds anyway.

    The normal form replaces infinite padding by the edge itself, which such a window may skip.
    """
    position, size = loops(len(shape_of(value)))[axis], shape_of(value)[axis]
    first, last = (position + -before % spacing) % spacing, position % spacing + (size - spacing)
    parts = [linalg.gather_axis(value, axis, first, before)] if before else []
    parts += [value, linalg.gather_axis(value, axis, last, after)] if after > 0 else [value]
    return slices.concatenate(parts, axis)


def _maximize(
    count: int,
    shape: Shape,
    self: ir.Value,
    kernel_size: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    ceil_mode: bool,
) -> ir.Value:
    kernel, stride, padding = (per_axis(x, count) for x in (kernel_size, stride or kernel_size, padding))
    dilation = per_axis(dilation, count)
    for axis in range(-count, 0):
        spacing, size = dilation[axis], shape_of(self)[axis]
        if 1 < spacing <= size:
            reach = (shape[axis] - 1) * stride[axis] + (kernel[axis] - 1) * spacing + 1
            self = _repeat_edges(self, axis, padding[axis], reach - padding[axis] - size, spacing)
            padding[axis] = 0
    window = slide(self, shape, kernel, stride, padding, dilation, -math.inf)
    return linalg.maximize(window, shape, kernel)


torch.library.define("fhelium::adaptive_max", "(Tensor tensor, int[] sizes) -> Tensor")
torch.library.impl(
    "fhelium::adaptive_max",
    "meta",
    lambda tensor, sizes: tensor.new_empty([*tensor.shape[: -len(sizes)], *sizes]),
)


@converts_secret("fhelium::adaptive_max")
def _maximize_adaptively(shape: Shape, tensor: ir.Value, sizes: Sequence[int]) -> ir.Value:
    """With n/m in lowest terms, window i holds the elements ⌊(i·n + t)/m⌋ for t from 0 to n - 1.

    Values of t that lie at most m apart reach them all, and reading one twice does no harm.
    """
    first, every = len(shape) - len(sizes), loops(len(shape) + len(sizes))
    indices, extents = every[:first], []
    for axis, tap in zip(range(first, len(shape)), every[len(shape) :], strict=True):
        n, m = Fraction(shape_of(tensor)[axis], shape[axis]).as_integer_ratio()
        gaps = -(-(n - 1) // m)
        t = tap if m == 1 else ir.AffineExpr.get_floor_div(tap * (n - 1), max(gaps, 1))
        indices.append(ir.AffineExpr.get_floor_div(every[axis] * n + t, m))
        extents.append(gaps + 1)
    return linalg.maximize((tensor, indices), shape, extents)


def _register(count: int) -> None:
    average, adaptive = (functools.partial(each, count) for each in (_average, _average_adaptively))
    converts(f"avg_pool{count}d")(average)
    converts(f"adaptive_avg_pool{count}d", f"_adaptive_avg_pool{count}d")(adaptive)
    converts_secret(f"max_pool{count}d")(functools.partial(_maximize, count))
    # A converter gives one result, and these two give indices as well.
    without_indices = getattr(torch, f"max_pool{count}d")
    decomposes(f"max_pool{count}d_with_indices")(lambda self, **options: without_indices(self, **options))
    decomposes(f"adaptive_max_pool{count}d")(
        lambda self, output_size: torch.ops.fhelium.adaptive_max(self, per_axis(output_size, count))
    )


for _count in 1, 2, 3:
    _register(_count)
