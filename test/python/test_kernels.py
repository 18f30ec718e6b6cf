"""The generated kernels, bit for bit against Python's integers, on every instruction set.

Each test writes one function over polynomials. `check` runs it twice: on the builder's `Poly`, which
compiles it, and on `Exact`, which computes what the `rns` ops are documented to give.
"""

import math
import random
from functools import partial

import exact
import numpy as np
import pytest
from exact import (
    FIRST_WIDE,
    ISAS,
    LARGEST,
    LAST_NARROW,
    MIDDLE,
    PRIMES,
    SMALL,
    Residues,
    exponents,
    find_prime,
    powers_of_root,
)
from gpus import GPU_ISAS, open_test_gpu

from fhelium import FheliumError
from fhelium.backend.rns.builder import compile_program


@pytest.fixture(params=ISAS)
def isa(request, monkeypatch):
    monkeypatch.setenv("FHELIUM_ISA", request.param)


@pytest.fixture(params=[*ISAS, *(pytest.param(name, marks=pytest.mark.gpu) for name in GPU_ISAS)])
def check(request, monkeypatch):
    if request.param in GPU_ISAS:
        return partial(exact.check, gpu=open_test_gpu(request.config, request.param))
    monkeypatch.setenv("FHELIUM_ISA", request.param)
    return exact.check


def load_all(rows, polys, primes=PRIMES, domain="eval"):
    return [rows.load(i * len(primes), primes, domain) for i in range(polys)]


# Transforms


def test_ntt_gives_the_values_at_the_documented_points(isa):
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
def test_transforms(log_degree, check):
    def body(x):
        return [x.load(0, PRIMES, "coeff").ntt(), x.load(0, PRIMES).intt()]

    check(1 << log_degree, [Residues(PRIMES)], body)


def test_transforms_of_the_largest_degree(check):
    """Words that are never reduced grow with the number of stages."""
    degree, primes = 1 << 17, (LAST_NARROW, LARGEST)

    def body(x):
        return [x.load(0, primes, "coeff").ntt(), x.load(0, primes).intt()]

    check(degree, [Residues(primes)], body, ["mixed extremes"])


def test_product_through_transforms_is_negacyclic(isa):
    degree = 64
    rng = np.random.default_rng(0)
    a, b = rng.integers(-(2**49), 2**49, (2, degree)).astype(object)
    low, high = np.split(np.append(np.convolve(a, b), 0), 2)
    plan = compile_program(
        degree, [2], lambda x: [(x.integers(0, PRIMES).ntt() * x.integers(1, PRIMES).ntt()).intt()]
    )
    (result,) = plan.run([np.array([a, b], np.int64)])
    assert result.tolist() == [list((low - high) % p) for p in PRIMES]


def test_factor_and_constant_after_an_inverse_transform(check):
    def body(x):
        a, b, c = load_all(x, 3)
        return [a.intt().scale(-1), b.intt().offset(-1).scale(lambda p: p // 2), c.intt().scale(0).offset(5)]

    check(64, [Residues(PRIMES * 3)], body)


# Pointwise ops


def test_add_and_sub(check):
    def body(x):
        a, b = load_all(x, 2)
        return [a, a + b, a - b, a + a, a - a, b.select(PRIMES[:1]).select(PRIMES) - a]

    check(64, [Residues(PRIMES * 2)], body)


def test_long_chains_of_add_and_sub(check):
    def body(x):
        first, *rest = load_all(x, 20)
        total = difference = first
        for poly in rest:
            total, difference = total + poly, difference - poly
        return [total, difference]

    check(64, [Residues(PRIMES * 20)], body)


def test_scale_and_offset(check):
    def body(x):
        a = x.load(0, PRIMES)
        factors = 0, 1, -1, 2, 3**70, lambda p: p // 2, lambda p: p // 2 + 1
        addends = 0, 1, -1, 3**70, LARGEST // 2, LARGEST // 2 + 1
        return [*map(a.scale, factors), *map(a.offset, addends), a.offset(-1).scale(-2).offset(7)]

    check(64, [Residues(PRIMES)], body)


@pytest.mark.parametrize("first", range(1, 41, 10))
def test_dot_of_1_to_40_terms(first, check):
    lengths = range(first, first + 10)

    def body(x, y):
        lhs, rhs = load_all(x, lengths[-1]), load_all(y, lengths[-1])
        return [lhs[0].dot(lhs[:terms], rhs[:terms]) for terms in lengths]

    check(64, [Residues(PRIMES * lengths[-1])] * 2, body)


def test_dot_of_transforms(check):
    """Between kernels, the result of a transform is at its least reduced."""

    def body(x):
        polys = [poly.ntt() for poly in load_all(x, 17, domain="coeff")]
        return [polys[0].dot(polys, polys), polys[0] - polys[1] + polys[2]]

    check(128, [Residues(PRIMES * 17)], body)


@pytest.mark.parametrize("words", [1, 4, 32])
def test_periodic_rows(words, check):
    def body(x, short, other):
        a, b, c = x.load(0, PRIMES), short.load(0, PRIMES), other.load(0, PRIMES)
        return [b, a - b, b * a, b * c, a.dot([b, c], [a, a]), b.permute(5), b.intt()]

    check(256, [Residues(PRIMES), Residues(PRIMES, words), Residues(PRIMES, 8)], body)


@pytest.mark.parametrize("modulus", [2**50 - 1, 2**50, 2**63 - 1])
def test_from_integers(modulus, check):
    """The patterns then reach both ends of the 50-bit range, and set the bits that must be ignored."""

    def body(x):
        return [x.integers(0, PRIMES), x.integers(0, PRIMES, words=3), x.integers(1, PRIMES).ntt()]

    check(64, [Residues((modulus,) * 3)], body)


@pytest.mark.parametrize("degree", [64, 1024])
def test_permute(degree, check):
    def body(x):
        a, b = load_all(x, 2)
        alone = [a.permute(galois) for galois in (1, 3, 5, 25, degree - 1, degree + 1, 2 * degree - 1)]
        fused = [a.permute(5) * b + b.permute(5), a.permute(5) * b.permute(3), (a + b).permute(5).permute(3)]
        return alone + fused

    check(degree, [Residues(PRIMES * 2)], body)


def test_permute_substitutes_a_power_of_x(isa):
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
def test_convert(sources, check):
    def body(x):
        a = x.load(0, sources, "coeff")
        # Cancelling the conversion's own factor hands it the extreme patterns unchanged.
        undone = a.scale(lambda q: math.prod(sources) // q)
        return [a.convert(PRIMES), undone.convert(PRIMES), x.load(0, sources).intt().convert(PRIMES).ntt()]

    check(64, [Residues(sources)], body)


# Fusion


def test_key_switch(check):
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
def test_random_expression(seed, check):
    arguments = [Residues(PRIMES * 3), Residues(PRIMES, 4), Residues((2**50,))]
    check(64, arguments, lambda *rows: write_random_expression(random.Random(seed), *rows))


# Errors


def test_buffers_are_checked_before_kernels_see_them(isa):
    plan = compile_program(64, [1], lambda x: [x.load(0, [SMALL]).offset(1)])
    good = np.zeros((1, 64), np.int64)
    for bad in good[:, :32], good.astype(np.int32), np.zeros((1, 128), np.int64)[:, ::2], good.tolist():
        with pytest.raises(FheliumError, match=r"an input must be int64 rows of shape \[1, 64\]"):
            plan.run([bad])
        with pytest.raises(FheliumError, match=r"an output must be int64 rows of shape \[1, 64\]"):
            plan.run([good], out=[bad])


def test_unknown_instruction_set(monkeypatch, isa):
    monkeypatch.setenv("FHELIUM_ISA", "mmx")
    with pytest.raises(FheliumError, match="FHELIUM_ISA is 'mmx'; choose one of"):
        compile_program(64, [1], lambda x: [x.load(0, [SMALL])])
