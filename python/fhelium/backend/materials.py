"""What a declaration asks of its Tensor, at link time and after."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import torch
from numpy.typing import NDArray

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.mlir.dialects import material

ELEMENT_TYPES = {
    torch.float64: "f64",
    torch.float32: "f32",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.int64: "i64",
    torch.int32: "i32",
    torch.int16: "i16",
    torch.int8: "i8",
    torch.uint8: "ui8",
    torch.bool: "i1",
}
_DTYPES = {name: dtype for dtype, name in ELEMENT_TYPES.items()}


def is_dense(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.layout == torch.strided and not value.is_nested


def describe_storage(tensor: torch.Tensor) -> dict[str, Any]:
    """The parameters of `#material.storage`. The stride of an axis of one element says nothing."""
    strides = tuple(stride * (size > 1) for size, stride in zip(tensor.shape, tensor.stride(), strict=True))
    return {
        "dtype": str(tensor.dtype).removeprefix("torch."),
        "strides": strides,
        "device": str(tensor.device),
    }


@dataclass(frozen=True, eq=False)
class Material:
    """One `material.declare`. A size of None is open, and `storage` is empty until it is resolved."""

    symbol: str
    shape: tuple[int | None, ...]
    dtype: torch.dtype | None
    description: ir.Attribute | None
    label: str | None
    storage: dict[str, Any]

    def check(self, tensor: object, *, is_weight: bool = False) -> torch.Tensor:
        """A weight is read as real numbers, whatever its dtype was when its storage was resolved."""
        name = f"@{self.symbol}"
        if not isinstance(tensor, torch.Tensor) or not is_dense(tensor):
            raise FheliumError(f"{name} must be a dense torch.Tensor, not a {type(tensor).__name__}")
        sizes = zip(self.shape, tensor.shape, strict=False)
        if tensor.dim() != len(self.shape) or any(own not in (None, size) for own, size in sizes):
            raise FheliumError(
                f"{name} has shape {list(tensor.shape)}, but the program is for {list(self.shape)}"
            )
        if not is_weight and tensor.dtype != self.dtype:
            raise FheliumError(f"{name} has dtype {tensor.dtype}, but the program is for {self.dtype}")
        if tensor.is_meta:
            raise FheliumError(f"{name} is on the device meta, and so holds no data")
        for fact, actual in describe_storage(tensor).items():
            if actual != self.storage.get(fact, actual):
                raise FheliumError(
                    f"{name} has {fact} {actual}, but the program was prepared for {self.storage[fact]}; "
                    "convert it, or run ResolveTensorPlaceholdersPass and link again"
                )
        return tensor


def read_materials(module: ir.Operation) -> dict[str, Material]:
    """Every declaration, by symbol."""
    materials = {}
    for op in native.find(module, "material.declare"):
        attributes = dict(op.attributes.items())
        symbol, kind = attributes["sym_name"].value, attributes["type"].value
        materials[symbol] = Material(
            symbol,
            tuple(None if size < 0 else size for size in kind.shape),
            _DTYPES.get(str(kind.element_type)),
            attributes.get("description"),
            attributes["label"].value if "label" in attributes else None,
            kind.encoding.parameters if isinstance(kind.encoding, material.StorageAttr) else {},
        )
    return materials


def check_adjacent(symbol: str, tensor: torch.Tensor) -> None:
    """Kernels take a pointer for each entry of the first axis."""
    if tensor.is_neg() or not tensor[:1].is_contiguous() or tensor.data_ptr() % tensor.itemsize:
        raise FheliumError(
            f"@{symbol} has strides {tensor.stride()}, but kernels need adjacent, aligned elements after "
            "the first axis; bind a contiguous copy"
        )


def view_for_kernels(symbol: str, tensor: torch.Tensor) -> NDArray[Any]:
    """The Tensor's own memory, for the CPU."""
    if not tensor.is_cpu:
        raise FheliumError(f"@{symbol} is on the device {tensor.device}, but is read on the cpu")
    check_adjacent(symbol, tensor)
    return tensor.numpy()


def get_version(tensor: torch.Tensor) -> int:
    """Changes with each write that torch knows of."""
    return 0 if tensor.is_inference() else tensor._version


_PLACE = torch.Tensor.data_ptr, torch.Tensor.size, torch.Tensor.stride, attrgetter("dtype")


class StorageGuard:
    """Notices when a linked Tensor comes to stand for other memory. Writes to its contents pass."""

    def __init__(self, tensors: Sequence[tuple[str, torch.Tensor]]) -> None:
        self._tensors = dict(tensors)
        self._places = self._locate()

    def _locate(self) -> list[tuple[object, ...]]:
        return list(zip(*(map(get, self._tensors.values()) for get in _PLACE), strict=True))

    def check(self) -> None:
        if (places := self._locate()) != self._places:
            symbol = next(
                s for s, now, then in zip(self._tensors, places, self._places, strict=True) if now != then
            )
            raise FheliumError(
                f"the storage, shape, strides or dtype of @{symbol} changed after linking; "
                "write to it in place, or link again"
            )
