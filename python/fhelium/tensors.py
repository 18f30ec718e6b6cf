"""Takes in the tensors that users give."""

import numpy as np
import torch

from fhelium.errors import FheliumError


def to_real_tensor(name: str, value: object) -> torch.Tensor:
    """A tensor, or a view of an array, that holds real numbers."""
    try:
        tensor = torch.as_tensor(value)
    except (TypeError, ValueError, RuntimeError):
        raise FheliumError(
            f"{name} is a {type(value).__name__} that torch cannot view; pass a tensor"
        ) from None
    if tensor.is_complex() or tensor.layout != torch.strided or tensor.is_meta or tensor.is_quantized:
        raise FheliumError(f"{name} must be a dense tensor of real numbers")
    return tensor


def to_doubles(name: str, value: object, shape: tuple[int, ...]) -> torch.Tensor:
    """`value` in float64, once it is known to have `shape` and to be finite."""
    if isinstance(value, np.ndarray):
        value = value.copy()  # Torch takes neither negative strides nor read-only memory.
    tensor = to_real_tensor(name, value).detach().to("cpu", torch.float64).resolve_neg()
    if tensor.shape != shape:
        raise FheliumError(f"{name} has shape {list(tensor.shape)}, but the program is for {list(shape)}")
    if not np.isfinite(tensor.numpy()).all():
        raise FheliumError(f"{name} holds NaN or infinity")
    return tensor
