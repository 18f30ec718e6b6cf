"""Brings materials to a GPU, and keeps the copies true to them."""

import torch
from torch.utils.weak import WeakIdKeyDictionary

from fhelium.backend.gpu.device import Gpu
from fhelium.backend.materials import check_adjacent, get_version
from fhelium.errors import FheliumError

_STAMPED_WORDS = 8


class Upload:
    """A copy of a Tensor that is on the CPU."""

    def __init__(self, source: torch.Tensor, gpu: Gpu) -> None:
        self.copy = torch.empty(source.shape, dtype=source.dtype, device=gpu.device)
        self.refresh(source)

    def refresh(self, source: torch.Tensor) -> None:
        self.version = get_version(source)
        self.copy.copy_(source)


class Uploads:
    """One copy of each Tensor, for as long as that lives. So clients share plaintexts and tables."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu, self._known = gpu, WeakIdKeyDictionary()

    def get(self, symbol: str, tensor: torch.Tensor) -> Upload | None:
        """None for a Tensor that kernels read where it is."""
        if self._gpu.holds(tensor):
            check_adjacent(symbol, tensor)
            return None
        if not tensor.is_cpu:
            raise FheliumError(
                f"@{symbol} is on the device {tensor.device}, but the program runs on {self._gpu.device}"
            )
        # The last row begins with a key's identity, which tells of a write that torch did not see.
        stamp = tensor.data_ptr(), tensor[-1].flatten()[:_STAMPED_WORDS].tolist()
        known_stamp, upload = self._known.get(tensor, (None, None))
        if stamp != known_stamp:
            upload = Upload(tensor, self._gpu)
            self._known[tensor] = stamp, upload
        return upload
