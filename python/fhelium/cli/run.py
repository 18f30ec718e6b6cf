"""Compile a model, run it on encrypted inputs, and compare with the clear result."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from fhelium.backend.devices import open_gpu
from fhelium.ckks.client import Client
from fhelium.ckks.signature import Results
from fhelium.cli.files import load_calibration, load_model, load_tensor
from fhelium.compile import build
from fhelium.errors import FheliumError


def register(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        type=Path,
        metavar="MODEL",
        help="a .mlir or .mlirbc file, or a .pt2 archive of torch.export (loading one trusts its author)",
    )
    parser.add_argument("inputs", type=Path, nargs="+", metavar="INPUT", help="one .npy file per argument")
    parser.add_argument(
        "--tolerance", type=float, default=1e-3, help="largest error, relative to each result (default: 1e-3)"
    )
    parser.add_argument(
        "--calibration",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a .npy file of typical values, along a first axis; give one for each secret argument",
    )
    parser.add_argument("--threads", type=int, help="threads that evaluate (default: as torch)")
    parser.add_argument(
        "--target", help="'cpu', 'cuda', or a profile from 'fhelium tune' (default: as the device)"
    )
    parser.add_argument("--device", default="cpu", help="'cpu', 'cuda' or 'cuda:N' (default: cpu)")
    parser.add_argument(
        "--remarks", action="store_true", help="say what each op costs, and why each layout won"
    )
    parser.set_defaults(execute=execute)


@contextmanager
def _timed(step: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{step:<16}{(time.perf_counter() - start) * 1e3:.1f} ms", flush=True)


def _as_tuple(results: Results) -> tuple[torch.Tensor, ...]:
    return results if isinstance(results, tuple) else (results,)


def execute(options: argparse.Namespace) -> None:
    gpu = open_gpu(options.device)
    tensors = [load_tensor(path) for path in options.inputs]
    calibration = load_calibration(options.calibration) if options.calibration else None
    with _timed("build"):
        compilation = build(
            load_model(options.model),
            *tensors,
            tolerance=options.tolerance,
            calibration=calibration,
            target=options.target or ("cuda" if gpu else "cpu"),
        )
    if options.remarks:
        print(*compilation.remarks, sep="\n")
    print(compilation.report, flush=True)
    secrets = [tensors[port.position] for port in compilation.signature.inputs]
    with _timed("make keys"):
        client = Client(compilation.signature)
        keys = client.evaluation_keys()
    with _timed("link"):
        executable = compilation.link(keys=keys, device=gpu or "cpu", threads=options.threads)
    with _timed("encrypt"):
        request = client.encrypt(*secrets)
    with _timed("evaluate"):
        response = executable(request)
    with _timed("decrypt"):
        results = _as_tuple(client.decrypt(response))

    expected = _as_tuple(compilation.reference(*secrets))
    for index, allowed in enumerate(compilation.report.allowed_errors):
        error = (results[index].double() - expected[index]).abs().max().item()
        print(f"\nresult {index} =\n{np.array2string(results[index].double().numpy(), precision=6)}")
        print(f"largest error against the clear result: {error:.2g} (allowed: {allowed:.2g})")
        if error > allowed:
            raise FheliumError(f"result {index} misses the tolerance")
