"""Captured Tensors stay live, and torch computes what depends on public data alone."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from support import Deployment, assert_within, bound_weights, check, uniform
from torch import nn

import fhelium
from fhelium import FheliumError, Public


@pytest.mark.parametrize(
    ("wrap", "prefix"),
    [
        (lambda net: net, ""),
        (lambda net: net.forward, ""),
        (lambda net: lambda x: net(x), "net."),
        (lambda net: lambda x: x @ net[0].weight.data.T + net[0].bias, "net."),
    ],
)
def test_parameters_are_bound_themselves(wrap, prefix):
    net, x = nn.Sequential(nn.Linear(4, 3)).double(), uniform(4)
    run = Deployment(fhelium.build(wrap(net), x))
    bindings = bound_weights(run.compilation)
    assert bindings.keys() == {f"{prefix}0.weight", f"{prefix}0.bias"}
    assert all(bindings[prefix + name] is weight for name, weight in net.named_parameters())
    nn.utils.vector_to_parameters(-nn.utils.parameters_to_vector(net.parameters()), net.parameters())
    assert_within(run(x), net(x))


def test_parameters_that_share_memory_are_told_apart():
    first = nn.Parameter(uniform(4))
    second, x = nn.Parameter(first.data), uniform(4)
    compilation = fhelium.build(lambda x: x * first + second, x)
    second.data = uniform(4)
    assert_within(compilation.simulate(x), x * first + second, 1e-12)


def test_names_of_captured_tensors():
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.gain, self.terms = uniform(4), [uniform(4), {"last": uniform(4)}]

        def forward(self, x):
            return x * self.gain + self.terms[0] - self.terms[1]["last"] + main

    main = uniform(4)
    assert bound_weights(check(Model(), uniform(4))).keys() == {
        "gain",
        "terms.0",
        "terms.1.last",
        "main_1",
    }


class Holder(nn.Module):
    def __init__(self, function, value):
        super().__init__()
        self.function, self.value = function, value

    def forward(self, x):
        return self.function(x, self.value)


def holders(function, value):
    """The sources in which `function` reads `value` as a capture, an attribute and a Parameter."""
    parameter = nn.Parameter(value, requires_grad=False)
    return lambda x: function(x, value), Holder(function, value), Holder(function, parameter)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, s: x * s.item(),
        lambda x, s: x * float(s),
        lambda x, s: x * int(s),
        lambda x, s: x * s.view(1).tolist()[0],
        lambda x, s: x * s.numpy(),
        lambda x, s: x * np.asarray(s),
        lambda x, s: x * torch.tensor([s, s, s, s]),
        lambda x, s: torch.add(x, x, alpha=s),
        lambda x, s: x + torch.full((4,), s),
        lambda x, s: x.roll(s),
        lambda x, s: x[s],
        lambda x, s: x[:s],
        lambda x, s: x if s else -x,
        lambda x, s: x if torch.equal(s, s) else -x,
    ],
)
def test_a_weight_is_never_baked_in(function, capfd):
    for source in holders(function, torch.tensor(2)):
        with pytest.raises(FheliumError, match=r"test_public_data\.py:\d+: the model (turns|branches)"):
            fhelium.build(source, uniform(4))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "function",
    [
        lambda x, w: x * w.mul_(2),
        lambda x, w: x * w.data.add_(1),
        lambda x, w: x * w[:2].zero_().sum(),
        lambda x, w: torch.add(x, x, out=w),
        lambda x, w: (setattr(w, "data", w * 2), x * w)[1],
    ],
)
def test_a_write_to_a_weight_is_refused_and_does_not_happen(function):
    weight = uniform(4)
    before = weight.clone()
    for source in holders(function, weight):
        with pytest.raises(FheliumError, match=r"writes to value|assigns to the \.data"):
            fhelium.build(source, uniform(4))
    with pytest.raises(FheliumError, match=r"writes to a public argument|assigns to the \.data"):
        fhelium.build(function, uniform(4), Public(weight))
    assert torch.equal(weight, before)


DERIVED = {
    "normalised mask": lambda x, w: x * (w > 0) / (w > 0).sum(),
    "integers": lambda x, w: x @ (w * 9).long().T.double() + (torch.arange(3) + 1),
    "literal": lambda x, w: x * torch.tensor(4.0).sqrt() * torch.tensor(3.0).item() + w,
    "refused by a converter": lambda x, w: x * (w + 2) ** -1 + w.div(0.3, rounding_mode="floor"),
    "several results": lambda x, w: x * w.sort().values + w.max(0).indices,
    "rounding": lambda x, w: x * w.half() + w.float(),
    "infinity on the way": lambda x, w: x * w.masked_fill(w.abs() > 0.9, -torch.inf).softmax(-1),
    "shape that depends on data": lambda x, w: x * w[w > 0].mean(),
    "complex on the way": lambda x, w: x * (torch.fft.fft(w) * 2).real,
    "typed like a secret": lambda x, w: x * w.type_as(x).exp() + torch.ones_like(x).tril(),
    "written in place": lambda x, w: x * w.exp().clamp_(max=2).T.contiguous().view(3, 5),
    "used both ways": lambda x, w: x * w + F.dropout(w, training=False).sin(),
    "as a result": lambda x, w: (x + 1, w.cos(), w),
}


@pytest.mark.parametrize("name", DERIVED)
def test_derived_material_follows_its_weight(name):
    function, x, weight = DERIVED[name], uniform(3, 5), uniform(3, 5)
    for compilation in check(lambda x: function(x, weight), x), check(function, x, Public(weight)):
        assert any(tensor is weight for tensor in compilation.material_bindings.values())
        assert not any(symbol.startswith("derived") for symbol in compilation.material_bindings)
        weight.copy_(weight.flip(0))
        assert_within(compilation.simulate(x), function(x, weight), 1e-11)


@pytest.mark.parametrize("normalise", [nn.utils.parametrizations.weight_norm, nn.utils.spectral_norm])
def test_executable_recomputes_a_reparametrised_weight(normalise):
    layer, x = normalise(nn.Linear(8, 4).double()), uniform(8)
    layer(x)
    run = Deployment(fhelium.build(layer.eval(), x))
    assert_within(run(x), layer(x))
    for weight in layer.parameters():
        weight.data *= uniform(*weight.shape, low=0.95, high=1.05)
    assert_within(run(x), layer(x))


def test_failures_of_a_derived_material_are_located():
    matrix, x = torch.eye(4, dtype=torch.float64), uniform(4)
    compilation = fhelium.build(lambda x: x @ matrix.inverse().sqrt(), x)
    for value, message in (
        (-matrix, r"test_public_data\.py:\d+: 'aten\.sqrt.*NaN"),
        (0 * matrix, r"test_public_data\.py:\d+: 'aten\..*inv.*fails on the weights"),
        (matrix[:3], r"@matrix has shape \[3, 4\]"),
    ):
        compilation.material_bindings["matrix"] = value
        with pytest.raises(FheliumError, match=message):
            compilation.simulate(x)


@pytest.mark.parametrize(
    "draw", [F.dropout, nn.AlphaDropout(), torch.randn_like, torch.bernoulli, lambda w: w.clone().normal_()]
)
def test_random_public_data_is_refused(draw):
    weight = torch.rand(4)
    with pytest.raises(FheliumError, match=r"random numbers|training mode"):
        fhelium.build(lambda x: x * draw(weight).exp(), torch.rand(4))


def test_python_floats_keep_their_precision():
    x = uniform(8)
    compilation = fhelium.build(lambda x, k: x * k, x, Public(0.1), tolerance=1e-10)
    assert_within(compilation.simulate(x), x * 0.1, 1e-14)
    assert_within(compilation.simulate(x.tolist()), x * 0.1, 1e-14)


def test_python_floats_take_the_dtype_of_the_secrets():
    compilation = fhelium.build(lambda x, w: x @ w.sqrt(), [0.5, 0.25], Public([4.0, 16.0]))
    assert_within(compilation.simulate([1, 1]), torch.tensor(6.0))


def test_arrays_that_torch_cannot_view():
    array = np.linspace(-1, 1, 5)
    for example in array[::-1], array.astype(">f8"), np.broadcast_to(0.5, 5):
        assert_within(fhelium.build(lambda x: x + 1, example).simulate(example), torch.tensor([*example]) + 1)
    with pytest.raises(FheliumError, match="argument 1 is bound live"):
        fhelium.build(torch.mul, array, Public(array[::-1]))


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_build_leaves_no_traced_tensor_in_the_model():
    class Cached(nn.Linear):
        def forward(self, x):
            if not hasattr(self, "doubled"):
                self.doubled = self.weight * 2
            return x @ self.doubled

    check(Cached(4, 4).double(), uniform(4), encrypted=False)
    layer = nn.utils.weight_norm(nn.Linear(4, 4).double())
    weight = layer.weight
    fhelium.build(lambda x: layer(x), uniform(4))
    assert layer.weight is weight


def test_a_model_may_print():
    scale = torch.tensor(2.0)
    check(lambda x: (print(x, f"{scale:.2f}"), x * scale)[1], uniform(4), encrypted=False)
