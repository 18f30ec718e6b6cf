"""The secret key, and the evaluation keys that it makes."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

import torch

from fhelium.backend.memory import RowPool, allocate
from fhelium.backend.rns.tables import permutation
from fhelium.ckks import programs, sampling
from fhelium.ckks.parameters import Parameters
from fhelium.ckks.signature import KeyRole
from fhelium.errors import FheliumError


@dataclass(frozen=True, eq=False)
class EvaluationKey:
    """`rows` is [digit, part, limb] by word. `seed` determines every second part."""

    parameters: Parameters = field(repr=False)
    key_id: str
    step: int | None
    level: int
    rows: torch.Tensor = field(repr=False)
    seed: bytes = field(repr=False)


class EvaluationKeySet(Mapping[str, EvaluationKey]):
    """One client's public keys, by the symbols that a program knows them by."""

    def __init__(self, parameters: Parameters, key_id: str, keys: Mapping[str, EvaluationKey]) -> None:
        self.parameters, self.key_id, self._keys = parameters, key_id, dict(keys)

    def __getitem__(self, symbol: str) -> EvaluationKey:
        return self._keys[symbol]

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __repr__(self) -> str:
        return f"EvaluationKeySet({len(self)} keys of client {self.key_id})"


class SecretKey:
    """A uniform ternary polynomial. `key_id` is a random name, which says nothing about it."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self.key_id = secrets.token_hex(8)
        (self.rows,) = programs.transform_secret(parameters).run([sampling.draw_ternary(parameters.degree)])

    def __reduce__(self) -> NoReturn:
        raise FheliumError("a secret key is never pickled or copied; send client.evaluation_keys() instead")

    def generate(self, roles: Sequence[KeyRole]) -> EvaluationKeySet:
        parameters, degree = self.parameters, self.parameters.degree

        def count_limbs(level: int) -> int:
            return len(parameters.digits_at(level)) * len(parameters.primes_at(level) + parameters.p)

        # One block for all keys is large enough for huge pages.
        free = allocate(sum(2 * count_limbs(role.level) for role in roles), degree)
        words = {
            role.level: RowPool(programs.UNIFORM_WORDS * count_limbs(role.level), degree) for role in roles
        }
        keys = {}
        for role in roles:
            source = self.rows
            if role.step is not None:
                source = source.take(permutation(degree, pow(5, role.step, 2 * degree))[0], axis=1)
            seed = sampling.draw_seed()
            errors = sampling.draw_errors(len(parameters.digits_at(role.level)), degree)
            size = 2 * count_limbs(role.level)
            rows, free = free[:size], free[size:]
            programs.generate_key(parameters, role.level, role.step is None).run(
                [self.rows, source, errors, sampling.expand(seed, words[role.level].take())], out=[rows]
            )
            keys[role.symbol] = EvaluationKey(
                parameters, self.key_id, role.step, role.level, torch.from_numpy(rows), seed
            )
        return EvaluationKeySet(parameters, self.key_id, keys)
