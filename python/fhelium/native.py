"""Python's access to the C++ compiler: contexts, pipelines, diagnostics and attribute fields."""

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
    "fields",
    "library",
    "operations",
    "result_attributes",
    "run_pipeline",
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


def run_pipeline(module: ir.Operation, name: str, **options: object) -> None:
    """Runs a registered pipeline in place. Options that are None keep their defaults."""

    def spell(value: object) -> str:
        return ",".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()

    text = " ".join(f"{k.replace('_', '-')}={spell(v)}" for k, v in options.items() if v is not None)
    with diagnosed():
        PassManager.parse(f"builtin.module({name}{{{text}}})", module.context).run(module)


def clone(module: ir.Operation) -> ir.Operation:
    return module.clone(ip=False).operation


def operations(parent: ir.Operation) -> list[ir.Operation]:
    """The ops in the body of a module or a function."""
    return [op.operation for op in parent.regions[0].blocks[0].operations]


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


def fields(subject: ir.Attribute | ir.Type) -> dict[str, Any]:
    """The parameters of one of our attributes or types. Any other has none."""
    found = (
        library.type_fields(subject) if isinstance(subject, ir.Type) else library.attribute_fields(subject)
    )
    return {
        field.name: tuple(field.attr) if isinstance(field.attr, ir.DenseI64ArrayAttr) else field.attr.value
        for field in found or ()
    }
