"""Rewrites ops on secret values as simpler ones, by recording a formula that is written in torch.

The result is part of the graph, so what a formula computes from public data alone runs in torch.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.fx import Node
from torch.fx.node import map_aggregate, map_arg
from torch.utils._python_dispatch import TorchDispatchMode

from fhelium import native
from fhelium.frontend import ops
from fhelium.frontend.graph import arguments_of, find_ancestors, is_static, name_of, type_of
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


def _expand(node: Node, formula: Callable[..., Any]) -> list[Node]:
    """Gives the users of `node` the results of `formula`, and returns the new nodes."""
    recorder = _Recorder(node)
    # In inference mode, composite ops reach the recorder whole.
    with located(node), torch.inference_mode():
        arguments = map_arg(arguments_of(node), recorder.stand_in)
        with recorder:
            result = formula(**arguments)
    if isinstance(node.meta["val"], torch.Tensor):
        node.replace_all_uses_with(recorder.nodes[result])
        return recorder.added
    parts = result if isinstance(result, tuple) else (result,)
    for item in list(node.users):
        if isinstance(index := item.args[1], int) and index < len(parts):
            item.replace_all_uses_with(recorder.nodes[parts[index]])
    return recorder.added


def decompose(results: Sequence[Node], secrets: Sequence[Node]) -> list[Node]:
    """`results`, once every secret op before them that has a formula is replaced by it."""
    output = secrets[0].graph.output_node()
    output.args = (tuple(results),)
    known, pending = set(secrets), sorted(find_ancestors(results), reverse=True)
    with native.create_context():
        while pending:
            node = pending.pop()
            if known.isdisjoint(node.all_input_nodes):
                continue
            known.add(node)
            formula = ops.FORMULAS.get(name_of(node))
            if formula and all(map(is_static, node.all_input_nodes)):
                pending += reversed(_expand(node, formula))
    replaced: Any = output.args[0]
    return list(replaced)
