"""Layouts that a user fixes."""

from pathlib import Path

import pytest
import torch
from support import Deployment, assert_within, check, uniform

import fhelium
from fhelium import FheliumError, Secret, pin
from fhelium.mlir import ir

ROWS = "#rotom.layout<n = 16, dims = [[0:4], [1:4]]>"
COLUMNS = "#rotom.layout<n = 16, dims = [[1:4], [0:4]]>"


def packs_like(port, layout):
    tensor = uniform(*port.shape)
    return torch.equal(fhelium.rotom.pack(tensor, port.layout), fhelium.rotom.pack(tensor, layout))


@pytest.mark.parametrize("layout", [ROWS, COLUMNS, ir.Attribute.parse(COLUMNS, ir.Context())], ids=str)
def test_pinned_input(layout):
    compilation = check(lambda x: x * x + 1, Secret(uniform(4, 4), layout=layout), slots=16)
    assert packs_like(compilation.signature.inputs[0], layout)


@pytest.mark.parametrize("layout", [ROWS, COLUMNS])
def test_pinned_value(layout):
    x = Secret(uniform(4, 4), layout=ROWS)
    compilation = check(lambda x: pin(x * x, layout).add_(1), x, slots=16)
    assert packs_like(compilation.signature.outputs[0], layout)
    assert (compilation.report.rotations > 0) == (layout != ROWS)


def test_pinned_weight():
    weight = uniform(4, 4)
    check(lambda x: x * pin(weight, COLUMNS) + pin(weight, ROWS).exp(), uniform(4, 4), slots=16)


def test_pinned_argument_of_a_file():
    x, weight = uniform(16).float(), uniform(4, 16).float()
    layout = "#rotom.layout<n = 32, dims = [[0:16], [G:2]]>"
    path = Path(__file__).parents[2] / "examples" / "layer.mlir"
    compilation = fhelium.build(path, Secret(x, layout=layout), weight, slots=32)
    assert packs_like(compilation.signature.inputs[0], layout)
    assert_within(Deployment(compilation)(x), compilation.reference(x))


def test_pin_is_the_identity_in_torch():
    x = uniform(4, 4).requires_grad_()
    y = pin(x, ROWS)
    y.sum().backward()
    assert torch.equal(y, x) and torch.equal(x.grad, torch.ones_like(x))


@pytest.mark.parametrize(
    "layout",
    [
        "",
        " ",
        "// rotom",
        "#rotom",
        ROWS[:-1],
        ROWS + ", a = 1",
        ROWS + "\0",
        "#rotom.layout<" + "[" * 9999,
        3,
    ],
    ids=lambda layout: repr(layout)[-12:],
)
def test_refused_layout(layout):
    with pytest.raises(FheliumError, match="layout"):
        Secret(uniform(4, 4), layout=layout)
    with pytest.raises(FheliumError, match="layout"):
        pin(uniform(4, 4), layout)


def test_layout_must_fit_the_tensor():
    with pytest.raises(FheliumError, match=r"for a tensor of shape \[9\]"):
        fhelium.build(lambda x: x + 1, Secret(uniform(9), layout=ROWS))
    with pytest.raises(FheliumError, match=r"test_pins\.py:\d+: .*for a tensor of shape \[9\]"):
        fhelium.build(lambda x: pin(x, ROWS), uniform(9))
