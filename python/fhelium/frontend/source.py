"""What every front end produces, and how a user marks an argument."""

import math
from dataclasses import dataclass

import torch

from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.tensors import to_real_tensor


@dataclass(frozen=True, eq=False)
class Public:
    """An argument that the server may see. It is bound live, like a weight."""

    tensor: torch.Tensor


@dataclass(frozen=True, eq=False)
class Secret:
    """An example of an encrypted argument, whose elements all lie in `range`.

    Without a range it allows twice its largest magnitude, and at least [-1, 1].
    """

    tensor: torch.Tensor
    range: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if self.range is None:
            return
        try:
            low, high = map(float, self.range)
        except (TypeError, ValueError):
            low = high = math.nan
        if not -math.inf < low < high < math.inf:
            raise FheliumError(f"a range is (low, high), finite and with low < high, not {self.range!r}")
        object.__setattr__(self, "range", (low, high))


@dataclass(frozen=True)
class TensorType:
    shape: tuple[int, ...]
    dtype: torch.dtype


@dataclass(frozen=True, eq=False)
class SecretArgument:
    """`position` counts public arguments too."""

    position: int
    type: TensorType
    example: torch.Tensor | None
    range: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Source:
    """A program in linalg, with the live Tensors that its materials stand for."""

    module: ir.Operation
    bindings: dict[str, torch.Tensor]
    inputs: tuple[SecretArgument, ...]
    results: tuple[TensorType, ...]
    returns_tuple: bool


def unwrap(position: int, example: object) -> torch.Tensor:
    """The tensor in a bare or a marked example."""
    return to_real_tensor(
        f"argument {position}", example.tensor if isinstance(example, Secret | Public) else example
    )
