"""Activations, maxima, softmax and normalisation agree with torch."""

import math
import re

import pytest
import torch
import torch.nn.functional as F
from approximated import check_approximated, run_normal_form
from support import assert_within, bound_weights, check, uniform
from torch import nn

import fhelium
from fhelium import FheliumError, Secret
from fhelium.frontend import read_source


def spanning(low, high, count=65):
    return Secret(torch.linspace(low, high, count, dtype=torch.float64), range=(low, high))


def randomized(module):
    for weight in module.double().parameters():
        weight.data.uniform_(-1, 1)
    return module.eval()


AROUND_ZERO = {
    "relu": F.relu,
    "relu in place": lambda x: nn.ReLU(inplace=True)(x * 2),
    "relu6": lambda x: F.relu6(2 * x),
    "leaky_relu": nn.LeakyReLU(0.2),
    "elu": nn.ELU(0.7),
    "selu": F.selu,
    "celu": nn.CELU(1.5),
    "hardtanh": nn.Hardtanh(-1, 2),
    "hardsigmoid": F.hardsigmoid,
    "hardswish": F.hardswish,
    "softplus": F.softplus,
    "softplus that turns linear": nn.Softplus(beta=6),
    "softsign": F.softsign,
    "mish": F.mish,
    "logsigmoid": F.logsigmoid,
    "gelu": F.gelu,
    "gelu through tanh": nn.GELU("tanh"),
    "silu": F.silu,
    "glu": lambda x: F.glu(x[1:].view(4, 16)),
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "tanhshrink": F.tanhshrink,
    "erf": torch.erf,
    "erfc": torch.erfc,
    "exp": torch.exp,
    "expm1": torch.expm1,
    "exp2": torch.exp2,
    "power of a number": lambda x: 0.3**x,
    "sin": torch.sin,
    "cos": torch.cos,
    "abs": torch.abs,
    "clamp": lambda x: x.clamp(-1, 2.5),
    "clamp on one side": lambda x: (x.clamp(max=1), x.clip(-2, math.inf), x.clamp_min(1), x.clamp_max(0)),
    "where": lambda x: torch.where(x > 1, x * x, x),
    "where with numbers": lambda x: (torch.where(x <= 0, 0, x), torch.where(x < 1, x, 1.0)),
    "where with two conditions": lambda x: torch.where((x >= -1) & ~(x > 1), x * x, 1),
    "where with either condition": lambda x: torch.where((x < -1) | (x > 1), 1, x * x),
    "product with a condition": lambda x: (x * (x > 0), x * (x < 0).to(x.dtype)),
    "masked_fill": lambda x: x.masked_fill(x < 0.5, 0.5),
    "quotient": lambda x: x / (1 + x * x),
}
POSITIVE = {
    "log": torch.log,
    "log1p": torch.log1p,
    "log2": torch.log2,
    "log10": torch.log10,
    "sqrt": torch.sqrt,
    "rsqrt": torch.rsqrt,
    "reciprocal": torch.reciprocal,
    "number over a secret": lambda x: 3 / x,
    "real power": lambda x: x**1.7,
    "negative powers": lambda x: (x**-2, x**-0.3),
    "secret power": lambda x: x ** (x / 4),
}
DECRYPTED = {"relu", "gelu", "sigmoid", "exp", "where", "log", "rsqrt", "maximum", "max_pool2d", "softmax"}


@pytest.mark.parametrize("name", AROUND_ZERO | POSITIVE)
def test_function(name):
    example = spanning(-4, 4) if name in AROUND_ZERO else spanning(0.25, 4)
    check_approximated((AROUND_ZERO | POSITIVE)[name], example, encrypted=name in DECRYPTED)


@pytest.mark.parametrize("function", [torch.sigmoid, F.silu, F.softplus, F.logsigmoid, F.elu])
def test_formula_does_not_overflow(function):
    x = torch.linspace(-1000, 1000, 65, dtype=torch.float64)
    assert_within(run_normal_form(function, x), function(x), 1e-12)


PAIRS = {
    "maximum": torch.maximum,
    "minimum": lambda x, y: torch.min(x, y[0]),
    "clamp between tensors": lambda x, y: x.clamp(y - 1, y),
    "clamp above public data": lambda x, y: x.clamp(min=torch.linspace(-1, 1, 5, dtype=x.dtype)),
    "where between secrets": lambda x, y: torch.where(x > y, x, y),
    "where on a public mask": lambda x, y: torch.where(torch.arange(5) > 1, x, y),
    "division": lambda x, y: x / (y + 2),
    "division that broadcasts": lambda x, y: x / (y[:, :1] + 2).expand(3, 5),
}


@pytest.mark.parametrize("name", PAIRS)
def test_two_secrets(name):
    examples = [Secret(uniform(3, 5), range=(-1, 1)) for _ in range(2)]
    check_approximated(PAIRS[name], *examples, encrypted=name in DECRYPTED)


MAXIMA = {
    "amax": lambda x: (x.amax(-1), x.amax((0, 1), keepdim=True)),
    "amin": lambda x: x.amin(1),
    "max": lambda x: (x[0, :2].max(), x.max(0).values, x[:1].max(0, keepdim=True)[0]),
    "min": lambda x: (x[0, 0].min(), x.min(-2, keepdim=True).values, x.mean().min()),
    "max_pool1d": nn.MaxPool1d(3, 2, 1),
    "max_pool2d": nn.MaxPool2d(2),
    "max_pool3d": lambda x: F.max_pool3d(x[None], (2, 1, 2)),
    "padding is not zero": lambda x: F.max_pool2d(x - 2, 2, (1, 2), 1),
    "dilated pool that rounds up": nn.MaxPool2d(2, 2, dilation=(2, 1), ceil_mode=True),
    "dilated pool with padding": nn.MaxPool1d(3, 2, 1, 3),
    "pool whose indices are unused": lambda x: F.max_pool2d(x, 2, return_indices=True)[0],
    "adaptive": nn.AdaptiveMaxPool2d((3, None)),
    "adaptive and uneven": nn.AdaptiveMaxPool2d((4, 3)),
    "adaptive that enlarges": nn.AdaptiveMaxPool1d(9),
    "largest magnitude": lambda x: torch.linalg.vector_norm(x, math.inf, 0),
}


@pytest.mark.parametrize("name", MAXIMA)
def test_maxima_read_the_right_elements(name):
    x = uniform(2, 6, 7)
    assert_within(run_normal_form(MAXIMA[name], x), MAXIMA[name](x), 1e-12)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("amin", (2, 3)), ("max_pool1d", (1, 5)), ("max_pool2d", (1, 4, 4)), ("adaptive", (1, 6, 2))],
)
def test_approximated_maxima(name, shape):
    example = Secret(uniform(*shape), range=(-1, 1))
    check_approximated(MAXIMA[name], example, tolerance=1e-2, encrypted=name in DECRYPTED)


@pytest.mark.parametrize("slopes", [1, 3])
def test_prelu(slopes):
    example = Secret(uniform(2, 3, 4), range=(-1, 1))
    check_approximated(randomized(nn.PReLU(slopes)), example, tolerance=1e-2, encrypted=False)


ALONG_AXES = {
    "softmax": nn.Softmax(-1),
    "softmax of another axis": lambda x: (2 * x).softmax(1),
    "softmax of one element": lambda x: (x[..., :1].softmax(-1) + x, x.sum().log_softmax(0) + x),
    "softmin": nn.Softmin(-1),
    "log_softmax": nn.LogSoftmax(-1),
    "layer_norm": randomized(nn.LayerNorm(8)),
    "layer_norm of two axes": nn.LayerNorm((4, 8), eps=0.1, elementwise_affine=False),
    "rms_norm": randomized(nn.RMSNorm(8)),
    "group_norm": randomized(nn.GroupNorm(2, 4)),
    "instance_norm": randomized(nn.InstanceNorm1d(4, affine=True)),
    "var": lambda x: (x.var(), x.var(-1, unbiased=False), x.var((0, 2), correction=2, keepdim=True)),
    "std": lambda x: (x.std(), x.std(-1, keepdim=True)),
    "with the mean": lambda x: (*torch.var_mean(x, 1), *torch.std_mean(x, -1, correction=0)),
    "2-norm": lambda x: (x.norm(), torch.linalg.norm(x, dim=-1), torch.linalg.matrix_norm(x)),
    "1-norm": lambda x: x.norm(1, -1, keepdim=True),
    "other norms": lambda x: (torch.linalg.vector_norm(x, 3, (1, 2)), torch.linalg.vector_norm(x, 4, (0, 2))),
    "normalize": lambda x: F.normalize(x, dim=-1),
    "cosine_similarity": lambda x: F.cosine_similarity(x[0], x[1]),
    "cosine with public data": lambda x: F.cosine_similarity(x, torch.arange(8, dtype=x.dtype), -1),
    "cosine that broadcasts": lambda x: F.cosine_similarity(x[0], x[1, :, :1] + 2),
    "distances": lambda x: (F.pairwise_distance(x[0], x[1]), torch.cdist(x[0], x[1, :3])),
    "attention": lambda x: F.scaled_dot_product_attention(x, x.flip(0)[:, :3], x[:, 1:, :5]),
    "attention that shares heads": lambda x: F.scaled_dot_product_attention(
        x.view(4, 2, 8), x, x, scale=0.2, enable_gqa=True
    ),
}


@pytest.mark.parametrize("name", ALONG_AXES)
def test_along_axes(name):
    example, calibration = Secret(uniform(2, 4, 8), range=(-1, 1)), [(uniform(2, 4, 8),) for _ in range(32)]
    check_approximated(ALONG_AXES[name], example, calibration=calibration, encrypted=name in DECRYPTED)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_decomposed_program():
    layers = nn.GroupNorm(2, 4), nn.GELU(), nn.MaxPool1d(2), nn.LayerNorm(8), nn.LogSoftmax(-1)
    model, x = randomized(nn.Sequential(*layers)), uniform(1, 4, 16)
    exported = torch.export.export(model, (x,)).run_decompositions()
    assert_within(run_normal_form(exported, x), model(x), 1e-11)


@pytest.mark.parametrize(
    ("function", "bound"),
    [
        (nn.LayerNorm(10), 3),
        (nn.RMSNorm((2, 10)), math.sqrt(20)),
        (nn.GroupNorm(2, 2), 3),
        (lambda x: F.normalize(x, 1, -1), 1),
        (lambda x: x / x.norm(), 1),
        (lambda x: F.cosine_similarity(x[0], x[1]), 1),
        (lambda x: x / x.norm().clamp(max=0.1), None),
        (lambda x: x / x[0].norm(), None),
        (lambda x: x[..., :2] / x[..., :2].norm(dim=1), None),
    ],
)
def test_normalised_value_has_its_bound(function, bound):
    text = str(read_source(function, [torch.rand(2, 2, 10)]).module)
    ranges = [tuple(map(float, each)) for each in re.findall(r"#material\.range<(\S+), (\S+)>", text)]
    assert ranges == ([pytest.approx((-1.05 * bound, 1.05 * bound))] if bound else [])


def test_public_data_is_not_approximated():
    weight = uniform(4, 8)

    def function(x):
        hidden = F.layer_norm(F.gelu(weight).softmax(-1), [8]).relu() + F.normalize(weight).abs() ** 0.5
        return x * torch.where(weight > 0, hidden, weight.amax()).clamp(max=1)

    compilation = check(function, uniform(4, 8))
    assert (compilation.report.depth, list(bound_weights(compilation))) == (1, ["weight"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (lambda x: x.max(0).indices + x, r"indices of 'aten\.max"),
        (lambda x: F.max_pool1d(x, 2, return_indices=True)[1].double(), "indices of"),
        (lambda x: x.argmax() + x, r"aten\.argmax.* is not supported"),
        (lambda x: x > 0, "result 0 is torch.bool"),
        (lambda x: (x > 0).sum() * x, "gives torch.int64"),
        (lambda x: torch.where(x == 0, 1, x), r"aten\.eq.* is not supported"),
        (lambda x: torch.where(x.bool(), 1, x), "gives torch.bool"),
        (lambda x: (-2) ** x, "must be positive"),
        (lambda x: x.norm(0), "0-norm"),
        (lambda x: x[:1].var(0), "correction=0"),
        (lambda x: x[:0].var(0), "reads an empty tensor"),
        (lambda x: F.scaled_dot_product_attention(x, x, x, is_causal=True), "with a mask"),
        (lambda x: F.scaled_dot_product_attention(x, x, x, torch.eye(4) > 0), "with a mask"),
        (lambda x: F.scaled_dot_product_attention(x, x, x, dropout_p=0.5), "random numbers"),
    ],
)
def test_refusal_names_its_line(source, message):
    with pytest.raises(FheliumError, match=rf"test_nonlinear_ops\.py:\d+: .*{message}|^{message}"):
        fhelium.build(source, uniform(4, 4))
