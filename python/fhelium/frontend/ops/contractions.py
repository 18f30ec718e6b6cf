"""Matrix products and sums."""

import math
from collections.abc import Sequence
from typing import Any

from fhelium.frontend import linalg
from fhelium.frontend.linalg import loops, shape_of
from fhelium.frontend.ops import einsum
from fhelium.frontend.ops.elementwise import add, multiply, scale
from fhelium.frontend.ops.registry import Shape, converts
from fhelium.frontend.ops.views import diagonal
from fhelium.mlir import ir


def _product(shape: Shape, left: ir.Value, right: ir.Value, *, transposed: bool = False) -> ir.Value:
    """As `torch.matmul`. With `transposed`, `right` has its inner axis last."""
    *indices, inner = loops(len(shape) + 1)
    column = [indices.pop()] if len(shape_of(right)) > 1 else []
    row = [indices.pop()] if len(shape_of(left)) > 1 else []
    lhs, rhs = (linalg.broadcast_indices(shape_of(value)[:-2], indices) for value in (left, right))
    rhs += [*column, inner] if transposed else [inner, *column]
    return linalg.contract([(left, [*lhs, *row, inner]), (right, rhs)], shape, 1)


def _convert_product(name: str, right: str) -> None:
    @converts(name)
    def convert(shape: Shape, self: ir.Value, **operands: ir.Value) -> ir.Value:
        return _product(shape, self, operands[right])


def _convert_added_product(name: str, left: str, right: str) -> None:
    @converts(name)
    def convert(shape: Shape, self: ir.Value, beta: float, alpha: float, **operands: ir.Value) -> ir.Value:
        product = _product(shape, operands[left], operands[right])
        return add(shape, scale(self, beta, shape), product, alpha) if beta else scale(product, alpha, shape)


_convert_product("matmul", "other")
_convert_product("linalg_matmul", "other")
_convert_product("mm", "mat2")
_convert_product("bmm", "mat2")
_convert_product("mv", "vec")
_convert_product("dot", "tensor")
_convert_product("vdot", "other")
_convert_added_product("addmm", "mat1", "mat2")
_convert_added_product("addmv", "mat", "vec")
_convert_added_product("baddbmm", "batch1", "batch2")


@converts("linear")
def _linear(shape: Shape, input: ir.Value, weight: ir.Value, bias: ir.Value | None) -> ir.Value:
    product = _product(shape, input, weight, transposed=True)
    return product if bias is None else add(shape, product, bias)


@converts("einsum")
def _einsum(shape: Shape, equation: str, tensors: Sequence[ir.Value], path: object = None) -> ir.Value:
    labels, result = einsum.parse(equation, [len(shape_of(tensor)) for tensor in tensors])
    return einsum.evaluate(list(zip(tensors, labels, strict=True)), result, shape)


@converts("tensordot")
def _tensordot(
    shape: Shape, self: ir.Value, other: ir.Value, dims_self: Sequence[int], dims_other: Sequence[int]
) -> ir.Value:
    left = [("left", axis) for axis in range(len(shape_of(self)))]
    right = [("right", axis) for axis in range(len(shape_of(other)))]
    for left_axis, right_axis in zip(dims_self, dims_other, strict=True):
        right[right_axis] = left[left_axis]
    result = [label for label in left + right if (label in left) != (label in right)]
    return einsum.evaluate([(self, left), (other, right)], result, shape)


@converts("outer", "ger")
def _outer(shape: Shape, self: ir.Value, vec2: ir.Value) -> ir.Value:
    return _tensordot(shape, self, vec2, [], [])


@converts("inner")
def _inner(shape: Shape, self: ir.Value, other: ir.Value) -> ir.Value:
    if not shape_of(self) or not shape_of(other):
        return multiply(shape, self, other)
    return _tensordot(shape, self, other, [-1], [-1])


@converts("sum")
def _sum(shape: Shape, self: ir.Value, dim: Sequence[int] | None = None, **_: Any) -> ir.Value:
    axes = range(len(shape_of(self)))
    kept = [axis for axis in axes if dim and axis not in dim and axis - len(axes) not in dim]
    return einsum.evaluate([(self, axes)], kept, shape)


@converts("mean")
def _mean(shape: Shape, self: ir.Value, **options: Any) -> ir.Value:
    return scale(_sum(shape, self, **options), math.prod(shape) / math.prod(shape_of(self)), shape)


@converts("trace")
def _trace(shape: Shape, self: ir.Value) -> ir.Value:
    return _sum(shape, diagonal([min(shape_of(self))], self))
