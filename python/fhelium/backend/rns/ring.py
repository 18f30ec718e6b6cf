"""A ring and its primes, which is all that tables depend on."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import torch

from fhelium.errors import FheliumError


@runtime_checkable
class RingLike(Protocol):
    """A `CkksConfig`, or the `parameters` of a signature."""

    @property
    def log_n(self) -> int: ...

    @property
    def qp_primes(self) -> tuple[int, ...]:
        """In canonical order: every Q prime, base first, then P."""

    @property
    def torch_dtype(self) -> torch.dtype: ...


@dataclass(frozen=True)
class Ring:
    log_n: int
    qp_primes: tuple[int, ...]
    torch_dtype: torch.dtype = torch.int64

    @staticmethod
    def of(config: object) -> "Ring":
        if not isinstance(config, RingLike):
            raise FheliumError(
                f"expected a CkksConfig or signature.parameters, not a {type(config).__name__}"
            )
        return Ring(config.log_n, config.qp_primes, config.torch_dtype)

    @property
    def degree(self) -> int:
        return 1 << self.log_n

    def admits(self, other: "Ring") -> bool:
        """Whether `other` is this ring, perhaps with special primes that this one leaves open."""
        return other.log_n == self.log_n and other.qp_primes[: len(self.qp_primes)] == self.qp_primes
