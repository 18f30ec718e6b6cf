"""Between real slots and polynomial coefficients.

Slot j of n holds m(ζ^(5^j)), for a polynomial m of degree 2n and ζ = exp(iπ / 2n). At those points
X^n = i, so m folds into the n complex numbers m[k] + i·m[k + n], and one FFT of length n relates the
two. Slots that repeat every n in a larger ring give the same m in a power of X.
"""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from fhelium.backend.memory import Rows, allocate
from fhelium.backend.plan import LaunchPlan, selected_isa
from fhelium.backend.rns.builder import WORD_BITS, compile_program

Reals = NDArray[np.float64]


@cache
def _embedding(n: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.complex128]]:
    """The FFT bin of each slot, the slot of each bin, and ζ^k for k up to n / 2."""
    powers = np.ones(n, np.intp)
    for known in (1 << bit for bit in range(n.bit_length() - 1)):
        powers[known : 2 * known] = powers[:known] * pow(5, known, 4 * n) % (4 * n)
    bins = powers // 4
    return bins, np.argsort(bins), np.exp(1j * np.pi / (2 * n) * np.arange(n // 2 + 1))


def to_coefficients(slots: Reals, scale: float) -> Reals:
    """[row, 2n] from [row, n], times `scale` and not yet rounded."""
    n = slots.shape[1]
    _, order, twist = _embedding(n)
    folded = np.fft.rfft(slots.take(order, axis=1))
    folded *= twist.conj() * (scale / n)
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
    bins, _, twist = _embedding(n)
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


def add_digits(coefficients: Reals, digits: Rows) -> None:
    """Rounds one row of `coefficients`, consuming it, and adds it to `digits`: [word, coefficient]."""
    spread = digits[:, :: digits.shape[1] // len(coefficients)]
    for word in range(len(digits) - 1, 0, -1):
        digit = np.rint(np.ldexp(coefficients, -WORD_BITS * word))
        coefficients -= np.ldexp(digit, WORD_BITS * word)
        spread[word] += digit.astype(np.int64)
    spread[0] += np.rint(coefficients, out=coefficients).astype(np.int64)


@lru_cache(64)
def _transform_program(isa: str, degree: int, primes: tuple[int, ...], words: int) -> LaunchPlan:
    return compile_program(degree, [words], lambda digits: [digits.integers(0, primes, words).ntt()])


def encode(slots: Reals, scale: float, primes: tuple[int, ...], degree: int) -> Rows:
    """What `fhe.encode` gives: the evaluations of each row of `slots`, as rows [row, prime]."""
    words = count_words(float(np.abs(slots).max()) * scale)
    program = _transform_program(selected_isa(), degree, primes, words)
    result, digits = allocate(len(slots) * len(primes), degree), allocate(words, degree)
    for index, row in enumerate(slots):
        digits.fill(0)
        add_digits(to_coefficients(row[None], scale)[0], digits)
        program.run([digits], out=[result[index * len(primes) : (index + 1) * len(primes)]])
    return result
