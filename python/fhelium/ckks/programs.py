"""The client's polynomial arithmetic, as `rns` programs.

With s the secret, a ciphertext (b, a) of m satisfies b + a·s = m + e. The secret arrives as evaluations
over Q and then P. Each uniform limb comes from two random words, so its bias is below 2^-49.
"""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any

from fhelium.backend.plan import LaunchPlan, selected_isa
from fhelium.backend.rns.builder import Argument, Poly, compile_program
from fhelium.ckks.parameters import Parameters

UNIFORM_WORDS = 2


def _cached(write: Callable[..., LaunchPlan]) -> Callable[..., LaunchPlan]:
    lookup = lru_cache(16)(lambda isa, *arguments: write(*arguments))

    @wraps(write)
    def get(*arguments: Any) -> LaunchPlan:
        return lookup(selected_isa(), *arguments)

    return get


def _uniform(random: Argument, first: int, primes: tuple[int, ...]) -> Poly:
    limbs = [
        random.integers((first + i) * UNIFORM_WORDS, [prime], UNIFORM_WORDS, "eval")
        for i, prime in enumerate(primes)
    ]
    return limbs[0].select(primes, *limbs[1:])


@_cached
def transform_secret(parameters: Parameters) -> LaunchPlan:
    """(ternary coefficients) → s."""
    primes = parameters.q + parameters.p
    return compile_program(parameters.degree, [1], lambda ternary: [ternary.integers(0, primes).ntt()])


@_cached
def encrypt(parameters: Parameters, level: int, words: int) -> LaunchPlan:
    """(s, digits of m + e, random words) → (b, a)."""
    primes = parameters.primes_at(level)

    def body(secret: Argument, digits: Argument, random: Argument) -> list[Poly]:
        uniform = _uniform(random, 0, primes)
        return [digits.integers(0, primes, words).ntt() - uniform * secret.load(0, primes), uniform]

    shapes = [len(parameters.q + parameters.p), words, UNIFORM_WORDS * len(primes)]
    return compile_program(parameters.degree, shapes, body)


@_cached
def decrypt(parameters: Parameters, level: int, limbs: int) -> LaunchPlan:
    """(s, ciphertext) → the digits of m + e in the mixed radix of the first `limbs` primes.

    Each digit stands for its residue nearest zero.
    """
    stride = len(parameters.primes_at(level))
    primes = parameters.q[:limbs]

    def body(secret: Argument, ciphertext: Argument) -> list[Poly]:
        rest = (ciphertext.load(0, primes) + ciphertext.load(stride, primes) * secret.load(0, primes)).intt()
        digits = [rest.select(primes[:1])]
        for i in range(1, limbs):
            difference = rest.select(primes[i:]) - digits[-1].convert(primes[i:])
            rest = difference.scale(lambda prime, radix=primes[i - 1]: pow(radix, -1, prime))  # type: ignore[misc]
            digits.append(rest.select(primes[i : i + 1]))
        return digits

    return compile_program(parameters.degree, [len(parameters.q + parameters.p), 2 * stride], body)


@_cached
def generate_key(parameters: Parameters, level: int, squares: bool) -> LaunchPlan:
    """(s, t, errors, random words) → a key that switches from t, or from t², to s.

    Its rows are [digit, part, limb]. The Q limbs are divided by P, as `--convert-fhe-to-rns` expects.
    """
    chain, digits = parameters.q + parameters.p, parameters.digits_at(level)
    primes = parameters.primes_at(level) + parameters.p
    special = parameters.special_modulus

    def body(secret: Argument, source: Argument, errors: Argument, random: Argument) -> list[Poly]:
        s, t = secret.load(0, chain).select(primes), source.load(0, chain)
        parts = []
        for index, digit in enumerate(digits):
            uniform = _uniform(random, index * len(primes), primes)
            error = errors.integers(index, primes).scale(lambda q: pow(special, -1, q) if special % q else 1)
            own = t.select(digit)
            parts += [error.ntt() + (own * own if squares else own).select(primes) - uniform * s, uniform]
        return parts

    shapes = [len(chain), len(chain), len(digits), UNIFORM_WORDS * len(digits) * len(primes)]
    return compile_program(parameters.degree, shapes, body)
