"""Randomness, from AES-256 in counter mode.

Every draw of a sampler has a key of its own, straight from the operating system, and so has each rounding
state. So secrets, errors, public seeds and rounding never share a stream, also after a fork.
"""

import os
import threading

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import NDArray

from fhelium.backend.memory import Rows

SEED_BYTES = 32
_ERROR_PAIRS = 21
_ROUNDING_LOCK = threading.Lock()
_ZEROS = memoryview(bytes(1 << 16))
_fork_salt = np.zeros(4, np.int64)
"""Sets a forked child's rounding apart from its parent's, whose state it has copied."""
os.register_at_fork(after_in_child=lambda: np.copyto(_fork_salt, np.frombuffer(draw_seed(), np.int64)))


def draw_seed() -> bytes:
    return os.urandom(SEED_BYTES)


def expand(seed: bytes, out: Rows, nonce: bytes = bytes(8)) -> Rows:
    """Fills `out`, row by row, with the key stream of `seed`."""
    stream = Cipher(algorithms.AES256(seed), modes.CTR(nonce + bytes(8))).encryptor()
    for row in out:
        target = row.data.cast("B")
        for start in range(0, len(target), len(_ZEROS)):
            piece = target[start : start + len(_ZEROS)]
            stream.update_into(_ZEROS[: len(piece)], piece)
    return out


class Sampler:
    """The handle that `rns.sample` draws from. `seeds`, if given, receives the seed of each uniform draw."""

    def __init__(self, seeds: list[bytes] | None = None) -> None:
        self._seeds = seeds

    def draw(self, distribution: str, out: Rows) -> Rows:
        """Fills `out` with "uniform" words, "ternary" values or "error" values.

        Ternary values are uniform over -1, 0 and 1 to within 2^-63. Errors are centred binomials, of
        standard deviation √10.5 = 3.24.
        """
        seed = draw_seed()
        expand(seed, out)
        if distribution == "ternary":
            out[:] = out % 3 - 1
        elif distribution == "error":
            out &= (1 << 2 * _ERROR_PAIRS) - 1
            np.subtract(np.bitwise_count(out), _ERROR_PAIRS, out=out, dtype=np.int64)
        elif self._seeds is not None:
            self._seeds.append(seed)
        return out


def make_rounding_state() -> Rows:
    """What `#fhe.rounding` describes: a key of its own, and no draws so far."""
    return np.append(np.frombuffer(draw_seed(), np.int64), 0)


def draw_fractions(state: Rows, count: int) -> NDArray[np.float64]:
    """Numbers that are uniform in [0, 1). The draw advances `state`, and so never comes again."""
    with _ROUNDING_LOCK:
        key, number = (state[:4] ^ _fork_salt).tobytes(), state[4:].tobytes()
        state[4:] += 1
    words = expand(key, np.empty((1, count), np.int64), nonce=number)[0]
    return np.ldexp(words.view(np.uint64) >> 11, -53)
