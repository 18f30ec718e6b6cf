"""The tables of each NTT family. Row i of a table of residues belongs to prime i in canonical QP order."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np
import torch

from fhelium.backend.memory import Rows
from fhelium.backend.ntt import twiddles
from fhelium.backend.ntt.policy import NttBackendPolicy
from fhelium.backend.rns.residues import RADIX, centered_bits, divide, to_montgomery_
from fhelium.backend.rns.ring import Ring, RingLike
from fhelium.backend.rns.runtime import RnsRuntime, to_device
from fhelium.errors import FheliumError

__all__ = [
    "CompactPowerOfTwoRadixTables",
    "CompactRadix2Tables",
    "IndexedRadix2Tables",
    "MaterializeParameterRows",
    "NttBackendPolicy",
    "NttTables",
    "PreparedRadix2Tables",
    "RnsRuntime",
    "prepare_ntt_tables",
]


@dataclass(frozen=True, eq=False)
class _Tables:
    def convert_twiddles_to_montgomery_(self, rns_params: torch.Tensor) -> None:
        """Multiplies every residue by R = 2^52, in place. Call it once, with `RnsRuntime.rns_params`."""
        tables = [getattr(self, each.name) for each in fields(self) if not each.name.endswith("_indices")]
        if not isinstance(rns_params, torch.Tensor) or rns_params.shape != (5, len(tables[0])):
            raise FheliumError(f"rns_params must be those of an RnsRuntime for these {len(tables[0])} primes")
        for table in tables:
            self._convert(table, rns_params)

    _convert = staticmethod(to_montgomery_)


@dataclass(frozen=True, eq=False)
class IndexedRadix2Tables(_Tables):
    """Indices are int32 [stage, butterfly], and twiddles [limb, stage, butterfly], stages as they run."""

    forward_even_indices: torch.Tensor
    forward_odd_indices: torch.Tensor
    forward_twiddles: torch.Tensor
    inverse_even_indices: torch.Tensor
    inverse_odd_indices: torch.Tensor
    inverse_twiddles: torch.Tensor


@dataclass(frozen=True, eq=False)
class CompactRadix2Tables(_Tables):
    """[limb, N]. Word i is ψ^bitreverse(i), or its inverse. Every group width reads these."""

    forward_twiddles: torch.Tensor
    inverse_twiddles: torch.Tensor


@dataclass(frozen=True, eq=False)
class CompactPowerOfTwoRadixTables(_Tables):
    """Outer twists are [limb, N − 1], by digit, node and power. Powers of the root are [limb, radix]."""

    forward_outer_twiddles: torch.Tensor
    inverse_outer_twiddles: torch.Tensor
    forward_radix_root_powers: torch.Tensor
    inverse_radix_root_powers: torch.Tensor


@dataclass(frozen=True, eq=False)
class PreparedRadix2Tables(_Tables):
    """[limb, 2, N]: the compact rows, twice.

    Conversion does what a kernel would otherwise do to each Montgomery residue w that it loads. The
    first plane becomes the double nearest zero that is congruent to w, and the second floor(w · R / p).
    A target reads only the plane of its own arithmetic.
    """

    forward_twiddles: torch.Tensor
    inverse_twiddles: torch.Tensor

    @staticmethod
    def _convert(table: torch.Tensor, rns_params: torch.Tensor) -> None:
        for planes, prime in zip(table, rns_params[0].tolist(), strict=True):
            words = planes[1].cpu().numpy()
            planes[0] = torch.from_numpy(centered_bits(words, prime))
            planes[1] = torch.from_numpy(divide(words, RADIX, prime)[0])


NttTables = IndexedRadix2Tables | CompactRadix2Tables | CompactPowerOfTwoRadixTables | PreparedRadix2Tables
MaterializeParameterRows = Callable[[torch.Tensor], torch.Tensor]


def prepare_ntt_tables(
    policy: NttBackendPolicy,
    ckks_config: RingLike,
    *,
    materialize_parameter_rows: MaterializeParameterRows,
    device: torch.device,
) -> NttTables:
    """New tables in standard form, for `RnsRuntime` to convert.

    Each table of residues is built on the host, and then passes through `materialize_parameter_rows`.
    """
    ring, device = Ring.of(ckks_config), to_device(device)
    if not isinstance(policy, NttBackendPolicy):
        raise FheliumError(f"the policy must be an NttBackendPolicy, not a {type(policy).__name__}")
    if not callable(materialize_parameter_rows):
        raise FheliumError("materialize_parameter_rows must be a function, such as that of an RnsRuntime")
    if policy.family == "radix" and not (policy.radix and policy.fits(ring.log_n)):
        fitting = [each.radix for each in NttBackendPolicy.all() if each.radix and each.fits(ring.log_n)]
        raise FheliumError(
            f"a strict radix needs log N to be a multiple of its own log2; at log N = {ring.log_n} "
            f"that allows {fitting or 'none'}, not {policy.radix}"
        )

    def tabulate(inverse: bool, row: Callable[[int, int], Rows]) -> torch.Tensor:
        roots = [
            pow(twiddles.primitive_root(p, ring.degree), -1 if inverse else 1, p) for p in ring.qp_primes
        ]
        rows = torch.from_numpy(np.stack(list(map(row, roots, ring.qp_primes))))
        return materialize_parameter_rows(rows).to(device, ring.torch_dtype)

    def both(row: Callable[[int, int], Rows]) -> list[torch.Tensor]:
        return [tabulate(False, row), tabulate(True, row)]

    def compact(root: int, prime: int) -> Rows:
        return twiddles.bit_reversed_powers(root, prime, ring.degree)

    def indexed(inverse: bool) -> list[torch.Tensor]:
        *indices, nodes = twiddles.butterflies(ring.log_n, inverse)
        expanded = tabulate(inverse, lambda root, prime: compact(root, prime)[nodes])
        return [*(torch.from_numpy(each).to(device) for each in indices), expanded]

    if radix := policy.radix:
        return CompactPowerOfTwoRadixTables(
            *both(lambda root, prime: twiddles.outer_twists(root, prime, ring.degree, radix)),
            *both(lambda root, prime: twiddles.root_powers(root, prime, ring.degree, radix)),
        )
    if policy.family == "indexed":
        return IndexedRadix2Tables(*indexed(False), *indexed(True))
    if policy.family == "compact":
        return CompactRadix2Tables(*both(compact))
    return PreparedRadix2Tables(
        *both(lambda root, prime: np.broadcast_to(compact(root, prime), (2, ring.degree)))
    )
