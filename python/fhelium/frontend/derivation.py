"""Computation on public data that torch runs, afresh whenever the weights are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.fx import Graph, Node
from torch.fx.node import map_aggregate

from fhelium.errors import FheliumError

# The strides of a live Tensor may differ from those that export saw.
_WITHOUT_STRIDES: dict[Any, Any] = dict.fromkeys(
    (torch.ops.aten.view.default, torch.ops.aten._unsafe_view.default), torch.ops.aten.reshape.default
) | {torch.ops.aten.view_as.default: torch.ops.aten.reshape_as.default}


@dataclass(frozen=True, eq=False)
class Derivation:
    """An fx graph from live Tensors to derived materials. `inputs` and `results` are by symbol.

    A node's `meta` has its `origin`, for messages. That of an input has its `shape` and `dtype`.
    """

    graph: Graph = field(default_factory=Graph)
    inputs: dict[str, Node] = field(default_factory=dict)
    results: dict[str, Node] = field(default_factory=dict)

    def add_input(self, symbol: str, example: torch.Tensor) -> Node:
        if symbol not in self.inputs:
            self.inputs[symbol] = self.graph.placeholder("weight")
            self.inputs[symbol].meta = {"shape": example.shape, "dtype": example.dtype}
        return self.inputs[symbol]

    def add_op(self, node: Node, copies: Mapping[Node, Node], origin: str) -> Node:
        """Appends a copy of `node`, whose operands have their `copies` here."""
        copy = self.graph.node_copy(node, copies.__getitem__)
        copy.target, copy.meta = _WITHOUT_STRIDES.get(copy.target, copy.target), {"origin": origin}
        return copy

    def describe(self, symbol: str) -> str:
        return f"{self.results[symbol].meta['origin']}, computed from public data,"

    def run(self, tensors: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        """On the CPU, and in the dtypes that the model computes in."""
        values: dict[Node, Any] = {
            node: _conform(symbol, tensors[symbol], **node.meta) for symbol, node in self.inputs.items()
        }

        def load(argument: Any) -> Any:
            if isinstance(argument, torch.device):
                return torch.device("cpu")
            return values[argument] if isinstance(argument, Node) else argument

        with torch.no_grad(), torch.autocast("cpu", enabled=False):
            for node in self.graph.nodes:
                if node not in values:
                    try:
                        positional, named = map_aggregate((node.args, node.kwargs), load)
                        values[node] = node.target(*positional, **named)
                    except Exception as error:
                        cause = str(error).strip().partition("\n")[0]
                        raise FheliumError(f"{node.meta['origin']} fails on the weights: {cause}") from error
        return {symbol: values[node] for symbol, node in self.results.items()}


def _conform(symbol: str, tensor: torch.Tensor, shape: torch.Size, dtype: torch.dtype) -> torch.Tensor:
    if tensor.shape != shape:
        raise FheliumError(
            f"the weight @{symbol} has shape {list(tensor.shape)}, but the program is for {list(shape)}"
        )
    if tensor.dtype != dtype and not dtype.is_floating_point:
        raise FheliumError(f"the weight @{symbol} is {tensor.dtype}, but the program is for {dtype}")
    return tensor.to(dtype, copy=True)
