"""Reads the nodes of an exported graph, and brings the graph to the form that the importer takes."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch._ops import OpOverload
from torch.fx import Graph, Node

from fhelium.errors import FheliumError
from fhelium.frontend.source import TensorType

_aten = torch.ops.aten
_SPLITS = {"split", "split_with_sizes", "chunk", "tensor_split", "unsafe_split", "unsafe_chunk", "unbind"}
_TEMPLATES = {
    **dict.fromkeys(("zeros_like", "ones_like", "full_like", "empty_like", "zero", "fill", "copy"), 0),
    **dict.fromkeys(("new_zeros", "new_ones", "new_full", "new_empty"), 0),
    **dict.fromkeys(("expand_as", "view_as", "reshape_as", "type_as"), 1),
}
"""The position of an operand that lends only its shape and dtype."""


def name_of(node: Node) -> str:
    """`add` for any overload of `aten.add`. Other ops keep their namespace."""
    if isinstance(node.target, OpOverload):
        return node.target._schema.name.removeprefix("aten::")
    return getattr(node.target, "__name__", str(node.target))


def arguments_of(node: Node) -> dict[str, Any]:
    """By the names in the op's schema, with defaults filled in."""
    formals = node.target._schema.arguments if isinstance(node.target, OpOverload) else []
    given = {formal.name: value for formal, value in zip(formals, node.args, strict=False)} | node.kwargs
    return {formal.name: given.get(formal.name, formal.default_value) for formal in formals}


def is_static(node: Node) -> bool:
    value = node.meta.get("val")
    return isinstance(value, torch.Tensor) and all(isinstance(size, int) for size in value.shape)


def type_of(node: Node) -> TensorType:
    if not is_static(node):
        raise FheliumError(f"{node.name} is not a tensor of static shape")
    return TensorType(tuple(node.meta["val"].shape), node.meta["val"].dtype)


def find_ancestors(roots: Iterable[Node], is_leaf: Callable[[Node], bool] = lambda _: False) -> set[Node]:
    """`roots` and what they depend on, up to the leaves."""
    found, pending = set(), list(roots)
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += [] if is_leaf(node) else node.all_input_nodes
    return found


def _slice_directly(item: Node) -> None:
    """Rewrites one result of a split as a slice."""
    split, index = item.args
    assert isinstance(split, Node) and isinstance(index, int)
    arguments = arguments_of(split)
    if name_of(split) not in _SPLITS or len(split.all_input_nodes) > 1 or not is_static(item):
        return
    source, dim = arguments["self"], arguments["dim"]
    if name_of(split) == "unbind":
        item.target, item.args = _aten.select.int, (source, dim, index)
    elif "indices" in arguments:
        bounds = [None, *arguments["indices"], None]
        item.target, item.args = _aten.slice.Tensor, (source, dim, *bounds[index : index + 2])
    else:
        *before, size = (part.shape[dim] for part in split.meta["val"][: index + 1])
        item.target, item.args = _aten.slice.Tensor, (source, dim, sum(before), sum(before) + size)


def _replace_template(node: Node, position: int) -> None:
    """Keeps `zeros_like(secret)` and its kind public."""
    template = node.args[position] if position < len(node.args) else None
    if isinstance(template, Node) and is_static(template):
        kind = type_of(template)
        with node.graph.inserting_before(node):
            zeros = node.graph.call_function(_aten.zeros.default, (kind.shape,), {"dtype": kind.dtype})
        zeros.meta = {**node.meta, "val": template.meta["val"]}
        node.update_arg(position, zeros)


def _divide_directly(node: Node) -> None:
    """Drops an expansion of the divisor that broadcasting would do."""
    dividend, divisor = node.args[:2]
    if (
        not isinstance(divisor, Node)
        or name_of(divisor) not in ("expand", "expand_as")
        or not is_static(node)
    ):
        return
    if isinstance(dividend, Node) and is_static(dividend) and type_of(dividend).shape == type_of(node).shape:
        node.update_arg(1, divisor.args[0])


def is_divided_by_its_norm(node: Node) -> bool:
    """Whether this is `x / x.norm()`, perhaps with a floor under the norm, as in `F.normalize`."""
    if name_of(node) != "div" or node.kwargs.get("rounding_mode"):
        return False
    norm = node.args[1]
    if (
        isinstance(norm, Node)
        and name_of(norm) in ("clamp", "clamp_min")
        and arguments_of(norm).get("max") is None
    ):
        norm = norm.args[0]
    if not isinstance(norm, Node) or name_of(norm) != "linalg_vector_norm":
        return False
    given = arguments_of(norm)
    return given["self"] is node.args[0] and given["ord"] > 0 and (given["keepdim"] or not given["dim"])


def simplify_node(node: Node) -> None:
    if node.target is operator.getitem:
        _slice_directly(node)
    elif node.target is _aten.detach_.default:
        node.target = _aten.detach.default
    elif node.target is _aten.div.Tensor:
        _divide_directly(node)
    elif node.op == "call_function" and name_of(node) in _TEMPLATES:
        _replace_template(node, _TEMPLATES[name_of(node)])


def simplify(original: Graph) -> Graph:
    """A copy in which no op has several results needlessly, or reads a tensor only for its type."""
    graph = Graph()
    graph.output(graph.graph_copy(original, {}))
    for node in list(graph.nodes):
        simplify_node(node)
    return graph
