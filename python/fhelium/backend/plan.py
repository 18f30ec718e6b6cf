"""Launch plans: `rns` programs as kernels and their calls, for any device."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

import torch

from fhelium import native
from fhelium.backend.host import Invoke, Sample
from fhelium.backend.implementations import Implementation
from fhelium.backend.materials import read_materials
from fhelium.backend.memory import Rows
from fhelium.errors import FheliumError
from fhelium.mlir import ir

AnyRows = Rows | torch.Tensor
"""An array is on the host, and a Tensor on a GPU."""


def cache_folder() -> str:
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return str(os.environ.get("FHELIUM_CACHE") or home / "fhelium")


class LaunchPlan:
    """What a program's kernels and host ops read and write."""

    def __init__(self, module: ir.Operation, registry: Mapping[str, Implementation], isa: str) -> None:
        """Lowers `module`, whose operands are prepared, in place."""
        inputs = len(native.entry_of(module).attributes["function_type"].value.inputs)
        native.run_pipeline(module, "rns-plan-launches", isa=isa)
        entry, declared = native.entry_of(module), read_materials(module)
        arguments = list(entry.regions[0].blocks[0].arguments)
        shapes = [tuple(argument.type.shape) for argument in arguments]
        self.input_shapes, self.output_shapes = shapes[:inputs], shapes[inputs:]

        self.hosts: list[Sample | Invoke] = []
        self.buffers: list[str | tuple[int, ...] | None] = []
        """After the arguments: a material that kernels read, rows of some shape, or nothing."""
        symbols, numbers = [], {argument: number for number, argument in enumerate(arguments)}
        for op in native.operations(entry):
            if op.name == "material.ref":
                numbers[op.result] = len(numbers)
                symbols.append(op.attributes["symbol"].value)
                is_read = any(use.owner.name == "rns.call" for use in op.result.uses)
                self.buffers.append(symbols[-1] if is_read else None)
            elif op.name in ("rns.staging", "rns.sample", "material.invoke"):
                numbers[op.result] = len(numbers)
                self.buffers.append(tuple(op.result.type.shape))
                if op.name != "rns.staging":
                    self.hosts.append(
                        Sample(op, numbers) if op.name == "rns.sample" else Invoke(op, numbers, registry)
                    )
        self.materials = {symbol: declared[symbol] for symbol in symbols}

    def check_materials(self, tensors: Mapping[str, object]) -> dict[str, torch.Tensor]:
        return {symbol: material.check(tensors[symbol]) for symbol, material in self.materials.items()}

    def check_count(self, inputs: Sequence[object]) -> None:
        if len(inputs) != len(self.input_shapes):
            raise FheliumError(f"the program takes {len(self.input_shapes)} input(s), not {len(inputs)}")


class BoundProgram(Protocol):
    """A program with its Tensors and handles. Several threads may run it at once."""

    def run(self, inputs: Sequence[AnyRows], *, threads: int = 1) -> Sequence[AnyRows]: ...


class LoadedProgram(Protocol):
    """A plan with its kernels compiled for one device."""

    plan: LaunchPlan

    def bind(self, tensors: Mapping[str, object], handles: Mapping[str, object]) -> BoundProgram: ...
