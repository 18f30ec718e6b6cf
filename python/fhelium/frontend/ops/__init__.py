"""The torch ops that capture supports on secret values, each as linalg or as simpler torch ops."""

from fhelium.frontend.ops import (  # noqa: F401  Each module registers its ops.
    contractions,
    convolutions,
    elementwise,
    extrema,
    functions,
    pooling,
    softmax,
    statistics,
)
from fhelium.frontend.ops.assembly import SKIP_EMPTY
from fhelium.frontend.ops.conditions import CONDITIONS
from fhelium.frontend.ops.normalization import divide_by_norm
from fhelium.frontend.ops.registry import BORROWED, CONVERTERS, FORMULAS, SECRET_ONLY
from fhelium.frontend.ops.views import CASTS

__all__ = [
    "BORROWED",
    "CASTS",
    "CONDITIONS",
    "CONVERTERS",
    "FORMULAS",
    "SECRET_ONLY",
    "SKIP_EMPTY",
    "SUPPORTED",
    "divide_by_norm",
]

SUPPORTED = (
    "linear layers, convolutions, pooling, normalisation, activations, softmax, matrix products, einsum, "
    "arithmetic, sums, maxima, roll, slices, cat, pad and reshapes"
)
