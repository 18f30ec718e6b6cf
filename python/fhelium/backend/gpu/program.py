"""Runs a launch plan on a GPU: one graph for each stretch between host ops, over memory that stays put.

Kernels find their operands through one table of addresses. Each binding has its own contents for that
table, so another client's keys need no other graph.
"""

import math
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import torch

from fhelium import native
from fhelium.backend.gpu.device import Gpu, Grid
from fhelium.backend.gpu.tables import Batch, BatchTables, Rectangle
from fhelium.backend.gpu.uploads import Upload, Uploads
from fhelium.backend.implementations import Implementation
from fhelium.backend.materials import get_version
from fhelium.backend.memory import RowPool, check_rows
from fhelium.backend.plan import AnyRows, LaunchPlan
from fhelium.errors import FheliumError
from fhelium.mlir import ir


def _view(table: torch.Tensor, rectangle: Rectangle) -> torch.Tensor:
    return table.narrow(0, rectangle.start, rectangle.calls * rectangle.stride).view(-1, rectangle.stride)


class GpuProgram:
    """Kernels, graphs and working memory for one program. It lowers `module` in place."""

    def __init__(self, module: ir.Operation, registry: Mapping[str, Implementation], gpu: Gpu) -> None:
        self.gpu, self.uploads, self.lock = gpu, Uploads(gpu), threading.RLock()
        self.plan = plan = LaunchPlan(module, registry, gpu.isa)
        self.tables = tables = BatchTables(module)
        self.defined = {op.attributes["symbol"].value for op in native.find(module, "material.define")}
        # Operands count the arena and the padding first, and host ops begin at the arguments.
        shapes = [tables.arena, (0, 0), *plan.input_shapes, *plan.output_shapes, *plan.buffers]
        self._sizes = np.array(list(map(self._describe, shapes)), np.int64)
        kernels = [(gpu.load(op), op.attributes["known_block_size"][0]) for op in tables.kernels]

        with self.allocating():
            self.memory = {
                number: torch.empty(shape, dtype=torch.int64, device=gpu.device)
                for number, shape in enumerate(shapes, -2)
                if isinstance(shape, tuple)
            }
            self._words = torch.from_numpy(tables.words).to(gpu.device)
            self._limbs = torch.empty(len(tables.rows), dtype=torch.int64, device=gpu.device)
            self._extents = torch.from_numpy(self._sizes[tables.buffers, 1])

        def arrange(batch: Batch) -> Grid:
            function, threads = kernels[batch.kernel]
            limbs, extents = (_view(table, batch.limbs) for table in (self._limbs, self._extents))
            return Grid(function, batch.blocks, threads, limbs, _view(self._words, batch.words), extents)

        self.graphs = [
            gpu.record([list(map(arrange, each)) for each in run]) if run else None for run in tables.runs
        ]
        self._stream, self._addresses = gpu.get_stream(), self._limbs
        self._stages: dict[int, torch.Tensor] = {}

    def _describe(self, buffer: str | tuple[int, ...] | None) -> tuple[int, int]:
        """The entries of a buffer's first axis, and the bytes of each."""
        if not isinstance(buffer, str):
            return (buffer[0], 8 * buffer[1]) if buffer else (0, 0)
        material = self.plan.materials[buffer]
        first, *rest = (size or 0 for size in material.shape)
        return first, (material.dtype or torch.int64).itemsize * math.prod(rest)

    @contextmanager
    def allocating(self) -> Iterator[None]:
        try:
            # Memory from inference mode could not be written outside it.
            with torch.inference_mode(False):
                yield
        except torch.OutOfMemoryError:
            needed = self._sizes.prod(axis=1).sum()
            raise FheliumError(
                f"{self.gpu.device} has too little free memory: the program needs {needed / 1e6:.1f} MB "
                "with one client's keys; free some, or link with device='cpu'"
            ) from None

    def get_stage(self, number: int) -> torch.Tensor:
        """Host memory for a buffer's rows, without the padding for which torch would make a new copy."""
        if number not in self._stages:
            rows = self.memory[number]
            self._stages[number] = torch.empty(rows.shape, dtype=rows.dtype, pin_memory=rows.is_cuda)
        return self._stages[number]

    def bind(self, tensors: Mapping[str, object], handles: Mapping[str, object]) -> "BoundGpuProgram":
        with self.lock, self.allocating():
            return BoundGpuProgram(self, tensors, handles)

    def select(self, addresses: torch.Tensor, materials: Sequence[torch.Tensor]) -> None:
        """Readies the current stream to run with one binding. The caller holds the lock."""
        stream = self.gpu.get_stream()
        if addresses is not self._addresses or stream != self._stream:
            self.gpu.take_over(
                self._stream, [addresses, self._limbs, self._words, *self.memory.values(), *materials]
            )
            self._limbs.copy_(addresses)
            self._stream, self._addresses = stream, addresses


class BoundGpuProgram:
    """A program with its Tensors. Those on the GPU are read where they are. Calls take turns."""

    def __init__(
        self, program: GpuProgram, tensors: Mapping[str, object], handles: Mapping[str, object]
    ) -> None:
        plan, tables = program.plan, program.tables
        self.program, self.tensors, self._handles = program, plan.check_materials(tensors), handles
        self._results = [RowPool(*shape) for shape in plan.output_shapes]
        self._uploads: list[tuple[torch.Tensor, Upload, bool]] = []
        self._materials: dict[int, torch.Tensor] = {}
        first = len(plan.input_shapes) + len(plan.output_shapes)
        for number, symbol in enumerate(plan.buffers, first):
            if isinstance(symbol, str):
                tensor = self.tensors[symbol]
                upload = program.uploads.get(symbol, tensor)
                self._materials[number] = upload.copy if upload else tensor
                # Nothing but its contents tells whether a material of the user's own has changed.
                is_free = plan.materials[symbol].description is None and symbol not in program.defined
                self._uploads += [(tensor, upload, is_free)] if upload else []

        places = np.zeros((2 + first + len(plan.buffers), 2), np.int64)
        for number, tensor in (program.memory | self._materials).items():
            places[2 + number] = tensor.data_ptr(), tensor.stride(0) * tensor.itemsize
        starts, strides = places[tables.buffers].T
        self._addresses = torch.from_numpy(starts + tables.rows * strides).to(program.gpu.device)

    def _run_host(self, index: int) -> None:
        host, memory = self.program.plan.hosts[index], self.program.memory
        buffers = {number: memory[number].to("cpu", copy=True).numpy() for number in host.reads}
        buffers[host.result] = np.empty(memory[host.result].shape, np.int64)
        host.run(buffers, self.tensors, self._handles)
        memory[host.result].copy_(torch.from_numpy(buffers[host.result]))

    def run(self, inputs: Sequence[AnyRows], *, threads: int = 1) -> Sequence[AnyRows]:
        """Tensors give Tensors on the GPU, without waiting for them. Arrays give arrays."""
        program, plan = self.program, self.program.plan
        plan.check_count(inputs)
        sources: list[torch.Tensor] = []
        for rows, shape in zip(inputs, plan.input_shapes, strict=True):
            if isinstance(rows, torch.Tensor) and (rows.dtype, rows.shape) == (torch.int64, shape):
                sources.append(rows)
            else:
                sources.append(torch.from_numpy(check_rows("an input", rows, shape)))

        with program.lock, program.allocating():
            program.select(self._addresses, list(self._materials.values()))
            for number, source in enumerate(sources):
                program.memory[number].copy_(
                    program.get_stage(number).copy_(source) if source.is_cpu else source
                )
            for index, graph in enumerate(program.graphs):
                if index:
                    self._run_host(index - 1)
                for tensor, upload, is_free in self._uploads:
                    if is_free or get_version(tensor) != upload.version:
                        upload.refresh(tensor)
                if graph:
                    graph()
            if any(isinstance(rows, torch.Tensor) for rows in inputs):
                return [program.memory[len(sources) + number].clone() for number in range(len(self._results))]
            arrays = [pool.take() for pool in self._results]
            for number, array in enumerate(arrays, len(sources)):
                torch.from_numpy(array).copy_(program.get_stage(number).copy_(program.memory[number]))
            return arrays
