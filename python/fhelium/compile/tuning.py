"""Fits a cost profile to this machine. Nothing else in the compiler times anything."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray

from fhelium import native
from fhelium.backend.memory import allocate
from fhelium.backend.ntt.policy import NttBackendPolicy
from fhelium.backend.rns.builder import Argument, Poly, compile_program
from fhelium.ckks.client import Client
from fhelium.ckks.parameters import CkksConfig
from fhelium.compile.compilation import Compilation
from fhelium.compile.driver import build
from fhelium.compile.profile import NttTiming, Profile

_LEAST_RUNS, _LEAST_SECONDS = 5, 0.3
SECURE_RINGS = range(12, 18)
# One wide prime among narrow ones, as in most chains.
_NTT_BITS = (50, 40, 40, 40)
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


def _time_together(calls: Sequence[Callable[[], object]]) -> list[float]:
    """The median seconds of each. They take turns, so that other load on the machine falls on all alike."""
    times: list[list[float]] = [[] for _ in calls]
    while len(times[0]) < _LEAST_RUNS or sum(map(sum, times)) < _LEAST_SECONDS * len(calls) ** 0.5:
        for call, own in zip(calls, times, strict=True):
            call()
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return list(map(statistics.median, times))


def _time(compilation: Compilation) -> float:
    client = Client(compilation.signature)
    executable = compilation.link(keys=client.evaluation_keys(), threads=1)
    request = client.encrypt(*(torch.zeros(port.shape) for port in compilation.signature.inputs))
    return _time_together([lambda: executable(request)])[0]


def _estimate(compilation: Compilation, times: NDArray[np.float64]) -> float:
    module = native.clone(compilation.program.at("fhe"))
    Profile(*times).attach(module)
    native.run_pipeline(module, "fhe-assign-scales", tolerance=compilation.report.tolerance)
    return module.attributes["fhe.statistics"].estimated_seconds


def measure() -> Iterator[Measurement]:
    for name, make in _programs():
        compilation = make()
        base = _estimate(compilation, _PROPORTIONS)
        work = [_estimate(compilation, _PROPORTIONS + step) - base for step in np.eye(len(_PROPORTIONS))]
        yield Measurement(name, _time(compilation), np.array(work))


def measure_transforms(log_n: int) -> list[NttTiming]:
    """Each policy's time in one ring, over a mix of two forward transforms to an inverse one."""
    degree, primes = 1 << log_n, CkksConfig(log_n, _NTT_BITS).qp_primes

    def body(rows: Argument) -> list[Poly]:
        x = rows.load(0, primes, "coeff")
        return [x.ntt(), rows.load(len(primes), primes, "coeff").ntt(), rows.load(0, primes).intt()]

    rows, out = allocate(2 * len(primes), degree), allocate(3 * len(primes), degree)
    rows[:] = np.random.default_rng(0).integers(0, min(primes), rows.shape)
    policies = [policy for policy in NttBackendPolicy.all() if policy.fits(log_n)]
    plans = [compile_program(degree, [len(rows)], body, policy=policy) for policy in policies]
    seconds = _time_together([partial(plan.run, [rows], out=[out]) for plan in plans])
    return [
        NttTiming(policy.family, policy.width or 0, log_n, float(f"{1e9 * time / out.size / log_n:.3g}"))
        for policy, time in zip(policies, seconds, strict=True)
    ]


def fit(measurements: list[Measurement]) -> Profile:
    """The profile of least squared relative error."""
    shares = np.array([each.work / each.seconds for each in measurements])
    guess = _PROPORTIONS / np.mean(shares @ _PROPORTIONS)
    system = np.vstack([shares * guess, _PULL * np.eye(len(guess))])
    factors = np.linalg.lstsq(system, np.r_[np.ones(len(shares)), np.full(len(guess), _PULL)])[0]
    ntt, term, total, stream = (float(f"{time:.3g}") for time in guess * factors.clip(0.1))
    return Profile(ntt, term, total, stream)
