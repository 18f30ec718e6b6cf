"""What every front end produces, and how a user marks an argument."""

import math
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch

from fhelium.errors import FheliumError
from fhelium.frontend.derivation import Derivation
from fhelium.frontend.layouts import layout_text
from fhelium.mlir import ir
from fhelium.tensors import has_dtype, to_real_tensor

MAX_RANK = 24
"""The loops over two such tensors stay within the 64 axes that torch and NumPy allow."""


def check_rank(name: str, shape: Sequence[int]) -> None:
    if len(shape) > MAX_RANK:
        raise FheliumError(f"{name} has {len(shape)} axes; reshape it to at most {MAX_RANK}")


@dataclass(frozen=True, eq=False)
class Public:
    """An argument that the server may see. It is bound live, like a weight."""

    tensor: torch.Tensor


@dataclass(frozen=True, eq=False)
class Secret:
    """An example of an encrypted argument, whose elements all lie in `range`.

    Without a range it allows twice its largest magnitude, and at least [-1, 1]. `layout`, a
    `#rotom.layout` attribute or its text, fixes how the client packs it.
    """

    tensor: torch.Tensor
    range: tuple[float, float] | None = None
    layout: ir.Attribute | str | None = None

    def __post_init__(self) -> None:
        if self.range is not None:
            try:
                low, high = map(float, self.range)
            except (TypeError, ValueError, OverflowError, RuntimeError):
                low = high = math.nan
            if not -math.inf < low < high < math.inf:
                raise FheliumError(
                    f"a range is (low, high), finite and with low < high, not {reprlib.repr(self.range)}"
                )
            object.__setattr__(self, "range", (low, high))
        if self.layout is not None:
            object.__setattr__(self, "layout", layout_text(self.layout))


@dataclass(frozen=True)
class TensorType:
    shape: tuple[int, ...]
    dtype: torch.dtype


@dataclass(frozen=True, eq=False)
class SecretArgument:
    """`position` counts public arguments too. `argument` is its place among those of the IR's function."""

    position: int
    argument: int
    type: TensorType
    example: torch.Tensor | None
    range: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Source:
    """A program in linalg or in `fhe`, with the live Tensors behind its materials."""

    module: ir.Operation
    bindings: dict[str, torch.Tensor]
    inputs: tuple[SecretArgument, ...]
    results: tuple[TensorType, ...]
    returns_tuple: bool
    derivation: Derivation = field(default_factory=Derivation)


def _strip(example: object) -> object:
    return example.tensor if isinstance(example, Secret | Public) else example


def is_untyped(example: object) -> bool:
    """Whether a bare or a marked example is made of Python numbers."""
    return not has_dtype(_strip(example))


def unwrap(position: int, example: object, is_public: bool) -> torch.Tensor:
    """The tensor in a bare or a marked example."""
    tensor = to_real_tensor(f"argument {position}", _strip(example), is_live=is_public)
    check_rank(f"argument {position}", tensor.shape)
    return tensor
