"""Faults that FHE tools are prone to. Each case gives the right value, or an error that names the cause."""

import dataclasses
import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support import Deployment, assert_within, check, uniform
from torch import nn

import fhelium
from fhelium import CkksConfig, FheliumError, Secret
from fhelium import compile as fc
from fhelium.ckks import sampling

# Scales, levels and degenerate programs

ELEMENTWISE = {
    "product plus factor": lambda p, q: p * q + p,
    "fraction and offset": lambda p, q: 0.5 * p + 1,
    "cube": lambda p, q: p * p * p,
    "power plus input": lambda p, q: p**3 + q,
    "cancels": lambda p, q: p - p,
    "times zero": lambda p, q: p * 0,
    "identity, and an unused input": lambda p, q: p,
    "constant": lambda p, q: torch.full_like(p, 2.5),
    "one value twice": lambda p, q: (r := p * q, r),
    "large integers": lambda p, q: (p * 4000) * 4000,
    "different depths": lambda p, q: (p * p * p - q) * q,
    "quadratic activation": lambda p, q: 0.001 * p * p + 0.5 * p + 0.1,
    "distance": lambda p, q: ((p - q) ** 2).sum(),
    "inner product": lambda p, q: (p * q).sum(),
}


@pytest.mark.parametrize("name", ELEMENTWISE)
@pytest.mark.parametrize("length", [8, 13])
def test_two_vectors(name, length):
    check(ELEMENTWISE[name], uniform(length), uniform(length))


def test_constant_keeps_its_precision():
    check(lambda x: x * x + 1, uniform(16), tolerance=1e-8)


@pytest.mark.parametrize("size", [1e-9, 1e8])
def test_inputs_of_extreme_size(size):
    x = uniform(16, low=0.5 * size, high=size)
    check(lambda x: x * x + x, Secret(x, range=(0, 2 * size)))


@pytest.mark.parametrize("example", [torch.zeros, torch.ones])
def test_degenerate_example(example):
    matrix, x = uniform(4, 16), uniform(16)
    run = Deployment(fhelium.build(lambda x: (x * x, matrix @ x), example(16, dtype=torch.float64)))
    assert_within(run(x), (x * x, matrix @ x), 2e-3)


def test_chain_that_is_too_short():
    with pytest.raises(FheliumError, match=r"needs [23] level\(s\), but the chain has 1"):
        fhelium.build(lambda x: x * x * x * x, uniform(8), config=CkksConfig(14, [50, 40]))


# Shapes and sizes


@pytest.mark.parametrize("length", [1, 8, 13, 4096])
def test_rolls(length):
    check(lambda x: tuple(torch.roll(x, s) for s in (-3, 0, 1, length, length + 1)), uniform(length))


@pytest.mark.parametrize(("rows", "columns", "slots"), [(7, 4096, None), (7, 4096, 4096), (5000, 2, None)])
def test_lopsided_matrix(rows, columns, slots):
    matrix = uniform(rows, columns)
    check(lambda x: matrix @ x, uniform(columns), slots=slots)


def test_vector_longer_than_a_ciphertext():
    compilation = check(lambda x: (torch.roll(x * x, 3), x.sum()), uniform(20000), slots=4096)
    assert compilation.report.input_ciphertexts == 5


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.Conv2d(3, 4, 3, padding=1),
        lambda: nn.Sequential(nn.Conv2d(3, 4, 3, padding=1), nn.Conv2d(4, 2, 3, padding=1)),
        lambda: nn.AdaptiveAvgPool2d(1),
    ],
    ids=["padded", "two in a row", "global pool"],
)
def test_convolutional_layers(make):
    check(make(), uniform(1, 3, 8, 8, dtype=torch.float32))


def test_long_sum_of_products():
    weights = uniform(200, 4)
    assert check(lambda x: sum(x * w for w in weights), uniform(4)).report.depth == 1


def test_sum_of_ten_thousand_products(tmp_path):
    """As a file, since torch.export alone would take most of a minute."""
    weights, x, kind = uniform(10_000, 4), uniform(4), "tensor<4xf64>"
    lines = [f"func.func @main(%sum0: {kind} {{secret.secret}}) -> {kind} {{"]
    for i, row in enumerate(weights):
        lines += [
            f"%w{i} = arith.constant dense<[{', '.join(f'{w:.17e}' for w in row.tolist())}]> : {kind}",
            f"%term{i} = arith.mulf %sum0, %w{i} : {kind}",
            f"%sum{i + 1} = arith.addf %sum{i}, %term{i} : {kind}",
        ]
    (path := tmp_path / "sum.mlir").write_text(
        "\n".join([*lines, f"return %sum{len(weights)} : {kind}", "}"])
    )
    compilation = fhelium.build(path, x)
    assert_within(compilation.simulate(x), x + x * weights.sum(0), 1e-11)
    report = compilation.report
    assert (report.depth, report.rotations, report.keys) == (1, 0, 0)
    assert report.ct_pt_multiplies <= len(weights)


def test_one_rotation_needs_one_key():
    compilation = check(lambda x: x.roll(1), uniform(16384), config=CkksConfig(15, [50, 40]))
    report = compilation.report
    assert (report.rotations, report.keys, report.depth, report.ct_pt_multiplies) == (1, 1, 0, 0)


# Inputs that the program is not for


@pytest.fixture(scope="module")
def square():
    return Deployment(fhelium.build(lambda x: x * x, torch.linspace(-1, 1, 8)))


@pytest.mark.parametrize("bad", [torch.nan, torch.inf])
def test_input_that_is_not_finite(square, bad):
    with pytest.raises(FheliumError, match="input 0 holds NaN or infinity"):
        square.client.encrypt(torch.full((8,), bad))


@pytest.mark.parametrize("bad", [torch.nan, torch.inf])
def test_weight_that_is_not_finite(bad):
    layer = nn.Linear(4, 2)
    layer.weight.data[1, 1] = bad
    with pytest.raises(FheliumError, match="@weight holds NaN or infinity"):
        fhelium.build(layer, torch.rand(4))


def test_input_outside_the_range_of_a_relu():
    compilation = fhelium.build(nn.ReLU(), Secret(uniform(8), range=(-1, 1)), tolerance=1e-2)
    with pytest.raises(FheliumError, match=r"holds 5, outside its range \[-1, 1\].*fhelium\.Secret"):
        fhelium.Client(compilation.signature).encrypt(torch.full((8,), 5.0, dtype=torch.float64))


def test_input_in_range_that_leaves_a_calibrated_domain():
    def function(x):
        return torch.sigmoid(x.sum(-1))

    example, calibration = Secret(uniform(2, 256), range=(-1, 1)), [(uniform(2, 256),) for _ in range(32)]
    run = Deployment(fhelium.build(function, example, calibration=calibration))
    x = torch.zeros(2, 256, dtype=torch.float64)
    outcomes = set()
    # In steps of 5%, from well inside the domain to far outside it.
    for total in 10 * 1.05 ** torch.arange(45):
        x[1] = total / 256
        try:
            assert_within(run(x), function(x))
            outcomes.add("right")
        except FheliumError as error:
            assert re.search("calibration|overflowed", str(error))
            outcomes.add("raises")
    assert outcomes == {"right", "raises"}


# Keys and secrets


def test_another_clients_key(square):
    other, x = fhelium.Client(square.compilation.signature), torch.ones(8)
    response = square.executable(square.client.encrypt(x))
    with pytest.raises(FheliumError, match="encrypted under the key of client"):
        other.decrypt(response)
    with pytest.raises(FheliumError, match="encrypted under the key of client"):
        square.executable(other.encrypt(x))
    with pytest.raises(FheliumError, match=r"overflowed.*or the response is damaged"):
        other.decrypt(dataclasses.replace(response, key_id=other.key_id))


def test_wrong_keys_name_the_symbol():
    rolled = Deployment(fhelium.build(lambda x: x.roll(-1) * x.roll(-2), uniform(4096)))
    foreign = fhelium.Client(fhelium.build(lambda x: x.roll(-2), uniform(4096)).signature)
    wrong = {
        "rotates by 2 at level 1, not one that rotates by 1": rolled.keys["key.rotate.1"],
        "belongs to client": fhelium.Client(rolled.compilation.signature).evaluation_keys()["key.rotate.2"],
        "other parameters": foreign.evaluation_keys()["key.rotate.2"],
        "rows of a key": torch.zeros_like(rolled.keys["key.rotate.2"].rows),
        r"\[3\]": torch.zeros(3),
    }
    for message, key in wrong.items():
        with pytest.raises(FheliumError, match=rf"@key\.rotate\.2 .*{message}"):
            rolled.compilation.link(keys={**rolled.keys, "key.rotate.2": key})
    with pytest.raises(
        FheliumError, match=r"@key\.relinearize, @key\.rotate\.1, @key\.rotate\.2 are missing"
    ):
        rolled.compilation.link()


def test_saved_rounding_state_holds_no_seed_of_a_secret(monkeypatch, tmp_path):
    seeds, draw = [], sampling.draw_seed
    monkeypatch.setattr(sampling, "draw_seed", lambda: seeds.append(draw()) or seeds[-1])
    compilation, path = fc.capture(nn.Linear(8, 4), torch.rand(8)), tmp_path / "model.fhelium"
    pipeline = fc.default_pipeline()
    pipeline.replace("convert-fhe-to-rns", fc.NativePass("convert-fhe-to-rns", stochastic_rounding=True))
    pipeline.run(compilation)
    (rounding,) = seeds
    Deployment(compilation)(torch.rand(8))
    assert len(set(seeds)) == len(seeds) > 1
    for materials, saved in (False, []), (True, [rounding]):
        fc.save_compilation(compilation, path, materials=materials)
        assert [seed for seed in seeds if seed in path.read_bytes()] == saved


# Tools


@pytest.mark.parametrize("step", ["--convert-rotom-to-fhe", "--convert-fhe-to-rns"])
def test_model_under_the_wrong_pipeline(step):
    model = Path(__file__).parents[2] / "examples" / "layer.mlir"
    tool = Path(sys.executable).with_name("fhelium-opt")
    done = subprocess.run([tool, model, step], capture_output=True, text=True)
    assert done.returncode == 1
    assert re.search(r"layer\.mlir:\d+:\d+: error: .* is at the tensor level; run --fhelium-to-", done.stderr)
