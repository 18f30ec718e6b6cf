"""Each NTT family's time in each ring, beside the choice that a default build makes."""

import torch

import fhelium
from benchmarks.printing import verdict
from fhelium.backend import NttBackendPolicy
from fhelium.compile import tuning


def read_selected(compilation: fhelium.Compilation) -> tuple[str, int]:
    schedule = compilation.program.find("rns.ntt")[0].attributes["rns.schedule"]
    return schedule.family, schedule.width


def find_selected(log_n: int) -> tuple[str, int]:
    config = fhelium.CkksConfig(log_n, [40, 30])
    return read_selected(fhelium.build(torch.square, torch.rand(1 << log_n - 1), config=config))


def main() -> None:
    rings = tuning.SECURE_RINGS
    times = {
        n: {(each.family, each.width): each.time * n * 2**n / 1e3 for each in tuning.measure_transforms(n)}
        for n in rings
    }
    selected = {n: find_selected(n) for n in rings}
    print(f"One limb's transform, in µs; * is selected\n  {'log N':<14}{''.join(f'{n:9} ' for n in rings)}")
    for policy in NttBackendPolicy.all():
        key = policy.family, policy.width or 0
        cells = (
            f"{times[n][key]:9.1f}{' *'[key == selected[n]]}" if key in times[n] else " " * 10 for n in rings
        )
        print(f"  {policy!s:<14}{''.join(cells)}")
    is_met = all(times[n][selected[n]] == min(times[n].values()) for n in rings)
    print(f"  the selected one is the fastest in every ring: {verdict(is_met)}")


if __name__ == "__main__":
    main()
