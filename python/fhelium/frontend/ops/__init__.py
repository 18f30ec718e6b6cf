"""The torch ops that capture supports on secret values, each as linalg."""

from fhelium.frontend.ops import (
    assembly,
    contractions,
    convolutions,
    elementwise,
    normalization,
    pooling,
    views,
)
from fhelium.frontend.ops.assembly import SKIP_EMPTY
from fhelium.frontend.ops.registry import CONVERTERS, FORMULAS
from fhelium.frontend.ops.views import CASTS

__all__ = [
    "CASTS",
    "CONVERTERS",
    "FORMULAS",
    "SKIP_EMPTY",
    "SUPPORTED",
    "assembly",
    "contractions",
    "convolutions",
    "elementwise",
    "normalization",
    "pooling",
    "views",
]

SUPPORTED = (
    "linear layers, convolutions, average pooling, batch norm, matrix products, einsum, add, subtract, "
    "multiply, integer powers, sums, roll, slices, cat, pad and reshapes"
)
