"""Fhelium's side, through the public interface. A figure counts only if its result decrypts correctly."""

import json
import resource
import sys
import time
from collections.abc import Callable

import torch

import fhelium
from benchmarks.timing import measure
from benchmarks.workloads import MODELS, PARAMETER_SETS

TOLERANCE = 1e-3


class Square(torch.nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x * x


def make_model(name: str) -> tuple[torch.nn.Module, torch.Tensor]:
    torch.manual_seed(0)
    classes = vars(torch.nn) | {"Square": Square}
    layers = [classes[kind](*arguments) for kind, *arguments in MODELS[name].layers]
    return torch.nn.Sequential(*layers).eval(), torch.rand(MODELS[name].shape)


def time_program(
    source: Callable[[torch.Tensor], torch.Tensor],
    x: torch.Tensor,
    profile: str,
    config: fhelium.CkksConfig | None = None,
) -> dict[str, float]:
    """Times are of a default build. Only the check of the estimate uses the tuned `profile`."""
    start = time.perf_counter()
    compilation = fhelium.build(source, x, config=config, tolerance=TOLERANCE)
    client = fhelium.Client(compilation.signature)
    keys = client.evaluation_keys()
    executable = compilation.link(keys=keys, threads=1)
    setup = time.perf_counter() - start

    request, clear = client.encrypt(x), source(x).detach()
    executable(request)
    figures, errors = {"peak bytes": 1024.0 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}, []
    for label, run in (("evaluate", executable), ("two threads", compilation.link(keys=keys, threads=2))):
        figures[label] = measure(lambda run=run: run(request))  # type: ignore[misc]
        response = run(request)
        errors.append(
            ((torch.as_tensor(client.decrypt(response)) - clear).abs().max() / clear.abs().max()).item()
        )
    if not max(errors) <= TOLERANCE:
        sys.exit(f"a result is wrong: its relative error is {max(errors):.2g}")
    tuned = fhelium.build(source, x, config=config, tolerance=TOLERANCE, target=profile)
    other = fhelium.Client(tuned.signature)
    run_tuned, other_request = tuned.link(keys=other.evaluation_keys(), threads=1), other.encrypt(x)
    return figures | {
        "as tuned": measure(lambda: run_tuned(other_request)),
        "encrypt": measure(lambda: client.encrypt(x)),
        "decrypt": measure(lambda: client.decrypt(response)),
        "error": max(errors),
        "setup": setup,
        "estimate": tuned.report.estimated_seconds,
        "key bytes": compilation.report.key_bytes,
        "request bytes": compilation.report.request_bytes,
    }


def run(name: str, profile: str) -> dict[str, float]:
    if name in MODELS:
        return time_program(*make_model(name), profile)
    chosen = PARAMETER_SETS[name]
    config = fhelium.CkksConfig(chosen.log_n, chosen.q_bits)
    x = torch.empty(2 ** (chosen.log_n - 1), dtype=torch.float64).uniform_(-1, 1)
    rotation, product = (
        time_program(lambda x: torch.roll(x, 1), x, profile, config),
        time_program(lambda x: x * x, x, profile, config),
    )
    figures = product | {"error": max(rotation["error"], product["error"])}
    for step, own in (("rotate", rotation), ("multiply", product)):
        figures |= {step: own["evaluate"], f"{step} on two threads": own["two threads"]}
        figures |= {f"{step} {label}": own[label] for label in ("estimate", "as tuned")}
    return figures


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(json.dumps(run(*sys.argv[1:])))
