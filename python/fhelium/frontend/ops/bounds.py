"""Lets a formula state a bound that interval arithmetic would not find."""

import torch

from fhelium.frontend import linalg
from fhelium.frontend.ops.registry import Shape, converts
from fhelium.mlir import ir
from fhelium.mlir.dialects import material

_MARGIN = 1.05
"""Room for the error of the approximations before the value."""

torch.library.define("fhelium::bounded", "(Tensor tensor, float bound) -> Tensor")
torch.library.impl("fhelium::bounded", "default", lambda tensor, bound: tensor.clone())


def bounded(tensor: torch.Tensor, bound: float) -> torch.Tensor:
    """`tensor`, whose magnitude is at most `bound` on any input."""
    return torch.ops.fhelium.bounded(tensor, bound)


@converts("fhelium::bounded")
def _annotate(shape: Shape, tensor: ir.Value, bound: float) -> ir.Value:
    limit = _MARGIN * bound
    linalg.before_reshapes(tensor).owner.attributes["material.range"] = material.RangeAttr.get(-limit, limit)
    return tensor
