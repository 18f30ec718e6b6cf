"""The models and tensors that commands read."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from fhelium.errors import FheliumError
from fhelium.tensors import to_real_tensor


def load_model(path: Path) -> object:
    """What `build` takes as its source. Loading a `.pt2` archive trusts its author."""
    if path.suffix.lower() != ".pt2":
        return path
    # Torch would log a traceback for each format that it tries.
    logging.getLogger("torch.export").setLevel(logging.CRITICAL)
    try:
        with path.open("rb") as file:
            return torch.export.load(file)
    except OSError as error:
        raise FheliumError(f"cannot read {path}: {error.strerror}") from None
    except Exception:
        raise FheliumError(f"{path} is damaged, or was not written by torch.export.save") from None


def load_tensor(path: Path) -> torch.Tensor:
    try:
        array = np.lib.format.open_memmap(path, "r")
    except OSError as error:
        raise FheliumError(f"cannot read {path}: {error.strerror}") from None
    except ValueError:
        raise FheliumError(f"{path} is not an array of numbers as numpy.save writes it (.npy)") from None
    if array.dtype.kind not in "biuf":
        raise FheliumError(f"{path} holds {array.dtype}, not real numbers")
    return to_real_tensor(str(path), np.array(array, array.dtype.newbyteorder("=")))


def load_calibration(paths: Sequence[Path]) -> list[tuple[torch.Tensor, ...]]:
    """Each file holds the samples of one secret input."""
    batches = list(map(load_tensor, paths))
    if len({batch.shape[:1] for batch in batches}) > 1 or not batches[0].dim():
        raise FheliumError("each calibration file must hold the same number of samples, along its first axis")
    return list(zip(*batches, strict=True))
