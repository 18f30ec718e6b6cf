"""Checks programs whose functions the compiler replaces with polynomials."""

import torch
from support import Deployment, as_tuple, assert_within

import fhelium
from fhelium import native
from fhelium.compile.evaluator import Evaluator
from fhelium.frontend import read_source


def run_normal_form(function, x):
    """As `Compilation.reference`, without the seconds that a deep program takes to build."""
    source = read_source(function, [x])
    native.run_pipeline(source.module, "convert-linalg-to-rotom,rotom-fuse-functions")
    entry = native.entry_of(source.module)
    weights = {**source.bindings, **source.derivation.run(source.bindings)}
    batch = x.reshape(1, *entry.regions[0].blocks[0].arguments[0].type.shape)
    results = Evaluator({symbol: w.detach() for symbol, w in weights.items()}).run(entry, [batch])
    return [result.reshape(kind.shape) for result, kind in zip(results, source.results, strict=True)]


def check_approximated(function, *examples, tolerance=1e-3, encrypted=True, **options):
    """The reference is exact, and the simulated and the decrypted results meet the tolerance.

    The tolerance is relative to a result's largest magnitude on the examples and the calibration.
    """
    compilation = fhelium.build(function, *examples, tolerance=tolerance, **options)
    secrets = [getattr(example, "tensor", example) for example in examples]
    with torch.no_grad():
        seen = [as_tuple(function(*inputs)) for inputs in (secrets, *options.get("calibration", ()))]
    expected = seen[0]
    assert_within(
        compilation.reference(*secrets), expected, 1e-11 if secrets[0].dtype == torch.float64 else 1e-5
    )
    sizes = [torch.stack(results).abs().max().item() or 1 for results in zip(*seen, strict=True)]
    for run in (compilation.simulate, *([Deployment(compilation)] if encrypted else [])):
        for result, clear, size in zip(as_tuple(run(*secrets)), expected, sizes, strict=True):
            assert (result.shape, result.dtype) == (clear.shape, clear.dtype)
            assert (result - clear).abs().max() <= tolerance * size
    return compilation
