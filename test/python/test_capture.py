"""What `build` accepts and refuses in a torch source, and how it says so."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from support import check, uniform
from torch import nn

import fhelium
from fhelium import FheliumError, Public, Secret


def test_unsupported_layer_names_its_module():
    model = nn.Sequential(nn.Linear(4, 4), nn.Sequential(nn.Threshold(0.1, 2)))
    with pytest.raises(
        FheliumError, match=r"module '1\.0' \(Threshold\).*aten\.threshold.* is not supported"
    ):
        fhelium.build(model, torch.rand(4))


def test_unsupported_op_names_its_line():
    class Model(nn.Module):
        def forward(self, x):
            return x.sort().values

    def function(x):
        return x.floor()

    for source, code in ((Model(), Model.forward.__code__), (function, function.__code__)):
        with pytest.raises(
            FheliumError, match=rf"test_capture\.py:{code.co_firstlineno + 1}: 'aten\.(sort|floor)"
        ):
            fhelium.build(source, torch.rand(4))


def test_unused_ops_do_not_matter():
    def function(x):
        x.floor()
        return x + 1

    assert fhelium.build(function, torch.rand(4)).report.depth == 0


class Counter(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("calls", torch.zeros(()))

    def forward(self, x):
        self.calls += 1
        return x * self.calls


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (lambda x: x / 0, "division by zero"),
        (lambda x: x / torch.arange(4), "NaN or infinity"),
        (lambda x: x * float("nan"), "NaN or infinity"),
        (lambda x: x.div(2, rounding_mode="floor"), "rounds"),
        (lambda x: x.int().float(), "gives torch.int32"),
        (lambda x: x + torch.rand(4), r"aten\.rand"),
        (lambda x: x if x.sum() > 0 else -x, "branches on the values"),
        (lambda x: {"y": x}, "return a tensor, or a tuple"),
        (lambda x: (x, 3), "return a tensor, or a tuple"),
        (lambda x: None, "return a tensor, or a tuple"),
        (lambda x, y: x, "cannot run the model"),
        (nn.Linear(5, 2), "cannot run the model"),
        (nn.Dropout(), r"model\.eval"),
        (Counter(), "writes to calls"),
        (7, "not a int"),
        (lambda x: (x + 1000).bfloat16().float(), "rounds a secret value to torch.bfloat16"),
        (lambda x: x.sum(dtype=torch.float16), "rounds a secret value"),
        (lambda x: torch.zeros(4).half().copy_(x).float(), "rounds a secret value"),
        (torch.autocast("cpu")(lambda x: (x @ x).float()), "rounds a secret value"),
        (lambda x: x * x.sum().item(), "into Python numbers"),
        (lambda x: x[:0], "result 0 is empty"),
        (lambda x: x[:0].sum(), "reads an empty tensor"),
        (lambda x: x[[0, 2]], r"aten\.index.* is not supported"),
        (lambda x: x.view(4, *[1] * 30) * 2, "31 axes"),
        (lambda x: torch.cond(x.sum() > 0, torch.neg, torch.square, (x,)), "is not supported|cannot run"),
    ],
)
def test_refused_source(source, message):
    with pytest.raises(FheliumError, match=message):
        fhelium.build(source, torch.rand(4))


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        ((), {}, "nothing is secret"),
        ((Public(torch.ones(2)),), {}, "nothing is secret"),
        ((torch.ones(2, dtype=torch.int64),), {}, "argument 0 is torch.int64"),
        ((torch.ones(0),), {}, "empty"),
        ((torch.tensor([1, torch.nan]),), {}, "argument 0 holds NaN"),
        ((Secret(torch.ones(2), range=(2, 3)),), {}, "argument 0 holds 1, outside its range"),
        ((Secret(torch.zeros(2), range=(-1e308, 1e308)),), {}, "range of argument 0"),
        ((torch.ones(2),), {"tolerance": 0}, "tolerance"),
        ((torch.ones(2),), {"tolerance": float("nan")}, "tolerance"),
        ((torch.ones(2),), {"slots": 12}, "slots must be a power of two"),
        ((torch.ones(2),), {"config": {}}, "CkksConfig"),
        ((torch.ones(2),), {"target": "tpu"}, "target"),
        ((torch.ones(2),), {"calibration": 3}, "calibration"),
        ((torch.ones(2),), {"calibration": [(torch.ones(3),)]}, "calibration entry 0 has shape"),
        ((torch.ones(2),), {"calibration": [(torch.ones(2), 7)]}, "calibration entry 0 has 2"),
    ],
)
def test_refused_arguments(examples, options, message):
    with pytest.raises(FheliumError, match=message):
        fhelium.build(lambda x: x * x, *examples, **options)


@pytest.mark.parametrize("limits", [(1, 0), (0, float("inf")), (0,), "ab", (-1, 10**400)])
def test_refused_range(limits):
    with pytest.raises(FheliumError, match="a range is"):
        Secret(torch.ones(2), range=limits)


def test_calibration_widens_the_range_and_sets_the_scale():
    samples = ((torch.tensor([size, 0.5]),) for size in (2.0, -10.0))
    compilation = fhelium.build(lambda x: x * x, uniform(2).float(), calibration=samples)
    assert compilation.signature.inputs[0].high == 20
    assert compilation.report.allowed_errors == [pytest.approx(0.1)]


def write_through_a_view(x):
    total = torch.zeros(2, 2, dtype=x.dtype)
    torch.sum(x, 0, out=total.view(4))
    return total + 1


@pytest.mark.parametrize(
    "function",
    [
        lambda x: torch.mm(x, x + 1, out=torch.zeros_like(x)),
        lambda x: torch.addmm(x, x, x + 1, out=torch.empty_like(x)),
        lambda x: torch.add(x, 2, out=torch.ones_like(x)),
        write_through_a_view,
        lambda x: x.t_(),
        lambda x: x.unsqueeze_(0).mul_(2),
        lambda x: (x * 2).zero_() + x,
    ],
)
def test_writes(function):
    check(function, uniform(4, 4))


@pytest.mark.parametrize(
    "block",
    [torch.no_grad, torch.enable_grad, torch.inference_mode, lambda: torch.autocast("cpu", enabled=False)],
)
def test_blocks_that_change_no_value(block):
    class Model(nn.Linear):
        @block()
        def forward(self, x):
            return super().forward(x) ** 2

    model, x = Model(4, 3), torch.rand(4)
    assert check(model, x, encrypted=False).material_bindings["weight"] is model.weight
    check(lambda x: model(x), x, encrypted=False)
    exported = torch.export.export(model, (x,))
    assert torch.allclose(fhelium.build(exported, x).simulate(x), model(x), atol=1e-6)


def test_builds_from_several_threads():
    def run(factor):
        return fhelium.build(lambda x: x * x * factor, torch.ones(4)).simulate(torch.ones(4))[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(1, 9))) == list(range(1, 9))
