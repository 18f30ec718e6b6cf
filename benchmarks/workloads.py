"""What is timed, on both sides, and the ratios that we aim for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any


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


@dataclass(frozen=True)
class Model:
    shape: tuple[int, ...]
    """Of the input, which lies in [0, 1]."""
    layers: tuple[tuple[Any, ...], ...]
    """Each is the name of a class in `torch.nn`, or "Square", and then its arguments."""
    speedup: float = 10
    """Over Orion."""
    rival: str | None = None
    """The model that Orion runs, if not this one."""
    most: Mapping[str, float] = field(default_factory=dict)
    """Limits on other figures, by their labels."""
    two_thread_speedup: float | None = None


def _perceptron(*widths: int) -> tuple[tuple[Any, ...], ...]:
    """Every hidden layer is squared."""
    return tuple(layer for sizes in pairwise(widths) for layer in (("Square",), ("Linear", *sizes)))[1:]


_IMAGE = 1, 1, 28, 28
_SQUARE_AND_POOL = ("Square",), ("AvgPool2d", 2)

MODELS = {
    "mlp": Model(
        (1, 784),
        _perceptron(784, 128, 10),
        most={"build, keys and link": 3, "with a cold kernel cache": 8, "keys": 10, "request": 200},
    ),
    "mlp3": Model((1, 784), _perceptron(784, 128, 128, 10)),
    "lola": Model(_IMAGE, (("Conv2d", 1, 5, 5, 2), ("Square",), ("Flatten",), *_perceptron(720, 100, 10))),
    "lenet": Model(
        _IMAGE,
        (
            ("Conv2d", 1, 6, 5, 1, 2),
            *_SQUARE_AND_POOL,
            ("Conv2d", 6, 16, 5),
            *_SQUARE_AND_POOL,
            ("Flatten",),
            *_perceptron(400, 120, 84, 10),
        ),
        speedup=1,
        rival="lola",  # Orion takes 20 times as long on lenet, and 21 GB to set it up.
        most={"build, keys and link": 15, "peak memory": 2},
        two_thread_speedup=1.7,
    ),
}
