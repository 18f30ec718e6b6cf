"""From the name of a device to what runs programs on it."""

from collections.abc import Mapping

import torch

from fhelium.backend.cpu import CpuProgram
from fhelium.backend.gpu.cuda import CudaGpu
from fhelium.backend.gpu.device import Gpu
from fhelium.backend.gpu.emulator import EmulatedGpu
from fhelium.backend.gpu.program import GpuProgram
from fhelium.backend.implementations import Implementation
from fhelium.backend.plan import LoadedProgram
from fhelium.errors import FheliumError
from fhelium.mlir import ir

Device = str | torch.device | Gpu


def open_gpu(device: Device) -> Gpu | None:
    """None stands for the CPU."""
    if isinstance(device, Gpu):
        return device
    match str(device).split(":"):
        case ["cpu"] | ["cpu", "0"]:
            return None
        case ["emulated-cuda"]:
            return EmulatedGpu()
        case ["cuda"]:
            return CudaGpu()
        case ["cuda", number] if number in map(str, range(128)):
            return CudaGpu(device)
    raise FheliumError(
        f"device {str(device)!r} is not supported; choose 'cpu', 'cuda', 'cuda:N' or 'emulated-cuda'"
    )


def load_program(
    module: ir.Operation, registry: Mapping[str, Implementation], gpu: Gpu | None
) -> LoadedProgram:
    return GpuProgram(module, registry, gpu) if gpu else CpuProgram(module, registry)
