"""Rows of limbs, laid out for the kernels."""

import weakref

import numpy as np
from numpy.typing import NDArray

from fhelium.errors import FheliumError

Rows = NDArray[np.int64]
"""[row, word]. Words are adjacent in memory; rows need not be."""

_LINE_WORDS = 8
# Rows are a power of two long. Unless they are set apart, all the rows of a sum compete for one cache set.
_PADDING_WORDS = 5 * _LINE_WORDS
_MOST_IDLE = 4


def _reserve(rows: int, words: int) -> Rows:
    # Saving a Tensor saves its padding too, which must not be stale secrets.
    return np.zeros(rows * (words + _PADDING_WORDS) + _LINE_WORDS, np.int64)


def _arrange(block: Rows, rows: int, words: int) -> Rows:
    start = -(block.__array_interface__["data"][0] // block.itemsize) % _LINE_WORDS
    stride = words + _PADDING_WORDS
    return block[start : start + rows * stride].reshape(rows, stride)[:, :words]


def check_rows(name: str, rows: object, shape: tuple[int, ...]) -> Rows:
    """Kernels trust their pointers, so every buffer passes through here."""
    if not (
        isinstance(rows, np.ndarray)
        and rows.dtype == np.int64
        and rows.shape == shape
        and rows.strides[1] == rows.itemsize
        and rows.flags.aligned
    ):
        raise FheliumError(f"{name} must be int64 rows of shape {list(shape)}, with adjacent words")
    return rows


def allocate(rows: int, words: int) -> Rows:
    """Rows of zeros, each aligned to a cache line."""
    return _arrange(_reserve(rows, words), rows, words)


class RowPool:
    """Hands out rows of one shape, and takes their memory back once nothing refers to it.

    Fresh memory costs a page fault per page, which for a large ciphertext rivals a key switch.
    """

    def __init__(self, rows: int, words: int) -> None:
        self.shape = rows, words
        self._idle: list[Rows] = []

    def take(self) -> Rows:
        try:
            block = self._idle.pop()
        except IndexError:
            block = _reserve(*self.shape)
        # Every view keeps `lease` alive, since NumPy does not look past a memoryview for an owner.
        lease = np.frombuffer(block.data, np.int64)
        weakref.finalize(lease, self._give_back, block).atexit = False
        return _arrange(lease, *self.shape)

    def _give_back(self, block: Rows) -> None:
        if len(self._idle) < _MOST_IDLE:
            self._idle.append(block)
