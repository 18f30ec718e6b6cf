"""Runs a program in the clear, in float64, at the tensor, rotom or fhe level.

It gives reference results, the facts that passes read, `simulate`, and the public data that is
encoded at link time. Every value has a leading batch axis, of size 1 if it is public. A ciphertext
is its slots: [batch, count, slots].
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch

from fhelium import native
from fhelium.compile._materials import count_inputs
from fhelium.compile.linear_map import LinearMap
from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.rotom import Packing

Rule = Callable[..., torch.Tensor]
"""From an op and the values of its operands to the value of its result."""


def _constant(op: ir.Operation) -> torch.Tensor:
    elements = op.attributes["value"]
    if not isinstance(elements, ir.DenseFPElementsAttr) or not isinstance(
        elements.type.element_type, ir.F64Type
    ):
        raise FheliumError(f"{native.describe(op.location)}: a constant here must be a dense<> tensor of f64")
    shape = op.result.type.shape
    if elements.is_splat:
        return torch.tensor(elements.get_splat_value().value, dtype=torch.float64).expand(1, *shape)
    return torch.from_numpy(np.array(elements)).reshape(1, *shape)


def _slots(op: ir.Operation, source: torch.Tensor) -> torch.Tensor:
    return Packing(op.attributes["layout"], source.shape[1:]).pack(source[0])[None]


def _diagonals(op: ir.Operation, weight: torch.Tensor | None = None) -> torch.Tensor:
    positions, indices = native.library.diagonal_terms(op).reshape(-1, 2).T
    count, period = op.result.type.shape
    terms = np.ones(len(positions)) if weight is None else weight.numpy().ravel()[indices]
    return torch.from_numpy(np.bincount(positions, terms, count * period)).reshape(1, count, period)


def _fill(plain: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    """Repeats one period of public slots, to fill a ciphertext."""
    return plain.tile(like.shape[-1] // plain.shape[-1])


def _zero(op: ir.Operation) -> torch.Tensor:
    return torch.zeros(1, op.result.type.count, op.result.type.slots, dtype=torch.float64)


def _rotate_sum(op: ir.Operation, x: torch.Tensor) -> torch.Tensor:
    for bit in range(op.attributes["count"].value.bit_length() - 1):
        x = x + x.roll(-op.attributes["step"].value << bit, -1)
    return x


def _linear_transform(
    op: ir.Operation, x: torch.Tensor, coefficients: torch.Tensor | None = None
) -> torch.Tensor:
    baby = op.attributes["baby"].value
    stride = op.attributes["stride"].value if "stride" in op.attributes else 1
    terms = zip(*(op.attributes[name] for name in ("targets", "sources", "shifts")), strict=True)
    sums: dict[tuple[int, int], torch.Tensor | int] = defaultdict(int)
    for index, (target, source, shift) in enumerate(terms):
        step = shift * pow(stride, -1, baby) % baby * stride
        term = x[:, source].roll(-step, -1)
        sums[target, shift - step] += (
            term if coefficients is None else term * _fill(coefficients[:, index], x)
        )
    result = _zero(op).repeat(len(x), 1, 1)
    for (target, giant), total in sums.items():
        result[:, target] += torch.as_tensor(total).roll(-giant, -1)
    return result


def _dot(op: ir.Operation, lhs: torch.Tensor, rhs: torch.Tensor) -> torch.Tensor:
    result = _zero(op).repeat(max(len(lhs), len(rhs)), 1, 1)
    for target, a, b in zip(
        *(op.attributes[name] for name in ("targets", "lhs_sources", "rhs_sources")), strict=True
    ):
        result[:, target].addcmul_(lhs[:, a], rhs[:, b])
    return result


def apply_function(op: ir.Operation, x: torch.Tensor, *, approximate: bool = False) -> torch.Tensor:
    """A `rotom.function` or, if it has one and that is asked for, its polynomial."""
    result = x.clone(memory_format=torch.contiguous_format)
    native.library.apply_function(op, result.numpy(), approximate)
    return result


def _softmax(op: ir.Operation, x: torch.Tensor) -> torch.Tensor:
    function = torch.log_softmax if "logarithm" in op.attributes else torch.softmax
    return function(x, op.attributes["axis"].value + 1)


def _chebyshev(op: ir.Operation, x: torch.Tensor) -> torch.Tensor:
    return torch.from_numpy(np.polynomial.chebyshev.chebval(x.numpy(), list(op.attributes["coefficients"])))


_RULES: dict[str, Rule] = {
    "arith.constant": _constant,
    "arith.divf": lambda op, a, b: a / b,
    **dict.fromkeys(("rotom.linear", "rotom.matmul"), lambda op, *operands: LinearMap(op)(*operands)),
    "rotom.function": apply_function,
    "rotom.softmax": _softmax,
    "fhe.chebyshev": _chebyshev,
    "fhe.dot": _dot,
    "rotom.slots": _slots,
    "rotom.diagonals": _diagonals,
    "fhe.zero": _zero,
    "fhe.add_plain": lambda op, x, plain: x + _fill(plain, x),
    "fhe.mul_plain": lambda op, x, plain: x * _fill(plain, x),
    "fhe.add_scalar": lambda op, x: x + op.attributes["value"].value,
    "fhe.mul_scalar": lambda op, x: x * op.attributes["value"].value,
    "fhe.rotate": lambda op, x: x.roll(-op.attributes["step"].value, -1),
    "fhe.rotate_sum": _rotate_sum,
    "fhe.linear_transform": _linear_transform,
    **dict.fromkeys(("arith.addf", "fhe.add"), lambda op, a, b: a + b),
    **dict.fromkeys(("arith.subf", "fhe.sub"), lambda op, a, b: a - b),
    **dict.fromkeys(("arith.mulf", "fhe.mul"), lambda op, a, b: a * b),
    **dict.fromkeys(("rotom.pack", "rotom.pin", "rotom.convert_layout", "rotom.apply_roll"), lambda op, x: x),
    **dict.fromkeys(
        ("fhe.relinearize", "fhe.rescale", "fhe.drop", "fhe.upscale", "fhe.confine"), lambda op, x: x
    ),
}


class Evaluator:
    """Subclasses extend `apply`, to watch the values or to give more ops a meaning."""

    def __init__(self, materials: Mapping[str, torch.Tensor]) -> None:
        self._materials = materials

    def apply(self, op: ir.Operation, operands: Sequence[torch.Tensor]) -> torch.Tensor | None:
        if op.name == "material.ref":
            # Keys and tables have no meaning in the clear.
            weight = self._materials.get(op.attributes["symbol"].value)
            return None if weight is None else weight[None]
        if op.name == "material.resource":
            return None
        if op.name not in _RULES:
            raise FheliumError(
                f"{native.describe(op.location)}: '{op.name}' cannot run in the clear at this level; "
                "compute public data with torch, and bind it as a material"
            )
        return _RULES[op.name](op, *operands)

    def run(self, function: ir.Operation, inputs: Sequence[torch.Tensor] = ()) -> list[torch.Tensor]:
        """A value is dropped after its last use."""
        *body, terminator = native.operations(function)
        last_user = {operand: op for op in (*body, terminator) for operand in op.operands}
        values = dict(zip(function.regions[0].blocks[0].arguments, inputs, strict=True))
        for op in body:
            operands = list(op.operands)
            read = operands[: count_inputs(op)]
            if not all(operand in values for operand in read):
                raise FheliumError(
                    f"{native.describe(op.location)}: '{op.name}' reads a material that is not f64"
                )
            result = self.apply(op, [values[operand] for operand in read])
            if result is not None:
                values[op.result] = result
            for operand in operands:
                if last_user[operand] is op:
                    values.pop(operand, None)
        return [values[operand] for operand in terminator.operands]
