"""Normalisation layers."""

from typing import Any

from torch import Tensor

from fhelium.errors import FheliumError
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
            "batch norm is in training mode, or has no running statistics; call model.eval() first, "
            "and keep track_running_stats on"
        )
    factor = (running_var + eps).rsqrt()
    if weight is not None:
        factor = factor * weight
    shift = -running_mean * factor if bias is None else bias - running_mean * factor
    return input * _by_channel(factor, input) + _by_channel(shift, input)
