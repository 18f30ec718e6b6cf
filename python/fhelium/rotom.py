"""Packing tensors into ciphertext slots, as a `#rotom.layout` describes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.picture import Picture
from fhelium.tensors import to_real_tensor
from fhelium.text_guard import check_text

__all__ = [
    "ConversionCost",
    "Packing",
    "estimate_conversion_cost",
    "pack",
    "packed_type",
    "parse_layout",
    "show",
    "unpack",
]


def _looks_like_layout(text: str) -> bool:
    return "rotom" in text and text.lstrip().startswith("#") and "\0" not in text and text.isascii()


def parse_layout(layout: object, context: ir.Context | None = None) -> ir.Attribute:
    """`layout`, an attribute or its text, as an attribute of `context` or of any."""
    if isinstance(layout, ir.Attribute) and context not in (None, layout.context):
        layout = str(layout)
    # MLIR's parser aborts on blank text, and stops reading at a NUL.
    if isinstance(layout, str) and _looks_like_layout(layout):
        check_text("the layout", layout)
        with native.diagnosed():
            layout = ir.Attribute.parse(layout, context or native.create_context())
    if not isinstance(layout, ir.Attribute):
        raise FheliumError(f"{layout!r} is not a #rotom.layout<...>")
    if "period" not in native.fields(layout):
        raise FheliumError(f"{layout} is not a #rotom.layout<...>")
    return layout


def packed_type(layout: ir.Attribute, shape: Sequence[int]) -> ir.Type:
    if not isinstance(shape, Sequence) or not all(isinstance(size, int) and size < 2**63 for size in shape):
        raise FheliumError(f"a shape is a sequence of integers, not {shape!r}")
    with native.diagnosed(), ir.Location.unknown(layout.context):
        return ir.RankedTensorType.get(list(shape), ir.F64Type.get(), layout)


class Packing:
    """Where a layout puts the elements of a tensor of one shape.

    `table[c, s]` is the row-major index of the element in slot s of ciphertext c, or -1 for a
    zero. It covers one period: the contents repeat until they fill `n` slots.
    """

    def __init__(self, layout: ir.Attribute | str, shape: Sequence[int]) -> None:
        attribute = parse_layout(layout)
        fields, packed = native.fields(attribute), packed_type(attribute, shape)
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
    packing, packed = Packing(layout, shape), to_real_tensor("the packed tensor", packed)
    count = len(packing.table)
    if packed.shape != (count, packing.n):
        raise FheliumError(
            f"this layout fills {count} ciphertext(s) of {packing.n} slots, "
            f"but the packed tensor has shape {list(packed.shape)}"
        )
    return packing.unpack(packed)


def show(layout: ir.Attribute | str, shape: Sequence[int] | None = None) -> Picture:
    """The slot table, for a terminal or a notebook. `shape` defaults to the largest that fits."""
    attribute = parse_layout(layout)
    packing = Packing(attribute, native.fields(attribute)["extents"] if shape is None else shape)
    return Picture(str(attribute), packing.shape, packing.table, packing.n)


@dataclass(frozen=True)
class ConversionCost:
    """A step is one shift from one ciphertext to another, and a fill one doubling of copies."""

    steps: int
    fills: int
    masks: int
    rotations: int
    levels: int


def estimate_conversion_cost(
    source: ir.Attribute | str, target: ir.Attribute | str, shape: Sequence[int]
) -> ConversionCost | None:
    """What `rotom.convert_layout` emits between two layouts, or None if that is unlowerable."""
    first = parse_layout(source)
    types = (packed_type(layout, shape) for layout in (first, parse_layout(target, first.context)))
    counts = native.library.conversion_cost(*types)
    return None if counts is None else ConversionCost(**{each.name: each.attr.value for each in counts})
