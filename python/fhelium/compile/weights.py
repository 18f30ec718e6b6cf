"""Reads live Tensors, and notices when their contents change."""

from collections.abc import Mapping

import torch

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.frontend.derivation import Derivation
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
    `tensors` are copies of the live Tensors. `values` are the materials of `shapes` in float64, each of
    them bound or a result of `derivation`.
    """

    def __init__(self, shapes: Shapes, derivation: Derivation, bindings: Mapping[str, object]) -> None:
        live = dict.fromkeys(s for s in (*shapes, *derivation.inputs) if s not in derivation.results)
        if missing := [f"@{symbol}" for symbol in live if symbol not in bindings]:
            raise FheliumError(f"no Tensor is bound to the material(s) {', '.join(missing)}")
        self._shapes, self._derivation = shapes, derivation
        self.tensors: dict[str, torch.Tensor] = {}
        self._contents: dict[str, object] = {}
        for symbol in live:
            copy = to_real_tensor(f"the weight @{symbol}", bindings[symbol]).detach().to("cpu", copy=True)
            dtype, size, data = _contents(copy)
            self.tensors[symbol], self._contents[symbol] = copy, (dtype, size, bytearray(data))
        derived = derivation.run(self.tensors)
        self.values = {
            symbol: to_doubles(derivation.describe(symbol), derived[symbol], shape)
            if symbol in derived
            else to_doubles(f"the weight @{symbol}", self.tensors[symbol], shape)
            for symbol, shape in shapes.items()
        }

    def read_again(self, bindings: Mapping[str, object]) -> "Reading":
        return Reading(self._shapes, self._derivation, bindings)

    def find_changes(self, bindings: Mapping[str, object]) -> list[str]:
        return [
            symbol
            for symbol, contents in self._contents.items()
            if contents != _contents(to_real_tensor(f"the weight @{symbol}", bindings.get(symbol)))
        ]
