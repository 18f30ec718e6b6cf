"""The inputs and results of a program that is written in the `fhe` dialect."""

import torch

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.frontend.source import TensorType
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe, rotom
from fhelium.rotom import packed_type


def _get_packed_type(where: str, kind: ir.Type, given: ir.Attribute | None) -> ir.Type:
    if not isinstance(kind, fhe.CiphertextType):
        raise FheliumError(
            f"{where} is a {kind}, but an fhe program takes and returns only ciphertexts; "
            "public data comes from material.ref"
        )
    if given is None:
        shape = [kind.slots] if kind.count == 1 else [kind.count, kind.slots]
        with kind.context:
            *outer, inner = (rotom.DimAttr.get(axis, size) for axis, size in enumerate(shape))
            return packed_type(rotom.LayoutAttr.get(kind.slots, [inner], outer), shape)
    packed = given.value if isinstance(given, ir.TypeAttr) else None
    layout = packed.encoding if isinstance(packed, ir.RankedTensorType) else None
    if not isinstance(layout, rotom.LayoutAttr) or (layout.ciphertexts, layout.n) != (kind.count, kind.slots):
        raise FheliumError(f"{where}: fhe.tensor must be a tensor type whose layout fills a {kind}")
    return packed


def describe_ciphertexts(
    module: ir.Operation, entry: ir.Operation
) -> tuple[list[TensorType], list[TensorType]]:
    """The tensors that the arguments and the results hold: their `fhe.tensor`, or else their slots."""
    # These follow from facts, which a build measures again.
    if "fhe.statistics" in module.attributes:
        del module.attributes["fhe.statistics"]
    function = entry.attributes["function_type"].value
    described: tuple[list[TensorType], list[TensorType]] = [], []
    for types, noun, kinds, get, put in (
        (
            described[0],
            "argument",
            function.inputs,
            native.argument_attributes,
            native.set_argument_attribute,
        ),
        (described[1], "result", function.results, native.result_attributes, native.set_result_attribute),
    ):
        for index, kind in enumerate(kinds):
            where = f"{native.describe(entry.location)}: {noun} {index}"
            packed = _get_packed_type(where, kind, get(entry, index).get("fhe.tensor"))
            put(entry, index, "fhe.tensor", ir.TypeAttr.get(packed, entry.context))
            types.append(TensorType(tuple(packed.shape), torch.float64))
    if not all(described):
        raise FheliumError(
            f"{native.describe(entry.location)}: an fhe program takes and returns at least one ciphertext"
        )
    return described
