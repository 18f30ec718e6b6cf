"""The ranges of a program's secret inputs, and the data that precision is planned for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch

from fhelium.ckks.signature import check_range
from fhelium.errors import FheliumError
from fhelium.frontend.source import SecretArgument
from fhelium.tensors import to_doubles

_SEEDED_SAMPLES = 4
_LARGEST = 1e100


@dataclass(frozen=True, eq=False)
class Samples:
    """`given` has, for each input, [sample, *shape]: the example and the calibration.

    `typical` is each declared range or, for a bare example, its range before it was doubled.
    """

    given: tuple[torch.Tensor, ...]
    ranges: tuple[tuple[float, float], ...]
    typical: tuple[tuple[float, float], ...]

    @property
    def are_degenerate(self) -> bool:
        """Whether some input never varies, as when its example is all zeros or all ones."""
        return any(
            not batch.any() or (batch.numel() > 1 and batch.min() == batch.max()) for batch in self.given
        )

    @property
    def are_calibration(self) -> bool:
        return len(self.given[0]) > 1

    def draw(self) -> list[torch.Tensor]:
        """Seeded samples, uniform over the typical ranges."""
        generator = torch.Generator().manual_seed(0)
        return [
            batch.new_empty(_SEEDED_SAMPLES, *batch.shape[1:]).uniform_(low, high, generator=generator)
            for batch, (low, high) in zip(self.given, self.typical, strict=True)
        ]


def gather_samples(inputs: Sequence[SecretArgument], calibration: Iterable[object] | None) -> Samples:
    columns: list[list[tuple[str, object]]] = [
        [] if secret.example is None else [(f"argument {secret.position}", secret.example)]
        for secret in inputs
    ]
    try:
        entries = iter(() if calibration is None else calibration)
    except TypeError:
        raise FheliumError(
            f"calibration is an iterable of tuples of secret inputs, not {calibration!r}"
        ) from None
    for number, entry in enumerate(entries):
        values = entry if isinstance(entry, tuple | list) else (entry,)
        if len(values) != len(inputs):
            raise FheliumError(
                f"calibration entry {number} has {len(values)} value(s), for {len(inputs)} secret input(s)"
            )
        for index, value in enumerate(values):
            columns[index].append((f"input {index} of calibration entry {number}", value))

    batches, ranges, typical = [], [], []
    for secret, column in zip(inputs, columns, strict=True):
        batch = torch.empty(len(column), *secret.type.shape, dtype=torch.float64)
        for row, (name, value) in zip(batch, column, strict=True):
            row.copy_(to_doubles(name, value, secret.type.shape))
            if secret.range:
                check_range(name, row, *secret.range)
        size = batch.abs().max().item() if column else 0
        batches.append(batch)
        ranges.append(secret.range or (-max(1, 2 * size), max(1, 2 * size)))
        typical.append(secret.range or (-max(1, size), max(1, size)))
        if max(map(abs, ranges[-1])) > _LARGEST:
            raise FheliumError(
                f"the range of argument {secret.position} reaches past {_LARGEST:g}; rescale it"
            )
    # An example of nothing but zeros says nothing about sizes.
    informative = torch.stack([batch.unsqueeze(-1).flatten(1).any(1) for batch in batches]).any(0)
    return Samples(tuple(batch[informative] for batch in batches), tuple(ranges), tuple(typical))
