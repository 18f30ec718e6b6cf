"""Ranges, identity, secrecy and overflow, as a client meets them."""

import os
import pickle

import numpy as np
import pytest
import torch
from support import Deployment, assert_within, uniform

import fhelium
from fhelium import FheliumError, Secret
from fhelium.ckks import encoding
from fhelium.ckks.client import rounding_step


def draw(distribution, words):
    return fhelium.Sampler().draw(distribution, np.empty((1, words), np.int64))


@pytest.fixture(scope="module")
def square():
    return Deployment(fhelium.build(lambda x: x * x, torch.linspace(-3, 3, 8)))


def test_bare_example_allows_twice_its_magnitude(square):
    x = torch.linspace(-6, 6, 8)
    assert_within(square(x), x * x)
    with pytest.raises(FheliumError, match=r"input 0 holds 6.5, outside its range \[-6, 6\].*fhelium.Secret"):
        square.client.encrypt(torch.full((8,), 6.5))


def test_small_example_allows_the_unit_interval():
    (port,) = fhelium.build(lambda x: x, torch.full((2,), 0.01)).signature.inputs
    assert (port.low, port.high) == (-1, 1)


def test_declared_range():
    client = fhelium.Client(
        fhelium.build(lambda x: x, Secret(torch.full((2,), 0.1), range=(0, 0.1))).signature
    )
    with pytest.raises(FheliumError, match=r"holds -0.5, outside its range \[0, 0.1\]"):
        client.encrypt(torch.tensor([0.1, -0.5]))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ((), r"takes 1 secret input\(s\), not 0"),
        ((torch.zeros(9),), r"has shape \[9\], but the program is for \[8\]"),
        ((torch.zeros(8, dtype=torch.complex64),), "real numbers"),
        (("digits",), "input 0 is a str"),
    ],
)
def test_bad_input(square, inputs, message):
    with pytest.raises(FheliumError, match=message):
        square.client.encrypt(*inputs)


def test_arrays_lists_and_strided_tensors_are_inputs_too(square):
    x = torch.linspace(-3, 3, 16)[::2]
    for given in (x, x.numpy(), x.tolist(), x.flip(0).numpy()[::-1], x.clone().requires_grad_()):
        assert_within(square(given), x * x)


def test_encryption_is_randomised(square):
    first, second = (square.client.encrypt(torch.zeros(8)).tensors[0] for _ in range(2))
    assert (first != second).mean() > 0.99


def test_requests_and_responses_are_told_apart(square):
    request = square.client.encrypt(torch.ones(8))
    with pytest.raises(FheliumError, match="expected a response from the executable, not a request"):
        square.client.decrypt(request)
    with pytest.raises(FheliumError, match=r"expected a request from client\.encrypt, not a Tensor"):
        square.executable(torch.ones(8))
    with pytest.raises(FheliumError, match="belongs to another program"):
        fhelium.build(lambda x: x + 1, torch.ones(8)).link()(request)


def test_overflow_is_never_a_number():
    run = Deployment(fhelium.build(lambda x: x**16, Secret(uniform(8, low=0.5), range=(-1000, 1000))))
    with pytest.raises(FheliumError, match="result 0 overflowed"):
        run(uniform(8, low=500, high=1000))


def test_results_are_rounded_above_the_noise(square):
    (port,) = square.compilation.signature.outputs
    step = rounding_step(port)
    assert 2 * port.noise <= step <= port.allowed
    assert not (square(uniform(8).float()) % step).any()


def test_secret_key_stays_in_the_client(square):
    with pytest.raises(FheliumError, match="never pickled"):
        pickle.dumps(square.client._secret)
    assert repr(square.client) == f"Client({square.client.key_id})"


def test_distributions():
    ternary, errors = draw("ternary", 1 << 16), draw("error", 1 << 16)
    assert np.abs(np.bincount(ternary[0] + 1) / (1 << 16) - 1 / 3).max() < 0.015
    assert abs(errors.mean()) < 0.1
    assert 3.17 < errors.std() < 3.31


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_draws_its_own_randomness():
    read, write = os.pipe()
    if not (child := os.fork()):
        os.write(write, draw("ternary", 64).tobytes())
        os._exit(0)
    os.waitpid(child, 0)
    assert os.read(read, 512) != draw("ternary", 64).tobytes()


@pytest.mark.parametrize("n", [1, 2, 8, 64])
def test_encoding_is_the_canonical_embedding(n):
    slots = uniform(1, n).numpy()
    coefficients = encoding.to_coefficients(slots, 3.0)
    points = np.exp(1j * np.pi / (2 * n) * np.array([pow(5, j, 4 * n) for j in range(n)]))
    assert np.allclose(np.polynomial.polynomial.polyval(points, coefficients[0]), 3 * slots[0])
    assert np.allclose(encoding.to_slots(coefficients, 3.0), slots)


def test_saved_keys_hold_nothing_but_keys(square):
    key = square.keys["key.relinearize"].rows
    storage = torch.empty(0, dtype=torch.int64).set_(key.untyped_storage())
    assert storage.count_nonzero() == key.count_nonzero()


def test_result_too_large_for_its_dtype():
    with pytest.raises(FheliumError, match=r"result 0 is too large for torch\.float32"):
        Deployment(fhelium.build(lambda x: x * x, torch.tensor([1e30, 2e30])))(torch.tensor([1e30, 2e30]))
