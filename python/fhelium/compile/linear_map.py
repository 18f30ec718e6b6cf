"""`rotom.linear` on clear tensors."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch

from fhelium.mlir import ir

_POWER_ITERATIONS = 12
# Power iteration approaches the norm from below.
_SPECTRAL_MARGIN = 1.1
_BINARY: dict[type, Callable[[Any, Any], Any]] = {
    ir.AffineAddExpr: operator.add,
    ir.AffineMulExpr: operator.mul,
    ir.AffineModExpr: operator.mod,
    ir.AffineFloorDivExpr: operator.floordiv,
    ir.AffineCeilDivExpr: lambda a, b: -(-a // b),
}


def _evaluate_index(expression: ir.AffineExpr, domain: Sequence[int]) -> torch.Tensor:
    """Its values over `domain`, with size 1 on the axes that it does not depend on."""
    ones = [1] * len(domain)
    if isinstance(expression, ir.AffineConstantExpr):
        return torch.full(ones, expression.value)
    if isinstance(expression, ir.AffineDimExpr):
        ones[expression.position] = -1
        return torch.arange(domain[expression.position]).reshape(ones)
    return _BINARY[type(expression)](
        _evaluate_index(expression.lhs, domain), _evaluate_index(expression.rhs, domain)
    )


class _View:
    """A tensor as an indexing map shows it. `axes` are the loops that it varies with."""

    def __init__(self, indexing: ir.AffineMap, shape: Sequence[int], domain: Sequence[int]) -> None:
        offsets = torch.zeros([1] * len(domain), dtype=torch.int64)
        inside = torch.tensor(True)
        for expression, size in zip(indexing.results, shape, strict=True):
            index = _evaluate_index(expression, domain)
            offsets, inside = offsets * size + index, inside & (index >= 0) & (index < size)
        self.axes = [axis for axis, size in enumerate(offsets.shape) if size > 1]
        self._offsets = offsets.where(inside, math.prod(shape)).squeeze()

    def __call__(self, batch: torch.Tensor) -> torch.Tensor:
        padded = torch.nn.functional.pad(batch.reshape(len(batch), -1), (0, 1))
        return padded.index_select(1, self._offsets.reshape(-1)).reshape(len(batch), *self._offsets.shape)


class LinearMap:
    """The map of one op. Tensors have a leading batch axis, which is of size 1 for a weight."""

    def __init__(self, op: ir.Operation) -> None:
        attributes = op.attributes
        self._source_shape, self._shape = op.operands[0].type.shape, op.result.type.shape
        self._domain = [*self._shape, *(attributes["reduction"] if "reduction" in attributes else ())]
        self._views = [
            _View(attributes[name].value, operand.type.shape, self._domain)
            for name, operand in zip(("source_map", "weight_map"), op.operands, strict=False)
        ]

    def _contract(self, *viewed: torch.Tensor) -> torch.Tensor:
        used = sorted({axis for view in self._views for axis in view.axes})
        label = {axis: i for i, axis in enumerate(used)}
        rank = len(self._shape)
        arguments: list[Any] = []
        for tensor, view in zip(viewed, self._views, strict=True):
            arguments += [tensor, [..., *(label[axis] for axis in view.axes)]]
        result = torch.einsum(*arguments, [..., *(label[axis] for axis in used if axis < rank)])
        repeats = math.prod(
            size for axis, size in enumerate(self._domain) if axis >= rank and axis not in label
        )
        sizes = [size if axis in label else 1 for axis, size in enumerate(self._shape)]
        return (result * repeats).reshape(-1, *sizes).expand(-1, *self._shape)

    def __call__(self, *operands: torch.Tensor) -> torch.Tensor:
        return self._contract(*(view(operand) for view, operand in zip(self._views, operands, strict=True)))

    def measure_gain(self, weight: torch.Tensor) -> tuple[float, float]:
        """The largest absolute row sum of the map's matrix, and its largest singular value."""
        size = weight.abs().max().item()
        if not size:
            return 0, 0
        with torch.inference_mode(False), torch.enable_grad():
            # A copy made here may take part in autograd, which supplies the transposed map.
            view_source, viewed = self._views[0], self._views[1](weight / size)
            vector = torch.ones(1, *self._source_shape, dtype=torch.float64)
            rows = self._contract(view_source(vector), viewed.abs()).max().item()
            vector.normal_(generator=torch.Generator().manual_seed(0))
            for _ in range(_POWER_ITERATIONS):
                vector = (
                    torch.nn.functional.normalize(vector.flatten(), dim=0).view_as(vector).requires_grad_()
                )
                image = self._contract(view_source(vector), viewed)
                (vector,) = torch.autograd.grad(image.square().sum() / 2, vector)
        return rows * size, _SPECTRAL_MARGIN * math.sqrt(vector.norm().item()) * size
