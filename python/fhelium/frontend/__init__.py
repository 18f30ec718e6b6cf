"""Turns a torch model or a `.mlir` file into a tensor program in linalg."""

import os
from collections.abc import Sequence
from pathlib import Path

from fhelium.frontend.capture import capture
from fhelium.frontend.layouts import pin
from fhelium.frontend.mlir_file import load
from fhelium.frontend.source import Public, Secret, Source

__all__ = ["Public", "Secret", "Source", "pin", "read_source"]


def read_source(source: object, examples: Sequence[object]) -> Source:
    if isinstance(source, str | os.PathLike):
        return load(Path(source), examples)
    return capture(source, examples)
