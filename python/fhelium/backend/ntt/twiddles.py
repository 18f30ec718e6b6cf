"""The numbers in NTT tables, for one prime and one direction.

The butterflies form a binary tree. Node m, at stage floor(log2 m), uses twiddle ψ^bitreverse(m).
"""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from fhelium.backend.memory import Rows
from fhelium.backend.rns.residues import divide


def primitive_root(prime: int, degree: int) -> int:
    """ψ = g^((p − 1) / 2N), for the least quadratic non-residue g. All targets share this root."""
    generator = next(g for g in count(2) if pow(g, (prime - 1) // 2, prime) != 1)
    return pow(generator, (prime - 1) // (2 * degree), prime)


def bit_reversed_powers(root: int, prime: int, degree: int) -> Rows:
    """Word i is root^bitreverse(i), in [0, p)."""
    powers = np.ones(degree, np.int64)
    for known in (1 << bit for bit in range(degree.bit_length() - 1)):
        powers[known : 2 * known] = divide(powers[:known], pow(root, degree // (2 * known), prime), prime)[1]
    return powers


def butterflies(log_n: int, inverse: bool) -> tuple[NDArray[np.int32], ...]:
    """[stage, butterfly], in the order of execution: the even words, the odd words and the nodes."""
    stages = np.arange(log_n, dtype=np.int32)[:: -1 if inverse else 1, None]
    half = 1 << log_n - 1 - stages
    block, offset = np.divmod(np.arange(1 << log_n - 1, dtype=np.int32), half)
    even = 2 * half * block + offset
    return even, even + half, (1 << stages) + block


def outer_twists(root: int, prime: int, degree: int, radix: int) -> Rows:
    """t, ..., t^(radix − 1) for each node of each digit, where t is the twiddle of its first leaf."""
    firsts = []
    nodes = 1
    while nodes < degree:
        firsts.append(np.arange(nodes, 2 * nodes) * (radix // 2))
        nodes *= radix
    leaves = np.concatenate(firsts)
    powers = [bit_reversed_powers(pow(root, k, prime), prime, degree)[leaves] for k in range(1, radix)]
    return np.stack(powers, axis=1).ravel()


def root_powers(root: int, prime: int, degree: int, radix: int) -> Rows:
    """ω^0, ..., ω^(radix − 1), for the root of unity ω = root^(2N / radix)."""
    return np.array([pow(root, 2 * degree // radix * k, prime) for k in range(radix)], np.int64)
