"""Comparisons, and choices between two values. A condition is a tensor of zeros and ones."""

from fhelium.frontend import linalg
from fhelium.frontend.linalg import producer_of, shape_of
from fhelium.frontend.ops.elementwise import add, multiply, spread, subtract
from fhelium.frontend.ops.registry import Operand, Shape, converts_secret
from fhelium.mlir import ir
from fhelium.mlir.dialects import arith

_PREDICATES = {
    **dict.fromkeys(("gt", "greater"), arith.CmpFPredicate.OGT),
    **dict.fromkeys(("ge", "greater_equal"), arith.CmpFPredicate.OGE),
    **dict.fromkeys(("lt", "less"), arith.CmpFPredicate.OLT),
    **dict.fromkeys(("le", "less_equal"), arith.CmpFPredicate.OLE),
}
_AND, _OR, _NOT = ("__and__", "bitwise_and"), ("__or__", "bitwise_or"), ("bitwise_not",)

CONDITIONS = {*_PREDICATES, *_AND, *_OR, *_NOT}
"""The ops that may give a secret of dtype bool."""


def _convert_comparison(name: str) -> None:
    @converts_secret(name)
    def convert(shape: Shape, self: Operand, other: Operand) -> ir.Value:
        holds = arith.cmpf(_PREDICATES[name], spread(self, shape), spread(other, shape))
        return arith.select(holds, linalg.splat(shape, 1), linalg.splat(shape, 0))


for _name in _PREDICATES:
    _convert_comparison(_name)

converts_secret(*_AND)(multiply)


@converts_secret(*_OR)
def _either(shape: Shape, self: ir.Value, other: Operand) -> ir.Value:
    return _where(shape, self, 1, other)


@converts_secret(*_NOT)
def _negate(shape: Shape, self: ir.Value) -> ir.Value:
    return subtract(shape, 1, self)


def _is_comparison(condition: ir.Value) -> bool:
    if producer_of(condition) != "arith.select":
        return False
    return [linalg.splat_value(branch) for branch in list(condition.owner.operands)[1:]] == [1, 0]


@converts_secret("where")
def _where(shape: Shape, condition: ir.Value, self: Operand, other: Operand) -> ir.Value:
    if _is_comparison(condition) and shape_of(condition) == list(shape):
        return arith.select(condition.owner.operands[0], spread(self, shape), spread(other, shape))
    opposite = _negate(shape_of(condition), condition)
    return add(shape, multiply(shape, condition, self), multiply(shape, opposite, other))


@converts_secret("masked_fill")
def _fill_where(shape: Shape, self: ir.Value, mask: ir.Value, value: Operand) -> ir.Value:
    return _where(shape, mask, value, self)
