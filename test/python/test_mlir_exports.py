"""Files as torch-mlir, JAX and HEIR write them, against torch."""

import pytest
import torch
from support import Deployment, assert_within, uniform
from torch_mlir_models import FOLDER, LINEAR, make

import fhelium
from fhelium.mlir import ir


@pytest.mark.parametrize("name", LINEAR)
def test_linear_export(name):
    model, shape = make(name)
    x = uniform(*shape).float()
    compilation = fhelium.build(FOLDER / f"{name}.mlir", x)
    with torch.no_grad():
        assert_within(compilation.simulate(x), model(x), 1e-5)
        assert_within(Deployment(compilation)(x), model(x))


def test_resources_in_bytecode(tmp_path):
    with (tmp_path / "model.mlirbc").open("wb") as file:
        ir.Module.parse((FOLDER / "groups.mlir").read_text(), ir.Context()).operation.write_bytecode(file)
    model, shape = make("groups")
    x = uniform(*shape).float()
    assert_within(fhelium.build(tmp_path / "model.mlirbc", x).simulate(x), model(x).detach(), 1e-5)
