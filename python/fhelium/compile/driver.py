"""`build`: a front end, the facts, and then the same pipelines that `fhelium-opt` runs."""

import dataclasses
import numbers
import os
from collections.abc import Iterable

from fhelium import native
from fhelium.ckks.parameters import CkksConfig
from fhelium.compile.budget import Budget, check_dtype
from fhelium.compile.compilation import Compilation
from fhelium.compile.facts import write_facts
from fhelium.compile.profile import read_target
from fhelium.compile.program import Program
from fhelium.compile.report import make_report
from fhelium.compile.samples import gather_samples
from fhelium.compile.weights import Reading, find_weights
from fhelium.errors import FheliumError
from fhelium.frontend import read_source

_MOST_SLOTS = 1 << 16


def _check_options(tolerance: object, slots: object, config: object) -> None:
    if not isinstance(tolerance, numbers.Real) or not 0 < float(tolerance) < 1:
        raise FheliumError(f"the tolerance must lie between 0 and 1, not be {tolerance!r}")
    if slots is not None and not (
        isinstance(slots, int) and 2 <= slots <= _MOST_SLOTS and slots.bit_count() == 1
    ):
        raise FheliumError(f"slots must be a power of two from 2 to {_MOST_SLOTS}, not {slots!r}")
    if not isinstance(config, CkksConfig | None):
        raise FheliumError(f"config must be a fhelium.CkksConfig, not a {type(config).__name__}")


def build(
    source: object,
    *examples: object,
    tolerance: float = 1e-3,
    calibration: Iterable[object] | None = None,
    slots: int | None = None,
    config: CkksConfig | None = None,
    target: str | os.PathLike[str] = "cpu",
) -> Compilation:
    """Compiles a torch module, a function, or the `.mlir` or `.mlirbc` file at a path.

    Args:
        examples: One per argument. For torch sources each is secret unless wrapped in `Public`; in a
            file, `{secret.secret}` decides. `Secret` declares a range.
        tolerance: The largest error on inputs like the examples and the calibration, relative to each
            result's largest magnitude there.
        calibration: More inputs, each a tuple of the secret arguments.
        slots: Fixes the number of slots in the layouts. The ring may be larger.
        config: Fixes the ring and the chain.
        target: Steers the cost model: "cpu", or the file of a profile from `fhelium tune`.
    """
    _check_options(tolerance, slots, config)
    profile = read_target(target)
    tolerance = float(tolerance)
    read = read_source(source, examples)
    for index, result in enumerate(read.results):
        check_dtype(index, result.dtype, tolerance)

    native.run_pipeline(read.module, "fhelium-normalize")
    samples = gather_samples(read.inputs, calibration)
    weights = Reading(find_weights(read.module), read.derivation, read.bindings)
    write_facts(read.module, weights.values, samples)
    options = {"tolerance": tolerance, "slots": slots, **(dataclasses.asdict(config) if config else {})}
    if profile:
        profile.attach(read.module)
    with native.collect_remarks(read.module.context) as remarks:
        native.run_pipeline(read.module, "fhelium-to-rotom", remarks=True, **options)

    program = Program(read.module, **options)
    signature = program.read_signature(read)
    budget = Budget(tolerance, samples, weights)
    report = make_report(program, signature, tolerance)
    return Compilation(program, read.bindings, signature, report, (*remarks,), budget)
