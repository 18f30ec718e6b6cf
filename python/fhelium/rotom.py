"""Packing tensors into ciphertext slots, as a `#rotom.layout` describes."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.tensors import to_real_tensor

__all__ = ["Packing", "pack", "unpack"]


class Packing:
    """Where a layout puts the elements of a tensor of one shape.

    `table[c, s]` is the row-major index of the element in slot s of ciphertext c, or -1 for a
    zero. It covers one period: the contents repeat until they fill `n` slots.
    """

    def __init__(self, layout: ir.Attribute | str, shape: Sequence[int]) -> None:
        if not isinstance(layout, ir.Attribute) and not (isinstance(layout, str) and "rotom" in layout):
            raise FheliumError(f"{layout!r} is not a #rotom.layout")
        context = native.create_context() if isinstance(layout, str) else layout.context
        with native.diagnosed(), ir.Location.unknown(context):
            attribute = ir.Attribute.parse(layout) if isinstance(layout, str) else layout
            fields = native.fields(attribute)
            if "period" not in fields:
                raise FheliumError(f"{attribute} is not a #rotom.layout")
            packed = ir.RankedTensorType.get(list(shape), ir.F64Type.get(), attribute)
        self.n: int = fields["n"]
        self.shape = tuple(shape)
        self.table: NDArray[np.intp] = (
            native.library.slot_table(packed).astype(np.intp).reshape(fields["ciphertexts"], fields["period"])
        )

    @cached_property
    def homes(self) -> NDArray[np.intp]:
        """For each element, its first position in the flattened table."""
        return np.unique(self.table, return_index=True)[1][-math.prod(self.shape) :]

    def pack(self, tensor: torch.Tensor) -> torch.Tensor:
        """[ciphertexts, period]."""
        elements = torch.cat([tensor.reshape(-1), tensor.new_zeros(1)])
        return elements[torch.from_numpy(self.table)]

    def fill(self, tensor: torch.Tensor) -> torch.Tensor:
        """[ciphertexts, n]."""
        return self.pack(tensor).repeat(1, self.n // self.table.shape[1])

    def unpack(self, packed: torch.Tensor) -> torch.Tensor:
        """Undoes `pack` or `fill`."""
        return packed[:, : self.table.shape[1]].reshape(-1)[torch.from_numpy(self.homes)].reshape(self.shape)


def pack(tensor: torch.Tensor, layout: ir.Attribute | str) -> torch.Tensor:
    """The slots that hold `tensor` under `layout`, an attribute or its text: [ciphertexts, n]."""
    tensor = to_real_tensor("the tensor to pack", tensor)
    return Packing(layout, tensor.shape).fill(tensor)


def unpack(packed: torch.Tensor, layout: ir.Attribute | str, shape: Sequence[int]) -> torch.Tensor:
    """The tensor of `shape` that `pack` turned into `packed`."""
    if not isinstance(shape, Sequence) or not all(isinstance(size, int) for size in shape):
        raise FheliumError(f"a shape is a sequence of integers, not {shape!r}")
    packing, packed = Packing(layout, shape), to_real_tensor("the packed tensor", packed)
    count = len(packing.table)
    if packed.shape != (count, packing.n):
        raise FheliumError(
            f"this layout fills {count} ciphertext(s) of {packing.n} slots, "
            f"but the packed tensor has shape {list(packed.shape)}"
        )
    return packing.unpack(packed)
