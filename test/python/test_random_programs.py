"""Seeded random programs: all are simulated, and a sample is decrypted."""

import random

import pytest
import torch
from support import check, uniform


def draw_step(rng, values):
    """A function from the values so far to one more."""
    a = rng.randrange(len(values))
    shape = values[a].shape
    b = rng.choice([i for i, value in enumerate(values) if value.shape == shape])
    axis, shift, number = rng.randrange(len(shape)), rng.randint(-9, 9), rng.choice([-2, 3, 0.37, -1.5])
    public, matrix = uniform(*shape[-1:]), uniform(shape[-1], rng.randint(1, 12))
    return rng.choice(
        [
            lambda v: v[a] + v[b],
            lambda v: v[a] - 0.5 * v[b],
            lambda v: v[a] * v[b],
            lambda v: v[a] * number,
            lambda v: v[a] + number,
            lambda v: v[a] * public,
            lambda v: public - v[a],
            lambda v: v[a] @ matrix,
            lambda v: v[a].roll(shift, axis),
            lambda v: v[a].sum(axis, keepdim=True),
            lambda v: v[a] + v[b].sum(axis, keepdim=True),
            lambda v: v[a].transpose(0, -1),
            lambda v: v[a].flatten(),
        ]
    )


def draw_program(seed):
    rng = random.Random(seed)
    torch.manual_seed(seed)
    shape = [rng.randint(1, 9) for _ in range(rng.randint(1, 3))]
    inputs = [uniform(*shape), uniform(*shape)]
    values, steps = list(inputs), []
    for _ in range(rng.randint(2, 10)):
        steps.append(draw_step(rng, values))
        values.append(steps[-1](values))

    def program(*values):
        for step in steps:
            values = (*values, step(values))
        return values[-1], values[-2]

    return program, inputs, {"slots": rng.choice([None, 8, 64]), "tolerance": rng.choice([1e-2, 1e-3, 1e-6])}


@pytest.mark.parametrize("seed", range(60))
def test_random_program(seed):
    program, inputs, options = draw_program(seed)
    check(program, *inputs, encrypted=seed % 3 == 0, **options)
