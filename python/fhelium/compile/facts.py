"""Measures a program on its weights and samples, and writes what passes need to know into the IR."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import torch

from fhelium import native
from fhelium.compile.evaluator import Evaluator
from fhelium.compile.linear_map import LinearMap
from fhelium.compile.samples import Samples
from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe, material
from fhelium.rotom import Packing

_ELEMENTS_AT_ONCE = 1 << 22
# A sum this much smaller than its operands is rounding error.
_CANCELLED = 2**-49
# So is the result of a degenerate example, this far below that of other inputs.
_NEGLIGIBLE = 2**-40
_NONLINEAR = "rotom.function", "rotom.softmax"


def _largest(tensor: torch.Tensor) -> float:
    return tensor.abs().max().item()


def _count_elements(value: ir.Value) -> int:
    kind = value.type
    return (
        kind.count * kind.slots
        if isinstance(kind, fhe.CiphertextType)
        else math.prod(getattr(kind, "shape", ()))
    )


def count_at_once(entry: ir.Operation) -> int:
    """How many samples go through the program in one batch."""
    values = [
        *entry.regions[0].blocks[0].arguments,
        *(v for op in native.operations(entry) for v in op.results),
    ]
    return max(1, _ELEMENTS_AT_ONCE // max(map(_count_elements, values)))


def split_batches(entry: ir.Operation, batches: Sequence[torch.Tensor]) -> Iterator[list[torch.Tensor]]:
    """The samples, some at a time, as the arguments hold them."""
    step = count_at_once(entry)
    for start in range(0, len(batches[0]), step):
        pairs = zip(entry.regions[0].blocks[0].arguments, batches, strict=True)
        yield [_arrange(entry, argument, batch[start : start + step]) for argument, batch in pairs]


def find_nonlinear(entry: ir.Operation) -> list[ir.Operation]:
    """The functions and softmaxes of secrets."""
    secrets = find_secrets(entry) if any(native.find(entry, name) for name in _NONLINEAR) else ()
    return [op for op in native.operations(entry)[:-1] if op.name in _NONLINEAR and op.result in secrets]


def find_secrets(entry: ir.Operation) -> set[ir.Value]:
    secrets = set(entry.regions[0].blocks[0].arguments)
    for op in native.operations(entry):
        secrets.update(op.results if any(operand in secrets for operand in op.operands) else ())
    return secrets


def _arrange(entry: ir.Operation, argument: ir.BlockArgument, batch: torch.Tensor) -> torch.Tensor:
    """A batch of inputs, as the argument holds them."""
    if not isinstance(argument.type, fhe.CiphertextType):
        return batch.reshape(-1, *argument.type.shape)
    packed = native.argument_attributes(entry, argument.arg_number)["fhe.tensor"].value
    return torch.stack(list(map(Packing(packed.encoding, packed.shape).fill, batch)))


class _Observer(Evaluator):
    def __init__(self, materials: Mapping[str, torch.Tensor], entry: ir.Operation) -> None:
        super().__init__(materials)
        self.magnitudes: dict[ir.Value, float] = defaultdict(float)
        self.gains: dict[ir.Value, tuple[float, float]] = {}
        self.ranges: dict[ir.Value, tuple[float, float]] = {}
        """Where the program needs domains: of each public value, and of what each non-linear op reads."""
        self._entry = entry
        self._nonlinear = {op.result for op in find_nonlinear(entry)}
        self._secrets = find_secrets(entry) if self._nonlinear else set()

    def _extend_range(self, op: ir.Operation, operands: Sequence[torch.Tensor], result: torch.Tensor) -> None:
        if op.result in self._nonlinear:
            result = operands[0]
            if op.name == "rotom.softmax":
                result = result - result.mean(op.attributes["axis"].value + 1, keepdim=True)
        elif op.result in self._secrets or op.name in ("arith.constant", "rotom.pack"):
            return
        low, high = self.ranges.get(op.result, (math.inf, -math.inf))
        self.ranges[op.result] = min(low, result.min().item()), max(high, result.max().item())

    def apply(self, op: ir.Operation, operands: Sequence[torch.Tensor]) -> torch.Tensor | None:
        result = super().apply(op, operands)
        if result is None:
            return None
        magnitude = _largest(result)
        if not math.isfinite(magnitude):
            where = native.describe(op.location) or f"'{op.name}'"
            raise FheliumError(f"{where}: this gives NaN or infinity on the examples and weights")
        if self._nonlinear:
            self._extend_range(op, operands, result)
        is_weighted = op.name in ("rotom.linear", "rotom.matmul") and (
            "weight_map" in op.attributes or "bsgs_baby" in op.attributes
        )
        if is_weighted and op.result not in self.gains:
            self.gains[op.result] = LinearMap(op).measure_gain(operands[1])
        if op.name == "fhe.linear_transform" and len(operands) > 1 and op.result not in self.gains:
            self.gains[op.result] = self._bound_gain(op, *operands)
        is_sum = op.name in ("arith.addf", "arith.subf", "rotom.linear") and not is_weighted
        if is_sum and magnitude < _CANCELLED * _largest(operands[0]):
            return torch.zeros_like(result)
        self.magnitudes[op.result] = max(self.magnitudes[op.result], magnitude)
        return result

    def _bound_gain(
        self, op: ir.Operation, x: torch.Tensor, coefficients: torch.Tensor
    ) -> tuple[float, float]:
        """The largest row sum, and its geometric mean with a bound on the column sums."""
        sums = super().apply(op, [torch.ones_like(x[:1]), coefficients.abs()])
        assert sums is not None
        columns = torch.tensor(list(op.attributes["sources"]), dtype=torch.int64).bincount(
            coefficients[0].abs().amax(1), 1
        )
        return _largest(sums), math.sqrt(_largest(sums) * _largest(columns))

    def observe(self, batches: Sequence[torch.Tensor]) -> list[float]:
        """The largest magnitude of each result."""
        arguments = list(self._entry.regions[0].blocks[0].arguments)
        found = [0.0] * len(native.operations(self._entry)[-1].operands)
        for inputs in split_batches(self._entry, batches):
            for argument, batch in zip(arguments, inputs, strict=True):
                self.magnitudes[argument] = max(self.magnitudes[argument], _largest(batch))
            found = list(map(max, found, map(_largest, self.run(self._entry, inputs))))
        return found


def _has_gain_of_whole_map(op: ir.Operation) -> bool:
    is_transform = op.name == "fhe.linear_transform" and "gain" in op.attributes
    return is_transform and getattr(op.operands[1].owner, "name", "") == "rotom.diagonals"


def write_facts(
    module: ir.Operation,
    materials: Mapping[str, torch.Tensor],
    samples: Samples,
    *,
    are_weights_new: bool = True,
) -> None:
    """Annotates a program in normal form, or at the `rotom` or the `fhe` level.

    A lowered map keeps the gain that it had as a whole, which is tighter, unless the weights are new.
    """
    entry = native.entry_of(module)
    observer = _Observer(materials, entry)
    results = observer.observe(samples.given)
    nonlinear = {op.result for op in find_nonlinear(entry)}
    # Drawn inputs would spoil the domains that a calibration gives.
    if (samples.are_degenerate or not all(results)) and not (nonlinear and samples.are_calibration):
        # The tolerance holds for whichever of the two kinds of input gives the smaller result.
        drawn = observer.observe(samples.draw())
        results = [a if _NEGLIGIBLE * b < a < b or not b else b for a, b in zip(results, drawn, strict=True)]

    with module.context:
        for op in native.operations(entry)[:-1]:
            if op.result in observer.ranges and "fit" not in op.attributes:
                name = "observed" if op.result in nonlinear else "material.range"
                op.attributes[name] = material.RangeAttr.get(*observer.ranges[op.result])
                if op.result in nonlinear and samples.are_calibration:
                    op.attributes["samples"] = ir.IntegerAttr.get(
                        ir.IntegerType.get_signless(64), len(samples.given[0])
                    )
            if op.name not in ("material.ref", "material.resource") or op.result in observer.magnitudes:
                op.attributes["material.magnitude"] = material.MagnitudeAttr.get(
                    observer.magnitudes[op.result]
                )
            if op.result in observer.gains and (are_weights_new or not _has_gain_of_whole_map(op)):
                op.attributes["gain"] = material.GainAttr.get(*observer.gains[op.result])
        for index, argument in enumerate(entry.regions[0].blocks[0].arguments):
            size = material.MagnitudeAttr.get(observer.magnitudes[argument])
            native.set_argument_attribute(entry, index, "material.magnitude", size)
        for index, magnitude in enumerate(results):
            native.set_result_attribute(
                entry, index, "material.magnitude", material.MagnitudeAttr.get(magnitude)
            )
