"""Captures a torch module or function with `torch.export`, and keeps its Tensors live."""

import warnings
from collections.abc import Callable, Sequence
from itertools import chain, count
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import Node

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.frontend import aten, linalg
from fhelium.frontend.locations import RecordLines, locate
from fhelium.frontend.source import Public, Secret, SecretArgument, Source, TensorType, unwrap
from fhelium.mlir import ir
from fhelium.mlir.dialects import func, material
from fhelium.tensors import to_real_tensor

# These read no tensor and draw no random numbers, so capture runs them.
_FACTORIES = {"arange", "eye", "linspace", "logspace", "scalar_tensor"}


class _Function(torch.nn.Module):
    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *arguments: torch.Tensor) -> object:
        with RecordLines():
            return self.function(*arguments)


def _export(source: object, tensors: Sequence[torch.Tensor]) -> ExportedProgram:
    if isinstance(source, ExportedProgram):
        return source
    if not callable(source):
        raise FheliumError(f"build takes a torch module, a function or a path, not a {type(source).__name__}")
    module = source if isinstance(source, torch.nn.Module) else _Function(source)
    # Export would take a tensor that is given twice for one argument.
    copies = tuple(tensor.detach().clone(memory_format=torch.contiguous_format) for tensor in tensors)
    try:
        return torch.export.export(module, copies, strict=False)
    except Exception as error:
        if type(error).__name__ == "GuardOnDataDependentSymNode":
            raise FheliumError(
                "the model branches on the values of a tensor, which an encrypted program cannot do"
            ) from error
        cause = str(error).strip().partition("\n")[0]
        raise FheliumError(f"torch.export cannot run the model on these examples: {cause}") from error


def _name_of(node: Node) -> str:
    """`add` for any overload of `aten.add`. Other ops keep their namespace."""
    if isinstance(node.target, torch._ops.OpOverload):
        return node.target._schema.name.removeprefix("aten::")
    return getattr(node.target, "__name__", str(node.target))


def _mutates(node: Node) -> bool:
    return (
        isinstance(node.target, torch._ops.OpOverload)
        and node.target._schema.is_mutable
        and _name_of(node) not in aten.CONVERTERS
    )


def _type_of(node: Node) -> TensorType:
    value = node.meta.get("val")
    if not isinstance(value, torch.Tensor) or not all(isinstance(size, int) for size in value.shape):
        raise FheliumError(f"{node.name} is not a tensor of static shape")
    return TensorType(tuple(value.shape), value.dtype)


class _Importer:
    """Writes the nodes of one graph into a function. A Tensor becomes a material when first used."""

    def __init__(self, entry: func.FuncOp) -> None:
        self.bindings: dict[str, torch.Tensor] = {}
        self.values: dict[Node, ir.Value] = {}
        self.publics: dict[Node, tuple[str, torch.Tensor]] = {}
        self._entry = entry

    def _declare(self, name: str, tensor: torch.Tensor) -> ir.Value:
        names = chain([name], (f"{name}_{i}" for i in count()))
        symbol = next(s for s in names if s not in self.bindings and s != self._entry.name.value)
        self.bindings[symbol] = to_real_tensor(name, tensor)
        kind = linalg.tensor_type(tensor.shape)
        material.DeclareOp(symbol, ir.TypeAttr.get(kind), ip=ir.InsertionPoint(self._entry))
        return material.ref(kind, symbol)

    def get(self, node: Node) -> ir.Value:
        if node not in self.values:
            self.values[node] = self._declare(*self.publics[node])
        return self.values[node]

    def convert(self, node: Node) -> None:
        name, target = _name_of(node), node.target
        if name in _FACTORIES and callable(target) and not node.all_input_nodes:
            self.publics[node] = node.name, target(*node.args, **node.kwargs)
            return
        if name not in aten.CONVERTERS or not isinstance(target, torch._ops.OpOverload):
            raise FheliumError(f"'{target}' is not supported; a program may use {aten.SUPPORTED}")
        result = _type_of(node)
        if not result.dtype.is_floating_point and name not in aten.COPIES:
            raise FheliumError(f"'{target}' gives {result.dtype}; CKKS computes on floating-point tensors")
        if 0 in result.shape:
            raise FheliumError(f"'{target}' gives an empty tensor")
        arguments: dict[str, Any] = {}
        for index, formal in enumerate(target._schema.arguments):
            given = (
                node.args[index]
                if index < len(node.args)
                else node.kwargs.get(formal.name, formal.default_value)
            )
            arguments[formal.name] = self.get(given) if isinstance(given, Node) else given
        self.values[node] = aten.CONVERTERS[name](result.shape, **arguments)

    def convert_all(self, results: Sequence[Node]) -> list[ir.Value]:
        """Converts what `results` depend on."""
        needed = set(results)
        nodes = results[0].graph.nodes
        for node in reversed(nodes):
            if node in needed:
                needed.update(node.all_input_nodes)
        for node in nodes:
            if node not in needed or node.op in ("placeholder", "get_attr"):
                continue
            with locate(node) as location:
                try:
                    self.convert(node)
                except FheliumError as error:
                    raise FheliumError(f"{native.describe(location) or node.name}: {error}") from None
        return [self.get(node) for node in results]


def _find_results(program: ExportedProgram, secret_names: set[str]) -> list[Node]:
    results = []
    for spec, value in zip(
        program.graph_signature.output_specs, program.graph.output_node().args[0], strict=True
    ):
        if spec.kind == OutputKind.USER_OUTPUT:
            results.append(value)
        elif spec.target not in secret_names:
            raise FheliumError(f"the model writes to {spec.target}; call model.eval(), or remove the write")
    structure = program.call_spec.out_spec
    is_flat = structure.is_leaf() or (
        issubclass(structure.type, tuple | list) and structure.num_nodes == len(results) + 1
    )
    if not results or not is_flat or not all(isinstance(node, Node) for node in results):
        raise FheliumError("the model must return a tensor, or a tuple of tensors")
    for index, node in enumerate(results):
        if not _type_of(node).dtype.is_floating_point:
            raise FheliumError(f"result {index} is {_type_of(node).dtype}; return floating-point tensors")
    return results


def capture(source: object, examples: Sequence[object]) -> Source:
    """`source` is a module, a function or an `ExportedProgram`."""
    tensors = [unwrap(position, example) for position, example in enumerate(examples)]
    inputs = tuple(
        SecretArgument(i, TensorType(tuple(t.shape), t.dtype), t, e.range if isinstance(e, Secret) else None)
        for i, (e, t) in enumerate(zip(examples, tensors, strict=True))
        if not isinstance(e, Public)
    )
    if not inputs:
        raise FheliumError("nothing is secret: give an example of each argument, as in build(model, x)")
    for secret in inputs:
        if not secret.type.dtype.is_floating_point:
            raise FheliumError(f"argument {secret.position} is {secret.type.dtype}; convert it with .float()")

    with warnings.catch_warnings(action="ignore"):
        program = _export(source, tensors)
        if any(map(_mutates, program.graph.nodes)):
            program = program.run_decompositions({})
    placeholders = zip(
        program.graph_signature.input_specs, program.graph.find_nodes(op="placeholder"), strict=True
    )
    stored = {**program.state_dict, **program.constants}
    arguments, publics = [], {}
    for spec, node in placeholders:
        if spec.kind == InputKind.USER_INPUT:
            arguments.append(node)
        elif isinstance(weight := stored.get(spec.target or ""), torch.Tensor):
            publics[node] = str(spec.target), weight
    expected, given = [list(_type_of(node).shape) for node in arguments], [list(t.shape) for t in tensors]
    if expected != given:
        raise FheliumError(f"the model was exported for arguments of shapes {expected}, not {given}")
    secrets = [arguments[secret.position] for secret in inputs]
    publics |= {node: (f"arg{i}", tensors[i]) for i, node in enumerate(arguments) if node not in secrets}
    results = _find_results(program, {node.name for node in secrets})
    result_types = tuple(map(_type_of, results))

    with native.create_context(), ir.Location.unknown():
        module = ir.Module.create()
        kinds = (
            [linalg.tensor_type(s.type.shape) for s in inputs],
            [linalg.tensor_type(r.shape) for r in result_types],
        )
        entry = func.FuncOp("main", kinds, ip=ir.InsertionPoint(module.body))
        entry.arg_attrs = [ir.DictAttr.get({"secret.secret": ir.UnitAttr.get()})] * len(inputs)
        with ir.InsertionPoint(entry.add_entry_block()):
            importer = _Importer(entry)
            importer.values.update(zip(secrets, entry.arguments, strict=True))
            importer.publics.update(publics)
            func.ReturnOp(importer.convert_all(results))
    returns_tuple = not program.call_spec.out_spec.is_leaf()
    return Source(module.operation, importer.bindings, inputs, result_types, returns_tuple)
