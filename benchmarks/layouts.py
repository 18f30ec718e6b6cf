"""The layout search: its rotations beside those of Rotom's reference or HEIR, and its own time."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import torch

import fhelium
from benchmarks.printing import print_amount, verdict
from fhelium import native
from fhelium.frontend import read_source


@dataclass(frozen=True)
class Row:
    """`rotations` and `inputs` are the reference's."""

    name: str
    program: Callable[..., torch.Tensor]
    shapes: list[tuple[int, ...]]
    slots: int
    rotations: int
    inputs: int
    search_seconds: float = 1


def draw(*shape: int) -> torch.Tensor:
    return torch.empty(shape, dtype=torch.float64).uniform_(-1, 1)


def make_rows() -> list[Row]:
    square, other, wide, head = draw(64, 64), draw(64, 64), draw(512, 784), draw(10, 512)
    right, down, up = draw(64, 128), draw(256, 1024), draw(1024, 256)
    projections = [torch.nn.Linear(768, 768).double() for _ in range(3)]

    def attend(x: torch.Tensor) -> torch.Tensor:
        query, key, value = (project(x)[:, :64] for project in projections)
        return (query @ key.T) @ value

    return [
        Row("W[64,64] @ x", lambda x: square @ x, [(64,)], 4096, 12, 1),
        *(
            Row("W[512,784] @ x", lambda x: wide @ x, [(784,)], slots, rotations, 1)
            for slots, rotations in ((1024, 45), (4096, 259), (32768, 41))
        ),
        Row("X[128,64] @ W[64,128]", lambda x: x @ right, [(128, 64)], 8192, 21, 1),
        Row("X[64,64] @ W @ W", lambda x: x @ square @ other, [(64, 64)], 4096, 28, 1),
        Row("X[64,64] @ Y[64,64]", torch.matmul, [(64, 64)] * 2, 4096, 217, 2),
        Row("X[128,64] @ Y @ Z", lambda x, y, z: x @ y @ z, [(128, 64), (64, 128), (128, 64)], 8192, 1790, 3),
        Row("W[256,1024] @ (W @ x)", lambda x: down @ (up @ x), [(256, 1)], 8192, 35, 2),
        Row("((X - y)**2).sum(1)", lambda x, y: ((x - y) ** 2).sum(1), [(64, 64), (64,)], 8192, 12, 2),
        *(
            Row("MLP 784-512-10", lambda x: head @ (wide @ x) ** 2, [(784,)], slots, rotations, 1)
            for slots, rotations in ((4096, 281), (32768, 193))
        ),
        Row("X[64,64,64] @ Y[64,64]", torch.matmul, [(64, 64, 64), (64, 64)], 8192, 28609, 33, 4),
        Row("attention head", attend, [(128, 768)], 32768, 1335, 3, 4),
    ]


def time_search(program: Callable[..., torch.Tensor], inputs: list[torch.Tensor], slots: int) -> float:
    module = read_source(program, inputs).module
    start = time.perf_counter()
    native.run_pipeline(module, "fhelium-to-rotom", slots=slots)
    return time.perf_counter() - start


def compare(row: Row) -> float:
    """Prints the row, and returns its ratio of rotations."""
    inputs = [draw(*shape) for shape in row.shapes]
    compilation, clear = fhelium.build(row.program, *inputs, slots=row.slots), row.program(*inputs).detach()
    if not (torch.as_tensor(compilation.simulate(*inputs)) - clear).abs().max() <= 1e-9 * clear.abs().max():
        raise SystemExit(f"{row.name} simulates wrongly")
    report, seconds = compilation.report, time_search(row.program, inputs, row.slots)
    is_met = (
        report.rotations <= 1.6 * row.rotations
        and report.input_ciphertexts <= 2 * row.inputs
        and report.output_ciphertexts <= 2 * math.ceil(clear.numel() / row.slots)
        and seconds <= row.search_seconds
    )
    print(
        f"  {row.name:<24}{row.slots:6}{report.rotations:6} /{row.rotations:6}{report.input_ciphertexts:4} /"
        f"{row.inputs:3}{report.output_ciphertexts:8}{report.depth:6}{seconds:7.2f} s  {verdict(is_met)}",
        flush=True,
    )
    return report.rotations / row.rotations


def make_chain(ops: int) -> Callable[[torch.Tensor], torch.Tensor]:
    """Layers of widths that never repeat a pair, so that no price is met twice."""
    widths = [20 + step * (step + 1) // 2 % 97 + step // 97 for step in range(ops // 4 + 1)]
    weights = [draw(a, b) for a, b in pairwise(widths)]

    def chain(x: torch.Tensor) -> torch.Tensor:
        for weight in weights:
            x = x @ weight
            x = x * x + x.roll(1, 1)
        return x

    return chain


def run() -> None:
    torch.manual_seed(0)
    print(f"{'layouts, and the reference':<27}slots{'rotations':>14}{'inputs':>9} results depth   search")
    ratios = [compare(row) for row in make_rows()]
    print_amount("geometric mean of ratios", math.prod(ratios) ** (1 / len(ratios)), "", 0.5)
    short, long = (time_search(make_chain(ops), [draw(3, 20)], 4096) for ops in (100, 1000))
    print_amount("search of 100 ops", short, "s", None)
    print_amount("search of 1,000 ops", long, "s", 15 * short)


if __name__ == "__main__":
    run()
