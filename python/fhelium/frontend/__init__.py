"""Turns a torch model or a `.mlir` file into a tensor program in linalg."""

import os
from collections.abc import Sequence
from pathlib import Path

from fhelium.frontend.capture import capture
from fhelium.frontend.layouts import pin
from fhelium.frontend.mlir_file import load, read_module
from fhelium.frontend.source import Public, Secret, Source
from fhelium.mlir import ir

__all__ = ["Public", "Secret", "Source", "pin", "read_source"]


def read_source(source: object, examples: Sequence[object]) -> Source:
    if isinstance(source, str | os.PathLike):
        return load(Path(source), examples)
    if isinstance(source, ir.Module | ir.Operation | ir.OpView):
        return read_module(source.operation, examples)
    return capture(source, examples)
