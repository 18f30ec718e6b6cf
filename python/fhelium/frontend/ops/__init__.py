"""The torch ops that capture supports on secret values, each as linalg."""

from fhelium.frontend.ops import assembly, contractions, elementwise, views
from fhelium.frontend.ops.assembly import SKIP_EMPTY
from fhelium.frontend.ops.registry import CONVERTERS
from fhelium.frontend.ops.views import CASTS

__all__ = [
    "CASTS",
    "CONVERTERS",
    "SKIP_EMPTY",
    "SUPPORTED",
    "assembly",
    "contractions",
    "elementwise",
    "views",
]

SUPPORTED = (
    "linear layers, matrix products, einsum, add, subtract, multiply, integer powers, sums, roll, "
    "slices, cat, pad and reshapes"
)
