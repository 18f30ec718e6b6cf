"""The client's polynomial arithmetic, as `rns` programs.

With s the secret, a ciphertext (b, a) of m satisfies b + a·s = m + e. The secret arrives as evaluations
over Q and then P. Each uniform limb comes from two random words, so its bias is below 2^-49.
"""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any

from fhelium.backend.cpu import BoundCpuProgram, selected_isa
from fhelium.backend.rns.builder import Argument, Poly, compile_program, sample
from fhelium.ckks.parameters import Parameters

_UNIFORM_WORDS = 2


def _cached(write: Callable[..., BoundCpuProgram]) -> Callable[..., BoundCpuProgram]:
    lookup = lru_cache(16)(lambda isa, *arguments: write(*arguments))

    @wraps(write)
    def get(*arguments: Any) -> BoundCpuProgram:
        # The memory that a run draws into goes with the caller's copy, and does not stay in the cache.
        shared = lookup(selected_isa(), *arguments)
        return shared.program.bind(shared.tensors, {})

    return get


def _uniform(random: Argument, first: int, primes: tuple[int, ...]) -> Poly:
    limbs = [
        random.integers((first + i) * _UNIFORM_WORDS, [prime], _UNIFORM_WORDS, "eval")
        for i, prime in enumerate(primes)
    ]
    return limbs[0].select(primes, *limbs[1:])


@_cached
def generate_secret(parameters: Parameters) -> BoundCpuProgram:
    """() → s."""
    degree, primes = parameters.degree, parameters.qp_primes
    return compile_program(degree, [], lambda: [sample("ternary", 1, degree).integers(0, primes).ntt()])


@_cached
def encrypt(parameters: Parameters, level: int, words: int) -> BoundCpuProgram:
    """(s, digits of m) → (b, a)."""
    degree, chain, primes = parameters.degree, parameters.qp_primes, parameters.primes_at(level)

    def body(secret: Argument, digits: Argument) -> list[Poly]:
        error, random = sample("error", 1, degree), sample("uniform", _UNIFORM_WORDS * len(primes), degree)
        noisy, uniform = (
            digits.integers(0, primes, words) + error.integers(0, primes),
            _uniform(random, 0, primes),
        )
        return [noisy.ntt() - uniform * secret.load(0, primes), uniform]

    return compile_program(degree, [len(chain), words], body, primes=chain)


@_cached
def decrypt(parameters: Parameters, level: int, limbs: int) -> BoundCpuProgram:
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

    chain = parameters.qp_primes
    return compile_program(parameters.degree, [len(chain), 2 * stride], body, primes=chain)


@_cached
def generate_key(parameters: Parameters, level: int, squares: bool) -> BoundCpuProgram:
    """(s, t) → a key that switches from t, or from t², to s.

    Its rows are [digit, part, limb]. The Q limbs are divided by P, as `--convert-fhe-to-rns` expects.
    """
    degree, chain, digits = parameters.degree, parameters.qp_primes, parameters.digits_at(level)
    primes = parameters.primes_at(level) + parameters.p
    special = parameters.special_modulus

    def body(secret: Argument, source: Argument) -> list[Poly]:
        errors = sample("error", len(digits), degree)
        random = sample("uniform", _UNIFORM_WORDS * len(digits) * len(primes), degree)
        s, t = secret.load(0, chain).select(primes), source.load(0, chain)
        parts = []
        for index, digit in enumerate(digits):
            uniform = _uniform(random, index * len(primes), primes)
            error = errors.integers(index, primes).scale(lambda q: pow(special, -1, q) if special % q else 1)
            own = t.select(digit)
            parts += [error.ntt() + (own * own if squares else own).select(primes) - uniform * s, uniform]
        return parts

    return compile_program(degree, [len(chain), len(chain)], body, primes=chain)
