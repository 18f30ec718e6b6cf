"""Variances, norms and distances."""

import math
from typing import Any

import torch
from torch import Tensor

from fhelium.errors import FheliumError
from fhelium.frontend.ops.registry import BORROWED, decomposes


@decomposes("var_mean")
def _variance_and_mean(
    self: Tensor,
    dim: list[int] | None = None,
    unbiased: bool = True,
    correction: float | None = None,
    keepdim: bool = False,
) -> tuple[Tensor, Tensor]:
    mean = self.mean(dim, keepdim=True)
    freedom = self.numel() // mean.numel() - (unbiased if correction is None else correction)
    if freedom <= 0:
        raise FheliumError("this variance has too few elements for its correction; pass correction=0")
    variance = (self - mean).square().sum(dim, keepdim) / freedom
    return variance, mean.reshape(variance.shape)


@decomposes("std_mean")
def _deviation_and_mean(**arguments: Any) -> tuple[Tensor, Tensor]:
    variance, mean = _variance_and_mean(**arguments)
    return variance.sqrt(), mean


decomposes("var")(lambda **arguments: _variance_and_mean(**arguments)[0])
decomposes("std")(lambda **arguments: _deviation_and_mean(**arguments)[0])


@decomposes("linalg_vector_norm")
def _norm(
    self: Tensor, ord: float, dim: list[int] | None, keepdim: bool, dtype: torch.dtype | None
) -> Tensor:
    if ord == 0:
        raise FheliumError("the 0-norm counts exact zeros, which an encrypted program cannot see; use ord=1")
    self = self.to(dtype or self.dtype)
    if math.isinf(ord):
        return (torch.amax if ord > 0 else torch.amin)(self.abs(), dim or [], keepdim)
    total = ((self.abs() if ord % 2 else self) ** ord).sum(dim, keepdim)
    return total.sqrt() if ord == 2 else total ** (1 / ord)


@decomposes("cdist")
def _distances(x1: Tensor, x2: Tensor, p: float, compute_mode: int | None) -> Tensor:
    return torch.linalg.vector_norm(x1.unsqueeze(-2) - x2.unsqueeze(-3), p, -1)


BORROWED.update(("norm", "linalg_norm", "linalg_matrix_norm", "pairwise_distance"))
