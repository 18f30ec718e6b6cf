"""Softmax, and attention."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from fhelium.errors import FheliumError
from fhelium.frontend import linalg
from fhelium.frontend.ops.registry import Shape, converts_secret, decomposes
from fhelium.mlir import ir
from fhelium.mlir.dialects import math


@converts_secret("softmax", "_softmax", "_safe_softmax", "special_softmax")
def _softmax(shape: Shape, self: ir.Value, dim: int, **_: Any) -> ir.Value:
    if not shape or shape[dim] == 1:
        return linalg.splat(shape, 1)
    attributes = {"dimension": ir.IntegerAttr.get(ir.IntegerType.get_signless(64), dim % len(shape))}
    return ir.Operation.create(
        "linalg.softmax", [self.type], [self, linalg.splat(shape, 0)], attributes
    ).result


@converts_secret("log_softmax", "_log_softmax", "special_log_softmax")
def _log_softmax(shape: Shape, self: ir.Value, dim: int, **_: Any) -> ir.Value:
    if not shape or shape[dim] == 1:
        return linalg.splat(shape, 0)
    return math.log(_softmax(shape, self, dim))


@decomposes("scaled_dot_product_attention")
def _attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None,
    dropout_p: float,
    is_causal: bool,
    scale: float | None,
    enable_gqa: bool,
) -> Tensor:
    """Capture has refused dropout."""
    if attn_mask is not None or is_causal:
        raise FheliumError("attention with a mask is not supported; attend to slices of the keys instead")
    if enable_gqa:
        key, value = (_repeat_heads(each, query.shape) for each in (key, value))
    scores = query @ key.mT * (query.shape[-1] ** -0.5 if scale is None else scale)
    return scores.softmax(-1) @ value


def _repeat_heads(heads: Tensor, like: Sequence[int]) -> Tensor:
    *before, rows, columns = heads.shape
    return heads.unsqueeze(-3).expand(*before, like[-3] // before[-1], rows, columns).flatten(-4, -3)
