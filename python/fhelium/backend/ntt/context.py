"""The provider of NTT tables."""

import torch

from fhelium.backend.ntt.policy import NttBackendPolicy
from fhelium.backend.ntt.tables import NttTables, prepare_ntt_tables
from fhelium.backend.rns.context import RnsContext
from fhelium.backend.rns.ring import Ring, RingLike
from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.mlir.dialects import rns


class NttContext:
    """Provides NTT tables, converted and ready for kernels.

    With a `config` it serves that ring alone, and with a `policy` only the layout of that policy. Equal
    descriptions get the same Tensor.
    """

    def __init__(
        self,
        config: RingLike | None = None,
        policy: NttBackendPolicy | None = None,
        *,
        device: str | torch.device = "cpu",
    ) -> None:
        if not isinstance(policy, NttBackendPolicy | None):
            raise FheliumError(f"the policy must be an NttBackendPolicy, not a {type(policy).__name__}")
        self.policy = policy
        self._rns = RnsContext(config, device=device)
        self._tables: dict[tuple[NttBackendPolicy, Ring], NttTables] = {}

    def provide(self, description: ir.Attribute) -> torch.Tensor | None:
        """The Tensor that `description` asks for, or None if this provider has no such thing."""
        if not isinstance(description, rns.NttTableAttr):
            return None
        own, layout = self.policy, NttBackendPolicy(description.family, description.radix)
        if own and (own.family != layout.family or own.radix not in (None, layout.radix)):
            return None
        runtime = self._rns.runtime_for(Ring(description.log_n, description.primes))
        if runtime is None:
            return None
        key = layout, runtime.ring
        if key not in self._tables:
            tables = prepare_ntt_tables(
                *key, materialize_parameter_rows=runtime.materialize_parameter_rows, device=runtime.device
            )
            self._tables.setdefault(key, runtime.convert_tables_(tables))
        return vars(self._tables[key]).get(description.field)
