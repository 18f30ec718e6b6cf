"""Checks that a program's results keep to its tolerance."""

from dataclasses import dataclass

import torch

from fhelium import native
from fhelium.ckks.client import rounding_step
from fhelium.ckks.signature import Signature
from fhelium.compile.facts import write_facts
from fhelium.compile.program import Program
from fhelium.compile.samples import Samples
from fhelium.compile.weights import Reading
from fhelium.errors import FheliumError


def check_dtype(index: int, dtype: torch.dtype, tolerance: float) -> None:
    """Noise and rounding take three quarters of the tolerance, and leave the rest to the dtype."""
    if tolerance < 2 * torch.finfo(dtype).eps:
        raise FheliumError(
            f"result {index} is {dtype}, which cannot hold a tolerance of {tolerance:g}; "
            "use a wider dtype for the model and its examples, or a looser tolerance"
        )


@dataclass(frozen=True, eq=False)
class Budget:
    """What a build promised, and the weights that it promised it for."""

    tolerance: float
    samples: Samples
    weights: Reading

    def check(self, program: Program, signature: Signature, weights: Reading) -> None:
        """Raises unless the program's parameters still serve under `weights`."""
        changed = self.weights.find_changes(weights.tensors)
        if not changed:
            return
        try:
            self._check(program, signature, weights)
        except FheliumError as error:
            names = ", ".join(f"@{symbol}" for symbol in changed)
            raise FheliumError(
                f"the weight(s) {names} changed more than the parameters allow for ({error}); "
                "rebuild with fhelium.build"
            ) from None

    def _check(self, program: Program, signature: Signature, weights: Reading) -> None:
        module = native.clone(program.rotom)
        write_facts(module, weights.values, self.samples)
        module.attributes["fhe.parameters"] = program.fhe.attributes["fhe.parameters"]
        # A build gives noise a quarter of the tolerance. Here it may have all that rounding leaves.
        loose = min(4 * self.tolerance, 0.999)
        native.run_pipeline(module, "fhelium-to-fhe", **{**program.options, "tolerance": loose})
        entry = native.entry_of(module)
        for index, port in enumerate(signature.outputs):
            now = native.fields(native.result_attributes(entry, index)["fhe.precision"])
            magnitude = now["allowed"] / loose
            error = now["noise"] + rounding_step(port) / 2 + torch.finfo(port.dtype).eps / 2 * magnitude
            if error > self.tolerance * magnitude:
                raise FheliumError(f"result {index} would miss the tolerance")
            # A result that the base does not cover is guarded, and `decrypt` reports its overflow.
            if port.bound + port.allowed <= port.limit < now["bound"] + error:
                raise FheliumError(f"result {index} could overflow")
