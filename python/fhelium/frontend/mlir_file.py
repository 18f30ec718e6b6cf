"""Reads `.mlir` and `.mlirbc` files."""

from collections.abc import Sequence
from pathlib import Path

import torch

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.frontend.layouts import parse_layout
from fhelium.frontend.source import (
    Public,
    Secret,
    SecretArgument,
    Source,
    TensorType,
    check_rank,
    unwrap,
)
from fhelium.mlir import ir
from fhelium.text_guard import check_text

_BYTECODE_MAGIC = b"ML\xefR"
_DTYPES = {"f32": torch.float32, "f64": torch.float64}


def _read(path: Path) -> str | bytes:
    try:
        content = path.read_bytes()
        if content.startswith(_BYTECODE_MAGIC):
            return content
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise FheliumError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise FheliumError(f"{path} is neither MLIR bytecode nor UTF-8 text; save it as UTF-8") from None
    except ValueError:
        raise FheliumError(f"{str(path)!r} is not a valid path") from None
    check_text(str(path), text)
    return text


def _check_ranks(op: ir.Operation) -> None:
    pending = [op]
    while pending:
        op = pending.pop()
        blocks = [block for region in op.regions for block in region.blocks]
        for value in (*op.results, *(argument for block in blocks for argument in block.arguments)):
            if isinstance(value.type, ir.RankedTensorType):
                check_rank(f"{native.describe(op.location)}: a tensor", value.type.shape)
        pending += [inner.operation for block in blocks for inner in block.operations]


def _pin_argument(entry: ir.Operation, position: int, layout: str, shape: Sequence[int]) -> None:
    with entry.context:
        count = len(entry.attributes["function_type"].value.inputs)
        attributes = [native.argument_attributes(entry, i) for i in range(count)]
        attributes[position]["rotom.layout"] = parse_layout(layout, shape)
        entry.attributes["arg_attrs"] = ir.ArrayAttr.get(list(map(ir.DictAttr.get, attributes)))


def _describe_type(kind: ir.Type, where: ir.Location) -> TensorType:
    if str(kind) in _DTYPES:
        return TensorType((), _DTYPES[str(kind)])
    if (
        isinstance(kind, ir.RankedTensorType)
        and kind.has_static_shape
        and kind.encoding is None
        and str(kind.element_type) in _DTYPES
    ):
        return TensorType(tuple(kind.shape), _DTYPES[str(kind.element_type)])
    raise FheliumError(
        f"{native.describe(where)}: {kind} is not supported; CKKS computes on real numbers, so arguments "
        "and results are f32 or f64 tensors of static shape, without a layout"
    )


def load(path: Path, examples: Sequence[object]) -> Source:
    """`examples` has one entry per argument, and may be empty if all arguments are secret."""
    context = native.create_context(str(path))
    context.allow_unregistered_dialects = True
    with native.diagnosed():
        module = ir.Module.parse(_read(path), context).operation
    if "fhe.parameters" in module.attributes:
        raise FheliumError(f"{path} is already compiled; build takes a tensor program, and a CkksConfig")
    if all(op.name != "func.func" for op in native.operations(module)):
        raise FheliumError(f"{path} has no function; write the program as a func.func at the top level")
    entry = native.entry_of(module)
    _check_ranks(entry)
    where, function = native.describe(entry.location), entry.attributes["function_type"].value
    if examples and len(examples) != len(function.inputs):
        raise FheliumError(
            f"{where}: the function has {len(function.inputs)} argument(s), but {len(examples)} were given"
        )

    inputs, bindings = [], {}
    for position, kind in enumerate(function.inputs):
        declared = _describe_type(kind, entry.location)
        attributes = native.argument_attributes(entry, position)
        is_secret = "secret.secret" in attributes
        example = examples[position] if examples else None
        if isinstance(example, Public if is_secret else Secret):
            raise FheliumError(
                f"{where}: argument {position} is given as {type(example).__name__}, but "
                f"{'has' if is_secret else 'lacks'} the attribute {{secret.secret}}, which decides"
            )
        tensor = unwrap(position, example, not is_secret) if examples else None
        if tensor is not None and tensor.shape != declared.shape:
            raise FheliumError(f"{where}: argument {position} is a {kind}, not of shape {list(tensor.shape)}")
        if is_secret:
            limits = example.range if isinstance(example, Secret) else None
            if limits is None and "material.range" in attributes:
                fact = native.fields(attributes["material.range"])
                limits = fact["low"], fact["high"]
            if isinstance(example, Secret) and example.layout is not None:
                _pin_argument(entry, position, str(example.layout), declared.shape)
            inputs.append(SecretArgument(position, declared, tensor, limits))
        elif tensor is not None:
            bindings[f"arg{position}"] = tensor
        elif any(
            "secret.secret" in native.argument_attributes(entry, i) for i in range(len(function.inputs))
        ):
            raise FheliumError(f"{where}: argument {position} is public; give a tensor for every argument")
    results = tuple(_describe_type(kind, entry.location) for kind in function.results)
    return Source(module, bindings, tuple(inputs), results, len(results) > 1)
