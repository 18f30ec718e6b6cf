"""Reads `.mlir` and `.mlirbc` files, and modules that were built in Python."""

import re
from collections.abc import Sequence
from pathlib import Path

import torch

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.frontend.ciphertexts import describe_ciphertexts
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
from fhelium.frontend.trial_parse import check_survives
from fhelium.mlir import ir
from fhelium.text_guard import check_text

_BYTECODE_MAGIC = b"ML\xefR"
_FOREIGN_OP = re.compile(r"(?:Dialect `\w+' not found for )?custom op '([\w.]+)'(?: is unknown|\s*$)")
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
    if isinstance(kind, ir.OpaqueType) and kind.dialect_namespace == "secret":
        raise FheliumError(
            f"{native.describe(where)}: {kind} is not supported; give an argument its plain type and the "
            "attribute {secret.secret}"
        )
    raise FheliumError(
        f"{native.describe(where)}: {kind} is not supported; CKKS computes on real numbers, so arguments "
        "and results are f32 or f64 tensors of static shape, without a layout"
    )


def load(path: Path, examples: Sequence[object]) -> Source:
    """`examples` has one entry per argument, and may be empty if all arguments are secret."""
    content = _read(path)
    check_survives(str(path), content)
    return _parse(str(path), content, examples)


def read_module(module: ir.Operation, examples: Sequence[object]) -> Source:
    """The same for a copy of `module`."""
    with native.diagnosed():
        module.verify()
    text = module.get_asm(enable_debug_info=True)
    check_text("the module", text)
    return _parse("the module", text, examples)


def _parse(path: str, content: str | bytes, examples: Sequence[object]) -> Source:
    context = native.create_context(path)
    context.allow_unregistered_dialects = True
    try:
        with native.diagnosed():
            module = ir.Module.parse(content, context).operation
    except FheliumError as error:
        if foreign := _FOREIGN_OP.search(str(error)):
            raise FheliumError(
                f"{str(error)[: foreign.start()]}'{foreign[1]}' is not supported; lower the program to the "
                "dialects linalg, tensor, arith, math, affine and scf"
            ) from None
        raise
    if all(op.name != "func.func" for op in native.operations(module)):
        raise FheliumError(f"{path} has no function; write the program as a func.func at the top level")
    entry = native.entry_of(module)
    _check_ranks(module)
    where, function = native.describe(entry.location), entry.attributes["function_type"].value
    if examples and len(examples) != len(function.inputs):
        raise FheliumError(
            f"{where}: the function has {len(function.inputs)} argument(s), but {len(examples)} were given"
        )

    level = native.level_of(module)
    if level in ("rns", "plan") or (level != "fhe" and "fhe.parameters" in module.attributes):
        raise FheliumError(f"{path} is already compiled; build takes a tensor program or an fhe program")
    # Passes would take a range on a computed value for proven. A claim is a domain, which gets a guard.
    for op in native.find(module, "material.range"):
        if level == "tensor" and op.name != "material.ref":
            del op.attributes["material.range"]
    if level == "fhe":
        arguments, results = describe_ciphertexts(module, entry)
    else:
        arguments, results = (
            [_describe_type(kind, entry.location) for kind in kinds]
            for kinds in (function.inputs, function.results)
        )

    inputs, bindings = [], {}
    for position, (kind, declared) in enumerate(zip(function.inputs, arguments, strict=True)):
        attributes = native.argument_attributes(entry, position)
        is_secret = level == "fhe" or "secret.secret" in attributes
        example = examples[position] if examples else None
        if isinstance(example, Public if is_secret else Secret):
            raise FheliumError(
                f"{where}: argument {position} is given as {type(example).__name__}, but "
                f"{'has' if is_secret else 'lacks'} the attribute {{secret.secret}}, which decides"
            )
        tensor = unwrap(position, example, not is_secret) if examples else None
        if tensor is not None and tensor.shape != declared.shape:
            holds = f", which holds shape {list(declared.shape)}" if level == "fhe" else ""
            raise FheliumError(
                f"{where}: argument {position} is a {kind}{holds}, not of shape {list(tensor.shape)}"
            )
        if is_secret:
            limits = example.range if isinstance(example, Secret) else None
            if limits is None and "material.range" in attributes:
                limits = attributes["material.range"].low, attributes["material.range"].high
            if isinstance(example, Secret) and example.layout is not None:
                if level == "fhe":
                    raise FheliumError(
                        f"{where}: give the layout of a ciphertext in its attribute fhe.tensor"
                    )
                with context:
                    layout = parse_layout(str(example.layout), declared.shape)
                native.set_argument_attribute(entry, position, "rotom.layout", layout)
            inputs.append(SecretArgument(position, position, declared, tensor, limits))
        elif tensor is not None:
            bindings[f"arg{position}"] = tensor
        elif any(
            "secret.secret" in native.argument_attributes(entry, i) for i in range(len(function.inputs))
        ):
            raise FheliumError(f"{where}: argument {position} is public; give a tensor for every argument")
    return Source(module, bindings, tuple(inputs), tuple(results), len(results) > 1)
