"""The tables that `#rns.parameters`, `#rns.conversion` and `#rns.permutation` describe."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fhelium.backend.memory import Rows
from fhelium.backend.rns.residues import RADIX, centered_bits


def parameters(primes: Sequence[int]) -> Rows:
    """[5, limb]: p, R mod p, R² mod p, 1/R mod p and −1/p mod R."""
    columns = [(p, RADIX % p, RADIX**2 % p, pow(RADIX, -1, p), pow(-p, -1, RADIX)) for p in primes]
    return np.array(columns, np.int64).T.copy()


def conversion(sources: Sequence[int], targets: Sequence[int], factors: Sequence[int]) -> Rows:
    """[entry, 2]: the factors of a ModUp or, with `factors`, of a ModDown."""
    modulus, factors = math.prod(sources), factors or [1] * (len(sources) + len(targets))
    cofactors = [modulus // q for q in sources]
    entries = [(factors[i] * pow(cofactors[i], -1, q) % q, q) for i, q in enumerate(sources)]
    for factor, prime in zip(factors[len(sources) :], targets, strict=True):
        entries += [(factor * cofactor % prime, prime) for cofactor in cofactors]
    residues, primes = np.array(entries, np.int64).T
    return np.stack([centered_bits(residues, primes), residues], axis=1)


@cache
def _bit_reversal(degree: int) -> NDArray[np.int64]:
    return np.arange(degree).reshape((2,) * (degree.bit_length() - 1)).T.ravel()


def permutation(degree: int, galois: int) -> NDArray[np.int32]:
    """[1, position]: the position that X → X^galois moves to each position."""
    reverse = _bit_reversal(degree)
    exponents = (2 * reverse + 1) * galois % (2 * degree)
    return reverse[exponents // 2].astype(np.int32)[None]
