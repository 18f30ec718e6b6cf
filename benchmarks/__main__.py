"""Runs each workload on both sides, one process at a time, and prints the ratios."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.workloads import MODEL_SPEEDUP, PARAMETER_SETS, PERCEPTRONS

USES_FASTEST = os.environ.get("FHELIUM_ISA", "host") in ("host", "avx512-ifma")
HAS_IFMA = USES_FASTEST and "avx512ifma" in Path("/proc/cpuinfo").read_text()
# Go, which Orion runs on, reads its limit when the process starts.
ONE_THREAD = {"GOMAXPROCS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "Agg"}
# A peer at its fastest is less precise than we are, but must still be recognisably right.
MOST_PEER_ERROR = 0.1


def collect(python: str, module: str, name: str, **environment: str) -> dict[str, float]:
    command = [python, "-m", f"benchmarks.{module}", name]
    done = subprocess.run(command, env=os.environ | ONE_THREAD | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{module} failed on {name}:\n{done.stderr}")
    figures = json.loads(done.stdout.splitlines()[-1])
    if not figures["error"] <= MOST_PEER_ERROR:
        sys.exit(f"{module} is wrong on {name}: its error is {figures['error']:.2g}")
    return figures


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def print_ratio(label: str, ours: float, theirs: float, target: float | None) -> None:
    aim = f"  target {target:g}×: {verdict(theirs / ours >= target)}" if target else ""
    print(
        f"  {label:<26}{ours * 1e3:9.2f} ms  against {theirs * 1e3:8.2f} ms  {theirs / ours:5.1f}×{aim}",
        flush=True,
    )


def print_amount(label: str, amount: float, unit: str, most: float | None) -> None:
    aim = f"  at most {most:g}: {verdict(amount <= most)}" if most else ""
    print(f"  {label:<26}{amount:9.2f} {unit}{aim}", flush=True)


def scaled(speedup: float | None) -> float | None:
    return speedup if HAS_IFMA or speedup is None else speedup / 2


def compare_primitives(name: str, peer_python: str) -> None:
    chosen = PARAMETER_SETS[name]
    ours, seal = collect(sys.executable, "ours", name), collect(peer_python, "peers.seal", name)
    print(f"{name}, against plain SEAL (errors {ours['error']:.0e} and {seal['error']:.0e})")
    for step in ("rotate", "multiply"):
        print_ratio(step, ours[step], seal[step], scaled(chosen.speedup))
    for step in ("encrypt", "decrypt"):
        print_ratio(step, ours[step], seal[step], scaled(chosen.client_speedup))
    for step in ("rotate", "multiply"):
        label = f"{step} on two threads"
        print_ratio(label, ours[label], ours[step], 1.7 if name == "L" else None)


def compare_model(name: str, peer_python: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        cold, ours = (collect(sys.executable, "ours", name, FHELIUM_CACHE=cache) for _ in range(2))
    orion = collect(peer_python, "peers.orion", name)
    print(f"{name}, against Orion v2 (relative errors {ours['error']:.0e} and {orion['error']:.0e})")
    print_ratio("evaluate", ours["evaluate"], orion["evaluate"], scaled(MODEL_SPEEDUP))
    print_ratio("on two threads", ours["two threads"], ours["evaluate"], None)
    print_amount("estimated", ours["estimate"] * 1e3, "ms", None)
    for label, amount, unit, most in (
        ("build, keys and link", ours["setup"], "s", 3),
        ("with a cold kernel cache", cold["setup"], "s", 8),
        ("keys", ours["key bytes"] / 1e6, "MB", 10),
        ("request", ours["request bytes"] / 1e3, "kB", 200),
    ):
        print_amount(label, amount, unit, most if name == "mlp" else None)


def main() -> None:
    comparisons = dict.fromkeys(PARAMETER_SETS, compare_primitives) | dict.fromkeys(
        PERCEPTRONS, compare_model
    )
    parser = argparse.ArgumentParser(prog="benchmarks", description=__doc__)
    parser.add_argument("--peer-python", required=True, help="an interpreter with peers/requirements.txt")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(comparisons)}")
    options = parser.parse_args()
    if unknown := set(options.names) - set(comparisons):
        parser.error(f"unknown workload(s): {', '.join(unknown)}")
    if not HAS_IFMA:
        print("Without AVX-512 IFMA, the targets against peers are halved.")
    for name in options.names or comparisons:
        comparisons[name](name, options.peer_python)


if __name__ == "__main__":
    main()
