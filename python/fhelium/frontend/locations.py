"""Where in the user's code a captured op comes from."""

import contextlib
import inspect
import re
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch.fx import Node
from torch.fx.traceback import preserve_node_meta, set_stack_trace

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.mlir import ir

ROOT = "fhelium_model"
"""The attribute under which export sees the model. Messages and symbols leave it out."""

_FRAME = re.compile(r'File "(.*)", line (\d+)')
_LIBRARIES = f"{Path(torch.__file__).parent}/", f"{Path(__file__).parents[1]}/", contextlib.__file__


def is_library(file: str) -> bool:
    return file.startswith((*_LIBRARIES, "<string>"))  # The second is generated code.


class RecordLines(torch.overrides.TorchFunctionMode):
    """Export records only the lines of methods named `forward`. Under this mode, others count too."""

    def __torch_function__(
        self, function: Callable[..., Any], types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        frame = inspect.currentframe()
        while frame and is_library(frame.f_code.co_filename):
            frame = frame.f_back
        with preserve_node_meta():
            if frame:
                set_stack_trace([f'File "{frame.f_code.co_filename}", line {frame.f_lineno}, in _'])
            return function(*args, **(kwargs or {}))


def locate(node: Node) -> ir.Location:
    """The innermost torch module, and the innermost line of the user's own code."""
    frames = _FRAME.findall(node.meta.get("stack_trace") or "")
    own = [(file, int(line)) for file, line in frames if not is_library(file)]
    location = ir.Location.file(*own[-1], 0) if own else ir.Location.unknown()
    path, kind = next(reversed((node.meta.get("nn_module_stack") or {}).values()), ("", ""))
    path = path.removeprefix(ROOT).removeprefix(".")
    if not path:
        return location
    return ir.Location.name(f"module '{path}' ({str(kind).rpartition('.')[2]})", location)


def locate_error(error: Exception) -> str:
    """The innermost line of the user's own code that `error` passed through, if any."""
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if not is_library(frame.filename)]
    return f"{own[-1].filename}:{own[-1].lineno}" if own else ""


@contextlib.contextmanager
def located(node: Node) -> Iterator[None]:
    """Gives the location of `node` to the ops that are built and the errors that are raised."""
    with locate(node) as location:
        try:
            yield
        except FheliumError as error:
            raise FheliumError(f"{native.describe(location) or node.name}: {error}") from None
