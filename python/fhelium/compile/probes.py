"""Inputs like the examples, on which the errors of polynomials show at their worst."""

from collections.abc import Mapping

import torch

from fhelium.compile.evaluator import Evaluator
from fhelium.compile.facts import count_at_once, split_batches
from fhelium.compile.samples import Samples
from fhelium.mlir import ir

Batches = list[torch.Tensor]

# Small tensors need many probes to show their worst case, and large ones few.
_COUNTS = range(16, 129)
_ENOUGH_SAMPLES = 16
_HALVINGS = 9


def _draw(samples: Samples, count: int, generator: torch.Generator) -> Batches:
    """The samples and, if they are few, seeded ones from the same range."""
    if len(samples.given[0]) >= _ENOUGH_SAMPLES:
        return list(samples.given)
    batches = []
    for batch, typical in zip(samples.given, samples.typical, strict=True):
        varies = batch.numel() and batch.min() < batch.max()
        low, high = (batch.min().item(), batch.max().item()) if varies else typical
        drawn = batch.new_empty(count, *batch.shape[1:]).uniform_(low, high, generator=generator)
        batches.append(torch.cat([batch, drawn]))
    return batches


def find_probes(entry: ir.Operation, weights: Mapping[str, torch.Tensor], samples: Samples) -> Batches:
    """Some samples, and as many mixtures of two, each where the results change fastest between them.

    A classifier is sure of the inputs that it was trained on, and there its last function hides every
    error before it. The mixtures lie on its decision boundary.
    """
    generator, at_once = torch.Generator().manual_seed(0), count_at_once(entry)
    count = min(max(at_once // 64, _COUNTS[0]), _COUNTS[-1], at_once)

    def run(batches: Batches) -> torch.Tensor:
        """[sample, element of any result]"""
        rows = [
            torch.cat(
                [
                    y.reshape(len(y), -1).expand(len(inputs[0]), -1)
                    for y in Evaluator(weights).run(entry, inputs)
                ],
                1,
            )
            for inputs in split_batches(entry, batches)
        ]
        return torch.cat(rows).nan_to_num(0, 0, 0)

    pool = _draw(samples, count, generator)
    results = run(pool)
    sizes = results.abs().amax(0).clamp(min=1e-3 * results.abs().max().item() + 1e-300)
    size = len(results)
    near = torch.linspace(0, size - 1, count).long()
    # Half of the partners are the least alike, so that a rare class is met too.
    far = torch.randint(size, (count,), generator=generator)
    far[::2] = torch.cdist(results[near[::2]] / sizes, results / sizes).argmax(1)

    def mix(shares: torch.Tensor) -> Batches:
        return [torch.lerp(b[near], b[far], shares.view(-1, *[1] * (b.dim() - 1))) for b in pool]

    start, ends = torch.zeros(count, dtype=torch.float64), [results[near], results[far]]
    for halving in range(1, _HALVINGS + 1):
        middle = run(mix(start + 2**-halving))
        before, after = (((middle - end) / sizes).abs().amax(1) for end in ends)
        is_later = after > before
        start += is_later * 2**-halving
        ends = [middle.where(is_later[:, None], ends[0]), ends[1].where(is_later[:, None], middle)]
    return [torch.cat([batch[near], mixed]) for batch, mixed in zip(pool, mix(start), strict=True)]
