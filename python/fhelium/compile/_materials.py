"""Allocates the symbols of materials, and finds their uses. A symbol that exists is never changed."""

from collections.abc import Sequence
from itertools import chain, count

import torch

from fhelium import native
from fhelium.backend.implementations import TensorRequirement
from fhelium.backend.materials import ELEMENT_TYPES
from fhelium.backend.workspace import ResourceRequirement
from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.mlir.dialects import material
from fhelium.mlir.dialects._classes import spell

Shapes = dict[str, tuple[int, ...]]


def tensor_type(shape: Sequence[int | None], dtype: torch.dtype) -> ir.Type:
    """A size of None is open."""
    is_shape = isinstance(shape, Sequence) and all(
        size is None or (isinstance(size, int) and 0 <= size < 2**63) for size in shape
    )
    if dtype not in ELEMENT_TYPES or not is_shape:
        raise FheliumError(f"a material cannot have the shape {shape!r} and the dtype {dtype}")
    sizes = [ir.ShapedType.get_dynamic_size() if size is None else size for size in shape]
    return ir.RankedTensorType.get(sizes, ir.Type.parse(ELEMENT_TYPES[dtype]))


def declare(module: ir.Operation, symbol: str, need: TensorRequirement) -> material.DeclareOp:
    """Declares a material under `symbol` or, if that is taken, under a fresh variant of it."""
    taken, entry = ir.SymbolTable(module), native.entry_of(module)
    fresh = next(name for name in chain([symbol], (f"{symbol}_{i}" for i in count())) if name not in taken)
    with entry.context, entry.location, ir.InsertionPoint(entry):
        description = None if need.description is None else ir.Attribute.parse(spell(need.description))
        kind = ir.TypeAttr.get(tensor_type(need.shape, need.dtype))
        return material.DeclareOp(fresh, kind, description=description, label=need.label)


def spell_need(name: str, default_symbol: str, need: TensorRequirement | ResourceRequirement) -> ir.Attribute:
    """The `#material.need` from which `--prepare-operation-operands` makes an operand."""
    if isinstance(need, ResourceRequirement):
        return material.NeedAttr.get(name, need.symbol, material.HandleType.get(need.kind))
    if not isinstance(need, TensorRequirement):
        raise FheliumError(f"the operand {name} needs a TensorRequirement, not a {type(need).__name__}")
    kind = tensor_type(need.shape, need.dtype)
    return material.NeedAttr.get(name, need.symbol or default_symbol, kind, need.description, need.label)


def count_inputs(op: ir.Operation) -> int:
    """How many operands come before the named materials."""
    return len(op.operands) - (len(op.attributes["names"]) if "names" in op.attributes else 0)


def find_defined(module: ir.Operation) -> set[str]:
    """The materials that the program itself computes."""
    return {op.attributes["symbol"].value for op in native.find(module, "material.define")}


def _find_references(module: ir.Operation) -> list[tuple[str, ir.Value]]:
    """The references that are used, except those to what the program itself defines."""
    defined = find_defined(module)
    found = ((op.attributes["symbol"].value, op.result) for op in native.find(module, "material.ref"))
    return [
        (symbol, value) for symbol, value in found if symbol not in defined and any(True for _ in value.uses)
    ]


def find_referenced(module: ir.Operation) -> list[str]:
    return list(dict.fromkeys(symbol for symbol, _ in _find_references(module)))


def find_weights(module: ir.Operation) -> Shapes:
    """The materials that the program computes on as real numbers."""
    return {
        symbol: tuple(value.type.shape)
        for symbol, value in _find_references(module)
        if isinstance(value.type.element_type, ir.F64Type)
        and any(use.operand_number < count_inputs(use.owner) for use in value.uses)
    }
