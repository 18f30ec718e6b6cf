"""Keys and live weights."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from support import Deployment, Square, assert_within, bound_weights, uniform
from torch import nn

import fhelium
from fhelium import FheliumError, Public


@pytest.fixture
def model():
    return nn.Sequential(nn.Linear(16, 8), Square(), nn.Linear(8, 4)).double()


@pytest.fixture(scope="module")
def rolled():
    return Deployment(fhelium.build(lambda x: x.roll(-1) * x.roll(-2), uniform(4096)))


def test_bindings_are_the_models_own_tensors(model):
    bindings = bound_weights(fhelium.build(model, uniform(16)))
    assert bindings.keys() == model.state_dict().keys()
    assert all(bindings[name] is weight for name, weight in model.named_parameters())


WRITES = {
    "in place": lambda w: w.detach().mul_(1.5),
    "through data": lambda w: w.data.neg_(),
    "through numpy": lambda w: w.detach().numpy().__setitem__((0, 0), 0.4),
    "new data": lambda w: setattr(w, "data", w.data.flip(0)),
}


@pytest.mark.parametrize("write", WRITES)
def test_writes_are_seen(model, write):
    x = uniform(16)
    run, before = Deployment(fhelium.build(model, x)), model(x)
    WRITES[write](model[0].weight)
    assert not torch.allclose(model(x), before, rtol=1e-2)
    assert_within(run(x), model(x))
    assert_within(run.compilation.simulate(x), model(x), 1e-12)


def test_captured_tensors_and_public_arguments_are_live():
    captured, public, x = uniform(8, 4), uniform(4), uniform(8)
    run = Deployment(fhelium.build(lambda x, b: captured.T @ x + b, x, Public(public)))
    captured.neg_()
    public.mul_(0.5)
    assert_within(run(x), captured.T @ x + public)


def test_a_weight_that_was_zero_is_not_skipped():
    matrix, x = torch.eye(8, dtype=torch.float64), uniform(8)
    run = Deployment(fhelium.build(lambda x: matrix @ x, x))
    matrix.copy_(matrix.roll(3, 0))
    assert_within(run(x), x.roll(3))


@pytest.mark.parametrize("factor", [1e-9, 1e-3, 30, 1e9])
def test_large_change_is_right_or_asks_for_a_rebuild(factor):
    matrix, x = uniform(4, 16), uniform(16)
    run = Deployment(fhelium.build(lambda x: (matrix @ x) ** 2, x))
    original = matrix.clone()
    matrix.mul_(factor)
    try:
        assert_within(run(x), (matrix @ x) ** 2)
    except FheliumError as error:
        assert "rebuild" in str(error)
    matrix.copy_(original)
    assert_within(run(x), (matrix @ x) ** 2)


@pytest.mark.parametrize("size", [0, 1e-4, 1e-3])
def test_a_small_bias_may_change(size):
    bias, x = torch.full((128,), size, dtype=torch.float64), uniform(128)
    run = Deployment(fhelium.build(lambda x: x * x + bias, x))
    bias.mul_(1.5).add_(1e-9)
    assert_within(run(x), x * x + bias)


def test_a_misspelt_binding(model):
    compilation = fhelium.build(model, uniform(16))
    compilation.material_bindings["0.wieght"] = model[0].weight
    with pytest.raises(FheliumError, match=r"'0\.wieght', but the program has no such material"):
        Deployment(compilation)


def test_nan_written_into_a_weight(model):
    run = Deployment(fhelium.build(model, uniform(16)))
    model[2].bias.data[0] = torch.nan
    with pytest.raises(FheliumError, match=r"@2\.bias holds NaN"):
        run(uniform(16))


def test_replacing_a_binding_needs_a_relink(model):
    x = uniform(16)
    run = Deployment(fhelium.build(model, x))
    run.compilation.material_bindings["2.bias"] = model[2].bias + 0.125
    assert_within(run(x), model(x))
    assert_within(Deployment(run.compilation)(x), model(x) + 0.125)


def test_gains_reach_the_passes():
    matrix = uniform(6, 30)
    (gain,) = re.findall(
        r"gain<rows = (.*), spectral = (.*?)>",
        str(fhelium.build(lambda x: matrix @ x, uniform(30)).program.at("rotom")),
    )
    assert float(gain[0]) == pytest.approx(matrix.abs().sum(1).max())
    assert 1 <= float(gain[1]) / torch.linalg.matrix_norm(matrix, 2) < 1.11


def test_missing_and_misshapen_bindings(model):
    run = Deployment(fhelium.build(model, uniform(16)))
    bindings = run.compilation.material_bindings
    bindings["0.bias"] = torch.zeros(3)
    with pytest.raises(FheliumError, match=r"@0\.bias has shape \[3\]"):
        run.compilation.link(keys=run.keys)
    del bindings["0.bias"], bindings["2.weight"]
    with pytest.raises(FheliumError, match=r"@0\.bias, @2\.weight"):
        run.compilation.link(keys=run.keys)


def test_with_keys_serves_another_client(rolled):
    other, x = fhelium.Client(rolled.compilation.signature), uniform(4096)
    executable = rolled.executable.with_keys(other.evaluation_keys())
    assert_within(other.decrypt(executable(other.encrypt(x))), x.roll(-1) * x.roll(-2))
    assert_within(rolled(x), x.roll(-1) * x.roll(-2))
    assert rolled.keys.keys().isdisjoint(rolled.compilation.material_bindings)


def test_keys_without_names(rolled):
    x = uniform(4096)
    executable = rolled.compilation.link(keys=reversed(list(rolled.keys.values())))
    assert_within(rolled.client.decrypt(executable(rolled.client.encrypt(x))), x.roll(-1) * x.roll(-2))


@pytest.mark.parametrize("options", [{"threads": 0}, {"threads": 1.5}, {"device": "tpu"}])
def test_bad_link_options(rolled, options):
    with pytest.raises(FheliumError, match=next(iter(options))):
        rolled.compilation.link(keys=rolled.keys, **options)


def test_calls_from_several_threads(rolled):
    inputs = [uniform(4096) for _ in range(16)]
    with ThreadPoolExecutor(4) as pool:
        for x, y in zip(inputs, pool.map(rolled, inputs), strict=True):
            assert_within(y, x.roll(-1) * x.roll(-2))


def test_inference_mode(model):
    x = uniform(16)
    with torch.inference_mode():
        run = Deployment(fhelium.build(model, x))
        model[2].weight.data.neg_()
        assert_within(run(x), model(x))
