"""Where in the user's code a captured op comes from."""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.fx import Node, traceback

from fhelium.mlir import ir

_FRAME = re.compile(r'File "(.*)", line (\d+)')
_LIBRARIES = f"{Path(torch.__file__).parent}/", f"{Path(__file__).parent}/"


class RecordLines(torch.overrides.TorchFunctionMode):
    """Export records only the lines of methods named `forward`. Under this mode, others count too."""

    def __torch_function__(
        self, function: Callable[..., Any], types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        frame = inspect.currentframe()
        while frame and frame.f_code.co_filename.startswith(_LIBRARIES):
            frame = frame.f_back
        with traceback.preserve_node_meta():
            if frame:
                traceback.set_stack_trace([f'File "{frame.f_code.co_filename}", line {frame.f_lineno}, in _'])
            return function(*args, **(kwargs or {}))


def locate(node: Node) -> ir.Location:
    """The innermost torch module, and the innermost line of the user's own code."""
    frames = _FRAME.findall(node.meta.get("stack_trace") or "")
    own = [(file, int(line)) for file, line in frames if not file.startswith(_LIBRARIES)]
    location = ir.Location.file(*own[-1], 0) if own else ir.Location.unknown()
    path, kind = next(reversed((node.meta.get("nn_module_stack") or {}).values()), ("", ""))
    if not path:
        return location
    return ir.Location.name(f"module '{path}' ({str(kind).rpartition('.')[2]})", location)
