"""Randomness, from AES-256 in counter mode.

Every draw has a key of its own, straight from the operating system. No state is kept, so secrets,
errors and public seeds never share a stream, also after a fork.
"""

import os

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from fhelium.backend.memory import Rows

SEED_BYTES = 32
_ERROR_PAIRS = 21
_ZEROS = memoryview(bytes(1 << 16))


def draw_seed() -> bytes:
    return os.urandom(SEED_BYTES)


def expand(seed: bytes, out: Rows) -> Rows:
    """Fills `out`, row by row, with the key stream of `seed`."""
    stream = Cipher(algorithms.AES256(seed), modes.CTR(bytes(16))).encryptor()
    for row in out:
        target = row.data.cast("B")
        for start in range(0, len(target), len(_ZEROS)):
            piece = target[start : start + len(_ZEROS)]
            stream.update_into(_ZEROS[: len(piece)], piece)
    return out


def _draw_words(rows: int, degree: int) -> Rows:
    return expand(draw_seed(), np.empty((rows, degree), np.int64))


def draw_ternary(degree: int) -> Rows:
    """[1, degree], uniform over -1, 0 and 1 to within 2^-63."""
    return _draw_words(1, degree) % 3 - 1


def draw_errors(rows: int, degree: int) -> Rows:
    """[rows, degree] centred binomials, of standard deviation √10.5 = 3.24."""
    words = _draw_words(rows, degree)
    words &= (1 << 2 * _ERROR_PAIRS) - 1
    return np.subtract(np.bitwise_count(words), _ERROR_PAIRS, out=words, dtype=np.int64)
