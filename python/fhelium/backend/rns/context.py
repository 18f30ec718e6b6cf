"""The provider of every table that needs no NTT."""

import torch

from fhelium.backend.rns import tables
from fhelium.backend.rns.ring import Ring, RingLike
from fhelium.backend.rns.runtime import RnsRuntime, to_device
from fhelium.mlir import ir
from fhelium.mlir.dialects import rns


class RnsContext:
    """Provides RNS parameters, ModUp and ModDown tables, and permutations.

    With a `config` it serves that ring alone. Equal descriptions get the same Tensor.
    """

    def __init__(self, config: RingLike | None = None, *, device: str | torch.device = "cpu") -> None:
        self.ring = None if config is None else Ring.of(config)
        self.device = to_device(device)
        self._runtimes: dict[Ring, RnsRuntime] = {}
        self._tables: dict[str, torch.Tensor] = {}

    def runtime_for(self, ring: Ring) -> RnsRuntime | None:
        if self.ring and not self.ring.admits(ring):
            return None
        if ring not in self._runtimes:
            self._runtimes[ring] = RnsRuntime(ring, self.device)
        return self._runtimes[ring]

    def provide(self, description: ir.Attribute) -> torch.Tensor | None:
        """The Tensor that `description` asks for, or None if this provider has no such thing."""
        if isinstance(description, rns.ParametersAttr):
            runtime = self.runtime_for(Ring(description.log_n, description.primes))
            return runtime.rns_params if runtime else None
        if (key := str(description)) in self._tables:
            return self._tables[key]
        ring = self.ring
        if isinstance(description, rns.PermutationAttr) and (not ring or ring.log_n == description.log_n):
            table = torch.from_numpy(tables.permutation(1 << description.log_n, description.galois))
        elif isinstance(description, rns.ConversionAttr) and (
            not ring or not set(ring.qp_primes).isdisjoint(description.sources + description.targets)
        ):
            table = torch.from_numpy(tables.conversion(**description.parameters))
        else:
            return None
        return self._tables.setdefault(key, table.to(self.device))
