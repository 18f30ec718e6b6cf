"""Fits a cost profile to this machine. Nothing else in the compiler times anything."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from fhelium import native
from fhelium.ckks.client import Client
from fhelium.ckks.parameters import CkksConfig
from fhelium.compile.compilation import Compilation
from fhelium.compile.driver import build
from fhelium.compile.profile import Profile

_LEAST_RUNS, _LEAST_SECONDS = 5, 0.3
# Roughly how the four times relate on any machine. A weak pull towards that steadies the fit.
_PROPORTIONS, _PULL = np.array([1, 1, 1.5, 1.5]), 0.05


@dataclass(frozen=True, eq=False)
class Measurement:
    """`work` is the estimate's derivative by each time of the profile."""

    name: str
    seconds: float
    work: NDArray[np.float64]


def _programs() -> Iterator[tuple[str, Callable[[], Compilation]]]:
    """Some bound by transforms, some by base conversion, and some by keys and plaintexts."""

    def draw(*shape: int) -> torch.Tensor:
        return torch.rand(shape, generator=torch.Generator().manual_seed(0)) - 0.5

    def primitive(function: Callable[[torch.Tensor], torch.Tensor], log_n: int, levels: int) -> Compilation:
        return build(function, draw(1 << log_n - 1), config=CkksConfig(log_n, [45] * levels))

    wide, square = draw(100, 2000) / 20, draw(200, 200) / 8
    yield "a rotation, N = 2^13", lambda: primitive(lambda x: x.roll(1), 13, 3)
    yield "a product, N = 2^14", lambda: primitive(torch.square, 14, 6)
    yield "a rotation, N = 2^15", lambda: primitive(lambda x: x.roll(1), 15, 12)
    yield "a product, N = 2^16", lambda: primitive(torch.square, 16, 20)
    yield "a wide layer", lambda: build(lambda x: (wide @ x) ** 2, draw(2000))
    yield "three layers", lambda: build(lambda x: square @ (square @ (square @ x) ** 2) ** 2, draw(200))
    yield "a product of secrets", lambda: build(torch.matmul, draw(32, 32), draw(32, 32))


def _time(compilation: Compilation) -> float:
    client = Client(compilation.signature)
    executable = compilation.link(keys=client.evaluation_keys(), threads=1)
    request = client.encrypt(*(torch.zeros(port.shape) for port in compilation.signature.inputs))
    times: list[float] = []
    while len(times) < _LEAST_RUNS or sum(times) < _LEAST_SECONDS:
        start = time.perf_counter()
        executable(request)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _estimate(compilation: Compilation, times: NDArray[np.float64]) -> float:
    module = native.clone(compilation.program.fhe)
    Profile(*times).attach(module)
    native.run_pipeline(module, "fhe-assign-scales", tolerance=compilation.report.tolerance)
    return native.fields(module.attributes["fhe.statistics"])["estimated_seconds"]


def measure() -> Iterator[Measurement]:
    for name, make in _programs():
        compilation = make()
        base = _estimate(compilation, _PROPORTIONS)
        work = [_estimate(compilation, _PROPORTIONS + step) - base for step in np.eye(len(_PROPORTIONS))]
        yield Measurement(name, _time(compilation), np.array(work))


def fit(measurements: list[Measurement]) -> Profile:
    """The profile of least squared relative error."""
    shares = np.array([each.work / each.seconds for each in measurements])
    guess = _PROPORTIONS / np.mean(shares @ _PROPORTIONS)
    system = np.vstack([shares * guess, _PULL * np.eye(len(guess))])
    factors = np.linalg.lstsq(system, np.r_[np.ones(len(shares)), np.full(len(guess), _PULL)])[0]
    return Profile(*(float(f"{time:.3g}") for time in guess * factors.clip(0.1)))
