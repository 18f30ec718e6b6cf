"""Slot tables as text and as HTML."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_MOST_ROWS, _MOST_COLUMNS = 16, 32


def _sample(count: int, most: int) -> list[int | None]:
    """The first and the last few of `count` positions, with None for those between."""
    return (
        [*range(count)] if count <= most else [*range(most * 3 // 4), None, *range(count - most // 4, count)]
    )


@dataclass(frozen=True, eq=False)
class Picture:
    """One row per ciphertext, with the index of the element in each slot, or a dot for zero.

    It prints as text, and a notebook shows it in colour, with one hue for each row of the tensor.
    """

    title: str
    shape: Sequence[int]
    table: NDArray[np.intp]
    n: int

    def _describe(self, ciphertext: int | None, slot: int | None) -> tuple[str, float | None]:
        """A cell's text and hue."""
        if ciphertext is None or slot is None:
            return "…", None
        element = self.table[ciphertext, slot % self.table.shape[1]]
        if element < 0:
            return ".", None
        index = np.unravel_index(element, self.shape or (1,))
        return ",".join(map(str, index)), 360 * int(index[0]) / (self.shape or (1,))[0]

    def _cells(self) -> list[list[tuple[str, float | None]]]:
        def label(position: int | None) -> str:
            return "…" if position is None else str(position)

        slots = _sample(self.n, _MOST_COLUMNS)
        return [
            [("slot", None), *((label(slot), None) for slot in slots)],
            *(
                [(f"ct {label(row)}", None), *(self._describe(row, slot) for slot in slots)]
                for row in _sample(len(self.table), _MOST_ROWS)
            ),
        ]

    def __repr__(self) -> str:
        rows = [[text for text, _ in row] for row in self._cells()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)

    def _repr_html_(self) -> str:
        def cell(text: str, hue: float | None) -> str:
            style = "" if hue is None else f' style="background: hsl({hue:.0f} 70% 85%); color: black"'
            return f"<td{style}>{text}</td>"

        rows = "".join(f"<tr>{''.join(cell(*each) for each in row)}</tr>" for row in self._cells())
        return f"<table><caption><code>{html.escape(self.title)}</code></caption>{rows}</table>"
