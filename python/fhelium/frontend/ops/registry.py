"""The table of converters.

A converter receives the result's shape and then the op's arguments, by the names in its schema.
Tensors arrive as IR values.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from fhelium.mlir import ir

Shape = Sequence[int]
Operand: TypeAlias = ir.Value | float
Converter = Callable[..., ir.Value]

CONVERTERS: dict[str, Converter] = {}
"""By op name, such as `add`, whatever the overload."""


def converts(*names: str) -> Callable[[Converter], Converter]:
    def register(converter: Converter) -> Converter:
        CONVERTERS.update(dict.fromkeys(names, converter))
        return converter

    return register
