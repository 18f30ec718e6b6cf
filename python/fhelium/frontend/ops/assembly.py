"""Ops that put a tensor together from parts: concatenation, padding and assignment to a slice."""

import functools
from collections.abc import Sequence

from fhelium.frontend import linalg, slices
from fhelium.frontend.linalg import shape_of
from fhelium.frontend.ops.elementwise import add, multiply, subtract
from fhelium.frontend.ops.registry import Shape, converts
from fhelium.mlir import ir

SKIP_EMPTY = {"cat", "concat", "concatenate", "hstack", "vstack", "slice_scatter"}
"""These take empty tensors, which arrive as None."""


def _resize(shape: Shape, axis: int, *sizes: int) -> list[int]:
    """`shape` with one axis replaced by `sizes`."""
    axis %= len(shape)
    return [*shape[:axis], *sizes, *shape[axis + 1 :]]


@converts("cat", "concat", "concatenate")
def _concatenate(shape: Shape, tensors: Sequence[ir.Value | None], dim: int) -> ir.Value:
    return slices.concatenate([part for part in tensors if part is not None], dim)


@converts("stack")
def _stack(shape: Shape, tensors: Sequence[ir.Value], dim: int) -> ir.Value:
    return _concatenate(shape, [linalg.reshape(part, _resize(shape, dim, 1)) for part in tensors], dim)


def _raise_rank(tensors: Sequence[ir.Value | None], rank: int) -> list[ir.Value]:
    parts = [part for part in tensors if part is not None]
    return [linalg.reshape(part, [1] * (rank - len(shape_of(part))) + shape_of(part)) for part in parts]


@converts("hstack")
def _stack_columns(shape: Shape, tensors: Sequence[ir.Value | None]) -> ir.Value:
    return _concatenate(shape, _raise_rank(tensors, 1), 1 if len(shape) > 1 else 0)


@converts("vstack")
def _stack_rows(shape: Shape, tensors: Sequence[ir.Value | None]) -> ir.Value:
    return _concatenate(shape, _raise_rank(tensors, 2), 0)


def _extend(value: ir.Value, axis: int, before: int, after: int, mode: str) -> ir.Value:
    """Pads one axis with the tensor's own elements. A negative amount crops."""
    size, position = shape_of(value)[axis], linalg.loops(len(shape_of(value)))[axis]
    read = functools.partial(linalg.gather_axis, value, axis)
    if mode == "circular":
        start, size = max(-before, 0), size + min(before, 0) + min(after, 0)
        index = (position + -max(before, 0) % size) % size + start
        return read(index, size + max(before, 0) + max(after, 0))
    slope = -1 if mode == "reflect" else 0
    parts = [read((position - before) * slope, before)] if before > 0 else []
    parts += [value, read((position + 1) * slope + (size - 1), after)] if after > 0 else [value]
    start = max(-before, 0)
    return slices.take(slices.concatenate(parts, axis), axis, range(start, start + before + size + after))


@converts("pad", "constant_pad_nd")
def _pad(
    shape: Shape, self: ir.Value, pad: Sequence[int], value: float | None, mode: str = "constant"
) -> ir.Value:
    if mode != "constant":
        for axis, before, after in zip(range(len(shape))[::-1], pad[::2], pad[1::2], strict=False):
            self = _extend(self, axis, before, after, mode)
        return self
    low = [0] * len(shape)
    for axis, before, after in zip(range(len(shape))[::-1], pad[::2], pad[1::2], strict=False):
        kept = range(max(-before, 0), shape_of(self)[axis] + min(after, 0))
        if not kept:
            return linalg.splat(shape, value or 0)
        self, low[axis] = slices.take(self, axis, kept), max(before, 0)
    return slices.pad(self, low, shape, value or 0)


def _place(part: ir.Value, axis: int, positions: range, shape: Shape) -> ir.Value:
    """Zeros, with `part` at `positions` along one axis."""
    count, step = len(positions), positions.step
    part = linalg.reshape(part, _resize(shape, axis, count, 1))
    part = slices.pad(part, [0] * (len(shape) + 1), _resize(shape, axis, count, step), 0)
    part = linalg.reshape(part, _resize(shape, axis, count * step))
    part = slices.take(part, axis, range((count - 1) * step + 1))
    return slices.pad(part, _resize([0] * len(shape), axis, positions.start), shape, 0)


@converts("slice_scatter")
def _assign_slice(
    shape: Shape,
    self: ir.Value,
    src: ir.Value | None,
    dim: int,
    start: int | None,
    end: int | None,
    step: int,
) -> ir.Value:
    if src is None:
        return self
    positions = range(shape[dim])[start:end:step]
    if step == 1 or len(positions) == 1:
        before, after = (
            [slices.take(self, dim, kept)] if kept else []
            for kept in (range(positions[0]), range(positions[-1] + 1, shape[dim]))
        )
        return slices.concatenate([*before, src, *after], dim)
    written = _place(linalg.splat(shape_of(src), 1), dim, positions, shape)
    return add(shape, multiply(shape, self, subtract(shape, 1, written)), _place(src, dim, positions, shape))


@converts("select_scatter")
def _assign_index(shape: Shape, self: ir.Value, src: ir.Value, dim: int, index: int) -> ir.Value:
    index %= shape[dim]
    return _assign_slice(shape, self, linalg.reshape(src, _resize(shape, dim, 1)), dim, index, index + 1, 1)
