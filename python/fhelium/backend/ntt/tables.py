"""Twiddle tables, as `#rns.twiddles` describes them."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from fhelium.backend.memory import Rows, allocate


def primitive_root(prime: int, degree: int) -> int:
    """ψ = g^((p − 1) / 2N), for the least quadratic non-residue g. All targets share this root."""
    generator = next(g for g in count(2) if pow(g, (prime - 1) // 2, prime) != 1)
    return pow(generator, (prime - 1) // (2 * degree), prime)


def _divide(values: Rows, factor: int, prime: int) -> tuple[Rows, Rows]:
    """The quotients and remainders of values · factor by `prime`, for quotients below 2^53.

    A double estimates each quotient to within a few units, so the remainder survives wrapping at 2^64.
    """
    estimate = (values * (factor / prime)).astype(np.int64)
    correction, remainder = np.divmod(values * factor - estimate * prime, prime)
    return estimate + correction, remainder


def bit_reversed_powers(root: int, prime: int, degree: int) -> Rows:
    """Word i is root^bitreverse(i), in [0, p)."""
    powers = np.ones(degree, np.int64)
    for known in (1 << bit for bit in range(degree.bit_length() - 1)):
        powers[known : 2 * known] = _divide(powers[:known], pow(root, degree // (2 * known), prime), prime)[1]
    return powers


def twiddles(degree: int, primes: Sequence[int], encoding: str, inverse: bool) -> Rows:
    """[prime, word]."""
    table = allocate(len(primes), degree)
    for row, prime in zip(table, primes, strict=True):
        root = pow(primitive_root(prime, degree), -1 if inverse else 1, prime)
        powers = bit_reversed_powers(root, prime, degree)
        if encoding == "centered":
            row.view(np.float64)[:] = powers - prime * (powers > prime // 2)
        else:
            row[:] = _divide(powers, 1 << 52, prime)[0]
    return table
