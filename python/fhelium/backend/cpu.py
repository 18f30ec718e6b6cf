"""Runs launch plans on the CPU."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhelium import native
from fhelium.backend.implementations import Implementation
from fhelium.backend.materials import view_for_kernels
from fhelium.backend.memory import RowPool, Rows, check_rows
from fhelium.backend.plan import AnyRows, LaunchPlan, cache_folder
from fhelium.errors import FheliumError
from fhelium.mlir import ir

_ISAS = ("host", "avx512-ifma", "avx512", "avx2", "neon", "scalar")
_UNREAD = np.zeros((1, 1), np.int64)


def selected_isa() -> str:
    isa = os.environ.get("FHELIUM_ISA") or "host"
    if isa not in _ISAS:
        raise FheliumError(f"FHELIUM_ISA is {isa!r}; choose one of {', '.join(_ISAS)}")
    return isa


def _locate(array: NDArray[Any]) -> tuple[int, int]:
    return array.ctypes.data, array.strides[0]


class CpuProgram:
    """Machine code for one program. It lowers `module` in place."""

    def __init__(self, module: ir.Operation, registry: Mapping[str, Implementation]) -> None:
        self.plan = LaunchPlan(module, registry, selected_isa())
        self.native = native.library.Plan(module, cache_folder())

    def bind(self, tensors: Mapping[str, object], handles: Mapping[str, object]) -> "BoundCpuProgram":
        return BoundCpuProgram(self, tensors, handles)


class BoundCpuProgram:
    """A program with its Tensors, which it neither copies nor lets go. Several threads may run it at once."""

    def __init__(
        self, program: CpuProgram, tensors: Mapping[str, object], handles: Mapping[str, object]
    ) -> None:
        plan = program.plan
        self.program, self.tensors, self._handles = program, plan.check_materials(tensors), handles
        first = len(plan.input_shapes) + len(plan.output_shapes)
        self._buffers: list[NDArray[Any]] = [_UNREAD] * first + [
            view_for_kernels(each, self.tensors[each]) if isinstance(each, str) else _UNREAD
            for each in plan.buffers
        ]
        self._places = np.array(list(map(_locate, self._buffers)), np.int64)
        self._results = [RowPool(*shape) for shape in plan.output_shapes]
        self._temporaries = {
            number: RowPool(*each)
            for number, each in enumerate(plan.buffers, first)
            if isinstance(each, tuple)
        }

    def run(
        self,
        inputs: Sequence[AnyRows],
        *,
        handles: Mapping[str, object] | None = None,
        out: Sequence[Rows] | None = None,
        threads: int = 1,
    ) -> Sequence[Rows]:
        """The program's results. `out` supplies their memory, and `handles` replace the bound ones."""
        plan = self.program.plan
        plan.check_count(inputs)
        given = [check_rows("an input", *each) for each in zip(inputs, plan.input_shapes, strict=True)]
        if out is None:
            out = [pool.take() for pool in self._results]
        else:
            out = [check_rows("an output", *each) for each in zip(out, plan.output_shapes, strict=True)]
        buffers, places = self._buffers.copy(), self._places.copy()
        for number, rows in (
            *enumerate((*given, *out)),
            *((n, pool.take()) for n, pool in self._temporaries.items()),
        ):
            buffers[number], places[number] = rows, _locate(rows)

        def run_host(index: int) -> None:
            plan.hosts[index].run(buffers, self.tensors, handles or self._handles)

        self.program.native.run(places, threads, run_host)
        return out
