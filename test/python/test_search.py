"""What the layout search achieves, and how it shows its work."""

import json

import pytest
import torch
from support import Square, check, uniform
from torch import nn

import fhelium
from fhelium import FheliumError, rotom
from fhelium.cli import main
from fhelium.compile import tuning


@pytest.mark.parametrize(
    ("lhs", "rhs", "slots"),
    [
        ((16, 16), (16, 16), 256),
        ((5, 33), (33, 7), 64),
        ((3, 4, 6), (6, 5), 32),
        ((2, 1, 4, 3), (3, 3, 5), None),
        ((40, 9), (9,), 16),
    ],
)
def test_products_of_secrets(lhs, rhs, slots):
    assert check(torch.matmul, uniform(*lhs), uniform(*rhs), slots=slots).report.depth <= 3


def test_square_product_takes_three_rotations_a_column():
    report = check(torch.matmul, uniform(32, 32), uniform(32, 32), slots=1024, encrypted=False).report
    assert report.rotations <= 3 * 31
    assert (report.relinearizations, report.depth, report.input_ciphertexts) == (1, 2, 2)


@pytest.mark.parametrize("stride", [2, 4])
def test_a_stride_leaves_each_result_beside_its_window(stride):
    """So the steps follow the kernel, and not the image."""
    report = check(nn.Conv2d(1, 4, stride + 1, stride), torch.rand(1, 1, 30, 30), slots=4096).report
    assert report.ct_pt_multiplies <= (stride + 1) ** 2
    assert (report.depth, report.output_ciphertexts) == (1, 1)


def test_pooling_and_strides_need_no_level_and_no_repacking():
    model = nn.Sequential(
        nn.Conv2d(2, 4, 3, padding=1), Square(), nn.AvgPool2d(2), nn.Conv2d(4, 12, 3, 2), Square(),
        nn.Flatten(), nn.Linear(108, 10),
    )  # fmt: skip
    report = check(model, torch.rand(1, 2, 14, 14), slots=1024).report
    assert (report.depth, report.relinearizations) == (5, 2)


def test_the_factor_of_a_mean_masks_its_leftovers():
    assert check(nn.AvgPool2d(2), torch.rand(1, 3, 8, 8)).report.depth == 1


def test_client_replicates_and_rolls_for_free():
    matrix = uniform(64, 64)
    report = check(lambda x: matrix @ x, uniform(64), slots=4096).report
    assert report.ct_pt_multiplies <= 4
    assert report.input_ciphertexts == 1


def test_layers_share_the_baby_steps_of_their_input():
    first, second = uniform(64, 64), uniform(64, 64)
    one, two = (
        check(function, uniform(64), slots=64, encrypted=False).report.rotations
        for function in (lambda x: first @ x, lambda x: (first @ x, second @ x))
    )
    assert two < 1.5 * one


def test_attention_with_a_residual():
    weights = [uniform(12, 12) / 3 for _ in range(3)]

    def attend(x):
        query, key, value = (x @ weight for weight in weights)
        return x + (query @ key.T) @ value, key

    check(attend, uniform(6, 12), slots=256)


def test_large_leftovers_do_not_spoil_a_result():
    # Each row sums to almost nothing, but its partial sums do not.
    x = 1000 * torch.tensor([1.0] * 32 + [-1.0] * 32, dtype=torch.float64) + uniform(8, 64)
    pinned = fhelium.Secret(x, layout="#rotom.layout<n = 512, dims = [[0:8], [1:64]]>")
    gaps, weight = "#rotom.layout<n = 512, dims = [[0:8], [G:64]]>", uniform(3, 8)
    assert "leftovers" in str(
        check(lambda x: weight @ fhelium.pin(x.sum(1), gaps) ** 2, pinned).program.at("fhe")
    )


def test_remarks_name_the_module_and_add_up():
    model = torch.nn.Sequential(torch.nn.Linear(100, 20))
    compilation = fhelium.build(model, torch.rand(100))
    (cost,) = (remark for remark in compilation.remarks if "key switch" in remark)
    assert cost.startswith("module '0' (Linear)")
    assert f"this map takes {compilation.report.rotations} key switch(es)" in cost
    assert any("the next best" in remark for remark in compilation.remarks)


DIAGONALS = "#rotom.layout<n = 2, rolls = [(0, 1)], dims = [[1:2] | [0:2]]>"


def test_picture(capsys):
    assert main(["layout", DIAGONALS, "--shape", "2", "1"]) == 0
    assert capsys.readouterr().out == "slot    0    1\nct 0  0,0    .\nct 1    .  1,0\n"
    page = rotom.show(DIAGONALS)._repr_html_()
    assert page.count("hsl(") == 4
    assert "&lt;n = 2" in page


def test_picture_of_a_large_layout_is_cut_short():
    lines = str(rotom.show("#rotom.layout<n = 4096, dims = [[0:100] | [1:4096]]>")).splitlines()
    assert len(lines) < 20
    assert lines[-1].endswith("99,4095")


def test_profile_steers_the_estimate_and_the_schedule(tmp_path):
    matrix, reports = uniform(256, 256), []
    for ntt in (0.01, 100):
        (tmp_path / "profile").write_text(json.dumps({"ntt": ntt, "term": 0.2, "sum": 0.3, "stream": 0.3}))
        reports.append(
            fhelium.build(lambda x: matrix @ x, uniform(256), slots=256, target=tmp_path / "profile").report
        )
    assert reports[1].estimated_seconds > 10 * reports[0].estimated_seconds
    # Dear transforms favour hoisted rotations, and so more of them.
    assert reports[1].rotations > reports[0].rotations


@pytest.mark.parametrize("text", ["", "[]", '{"ntt": 1}', '{"ntt": -1, "term": 1, "sum": 1, "stream": 1}'])
def test_bad_profile(tmp_path, text):
    (tmp_path / "profile").write_text(text)
    with pytest.raises(FheliumError, match="is not a profile"):
        fhelium.build(lambda x: x, uniform(2), target=tmp_path / "profile")


def test_tune_recovers_the_machine(tmp_path, monkeypatch):
    times = [0.05, 0.04, 0.1, 0.2]
    monkeypatch.setattr(tuning, "_time", lambda compilation: tuning._estimate(compilation, times))
    monkeypatch.setattr(tuning, "SECURE_RINGS", [7])
    assert main(["tune", "-o", str(tmp_path / "profile")]) == 0
    matrix = uniform(30, 500)
    compilation = fhelium.build(lambda x: (matrix @ x) ** 3, uniform(500), target=tmp_path / "profile")
    assert compilation.report.estimated_seconds == pytest.approx(
        tuning._estimate(compilation, times), rel=0.1
    )


ROWS = "#rotom.layout<n = 4096, dims = [[0:150:4] | [0:4:1], [1:1024]]>"
LARGE = {
    "products and a sum": (lambda a, b: (a * b).sum(1), [(600, 600), (600,)]),
    "distances": (lambda a, b: ((a - b) ** 2).sum(1), [(1000, 784), (784,)]),
    "matrix times vector": (torch.matmul, [(1000, 1000), (1000,)]),
    "outer product": (lambda a, b: a[:, None] * b, [(300,), (300,)]),
    "sum of pinned rows": (lambda a: fhelium.pin(a, ROWS).sum(1), [(600, 600)]),
    "two flat views": (lambda a: a.reshape(-1) * 2 + a.reshape(-1).roll(1), [(300, 300)]),
}


@pytest.mark.parametrize("name", LARGE)
def test_large_operands_get_sensible_plans(name):
    function, shapes = LARGE[name]
    report = check(function, *(uniform(*shape) for shape in shapes), slots=4096, encrypted=False).report
    assert report.ct_pt_multiplies <= 1000
    assert report.rotations <= 4000
