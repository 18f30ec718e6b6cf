"""Time this machine, and write a cost profile for it."""

import argparse
from dataclasses import replace
from pathlib import Path

from fhelium.compile import tuning


def register(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("fhelium-profile.json"), help="default: %(default)s"
    )
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    measurements = []
    for each in tuning.measure():
        print(f"{each.name:<24}{each.seconds * 1e3:8.2f} ms", flush=True)
        measurements.append(each)
    transforms = []
    for log_n in tuning.SECURE_RINGS:
        timings = tuning.measure_transforms(log_n)
        best = min(timings, key=lambda timing: timing.time)
        print(f"{f'the NTT, N = 2^{log_n}':<24}{best.family} {best.width} is fastest", flush=True)
        transforms += timings
    profile = replace(tuning.fit(measurements), transforms=(*transforms,))
    profile.save(options.output)
    worst = max(abs(each.work @ profile.times / each.seconds - 1) for each in measurements)
    print(f"The profile estimates these to within {worst:.0%}. To use it:")
    print(f"  fhelium.build(..., target={str(options.output)!r})  or  fhelium run --target {options.output}")
