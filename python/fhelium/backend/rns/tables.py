"""Automorphism tables, as `#rns.permutation` describes them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray


@cache
def _bit_reversal(degree: int) -> NDArray[np.int64]:
    return np.arange(degree).reshape((2,) * (degree.bit_length() - 1)).T.ravel()


def permutation(degree: int, galois: int) -> NDArray[np.int32]:
    """[1, position]: the position that X → X^galois moves to each position."""
    reverse = _bit_reversal(degree)
    exponents = (2 * reverse + 1) * galois % (2 * degree)
    return reverse[exponents // 2].astype(np.int32)[None]
