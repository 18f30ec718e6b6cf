"""A real GPU, through the driver API. Memory and streams are torch's."""

import ctypes
import importlib
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from fhelium import native
from fhelium.backend.gpu.device import Gpu, Grid
from fhelium.backend.plan import cache_folder
from fhelium.errors import FheliumError
from fhelium.mlir import ir

_OLDEST_DRIVER, _OLDEST_CHIP = 12000, (7, 5)
# A butterfly is 9 FP64 operations, or integer ones that take as long as about 70 in FP32.
_SLOWEST_DOUBLES = 8
_ADVICE = {
    "CUDA_ERROR_NO_DEVICE": "there is no GPU here, or CUDA_VISIBLE_DEVICES hides it",
    "CUDA_ERROR_INVALID_DEVICE": "there is no GPU of that number",
    "CUDA_ERROR_OUT_OF_MEMORY": "the GPU has too little free memory",
    "CUDA_ERROR_NOT_INITIALIZED": "CUDA does not survive a fork; start processes with 'spawn'",
    "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH": "the driver and its kernel module differ; restart the machine",
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": "the NVIDIA driver is too old; update it",
}

_functions: dict[tuple[int, str], Any] = {}
"""By device and PTX. Modules stay loaded for the life of the process, as the CPU's kernels do."""


class _Driver:
    """Checks every call, and gives what it returns besides its status."""

    def __init__(self) -> None:
        try:
            self.api = importlib.import_module("cuda.bindings.driver")
        except ImportError:
            raise FheliumError(
                "running on a GPU needs cuda-bindings; install Fhelium with its extra [cuda]"
            ) from None

    def __call__(self, name: str, *arguments: object) -> Any:
        try:
            status, *results = getattr(self.api, name)(*arguments)
        except RuntimeError as error:
            raise FheliumError(
                f"there is no NVIDIA driver, or it is too old for {name} ({error}); link with device='cpu'"
            ) from None
        if status != self.api.CUresult.CUDA_SUCCESS:
            advice = _ADVICE.get(status.name)
            raise FheliumError(f"{advice + ': ' if advice else ''}{name} failed with {status.name}")
        return results[0] if results else None


class CudaGpu(Gpu):
    """Without an `isa`, residues are doubles where the chip's FP64 is fast, and integers elsewhere."""

    def __init__(self, device: str | torch.device = "cuda", *, isa: str | None = None) -> None:
        self._call = call = _Driver()
        call("cuInit", 0)
        if (version := call("cuDriverGetVersion")) < _OLDEST_DRIVER:
            raise FheliumError(
                f"the NVIDIA driver is for CUDA {version // 1000}.{version % 1000 // 10}, but Fhelium needs "
                f"{_OLDEST_DRIVER // 1000}.0 or later; update it"
            )
        if not torch.cuda.is_available():
            raise FheliumError(
                f"torch {torch.__version__} cannot use the GPU; install a CUDA build that suits the driver"
            )
        index = torch.device(device).index
        self.device = torch.device("cuda", torch.cuda.current_device() if index is None else index)
        handle = call("cuDeviceGet", self.device.index)

        def ask(attribute: str) -> int:
            code = getattr(call.api.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{attribute}")
            return call("cuDeviceGetAttribute", code, handle)

        if (chip := (ask("COMPUTE_CAPABILITY_MAJOR"), ask("COMPUTE_CAPABILITY_MINOR"))) < _OLDEST_CHIP:
            raise FheliumError(
                f"{self.device} has compute capability {chip[0]}.{chip[1]}, but Fhelium needs 7.5"
            )
        has_doubles = ask("SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO") <= _SLOWEST_DOUBLES
        self.isa = isa or ("cuda" if has_doubles else "cuda-integer")
        # Torch works in the primary context. It is never released, as the modules live in it.
        self._context = call("cuDevicePrimaryCtxRetain", handle)

    @contextmanager
    def _current(self) -> Iterator[None]:
        self._call("cuCtxPushCurrent", self._context)
        try:
            yield
        finally:
            self._call("cuCtxPopCurrent")

    def holds(self, tensor: torch.Tensor) -> bool:
        return tensor.device == self.device

    def load(self, kernel: ir.Operation) -> Any:
        ptx = native.library.ptx(kernel, cache_folder())
        key = self.device.index, ptx
        if key not in _functions:
            with self._current():
                module = self._call("cuModuleLoadData", ptx.encode() + b"\0")
                _functions[key] = self._call(
                    "cuModuleGetFunction", module, kernel.attributes["sym_name"].value.encode()
                )
        return _functions[key]

    def _add_node(self, graph: object, after: list[object], grid: Grid) -> object:
        # The driver copies the arguments during the call, from an array of their addresses.
        arguments = np.array(
            [grid.limbs.data_ptr(), grid.words.data_ptr(), grid.limbs.shape[1], grid.words.shape[1]],
            np.uint64,
        )
        addresses = (ctypes.c_void_p * len(arguments))(
            *(arguments.ctypes.data + 8 * i for i in range(len(arguments)))
        )
        node = self._call.api.CUDA_KERNEL_NODE_PARAMS()
        node.func, node.kernelParams, node.sharedMemBytes = grid.kernel, ctypes.addressof(addresses), 0
        node.gridDimX, node.gridDimY, node.gridDimZ = grid.blocks, len(grid.limbs), 1
        node.blockDimX, node.blockDimY, node.blockDimZ = grid.threads, 1, 1
        return self._call("cuGraphAddKernelNode", graph, after, len(after), node)

    def record(self, launches: Sequence[Sequence[Grid]]) -> Callable[[], None]:
        with self._current():
            graph = self._call("cuGraphCreate", 0)
            try:
                nodes: list[object] = []
                for grids in launches:
                    nodes = [self._add_node(graph, nodes, grid) for grid in grids]
                executable = self._call("cuGraphInstantiate", graph, 0)
            finally:
                self._call("cuGraphDestroy", graph)

        def replay() -> None:
            with self._current():
                self._call("cuGraphLaunch", executable, self.get_stream().cuda_stream)

        # The driver lets a graph that is still running finish first.
        weakref.finalize(replay, self._call, "cuGraphExecDestroy", executable).atexit = False
        return replay

    def get_stream(self) -> Any:
        return torch.cuda.current_stream(self.device)

    def take_over(self, earlier: Any, tensors: Iterable[torch.Tensor]) -> None:
        stream = self.get_stream()
        if earlier != stream:
            stream.wait_stream(earlier)
        for tensor in tensors:
            tensor.record_stream(stream)

    def synchronize(self) -> None:
        self.get_stream().synchronize()
