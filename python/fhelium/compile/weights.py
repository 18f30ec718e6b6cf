"""Reads live Tensors, and notices when their contents change."""

from collections.abc import Mapping

import torch

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.tensors import to_doubles, to_real_tensor

Shapes = Mapping[str, tuple[int, ...]]


def find_weights(module: ir.Operation) -> Shapes:
    """The materials that a tensor program reads."""
    return {
        op.attributes["symbol"].value: tuple(op.result.type.shape)
        for op in native.operations(native.entry_of(module))
        if op.name == "material.ref"
    }


def _contents(tensor: torch.Tensor) -> tuple[torch.dtype, torch.Size, memoryview]:
    flat = tensor.detach().cpu().resolve_neg().contiguous().as_strided((tensor.numel(),), (1,))
    return tensor.dtype, tensor.shape, flat.view(torch.uint8).numpy().data


class Reading:
    """What the bound Tensors held at one moment. Whatever is derived from them is tied to one of these.

    Contents are compared, since a write through NumPy or `.data` bypasses torch's version counter.
    `tensors` are copies, and `values` the same in float64.
    """

    def __init__(self, shapes: Shapes, bindings: Mapping[str, object]) -> None:
        if missing := [f"@{symbol}" for symbol in shapes if symbol not in bindings]:
            raise FheliumError(f"no Tensor is bound to the material(s) {', '.join(missing)}")
        self.shapes = shapes
        self.tensors: dict[str, torch.Tensor] = {}
        self.values: dict[str, torch.Tensor] = {}
        self._contents: dict[str, object] = {}
        for symbol, shape in shapes.items():
            name = f"the weight @{symbol}"
            copy = self.tensors[symbol] = to_real_tensor(name, bindings[symbol]).detach().to("cpu", copy=True)
            self.values[symbol] = to_doubles(name, copy, shape)
            dtype, size, data = _contents(copy)
            self._contents[symbol] = dtype, size, bytearray(data)

    def find_changes(self, bindings: Mapping[str, object]) -> list[str]:
        return [
            symbol
            for symbol, contents in self._contents.items()
            if contents != _contents(to_real_tensor(f"the weight @{symbol}", bindings.get(symbol)))
        ]
