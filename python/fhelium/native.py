"""Python's access to the C++ compiler: contexts, pipelines, diagnostics and attribute fields."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.mlir._mlir_libs import _site_initialize_0 as library
from fhelium.mlir.passmanager import PassManager

__all__ = [
    "argument_attributes",
    "clone",
    "collect_remarks",
    "create_context",
    "describe",
    "diagnosed",
    "entry_of",
    "expand_pipeline",
    "fields",
    "find",
    "level_of",
    "library",
    "operations",
    "result_attributes",
    "run_pipeline",
    "set_argument_attribute",
    "set_result_attribute",
    "spell_pass",
]


def create_context(source_name: str = "<text>") -> ir.Context:
    """A context that starts no threads, so that it survives a fork. Parsed text goes by `source_name`."""
    context = ir.Context()
    context.source_name = source_name
    context.enable_multithreading(False)
    return context


def describe(location: ir.Location) -> str:
    """A location as a user knows it: a torch module and a line, or a line of the source text."""
    if location.is_a_name():
        inner = describe(location.child_loc)
        return f"{location.name_str} at {inner}" if inner else location.name_str
    if location.is_a_fused():
        return next(filter(None, map(describe, location.locations)), "")
    if location.is_a_callsite():
        return describe(location.callee)
    if not location.is_a_file():
        return ""
    name = (
        getattr(location.context, "source_name", "<text>") if location.filename == "-" else location.filename
    )
    return f"{name}:{location.start_line}" if location.start_line else name


def _spell(diagnostic: ir.Diagnostic) -> str:
    where = describe(diagnostic.location)
    return f"{where}: {diagnostic.message}" if where else diagnostic.message


@contextmanager
def diagnosed() -> Iterator[None]:
    """Turns the first error that MLIR reports into a `FheliumError`."""
    try:
        yield
    except ir.MLIRError as error:
        if not error.error_diagnostics:
            raise FheliumError(error.message) from None
        raise FheliumError(_spell(error.error_diagnostics[0])) from None


@contextmanager
def collect_remarks(context: ir.Context) -> Iterator[list[str]]:
    remarks: list[str] = []

    def handle(diagnostic: ir.Diagnostic) -> bool:
        is_remark = diagnostic.severity == ir.DiagnosticSeverity.REMARK
        if is_remark:
            remarks.append(_spell(diagnostic))
        return is_remark

    with context.attach_diagnostic_handler(handle):
        yield remarks


def spell_pass(name: str, **options: object) -> str:
    """A pass or a pipeline, as `fhelium-opt` takes it. Options that are None keep their defaults."""

    def spell(value: object) -> str:
        if isinstance(value, tuple | list):
            return ",".join(map(spell, value))
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if not re.fullmatch(r"[\w.+-]+", text):
            raise FheliumError(f"{value!r} is not a valid option of {name}")
        return text

    text = " ".join(f"{k.replace('_', '-')}={spell(v)}" for k, v in options.items() if v is not None)
    return f"{name}{{{text}}}" if text else name


def _parse_pipeline(text: str, context: ir.Context) -> PassManager:
    try:
        return PassManager.parse(f"builtin.module({text})", context)
    except ValueError as error:
        cause = str(error).partition("error: ")[2].partition("\n")[0] or "see `fhelium-opt --help`"
        raise FheliumError(f"{text!r} is not a valid pipeline: {cause}") from None


def expand_pipeline(text: str) -> list[str]:
    """The single passes that a textual pipeline stands for, each with its options."""
    flat = str(_parse_pipeline(text, create_context())).removeprefix("builtin.module(").removesuffix(")")
    passes, depth = [""], 0
    for character in flat:
        depth += (character in "({") - (character in ")}")
        if character == "," and not depth:
            passes.append("")
        else:
            passes[-1] += character
    return [" ".join(each.split()).replace("{ ", "{") for each in passes if each]


def run_pipeline(module: ir.Operation, name: str, **options: object) -> None:
    """Runs a pass or a pipeline in place."""
    with diagnosed():
        _parse_pipeline(spell_pass(name, **options), module.context).run(module)


def clone(module: ir.Operation) -> ir.Operation:
    return module.clone(ip=False).operation


def operations(parent: ir.Operation) -> list[ir.Operation]:
    """The ops in the body of a module or a function."""
    return [op.operation for op in parent.regions[0].blocks[0].operations]


def find(root: ir.Operation, name: str) -> list[ir.Operation]:
    """The ops within `root` that have this name, or a discardable attribute of this name."""
    return [op.operation for op in library.find(root, name)]


def level_of(module: ir.Operation) -> str:
    """One of "tensor", "rotom", "fhe", "rns" or "plan"."""
    return library.level(entry_of(module))


def entry_of(module: ir.Operation) -> ir.Operation:
    """The function that the passes compile: the only public one or, among several, `@main`."""
    functions = [
        op
        for op in operations(module)
        if op.name == "func.func"
        and ("sym_visibility" not in op.attributes or op.attributes["sym_visibility"].value == "public")
    ]
    if len(functions) > 1:
        functions = [op for op in functions if op.attributes["sym_name"].value == "main"]
    if len(functions) != 1:
        raise FheliumError(
            "cannot tell which function to compile: keep one public function, or name it @main"
        )
    return functions[0]


def _attributes_at(function: ir.Operation, name: str, index: int) -> dict[str, ir.Attribute]:
    found = function.attributes[name][index] if name in function.attributes else ()
    return {entry.name: entry.attr for entry in found}


def argument_attributes(function: ir.Operation, index: int) -> dict[str, ir.Attribute]:
    return _attributes_at(function, "arg_attrs", index)


def result_attributes(function: ir.Operation, index: int) -> dict[str, ir.Attribute]:
    return _attributes_at(function, "res_attrs", index)


def _set_attribute_at(
    function: ir.Operation, kind: str, count: int, index: int, **entry: ir.Attribute
) -> None:
    with function.context:
        entries = (
            list(function.attributes[kind]) if kind in function.attributes else [ir.DictAttr.get()] * count
        )
        entries[index] = ir.DictAttr.get(_attributes_at(function, kind, index) | entry)
        function.attributes[kind] = ir.ArrayAttr.get(entries)


def set_argument_attribute(function: ir.Operation, index: int, name: str, value: ir.Attribute) -> None:
    count = len(function.attributes["function_type"].value.inputs)
    _set_attribute_at(function, "arg_attrs", count, index, **{name: value})


def set_result_attribute(function: ir.Operation, index: int, name: str, value: ir.Attribute) -> None:
    count = len(function.attributes["function_type"].value.results)
    _set_attribute_at(function, "res_attrs", count, index, **{name: value})


def fields(subject: ir.Attribute | ir.Type) -> dict[str, Any]:
    """The parameters of one of our attributes or types. Any other has none."""
    found = (
        library.type_fields(subject) if isinstance(subject, ir.Type) else library.attribute_fields(subject)
    )
    return {field.name: _to_python(field.attr) for field in found or ()}


def _to_python(attribute: ir.Attribute) -> Any:
    if isinstance(attribute, ir.ArrayAttr):
        return tuple(map(_to_python, attribute))
    is_plain = isinstance(
        attribute, ir.BoolAttr | ir.IntegerAttr | ir.FloatAttr | ir.StringAttr | ir.TypeAttr
    )
    return attribute.value if is_plain else attribute
