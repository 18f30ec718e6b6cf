"""Normalisation layers."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from fhelium.errors import FheliumError
from fhelium.frontend.ops.bounds import bounded
from fhelium.frontend.ops.registry import decomposes


def _by_channel(values: Tensor, like: Tensor) -> Tensor:
    return values.reshape(-1, *[1] * (like.dim() - 2))


@decomposes("batch_norm", "native_batch_norm", "_native_batch_norm_legit_no_training")
@decomposes("_native_batch_norm_legit", "_native_batch_norm_legit_functional")
def _batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    eps: float,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    training: bool = False,
    **_: Any,
) -> Tensor:
    """One product and one sum, which a linear layer on either side can absorb."""
    if training or running_mean is None or running_var is None:
        raise FheliumError(
            "this normalisation is in training mode, or has no running statistics; call model.eval() first, "
            "and keep track_running_stats on"
        )
    factor = (running_var + eps).rsqrt()
    if weight is not None:
        factor = factor * weight
    shift = -running_mean * factor if bias is None else bias - running_mean * factor
    return input * _by_channel(factor, input) + _by_channel(shift, input)


def _apply_affine(normalized: Tensor, weight: Tensor | None, bias: Tensor | None) -> Tensor:
    scaled = normalized if weight is None else normalized * weight
    return scaled if bias is None else scaled + bias


def _divide_by_rms(x: Tensor, axes: int, eps: float, *, centered: bool) -> Tensor:
    """Over the last `axes`. No element of n exceeds √n then, or √(n - 1) if their mean is zero."""
    dims = list(range(-axes, 0))
    x = x - x.mean(dims, keepdim=True) if centered else x
    bound = math.sqrt(max(math.prod(x.shape[-axes:]) - centered, 1))
    return bounded(x * (x.square().mean(dims, keepdim=True) + eps).rsqrt(), bound)


@decomposes("layer_norm", "native_layer_norm")
def _layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None,
    bias: Tensor | None,
    eps: float,
    **_: Any,
) -> Tensor:
    return _apply_affine(_divide_by_rms(input, len(normalized_shape), eps, centered=True), weight, bias)


@decomposes("rms_norm", "_fused_rms_norm")
def _rms_norm(
    input: Tensor, normalized_shape: Sequence[int], weight: Tensor | None, eps: float | None
) -> Tensor:
    eps = torch.finfo(torch.promote_types(input.dtype, torch.float32)).eps if eps is None else eps
    return _apply_affine(_divide_by_rms(input, len(normalized_shape), eps, centered=False), weight, None)


@decomposes("group_norm")
def _group_norm(
    input: Tensor, num_groups: int, weight: Tensor | None, bias: Tensor | None, eps: float, **_: Any
) -> Tensor:
    groups = _divide_by_rms(input.unflatten(1, (num_groups, -1)), input.dim() - 1, eps, centered=True)
    weight, bias = (None if each is None else _by_channel(each, input) for each in (weight, bias))
    return _apply_affine(groups.flatten(1, 2), weight, bias)


decomposes("native_group_norm")(lambda group, **arguments: _group_norm(num_groups=group, **arguments))


@decomposes("instance_norm")
def _instance_norm(input: Tensor, use_input_stats: bool, **arguments: Any) -> Tensor:
    if use_input_stats and arguments["running_mean"] is None:
        return _group_norm(input, input.shape[1], **arguments)
    return _batch_norm(input, training=use_input_stats, **arguments)


@decomposes("cosine_similarity")
def _cosine_similarity(x1: Tensor, x2: Tensor, dim: int, eps: float) -> Tensor:
    shape = torch.broadcast_shapes(x1.shape, x2.shape, [1])
    axis = dim % len(shape) - len(shape)
    result = (x1 * x2).sum(axis)
    for x in x2, x1:
        # A vector that is broadcast along the axis is that much longer.
        whole = x.expand(torch.broadcast_shapes(x.shape, [shape[axis], *[1] * (-axis - 1)]))
        result = result / torch.linalg.vector_norm(whole, 2, axis).clamp_min(eps)
    return bounded(result, 1)


def divide_by_norm(self: Tensor, other: Tensor, **_: Any) -> Tensor:
    """`other` is at least a norm of `self`."""
    return bounded(self / other, 1)
