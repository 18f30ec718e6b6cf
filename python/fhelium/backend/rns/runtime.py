"""The owner of a ring's parameter rows."""

from typing import Protocol, TypeVar

import torch

from fhelium.backend.rns import tables
from fhelium.backend.rns.ring import Ring, RingLike
from fhelium.errors import FheliumError


class _Convertible(Protocol):
    def convert_twiddles_to_montgomery_(self, rns_params: torch.Tensor) -> None: ...


Tables = TypeVar("Tables", bound=_Convertible)


def to_device(device: object) -> torch.device:
    try:
        return torch.empty(0, device=device).device  # type: ignore[call-overload]
    except (RuntimeError, TypeError, AssertionError, ImportError):
        raise FheliumError(f"{device!r} is not a device that torch has here") from None


class RnsRuntime:
    """`rns_params` is [5, limb], with one column for each prime in canonical QP order.

    With R = 2^52, its rows are p, R mod p, R² mod p, 1/R mod p and −1/p mod R.
    """

    def __init__(self, ckks_config: RingLike, device: str | torch.device = "cpu") -> None:
        self.ring, self.device = Ring.of(ckks_config), to_device(device)
        self.rns_params = torch.from_numpy(tables.parameters(self.ring.qp_primes)).to(self.device)

    def materialize_parameter_rows(self, rows: torch.Tensor) -> torch.Tensor:
        """Places a table with one row for each prime on the device, in the ring's dtype."""
        if len(rows) != len(self.ring.qp_primes):
            raise FheliumError(f"a table has {len(rows)} rows, for {len(self.ring.qp_primes)} primes")
        return rows.to(self.device, self.ring.torch_dtype).contiguous()

    def convert_tables_(self, ntt_tables: Tables) -> Tables:
        """Brings the result of `prepare_ntt_tables` into the form that kernels read, in place."""
        ntt_tables.convert_twiddles_to_montgomery_(self.rns_params)
        return ntt_tables
