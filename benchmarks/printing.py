"""One line for each figure, with its target."""


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def print_ratio(label: str, ours: float, theirs: float, target: float | None) -> None:
    aim = f"  target {target:g}×: {verdict(theirs / ours >= target)}" if target else ""
    times = f"{ours * 1e3:9.2f} ms  against {theirs * 1e3:8.2f} ms"
    print(f"  {label:<28}{times}  {theirs / ours:5.1f}×{aim}", flush=True)


def print_amount(label: str, amount: float, unit: str, most: float | None) -> None:
    aim = f"  at most {most:.3g}: {verdict(amount <= most)}" if most else ""
    print(f"  {label:<28}{amount:9.2f} {unit}{aim}", flush=True)
