"""Pipelines in Python, and programs that are written at the fhe level."""

import copy
import io
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support import Deployment, assert_within, uniform

import fhelium
from fhelium import CkksConfig, FheliumError
from fhelium import compile as fc
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe, func

EXAMPLES = Path(__file__).parents[2] / "examples"
CONFIG = CkksConfig(8, [50, 40, 40], insecure=True)


def function(x):
    return x * x.roll(1)


def parse(text):
    return ir.Module.parse(text, ir.Context())


# Pipelines


def test_build_is_capture_and_the_default_pipeline():
    x, pipeline = uniform(16), fc.default_pipeline(tolerance=1e-5)
    compilation = fc.capture(function, x)
    assert compilation.program.level == "tensor"
    timings = pipeline.run(compilation)
    assert str(compilation.program) == str(fhelium.build(function, x, tolerance=1e-5).program)
    assert [name for name, _ in timings.passes] == pipeline.names
    assert "fhe-select-parameters" in str(timings) and timings.total > 0
    data_steps = "measure-facts", "resolve-tensor-placeholders"
    assert [name for name in pipeline.names if name not in data_steps] == fc.Pipeline.parse(
        "fhelium-to-rns"
    ).names


def test_providers_serve_before_selection_and_after_lowering():
    names = fc.default_pipeline().names
    steps = ["prepare-operation-operands", "select-ntt-implementations"]
    assert names[names.index("fhe-assign-scales") + 1 : -1] == [*steps, "convert-fhe-to-rns", *steps]


def test_editing():
    def mine(compilation):
        pass

    pipeline = fc.Pipeline(["cse,canonicalize", fc.NativePass("fhe-place-levels", levels=3)])
    pipeline.insert_before("canonicalize", mine)
    pipeline.insert_after(-1, "symbol-dce")
    pipeline.replace("cse", fc.MeasureFactsPass(), "sccp")
    pipeline.remove("canonicalize")
    assert pipeline.names == ["measure-facts", "sccp", "mine", "fhe-place-levels", "symbol-dce"]
    assert "  3  fhe-place-levels{levels=3}" in str(pipeline).splitlines()
    assert [len(part) for part in pipeline.split_after("mine")] == [3, 2]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: fc.Pipeline(["no-such-pass"]), "no-such-pass.* is not a valid pipeline"),
        (lambda: fc.Pipeline(3), "holds passes"),
        (lambda: fc.Pipeline().run(None, print_to="file"), "open text file"),
        (lambda: fc.capture(function, uniform(4)).program.add_material("a", 4), "cannot have the shape 4"),
        (lambda: copy.deepcopy(fc.capture(function, uniform(4))), "use save_compilation"),
        (lambda: fc.NativePass("cse", colour=1), "not a valid pipeline"),
        (lambda: fc.NativePass("fhe-place-levels", levels="1},cse{"), "not a valid option"),
        (lambda: fc.NativePass("fhelium-to-fhe"), "not a single pass"),
        (lambda: fc.default_pipeline().remove("absent"), "has no pass 'absent'"),
        (lambda: fc.default_pipeline().run("text"), "runs on a Compilation"),
        (lambda: fc.capture(function, uniform(4)).signature, "tensor level, without scales"),
        (lambda: fc.capture(function, uniform(4)).link(), "run the rest of the pipeline"),
        (lambda: fc.capture(function, uniform(4), materials={"w": uniform(1)}), "declares no material.*@w"),
        (lambda: fhelium.build(function, uniform(4), ntt="compact"), "must be an NttBackendPolicy"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(FheliumError, match=message):
        mistake()


def test_running_part_way_and_printing():
    x, printed = uniform(16), io.StringIO()
    compilation, rest = fc.capture(function, x), fc.default_pipeline()
    for last, level in ("fhelium-select-slots", "rotom"), ("fhe-assign-scales", "fhe"), (-1, "rns"):
        head, rest = rest.split_after(last)
        head.run(compilation, print_to=printed)
        assert compilation.program.level == level
        assert printed.getvalue().endswith(f"{compilation.program}\n")
    assert printed.getvalue().count("// ----- after ") == len(fc.default_pipeline())
    assert_within(Deployment(compilation)(x), function(x))


def test_a_built_compilation_takes_no_new_options():
    compilation = fhelium.build(function, uniform(16), tolerance=0.1)
    with pytest.raises(FheliumError, match="already built"):
        fc.default_pipeline(tolerance=1e-9).run(compilation)


def test_an_edit_that_breaks_the_ir():
    compilation = fc.capture(function, uniform(128))
    head, tail = fc.default_pipeline(config=CONFIG).split_after("fhe-assign-scales")
    head.run(compilation)
    del compilation.program.find("fhe.rotate")[0].attributes["step"]
    with pytest.raises(FheliumError, match="requires attribute 'step'"):
        tail.run(compilation)


@pytest.mark.parametrize("place", ["fhe-place-levels", "convert-fhe-to-rns"])
def test_a_weight_that_a_pass_adds_is_held_to_the_budget(place):
    def add_bias(compilation):
        (end,) = compilation.program.find("func.return")
        compilation.material_bindings["bias"] = bias
        with ir.InsertionPoint(end):
            end.operands[0] = fhe.add_plain(
                end.operands[0], compilation.program.add_material("bias", [1, 128])
            )

    x, bias = uniform(128), torch.zeros(1, 128, dtype=torch.float64)
    compilation, pipeline = fc.capture(function, x), fc.default_pipeline(config=CONFIG)
    pipeline.insert_before(place, add_bias)
    pipeline.run(compilation)
    run = Deployment(compilation)
    assert_within(run(x), function(x))
    bias[0] = 1e-12 - function(x)
    with pytest.raises(FheliumError, match="rebuild"):
        run(x)


def test_a_change_after_the_scales_is_checked_at_link_time():
    def cancel(compilation):
        (end,) = compilation.program.find("func.return")
        with ir.InsertionPoint(end):
            end.operands[0] = fhe.add_scalar(end.operands[0], -1.0)

    x = 1 + uniform(16) * 1e-9
    compilation, pipeline = fc.capture(function, x), fc.default_pipeline()
    pipeline.insert_after("fhe-assign-scales", cancel)
    pipeline.run(compilation)
    with pytest.raises(FheliumError, match="without measuring this program"):
        Deployment(compilation)


def test_a_python_pass_that_breaks_the_ir():
    def spoil(compilation):
        compilation.program.find("func.return")[0].erase()

    with pytest.raises(FheliumError, match="the pass spoil left invalid IR"):
        fc.Pipeline([spoil]).run(fc.capture(function, uniform(4)))


def test_the_budget_follows_what_a_python_pass_made_of_the_program():
    def square_result(compilation):
        (end,) = compilation.program.find("func.return")
        with ir.InsertionPoint(end):
            end.operands[0] = fhe.mul(end.operands[0].type, end.operands[0], end.operands[0])

    weight, x = uniform(16, low=0.5), uniform(16)
    compilation, pipeline = fc.capture(lambda x: x * weight, x), fc.default_pipeline()
    pipeline.insert_before("fhe-place-levels", square_result)
    pipeline.run(compilation)
    run = Deployment(compilation)
    for factor in 1, -0.9, 1e-3, 1e6:
        weight.mul_(factor)
        try:
            assert_within(run(x), (x * weight) ** 2)
        except FheliumError as error:
            assert "rebuild" in str(error) and abs(factor) != pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("size", [1e-6, 1e6])
def test_a_python_pass_cannot_outdate_the_facts(size):
    def scale_result(compilation):
        (end,) = compilation.program.find("func.return")
        factor = compilation.program.add_material("factor", [1, 1])
        compilation.material_bindings["factor"] = torch.full((1, 1), size)
        with ir.InsertionPoint(end):
            end.operands[0] = fhe.mul_plain(end.operands[0].type, end.operands[0], factor)

    x = uniform(16)
    compilation, pipeline = fc.capture(function, x), fc.default_pipeline()
    pipeline.insert_before("fhe-place-levels", scale_result)
    pipeline.run(compilation)
    assert_within(Deployment(compilation)(x), function(x) * size)


def test_an_edit_between_two_runs_cannot_outdate_the_facts():
    weight, x = uniform(8, 40), uniform(40)
    compilation = fc.capture(lambda x: weight @ x, x)
    head, tail = fc.default_pipeline().split_after("convert-rotom-to-fhe")
    head.run(compilation)
    (end,) = compilation.program.find("func.return")
    with ir.InsertionPoint(end), end.location:
        end.operands[0] = fhe.mul_scalar(end.operands[0].type, end.operands[0], 1e-7)
    tail.run(compilation)
    assert_within(Deployment(compilation)(x), weight @ x * 1e-7)


# The fhe level


def window(x, weights):
    return sum((x * x * weights.repeat(1, 1024)[0]).roll(-step) for step in range(4))


@pytest.mark.parametrize("size", [1e-4, 1, 1e4])
def test_hand_written_file(size):
    x, weights = uniform(4096), uniform(1, 4) * size
    compilation = fhelium.build(EXAMPLES / "window.mlir", x, materials={"weights": weights})
    run = Deployment(compilation)
    assert_within(compilation.reference(x), window(x, weights), 1e-12)
    assert_within(run(x), window(x, weights))
    weights.neg_()
    assert_within(run(x), window(x, weights))


def test_program_from_python_builders():
    with ir.Context(), ir.Location.unknown():
        module, kind = ir.Module.create(), fhe.CiphertextType.get(3, 128)
        with ir.InsertionPoint(module.body):

            @func.FuncOp.from_py_func(kind, kind)
            def main(x, y):
                return fhe.mul(kind, fhe.rotate(x, 5), y), fhe.add_scalar(y, 2.0)

    x, y, text = uniform(3, 128), uniform(3, 128), str(module)
    compilation = fhelium.build(module, x, y, config=CONFIG)
    assert_within(Deployment(compilation)(x, y), (x.roll(-5, 1) * y, y + 2))
    assert str(module) == text


def test_hand_written_transform():
    module = parse("""
        !ct = !fhe.ciphertext<count = 1, slots = 64>
        material.declare @d : tensor<3x64xf64>
        func.func @f(%x: !ct) -> !ct {
          %d = material.ref @d : tensor<3x64xf64>
          %y = fhe.linear_transform %x, %d {targets = array<i64: 0, 0, 0>, sources = array<i64: 0, 0, 0>,
              shifts = array<i64: 0, 1, 2>, baby = 4} : (!ct, tensor<3x64xf64>) -> !ct
          return %y : !ct
        }""")
    x, diagonals = uniform(64), uniform(3, 64) * 100
    run = Deployment(fhelium.build(module, x, materials={"d": diagonals}))
    assert_within(run(x), sum(row * x.roll(-step) for step, row in enumerate(diagonals)))


def test_output_of_fhelium_opt_builds(tmp_path):
    tool = Path(sys.executable).with_name("fhelium-opt")
    subprocess.run(
        [tool, EXAMPLES / "layer.mlir", "--fhelium-to-fhe", "-o", tmp_path / "low.mlir"], check=True
    )
    x, weight = uniform(16, low=0.5), uniform(4, 16, low=0.5)
    compilation = fhelium.build(tmp_path / "low.mlir", fhelium.Secret(x, (-1, 1)), materials={"arg1": weight})
    assert_within(Deployment(compilation)(x), (weight @ x + torch.tensor([0.5, -0.25, 0, 1])) ** 2)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("(%x: !ct, %w: tensor<1x8xf64>) -> !ct { return %x : !ct }", "argument 1 .* only ciphertexts"),
        ("(%x: !ct {fhe.tensor = tensor<8xf64>}) -> !ct { return %x : !ct }", "fhe.tensor must be"),
        ("(%x: !ct) { return }", "at least one ciphertext"),
        (
            """(%x: !ct) -> !ct {
              %c = material.ref @c : tensor<1x8xf64>
              %e = math.exp %c : tensor<1x8xf64>
              %y = fhe.add_plain %x, %e : !ct, tensor<1x8xf64>
              return %y : !ct }""",
            "'math.exp' cannot run in the clear",
        ),
    ],
)
def test_fhe_programs_that_are_refused(body, message):
    with pytest.raises(FheliumError, match=message):
        head = "!ct = !fhe.ciphertext<count = 1, slots = 8>\nmaterial.declare @c : tensor<1x8xf64>\n"
        fhelium.build(parse(f"{head}func.func @f{body}"), materials={"c": uniform(1, 8)})
