"""Builds tensor programs in linalg, arith and tensor. Every value is an f64 tensor."""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np

from fhelium.mlir import ir
from fhelium.mlir.dialects import arith, tensor

Indexed = tuple[ir.Value, Sequence[ir.AffineExpr]]
"""A tensor, and its index on each axis as an expression of the loops."""

_RESHAPES = "tensor.collapse_shape", "tensor.expand_shape"


def tensor_type(shape: Sequence[int]) -> ir.Type:
    return ir.RankedTensorType.get(list(shape), ir.F64Type.get())


def shape_of(value: ir.Value) -> list[int]:
    return value.type.shape


def loops(count: int) -> list[ir.AffineExpr]:
    return [ir.AffineDimExpr.get(i) for i in range(count)]


def splat(shape: Sequence[int], number: float) -> ir.Value:
    kind = tensor_type(shape)
    elements = ir.DenseElementsAttr.get_splat(kind, ir.FloatAttr.get_f64(float(number)))
    return arith.ConstantOp(kind, elements).result


def splat_value(value: ir.Value) -> float | None:
    """The one number in a constant, if that is what `value` is."""
    if producer_of(value) != "arith.constant":
        return None
    elements = value.owner.attributes["value"]
    return elements.get_splat_value().value if elements.is_splat else None


def constant(values: np.ndarray) -> ir.Value:
    elements = ir.DenseElementsAttr.get(np.ascontiguousarray(values, np.float64))
    return arith.ConstantOp(elements.type, elements).result


def _generic(
    inputs: Sequence[Indexed],
    shape: Sequence[int],
    reductions: int,
    body: Callable[..., ir.Value],
    initial: float = 0,
) -> ir.Value:
    """The loops are the result's axes and then `reductions` more."""
    count = len(shape) + reductions
    operands = [*inputs, (splat(shape, initial), loops(len(shape)))]
    kinds = ["parallel"] * len(shape) + ["reduction"] * reductions
    attributes = {
        "indexing_maps": ir.ArrayAttr.get(
            [ir.AffineMapAttr.get(ir.AffineMap.get(count, 0, list(indices))) for _, indices in operands]
        ),
        "iterator_types": ir.ArrayAttr.get(
            [ir.Attribute.parse(f"#linalg.iterator_type<{k}>") for k in kinds]
        ),
        "operandSegmentSizes": ir.DenseI32ArrayAttr.get([len(inputs), 1]),
    }
    op = ir.Operation.create(
        "linalg.generic", [tensor_type(shape)], [value for value, _ in operands], attributes, regions=1
    )
    block = op.regions[0].blocks.append(*[ir.F64Type.get()] * len(operands))
    with ir.InsertionPoint(block):
        ir.Operation.create("linalg.yield", [], [body(*block.arguments)])
    return op.result


def gather(source: Indexed, shape: Sequence[int]) -> ir.Value:
    return _generic([source], shape, 0, lambda element, _: element)


def gather_axis(value: ir.Value, axis: int, index: ir.AffineExpr, length: int) -> ir.Value:
    """`value`, with `length` elements along one axis, which come from `index`."""
    shape = shape_of(value)
    indices = loops(len(shape))
    indices[axis], shape[axis] = index, length
    return gather((value, indices), shape)


def contract(factors: Sequence[Indexed], shape: Sequence[int], reductions: int) -> ir.Value:
    """Sums one factor, or the product of two, over the loops that follow the result's axes."""

    def body(*scalars: ir.Value) -> ir.Value:
        *elements, total = scalars
        term = functools.reduce(arith.mulf, elements)
        return arith.addf(total, term) if reductions else term

    return _generic(factors, shape, reductions, body)


def _reduce(
    source: Indexed,
    shape: Sequence[int],
    extents: Sequence[int],
    combine: Callable[..., ir.Value],
    initial: float,
) -> ir.Value:
    operands, reduced = [source], loops(len(shape) + len(extents))[len(shape) :]
    if not all(loop in source[1] for loop in reduced):
        # linalg takes the length of a loop from an axis that it indexes alone. The body ignores this one.
        operands.append((splat(extents, 0), reduced))
    return _generic(operands, shape, len(extents), lambda first, *rest: combine(rest[-1], first), initial)


def add_up(source: Indexed, shape: Sequence[int], extents: Sequence[int]) -> ir.Value:
    """Sums over loops of `extents`, which follow the result's axes."""
    return _reduce(source, shape, extents, arith.addf, 0)


def maximize(source: Indexed, shape: Sequence[int], extents: Sequence[int]) -> ir.Value:
    """As `add_up`, for the largest element."""
    return _reduce(source, shape, extents, arith.maximumf, -math.inf) if extents else gather(source, shape)


def broadcast_indices(sizes: Sequence[int], indices: Sequence[ir.AffineExpr]) -> list[ir.AffineExpr]:
    """Aligns `sizes` with the end of `indices`. An axis of size 1 stays at 0."""
    aligned = indices[len(indices) - len(sizes) :]
    return [i if size > 1 else ir.AffineConstantExpr.get(0) for size, i in zip(sizes, aligned, strict=True)]


def broadcast(value: ir.Value, shape: Sequence[int]) -> ir.Value:
    if shape_of(value) == list(shape):
        return value
    return gather((value, broadcast_indices(shape_of(value), loops(len(shape)))), shape)


def producer_of(value: ir.Value) -> str | None:
    """The name of the op that defines `value`."""
    return None if isinstance(value.owner, ir.Block) else value.owner.operation.name


def before_reshapes(value: ir.Value) -> ir.Value:
    while producer_of(value) in _RESHAPES:
        value = value.owner.operands[0]
    return value


def reshape(value: ir.Value, shape: Sequence[int]) -> ir.Value:
    while shape_of(value) != list(shape) and producer_of(value) in _RESHAPES:
        value = value.owner.operands[0]
    if shape_of(value) == list(shape):
        return value
    flat = [math.prod(shape)] if math.prod(shape) > 1 else []

    def group(sizes: Sequence[int]) -> list[list[int]]:
        return [list(range(len(sizes)))] if flat else []

    if shape_of(value) != flat:
        value = tensor.collapse_shape(tensor_type(flat), value, group(shape_of(value)))
    if list(shape) != flat:
        value = tensor.expand_shape(tensor_type(shape), value, group(shape), [], list(shape))
    return value
