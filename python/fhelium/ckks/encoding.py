"""Between real slots and polynomial coefficients.

Slot j of n holds m(ζ^(5^j)), for a polynomial m of degree 2n and ζ = exp(iπ / 2n). At those points
X^n = i, so m folds into the n complex numbers m[k] + i·m[k + n], and one FFT of length n relates the
two. Slots that repeat every n in a larger ring give the same m in a power of X.
"""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fhelium.backend.cpu import BoundCpuProgram, selected_isa
from fhelium.backend.memory import Rows, allocate
from fhelium.backend.rns.builder import WORD_BITS, compile_program
from fhelium.ckks.sampling import draw_fractions

Reals = NDArray[np.float64]


class Codec(NamedTuple):
    """The tables of `#fhe.codec`: the slot of each FFT bin, and ζ^k for k up to n / 2, as [k, 2]."""

    order: NDArray[np.int64]
    twist: Reals


@cache
def _get_bins(n: int) -> NDArray[np.int64]:
    """The FFT bin of each slot."""
    powers = np.ones(n, np.int64)
    for known in (1 << bit for bit in range(n.bit_length() - 1)):
        powers[known : 2 * known] = powers[:known] * pow(5, known, 4 * n) % (4 * n)
    return powers // 4


@cache
def get_codec(n: int) -> Codec:
    twist = np.exp(1j * np.pi / (2 * n) * np.arange(n // 2 + 1))
    return Codec(np.argsort(_get_bins(n)), twist.view(np.float64).reshape(-1, 2))


def _as_complex(pairs: Reals) -> NDArray[np.complex128]:
    return np.ascontiguousarray(pairs).view(np.complex128)[:, 0]


def to_coefficients(slots: Reals, scale: float, codec: Codec | None = None) -> Reals:
    """[row, 2n] from [row, n], times `scale` and not yet rounded."""
    n = slots.shape[1]
    order, twist = codec or get_codec(n)
    folded = np.fft.rfft(slots.take(order, axis=1))
    folded *= _as_complex(twist).conj() * (scale / n)
    half = n // 2
    result = np.empty((len(slots), 2 * n))
    result[:, : half + 1] = folded.real
    result[:, n : n + half + 1] = folded.imag
    # Real slots make m[2n - k] = -m[k].
    np.negative(folded.imag[:, 1:half][:, ::-1], out=result[:, half + 1 : n])
    np.negative(folded.real[:, 1:half][:, ::-1], out=result[:, n + half + 1 :])
    return result


def to_slots(coefficients: Reals, scale: float) -> Reals:
    """The real parts of the slots: [row, n] from [row, 2n], over `scale`."""
    n = coefficients.shape[1] // 2
    bins, twist = _get_bins(n), _as_complex(get_codec(n).twist)
    half = n // 2
    # The real parts belong to (m(X) + m(1 / X)) / 2.
    folded = np.empty((len(coefficients), half + 1), np.complex128)
    folded[:, 0] = 2 * coefficients[:, 0]
    folded.real[:, 1:] = coefficients[:, 1 : half + 1] - coefficients[:, ::-1][:, :half]
    folded.imag[:, 1:] = coefficients[:, n + 1 : n + half + 1] - coefficients[:, n - 1 :: -1][:, :half]
    folded *= twist * (n / 2 / scale)
    return np.fft.irfft(folded, n).take(bins, axis=1)


def count_words(bound: float) -> int:
    """The balanced digits that integers up to `bound` need."""
    return math.ceil((math.log2(bound + 1) + 1) / WORD_BITS)


def to_digits(coefficients: Reals, words: int, degree: int, rounding: Rows | None = None) -> Rows:
    """[word, coefficient]: one row of `coefficients`, which is consumed, rounded and spread over `degree`.

    They round to nearest or, with a `rounding` state, up with the probability of their fraction.
    """
    digits = np.zeros((words, degree), np.int64)
    spread = digits[:, :: degree // len(coefficients)]
    for word in range(words - 1, 0, -1):
        spread[word] = digit = np.rint(np.ldexp(coefficients, -WORD_BITS * word))
        coefficients -= np.ldexp(digit, WORD_BITS * word)
    if rounding is None:
        spread[0] = np.rint(coefficients, out=coefficients)
    else:
        below = np.floor(coefficients)
        spread[0] = below + (draw_fractions(rounding, len(below)) < coefficients - below)
    return digits


@lru_cache(64)
def _transform_program(
    isa: str, degree: int, primes: tuple[int, ...], chain: tuple[int, ...], words: int
) -> BoundCpuProgram:
    return compile_program(degree, [words], lambda x: [x.integers(0, primes, words).ntt()], primes=chain)


def encode(
    slots: Reals,
    scale: float,
    primes: tuple[int, ...],
    degree: int,
    *,
    chain: tuple[int, ...],
    codec: Codec,
    rounding: Rows | None,
) -> Rows:
    """What `fhe.encode` gives: the evaluations of each row of `slots`, as rows [row, prime].

    `primes` are some of `chain`.
    """
    words = count_words(float(np.abs(slots).max()) * scale)
    program = _transform_program(selected_isa(), degree, primes, chain, words)
    result = allocate(len(slots) * len(primes), degree)
    for index, row in enumerate(slots):
        digits = to_digits(to_coefficients(row[None], scale, codec)[0], words, degree, rounding)
        program.run([digits], out=[result[index * len(primes) : (index + 1) * len(primes)]])
    return result
