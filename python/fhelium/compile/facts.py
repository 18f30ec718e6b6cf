"""Measures a program on its weights and samples, and writes what passes need to know into the IR."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import torch

from fhelium import native
from fhelium.compile.evaluator import Evaluator
from fhelium.compile.linear_map import LinearMap
from fhelium.compile.samples import Samples
from fhelium.errors import FheliumError
from fhelium.mlir import ir

_ELEMENTS_AT_ONCE = 1 << 22
# A sum this much smaller than its operands is rounding error.
_CANCELLED = 2**-49
# So is the result of a degenerate example, this far below that of other inputs.
_NEGLIGIBLE = 2**-40


def _largest(tensor: torch.Tensor) -> float:
    return tensor.abs().max().item()


class _Observer(Evaluator):
    def __init__(self, materials: Mapping[str, torch.Tensor], entry: ir.Operation) -> None:
        super().__init__(materials)
        self.magnitudes: dict[ir.Value, float] = defaultdict(float)
        self.gains: dict[ir.Value, tuple[float, float]] = {}
        self._entry = entry

    def apply(self, op: ir.Operation, operands: Sequence[torch.Tensor]) -> torch.Tensor:
        result = super().apply(op, operands)
        assert result is not None
        magnitude = _largest(result)
        if not math.isfinite(magnitude):
            where = native.describe(op.location) or f"'{op.name}'"
            raise FheliumError(f"{where}: this gives NaN or infinity on the examples and weights")
        is_weighted = "weight_map" in op.attributes or "bsgs_baby" in op.attributes
        if is_weighted and op.result not in self.gains:
            self.gains[op.result] = LinearMap(op).measure_gain(operands[1])
        is_sum = op.name in ("arith.addf", "arith.subf", "rotom.linear") and not is_weighted
        if is_sum and magnitude < _CANCELLED * _largest(operands[0]):
            return torch.zeros_like(result)
        self.magnitudes[op.result] = max(self.magnitudes[op.result], magnitude)
        return result

    def observe(self, batches: Sequence[torch.Tensor]) -> list[float]:
        """The largest magnitude of each result."""
        arguments = list(self._entry.regions[0].blocks[0].arguments)
        *body, terminator = native.operations(self._entry)
        widest = max(math.prod(value.type.shape) for value in (*arguments, *(op.result for op in body)))
        step = max(1, _ELEMENTS_AT_ONCE // widest)
        found = [0.0] * len(terminator.operands)
        for start in range(0, len(batches[0]), step):
            inputs = [
                b[start : start + step].reshape(-1, *a.type.shape)
                for a, b in zip(arguments, batches, strict=True)
            ]
            for argument, batch in zip(arguments, inputs, strict=True):
                self.magnitudes[argument] = max(self.magnitudes[argument], _largest(batch))
            found = list(map(max, found, map(_largest, self.run(self._entry, inputs))))
        return found


def write_facts(module: ir.Operation, materials: Mapping[str, torch.Tensor], samples: Samples) -> None:
    """Annotates a program in normal form, with or without layouts."""
    entry = native.entry_of(module)
    observer = _Observer(materials, entry)
    results = observer.observe(samples.given)
    if samples.are_degenerate or not all(results):
        # The tolerance holds for whichever of the two kinds of input gives the smaller result.
        drawn = observer.observe(samples.draw())
        results = [a if _NEGLIGIBLE * b < a < b or not b else b for a, b in zip(results, drawn, strict=True)]

    def fact(text: str, *numbers: float) -> ir.Attribute:
        with native.diagnosed():
            return ir.Attribute.parse("#material." + text.format(*(f"{x:.17e}" for x in numbers)))

    with module.context:
        for op in native.operations(entry)[:-1]:
            op.attributes["material.magnitude"] = fact("magnitude<{}>", observer.magnitudes[op.result])
            if op.result in observer.gains:
                op.attributes["gain"] = fact("gain<rows = {}, spectral = {}>", *observer.gains[op.result])
        arguments = [
            {
                **native.argument_attributes(entry, argument.arg_number),
                "secret.secret": ir.UnitAttr.get(),
                "material.range": fact("range<{}, {}>", *limits),
                "material.magnitude": fact("magnitude<{}>", observer.magnitudes[argument]),
            }
            for argument, limits in zip(entry.regions[0].blocks[0].arguments, samples.ranges, strict=True)
        ]
        entry.attributes["arg_attrs"] = ir.ArrayAttr.get(list(map(ir.DictAttr.get, arguments)))
        entry.attributes["res_attrs"] = ir.ArrayAttr.get(
            [ir.DictAttr.get({"material.magnitude": fact("magnitude<{}>", size)}) for size in results]
        )
