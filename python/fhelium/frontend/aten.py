"""The ATen ops that capture supports, each as linalg.

A converter receives the result's shape and then the op's arguments, by the names in its schema.
Tensors arrive as IR values.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from fhelium.errors import FheliumError
from fhelium.frontend import linalg
from fhelium.frontend.linalg import loops, shape_of
from fhelium.mlir import ir
from fhelium.mlir.dialects import arith
from fhelium.mlir.dialects import math as math_dialect

Shape = Sequence[int]
Operand: TypeAlias = ir.Value | float
Converter = Callable[..., ir.Value]

CONVERTERS: dict[str, Converter] = {}
"""By op name, such as `add`, whatever the overload."""

COPIES = {
    *("view", "view_as", "_unsafe_view", "reshape", "reshape_as", "flatten", "unflatten", "ravel"),
    *("squeeze", "unsqueeze", "alias", "clone", "contiguous", "detach", "detach_", "lift_fresh_copy"),
}
"""Ops that keep every element and its order, and so are exact for integer tensors too."""

SUPPORTED = "linear layers, matrix products, add, subtract, multiply, integer powers, roll, sums and reshapes"


def _converts(*names: str) -> Callable[[Converter], Converter]:
    def register(converter: Converter) -> Converter:
        CONVERTERS.update(dict.fromkeys(names, converter))
        return converter

    return register


def _spread(operand: Operand, shape: Shape) -> ir.Value:
    return linalg.broadcast(operand, shape) if isinstance(operand, ir.Value) else linalg.splat(shape, operand)


def _scale(operand: Operand, factor: float, shape: Shape) -> ir.Value:
    return _spread(operand, shape) if factor == 1 else _multiply(shape, operand, factor)


@_converts("add")
def _add(shape: Shape, self: Operand, other: Operand, alpha: float = 1) -> ir.Value:
    return arith.addf(_spread(self, shape), _scale(other, alpha, shape))


@_converts("sub", "subtract")
def _subtract(shape: Shape, self: Operand, other: Operand, alpha: float = 1) -> ir.Value:
    return arith.subf(_spread(self, shape), _scale(other, alpha, shape))


@_converts("rsub")
def _subtract_from(shape: Shape, self: Operand, other: Operand, alpha: float = 1) -> ir.Value:
    return _subtract(shape, other, self, alpha)


@_converts("mul", "multiply")
def _multiply(shape: Shape, self: Operand, other: Operand) -> ir.Value:
    return arith.mulf(_spread(self, shape), _spread(other, shape))


@_converts("div", "divide", "true_divide")
def _divide(shape: Shape, self: Operand, other: Operand, rounding_mode: str | None = None) -> ir.Value:
    if rounding_mode is not None:
        raise FheliumError("a division that rounds is not supported")
    return arith.divf(_spread(self, shape), _spread(other, shape))


@_converts("reciprocal")
def _invert(shape: Shape, self: ir.Value) -> ir.Value:
    return _divide(shape, 1, self)


@_converts("neg", "negative")
def _negate(shape: Shape, self: ir.Value) -> ir.Value:
    return arith.negf(self)


@_converts("pow", "square")
def _power(shape: Shape, self: Operand, exponent: Operand = 2) -> ir.Value:
    if isinstance(exponent, ir.Value) or exponent < 0 or not float(exponent).is_integer():
        raise FheliumError("pow needs an exponent that is a Python integer, 0 or more")
    return math_dialect.powf(_spread(self, shape), _spread(exponent, shape))


@_converts("matmul")
def _matmul(shape: Shape, self: ir.Value, other: ir.Value, transposed: bool = False) -> ir.Value:
    """With `transposed`, `other` has its inner axis last."""
    *indices, inner = loops(len(shape) + 1)
    column = [indices.pop()] if len(shape_of(other)) > 1 else []
    row = [indices.pop()] if len(shape_of(self)) > 1 else []
    lhs, rhs = (linalg.broadcast_indices(shape_of(value)[:-2], indices) for value in (self, other))
    rhs += [*column, inner] if transposed else [inner, *column]
    return linalg.contract((self, [*lhs, *row, inner]), (other, rhs), shape)


@_converts("mm", "bmm", "mv", "dot", "vdot")
def _product(shape: Shape, **factors: ir.Value) -> ir.Value:
    return _matmul(shape, *factors.values())


@_converts("addmm", "addmv")
def _add_product(shape: Shape, self: ir.Value, beta: float, alpha: float, **factors: ir.Value) -> ir.Value:
    return _add(shape, _scale(self, beta, shape), _product(shape, **factors), alpha)


@_converts("linear")
def _linear(shape: Shape, input: ir.Value, weight: ir.Value, bias: ir.Value | None) -> ir.Value:
    product = _matmul(shape, input, weight, transposed=True)
    return product if bias is None else _add(shape, product, bias)


@_converts("sum")
def _sum(shape: Shape, self: ir.Value, dim: Sequence[int] | None = None, **_: Any) -> ir.Value:
    sizes = shape_of(self)
    if not sizes:
        return self
    summed = sorted(axis % len(sizes) for axis in dim or range(len(sizes)))
    kept = [axis for axis in range(len(sizes)) if axis not in summed]
    loop_of = dict(zip(kept + summed, loops(len(sizes)), strict=True))
    indices = [loop_of[axis] for axis in range(len(sizes))]
    return linalg.reshape(linalg.reduce((self, indices), [sizes[a] for a in kept], len(summed)), shape)


@_converts("mean")
def _mean(shape: Shape, self: ir.Value, **options: Any) -> ir.Value:
    return _scale(_sum(shape, self, **options), math.prod(shape) / math.prod(shape_of(self)), shape)


@_converts("roll")
def _roll(shape: Shape, self: ir.Value, shifts: Sequence[int], dims: Sequence[int]) -> ir.Value:
    if not dims:
        flat = [math.prod(shape)]
        return linalg.reshape(_roll(flat, linalg.reshape(self, flat), shifts, [0]), shape)
    indices = loops(len(shape))
    for shift, axis in zip(shifts, dims, strict=True):
        if shift % shape[axis]:
            indices[axis] = (indices[axis] + -shift % shape[axis]) % shape[axis]
    return linalg.gather((self, indices), shape)


@_converts("permute")
def _permute(shape: Shape, self: ir.Value, dims: Sequence[int]) -> ir.Value:
    indices = loops(len(shape))
    for loop, axis in zip(loops(len(shape)), dims, strict=True):
        indices[axis] = loop
    return linalg.gather((self, indices), shape)


@_converts("transpose", "mT")
def _transpose(shape: Shape, self: ir.Value, dim0: int = -2, dim1: int = -1) -> ir.Value:
    order = list(range(len(shape)))
    if order:
        order[dim0], order[dim1] = order[dim1], order[dim0]
    return _permute(shape, self, order)


@_converts("t", "numpy_T")
def _reverse_axes(shape: Shape, self: ir.Value) -> ir.Value:
    return _permute(shape, self, range(len(shape))[::-1])


@_converts("expand", "expand_as", "broadcast_to")
def _expand(shape: Shape, self: ir.Value, **_: Any) -> ir.Value:
    return linalg.broadcast(self, shape)


@_converts("copy")
def _copy(shape: Shape, src: ir.Value, **_: Any) -> ir.Value:
    return linalg.broadcast(src, shape)


@_converts(*COPIES, "to", "_to_copy", "type_as")
def _reshape(shape: Shape, /, self: ir.Value, **options: Any) -> ir.Value:
    if options.keys() == {"dtype"}:
        raise FheliumError("viewing the bits of a tensor as another dtype is not supported")
    return linalg.reshape(self, shape)


@_converts("dropout")
def _dropout(shape: Shape, input: ir.Value, p: float, train: bool) -> ir.Value:
    if train and p:
        raise FheliumError("dropout is in training mode; call model.eval() first")
    return input


@_converts("zeros", "zeros_like", "new_zeros")
def _zeros(shape: Shape, **_: Any) -> ir.Value:
    return linalg.splat(shape, 0)


@_converts("ones", "ones_like", "new_ones")
def _ones(shape: Shape, **_: Any) -> ir.Value:
    return linalg.splat(shape, 1)


@_converts("full", "full_like", "new_full")
def _full(shape: Shape, fill_value: float, **_: Any) -> ir.Value:
    return linalg.splat(shape, fill_value)
