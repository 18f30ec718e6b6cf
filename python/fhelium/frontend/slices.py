"""Builds slices, padding and concatenations.

Cutting a part out of a ciphertext costs a level. So a slice of a concatenation reads the parts
themselves, and a tensor that is filled slice by slice becomes one concatenation.
"""

from bisect import bisect_left
from collections.abc import Sequence

from fhelium.frontend.linalg import producer_of, shape_of, tensor_type
from fhelium.mlir import ir
from fhelium.mlir.dialects import arith, tensor


def split(value: ir.Value, axis: int) -> list[ir.Value]:
    """The parts that were concatenated along `axis` to give `value`, or else `value` alone."""
    is_joined = producer_of(value) == "tensor.concat"
    if is_joined and value.owner.attributes["dim"].value == axis % len(shape_of(value)):
        return list(value.owner.operands)
    return [value]


def concatenate(values: Sequence[ir.Value], axis: int) -> ir.Value:
    if len(values) == 1:
        return values[0]
    shape = shape_of(values[0])
    shape[axis] = sum(shape_of(value)[axis] for value in values)
    parts = [part for value in values for part in split(value, axis)]
    return tensor.concat(tensor_type(shape), axis % len(shape), parts)


def take(value: ir.Value, axis: int, positions: range) -> ir.Value:
    """The elements at `positions`, which ascend, along one axis."""
    shape = shape_of(value)
    if len(positions) == shape[axis]:
        return value
    if len(parts := split(value, axis)) > 1:
        pieces, first = [], 0
        for part in parts:
            size = shape_of(part)[axis]
            inside = positions[bisect_left(positions, first) : bisect_left(positions, first + size)]
            if inside:
                pieces.append(take(part, axis, range(inside.start - first, inside.stop - first, inside.step)))
            first += size
        return concatenate(pieces, axis)
    offsets, strides = [0] * len(shape), [1] * len(shape)
    offsets[axis], shape[axis] = positions.start, len(positions)
    strides[axis] = positions.step if len(positions) > 1 else 1
    return tensor.extract_slice(tensor_type(shape), value, [], [], [], offsets, shape, strides)


def pad(value: ir.Value, low: Sequence[int], shape: Sequence[int], number: float) -> ir.Value:
    """A tensor of `shape` that holds `value` from the index `low` on, and `number` elsewhere."""
    if shape_of(value) == list(shape):
        return value
    high = [total - before - size for total, before, size in zip(shape, low, shape_of(value), strict=True)]
    filler = arith.ConstantOp(ir.F64Type.get(), ir.FloatAttr.get_f64(float(number))).result
    op = tensor.PadOp(tensor_type(shape), value, [], [], list(low), high)
    with ir.InsertionPoint(op.region.blocks.append(*[ir.IndexType.get()] * len(shape))):
        tensor.YieldOp(filler)
    return op.result
