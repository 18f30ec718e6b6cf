"""`.mlir` sources, from Python and from the command line."""

import codecs
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from support import Deployment, assert_within, uniform

import fhelium
from fhelium import FheliumError, Public, Secret
from fhelium.cli import main
from fhelium.mlir import ir

EXAMPLE = Path(__file__).parents[2] / "examples" / "layer.mlir"
SCALAR = """
func.func @f(%x: tensor<8xf64> {secret.secret, material.range = #material.range<0.0, 5.0>}) -> f64 {
  %init = tensor.empty() : tensor<f64>
  %dot = linalg.dot ins(%x, %x : tensor<8xf64>, tensor<8xf64>) outs(%init : tensor<f64>) -> tensor<f64>
  %y = tensor.extract %dot[] : tensor<f64>
  return %y : f64
}
"""
GATHER = """
func.func @f(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (INDEX)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]} ins(%x : tensor<4xf64>) outs(%x : tensor<4xf64>) {
  ^bb0(%a: f64, %b: f64):
    linalg.yield %a : f64
  } -> tensor<4xf64>
  return %y : tensor<4xf64>
}
"""
INDICES = [
    ("i mod 0", "a divisor must be positive"),
    ("i floordiv (1 - 1)", "a divisor must be positive"),
    ("i ceildiv // >\n 0x0", "a divisor must be positive"),
    ("i mod -2", "a divisor must be positive"),
    ("i * 9223372036854775807", "a constant above"),
    ("- " * 100_000 + "i", "minus signs in a row"),
    ("i" + " * 1" * 100_000, "operators"),
]


def layer(x, weight):
    return (weight @ x + torch.tensor([0.5, -0.25, 0, 1])) ** 2


@pytest.fixture
def arguments():
    return uniform(16).float(), uniform(4, 16).float()


def write(folder, content, name="model.mlir"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def test_public_argument_is_a_live_material(arguments):
    x, weight = arguments
    run = Deployment(fhelium.build(EXAMPLE, x, weight))
    assert_within(run(x), layer(x, weight))
    weight.neg_()
    assert_within(run(x), layer(x, weight))


def test_no_examples_and_a_scalar_result(tmp_path):
    run, x = Deployment(fhelium.build(str(write(tmp_path, SCALAR)))), uniform(8, low=3, high=5)
    assert_within(run(x), x @ x)
    with pytest.raises(FheliumError, match=r"outside its range \[0, 5\]"):
        run(-x)


def test_bytecode_and_text_as_editors_save_it(tmp_path, arguments):
    with (tmp_path / "model.mlirbc").open("wb") as file:
        ir.Module.parse(EXAMPLE.read_text(), ir.Context()).operation.write_bytecode(file)
    windows = write(tmp_path, codecs.BOM_UTF8 + EXAMPLE.read_bytes().replace(b"\n", b"\r\n"), "MODEL.MLIR")
    for path in (tmp_path / "model.mlirbc", windows):
        assert_within(fhelium.build(path, *arguments).simulate(arguments[0]), layer(*arguments), 1e-5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SCALAR.replace("%x, %x", "%x, %z"), r"model\.mlir:4: use of undeclared SSA value"),
        (
            SCALAR.replace("return %y", "%r = arith.remf %y, %y : f64\nreturn %r"),
            r"model\.mlir:6: 'arith\.remf' is not",
        ),
        (SCALAR.replace("f64", "i32"), "CKKS computes on real numbers"),
        (SCALAR.replace("8x", "?x"), "static shape"),
        (
            SCALAR.replace(
                "%init =",
                "%e = tensor.expand_shape %x [[-1, 1]] output_shape [2, 4]\n"
                ": tensor<8xf64> into tensor<2x4xf64>\n%init =",
            ),
            "MLIR aborts on it; export it again",
        ),
        (
            SCALAR.replace("tensor.empty()", "stablehlo.iota dim = 0"),
            r"mlir:3: 'stablehlo\.iota' is not supported; lower",
        ),
        ("func.func @f(%x: !secret.secret<f32>) { return }", r"its plain type and the attribute \{secret"),
        (SCALAR.replace("secret.secret, ", ""), "no argument is secret"),
        (SCALAR + SCALAR.replace("@f", "@g"), "cannot tell which function"),
        ("", "has no function"),
        ("// Nothing.", "has no function"),
        (
            SCALAR.replace("%init =", f"%big = tensor.empty() : tensor<{'1x' * 70}f64>\n%init ="),
            r"model\.mlir:3: a tensor has 70 axes",
        ),
        (SCALAR.replace("5.0", "1.0e300"), "range of argument 0"),
        *((GATHER.replace("INDEX", index), rf"model\.mlir:3: .*{message}") for index, message in INDICES),
        (SCALAR.encode("utf-16"), "save it as UTF-8"),
        (b"ML\xefR\x00", "model.mlir"),
        ("module attributes {a = " + "[" * 100_000, "nests brackets"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "bytes",
)
def test_refused_file(tmp_path, content, message):
    with pytest.raises(FheliumError, match=message):
        fhelium.build(write(tmp_path, content))


def test_guard_leaves_valid_text_alone(tmp_path):
    text = "// i mod 0 " + "-" * 300 + GATHER.replace("INDEX", "(i + 1) mod 4")
    x = uniform(4)
    assert_within(fhelium.build(write(tmp_path, text), x).simulate(x), x.roll(-1), 1e-12)


def test_path_with_a_nul():
    with pytest.raises(FheliumError, match="not a valid path"):
        fhelium.build("model\0.mlir")


def test_examples_must_agree_with_the_file(arguments):
    x, weight = arguments
    for examples, message in (
        ((), "argument 1 is public"),
        ((x,), r"has 2 argument\(s\), but 1"),
        ((x[:3], weight), r"argument 0 is a tensor<16xf32>, not of shape \[3\]"),
        ((Public(x), weight), "argument 0 is given as Public"),
        ((x, Secret(weight)), "argument 1 is given as Secret"),
    ):
        with pytest.raises(FheliumError, match=message):
            fhelium.build(EXAMPLE, *examples)


def test_run_command(tmp_path, arguments):
    for name, tensor in zip("xw", arguments, strict=True):
        np.save(tmp_path / name, tensor.numpy())
    command = [Path(sys.executable).parent / "fhelium", "run", EXAMPLE, "x.npy", "w.npy"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    numbers = printed.partition("result 0 =\n[")[2].partition("]")[0].split()
    assert_within(torch.tensor(list(map(float, numbers))), layer(*arguments))
    assert "largest error against the clear result" in printed


def test_run_command_with_a_calibration(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    typical = torch.rand(50, 6) + 0.5
    torch.export.save(torch.export.export(torch.nn.RMSNorm(6), (typical[0].clone(),)), "model.pt2")
    (
        np.save("x", typical[0].numpy()),
        np.save("typical", typical.numpy()),
        np.save("fewer", typical[1:].numpy()),
    )
    assert main(["run", "model.pt2", "x.npy", "--calibration", "typical.npy"]) == 0
    assert "guarded" in capsys.readouterr().out
    assert main(["run", "model.pt2", "x.npy", "--calibration=typical.npy", "--calibration=fewer.npy"]) == 1
    assert "same number of samples" in capsys.readouterr().err


def test_run_command_on_an_exported_model(tmp_path, capsys):
    x = torch.rand(2, 6)
    torch.export.save(torch.export.export(torch.nn.Linear(6, 3), (x,)), tmp_path / "model.pt2")
    np.save(tmp_path / "x", x.numpy())
    assert main(["run", str(tmp_path / "model.pt2"), str(tmp_path / "x.npy"), "--threads=1"]) == 0
    assert "largest error" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("model", "tensor", "message"),
    [
        ("absent.mlir", "x.npy", "cannot read absent.mlir"),
        ("model.mlir", "absent.npy", "cannot read absent.npy"),
        ("model.mlir", "model.mlir", "model.mlir is not an array"),
        ("broken.pt2", "x.npy", "broken.pt2 is damaged"),
    ],
)
def test_run_command_gives_one_message(tmp_path, monkeypatch, capsys, model, tensor, message):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, SCALAR), write(tmp_path, "text", "broken.pt2"), np.save("x", np.ones(8))
    assert main(["run", model, tensor]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"fhelium: error: {message}")


def test_example_in_the_manual(tmp_path):
    page = (EXAMPLE.parents[1] / "docs" / "mlir.md").read_text()
    x, weight = uniform(4).float(), uniform(2, 4, low=-0.5, high=0.5).float()
    path = write(tmp_path, page.partition("```mlir")[2].partition("```")[0])
    expected = torch.tanh(weight @ x + torch.tensor([0.5, -0.5]))
    assert_within(Deployment(fhelium.build(path, x, weight))(x), expected)
