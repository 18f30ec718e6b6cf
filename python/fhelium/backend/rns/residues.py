"""Exact arithmetic on arrays of residues, for building tables."""

import numpy as np
import torch

from fhelium.backend.memory import Rows

RADIX = 1 << 52
"""R. The Montgomery form of x is x · R mod p."""


def divide(values: Rows, factor: int, prime: int) -> tuple[Rows, Rows]:
    """The quotients and remainders of values · factor by `prime`, for quotients below 2^53.

    A double estimates each quotient to within a few units, so the remainder survives wrapping at 2^64.
    """
    estimate = (values * (factor / prime)).astype(np.int64)
    correction, remainder = np.divmod(values * factor - estimate * prime, prime)
    return estimate + correction, remainder


def centered_bits(values: Rows, prime: int | Rows) -> Rows:
    """The bits of the doubles nearest zero that are congruent to `values`."""
    return (values - prime * (values > prime // 2)).astype(np.float64).view(np.int64)


def to_montgomery_(table: torch.Tensor, rns_params: torch.Tensor) -> None:
    """In place. Entry i of the first axis holds residues of the prime in column i."""
    for row, prime, radix in zip(table, *rns_params[:2].tolist(), strict=True):
        row.copy_(torch.from_numpy(divide(row.cpu().numpy(), radix, prime)[1]))
