"""Arithmetic, and tensors of one value."""

from typing import Any

from fhelium.errors import FheliumError
from fhelium.frontend import linalg
from fhelium.frontend.ops.registry import Operand, Shape, converts
from fhelium.mlir import ir
from fhelium.mlir.dialects import arith


def spread(operand: Operand, shape: Shape) -> ir.Value:
    return linalg.broadcast(operand, shape) if isinstance(operand, ir.Value) else linalg.splat(shape, operand)


def scale(operand: Operand, factor: float, shape: Shape) -> ir.Value:
    return spread(operand, shape) if factor == 1 else multiply(shape, operand, factor)


@converts("add")
def add(shape: Shape, self: Operand, other: Operand, alpha: float = 1) -> ir.Value:
    return arith.addf(spread(self, shape), scale(other, alpha, shape))


@converts("sub", "subtract")
def subtract(shape: Shape, self: Operand, other: Operand, alpha: float = 1) -> ir.Value:
    return arith.subf(spread(self, shape), scale(other, alpha, shape))


@converts("rsub")
def _subtract_from(shape: Shape, self: Operand, other: Operand, alpha: float = 1) -> ir.Value:
    return subtract(shape, other, self, alpha)


@converts("mul", "multiply")
def multiply(shape: Shape, self: Operand, other: Operand) -> ir.Value:
    return arith.mulf(spread(self, shape), spread(other, shape))


@converts("div", "divide", "true_divide")
def _divide(shape: Shape, self: Operand, other: Operand, rounding_mode: str | None = None) -> ir.Value:
    if rounding_mode is not None:
        raise FheliumError("a division that rounds is not supported")
    if isinstance(other, ir.Value) and linalg.shape_of(other) != list(shape):
        # The reciprocal then joins the function that gave the divisor, on the smaller tensor.
        return multiply(shape, self, _divide(linalg.shape_of(other), 1, other))
    return arith.divf(spread(self, shape), spread(other, shape))


@converts("reciprocal")
def _invert(shape: Shape, self: ir.Value) -> ir.Value:
    return _divide(shape, 1, self)


@converts("neg", "negative")
def _negate(shape: Shape, self: ir.Value) -> ir.Value:
    return arith.negf(self)


@converts("square")
def _square(shape: Shape, self: ir.Value) -> ir.Value:
    return arith.mulf(self, self)


@converts("dropout", "feature_dropout", "alpha_dropout", "feature_alpha_dropout")
def _dropout(shape: Shape, input: ir.Value, **_: Any) -> ir.Value:
    """Capture has refused the forms that draw random numbers."""
    return input


@converts("zero", "zeros", "zeros_like", "new_zeros", "empty", "empty_like", "new_empty")
def _zeros(shape: Shape, **_: Any) -> ir.Value:
    return linalg.splat(shape, 0)


@converts("ones", "ones_like", "new_ones")
def _ones(shape: Shape, **_: Any) -> ir.Value:
    return linalg.splat(shape, 1)


@converts("full", "full_like", "new_full")
def _full(shape: Shape, fill_value: float, **_: Any) -> ir.Value:
    return linalg.splat(shape, fill_value)


@converts("fill")
def _fill(shape: Shape, self: ir.Value, value: Operand) -> ir.Value:
    return spread(value, shape)
