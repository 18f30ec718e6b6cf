"""The secret key, and the evaluation keys that it makes."""

import hashlib
import secrets
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NoReturn

import numpy as np
import torch

from fhelium.backend.memory import Rows, allocate
from fhelium.backend.rns.builder import SAMPLER
from fhelium.backend.rns.runtime import to_device
from fhelium.backend.rns.tables import permutation
from fhelium.ckks import programs
from fhelium.ckks.parameters import Parameters
from fhelium.ckks.sampling import Sampler
from fhelium.ckks.signature import KeyRole
from fhelium.errors import FheliumError

_IDENTITY = struct.Struct("<8s16s8sqq")
_MARK = b"FHE key\0"
IDENTITY_WORDS = _IDENTITY.size // 8


@lru_cache(16)
def digest_parameters(parameters: Parameters) -> bytes:
    numbers = parameters.log_n, parameters.q, parameters.p, parameters.levels, parameters.digits
    return hashlib.sha256(repr(numbers).encode()).digest()[:16]


@dataclass(frozen=True)
class KeyIdentity:
    """What the last row of a key says of it. So it survives any copy of the Tensor."""

    parameters: bytes
    key_id: str
    step: int | None
    level: int

    def write(self, row: Rows) -> None:
        fields = _MARK, self.parameters, bytes.fromhex(self.key_id), self.step or 0, self.level
        _IDENTITY.pack_into(row.data, 0, *fields)

    @staticmethod
    def read(rows: torch.Tensor) -> "KeyIdentity | None":
        if (
            rows.dtype != torch.int64
            or rows.dim() != 2
            or rows.is_meta
            or rows[-1:, :IDENTITY_WORDS].numel() < IDENTITY_WORDS
        ):
            return None
        mark, parameters, key_id, step, level = _IDENTITY.unpack(
            rows[-1, :IDENTITY_WORDS].numpy(force=True).tobytes()
        )
        return KeyIdentity(parameters, key_id.hex(), step or None, level) if mark == _MARK else None


@dataclass(frozen=True, eq=False)
class EvaluationKey:
    """`rows` is [digit, part, limb] and then the identity, by word. `seed` determines every second part."""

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

    def to(self, device: str | torch.device) -> "EvaluationKeySet":
        """The same keys on another device, where a program then reads them without a copy."""
        # Torch counts no writes to a Tensor from inference mode.
        with torch.inference_mode(False):
            moved = {
                symbol: replace(key, rows=key.rows.to(to_device(device))) for symbol, key in self.items()
            }
        return EvaluationKeySet(self.parameters, self.key_id, moved)

    def __repr__(self) -> str:
        return f"EvaluationKeySet({len(self)} keys of client {self.key_id})"


class SecretKey:
    """A uniform ternary polynomial. `key_id` is a random name, which says nothing about it."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self.key_id = secrets.token_hex(8)
        (self.rows,) = programs.generate_secret(parameters).run([], handles={SAMPLER: Sampler()})

    def __reduce__(self) -> NoReturn:
        raise FheliumError("a secret key is never pickled or copied; send client.evaluation_keys() instead")

    def generate(self, roles: Sequence[KeyRole]) -> EvaluationKeySet:
        parameters, degree = self.parameters, self.parameters.degree

        def count_rows(level: int) -> int:
            return 2 * len(parameters.digits_at(level)) * len(parameters.primes_at(level) + parameters.p) + 1

        # One block for all keys is large enough for huge pages.
        free = allocate(sum(count_rows(role.level) for role in roles), degree)
        get_program = lru_cache(1)(programs.generate_key)
        keys = {}
        for role in sorted(roles, key=lambda role: (role.level, role.step is None)):
            source = self.rows
            if role.step is not None:
                source = source.take(permutation(degree, pow(5, role.step, 2 * degree))[0], axis=1)
            seeds: list[bytes] = []
            rows, free = np.split(free, [count_rows(role.level)])
            get_program(parameters, role.level, role.step is None).run(
                [self.rows, source], handles={SAMPLER: Sampler(seeds)}, out=[rows[:-1]]
            )
            KeyIdentity(digest_parameters(parameters), self.key_id, role.step, role.level).write(rows[-1])
            keys[role.symbol] = EvaluationKey(
                parameters, self.key_id, role.step, role.level, torch.from_numpy(rows), seeds[0]
            )
        return EvaluationKeySet(parameters, self.key_id, {role.symbol: keys[role.symbol] for role in roles})
