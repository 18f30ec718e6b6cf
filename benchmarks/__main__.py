"""Runs each workload on both sides, one process at a time, and prints the ratios."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.printing import print_amount, print_ratio
from benchmarks.workloads import MODELS, PARAMETER_SETS

USES_FASTEST = os.environ.get("FHELIUM_ISA", "host") in ("host", "avx512-ifma")
HAS_IFMA = USES_FASTEST and "avx512ifma" in Path("/proc/cpuinfo").read_text()
# Go, which Orion runs on, reads its limit when the process starts.
ONE_THREAD = {"GOMAXPROCS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "Agg"}
# A peer at its fastest is less precise than we are, but must still be recognisably right.
MOST_PEER_ERROR = 0.1


def collect(python: str, module: str, name: str, *arguments: str, **environment: str) -> dict[str, float]:
    command = [python, "-m", f"benchmarks.{module}", name, *arguments]
    done = subprocess.run(command, env=os.environ | ONE_THREAD | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{module} failed on {name}:\n{done.stderr}")
    figures = json.loads(done.stdout.splitlines()[-1])
    if not figures["error"] <= MOST_PEER_ERROR:
        sys.exit(f"{module} is wrong on {name}: its error is {figures['error']:.2g}")
    return figures


def scaled(speedup: float | None) -> float | None:
    return speedup if HAS_IFMA or speedup is None else speedup / 2


def print_estimate(label: str, estimate: float, measured: float) -> None:
    print_amount(f"{label} estimate, off by", 100 * abs(estimate / measured - 1), "%", 30)


def compare_primitives(name: str, peer_python: str, profile: str) -> None:
    chosen = PARAMETER_SETS[name]
    ours, seal = collect(sys.executable, "ours", name, profile), collect(peer_python, "peers.seal", name)
    print(f"{name}, against plain SEAL (errors {ours['error']:.0e} and {seal['error']:.0e})")
    for step in ("rotate", "multiply"):
        print_ratio(step, ours[step], seal[step], scaled(chosen.speedup))
    for step in ("encrypt", "decrypt"):
        print_ratio(step, ours[step], seal[step], scaled(chosen.client_speedup))
    for step in ("rotate", "multiply"):
        label = f"{step} on two threads"
        print_ratio(label, ours[label], ours[step], 1.7 if name == "L" else None)
    for step in ("rotate", "multiply"):
        print_estimate(step, ours[f"{step} estimate"], ours[f"{step} as tuned"])


def compare_model(name: str, peer_python: str, profile: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        cold, ours = (collect(sys.executable, "ours", name, profile, FHELIUM_CACHE=cache) for _ in range(2))
    model = MODELS[name]
    orion = collect(peer_python, "peers.orion", model.rival or name)
    rival = f"Orion v2's {model.rival}" if model.rival else "Orion v2"
    print(f"{name}, against {rival} (relative errors {ours['error']:.0e} and {orion['error']:.0e})")
    print_ratio("evaluate", ours["evaluate"], orion["evaluate"], scaled(model.speedup))
    print_ratio("on two threads", ours["two threads"], ours["evaluate"], model.two_thread_speedup)
    print_estimate("time", ours["estimate"], ours["as tuned"])
    for label, amount, unit in (
        ("build, keys and link", ours["setup"], "s"),
        ("with a cold kernel cache", cold["setup"], "s"),
        ("peak memory", ours["peak bytes"] / 1e9, "GB"),
        ("keys", ours["key bytes"] / 1e6, "MB"),
        ("request", ours["request bytes"] / 1e3, "kB"),
    ):
        print_amount(label, amount, unit, model.most.get(label))


def main() -> None:
    comparisons = dict.fromkeys(PARAMETER_SETS, compare_primitives) | dict.fromkeys(MODELS, compare_model)
    alone = ["transforms", "layouts"]
    names = [*comparisons, *alone]
    parser = argparse.ArgumentParser(prog="benchmarks", description=__doc__)
    parser.add_argument("--peer-python", required=True, help="an interpreter with peers/requirements.txt")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(names)}")
    options = parser.parse_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"unknown workload(s): {', '.join(unknown)}")
    if not HAS_IFMA:
        print("Without AVX-512 IFMA, the targets against peers are halved.")
    chosen = [name for name in options.names or names if name in comparisons]
    with tempfile.NamedTemporaryFile(suffix=".json") as profile:
        if chosen:
            subprocess.run(
                [Path(sys.executable).with_name("fhelium"), "tune", "-o", profile.name],
                check=True,
                stdout=subprocess.DEVNULL,
            )
        for name in chosen:
            comparisons[name](name, options.peer_python, profile.name)
    for name in alone:
        if name in (options.names or names):
            subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)


if __name__ == "__main__":
    main()
