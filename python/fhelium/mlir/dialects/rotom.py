"""Ops and attributes of the `rotom` dialect."""

import operator
from collections.abc import Sequence
from typing import Self

from fhelium.mlir import ir

from ._classes import Attribute
from ._rotom_ops_gen import *  # noqa: F403

REPLICATION, GAP = -1, -2
"""The axes of the pieces `R` and `G`."""


class DimAttr(Attribute, name="rotom.dim"):
    axis: int
    extent: int
    stride: int

    @classmethod
    def get(cls, axis: int, extent: int, stride: int = 1, *, context: ir.Context | None = None) -> Self:
        return cls._parse(
            f"[{operator.index(axis)}:{operator.index(extent)}:{operator.index(stride)}]", context
        )


class FitAttr(Attribute, name="rotom.fit"):
    low: float
    high: float
    method: str
    degree: int
    depth: int
    error: float
    share: float
    slack: float
    guarded: bool


class LayoutAttr(Attribute, name="rotom.layout"):
    """`rolls` is flat: from, by, from, by, ..., each a piece's position or, for axis A, -(A + 1)."""

    n: int
    dims: tuple[DimAttr, ...]
    rolls: tuple[int, ...]
    extents: tuple[int, ...]
    ciphertexts: int
    period: int

    @classmethod
    def get(
        cls,
        n: int,
        slot_dims: Sequence[DimAttr],
        ciphertext_dims: Sequence[DimAttr] = (),
        rolls: Sequence[int] = (),
        *,
        context: ir.Context | None = None,
    ) -> Self:
        def spell(dims: Sequence[DimAttr]) -> str:
            return ", ".join(f"[{dim.axis}:{dim.extent}:{dim.stride}]" for dim in dims)

        ends = [f"axis {-end - 1}" if end < 0 else str(end) for end in map(operator.index, rolls)]
        pairs = ", ".join(f"({', '.join(ends[i : i + 2])})" for i in range(0, len(ends), 2))
        dims = f"{spell(ciphertext_dims)} | {spell(slot_dims)}" if ciphertext_dims else spell(slot_dims)
        return cls._parse(f"n = {operator.index(n)}, rolls = [{pairs}], dims = [{dims}]", context)
