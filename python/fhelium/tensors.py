"""Takes in the tensors that users give."""

import numpy as np
import torch

from fhelium.errors import FheliumError


def has_dtype(value: object) -> bool:
    return isinstance(value, torch.Tensor | np.ndarray | np.generic)


def to_real_tensor(name: str, value: object, *, is_live: bool = False) -> torch.Tensor:
    """A tensor of real numbers. Python floats are read as float64.

    An array is viewed where torch can do so. Otherwise it is copied, unless it `is_live`.
    """
    if isinstance(value, np.ndarray):
        is_viewable = value.dtype.isnative and all(
            stride >= 0 and stride % max(value.itemsize, 1) == 0 for stride in value.strides
        )
        if is_live and not is_viewable:
            raise FheliumError(
                f"{name} is bound live, but torch cannot view its strides or byte order; pass a tensor"
            )
        if not is_live and not (is_viewable and value.flags.writeable):
            value = np.array(value, value.dtype.newbyteorder("="), order="C")
    try:
        tensor = torch.as_tensor(value)
        if tensor.is_floating_point() and not has_dtype(value):
            tensor = torch.as_tensor(value, dtype=torch.float64)
    except (TypeError, ValueError, RuntimeError, OverflowError):
        raise FheliumError(
            f"{name} is a {type(value).__name__} that torch cannot view; pass a tensor"
        ) from None
    is_dense = tensor.layout == torch.strided and not (tensor.is_meta or tensor.is_nested)
    if not is_dense or tensor.is_complex() or tensor.is_quantized:
        raise FheliumError(f"{name} must be a dense tensor of real numbers")
    return tensor


def to_doubles(name: str, value: object, shape: tuple[int, ...]) -> torch.Tensor:
    """`value` in float64, once it is known to have `shape` and to be finite."""
    tensor = to_real_tensor(name, value).detach().to("cpu", torch.float64).resolve_neg()
    if tensor.shape != shape:
        raise FheliumError(f"{name} has shape {list(tensor.shape)}, but the program is for {list(shape)}")
    if not np.isfinite(tensor.numpy()).all():
        raise FheliumError(f"{name} holds NaN or infinity")
    return tensor
