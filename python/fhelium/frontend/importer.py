"""Writes an exported graph as a function in linalg, and splits off what torch computes from public data."""

import inspect
from collections import Counter
from collections.abc import Mapping, Sequence

import torch
from torch._ops import OpOverload
from torch.fx import Node
from torch.fx.node import map_arg

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.frontend import linalg, ops
from fhelium.frontend.derivation import Derivation
from fhelium.frontend.graph import arguments_of, find_ancestors, is_static, name_of, type_of
from fhelium.frontend.locations import locate, located
from fhelium.frontend.source import check_rank
from fhelium.mlir import ir
from fhelium.mlir.dialects import func, material
from fhelium.tensors import to_real_tensor


def _is_empty(node: Node) -> bool:
    return is_static(node) and 0 in type_of(node).shape


def _is_convertible(node: Node) -> bool:
    """Whether IR gives what torch gives for this op on public data."""
    name = name_of(node)
    if name not in ops.CONVERTERS or name in ops.SECRET_ONLY:
        return False
    if not all(map(is_static, [node, *node.all_input_nodes])):
        return False
    dtype, operands = type_of(node).dtype, [type_of(operand).dtype for operand in node.all_input_nodes]
    rounds = name in ops.CASTS and any(operand != dtype for operand in operands)
    return dtype in (torch.float32, torch.float64) and not rounds and not any(o.is_complex for o in operands)


class Importer:
    """`weights` has a name and the live Tensor for each public placeholder."""

    def __init__(
        self, entry: func.FuncOp, secrets: Sequence[Node], weights: Mapping[Node, tuple[str, torch.Tensor]]
    ) -> None:
        self.bindings: dict[str, torch.Tensor] = {}
        self.derivation = Derivation()
        self._entry, self._weights = entry, weights
        self._values: dict[Node, ir.Value] = dict(zip(secrets, entry.arguments, strict=True))
        self._secrets = set(secrets)
        self._symbols: dict[Node, str] = {}
        self._uses = Counter([entry.name.value])
        self._copies: dict[Node, Node] = {}

    def _name(self, node: Node) -> str:
        """The symbol of a public node. A live Tensor is bound when it is first named."""
        if node not in self._symbols:
            symbol = name = self._weights[node][0] if node in self._weights else f"derived.{node.name}"
            while self._uses[symbol]:
                symbol = f"{name}_{self._uses[name]}"
                self._uses[name] += 1
            self._uses[symbol] += 1
            self._symbols[node] = symbol
            if node in self._weights:
                self.bindings[symbol] = to_real_tensor(*self._weights[node])
        return self._symbols[node]

    def _derive(self, root: Node) -> Node:
        for node in sorted(find_ancestors([root], self._copies.__contains__) - self._copies.keys()):
            if node in self._weights:
                self._copies[node] = self.derivation.add_input(self._name(node), node.meta["val"])
            elif node.op != "call_function":
                raise FheliumError(f"{node.name} is not a tensor")
            else:
                origin = f"{native.describe(locate(node)) or node.name}: '{node.target}'"
                self._copies[node] = self.derivation.add_op(node, self._copies, origin)
        return self._copies[root]

    def _get(self, node: Node) -> ir.Value | None:
        """None for an empty tensor. A public node that is not in IR yet becomes a material."""
        if _is_empty(node):
            return None
        if node not in self._values:
            shape, symbol = type_of(node).shape, self._name(node)
            check_rank(f"@{symbol}", shape)
            if node not in self._weights:
                self.derivation.results[symbol] = self._derive(node)
            kind = linalg.tensor_type(shape)
            material.DeclareOp(symbol, ir.TypeAttr.get(kind), ip=ir.InsertionPoint(self._entry))
            self._values[node] = material.ref(kind, symbol)
        return self._values[node]

    def _check_types(self, node: Node) -> None:
        result, target = type_of(node), node.target
        check_rank(f"the result of '{target}'", result.shape)
        is_condition = result.dtype == torch.bool and name_of(node) in ops.CONDITIONS
        if not result.dtype.is_floating_point and not is_condition:
            raise FheliumError(f"'{target}' gives {result.dtype}; CKKS computes on floating-point tensors")
        secrets = {type_of(operand).dtype for operand in node.all_input_nodes if operand in self._secrets}
        if result.dtype.itemsize < 4 and secrets - {result.dtype, torch.bool} and not is_condition:
            raise FheliumError(
                f"'{target}' rounds a secret value to {result.dtype}, which an encrypted program cannot do; "
                "keep it in float32 or float64"
            )
        if name_of(node) not in ops.SKIP_EMPTY and any(map(_is_empty, node.all_input_nodes)):
            raise FheliumError(f"'{target}' reads an empty tensor")

    def _convert(self, node: Node) -> ir.Value:
        converter, arguments = ops.CONVERTERS.get(name_of(node)), arguments_of(node)
        try:
            if converter is None or not isinstance(node.target, OpOverload):
                raise TypeError
            inspect.signature(converter).bind((), **arguments)
        except TypeError:
            raise FheliumError(
                f"'{node.target}' is not supported on secret values; a program may use {ops.SUPPORTED}"
            ) from None
        self._check_types(node)
        return converter(type_of(node).shape, **map_arg(arguments, self._get))

    def convert_all(self, results: Sequence[Node]) -> list[ir.Value]:
        """Converts what `results` depend on."""
        nodes = [node for node in sorted(find_ancestors(results)) if node.op == "call_function"]
        for node in nodes:
            if not self._secrets.isdisjoint(node.all_input_nodes):
                self._secrets.add(node)

        def is_skipped(node: Node) -> bool:
            return _is_empty(node) or (node not in self._secrets and not _is_convertible(node))

        needed = find_ancestors(results, is_skipped)
        for node in nodes:
            if node in needed and not is_skipped(node):
                try:
                    with located(node):
                        self._values[node] = self._convert(node)
                except FheliumError:
                    # Torch computes the public cases that a converter refuses, such as a floor division.
                    if node in self._secrets or name_of(node) == "fhelium::pin":
                        raise
        return [self._get(node) for node in results]
