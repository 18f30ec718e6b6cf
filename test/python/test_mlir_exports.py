"""Files as torch-mlir, JAX and HEIR write them, against torch."""

import jax_models
import pytest
import torch
import torch_mlir_models
from support import Deployment, assert_within, uniform

import fhelium
from fhelium import FheliumError, Secret, native
from fhelium.mlir import ir

# Each ReLU and each round of a maximum costs many levels at a tighter tolerance.
TOLERANCE = 3e-2

ANNOTATED = """
!v = tensor<4xf32>
module attributes {other.setting = #other.mode<fast>} {
  func.func @layer(%w: tensor<4x4xf32> {other.name = "w"}, %x: !v {secret.secret})
      -> (!v {other.name = "y"}) {
    %bias = arith.constant dense<[0.25, 0.0, -0.25, 0.125]> : !v
    %0 = linalg.matvec {other.kernel = #other.kernel<diagonal>} ins(%w, %x : tensor<4x4xf32>, !v)
        outs(%bias : !v) -> !v
    %1 = call @sigmoid(%0) {domain_lower = -2.0, domain_upper = 2.0} : (!v) -> !v
    return %1 : !v
  }
  func.func private @sigmoid(%x: !v) -> !v {
    %ones = arith.constant dense<1.0> : !v
    %0 = arith.negf %x : !v
    %1 = math.exp %0 : !v
    %2 = arith.addf %ones, %1 : !v
    %3 = arith.divf %ones, %2 : !v
    return %3 : !v
  }
}
"""


def check(path, function, x, *weights, tolerance=TOLERANCE):
    """The tensor program must be exact. The largest rings are only simulated."""
    compilation = fhelium.build(path, Secret(x, range=(-1, 1)), *weights, tolerance=tolerance)
    with torch.no_grad():
        expected = function(x, *weights)
    assert_within(compilation.reference(x), expected, 1e-5)
    run = Deployment(compilation) if compilation.report.log_n <= 15 else compilation.simulate
    assert_within(run(x), expected, tolerance)
    return compilation


@pytest.mark.parametrize("name", torch_mlir_models.LINEAR | torch_mlir_models.NONLINEAR)
def test_torch_mlir(name):
    model, shape = torch_mlir_models.make(name)
    tolerance = 1e-3 if name in torch_mlir_models.LINEAR else TOLERANCE
    check(torch_mlir_models.FOLDER / f"{name}.mlir", model, uniform(*shape).float(), tolerance=tolerance)


@pytest.mark.parametrize("name", jax_models.MODELS)
def test_jax(name):
    shapes, function = jax_models.MODELS[name]
    check(jax_models.FOLDER / f"{name}.mlir", function, *(uniform(*shape).float() for shape in shapes))


@pytest.mark.parametrize("folder", [torch_mlir_models.FOLDER, jax_models.FOLDER], ids=lambda path: path.name)
@pytest.mark.parametrize("name", ["softmax", "log_softmax"])
def test_softmax_becomes_one_op(folder, name):
    module = ir.Module.parse((folder / f"{name}.mlir").read_text(), ir.Context()).operation
    native.run_pipeline(module, "convert-linalg-to-rotom")
    body = native.operations(native.entry_of(module))
    assert [op.name for op in body] == ["rotom.softmax", "func.return"]


def test_resources_in_bytecode(tmp_path):
    text = (torch_mlir_models.FOLDER / "groups.mlir").read_text()
    with (tmp_path / "model.mlirbc").open("wb") as file:
        ir.Module.parse(text, ir.Context()).operation.write_bytecode(file)
    model, shape = torch_mlir_models.make("groups")
    check(tmp_path / "model.mlirbc", model, uniform(*shape).float(), tolerance=1e-3)


def test_domain_on_a_call_among_foreign_attributes(tmp_path):
    (tmp_path / "layer.mlir").write_text(ANNOTATED)
    weight, x = torch.ones(4, 4), uniform(4, low=-0.4, high=0.4).float()
    run = Deployment(fhelium.build(tmp_path / "layer.mlir", weight, x))
    assert_within(run(x), torch.sigmoid(weight @ x + torch.tensor([0.25, 0, -0.25, 0.125])))
    with pytest.raises(FheliumError, match="domain"):
        run(torch.full((4,), 0.6))
