"""Runs `torch.export`, and says in the user's terms why it fails."""

import logging
import re
import threading
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch._subclasses.fake_tensor import DataDependentOutputException
from torch.export import ExportedProgram
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

from fhelium.errors import FheliumError
from fhelium.frontend.captured import CapturedTensors
from fhelium.frontend.graph import name_of
from fhelium.frontend.locations import ROOT, RecordLines, locate_error

_LOCK = threading.RLock()
"""Export keeps its state in globals."""


@dataclass(frozen=True, eq=False)
class Exported:
    """A program without in-place ops. `weights` has a name and the live Tensor for each of its targets."""

    program: ExportedProgram
    weights: dict[str, tuple[str, torch.Tensor]]

    def refuse_write(self, target: str) -> FheliumError:
        name = self.weights[target][0] if target in self.weights else "a public argument"
        return FheliumError(f"the model writes to {name}; call model.eval(), or remove the write")


def _explain(error: Exception) -> FheliumError:
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    if isinstance(error, GuardOnDataDependentSymNode | DataDependentOutputException):
        cause = "the model branches on the values of a tensor, which an encrypted program cannot do"
    elif not isinstance(error, FheliumError):
        cause = f"torch.export cannot run the model on these examples: {cause}"
    where = locate_error(error)
    return FheliumError(f"{where}: {cause}" if where else cause)


class _Root(torch.nn.Module):
    """Calls the model on its own copies of the secret arguments, which it is free to overwrite."""

    def __init__(self, model: Callable[..., object], secrets: Collection[int]) -> None:
        super().__init__()
        setattr(self, ROOT, model)
        self.secrets = secrets
        self.captured = CapturedTensors(_Root.forward.__code__)
        for module in self.modules():
            self.captured.remember(module)

    def forward(self, *arguments: torch.Tensor) -> object:
        copies = [x.clone() if position in self.secrets else x for position, x in enumerate(arguments)]
        try:
            with RecordLines(), self.captured:
                results = getattr(self, ROOT)(*copies)
        except Exception as error:
            # Export prints its graph so far when it sees some of its own errors.
            raise _explain(error) from error
        finally:
            self.captured.restore()
        return self.captured.replace(results)


@contextmanager
def _exporting() -> Iterator[None]:
    logger = logging.getLogger("torch.fx.experimental.symbolic_shapes")
    with _LOCK, warnings.catch_warnings(action="ignore"), torch.no_grad():
        was_disabled, logger.disabled = logger.disabled, True
        try:
            yield
        except FheliumError:
            raise
        except Exception as error:
            raise _explain(error) from error
        finally:
            logger.disabled = was_disabled


def _needs_retracing(node: Node) -> bool:
    """Retracing removes writes, and inlines the blocks under `no_grad` and `autocast`."""
    if isinstance(node.target, torch._ops.OpOverload):
        return node.target._schema.is_mutable and name_of(node) != "detach_"
    return node.op == "call_function" and name_of(node).startswith("wrap_with_")


def export(source: object, examples: Sequence[torch.Tensor], secrets: Collection[int]) -> Exported:
    """`secrets` are positions in `examples`."""
    if not isinstance(source, ExportedProgram) and not callable(source):
        raise FheliumError(f"build takes a torch module, a function or a path, not a {type(source).__name__}")
    with _exporting():
        if isinstance(source, ExportedProgram):
            program, originals = source, {}
        else:
            root = _Root(source, secrets)
            # Export would take a tensor that is given twice for one argument.
            copies = tuple(x.detach().clone(memory_format=torch.contiguous_format) for x in examples)
            program, originals = torch.export.export(root, copies, strict=False), root.captured.originals

        def gather(program: ExportedProgram) -> Exported:
            weights = {
                target: originals.get(tensor, (target.removeprefix(f"{ROOT}."), tensor))
                for target, tensor in {**program.state_dict, **program.constants}.items()
                if isinstance(tensor, torch.Tensor)
            }
            return Exported(program, weights)

        if not any(map(_needs_retracing, program.graph.nodes)):
            return gather(program)
        try:
            return gather(program.run_decompositions({}))
        except RuntimeError as error:
            if written := re.match(r"Constant (\S+) is mutated", str(error)):
                raise gather(program).refuse_write(written[1]) from None
            raise
