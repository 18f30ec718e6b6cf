"""The arguments of a plan's batches, as the rectangles that GPU kernels index by call."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fhelium import native
from fhelium.mlir import ir

Numbers = NDArray[np.int64]
_MOST_CALLS = 65535
"""A grid's limit along y."""


@dataclass(frozen=True)
class Rectangle:
    """Where one batch's rows lie in a flat table."""

    start: int
    calls: int
    stride: int


@dataclass(frozen=True)
class Batch:
    kernel: int
    blocks: int
    limbs: Rectangle
    words: Rectangle


class _Padder:
    """Pads each call's entries to the longest of its batch. `indices` are into the ragged table, or -1."""

    def __init__(self, bounds: Numbers) -> None:
        self._bounds, self._pieces, self._size = bounds, list[Numbers](), 0

    def add(self, first: int, end: int) -> Rectangle:
        starts, ends = self._bounds[first:end, None], self._bounds[first + 1 : end + 1, None]
        indices = starts + np.arange((ends - starts).max())
        self._pieces.append(np.where(indices < ends, indices, -1).ravel())
        self._size += indices.size
        return Rectangle(self._size - indices.size, *indices.shape)

    @property
    def indices(self) -> Numbers:
        return np.concatenate(self._pieces)


class BatchTables:
    """`runs` has, for each stretch between host ops, its launches and their batches.

    `buffers` and `rows` name each operand. Buffer 0 is the arena, and buffer 1, which is empty, pads.
    """

    def __init__(self, module: ir.Operation) -> None:
        raw, kernels = native.library.plan_tables(module)
        flat = {name: np.frombuffer(entries, np.int64) for name, entries in raw.items()}
        self.kernels: list[ir.Operation] = [kernel.operation for kernel in kernels]
        self.arena: tuple[int, ...] = tuple(flat["arena"].tolist())
        limbs, words = _Padder(flat["operand_bounds"]), _Padder(flat["word_bounds"])

        def cut(number: int) -> list[Batch]:
            first, end = flat["batch_bounds"][number : number + 2].tolist()
            kernel, blocks = int(flat["kernels"][first]), int(flat["blocks"][number])
            pieces = pairwise([*range(first, end, _MOST_CALLS), end])
            return [Batch(kernel, blocks, limbs.add(*piece), words.add(*piece)) for piece in pieces]

        launches = [
            [each for number in range(*ends) for each in cut(number)]
            for ends in pairwise(flat["launch_bounds"])
        ]
        self.runs = [launches[first:end] for first, end in pairwise(flat["run_bounds"])]
        indices = limbs.indices
        self.buffers, self.rows = np.append(flat["buffers"], 1)[indices], np.append(flat["rows"], 0)[indices]
        self.words = np.append(flat["words"], 0)[words.indices]
