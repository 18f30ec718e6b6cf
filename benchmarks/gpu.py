"""Times on a GPU. With --emulate: the launches, registers and bytes of a rotation, without one."""

import argparse
import sys
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import numpy as np
import torch

import fhelium
from benchmarks.ours import make_model
from benchmarks.printing import print_amount, verdict
from benchmarks.ptxas import assemble
from benchmarks.timing import measure
from benchmarks.transforms import read_selected
from fhelium import native
from fhelium.backend import CudaGpu, EmulatedGpu, NttBackendPolicy
from fhelium.backend.gpu.device import Gpu
from fhelium.backend.plan import cache_folder
from fhelium.backend.rns.builder import Argument, Poly, compile_for_gpu, compile_program
from fhelium.mlir import ir

CONFIG = fhelium.CkksConfig(16, [50] * 28)
NTT_TARGET = 0.04
MODEL_TARGETS = {"mlp": 0.5, "lenet": 5}
QUEUED = 20


def time_queued(call: Callable[[], object], gpu: Gpu, count: int = QUEUED) -> float:
    """The ms of one call among `count` that do not wait for their results."""

    def run() -> None:
        for _ in range(count):
            call()
        gpu.synchronize()

    return 1e3 * measure(run) / count


def time_transforms(gpu: Gpu, config: fhelium.CkksConfig) -> dict[NttBackendPolicy, float]:
    """Each family's forward transform of every limb of Q, as its graph alone."""
    degree, primes = 1 << config.log_n, config.qp_primes[: len(config.q_bits)]

    def body(x: Argument) -> list[Poly]:
        return [x.load(0, primes, "coeff").ntt()]

    rows = np.random.default_rng(0).integers(0, min(primes), (len(primes), degree))
    (expected,) = compile_program(degree, [len(primes)], body).run([rows])
    times = {}
    for policy in NttBackendPolicy.all():
        if policy.fits(config.log_n):
            bound = compile_for_gpu(gpu, degree, [len(primes)], body, policy=policy)
            if not np.array_equal(bound.run([rows])[0], expected):
                sys.exit(f"the transform {policy} differs from the CPU's")
            (graph,) = filter(None, bound.program.graphs)
            times[policy] = time_queued(graph, gpu)
    return times


def rotate(x: torch.Tensor) -> torch.Tensor:
    return x.roll(1)


def build(
    source: Callable[[torch.Tensor], Any], config: fhelium.CkksConfig
) -> tuple[fhelium.Compilation, torch.Tensor]:
    x = torch.empty(1 << config.log_n - 1, dtype=torch.float64).uniform_(-1, 1)
    return fhelium.build(source, x, config=config, target="cuda"), x


def list_programs(
    config: fhelium.CkksConfig,
) -> Iterator[tuple[str, float, fhelium.Compilation, torch.Tensor]]:
    """The name, the most ms, the program and its input."""
    yield "rotate", 0.45, *build(rotate, config)
    yield "multiply", 0.55, *build(lambda x: x * x, config)
    yield "7 hoisted rotations", 1.6, *build(lambda x: tuple(x.roll(step) for step in range(1, 8)), config)
    for name, most in MODEL_TARGETS.items():
        model, x = make_model(name)
        yield name, most, fhelium.build(model, x, target="cuda"), x


def link(
    compilation: fhelium.Compilation, x: torch.Tensor, gpu: Gpu
) -> tuple[fhelium.Executable, fhelium.Encrypted]:
    """An executable that has given the CPU's bits, and a right result, for the request beside it."""
    client = fhelium.Client(compilation.signature)
    keys, request = client.evaluation_keys(), client.encrypt(x)
    executable = compilation.link(keys=keys, device=gpu)
    response = executable(request)
    if not all(map(np.array_equal, response.tensors, compilation.link(keys=keys)(request).tensors)):
        sys.exit("a response differs from the CPU's")
    ours, clear = (
        each if isinstance(each, tuple) else (each,)
        for each in (client.decrypt(response), compilation.reference(x))
    )
    for result, expected, allowed in zip(ours, clear, compilation.report.allowed_errors, strict=True):
        if not (result - expected).abs().max() <= allowed:
            sys.exit("a result is wrong")
    return executable, request


def print_times(gpu: Gpu, config: fhelium.CkksConfig = CONFIG) -> None:
    times = time_transforms(gpu, config)
    selected = read_selected(build(rotate, config)[0])
    print(f"Forward NTT of {len(config.q_bits)} limbs; * is selected")
    for policy, time in times.items():
        is_selected = (policy.family, policy.width or 0) == selected
        print(f"  {policy!s:<28}{time:9.3f} ms", end="")
        print(f" *  at most {NTT_TARGET}: {verdict(time <= NTT_TARGET)}" if is_selected else "")
    for name, most, compilation, x in list_programs(config):
        print(name)
        print_program(*link(compilation, x, gpu), gpu, most)
        print_amount("estimate", 1e3 * compilation.report.estimated_seconds, "ms", None)


def print_program(executable: fhelium.Executable, request: fhelium.Encrypted, gpu: Gpu, most: float) -> None:
    resident = request.to(gpu.device)
    print_amount("request on the GPU, queued", time_queued(lambda: executable(resident), gpu), "ms", most)
    print_amount("and waiting for each", time_queued(lambda: executable(resident), gpu, 1), "ms", None)
    print_amount("from and to the CPU", 1e3 * measure(lambda: executable(request)), "ms", None)


class CountingGpu(EmulatedGpu):
    def __init__(self) -> None:
        super().__init__(measures=True)
        self.registers: dict[str, int] = {}

    def load(self, kernel: ir.Operation) -> Any:
        self.registers |= assemble([native.library.ptx(kernel, cache_folder())], "sm_90")
        return super().load(kernel)


def print_counts(config: fhelium.CkksConfig = CONFIG) -> None:
    gpu = CountingGpu()
    link(*build(rotate, config), gpu)
    print("Launch  Calls  Registers  Data, MB  Sectors, MB  Tables, MB  Conflicts  Kernel")
    for each in gpu.traffic:
        sizes = f"{each.data_bytes / 1e6:10.0f}{each.sector_bytes / 1e6:13.0f}{each.table_bytes / 1e6:12.0f}"
        counts = f"{each.launch + 1:6}{each.calls:7}{gpu.registers[each.kernel]:11}"
        print(f"{counts}{sizes}{each.bank_conflicts:11}  {each.kernel}")
    launches = len(list(groupby(each.launch for each in gpu.traffic)))
    total = sum(each.sector_bytes + each.table_bytes for each in gpu.traffic)
    print(f"A rotation is {launches} launches, which move {total / 1e6:.0f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks.gpu", description=__doc__)
    parser.add_argument("--emulate", action="store_true")
    torch.manual_seed(0)
    if parser.parse_args().emulate:
        return print_counts()
    try:
        gpu = CudaGpu()
    except fhelium.FheliumError as error:
        sys.exit(str(error))
    print(f"{torch.cuda.get_device_name(gpu.device)}, with the kernels of {gpu.isa}")
    print_times(gpu)


if __name__ == "__main__":
    main()
