"""What a GPU does for a launch plan."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from fhelium.mlir import ir


@dataclass(frozen=True, eq=False)
class Grid:
    """One batch. `limbs`, `words` and `extents` have a row for each call, and the first two are on the GPU.

    `extents` are the bytes behind each pointer of `limbs`.
    """

    kernel: Any
    blocks: int
    threads: int
    limbs: torch.Tensor
    words: torch.Tensor
    extents: torch.Tensor


class Gpu(ABC):
    """`device` is where torch allocates for it. `isa` is "cuda" for FP64 kernels, or "cuda-integer"."""

    device: torch.device
    isa: str

    @abstractmethod
    def holds(self, tensor: torch.Tensor) -> bool:
        """Whether kernels can read the Tensor where it is."""

    @abstractmethod
    def load(self, kernel: ir.Operation) -> Any:
        """Compiles a `gpu.func`."""

    @abstractmethod
    def record(self, launches: Sequence[Sequence[Grid]]) -> Callable[[], None]:
        """A function that starts the launches in order. The grids of one may run at the same time."""

    def get_stream(self) -> Any:
        """Where torch queues this thread's work."""
        return None

    def take_over(self, earlier: Any, tensors: Iterable[torch.Tensor]) -> None:  # noqa: B027
        """Makes the current stream wait for the `earlier` one, and keeps `tensors` alive for its work."""

    def synchronize(self) -> None:  # noqa: B027
        """Waits for the current stream."""
