"""Sums of products over labelled axes, as a sequence of contractions of two tensors."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from fhelium.frontend import linalg
from fhelium.frontend.linalg import shape_of
from fhelium.mlir import ir

Labels = Sequence[Hashable]


@dataclass(frozen=True, eq=False)
class _Factor:
    """An axis of size 1 is broadcast, and has None for a label."""

    value: ir.Value
    axes: Labels


def _labels_of(factors: Iterable[_Factor]) -> list[Hashable]:
    return list(dict.fromkeys(label for factor in factors for label in factor.axes if label is not None))


def _combine(factors: Sequence[_Factor], kept: Labels, sizes: dict[Hashable, int]) -> _Factor:
    """The product of one or two factors, summed over every label but those `kept`."""
    if len(factors) == 1 and [label for label in factors[0].axes if label is not None] == kept:
        return factors[0]
    summed = [label for label in _labels_of(factors) if label not in kept]
    loop_of = dict(zip([*kept, *summed], linalg.loops(len(kept) + len(summed)), strict=True))
    loop_of[None] = ir.AffineConstantExpr.get(0)
    operands = [(factor.value, [loop_of[label] for label in factor.axes]) for factor in factors]
    return _Factor(linalg.contract(operands, [sizes[label] for label in kept], len(summed)), kept)


def evaluate(operands: Sequence[tuple[ir.Value, Labels]], result: Labels, shape: Sequence[int]) -> ir.Value:
    """Each step takes the pair of fewest terms. Pairs that share no label come last."""
    sizes: dict[Hashable, int] = {}
    factors = []
    for value, labels in operands:
        axes = list(zip(labels, shape_of(value), strict=True))
        sizes.update((label, size) for label, size in axes if size > 1)
        factors.append(_Factor(value, [label if size > 1 else None for label, size in axes]))
    result = [label for label in result if label in sizes]

    def find_kept(group: Sequence[_Factor]) -> Labels:
        others = [factor for factor in factors if factor not in group]
        wanted = {*result, *_labels_of(others)}
        return [label for label in _labels_of(group) if label in wanted] if others else result

    def price(pair: Sequence[_Factor]) -> tuple[bool, int, int]:
        labels = _labels_of(pair)
        are_apart = len(labels) == sum(len(_labels_of([factor])) for factor in pair)
        terms, elements = (math.prod(sizes[label] for label in each) for each in (labels, find_kept(pair)))
        return are_apart, terms, elements

    factors = [_combine([factor], find_kept([factor]), sizes) for factor in factors]
    while len(factors) > 1:
        pair = min(combinations(factors, 2), key=price)
        product = _combine(pair, find_kept(pair), sizes)
        factors = [*(factor for factor in factors if factor not in pair), product]
    return linalg.reshape(factors[0].value, shape)


def parse(equation: str, ranks: Sequence[int]) -> tuple[list[Labels], Labels]:
    """The labels of each operand and of the result, in an equation that torch has accepted.

    The axes under an ellipsis are numbered from the last, so that they broadcast.
    """
    left, arrow, right = equation.replace(" ", "").partition("->")
    terms = left.split(",")
    widths = [rank - len(term.replace("...", "")) for term, rank in zip(terms, ranks, strict=True)]
    if not arrow:
        counts = Counter(filter(str.isalpha, left))
        right = "..." + "".join(sorted(letter for letter, count in counts.items() if count == 1))

    def expand(term: str, width: int) -> Labels:
        before, ellipsis, after = term.partition("...")
        return [*before, *range(-width if ellipsis else 0, 0), *after]

    return list(map(expand, terms, widths)), expand(right, max(widths))
