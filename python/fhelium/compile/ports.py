"""Reads a program's signature off its IR."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch

from fhelium import native
from fhelium.ckks.parameters import Parameters
from fhelium.ckks.signature import Guard, Input, KeyRole, Output, Signature
from fhelium.compile._materials import find_referenced
from fhelium.compile.program import Program
from fhelium.errors import FheliumError
from fhelium.frontend.source import TensorType
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe


@dataclass(frozen=True)
class Interface:
    """What the source took and gave, which lowering forgets. `inputs` are its secret ones, by position."""

    inputs: Mapping[int, TensorType]
    results: tuple[TensorType, ...]
    returns_tuple: bool


def check_dtype(index: int, dtype: torch.dtype, tolerance: float, left: float = 1) -> None:
    """Noise and rounding take three quarters of the share that is `left`, and the dtype the rest."""
    if left * tolerance < 2 * torch.finfo(dtype).eps:
        raise FheliumError(
            f"result {index} is {dtype}, which cannot hold a tolerance of {tolerance:g}; "
            "use a wider dtype for the model and its examples, or a looser tolerance"
        )


def get_scaled(program: Program) -> ir.Operation:
    """The program at the `fhe` level, once its scales are assigned."""
    if "fhe.statistics" not in program.module.attributes:
        raise FheliumError(
            f"the program is at the {program.level} level, without scales; run the rest of the pipeline"
        )
    if "fhe" not in program.earlier and program.level != "fhe":
        raise FheliumError("the program left the fhe level outside a Pipeline, so its signature is lost")
    return program.at("fhe")


def _describe_port(
    source: TensorType, kind: ir.Type, attributes: Mapping[str, ir.Attribute]
) -> dict[str, Any]:
    packed = attributes["fhe.tensor"].value
    return {
        "shape": source.shape,
        "dtype": source.dtype,
        "packed_shape": tuple(packed.shape),
        "layout": str(packed.encoding),
        **{name: getattr(kind, name) for name in ("count", "level", "scale")},
    }


def _describe_guard(kind: ir.Type, attributes: Mapping[str, ir.Attribute]) -> Guard:
    source = TensorType(tuple(attributes["fhe.tensor"].value.shape), torch.float64)
    origin = attributes.get("fhe.origin")
    return Guard(
        **_describe_port(source, kind, attributes),
        **attributes["fhe.precision"].parameters,
        **attributes["fhe.guard"].parameters,
        where="" if origin is None else native.describe(ir.Location.from_attr(origin, origin.context)),
    )


def read_signature(program: Program, interface: Interface) -> Signature:
    module = get_scaled(program)
    entry = native.entry_of(module)
    function = entry.attributes["function_type"].value
    results = [native.result_attributes(entry, index) for index in range(len(function.results))]
    count = sum("fhe.guard" not in attributes for attributes in results)
    if (len(function.inputs), count) != (len(interface.inputs), len(interface.results)):
        raise FheliumError("a pass changed the number of the program's inputs or results")
    inputs, outputs = [], []
    for index, (position, source) in enumerate(interface.inputs.items()):
        attributes = native.argument_attributes(entry, index)
        port = _describe_port(source, function.inputs[index], attributes)
        inputs.append(Input(**port, position=position, **attributes["material.range"].parameters))
    for index, result in enumerate(interface.results):
        port = _describe_port(result, function.results[index], results[index])
        outputs.append(Output(**port, **results[index]["fhe.precision"].parameters))
        left = 1 - outputs[-1].approximation / outputs[-1].allowed
        check_dtype(index, result.dtype, module.attributes["fhe.statistics"].tolerance, left)
    guards = list(map(_describe_guard, function.results[count:], results[count:]))
    if any(kind.parts != 2 for kind in (*function.inputs, *function.results)):
        raise FheliumError("inputs and results must have two parts; relinearize before the return")

    parameters, used = Parameters.of(module), set(find_referenced(program.module))
    assert parameters is not None
    keys = [
        KeyRole(symbol, role.step, role.level)
        for symbol, role in program.material_descriptions.items()
        if isinstance(role, fhe.KeyAttr) and symbol in used
    ]
    for key in keys:
        is_step = key.step is None or 0 < key.step < parameters.degree // 2
        if not (parameters.p and is_step and 0 <= key.level < len(parameters.levels)):
            raise FheliumError(f"the parameters allow no key of the step and the level of @{key.symbol}")
    keys.sort(key=lambda key: key.step or 0)
    return Signature(parameters, (*inputs,), (*outputs,), (*keys,), interface.returns_tuple, (*guards,))
