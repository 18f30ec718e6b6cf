"""What a user may fix of the CKKS parameters, and what the compiler chose."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import ClassVar

import torch

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.mlir import ir


@dataclass(frozen=True)
class CkksConfig:
    """Fixes the ring and the chain. Inputs then arrive at the top, and results keep what is left.

    `q_bits` gives the size of each level, base first; one above 50 bits takes several primes.
    Special primes are chosen unless `p_bits` is given. `insecure` ignores the security table, and
    is for tests on small rings.
    """

    log_n: int
    q_bits: Sequence[int]
    p_bits: Sequence[int] | None = None
    insecure: bool = False
    torch_dtype: ClassVar[torch.dtype] = torch.int64
    """Of residues, in keys and in tables."""

    def __post_init__(self) -> None:
        if not isinstance(self.log_n, int) or not 6 <= self.log_n <= 17:
            raise FheliumError(f"log_n must be an integer from 6 to 17, not {self.log_n!r}")
        if not isinstance(self.insecure, bool):
            raise FheliumError(f"insecure must be True or False, not {self.insecure!r}")
        for name in ("q_bits",) if self.p_bits is None else ("q_bits", "p_bits"):
            given = getattr(self, name)
            try:
                sizes = tuple(map(operator.index, given))
            except TypeError:
                sizes = ()
            if not sizes or not all(self.log_n + 1 < size <= 1000 for size in sizes):
                raise FheliumError(f"{name} must list integers from {self.log_n + 2} to 1000, not {given!r}")
            object.__setattr__(self, name, sizes)

    @cached_property
    def qp_primes(self) -> tuple[int, ...]:
        """Every Q prime, base first, then P. Without `p_bits`, P is empty: each program has its own."""
        bits = ir.DenseI64ArrayAttr.get([*self.q_bits, *(self.p_bits or ())], native.create_context())
        if primes := tuple(native.library.fixed_primes(self.log_n, bits)):
            return primes
        raise FheliumError(f"log_n = {self.log_n} has too few primes of those sizes; use more bits for each")


@dataclass(frozen=True)
class Parameters:
    """The contents of `#fhe.parameters`. `levels` and `digits` cut `q` into groups, by their sizes."""

    log_n: int
    q: tuple[int, ...]
    p: tuple[int, ...]
    levels: tuple[int, ...]
    digits: tuple[int, ...]
    insecure: bool
    torch_dtype: ClassVar[torch.dtype] = torch.int64

    @staticmethod
    def of(module: ir.Operation) -> "Parameters | None":
        if "fhe.parameters" not in module.attributes:
            return None
        chosen = module.attributes["fhe.parameters"]
        return Parameters(chosen.log_n, chosen.q, chosen.p, chosen.levels, chosen.digits, chosen.insecure)

    @property
    def qp_primes(self) -> tuple[int, ...]:
        return self.q + self.p

    @property
    def degree(self) -> int:
        return 1 << self.log_n

    def primes_at(self, level: int) -> tuple[int, ...]:
        return self.q[: sum(self.levels[: level + 1])]

    def digits_at(self, level: int) -> list[tuple[int, ...]]:
        """The digits of a key switch. The last may be cut short."""
        primes = self.primes_at(level)
        return [primes[a:b] for a, b in pairwise(accumulate(self.digits, initial=0)) if a < len(primes)]

    def packed_bytes(self, primes: Sequence[int]) -> int:
        """The size of one polynomial, with each residue in as many bits as its prime has."""
        return self.degree * sum(map(int.bit_length, primes)) // 8

    @property
    def special_modulus(self) -> int:
        return math.prod(self.p)
