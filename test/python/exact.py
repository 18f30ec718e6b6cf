"""What the `rns` ops are documented to give, in Python's integers, and `check` to hold kernels to it."""

import math
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count

import numpy as np
from gpus import in_each_order

from fhelium.backend.rns.builder import compile_for_gpu, compile_program

ISAS = "avx512-ifma", "avx512", "avx2", "neon", "scalar"


def find_prime(start, direction, modulus=1 << 18):
    """The nearest prime to `start`, on one side of it, that is 1 modulo `modulus`."""
    candidates = count(start + 1 + (direction < 0) * -modulus, direction * modulus)
    return next(p for p in candidates if all(pow(base, p - 1, p) == 1 for base in (2, 3, 5, 7, 11, 13)))


SMALL = 786433
MIDDLE = find_prime(1 << 40, -1)
# Kernels reduce more often above 2^46, so each kind has the least room just under its own limit.
LAST_NARROW = find_prime(1 << 46, -1)
FIRST_WIDE = find_prime(1 << 46, +1)
LARGEST = find_prime(1 << 50, -1)
PRIMES = SMALL, MIDDLE, LAST_NARROW, FIRST_WIDE, LARGEST


# The model


@cache
def exponents(degree):
    """Position i of a limb holds the value at ψ to the power `exponents(degree)[i]`."""
    bits = degree.bit_length() - 1
    return np.array([2 * int(f"{i:0{bits}b}"[::-1], 2) + 1 for i in range(degree)])


@cache
def powers_of_root(prime, degree):
    """ψ^0, ..., ψ^(2N − 1)."""
    non_residue = next(g for g in count(2) if pow(g, (prime - 1) // 2, prime) == prime - 1)
    root = pow(non_residue, (prime - 1) // (2 * degree), prime)
    powers = [1]
    while len(powers) < 2 * degree:
        powers.append(powers[-1] * root % prime)
    return np.array(powers, object)


def remembered(transform):
    """Every instruction set asks for the same transforms, and large ones take seconds."""
    lookup = cache(lambda words, prime: transform(np.frombuffer(words, np.int64).astype(object), prime))
    return lambda limb, prime: lookup(limb.astype(np.int64).tobytes(), prime)


def fourier(values, powers, prime):
    """Entry k is Σ values[j] · ω^(jk), given ω^0, ..., ω^(N − 1)."""
    table = values[None]
    while len(table) < len(values):
        even, odd = np.hsplit(table, 2)
        odd = odd * powers[: len(values) // 2 : odd.shape[1], None]
        table = np.vstack([even + odd, even - odd]) % prime
    return table[:, 0]


@remembered
def evaluate(coefficients, prime):
    degree = len(coefficients)
    powers = powers_of_root(prime, degree)
    return fourier(coefficients * powers[:degree], powers[::2], prime)[exponents(degree) // 2]


@remembered
def interpolate(values, prime):
    degree = len(values)
    powers = powers_of_root(prime, degree)[-np.arange(2 * degree)]
    twisted = fourier(values[np.argsort(exponents(degree))], powers[::2], prime)
    return twisted * powers[:degree] * pow(degree, -1, prime)


@dataclass(frozen=True)
class Exact:
    """The interface of the builder's `Poly`, on arrays of Python integers."""

    degree: int
    domain: str
    limbs: dict

    @property
    def primes(self):
        return tuple(self.limbs)

    def each(self, limb_of, primes=(), **changes):
        return replace(self, limbs={p: limb_of(p) % p for p in primes or self.primes}, **changes)

    def __add__(self, other):
        return self.each(lambda p: self.limbs[p] + other.limbs[p])

    def __sub__(self, other):
        return self.each(lambda p: self.limbs[p] - other.limbs[p])

    def __mul__(self, other):
        return self.dot([self], [other])

    def dot(self, lhs, rhs):
        return self.each(lambda p: sum(a.limbs[p] * b.limbs[p] for a, b in zip(lhs, rhs, strict=True)))

    def scale(self, factor):
        return self.each(lambda p: self.limbs[p] * (factor(p) if callable(factor) else factor))

    def offset(self, addend):
        return self.each(lambda p: self.limbs[p] + addend)

    def permute(self, galois):
        position = {exponent: i for i, exponent in enumerate(exponents(self.degree))}
        order = [position[exponent * galois % (2 * self.degree)] for exponent in exponents(self.degree)]
        return self.each(lambda p: self.limbs[p][order])

    def select(self, primes, *others):
        zero = np.zeros(self.degree, object)
        return self.each(lambda p: next((x.limbs[p] for x in (self, *others) if p in x.limbs), zero), primes)

    def convert(self, primes):
        modulus, total = math.prod(self.primes), 0
        for q, limb in self.limbs.items():
            cofactor = modulus // q
            total = total + ((limb * pow(cofactor, -1, q) + q // 2) % q - q // 2) * cofactor
        return self.each(lambda p: total, primes)

    def ntt(self):
        return self.each(lambda p: evaluate(self.limbs[p], p), domain="eval")

    def intt(self):
        return self.each(lambda p: interpolate(self.limbs[p], p), domain="coeff")


@dataclass(frozen=True)
class ExactArgument:
    rows: np.ndarray
    degree: int

    def load(self, row, primes, domain="eval"):
        repeat = self.degree // self.rows.shape[1]
        limbs = {p: self.rows[row + i].astype(object).repeat(repeat) for i, p in enumerate(primes)}
        return Exact(self.degree, domain, limbs)

    def integers(self, row, primes, words=1, domain="coeff"):
        digits = (self.rows[row : row + words].astype(object) + 2**49) % 2**50 - 2**49
        total = sum(digit << (49 * k) for k, digit in enumerate(digits))
        return Exact(self.degree, domain, {p: total % p for p in primes})


# Inputs

PATTERNS = {
    "random": lambda p, n, rng: rng.integers(0, p, n),
    "zero": lambda p, n, rng: np.full(n, 0),
    "p - 1": lambda p, n, rng: np.full(n, p - 1),
    "(p - 1) / 2": lambda p, n, rng: np.full(n, p // 2),
    "(p + 1) / 2": lambda p, n, rng: np.full(n, p // 2 + 1),
    "0 and p - 1 in turn": lambda p, n, rng: np.resize([0, p - 1], n),
    "(p ± 1) / 2 in turn": lambda p, n, rng: np.resize([p // 2, p // 2 + 1], n),
    "mixed extremes": lambda p, n, rng: rng.choice([0, 1, p // 2, p // 2 + 1, p - 1], n),
}


@dataclass(frozen=True)
class Residues:
    """An argument with one row for each modulus. Rows are `words` long, or as long as the degree."""

    moduli: tuple
    words: int = 0


def check(degree, arguments, body, patterns=PATTERNS, gpu=None, **options):
    shapes = [(len(argument.moduli), argument.words or degree) for argument in arguments]
    plan = (partial(compile_for_gpu, gpu) if gpu else compile_program)(degree, shapes, body, **options)
    rng = np.random.default_rng(degree)
    for name in patterns:
        inputs = [
            np.array([PATTERNS[name](modulus, words, rng) for modulus in argument.moduli])
            for argument, (_, words) in zip(arguments, shapes, strict=True)
        ]
        polys = body(*(ExactArgument(rows, degree) for rows in inputs))
        expected = np.array([limb for poly in polys for limb in poly.limbs.values()], np.int64)
        if gpu:
            for order in in_each_order(gpu):
                np.testing.assert_array_equal(plan.run(inputs)[0], expected, f"inputs: {name}; order {order}")
            continue
        # Both runs get the same arrays, so the second also shows that the first left them alone.
        for threads in 1, 2:
            result = np.full_like(expected, -1)
            plan.run(inputs, out=[result], threads=threads)
            np.testing.assert_array_equal(result, expected, f"inputs: {name}; {threads} thread(s)")
