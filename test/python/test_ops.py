"""Slices, contractions and assemblies of secret values agree with torch."""

import random

import pytest
import torch
import torch.nn.functional as F
from support import check, uniform
from torch import nn

import fhelium
from fhelium import Public
from fhelium.frontend import read_source

GATHERS = {
    "flip": lambda x: (x.flip(-1), x.flip(0, 2), x.fliplr(), x.flipud(), x.sum().flip(0)),
    "flip of one element": lambda x: x[None].flip(0, 1),
    "repeat": lambda x: (x.repeat(2, 1, 3), x.repeat(2, 1, 1, 1), x[:, None].repeat(1, 3, 1, 2)),
    "tile": lambda x: (x.tile(2), x.tile(2, 1, 2, 1), x.sum().tile(3)),
    "movedim": lambda x: (x.movedim(0, -1), x.moveaxis((-1, 0), (0, 1)), x.sum().movedim(0, 0)),
    "swaps": lambda x: (x.swapaxes(0, -1), x.swapdims(1, 0), x.mH, x.adjoint(), x.sum(0).H, +x),
    "select": lambda x: (x[1], x[:, -2], x[..., -7], x[2, 4, 6], x.select(-1, 3)),
    "dropout": lambda x: nn.Sequential(nn.Dropout1d(), nn.AlphaDropout(), nn.FeatureAlphaDropout()).eval()(x),
    "dropout of nothing": lambda x: F.dropout(x, 0.0, training=True),
}
SLICES = {
    "slice": lambda x: (x[1:], x[:, :3], x[..., -4:-1], x[-99:99, 2:3], x[None, ..., 1:, None, 2]),
    "steps": lambda x: (x[::2], x[:, 1::3], x[..., -6:-1:2], x[..., 3 :: 2**62], x[1:, ::2][:, 1:, ::3]),
    "narrow": lambda x: (x.narrow(-1, 2, 4), x.narrow(1, -3, 3), x.narrow(0, -2, 1)),
    "split": lambda x: (*x.split(3, -1), *x.split([1, 0, 4], 1)[::2]),
    "chunk": lambda x: (*x.chunk(2, 1), x.chunk(3, -1)[-1]),
    "tensor_split": lambda x: (*x.tensor_split(3, -1), *x.tensor_split([4, 2], 1)[::2]),
    "unbind": lambda x: (*x.unbind(), x.unbind(-1)[-2]),
    "gate": lambda x: torch.mul(*x[..., 1:].chunk(2, -1)),
    "diagonal": lambda x: (x.diagonal(), x.diagonal(2, -1, 1), x.diagonal(-1, 0, 2), x.diagonal(5, 1, 2)),
    "trace": lambda x: (x[0].trace(), x[..., 0].T.trace(), x[:, :3, 1].trace()),
    "cat": lambda x: (torch.cat([x, x * x]), torch.cat([x[..., -2:], x, x[..., :1]], -1), torch.cat([x])),
    "slice of cat": lambda x: ((y := torch.cat([x, -x[..., :1], x * x], 2))[..., 1::3], y[..., -8], y[1:]),
    "cat of empty": lambda x: torch.concat([x[:, :0], x, torch.empty(0), x[:, 9:]], 1),
    "cat of public": lambda x: torch.concatenate([torch.ones(3, 1, 7), x, torch.arange(21).view(3, 1, 7)], 1),
    "stack": lambda x: (
        torch.stack([x, -x]),
        torch.stack([x[0], x[2]], -1),
        torch.stack([x.sum(), x.mean()]),
    ),
    "hstack": lambda x: (torch.hstack([x, x]), torch.hstack([x[0, 0], x.sum()])),
    "vstack": lambda x: torch.vstack([x[0, 0], x[1]]),
    "pad": lambda x: (F.pad(x, (1, 2)), F.pad(x, (0, 0, 2, 0, 0, 1)), F.pad(x, (0, 0))),
    "pad with a value": lambda x: (F.pad(x, (3, 1, 0, 2), value=-2.5), nn.ConstantPad1d(1, 3)(x)),
    "negative pad": lambda x: (F.pad(x, (-2, 3, 1, -1), value=0.5), F.pad(x, (-1, -1)), nn.ZeroPad2d(-1)(x)),
    "pad that keeps nothing": lambda x: F.pad(x, (-7, 2), value=4),
}


@pytest.mark.parametrize("name", GATHERS | SLICES)
def test_movement(name):
    check((GATHERS | SLICES)[name], uniform(3, 5, 7))


ASSIGNMENTS = {
    "row": lambda y, x: y.__setitem__(-2, x[0]),
    "element": lambda y, x: y.__setitem__((1, -1), 3),
    "block": lambda y, x: y.__setitem__((slice(1, 4), slice(-3, None)), x[:3, :3]),
    "steps": lambda y, x: y.__setitem__((slice(None, None, 2), slice(1, None, 3)), x[:3, :2]),
    "steps to the end": lambda y, x: y.__setitem__((..., slice(None, None, 3)), x[:, :1]),
    "everything": lambda y, x: y.__setitem__(slice(None), x[0]),
    "nothing": lambda y, x: y.__setitem__(slice(2, 2), x[:0]),
    "update": lambda y, x: y[2:].mul_(x[:3]),
    "through a split": lambda y, x: y.split(2)[1].add_(1),
    "through unbind": lambda y, x: y.unbind(-1)[3].fill_(x.sum()),
    "zero": lambda y, x: y[:, 1:3].zero_(),
}


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_assignment(name):
    def function(x):
        y = x + 1
        ASSIGNMENTS[name](y, x)
        return y

    check(function, uniform(5, 7))


def fill_rows(x):
    y = torch.empty_like(x)
    for row in 3, 0, 5, 1, 4, 2:
        y[row] = x[-row] * row
    return y


def fill_elements(x):
    y = x.clone()
    for row in range(6):
        for column in range(row % 2, 4):
            y[row, column] = x[-row, -column]
    return y


@pytest.mark.parametrize("function", [fill_rows, fill_elements])
def test_depth_does_not_grow_with_the_assignments(function):
    assert check(function, uniform(6, 7)).report.depth <= 3


def test_overlapping_updates():
    def accumulate(x):
        y = torch.zeros_like(x)
        for start in range(5):
            y[:, start : start + 3] += x[:, :3]
        return y

    check(accumulate, uniform(6, 7))


PRODUCTS = {
    "outer": (torch.outer, (3,), (5,)),
    "inner": (torch.inner, (2, 3, 5), (7, 5)),
    "inner of a scalar": (torch.inner, (), (3, 5)),
    "tensordot": (lambda a, b: torch.tensordot(a, b), (2, 3, 5), (3, 5, 7)),
    "tensordot of axes": (lambda a, b: torch.tensordot(a, b, ([-1, 0], [0, -1])), (2, 3, 5), (5, 7, 2)),
    "tensordot of none": (lambda a, b: torch.tensordot(a, b, 0), (2, 3), (1, 5)),
    "tensordot that broadcasts": (lambda a, b: torch.tensordot(a, b, 1), (3, 1), (5, 2)),
    "baddbmm": (lambda c, a, b: torch.baddbmm(c, a, b, beta=-2, alpha=0.5), (3, 1), (2, 3, 5), (2, 5, 7)),
    "baddbmm without a term": (lambda c, a, b: c.baddbmm(a, b, beta=0), (7,), (2, 3, 5), (2, 5, 7)),
}
EQUATIONS = {
    "ij,jk->ik": [(3, 5), (5, 7)],
    "b i j, b j k": [(2, 3, 5), (2, 5, 7)],
    "ba,aB": [(3, 5), (5, 2)],
    "ijk,kjl->li": [(2, 3, 5), (5, 3, 7)],
    "i,ij,j": [(3,), (3, 5), (5,)],
    "ab,bc,cd,d->a": [(3, 5), (5, 7), (7, 2), (2,)],
    "i,i,i->i": [(5,), (5,), (5,)],
    "ii": [(5, 5)],
    "iji->ji": [(3, 5, 3)],
    "iij,jkk->ik": [(3, 3, 5), (5, 2, 2)],
    "ij,kl->li": [(3, 5), (2, 7)],
    "...ij,...j->...i": [(2, 1, 3, 5), (7, 5)],
    "i...,i...": [(3, 5), (3, 2, 1)],
    "a...b,b->a": [(3, 2, 2, 5), (5,)],
    "ij,jk->ki": [(3, 1), (5, 1)],
    ",i,->i": [(), (3,), ()],
}
PRODUCTS |= {e: (lambda *xs, e=e: torch.einsum(e, *xs), *shapes) for e, shapes in EQUATIONS.items()}


@pytest.mark.parametrize("name", PRODUCTS)
def test_product(name):
    function, *shapes = PRODUCTS[name]
    first, *middle, last = tensors = [uniform(*shape) for shape in shapes * (2 if len(shapes) == 1 else 1)]
    check(function, *tensors[: len(shapes)])
    if len(shapes) > 1:
        check(function, first, *map(Public, [*middle, last]), encrypted=False)
        check(function, *map(Public, [first, *middle]), last, encrypted=False)


@pytest.mark.parametrize("seed", range(30))
def test_random_einsum(seed):
    rng = random.Random(seed)
    sizes = {label: rng.choice([1, 2, 3, 5]) for label in "abcD"}
    terms = ["".join(rng.choices("abcD", k=rng.randint(0, 3))) for _ in range(rng.randint(1, 4))]
    used = sorted(set("".join(terms)))
    equation = ",".join(terms) + rng.choice(["", "->" + "".join(rng.sample(used, rng.randint(0, len(used))))])
    examples = []
    for term in terms:
        own = {label: rng.choice([1, size, size, size]) for label, size in sizes.items()}
        tensor = uniform(*map(own.get, term))
        examples.append(Public(tensor) if examples and rng.random() < 0.5 else tensor)
    check(lambda *xs: torch.einsum(equation, *xs), *examples, encrypted=False)


def test_einsum_avoids_large_intermediates():
    a, b = uniform(31, 32), uniform(32, 33)
    text = str(read_source(lambda x: torch.einsum("ij,jk,k->i", a, b, x), [uniform(33)]).module)
    assert "31x33" not in text


def test_lower_precision_stays_as_it_is():
    x = uniform(8).half()
    compilation = fhelium.build(lambda x: x.half() * 2, x, tolerance=1e-2)
    assert torch.equal(compilation.simulate(x), x * 2)
