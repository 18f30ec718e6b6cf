"""A GPU made of the CPU, for checking kernels. It runs the very `gpu.func`s that go to NVVM."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from fhelium import native
from fhelium.backend.gpu.device import Gpu, Grid
from fhelium.backend.plan import cache_folder
from fhelium.errors import FheliumError
from fhelium.mlir import ir


@dataclass(frozen=True)
class Traffic:
    """What one grid did to memory.

    `data_bytes` are those of limbs that threads asked for, and `sector_bytes` those of the 32-byte sectors
    that each such access of a warp touched: the same, if all are coalesced. `table_bytes` counts each
    sector of a table once for each block.
    """

    kernel: str
    launch: int
    calls: int
    data_bytes: int
    sector_bytes: int
    table_bytes: int
    shared_bytes: int
    bank_conflicts: int


class EmulatedGpu(Gpu):
    """Runs blocks, threads, shared memory and barriers, and checks the bounds of every access.

    Grids, blocks and threads go in ascending order for `order` 0, in descending order for 1, and otherwise
    in one that it seeds. With `measures`, each grid appends to `traffic`.
    """

    def __init__(self, *, isa: str = "cuda", order: int = 0, measures: bool = False) -> None:
        if isa not in ("cuda", "cuda-integer"):
            raise FheliumError(f"a GPU's instruction set is cuda or cuda-integer, not {isa!r}")
        self.device, self.isa, self.order, self.measures = torch.device("cpu"), isa, order, measures
        self.traffic: list[Traffic] = []

    def holds(self, tensor: torch.Tensor) -> bool:
        return False

    def load(self, kernel: ir.Operation) -> Any:
        return kernel.attributes["sym_name"].value, native.library.EmulatedKernel(kernel, cache_folder())

    def record(self, launches: Sequence[Sequence[Grid]]) -> Callable[[], None]:
        def replay() -> None:
            for number, grids in enumerate(launches):
                for grid in reversed(grids) if self.order else grids:
                    self._run(grid, number)

        return replay

    def _run(self, grid: Grid, launch: int) -> None:
        (name, kernel), counters = grid.kernel, np.zeros(5, np.int64) if self.measures else None
        tables = grid.limbs.numpy(), grid.words.numpy(), grid.extents.numpy()
        if fault := kernel.run(grid.blocks, self.order, *tables, counters):
            raise FheliumError(f"in the kernel {name}, {fault}")
        if counters is not None:
            self.traffic.append(Traffic(name, launch, len(grid.limbs), *counters.tolist()))
