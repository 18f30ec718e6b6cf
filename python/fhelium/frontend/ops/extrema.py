"""The largest and the smallest element along axes."""

import torch
from torch import Tensor

from fhelium.frontend import linalg
from fhelium.frontend.linalg import loops, shape_of
from fhelium.frontend.ops.registry import Shape, converts_secret, decomposes
from fhelium.mlir import ir


@converts_secret("amax")
def _largest(shape: Shape, self: ir.Value, dim: list[int], keepdim: bool) -> ir.Value:
    sizes = shape_of(self)
    axes = range(len(sizes))
    kept = [axis for axis in axes if dim and axis not in dim and axis - len(axes) not in dim]
    order = kept + [axis for axis in axes if axis not in kept]
    source = self, [loops(len(axes))[order.index(axis)] for axis in axes]
    extents = [sizes[axis] for axis in order]
    return linalg.reshape(linalg.maximize(source, extents[: len(kept)], extents[len(kept) :]), shape)


@decomposes("amin")
def _smallest(self: Tensor, dim: list[int], keepdim: bool) -> Tensor:
    return -(-self).amax(dim, keepdim)


@decomposes("max")
def _max(self: Tensor, other: Tensor | None = None, dim: int | None = None, keepdim: bool = False) -> Tensor:
    return self.amax([] if dim is None else [dim], keepdim) if other is None else torch.maximum(self, other)


@decomposes("min")
def _min(self: Tensor, other: Tensor | None = None, dim: int | None = None, keepdim: bool = False) -> Tensor:
    return self.amin([] if dim is None else [dim], keepdim) if other is None else torch.minimum(self, other)
