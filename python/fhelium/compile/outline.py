"""What a program computes, apart from how: without schedules, implementations, keys and tables."""

import hashlib

from fhelium import native
from fhelium.compile._materials import count_inputs
from fhelium.mlir import ir

_HOW = {
    "names",
    "operandSegmentSizes",
    "rns.schedule",
    "material.implementation",
    "material.needs",
    "fhe.noise",
}


def digest_computation(module: ir.Operation) -> str:
    entry, digest = native.entry_of(module), hashlib.sha256()
    names = {argument: str(argument.arg_number) for argument in entry.regions[0].blocks[0].arguments}
    for op in native.operations(entry):
        settings = [f"{name}={value}" for name, value in op.attributes.items() if name not in _HOW]
        inputs = [names[operand] for operand in list(op.operands)[: count_inputs(op)]]
        bodies = [op.get_asm(use_local_scope=True).partition("^")[2]] if op.regions else []
        text = repr((op.name, settings, inputs, [str(result.type) for result in op.results], bodies))
        name = hashlib.sha256(text.encode()).hexdigest()
        names.update(dict.fromkeys(op.results, name))
        # References count only where something computes on them.
        if op.name not in ("material.ref", "material.resource"):
            digest.update(name.encode())
    return digest.hexdigest()
