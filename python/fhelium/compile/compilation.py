"""The result of a build."""

from collections.abc import Callable
from dataclasses import dataclass, field

import torch

from fhelium.ckks.signature import Results, Signature
from fhelium.compile.budget import Budget
from fhelium.compile.executable import Executable, LinkedProgram
from fhelium.compile.keys import Keys, resolve_keys
from fhelium.compile.program import Program
from fhelium.compile.report import Report
from fhelium.errors import FheliumError

_MOST_THREADS = 1024


@dataclass(frozen=True, eq=False)
class Compilation:
    """A program with its parameters chosen. It holds no key, and nothing is encoded yet.

    `material_bindings` maps each symbol to the live Tensor that it stands for. `signature` is all that
    a client needs. `remarks` say what each op costs, and why each layout won.
    """

    program: Program = field(repr=False)
    material_bindings: dict[str, torch.Tensor] = field(repr=False)
    signature: Signature = field(repr=False)
    report: Report
    remarks: tuple[str, ...] = field(repr=False)
    _budget: Budget = field(repr=False)

    def link(
        self, keys: Keys = (), *, device: str | torch.device = "cpu", threads: int | None = None
    ) -> Executable:
        """Compiles the kernels and encodes the weights. The compilation stays as it is.

        Later writes to a bound Tensor are seen by the next call. `threads` defaults to torch's setting.
        """
        if str(device) != "cpu":
            raise FheliumError(f"device {str(device)!r} is not supported; programs run on 'cpu'")
        if threads is None:
            threads = torch.get_num_threads()
        if not isinstance(threads, int) or not 1 <= threads <= _MOST_THREADS:
            raise FheliumError(f"threads must be an integer from 1 to {_MOST_THREADS}, not {threads!r}")
        rows, key_id = resolve_keys(self.signature, self.material_bindings, keys)
        linked = LinkedProgram(self.program, self.signature, self._budget, self.material_bindings)
        return Executable(linked, rows, key_id, threads)

    def simulate(self, *secret_inputs: object) -> Results:
        """Runs the packed program in the clear: the same slots and rotations, without noise."""
        return self._run_clear(self.program.simulate, secret_inputs)

    def reference(self, *secret_inputs: object) -> Results:
        """What the tolerance refers to: the tensor program in the clear, computed in float64."""
        return self._run_clear(self.program.evaluate, secret_inputs)

    def _run_clear(self, run: Callable[..., list[torch.Tensor]], inputs: tuple[object, ...]) -> Results:
        weights = self._budget.weights.read_again(self.material_bindings)
        return self.signature.restore_results(
            run(self.signature, weights.values, self.signature.check_inputs(inputs))
        )
