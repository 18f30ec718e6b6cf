"""Tables that no user can reach or write to: for the client's programs, and to check bindings against."""

from functools import lru_cache

import torch

from fhelium.backend.ntt.context import NttContext
from fhelium.backend.rns.context import RnsContext
from fhelium.mlir import ir
from fhelium.mlir.dialects import rns


@lru_cache(8)
def _get_context(*layout: object) -> NttContext:
    return NttContext()


def get_private_table(description: ir.Attribute) -> torch.Tensor | None:
    if isinstance(description, rns.NttTableAttr):
        layout = description.family, description.radix, description.log_n, description.primes
        return _get_context(*layout).provide(description)
    return RnsContext().provide(description)
