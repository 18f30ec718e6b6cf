"""The generated kernels, bit for bit against Python's integers, on every instruction set.

Each test writes one function over polynomials. `check` runs it twice: on the builder's `Poly`, which
compiles it, and on `Exact`, which computes what the `rns` ops are documented to give.
"""

import math
import random
from dataclasses import dataclass, replace
from functools import cache
from itertools import count

import numpy as np
import pytest

from fhelium import FheliumError
from fhelium.backend.rns.builder import compile_program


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


@pytest.fixture(autouse=True, params=["avx512-ifma", "avx512", "avx2", "neon", "scalar"])
def isa(request, monkeypatch):
    monkeypatch.setenv("FHELIUM_ISA", request.param)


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


def check(degree, arguments, body, patterns=PATTERNS):
    shapes = [(len(argument.moduli), argument.words or degree) for argument in arguments]
    plan = compile_program(degree, shapes, body)
    rng = np.random.default_rng(degree)
    for name in patterns:
        inputs = [
            np.array([PATTERNS[name](modulus, words, rng) for modulus in argument.moduli])
            for argument, (_, words) in zip(arguments, shapes, strict=True)
        ]
        polys = body(*(ExactArgument(rows, degree) for rows in inputs))
        expected = np.array([limb for poly in polys for limb in poly.limbs.values()], np.int64)
        # Both runs get the same arrays, so the second also shows that the first left them alone.
        for threads in 1, 2:
            result = np.full_like(expected, -1)
            plan.run(inputs, out=[result], threads=threads)
            np.testing.assert_array_equal(result, expected, f"inputs: {name}; {threads} thread(s)")


def load_all(rows, polys, primes=PRIMES, domain="eval"):
    return [rows.load(i * len(primes), primes, domain) for i in range(polys)]


# Transforms


def test_ntt_gives_the_values_at_the_documented_points():
    degree, primes = 64, (257, *PRIMES)
    rng = np.random.default_rng(0)
    rows = np.array([rng.integers(0, p, degree) for p in primes])
    (result,) = compile_program(degree, [len(primes)], lambda x: [x.load(0, primes, "coeff").ntt()]).run(
        [rows]
    )
    for p, coefficients, values in zip(primes, rows.tolist(), result.tolist(), strict=True):
        points = powers_of_root(p, degree)[exponents(degree)]
        assert values == [sum(c * pow(x, j, p) for j, c in enumerate(coefficients)) % p for x in points]


@pytest.mark.parametrize("log_degree", [6, 7, 8, 11, 13])
def test_transforms(log_degree):
    def body(x):
        return [x.load(0, PRIMES, "coeff").ntt(), x.load(0, PRIMES).intt()]

    check(1 << log_degree, [Residues(PRIMES)], body)


def test_transforms_of_the_largest_degree():
    """Words that are never reduced grow with the number of stages."""
    degree, primes = 1 << 17, (LAST_NARROW, LARGEST)

    def body(x):
        return [x.load(0, primes, "coeff").ntt(), x.load(0, primes).intt()]

    check(degree, [Residues(primes)], body, ["mixed extremes"])


def test_product_through_transforms_is_negacyclic():
    degree = 64
    rng = np.random.default_rng(0)
    a, b = rng.integers(-(2**49), 2**49, (2, degree)).astype(object)
    low, high = np.split(np.append(np.convolve(a, b), 0), 2)
    plan = compile_program(
        degree, [2], lambda x: [(x.integers(0, PRIMES).ntt() * x.integers(1, PRIMES).ntt()).intt()]
    )
    (result,) = plan.run([np.array([a, b], np.int64)])
    assert result.tolist() == [list((low - high) % p) for p in PRIMES]


def test_factor_and_constant_after_an_inverse_transform():
    def body(x):
        a, b, c = load_all(x, 3)
        return [a.intt().scale(-1), b.intt().offset(-1).scale(lambda p: p // 2), c.intt().scale(0).offset(5)]

    check(64, [Residues(PRIMES * 3)], body)


# Pointwise ops


def test_add_and_sub():
    def body(x):
        a, b = load_all(x, 2)
        return [a, a + b, a - b, a + a, a - a, b.select(PRIMES[:1]).select(PRIMES) - a]

    check(64, [Residues(PRIMES * 2)], body)


def test_long_chains_of_add_and_sub():
    def body(x):
        first, *rest = load_all(x, 20)
        total = difference = first
        for poly in rest:
            total, difference = total + poly, difference - poly
        return [total, difference]

    check(64, [Residues(PRIMES * 20)], body)


def test_scale_and_offset():
    def body(x):
        a = x.load(0, PRIMES)
        factors = 0, 1, -1, 2, 3**70, lambda p: p // 2, lambda p: p // 2 + 1
        addends = 0, 1, -1, 3**70, LARGEST // 2, LARGEST // 2 + 1
        return [*map(a.scale, factors), *map(a.offset, addends), a.offset(-1).scale(-2).offset(7)]

    check(64, [Residues(PRIMES)], body)


@pytest.mark.parametrize("first", range(1, 41, 10))
def test_dot_of_1_to_40_terms(first):
    lengths = range(first, first + 10)

    def body(x, y):
        lhs, rhs = load_all(x, lengths[-1]), load_all(y, lengths[-1])
        return [lhs[0].dot(lhs[:terms], rhs[:terms]) for terms in lengths]

    check(64, [Residues(PRIMES * lengths[-1])] * 2, body)


def test_dot_of_transforms():
    """Between kernels, the result of a transform is at its least reduced."""

    def body(x):
        polys = [poly.ntt() for poly in load_all(x, 17, domain="coeff")]
        return [polys[0].dot(polys, polys), polys[0] - polys[1] + polys[2]]

    check(128, [Residues(PRIMES * 17)], body)


@pytest.mark.parametrize("words", [1, 4, 32])
def test_periodic_rows(words):
    def body(x, short, other):
        a, b, c = x.load(0, PRIMES), short.load(0, PRIMES), other.load(0, PRIMES)
        return [b, a - b, b * a, b * c, a.dot([b, c], [a, a]), b.permute(5), b.intt()]

    check(256, [Residues(PRIMES), Residues(PRIMES, words), Residues(PRIMES, 8)], body)


@pytest.mark.parametrize("modulus", [2**50 - 1, 2**50, 2**63 - 1])
def test_from_integers(modulus):
    """The patterns then reach both ends of the 50-bit range, and set the bits that must be ignored."""

    def body(x):
        return [x.integers(0, PRIMES), x.integers(0, PRIMES, words=3), x.integers(1, PRIMES).ntt()]

    check(64, [Residues((modulus,) * 3)], body)


@pytest.mark.parametrize("degree", [64, 1024])
def test_permute(degree):
    def body(x):
        a, b = load_all(x, 2)
        alone = [a.permute(galois) for galois in (1, 3, 5, 25, degree - 1, degree + 1, 2 * degree - 1)]
        fused = [a.permute(5) * b + b.permute(5), a.permute(5) * b.permute(3), (a + b).permute(5).permute(3)]
        return alone + fused

    check(degree, [Residues(PRIMES * 2)], body)


def test_permute_substitutes_a_power_of_x():
    degree, galois = 64, 25
    coefficients = np.arange(1, degree + 1)
    spread = np.zeros(2 * degree, np.int64)
    spread[np.arange(degree) * galois % (2 * degree)] = coefficients
    plan = compile_program(degree, [1], lambda x: [x.integers(0, PRIMES).ntt().permute(galois).intt()])
    (result,) = plan.run([coefficients[None]])
    assert result.tolist() == [list((spread[:degree] - spread[degree:]) % p) for p in PRIMES]


# Base conversion


def descending_primes(below, number):
    primes = [find_prime(below, -1)]
    while len(primes) < number:
        primes.append(find_prime(primes[-1] - 1, -1))
    return tuple(primes)


@pytest.mark.parametrize(
    "sources",
    [(SMALL,), (LARGEST,), PRIMES, descending_primes(LARGEST - 1, 20), descending_primes(1 << 30, 8)],
    ids=["small", "largest", "mixed", "20 wide", "8 narrow"],
)
def test_convert(sources):
    def body(x):
        a = x.load(0, sources, "coeff")
        # Cancelling the conversion's own factor hands it the extreme patterns unchanged.
        undone = a.scale(lambda q: math.prod(sources) // q)
        return [a.convert(PRIMES), undone.convert(PRIMES), x.load(0, sources).intt().convert(PRIMES).ntt()]

    check(64, [Residues(sources)], body)


# Fusion


def test_key_switch():
    """The shape that the schedule is built for: digits, two sums that share them, and a division."""
    q, p = (LARGEST, MIDDLE, SMALL), (LAST_NARROW, FIRST_WIDE)

    def body(ciphertext, key):
        b, a = load_all(ciphertext, 2, q)
        keys = load_all(key, 4, q + p)
        digits = []
        for own in q[:2], q[2:]:
            raised = a.select(own).intt().convert([r for r in q + p if r not in own]).ntt()
            digits.append(raised.select(q + p, a).permute(5))
        parts = [keys[0].dot(digits, keys[part::2]) for part in (0, 1)]
        parts[0] += b.permute(5).select(q + p)
        return [
            (part.select(q) - part.select(p).intt().convert(q).ntt()).scale(
                lambda r: pow(math.prod(p), -1, r)
            )
            for part in parts
        ]

    check(256, [Residues(q * 2), Residues((q + p) * 4)], body)


def write_random_expression(rng, full, short, integers):
    primes = tuple(rng.sample(PRIMES, 3))
    pool = [poly.select(primes) for poly in (*load_all(full, 3), short.load(0, PRIMES))]
    pool.append(integers.integers(0, primes, domain="eval"))

    def pick():
        """Mostly the newest, since fusion needs values with one user."""
        return pool[-1] if rng.random() < 0.4 else rng.choice(pool)

    def number():
        return rng.choice([-1, -1, 0, 1, 2, rng.getrandbits(60)])

    def dot():
        terms = rng.choice([1, 2, 3, 9])
        return pool[0].dot([pick() for _ in range(terms)], [pick() for _ in range(terms)])

    def subset():
        return rng.sample(primes, rng.randint(1, 2))

    steps = [
        lambda: pick() + pick(),
        lambda: pick() - pick(),
        lambda: pick() * pick(),
        dot,
        lambda: pick().scale(number()),
        lambda: pick().offset(number()),
        lambda: pick().permute(rng.choice([5, 127])),
        lambda: pick().select(subset()).select(primes, *[pick()][: rng.randint(0, 1)]),
        lambda: pick().intt().scale(number()).offset(number()).ntt(),
        lambda: pick().select(subset()).intt().convert(primes).ntt(),
    ]
    for _ in range(24):
        pool.append(rng.choice(steps)())
    return [pool[-1], *rng.choices(pool, k=3)]


@pytest.mark.parametrize("seed", range(6))
def test_random_expression(seed):
    arguments = [Residues(PRIMES * 3), Residues(PRIMES, 4), Residues((2**50,))]
    check(64, arguments, lambda *rows: write_random_expression(random.Random(seed), *rows))


# Errors


def test_buffers_are_checked_before_kernels_see_them():
    plan = compile_program(64, [1], lambda x: [x.load(0, [SMALL]).offset(1)])
    good = np.zeros((1, 64), np.int64)
    for bad in good[:, :32], good.astype(np.int32), np.zeros((1, 128), np.int64)[:, ::2], good.tolist():
        with pytest.raises(FheliumError, match=r"an input must be int64 rows of shape \[1, 64\]"):
            plan.run([bad])
        with pytest.raises(FheliumError, match=r"an output must be int64 rows of shape \[1, 64\]"):
            plan.run([good], out=[bad])


def test_unknown_instruction_set(monkeypatch):
    monkeypatch.setenv("FHELIUM_ISA", "mmx")
    with pytest.raises(FheliumError, match="FHELIUM_ISA is 'mmx'; choose one of"):
        compile_program(64, [1], lambda x: [x.load(0, [SMALL])])
