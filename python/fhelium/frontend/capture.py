"""Captures a torch module or function with `torch.export`, and keeps its Tensors live."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import Graph, Node

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.frontend import linalg
from fhelium.frontend.decomposition import decompose
from fhelium.frontend.export import Exported, export
from fhelium.frontend.graph import simplify, type_of
from fhelium.frontend.importer import Importer
from fhelium.frontend.layouts import parse_layout
from fhelium.frontend.repeatable import check_repeatable
from fhelium.frontend.source import Public, Secret, SecretArgument, Source, TensorType, is_untyped, unwrap
from fhelium.mlir import ir
from fhelium.mlir.dialects import func


def _describe_secret(position: int, argument: int, example: object, tensor: torch.Tensor) -> SecretArgument:
    if not tensor.dtype.is_floating_point:
        raise FheliumError(f"argument {position} is {tensor.dtype}; convert it with .float()")
    if not tensor.numel():
        raise FheliumError(f"argument {position} is empty")
    kind = TensorType(tuple(tensor.shape), torch.get_default_dtype() if is_untyped(example) else tensor.dtype)
    return SecretArgument(
        position, argument, kind, tensor, example.range if isinstance(example, Secret) else None
    )


def _find_results(exported: Exported, graph: Graph, secrets: Sequence[Node]) -> list[Node]:
    program, results = exported.program, []
    outputs: Any = graph.output_node().args[0]
    for spec, value in zip(program.graph_signature.output_specs, outputs, strict=True):
        if spec.kind == OutputKind.USER_OUTPUT:
            results.append(value)
        elif spec.kind != OutputKind.USER_INPUT_MUTATION or all(spec.target != s.target for s in secrets):
            raise exported.refuse_write(str(spec.target))
    structure = program.call_spec.out_spec
    is_flat = structure.is_leaf() or (
        issubclass(structure.type, tuple | list) and structure.num_nodes == len(results) + 1
    )
    if not results or not is_flat or not all(isinstance(node, Node) for node in results):
        raise FheliumError("the model must return a tensor, or a tuple of tensors")
    check_repeatable(results)
    for index, kind in enumerate(map(type_of, results)):
        if not kind.dtype.is_floating_point:
            raise FheliumError(f"result {index} is {kind.dtype}; return floating-point tensors")
        if 0 in kind.shape:
            raise FheliumError(f"result {index} is empty")
    return results


def _mark_secret(example: object, shape: Sequence[int]) -> ir.DictAttr:
    attributes = {"secret.secret": ir.UnitAttr.get()}
    if isinstance(example, Secret) and example.layout is not None:
        attributes["rotom.layout"] = parse_layout(str(example.layout), shape)
    return ir.DictAttr.get(attributes)


def capture(source: object, examples: Sequence[object]) -> Source:
    """`source` is a module, a function or an `ExportedProgram`."""
    tensors = [unwrap(i, example, isinstance(example, Public)) for i, example in enumerate(examples)]
    positions = [position for position, example in enumerate(examples) if not isinstance(example, Public)]
    if not positions:
        raise FheliumError("nothing is secret: give an example of each argument, as in build(model, x)")
    inputs = tuple(_describe_secret(i, k, examples[i], tensors[i]) for k, i in enumerate(positions))

    # Python floats keep their precision, but the model sees them in the dtype of a secret.
    dtypes = {secret.position: secret.type.dtype for secret in inputs}
    traced = [
        t.to(dtypes.get(i, inputs[0].type.dtype)) if is_untyped(examples[i]) and t.is_floating_point() else t
        for i, t in enumerate(tensors)
    ]
    exported = export(source, traced, positions)
    graph = simplify(exported.program.graph)
    specs, arguments, weights = exported.program.graph_signature.input_specs, [], {}
    for spec, node in zip(specs, graph.find_nodes(op="placeholder"), strict=True):
        if spec.kind == InputKind.USER_INPUT:
            arguments.append(node)
        elif spec.target in exported.weights:
            weights[node] = exported.weights[spec.target]
    expected, given = [list(type_of(node).shape) for node in arguments], [list(t.shape) for t in tensors]
    if expected != given:
        raise FheliumError(f"the model was exported for arguments of shapes {expected}, not {given}")
    secrets = [arguments[position] for position in positions]
    weights |= {node: (f"arg{i}", tensors[i]) for i, node in enumerate(arguments) if i not in dtypes}
    results = _find_results(exported, graph, secrets)
    result_types = tuple(map(type_of, results))
    results = decompose(results, secrets)

    with native.create_context(), ir.Location.unknown():
        module = ir.Module.create()
        kinds = (
            [linalg.tensor_type(s.type.shape) for s in inputs],
            [linalg.tensor_type(r.shape) for r in result_types],
        )
        entry = func.FuncOp("main", kinds, ip=ir.InsertionPoint(module.body))
        entry.arg_attrs = [_mark_secret(examples[s.position], s.type.shape) for s in inputs]
        with ir.InsertionPoint(entry.add_entry_block()):
            importer = Importer(entry, secrets, weights)
            func.ReturnOp(importer.convert_all(results))
    returns_tuple = not exported.program.call_spec.out_spec.is_leaf()
    return Source(
        module.operation, importer.bindings, inputs, result_types, returns_tuple, importer.derivation
    )
