"""Lets a user fix the layout of a value."""

from collections.abc import Sequence
from functools import lru_cache

import torch

from fhelium import native, rotom
from fhelium.errors import FheliumError
from fhelium.mlir import ir

torch.library.define("fhelium::pin", "(Tensor tensor, str layout) -> Tensor")
torch.library.impl("fhelium::pin", "default", lambda tensor, layout: tensor.clone())


def parse_layout(text: str, shape: Sequence[int] | None = None) -> ir.Attribute:
    """The attribute, in the current context. It must fit `shape`, if there is one."""
    try:
        layout = rotom.parse_layout(text, ir.Context.current)
        if shape is not None:
            rotom.packed_type(layout, shape)
    except FheliumError as error:
        target = "" if shape is None else f" for a tensor of shape {list(shape)}"
        raise FheliumError(f"cannot use the layout {text}{target}: {error}") from None
    return layout


@lru_cache(maxsize=256)
def _check_layout(text: str) -> None:
    with native.create_context("layout"):
        parse_layout(text)


def layout_text(layout: object) -> str:
    """The text of a valid layout, given as an attribute or as text."""
    if not isinstance(layout, ir.Attribute | str):
        raise FheliumError(f"a layout is a #rotom.layout attribute or its text, not {layout!r}")
    _check_layout(str(layout))
    return str(layout)


def pin(tensor: torch.Tensor, layout: ir.Attribute | str) -> torch.Tensor:
    """A copy of `tensor`, which a compiled program holds in `layout`, an attribute or its text."""
    if not isinstance(tensor, torch.Tensor):
        raise FheliumError(f"pin takes a tensor, not a {type(tensor).__name__}")
    text = layout_text(layout)
    return torch.ops.fhelium.pin(tensor, text) if torch.compiler.is_exporting() else tensor.clone()
