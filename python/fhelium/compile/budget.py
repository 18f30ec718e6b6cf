"""Checks that a program's results keep to its tolerance."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch

from fhelium import native
from fhelium.ckks.client import rounding_step
from fhelium.ckks.signature import Signature
from fhelium.compile.approximation import measure_errors
from fhelium.compile.facts import find_nonlinear, write_facts
from fhelium.compile.outline import digest_computation
from fhelium.compile.probes import find_probes
from fhelium.compile.program import Program
from fhelium.compile.samples import Samples
from fhelium.errors import FheliumError
from fhelium.mlir import ir


def _get_precisions(module: ir.Operation) -> list[ir.Attribute]:
    entry = native.entry_of(module)
    count = len(entry.attributes["function_type"].value.results)
    return [native.result_attributes(entry, index)["fhe.precision"] for index in range(count)]


def _find_lowering(program: Program, tolerance: float) -> list[str] | None:
    """The passes that lead from the program's `rotom` form to its `fhe` form, if the usual ones do."""
    if "rotom" not in program.earlier:
        return None
    scaled = program.at("fhe")
    # Inputs arrive at the lowest level that serves, or at the top of a fixed chain.
    for levels in 0, len(scaled.attributes["fhe.parameters"].levels):
        passes = [
            "convert-rotom-to-fhe",
            "canonicalize",
            "cse",
            "fhe-expand-series",
            f"fhe-place-levels{{levels={levels}}}",
        ]
        module = native.clone(program.at("rotom"))
        module.attributes["fhe.parameters"] = scaled.attributes["fhe.parameters"]
        try:
            native.run_pipeline(module, ",".join(passes))
            native.run_pipeline(module, "fhe-assign-scales", tolerance=tolerance)
        except FheliumError:
            continue
        if digest_computation(module) == digest_computation(scaled):
            return passes
    return None


@dataclass(frozen=True, eq=False)
class Budget:
    """What a build measured: its inputs, and a digest of each weight. Either may be unknown."""

    samples: Samples | None
    digests: Mapping[str, str] | None = None

    def check(
        self,
        program: Program,
        signature: Signature,
        digests: Mapping[str, str],
        weights: Mapping[str, torch.Tensor],
    ) -> None:
        """Raises unless the program's parameters still serve under `weights`, which have `digests`."""
        changed = [f"@{symbol}" for symbol in digests if digests[symbol] != (self.digests or {}).get(symbol)]
        if self.digests is not None and not changed:
            return
        try:
            self._check(program, signature, weights)
        except FheliumError as error:
            cause = f"the weight(s) {', '.join(changed)} changed more than the parameters allow for"
            if self.digests is None:
                cause = (
                    "the parameters were chosen without measuring this program on its weights and examples"
                )
            raise FheliumError(f"{cause} ({error}); rebuild with fhelium.build") from None

    def _check(self, program: Program, signature: Signature, weights: Mapping[str, torch.Tensor]) -> None:
        if self.samples is None:
            raise FheliumError("it was saved without its examples, so the error cannot be checked again")
        scaled = program.at("fhe")
        tolerance = scaled.attributes["fhe.statistics"].tolerance
        # Facts about whole linear maps are the tighter ones.
        lowering = _find_lowering(program, tolerance)
        module = native.clone(program.at("rotom") if lowering else scaled)
        write_facts(module, weights, self.samples)
        approximations = [0.0] * len(signature.outputs)
        if "rotom" in program.earlier and find_nonlinear(native.entry_of(program.at("rotom"))):
            packed = module if lowering else native.clone(program.at("rotom"))
            if not lowering:
                write_facts(packed, weights, self.samples)
            native.run_pipeline(packed, "rotom-check-domains")
            entry = native.entry_of(packed)
            approximations = measure_errors(
                entry, weights, self.samples, find_probes(entry, weights, self.samples)
            )
        module.attributes["fhe.parameters"] = scaled.attributes["fhe.parameters"]
        native.run_pipeline(module, ",".join(lowering or ()))
        # A build gives noise a quarter of the tolerance. Here it may have all that rounding leaves.
        native.run_pipeline(module, "fhe-assign-scales", tolerance=tolerance, slack=4)
        for index, (port, now) in enumerate(zip(signature.outputs, _get_precisions(module), strict=False)):
            magnitude = now.allowed / tolerance
            error = now.noise + rounding_step(port) / 2 + torch.finfo(port.dtype).eps / 2 * magnitude
            if error + approximations[index] > tolerance * magnitude:
                raise FheliumError(f"result {index} would miss the tolerance")
            # A result that the base does not cover is guarded, and `decrypt` reports its overflow.
            if port.bound + port.allowed <= port.limit < now.bound + error:
                raise FheliumError(f"result {index} could overflow")
