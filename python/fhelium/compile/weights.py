"""Reads live Tensors, and notices when their contents change."""

import hashlib
from collections.abc import Iterable, Mapping

import torch

from fhelium.compile._materials import Shapes
from fhelium.errors import FheliumError
from fhelium.frontend.derivation import Derivation
from fhelium.tensors import to_doubles, to_real_tensor

UNBOUND = (
    "no Tensor is bound to the material(s) {}; set them in material_bindings, or call "
    "prepare_material_bindings with exactly one provider for each table, of the table's NTT family"
)


def _contents(tensor: torch.Tensor) -> tuple[torch.dtype, torch.Size, memoryview]:
    flat = tensor.detach().cpu().resolve_neg().contiguous().as_strided((tensor.numel(),), (1,))
    return tensor.dtype, tensor.shape, flat.view(torch.uint8).numpy().data


def find_live(symbols: Iterable[str], derivation: Derivation) -> list[str]:
    """The symbols that need a binding: those that are not derived, and those that others derive from."""
    return [each for each in dict.fromkeys((*symbols, *derivation.inputs)) if each not in derivation.results]


def check_bound(symbols: Iterable[str], bindings: Mapping[str, object]) -> None:
    if missing := [f"@{symbol}" for symbol in symbols if symbol not in bindings]:
        raise FheliumError(UNBOUND.format(", ".join(missing)))


class Snapshot:
    """What some Tensors held at one moment.

    Contents are compared, since a write through NumPy or `.data` bypasses torch's version counter.
    """

    def __init__(self, symbols: Iterable[str], bindings: Mapping[str, object]) -> None:
        self._contents: dict[str, tuple[torch.dtype, torch.Size, bytearray]] = {}
        for symbol in symbols:
            dtype, shape, data = _contents(to_real_tensor(f"the weight @{symbol}", bindings[symbol]))
            self._contents[symbol] = dtype, shape, bytearray(data)

    def get_tensors(self) -> dict[str, torch.Tensor]:
        """Views of the copies."""
        return {
            symbol: torch.frombuffer(data, dtype=dtype).view(shape)
            if data
            else torch.empty(shape, dtype=dtype)
            for symbol, (dtype, shape, data) in self._contents.items()
        }

    def get_digests(self) -> dict[str, str]:
        return {
            symbol: f"{dtype} {list(shape)} {hashlib.sha256(data).hexdigest()}"
            for symbol, (dtype, shape, data) in self._contents.items()
        }

    def differs_from(self, bindings: Mapping[str, object]) -> bool:
        return any(
            contents != _contents(to_real_tensor(f"the weight @{symbol}", bindings[symbol]))  # type: ignore[comparison-overlap]
            for symbol, contents in self._contents.items()
        )


def read_weights(
    shapes: Shapes, derivation: Derivation, bindings: Mapping[str, object]
) -> dict[str, torch.Tensor]:
    """The materials of `shapes` in float64, each of them bound or a result of `derivation`."""
    live = find_live(shapes, derivation)
    check_bound(live, bindings)
    tensors = {
        symbol: to_real_tensor(f"the weight @{symbol}", bindings[symbol]).detach().cpu() for symbol in live
    }
    derived = derivation.run(tensors)
    return {
        symbol: to_doubles(derivation.describe(symbol), derived[symbol], shape)
        if symbol in derived
        else to_doubles(f"the weight @{symbol}", tensors[symbol], shape)
        for symbol, shape in shapes.items()
    }
