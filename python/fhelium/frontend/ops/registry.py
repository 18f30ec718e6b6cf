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
FORMULAS: dict[str, Callable[..., Any]] = {}
"""Likewise. They apply to secret values only."""


def converts(*names: str) -> Callable[[Converter], Converter]:
    def register(converter: Converter) -> Converter:
        CONVERTERS.update(dict.fromkeys(names, converter))
        return converter

    return register


def decomposes(*names: str) -> Callable[[_Formula], _Formula]:
    def register(formula: _Formula) -> _Formula:
        FORMULAS.update(dict.fromkeys(names, formula))
        return formula

    return register
