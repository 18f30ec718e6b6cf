"""`build`: a front end, the facts, and then the same pipelines that `fhelium-opt` runs."""

import dataclasses
import numbers
import os
from collections.abc import Iterable, Mapping

import torch

from fhelium import native
from fhelium.backend.implementations import ImplementationRegistry, Implementations
from fhelium.backend.materials import read_materials
from fhelium.backend.ntt.policy import NttBackendPolicy
from fhelium.ckks.parameters import CkksConfig
from fhelium.ckks.resources import CkksDeviceResources
from fhelium.compile.budget import Budget
from fhelium.compile.compilation import Compilation
from fhelium.compile.keys import Keys
from fhelium.compile.material_passes import (
    PrepareOperationOperandsPass,
    ResolveTensorPlaceholdersPass,
    SelectNttImplementationsPass,
)
from fhelium.compile.passes import MeasureFactsPass, Pass
from fhelium.compile.pipeline import Pipeline
from fhelium.compile.ports import Interface, check_dtype
from fhelium.compile.profile import read_target
from fhelium.compile.program import Program
from fhelium.compile.provision import Resources, list_providers
from fhelium.compile.samples import gather_samples
from fhelium.errors import FheliumError
from fhelium.frontend import read_source
from fhelium.mlir.dialects import material

_MOST_SLOTS = 1 << 16
_CALIBRATE = (
    "Its polynomials cover all that inputs in range could do; with calibration=, a few hundred typical "
    "inputs, they take fewer levels"
)


def _check_options(tolerance: object, slots: object, config: object) -> None:
    if not isinstance(tolerance, numbers.Real) or not 0 < float(tolerance) < 1:
        raise FheliumError(f"the tolerance must lie between 0 and 1, not be {tolerance!r}")
    if slots is not None and not (
        isinstance(slots, int) and 2 <= slots <= _MOST_SLOTS and slots.bit_count() == 1
    ):
        raise FheliumError(f"slots must be a power of two from 2 to {_MOST_SLOTS}, not {slots!r}")
    if not isinstance(config, CkksConfig | None):
        raise FheliumError(f"config must be a fhelium.CkksConfig, not a {type(config).__name__}")


def capture(
    source: object,
    *examples: object,
    calibration: Iterable[object] | None = None,
    target: str | os.PathLike[str] = "cpu",
    materials: Mapping[str, torch.Tensor] | None = None,
    implementations: Implementations = (),
) -> Compilation:
    """The first half of `build`: a compilation that no pass has run on."""
    attach_profile = read_target(target)
    read = read_source(source, examples)
    if not isinstance(materials, Mapping | None):
        raise FheliumError(f"materials must map symbols to Tensors, not be a {type(materials).__name__}")
    if unknown := (materials or {}).keys() - read_materials(read.module).keys() - read.bindings.keys():
        raise FheliumError(
            f"the program declares no material(s) {', '.join(sorted(f'@{s}' for s in unknown))}"
        )
    if not read.inputs:
        raise FheliumError("no argument is secret; mark those to encrypt with {secret.secret}")
    samples = gather_samples(read.inputs, calibration)
    with read.module.context:
        for secret, limits in zip(read.inputs, samples.ranges, strict=True):
            native.set_argument_attribute(
                native.entry_of(read.module),
                secret.argument,
                "material.range",
                material.RangeAttr.get(*limits),
            )
    attach_profile(read.module)
    interface = Interface(
        {each.position: each.type for each in read.inputs}, read.results, read.returns_tuple
    )
    bindings = {**read.bindings, **(materials or {})}
    compilation = Compilation(Program(read.module), bindings, interface, read.derivation, Budget(samples))
    compilation.registry = ImplementationRegistry(implementations)
    return compilation


def default_pipeline(
    *,
    tolerance: float = 1e-3,
    slots: int | None = None,
    config: CkksConfig | None = None,
    ntt: NttBackendPolicy | None = None,
    resources: Resources | None = None,
    keys: Keys = (),
) -> Pipeline:
    """The second half of `build`: `--fhelium-to-rns`, with the steps that need the data."""
    _check_options(tolerance, slots, config)
    providers = list_providers(CkksDeviceResources() if resources is None else resources)
    # Providers that hold one layout of NTT tables can serve no other.
    policies = {provider.policy for provider in providers if hasattr(provider, "policy")}
    policy = policies.pop() if ntt is None and len(policies) == 1 else ntt
    scripted: dict[str, Pass] = {
        each.name: each
        for each in (
            PrepareOperationOperandsPass(resources=providers, keys=keys),
            SelectNttImplementationsPass(policy, resources=providers),
        )
    }
    ring = dataclasses.asdict(config) if config else {}
    lowering = Pipeline.parse("fhelium-to-rns", tolerance=float(tolerance), slots=slots, remarks=True, **ring)
    lowering.insert_before("fhelium-select-slots", MeasureFactsPass())
    passes = (scripted.get(each.name, each) for each in lowering)
    return Pipeline([ResolveTensorPlaceholdersPass(), *passes, ResolveTensorPlaceholdersPass()])


def build(
    source: object,
    *examples: object,
    tolerance: float = 1e-3,
    calibration: Iterable[object] | None = None,
    slots: int | None = None,
    config: CkksConfig | None = None,
    target: str | os.PathLike[str] = "cpu",
    ntt: NttBackendPolicy | None = None,
    materials: Mapping[str, torch.Tensor] | None = None,
    resources: Resources | None = None,
    implementations: Implementations = (),
) -> Compilation:
    """Compiles a torch module, a function, an MLIR module, or the `.mlir` or `.mlirbc` file at a path.

    Args:
        examples: One per argument. For torch sources each is secret unless wrapped in `Public`; in a
            file, `{secret.secret}` decides. `Secret` declares a range.
        tolerance: The largest error on inputs like the examples and the calibration, relative to each
            result's largest magnitude there.
        calibration: More inputs, each a tuple of the secret arguments.
        slots: Fixes the number of slots in the layouts. The ring may be larger.
        config: Fixes the ring and the chain.
        target: Steers the cost model: "cpu", "cuda", or the file of a profile from `fhelium tune`.
        ntt: Pins the NTT family, and perhaps its width.
        materials: The Tensors of the materials that the source declares, by symbol.
        resources: The providers of tables, in place of a new `CkksDeviceResources`.
        implementations: Python implementations that take over ops.
    """
    pipeline = default_pipeline(tolerance=tolerance, slots=slots, config=config, ntt=ntt, resources=resources)
    compilation = capture(
        source,
        *examples,
        calibration=calibration,
        target=target,
        materials=materials,
        implementations=implementations,
    )
    for index, result in enumerate(compilation.interface.results):
        check_dtype(index, result.dtype, float(tolerance))
    try:
        pipeline.run(compilation)
    except FheliumError as error:
        program = compilation.program
        functions = native.find(program.earlier.get("rotom", program.module), "rotom.function")
        if calibration is None and any(
            "fit" in op.attributes and not op.attributes["fit"].guarded for op in functions
        ):
            raise FheliumError(f"{error}. {_CALIBRATE}") from None
        raise
    return compilation
