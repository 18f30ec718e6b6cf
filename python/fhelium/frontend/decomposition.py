"""Rewrites ops on secret values as simpler ones, by recording a formula that is written in torch.

The result is part of the graph, so what a formula computes from public data alone runs in torch.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._decomp import decomposition_table
from torch._ops import OpOverload
from torch.fx import Node
from torch.fx.node import map_aggregate, map_arg
from torch.utils._python_dispatch import TorchDispatchMode

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.frontend import ops
from fhelium.frontend.graph import (
    arguments_of,
    find_ancestors,
    is_divided_by_its_norm,
    is_static,
    name_of,
    simplify_node,
    type_of,
)
from fhelium.frontend.locations import located


class _Recorder(TorchDispatchMode):
    """Inserts a node before `origin` for each op that runs. Tensors are on the meta device."""

    def __init__(self, origin: Node) -> None:
        super().__init__()
        self._origin = origin
        self.added: list[Node] = []
        self.nodes: dict[torch.Tensor, Node] = {}

    def stand_in(self, node: Node) -> torch.Tensor:
        kind = type_of(node)
        tensor = torch.empty(kind.shape, dtype=kind.dtype, device="meta")
        self.nodes[tensor] = node
        return tensor

    def _add(self, target: Callable[..., Any], args: Any, kwargs: Any, result: Any) -> None:
        with self._origin.graph.inserting_before(self._origin):
            node = self._origin.graph.call_function(target, args, kwargs)
        node.meta = {**self._origin.meta, "val": result}
        self.added.append(node)
        if isinstance(result, torch.Tensor):
            self.nodes[result] = node
        elif isinstance(result, tuple | list):
            for index, part in enumerate(result):
                self._add(operator.getitem, (node, index), {}, part)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        positional, named = map_aggregate(
            (args, kwargs or {}), lambda x: self.nodes[x] if isinstance(x, torch.Tensor) else x
        )
        result = func(*args, **(kwargs or {}))
        self._add(func, positional, named, result)
        return result


def _run_formula(node: Node, recorder: _Recorder) -> Any:
    name, target = name_of(node), node.target
    stand_ins = {operand: recorder.stand_in(operand) for operand in node.all_input_nodes}
    with recorder:
        if name in ops.BORROWED and isinstance(target, OpOverload):
            positional, named = map_arg((node.args, node.kwargs), stand_ins.__getitem__)
            return decomposition_table.get(target, target.decompose)(*positional, **named)
        return ops.FORMULAS.get(name, ops.divide_by_norm)(
            **map_arg(arguments_of(node), stand_ins.__getitem__)
        )


def _expand(node: Node, needed: set[Node]) -> list[Node]:
    """Gives the users of `node` the results of its formula, and returns the new nodes."""
    recorder = _Recorder(node)
    # In inference mode, composite ops reach the recorder whole.
    with torch.inference_mode():
        result = _run_formula(node, recorder)
    for added in recorder.added:
        simplify_node(added)
    if is_static(node):
        node.replace_all_uses_with(recorder.nodes[result])
        return recorder.added
    parts = result if isinstance(result, tuple) else (result,)
    for item in needed.intersection(node.users):
        index = item.args[1]
        assert isinstance(index, int)
        if index >= len(parts):
            extra = "statistics" if type_of(item).dtype.is_floating_point else "indices"
            raise FheliumError(
                f"the {extra} of '{node.target}' are not supported on secret values; use its first result"
            )
        item.replace_all_uses_with(recorder.nodes[parts[index]])
    return recorder.added


def decompose(results: Sequence[Node], secrets: Sequence[Node]) -> list[Node]:
    """`results`, once every secret op before them that has a formula is replaced by it."""
    output = secrets[0].graph.output_node()
    output.args = (tuple(results),)
    known, needed = set(secrets), find_ancestors(results)
    # Formulas rewrite what a pattern looks for, so patterns are matched first.
    normalizations = set(filter(is_divided_by_its_norm, needed))
    pending = sorted(needed, reverse=True)
    with native.create_context():
        while pending:
            node = pending.pop()
            if known.isdisjoint(node.all_input_nodes):
                continue
            known.add(node)
            has_formula = (
                name_of(node) in ops.FORMULAS or name_of(node) in ops.BORROWED or node in normalizations
            )
            if has_formula and all(map(is_static, node.all_input_nodes)):
                with located(node):
                    if any(0 in type_of(operand).shape for operand in node.all_input_nodes):
                        raise FheliumError(f"'{node.target}' reads an empty tensor")
                    added = _expand(node, needed)
                needed.update(each for each in added if each.users)
                pending += reversed(added)
    replaced: Any = output.args[0]
    return list(replaced)
