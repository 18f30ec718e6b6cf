"""The tables of converters and of formulas.

A converter receives the result's shape and then the op's arguments, by the names in its schema.
Tensors arrive as IR values.

A formula receives the same arguments as torch Tensors, and computes the op from simpler torch ops. Of
an op with several results, it gives the first, or a tuple of the first few.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from fhelium.mlir import ir

Shape = Sequence[int]
Operand: TypeAlias = ir.Value | float
Converter = Callable[..., ir.Value]
_Formula = TypeVar("_Formula", bound=Callable[..., Any])

CONVERTERS: dict[str, Converter] = {}
"""By op name, such as `add`, whatever the overload."""
SECRET_ONLY: set[str] = set()
"""The ops with a converter that torch computes where their operands are public."""
FORMULAS: dict[str, Callable[..., Any]] = {}
"""By op name. They apply to secret values only."""
BORROWED: set[str] = set()
"""The ops whose formula is torch's own decomposition."""


def converts(*names: str) -> Callable[[Converter], Converter]:
    def register(converter: Converter) -> Converter:
        CONVERTERS.update(dict.fromkeys(names, converter))
        return converter

    return register


def converts_secret(*names: str) -> Callable[[Converter], Converter]:
    SECRET_ONLY.update(names)
    return converts(*names)


def decomposes(*names: str) -> Callable[[_Formula], _Formula]:
    def register(formula: _Formula) -> _Formula:
        FORMULAS.update(dict.fromkeys(names, formula))
        return formula

    return register
