"""Elementwise functions that are not polynomials, written exactly. Later passes approximate them."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from fhelium.errors import FheliumError
from fhelium.frontend import linalg
from fhelium.frontend.ops.elementwise import multiply, spread
from fhelium.frontend.ops.registry import BORROWED, Operand, Shape, converts_secret, decomposes
from fhelium.mlir import ir
from fhelium.mlir.dialects import arith
from fhelium.mlir.dialects import math as math_dialect


def _convert_function(build: Callable[[ir.Value], ir.Value], *names: str) -> None:
    converts_secret(*names)(lambda shape, self: build(self))


_convert_function(math_dialect.exp, "exp")
_convert_function(math_dialect.log, "log")
_convert_function(math_dialect.log1p, "log1p", "special_log1p")
_convert_function(math_dialect.tanh, "tanh")
_convert_function(math_dialect.erf, "erf", "special_erf")
_convert_function(math_dialect.sqrt, "sqrt")
_convert_function(math_dialect.rsqrt, "rsqrt")
_convert_function(math_dialect.absf, "abs", "absolute")
_convert_function(math_dialect.sin, "sin")


@converts_secret("pow")
def _power(shape: Shape, self: Operand, exponent: Operand) -> ir.Value:
    if not isinstance(exponent, ir.Value):
        return math_dialect.powf(self, linalg.splat(shape, exponent))
    if isinstance(self, ir.Value):
        return math_dialect.exp(multiply(shape, exponent, math_dialect.log(self)))
    if self <= 0:
        raise FheliumError(f"the base under a secret exponent must be positive, not {self}")
    return math_dialect.exp(multiply(shape, exponent, math.log(self)))


@converts_secret("maximum", "fmax")
def _maximum(shape: Shape, self: Operand, other: Operand) -> ir.Value:
    return arith.maximumf(spread(self, shape), spread(other, shape))


@converts_secret("minimum", "fmin")
def _minimum(shape: Shape, self: Operand, other: Operand) -> ir.Value:
    return arith.minimumf(spread(self, shape), spread(other, shape))


@converts_secret("clamp", "clip", "clamp_min", "clamp_max")
def _clamp(shape: Shape, self: ir.Value, min: Operand | None = None, max: Operand | None = None) -> ir.Value:
    for limit, infinity, apply in (min, -math.inf, _maximum), (max, math.inf, _minimum):
        if isinstance(limit, ir.Value) or limit not in (None, infinity):
            self = apply(shape, self, limit)
    return self


@converts_secret("relu")
def _relu(shape: Shape, self: ir.Value) -> ir.Value:
    return _maximum(shape, self, 0)


@decomposes("prelu", "_prelu_kernel")
def _prelu(self: Tensor, weight: Tensor) -> Tensor:
    """The slopes stay outside the function, which is then the same for every channel."""
    if weight.dim() == 1:
        weight = weight.reshape([-1, *[1] * (self.dim() - 2)] if self.dim() else [])
    return weight * self + (1 - weight) * self.relu()


# Through tanh, no input overflows.
decomposes("sigmoid", "special_expit")(lambda self: torch.tanh(self * 0.5) * 0.5 + 0.5)
decomposes("expm1", "special_expm1")(lambda self: self.exp() - 1)
decomposes("exp2", "special_exp2")(lambda self: 2**self)
decomposes("log2")(lambda self: self.log() / math.log(2))
decomposes("log10")(lambda self: self.log() / math.log(10))
decomposes("erfc", "special_erfc")(lambda self: 1 - self.erf())
decomposes("cos")(lambda self: torch.sin(self + math.pi / 2))

BORROWED.update(("relu6", "leaky_relu", "hardtanh", "hardsigmoid", "hardswish", "elu", "selu", "celu"))
BORROWED.update(("softplus", "mish", "log_sigmoid", "log_sigmoid_forward", "gelu", "silu", "glu"))
