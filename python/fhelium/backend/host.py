"""The ops of a launch plan that return to Python."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from fhelium import native
from fhelium.backend.implementations import Implementation, Invocation
from fhelium.errors import FheliumError
from fhelium.mlir import ir

Buffers = Sequence[NDArray[Any]] | Mapping[int, NDArray[Any]]
"""By number. A host op `reads` some, and writes its `result`."""


def _get_symbol(value: ir.Value) -> str | None:
    is_named = isinstance(value, ir.OpResult) and "symbol" in value.owner.attributes
    return value.owner.attributes["symbol"].value if is_named else None


class Sample:
    """An `rns.sample`. `numbers` gives the place of each value among the plan's buffers."""

    def __init__(self, op: ir.Operation, numbers: Mapping[ir.Value, int]) -> None:
        self._symbol, self.result = _get_symbol(op.operands[0]), numbers[op.result]
        self.reads: list[int] = []
        self._distribution = op.attributes["distribution"].value

    def run(self, buffers: Buffers, tensors: Mapping[str, torch.Tensor], handles: Mapping[Any, Any]) -> None:
        sampler = handles[self._symbol]
        if not hasattr(sampler, "draw"):
            raise FheliumError(f"the handle @{self._symbol} must be a fhelium.Sampler")
        sampler.draw(self._distribution, buffers[self.result])


class Invoke:
    """A `material.invoke`."""

    def __init__(
        self, op: ir.Operation, numbers: Mapping[ir.Value, int], registry: Mapping[str, Implementation]
    ) -> None:
        view = op.opview
        name, self._op_name = view.implementation.value, view.op_name.value
        where = native.describe(op.location)
        self._title = f"{where + ': ' if where else ''}the implementation {name!r} of '{self._op_name}'"
        if name not in registry:
            raise FheliumError(f"{self._title} is not registered; add it to compilation.registry")
        self._implementation = registry[name]
        self._attributes = {each.name: each.attr for each in view.settings}
        self._signature, self._primes = view.signature.value, tuple(view.primes)
        # A material goes by its symbol, and any other value by its number.
        self._inputs = [_get_symbol(value) or numbers[value] for value in view.inputs]
        self._tensors: dict[str, str | int] = {}
        self._handles: dict[str, str | None] = {}
        for operand, value in zip(view.names or (), view.materials, strict=True):
            if value in numbers:
                self._tensors[operand.value] = _get_symbol(value) or numbers[value]
            else:
                self._handles[operand.value] = _get_symbol(value)
        self.result = numbers[op.result]
        self.reads = [place for place in (*self._inputs, *self._tensors.values()) if isinstance(place, int)]
        self._moduli = np.resize(np.array(self._primes, np.uint64), op.result.type.shape[0])

    def run(self, buffers: Buffers, tensors: Mapping[str, torch.Tensor], handles: Mapping[Any, Any]) -> None:
        def get(place: str | int) -> torch.Tensor:
            return tensors[place] if isinstance(place, str) else torch.from_numpy(buffers[place])

        out = buffers[self.result]
        result = self._implementation.execute(
            Invocation(
                self._op_name,
                self._attributes,
                self._signature,
                [get(place) for place in self._inputs],
                {name: get(place) for name, place in self._tensors.items()},
                {name: handles[symbol] for name, symbol in self._handles.items()},
                self._primes,
                out.shape,
            )
        )
        if not isinstance(result, torch.Tensor) or (result.dtype, result.shape) != (torch.int64, out.shape):
            raise FheliumError(f"{self._title} must give an int64 Tensor of shape {list(out.shape)}")
        out[:] = result.numpy(force=True)
        if (out.view(np.uint64).max(axis=1) >= self._moduli).any():
            raise FheliumError(f"{self._title} gave residues outside [0, p)")
