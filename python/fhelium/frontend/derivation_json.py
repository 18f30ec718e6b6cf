"""A `Derivation` as plain JSON data. Reading it back can name only torch's own operators."""

import operator
from typing import Any

import torch
from torch._ops import OpOverload
from torch.fx import Node

from fhelium.errors import FheliumError
from fhelium.frontend.derivation import Derivation

_CONSTANTS = (torch.dtype, torch.layout, torch.memory_format)
_REACH_OUTSIDE = ("from_file", "save", "_print")


def parse_constant(name: str) -> Any:
    """The dtype, layout or memory format that prints as `name`."""
    value = vars(torch).get(name.removeprefix("torch."))
    if not isinstance(value, _CONSTANTS):
        raise ValueError(name)
    return value


def _spell_target(node: Node) -> str:
    if node.target is operator.getitem:
        return "getitem"
    if isinstance(node.target, OpOverload) and node.target.namespace in ("aten", "prims"):
        return str(node.target)
    raise FheliumError(f"{node.meta['origin']} is not one of torch's own operators, and so cannot be saved")


def _parse_target(name: str) -> Any:
    if name == "getitem":
        return operator.getitem
    namespace, op, overload = name.split(".")
    if namespace not in ("aten", "prims") or op in _REACH_OUTSIDE:
        raise ValueError(name)
    target = getattr(getattr(getattr(torch.ops, namespace), op), overload)
    if not isinstance(target, OpOverload):
        raise ValueError(name)
    return target


def to_json(derivation: Derivation) -> dict[str, Any]:
    numbers = {node: number for number, node in enumerate(derivation.graph.nodes)}
    symbols = {node: symbol for symbol, node in derivation.inputs.items()}

    def spell(value: object) -> object:
        if isinstance(value, Node):
            return {"node": numbers[value]}
        if isinstance(value, list | tuple):
            return list(map(spell, value))
        if isinstance(value, _CONSTANTS):
            return {"constant": str(value)}
        if isinstance(value, torch.device):
            return {"device": "cpu"}
        if isinstance(value, complex):
            return {"complex": [value.real, value.imag]}
        if isinstance(value, bool | int | float | str | None):
            return value
        raise FheliumError(
            f"a computation on public data takes a {type(value).__name__}, which cannot be saved"
        )

    nodes = [
        {"input": symbols[node], "shape": list(node.meta["shape"]), "dtype": str(node.meta["dtype"])}
        if node in symbols
        else {
            "op": _spell_target(node),
            "args": spell(node.args),
            "kwargs": {name: spell(value) for name, value in node.kwargs.items()},
            "origin": node.meta["origin"],
        }
        for node in numbers
    ]
    return {"nodes": nodes, "results": {symbol: numbers[node] for symbol, node in derivation.results.items()}}


def from_json(data: dict[str, Any]) -> Derivation:
    derivation, nodes = Derivation(), list[Node]()

    def parse(value: Any) -> Any:
        match value:
            case {"node": number}:
                return nodes[number]
            case {"constant": name}:
                return parse_constant(name)
            case {"device": _}:
                return torch.device("cpu")
            case {"complex": parts}:
                return complex(*parts)
        return list(map(parse, value)) if isinstance(value, list) else value

    for each in data["nodes"]:
        if "input" in each:
            example = torch.empty(each["shape"], dtype=parse_constant(each["dtype"]), device="meta")
            nodes.append(derivation.add_input(each["input"], example))
        else:
            named = {name: parse(value) for name, value in each["kwargs"].items()}
            nodes.append(
                derivation.graph.call_function(_parse_target(each["op"]), (*parse(each["args"]),), named)
            )
            nodes[-1].meta = {"origin": each["origin"]}
    derivation.results.update((symbol, nodes[number]) for symbol, number in data["results"].items())
    return derivation
