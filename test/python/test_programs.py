"""Programs decrypt to what torch computes."""

import pytest
import torch
from support import Deployment, Square, assert_within, check, uniform
from torch import nn

import fhelium
from fhelium import Public, Secret

ELEMENTWISE = {
    "seventh power": lambda p, q: p**7 - q.square(),
    "zeroth and first power": lambda p, q: p**0 + q**1,
    "cancels to rounding error": lambda p, q: (p + q) - q - p,
    "input beside a deep result": lambda p, q: (q, (p * p) * (p * q)),
    "tiny factor": lambda p, q: p * 1e-12,
    "reversed and scaled": lambda p, q: 2 - torch.sub(p, -q, alpha=0.25) / 3,
    "secret dot": lambda p, q: p @ q,
    "centred": lambda p, q: p - p.mean(),
}


@pytest.mark.parametrize("name", ELEMENTWISE)
@pytest.mark.parametrize("length", [8, 13])
def test_two_vectors(name, length):
    check(ELEMENTWISE[name], uniform(length), uniform(length))


SHAPED = {
    "roll of all elements": lambda x: torch.roll(x, 7),
    "roll of two axes": lambda x: torch.roll(x, (1, -2), (0, -1)),
    "sum of the first axis": lambda x: x.sum(0),
    "sum that keeps axes": lambda x: x.sum((0, 2), keepdim=True),
    "mean of the last axis": lambda x: x.mean(-1),
    "flatten": lambda x: x.flatten(1) * 2,
    "reshape between products": lambda x: (x * x).reshape(5, 6).sum(1),
    "permute": lambda x: x.permute(2, 0, 1) + 1,
    "gram matrices": lambda x: x @ x.mT,
    "broadcast of a secret": lambda x: x * x.sum(1, keepdim=True),
    "in place": lambda x: x.mul(2).add_(x).mul_(x),
    "writes to its input": lambda x: x.mul_(3),
    "made in the model": lambda x: x * torch.arange(5) + torch.tensor([[1.0], [2.0], [3.0]]),
}


@pytest.mark.parametrize("name", SHAPED)
def test_tensor_of_three_axes(name):
    check(SHAPED[name], uniform(2, 3, 5))


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 9), (9, 1), (10, 128), (100, 37), (3, 9000)])
def test_matrix_times_vector(rows, columns):
    matrix = uniform(rows, columns)
    check(lambda x: matrix @ x, uniform(columns))


@pytest.mark.parametrize("slots", [2, 16, 256])
def test_fixed_slots(slots):
    matrix = uniform(11, 21)
    compilation = check(lambda x: (x @ matrix.T) ** 2, uniform(21), slots=slots)
    assert compilation.report.slots == slots
    assert (compilation.report.input_ciphertexts > 1) == (slots < 21)


@pytest.mark.parametrize("batch", [(), (1,), (3,), (2, 3)])
def test_perceptron(batch):
    model = nn.Sequential(nn.Linear(20, 12), Square(), nn.Dropout(), nn.Linear(12, 3, bias=False)).eval()
    check(model, uniform(*batch, 20, dtype=torch.float32))


def test_perceptron_on_images():
    model = nn.Sequential(nn.Flatten(), nn.Linear(784, 128), Square(), nn.Linear(128, 10))
    report = check(model, torch.rand(1, 1, 28, 28)).report
    assert (report.depth, report.relinearizations, report.input_ciphertexts) == (3, 1, 1)
    assert report.key_bytes <= 10e6
    assert report.request_bytes <= 200e3


def test_public_arguments():
    check(
        lambda w, x, b: torch.addmm(b, x, w, beta=2, alpha=0.5),
        Public(uniform(4, 3)),
        uniform(2, 4),
        Public(uniform(3)),
    )


def test_division_by_public_data():
    deviation = uniform(6, low=0.5, high=2)
    check(lambda x: (x - deviation) / deviation, uniform(6))


def test_one_example_for_two_arguments():
    x, y = uniform(8), uniform(8)
    assert_within(Deployment(fhelium.build(lambda a, b: a * b + b, x, x))(x, y), x * y + y)


def test_scalars():
    check(lambda x, y: x * y + y, uniform(), uniform(4))


@pytest.mark.parametrize("tolerance", [1e-1, 1e-5, 1e-8, 1e-10])
def test_tolerances(tolerance):
    matrix = uniform(5, 16)
    check(lambda x: (x * x + 1, (matrix @ x) ** 2), uniform(16), tolerance=tolerance)


def test_tight_tolerance_makes_levels_of_several_primes():
    compilation = check(lambda x: (x * x) * (x * x), uniform(64), tolerance=1e-11)
    assert max(compilation.signature.parameters.levels[1:]) > 1


@pytest.mark.parametrize("size", [1e-7, 1e7])
def test_weights_of_extreme_size(size):
    first, second = uniform(8, 8) * size, uniform(4, 8) * size
    check(lambda x: second @ (first @ x) ** 2, uniform(8))


def test_deep_chain():
    def iterate(x):
        for _ in range(6):
            x = 1 - 1.5 * x * x
        return x

    assert check(iterate, Secret(uniform(32), range=(-1, 1))).report.depth >= 6
