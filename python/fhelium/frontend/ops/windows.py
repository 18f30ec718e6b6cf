"""Windows that slide over the last axes of a tensor, as index expressions."""

from collections.abc import Sequence

from fhelium.frontend import slices
from fhelium.frontend.linalg import Indexed, loops, shape_of
from fhelium.frontend.ops.registry import Shape
from fhelium.mlir import ir


def per_axis(option: int | Sequence[int], count: int) -> list[int]:
    """torch lets one number stand for every axis."""
    values = [option] if isinstance(option, int) else list(option)
    return values * count if len(values) == 1 else values


def slide(
    source: ir.Value,
    shape: Shape,
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    filler: float = 0,
) -> Indexed:
    """`source`, padded as far as the windows reach, at `position * stride + tap * dilation`.

    The loops are the axes of `shape`, and then the taps. `padding` is what comes before each axis.
    """
    count, sizes = len(kernel), shape_of(source)
    first = len(shape) - count
    every = loops(len(shape) + count)
    indices, low = every[:first], [0] * first + list(padding)
    for axis, tap, taps, step, spacing in zip(
        range(first, len(shape)), every[len(shape) :], kernel, stride, dilation, strict=True
    ):
        indices.append(every[axis] * step + tap * spacing)
        sizes[axis] = max(sizes[axis] + low[axis], (shape[axis] - 1) * step + (taps - 1) * spacing + 1)
    return slices.pad(source, low, sizes, filler), indices
