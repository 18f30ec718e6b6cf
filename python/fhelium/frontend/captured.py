"""Finds the Tensors that a model reads besides its arguments, parameters and buffers."""

import inspect
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

import torch
from torch._subclasses.fake_tensor import is_fake
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode
from torch.utils._python_dispatch import _disable_current_modes

from fhelium.errors import FheliumError
from fhelium.frontend.locations import is_library

AS_NUMBER = (
    "the model turns a tensor into Python numbers, as .item(), float() and .tolist() do; a secret has no "
    "value to give, and a weight would go stale, so compute with the tensor itself"
)
_CONVERSIONS = {"__float__", "__int__", "__index__", "__complex__"}
_DEEPEST_NAME = 32


def _variables(frame: FrameType) -> Iterator[tuple[str, object]]:
    """What the code of a frame can name. The members of `self` get no prefix."""
    local = frame.f_locals
    if isinstance(local.get("self"), torch.nn.Module):
        yield "", local["self"]
    if not is_library(frame.f_code.co_filename):
        yield from ((name, value) for name, value in local.items() if name.isidentifier())
        yield from ((name, frame.f_globals.get(name)) for name in frame.f_code.co_names)


def _members(value: object) -> dict[Any, object]:
    if isinstance(value, torch.nn.Module):
        plain = {name: member for name, member in vars(value).items() if not name.startswith("_")}
        return {**value._parameters, **value._buffers, **value._modules, **plain}
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else {}


def _holds_tensor(data: object) -> bool:
    return isinstance(data, list | tuple) and any(
        isinstance(x, torch.Tensor) or _holds_tensor(x) for x in data
    )


class CapturedTensors(torch.overrides.TorchFunctionMode):
    """Hands torch a traced stand-in for each real Tensor.

    Export would otherwise detach a Parameter from its owner, bake `.item()` into the graph, and let an
    in-place op write to the user's data. `entry` is the code that calls the model.
    """

    def __init__(self, entry: CodeType) -> None:
        super().__init__()
        self._entry = entry
        self._names: dict[object, str] = {}
        self._visited: dict[int, object] = {}
        self._attributes: dict[int, tuple[torch.nn.Module, dict[str, object]]] = {}
        self._stand_ins: dict[torch.Tensor, torch.Tensor] = {}
        self.originals: dict[torch.Tensor, tuple[str, torch.Tensor]] = {}
        """For a constant of the exported program, the name and the Tensor that it stands for."""

    def remember(self, module: torch.nn.Module) -> None:
        self._attributes.setdefault(id(module), (module, dict(vars(module))))

    def restore(self) -> None:
        """Takes back the traced tensors that the model stored on its modules."""
        for module, before in self._attributes.values():
            now = vars(module)
            for name in [name for name, value in now.items() if is_fake(value)]:
                del now[name]
                now.update({name: before[name]} if name in before else {})

    def _name_members(self, name: str, value: object, depth: int = 0) -> None:
        if isinstance(value, torch.Tensor):
            self._names.setdefault(value, name)
        elif id(value) not in self._visited and depth < _DEEPEST_NAME and (members := _members(value)):
            self._visited[id(value)] = value
            if isinstance(value, torch.nn.Module):
                self.remember(value)
            for key, member in members.items():
                if isinstance(key, int) or (isinstance(key, str) and key.isprintable()):
                    self._name_members(f"{name}.{key}".removeprefix("."), member, depth + 1)

    def _find_name(self, tensor: torch.Tensor) -> str:
        frames, frame = [], inspect.currentframe()
        while frame and frame.f_code is not self._entry and tensor not in self._names:
            frames.append(frame)
            frame = frame.f_back
        for frame in reversed(frames):
            for name, value in _variables(frame):
                self._name_members(name, value)
        return self._names.get(tensor, "captured")

    def replace(self, value: Any) -> Any:
        """`value`, with stand-ins for the real Tensors in it."""
        if type(value) in (tuple, list):
            return type(value)(map(self.replace, value))
        if isinstance(value, slice):
            return slice(*self.replace((value.start, value.stop, value.step)))
        if isinstance(value, torch.nn.ParameterList):
            return self.replace(list(value))
        if not isinstance(value, torch.Tensor) or is_fake(value):
            return value
        if value not in self._stand_ins:
            with _disable_current_modes():
                constant = value.detach()
            self.originals[constant] = self._find_name(value), value
            self._stand_ins[value] = constant.detach()
        return self._stand_ins[value]

    def __torch_function__(
        self, function: Callable[..., Any], types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        name = getattr(function, "__name__", "")
        if getattr(function, "__self__", None) is torch.Tensor.data:
            if name != "__get__":
                raise FheliumError("the model assigns to the .data of a tensor; remove the write")
            function = torch.Tensor.detach
        if function is torch._C._set_grad_enabled:
            return None  # It changes no value, and export cannot always inline the block.
        if function in (torch.tensor, torch.as_tensor, torch.asarray) and _holds_tensor(
            args[0] if args else None
        ):
            raise FheliumError(f"{AS_NUMBER}; torch.stack joins tensors")
        if name in ("__repr__", "__format__"):
            return f"tensor of shape {list(args[0].shape)}"
        if name in ("numpy", "__array__"):
            raise FheliumError("the model turns a tensor into a NumPy array; compute with torch instead")
        try:
            return function(*self.replace(args), **{k: self.replace(v) for k, v in (kwargs or {}).items()})
        except GuardOnDataDependentSymNode:
            if name in _CONVERSIONS:
                raise FheliumError(AS_NUMBER) from None
            raise
