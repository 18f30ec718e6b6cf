"""Measures what the polynomials that stand in for functions do to a program's results."""

import math
from collections.abc import Callable, Mapping, Sequence

import torch

from fhelium import native
from fhelium.compile.evaluator import Evaluator, apply_function
from fhelium.compile.facts import find_nonlinear, split_batches
from fhelium.compile.probes import Batches, find_probes
from fhelium.compile.samples import Samples
from fhelium.errors import FheliumError
from fhelium.mlir import ir

Weights = Mapping[str, torch.Tensor]

APPROXIMATION_SHARE = 0.7
"""Of the tolerance, as in `#fhe.precision`."""
# The samples may use this much of that share, which leaves room for inputs like them.
_MEASURED_SHARE = 0.8
_ATTEMPTS = 6
_NUDGE = 2**-16
# An operand at the very end of a domain, as zero is for a root, may round to just past it.
_ROUNDING = 2**-30


def _get_magnitudes(entry: ir.Operation) -> list[float]:
    count = len(entry.attributes["function_type"].value.results)
    return [native.result_attributes(entry, i)["material.magnitude"].value or 1 for i in range(count)]


def _get_largest(tensor: torch.Tensor) -> float:
    """Of the finite values. A drawn sample may lie where the program is undefined."""
    return tensor.abs().nan_to_num(0, 0).max().item() if tensor.numel() else 0


class _Nudger(Evaluator):
    """Keeps every value of one run, so that a nudge repeats only what follows from it."""

    def __init__(self, weights: Weights, entry: ir.Operation, inputs: Sequence[torch.Tensor]) -> None:
        super().__init__(weights)
        *self._body, terminator = native.operations(entry)
        self._results = list(zip(terminator.operands, _get_magnitudes(entry), strict=True))
        self.values = dict(zip(entry.regions[0].blocks[0].arguments, inputs, strict=True))
        self._is_alike = torch.ones(len(inputs[0]), dtype=torch.bool)
        self.run(entry, inputs)

    def apply(self, op: ir.Operation, operands: Sequence[torch.Tensor]) -> torch.Tensor | None:
        result = super().apply(op, operands)
        if result is not None:
            self.values[op.result] = result
        if "samples" in op.attributes or "domain" in op.attributes:
            # A guard would stop these probes.
            known = op.attributes["domain" if "domain" in op.attributes else "observed"]
            margin = 0 if "domain" in op.attributes else known.high - known.low
            is_inside = (operands[0] >= known.low - margin) & (operands[0] <= known.high + margin)
            self._is_alike &= is_inside.reshape(len(is_inside), -1).all(1)
        return result

    def _follow(
        self, sizes: Mapping[ir.Value, float], pattern: Callable[[torch.Tensor], torch.Tensor]
    ) -> float:
        moved: dict[ir.Value, torch.Tensor] = {}
        for op in self._body:
            if op.result in sizes or any(operand in moved for operand in op.operands):
                operands = [moved.get(operand, self.values[operand]) for operand in op.operands]
                result = super().apply(op, operands)
                assert result is not None
                moved[op.result] = (
                    result + sizes[op.result] * pattern(operands[0]) if op.result in sizes else result
                )
        return max(
            _get_largest((moved[value] - self.values[value])[self._is_alike]) / magnitude
            if value in moved
            else 0
            for value, magnitude in self._results
        )

    def nudge(self, sizes: Mapping[ir.Value, float]) -> float:
        """The relative error of the results, when functions err by `sizes`.

        A polynomial's error swings with its operand. So it may have either sign, but the same one for equal
        operands, or for all if they lie close together.
        """

        def swing(x: torch.Tensor) -> torch.Tensor:
            return torch.sin(1e5 * x.frexp().mantissa + 1).sign()

        return max(self._follow(sizes, pattern) for pattern in (swing, torch.ones_like))


def _measure_sensitivities(entry: ir.Operation, weights: Weights, inputs: Batches) -> list[float]:
    nudger = _Nudger(weights, entry, inputs)
    sizes = {
        op.result: _NUDGE * (op.attributes["material.magnitude"].value or 1) for op in find_nonlinear(entry)
    }
    alone = {value: nudger.nudge({value: size}) / size for value, size in sizes.items()}
    # The errors of wide layers add up as independent ones do, and so to less than their sum.
    step = min((sizes[value] * each for value, each in alone.items() if each), default=0)
    together = {value: step / each for value, each in alone.items() if each}
    overlap = nudger.nudge(together) / (step * len(together)) if len(together) > 1 else 1
    return [each * min(1, max(overlap, len(alone) ** -0.5)) for each in alone.values()]


class _Watcher(Evaluator):
    """Runs the functions or their polynomials, and notes the samples that leave a domain."""

    def __init__(self, weights: Weights, approximate: bool) -> None:
        super().__init__(weights)
        self._approximate = approximate
        self.strays: dict[str, torch.Tensor] = {}

    def apply(self, op: ir.Operation, operands: Sequence[torch.Tensor]) -> torch.Tensor | None:
        if op.name != "rotom.function" or "fit" not in op.attributes:
            return super().apply(op, operands)
        fit, (scaled,) = op.attributes["fit"], operands
        outside = ~(scaled.abs() <= 1 + min(fit.slack, _ROUNDING)).reshape(len(scaled), -1).all(1)
        if outside.any():
            where = native.describe(op.location) or "a function"
            self.strays[f"{where}: an example leaves the domain [{fit.low:.3g}, {fit.high:.3g}]"] = outside
        return apply_function(op, scaled, approximate=self._approximate)


def measure_errors(entry: ir.Operation, weights: Weights, samples: Samples, probes: Batches) -> list[float]:
    """The largest error that polynomials cause in each result, on the samples and on the probes."""
    errors = [0.0] * len(_get_magnitudes(entry))
    for batches in samples.given, probes:
        for inputs in split_batches(entry, batches):
            exact, approximate = _Watcher(weights, False), _Watcher(weights, True)
            pairs = list(zip(exact.run(entry, inputs), approximate.run(entry, inputs), strict=True))
            if batches is samples.given and exact.strays:
                raise FheliumError(next(iter(exact.strays)))
            if batches is samples.given and approximate.strays:
                return [math.inf] * len(errors)
            inside = torch.ones(len(inputs[0]), dtype=torch.bool)
            for outside in *exact.strays.values(), *approximate.strays.values():
                inside &= ~outside
            found = (_get_largest((a - b).expand(len(inside), *a.shape[1:])[inside]) for a, b in pairs)
            errors = list(map(max, errors, found))
    return errors


def approximate(module: ir.Operation, weights: Weights, samples: Samples, tolerance: float) -> ir.Operation:
    """A copy of `module`, which has its facts, with polynomials that keep to their share on the samples."""
    entry = native.entry_of(module)
    probes = find_probes(entry, weights, samples)
    measured = (_measure_sensitivities(entry, weights, inputs) for inputs in split_batches(entry, probes))
    sensitivities = [max(each) for each in zip(*measured, strict=True)]
    allowed = [_MEASURED_SHARE * APPROXIMATION_SHARE * tolerance * m for m in _get_magnitudes(entry)]
    for _ in range(_ATTEMPTS):
        trial = native.clone(module)
        entry = native.entry_of(trial)
        for op, sensitivity in zip(find_nonlinear(entry), sensitivities, strict=True):
            op.attributes["sensitivity"] = ir.FloatAttr.get_f64(sensitivity, module.context)
        native.run_pipeline(trial, "rotom-approximate", tolerance=tolerance)
        excess = max(
            error / most
            for error, most in zip(measure_errors(entry, weights, samples, probes), allowed, strict=True)
        )
        if excess <= 1:
            return trial
        sensitivities = [each * min(1.5 * excess, 16) for each in sensitivities]
    raise FheliumError(
        f"polynomials in place of the non-linear functions miss the tolerance of {tolerance:g} on the "
        "examples, however fine they are; raise the tolerance"
    )
