"""Launch plans: `rns` programs compiled to kernels, and bound to their materials."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhelium import native
from fhelium.backend.host import Invoke, Sample
from fhelium.backend.implementations import Implementation
from fhelium.backend.materials import read_materials, view_for_kernels
from fhelium.backend.memory import RowPool, Rows
from fhelium.backend.workspace import ResourceRequirement
from fhelium.errors import FheliumError
from fhelium.mlir import ir

_ISAS = ("host", "avx512-ifma", "avx512", "avx2", "neon", "scalar")
_UNREAD = np.zeros((1, 1), np.int64)


def selected_isa() -> str:
    isa = os.environ.get("FHELIUM_ISA") or "host"
    if isa not in _ISAS:
        raise FheliumError(f"FHELIUM_ISA is {isa!r}; choose one of {', '.join(_ISAS)}")
    return isa


def _cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return Path(os.environ.get("FHELIUM_CACHE") or home / "fhelium")


def check_rows(name: str, rows: object, shape: tuple[int, ...]) -> None:
    """Kernels trust their pointers, so every buffer passes through here."""
    if not (
        isinstance(rows, np.ndarray)
        and rows.dtype == np.int64
        and rows.shape == shape
        and rows.strides[1] == rows.itemsize
        and rows.flags.aligned
    ):
        raise FheliumError(f"{name} must be int64 rows of shape {list(shape)}, with adjacent words")


class LaunchPlan:
    """Machine code for one program. `materials` and `handles` are what it needs besides its inputs."""

    def __init__(self, module: ir.Operation, registry: Mapping[str, Implementation]) -> None:
        """Lowers `module`, whose operands are prepared, in place."""
        inputs = len(native.entry_of(module).attributes["function_type"].value.inputs)
        native.run_pipeline(module, "rns-plan-launches", isa=selected_isa())
        self.native = native.library.Plan(module, str(_cache_folder()))
        entry, declared = native.entry_of(module), read_materials(module)
        arguments = list(entry.regions[0].blocks[0].arguments)
        shapes = [tuple(argument.type.shape) for argument in arguments]
        self.input_shapes, self.output_shapes = shapes[:inputs], shapes[inputs:]

        self.handles: list[ResourceRequirement] = []
        self.hosts: list[Sample | Invoke] = []
        self.buffers: list[str | tuple[int, ...] | None] = []
        """After the arguments: a material that kernels read, rows of some shape, or nothing."""
        symbols, numbers = [], {argument: number for number, argument in enumerate(arguments)}
        for op in native.operations(entry):
            if op.name == "material.resource":
                self.handles.append(ResourceRequirement(op.attributes["symbol"].value, op.result.type.kind))
            elif op.name == "material.ref":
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


class BoundPlan:
    """A plan with its Tensors, which it neither copies nor lets go. Several threads may run it at once."""

    def __init__(
        self, plan: LaunchPlan, tensors: Mapping[str, object], handles: Mapping[str, object] | None = None
    ) -> None:
        self.plan, self._handles = plan, handles or {}
        self.tensors = {
            symbol: material.check(tensors[symbol]) for symbol, material in plan.materials.items()
        }
        self._buffers: list[NDArray[Any]] = [
            view_for_kernels(each, self.tensors[each]) if isinstance(each, str) else _UNREAD
            for each in plan.buffers
        ]
        self._results = [RowPool(*shape) for shape in plan.output_shapes]
        first = len(plan.input_shapes) + len(plan.output_shapes)
        self._temporaries = {
            number: RowPool(*each)
            for number, each in enumerate(plan.buffers, first)
            if isinstance(each, tuple)
        }

    def run(
        self,
        inputs: Sequence[Rows],
        *,
        handles: Mapping[str, object] | None = None,
        out: Sequence[Rows] | None = None,
        threads: int = 1,
    ) -> Sequence[Rows]:
        """The program's results. `out` supplies their memory, and `handles` replace the bound ones."""
        plan = self.plan
        if len(inputs) != len(plan.input_shapes):
            raise FheliumError(f"the program takes {len(plan.input_shapes)} input(s), not {len(inputs)}")
        for rows, shape in zip(inputs, plan.input_shapes, strict=True):
            check_rows("an input", rows, shape)
        if out is None:
            out = [pool.take() for pool in self._results]
        else:
            for rows, shape in zip(out, plan.output_shapes, strict=True):
                check_rows("an output", rows, shape)
        buffers = [*inputs, *out, *self._buffers]
        for number, pool in self._temporaries.items():
            buffers[number] = pool.take()

        def run_host(index: int) -> None:
            plan.hosts[index].run(buffers, self.tensors, handles or self._handles)

        plan.native.run(buffers, threads, run_host)
        return out
