"""What the GPU tests share."""

import re

from benchmarks.ptxas import assemble

from fhelium import native
from fhelium.backend import CudaGpu, EmulatedGpu
from fhelium.backend.plan import cache_folder

GPU_ISAS = "cuda", "cuda-integer"
CHIPS = "sm_80", "sm_90"
_assembled = set()


class AssembledGpu(EmulatedGpu):
    """Every kernel that it emulates also goes through NVVM and ptxas."""

    def __init__(self, **options):
        super().__init__(**options)
        self._sources = []

    def load(self, kernel):
        ptx = native.library.ptx(kernel, cache_folder())
        # Without a rounding mode, ptxas would be free to fuse two operations.
        assert not re.search(r"\b(add|sub|mul)\.f64", ptx)
        if ptx not in _assembled:
            self._sources.append(ptx)
        return super().load(kernel)

    def record(self, launches):
        sources, self._sources = self._sources, []
        for chip in CHIPS if sources else ():
            assemble(sources, chip)
        _assembled.update(sources)
        return super().record(launches)


def open_test_gpu(config, isa):
    """An emulated GPU or, with --gpu, a real one."""
    return (CudaGpu if config.getoption("--gpu") else AssembledGpu)(isa=isa)


def in_each_order(gpu):
    """Sets an emulated GPU to each order of its threads in turn. A real one has its own."""
    for order in (0, 1, 2) if isinstance(gpu, EmulatedGpu) else (None,):
        gpu.order = order
        yield order
