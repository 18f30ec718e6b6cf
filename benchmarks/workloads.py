"""What is timed, on both sides, and the ratios that we aim for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ParameterSet:
    log_n: int
    q_bits: tuple[int, ...]
    speedup: float
    """Over plain SEAL, for a rotation and for a product, on a processor with AVX-512 IFMA."""
    client_speedup: float | None = 5


PARAMETER_SETS = {
    "S": ParameterSet(13, (47, *[40] * 3), 8, None),
    "M": ParameterSet(14, (50, *[40] * 7), 12),
    "L": ParameterSet(15, (50, *[40] * 15), 15),
    "XL": ParameterSet(16, (50, *[40] * 24), 25),
}

PERCEPTRONS = {"mlp": (784, 128, 10), "mlp3": (784, 128, 128, 10)}
"""Layer widths. Every hidden layer is squared."""

MODEL_SPEEDUP = 10
"""Over Orion."""
