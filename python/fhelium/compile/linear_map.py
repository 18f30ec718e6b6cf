"""`rotom.linear` and `rotom.matmul` on clear tensors."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch

from fhelium.mlir import ir

_BLOCK, _ITERATIONS = 4, 8
# Subspace iteration approaches the norm from below.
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


Indexed = tuple[torch.Tensor, Sequence[int]]
"""A batch of tensors, and the loop of each of their axes."""


class _View:
    """A tensor as an indexing map shows it. `loops` are those that it varies with."""

    def __init__(self, indexing: ir.AffineMap, shape: Sequence[int], domain: Sequence[int]) -> None:
        offsets = torch.zeros([1] * len(domain), dtype=torch.int64)
        inside = torch.tensor(True)
        for expression, size in zip(indexing.results, shape, strict=True):
            index = _evaluate_index(expression, domain)
            offsets, inside = offsets * size + index, inside & (index >= 0) & (index < size)
        self.loops = [loop for loop, size in enumerate(offsets.shape) if size > 1]
        self.size = math.prod(shape)
        self._offsets = offsets.where(inside, self.size).squeeze()

    def read(self, batch: torch.Tensor) -> Indexed:
        padded = torch.nn.functional.pad(batch.reshape(len(batch), -1), (0, 1))
        return padded.index_select(1, self._offsets.flatten()).view(-1, *self._offsets.shape), self.loops

    def scatter(self, viewed: torch.Tensor) -> torch.Tensor:
        """The transpose of `read`, flat."""
        padded = viewed.new_zeros(len(viewed), self.size + 1)
        return padded.index_add_(1, self._offsets.flatten(), viewed.reshape(len(viewed), -1))[:, :-1]


class LinearMap:
    """The map of one op. Tensors have a leading batch axis, which is of size 1 for a weight."""

    def __init__(self, op: ir.Operation) -> None:
        attributes = op.attributes
        names = ("lhs_map", "rhs_map") if op.name == "rotom.matmul" else ("source_map", "weight_map")
        self._axes = range(op.result.type.rank)
        self._domain = [
            *op.result.type.shape,
            *(attributes["reduction"] if "reduction" in attributes else ()),
        ]
        self._views = [
            _View(attributes[name].value, operand.type.shape, self._domain)
            for name, operand in zip(names, op.operands, strict=False)
        ]

    def _contract(self, factors: Sequence[Indexed], kept: Sequence[int]) -> torch.Tensor:
        """The product of `factors`, summed over all loops but those `kept`."""
        domain = self._domain
        used = sorted({loop for _, loops in factors for loop in loops if domain[loop] > 1})
        arguments: list[Any] = []
        for tensor, loops in factors:
            own = [loop for loop in loops if loop in used]
            arguments += [tensor.reshape(-1, *(domain[loop] for loop in own)), [..., *map(used.index, own)]]
        result = torch.einsum(*arguments, [..., *(used.index(loop) for loop in kept if loop in used)])
        result = result * math.prod(size for loop, size in enumerate(domain) if loop not in (*used, *kept))
        sizes = [domain[loop] if loop in used else 1 for loop in kept]
        return result.reshape(-1, *sizes).expand(-1, *(domain[loop] for loop in kept))

    def __call__(self, *operands: torch.Tensor) -> torch.Tensor:
        return self._contract(
            [view.read(x) for view, x in zip(self._views, operands, strict=True)], self._axes
        )

    def measure_gain(self, weight: torch.Tensor) -> tuple[float, float]:
        """The largest absolute row sum of the map's matrix, and its largest singular value."""
        size = weight.abs().max().item()
        if not size:
            return 0, 0
        source, (matrix, loops) = self._views[0], self._views[1].read(weight / size)
        ones = source.read(weight.new_ones(1, source.size))
        rows = self._contract([ones, (matrix.abs(), loops)], self._axes).max().item()
        block = weight.new_empty(_BLOCK, source.size).normal_(generator=torch.Generator().manual_seed(0))
        for _ in range(_ITERATIONS):
            # The block's Gram matrix makes it orthonormal, far faster than a QR decomposition does.
            squares, mixes = torch.linalg.eigh(block @ block.T)
            basis = (mixes / squares.clamp(min=1e-12 * squares[-1].item() + 1e-300).sqrt()).T @ block
            image = self._contract([source.read(basis), (matrix, loops)], self._axes)
            block = source.scatter(self._contract([(image, self._axes), (matrix, loops)], source.loops))
        return rows * size, _SPECTRAL_MARGIN * torch.linalg.eigvalsh(block @ block.T)[
            -1
        ].item() ** 0.25 * size
