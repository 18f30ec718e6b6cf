"""Runs polynomial arithmetic: memory, tables, handles and launch plans. Nothing here knows of encryption."""

from fhelium.backend.gpu.cuda import CudaGpu
from fhelium.backend.gpu.emulator import EmulatedGpu
from fhelium.backend.implementations import (
    Implementation,
    ImplementationRegistry,
    Invocation,
    TensorRequirement,
    TensorRequirements,
)
from fhelium.backend.ntt.context import NttContext
from fhelium.backend.ntt.policy import NttBackendPolicy
from fhelium.backend.rns.context import RnsContext
from fhelium.backend.rns.runtime import RnsRuntime
from fhelium.backend.workspace import BackendWorkspace, BoundResource, ResourceRequirement

__all__ = [
    "BackendWorkspace",
    "BoundResource",
    "CudaGpu",
    "EmulatedGpu",
    "Implementation",
    "ImplementationRegistry",
    "Invocation",
    "NttBackendPolicy",
    "NttContext",
    "ResourceRequirement",
    "RnsContext",
    "RnsRuntime",
    "TensorRequirement",
    "TensorRequirements",
]
