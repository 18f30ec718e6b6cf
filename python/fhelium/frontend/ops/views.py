"""Ops whose every element is an element of their operand."""

import math
from collections.abc import Sequence
from typing import Any

from fhelium.errors import FheliumError
from fhelium.frontend import layouts, linalg, slices
from fhelium.frontend.linalg import loops, shape_of
from fhelium.frontend.ops.registry import Shape, converts
from fhelium.mlir import ir

CASTS = {"to", "_to_copy", "type_as", "copy"}
"""Their converters do not round."""


@converts("view", "view_as", "_unsafe_view", "reshape", "reshape_as", "flatten", "unflatten", "ravel")
@converts("squeeze", "unsqueeze", "alias", "clone", "contiguous", "detach", "lift_fresh_copy", "positive")
@converts("to", "_to_copy", "type_as", "resolve_conj", "resolve_neg")
def _reshape(shape: Shape, /, self: ir.Value, **options: Any) -> ir.Value:
    if options.keys() == {"dtype"}:
        raise FheliumError("viewing the bits of a tensor as another dtype is not supported")
    return linalg.reshape(self, shape)


@converts("expand", "expand_as", "broadcast_to")
def _expand(shape: Shape, self: ir.Value, **_: Any) -> ir.Value:
    return linalg.broadcast(self, shape)


@converts("copy")
def _copy(shape: Shape, src: ir.Value, **_: Any) -> ir.Value:
    return linalg.broadcast(src, shape)


@converts("repeat", "tile")
def _repeat(shape: Shape, self: ir.Value, **_: Any) -> ir.Value:
    sizes = shape_of(self)
    axes = list(zip(loops(len(shape)), shape, strict=True))[len(shape) - len(sizes) :]
    indices = [i if size == total else i % size for (i, total), size in zip(axes, sizes, strict=True)]
    return linalg.gather((self, indices), shape)


@converts("roll")
def _roll(shape: Shape, self: ir.Value, shifts: Sequence[int], dims: Sequence[int]) -> ir.Value:
    if not dims:
        flat = [math.prod(shape)]
        return linalg.reshape(_roll(flat, linalg.reshape(self, flat), shifts, [0]), shape)
    indices = loops(len(shape))
    for shift, axis in zip(shifts, dims, strict=True):
        if shift % shape[axis]:
            indices[axis] = (indices[axis] + -shift % shape[axis]) % shape[axis]
    return linalg.gather((self, indices), shape)


@converts("flip", "flipud")
def _flip(shape: Shape, self: ir.Value, dims: Sequence[int] = (0,)) -> ir.Value:
    indices = loops(len(shape))
    for axis in dims if shape else ():
        indices[axis] = indices[axis] * -1 + (shape[axis] - 1)
    return linalg.gather((self, indices), shape)


@converts("fliplr")
def _flip_columns(shape: Shape, self: ir.Value) -> ir.Value:
    return _flip(shape, self, [1])


@converts("permute")
def _permute(shape: Shape, self: ir.Value, dims: Sequence[int]) -> ir.Value:
    indices = loops(len(shape))
    for loop, axis in zip(loops(len(shape)), dims, strict=True):
        indices[axis] = loop
    return linalg.gather((self, indices), shape)


@converts("transpose", "swapdims", "mT", "mH", "adjoint")
def _transpose(shape: Shape, self: ir.Value, dim0: int = -2, dim1: int = -1) -> ir.Value:
    order = list(range(len(shape)))
    if order:
        order[dim0], order[dim1] = order[dim1], order[dim0]
    return _permute(shape, self, order)


@converts("swapaxes")
def _swap_axes(shape: Shape, self: ir.Value, axis0: int, axis1: int) -> ir.Value:
    return _transpose(shape, self, axis0, axis1)


@converts("t", "numpy_T", "matrix_H")
def _reverse_axes(shape: Shape, self: ir.Value) -> ir.Value:
    return _permute(shape, self, range(len(shape))[::-1])


@converts("movedim", "moveaxis")
def _move_axes(
    shape: Shape, self: ir.Value, source: int | Sequence[int], destination: int | Sequence[int]
) -> ir.Value:
    if not shape:
        return self
    axes = range(len(shape))
    old, new = ([axes[a] for a in ([s] if isinstance(s, int) else s)] for s in (source, destination))
    others = (axis for axis in axes if axis not in old)
    return _permute(shape, self, [old[new.index(axis)] if axis in new else next(others) for axis in axes])


@converts("slice")
def _slice(shape: Shape, self: ir.Value, dim: int, start: int | None, end: int | None, step: int) -> ir.Value:
    return slices.take(self, dim, range(shape_of(self)[dim])[start:end:step])


@converts("narrow")
def _narrow(shape: Shape, self: ir.Value, dim: int, start: int | ir.Value, length: int) -> ir.Value:
    if not isinstance(start, int):
        raise FheliumError("narrow needs a start that is a Python integer")
    return slices.take(self, dim, range(shape_of(self)[dim])[start:][:length])


@converts("select")
def _select(shape: Shape, self: ir.Value, dim: int, index: int) -> ir.Value:
    indices, sizes = loops(len(shape)), shape_of(self)
    index %= sizes[dim]
    if len(slices.split(self, dim)) > 1:
        return linalg.reshape(slices.take(self, dim, range(index, index + 1)), shape)
    indices.insert(dim % len(sizes), ir.AffineConstantExpr.get(index))
    return linalg.gather((self, indices), shape)


@converts("diagonal")
def diagonal(shape: Shape, self: ir.Value, offset: int = 0, dim1: int = 0, dim2: int = 1) -> ir.Value:
    *indices, along = loops(len(shape))
    rank = len(shape) + 1
    for axis, start in sorted([(dim1 % rank, max(-offset, 0)), (dim2 % rank, max(offset, 0))]):
        self = slices.take(self, axis, range(start, start + shape[-1]))
        indices.insert(axis, along)
    return linalg.gather((self, indices), shape)


@converts("fhelium::pin")
def _pin(shape: Shape, tensor: ir.Value, layout: str) -> ir.Value:
    attributes = {"layout": layouts.parse_layout(layout, shape)}
    return ir.Operation.create("rotom.pin", [tensor.type], [tensor], attributes).result
