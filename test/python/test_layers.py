"""Convolutions, pooling and batch norm agree with torch."""

import pytest
import torch
import torch.nn.functional as F
from support import Deployment, Square, assert_within, check, uniform
from torch import nn

import fhelium
from fhelium import FheliumError, Public


def trained(norm):
    """Batch norm with statistics and weights that are not the identity."""
    for tensor in norm.running_mean, norm.weight, norm.bias:
        if tensor is not None:
            tensor.data.uniform_(-1, 1)
    norm.running_var.uniform_(0.5, 2)
    return norm.eval()


LAYERS = {
    "conv1d": (lambda: nn.Conv1d(2, 3, 3), (2, 9)),
    "conv1d of a batch": (lambda: nn.Conv1d(2, 3, 4, 3, 2, bias=False), (3, 2, 11)),
    "conv1d, same": (lambda: nn.Conv1d(2, 2, 4, padding="same", dilation=3), (1, 2, 12)),
    "conv2d": (lambda: nn.Conv2d(2, 3, 3), (2, 6, 7)),
    "conv2d of a batch": (lambda: nn.Conv2d(2, 3, (2, 3), padding="valid"), (3, 2, 5, 6)),
    "stride": (lambda: nn.Conv2d(2, 3, 3, (2, 3), 1), (1, 2, 8, 9)),
    "stride past the kernel": (lambda: nn.Conv2d(3, 2, 1, 2), (3, 6, 5)),
    "padding past the kernel": (lambda: nn.Conv2d(1, 2, 2, padding=(3, 0)), (1, 4, 4)),
    "dilation": (lambda: nn.Conv2d(2, 2, 3, dilation=(2, 1), padding=(2, 1)), (2, 7, 5)),
    "same with an even kernel": (lambda: nn.Conv2d(1, 2, (2, 4), padding="same"), (1, 5, 6)),
    "groups": (lambda: nn.Conv2d(4, 6, 3, padding=1, groups=2), (2, 4, 4, 5)),
    "depthwise": (lambda: nn.Conv2d(3, 3, 3, 2, 1, groups=3), (3, 7, 7)),
    "depthwise that widens": (lambda: nn.Conv2d(3, 6, 2, groups=3), (1, 3, 4, 4)),
    "conv3d": (lambda: nn.Conv3d(2, 2, 2, (1, 2, 1), (0, 1, 1)), (2, 3, 4, 3)),
    "reflect": (lambda: nn.Conv2d(2, 2, 3, padding=(2, 1), padding_mode="reflect"), (2, 4, 5)),
    "replicate": (lambda: nn.Conv1d(2, 2, 3, padding=2, padding_mode="replicate"), (1, 2, 5)),
    "circular": (lambda: nn.Conv2d(1, 2, 3, padding=1, padding_mode="circular"), (1, 4, 5)),
    "reflection that crops": (lambda: nn.ReflectionPad2d((-1, 2, 3, -2)), (2, 5, 4)),
    "replication that crops": (lambda: nn.ReplicationPad1d((2, -1)), (2, 5)),
    "circle that crops": (lambda: nn.CircularPad2d((-1, 2, 2, -1)), (2, 5, 4)),
    "pool1d": (lambda: nn.AvgPool1d(3, 2, 1), (2, 9)),
    "pool2d": (lambda: nn.AvgPool2d(2), (2, 3, 6, 7)),
    "pool3d": (lambda: nn.AvgPool3d((1, 2, 3), 1), (2, 2, 3, 4)),
    "pool without the padding": (lambda: nn.AvgPool2d(3, (1, 2), 1, count_include_pad=False), (2, 5, 6)),
    "pool that rounds up": (lambda: nn.AvgPool2d(3, 2, (1, 0), ceil_mode=True), (2, 6, 8)),
    "pool that rounds up, without the padding": (lambda: nn.AvgPool1d(4, 3, 2, True, False), (2, 11)),
    "pool with a divisor": (lambda: nn.AvgPool2d(2, ceil_mode=True, divisor_override=3), (1, 5, 5)),
    "adaptive": (lambda: nn.AdaptiveAvgPool2d((2, None)), (2, 6, 5)),
    "adaptive and uneven": (lambda: nn.AdaptiveAvgPool2d((3, 4)), (2, 2, 7, 6)),
    "adaptive that enlarges": (lambda: nn.AdaptiveAvgPool1d(7), (2, 3)),
    "adaptive in three axes": (lambda: nn.AdaptiveAvgPool3d((1, 2, 2)), (2, 3, 4, 5)),
    "batch norm of vectors": (lambda: trained(nn.BatchNorm1d(5)), (3, 5)),
    "batch norm of images": (lambda: trained(nn.BatchNorm2d(3, eps=0.1)), (2, 3, 4, 5)),
    "batch norm without weights": (lambda: trained(nn.BatchNorm1d(3, affine=False)), (1, 3, 4)),
}


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("name", LAYERS)
def test_layer(name):
    make, shape = LAYERS[name]
    check(make().double(), uniform(*shape))


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_decomposed_program():
    model = nn.Sequential(nn.Conv2d(2, 4, 3, 2, 1), trained(nn.BatchNorm2d(4)), nn.AdaptiveAvgPool2d(2))
    x = torch.rand(1, 2, 6, 6)
    exported = torch.export.export(model, (x,)).run_decompositions()
    assert torch.ops.aten.convolution.default in {node.target for node in exported.graph.nodes}
    assert_within(fhelium.build(exported, x).simulate(x), model(x), 1e-5)


@pytest.mark.parametrize("wrap", [Public, lambda x: x])
def test_secret_kernel(wrap):
    check(lambda x, w, b: F.conv1d(x, w, b, 2, 1), wrap(uniform(2, 7)), uniform(3, 2, 3), uniform(3))


@pytest.mark.parametrize(
    "make",
    [
        lambda: [nn.Conv2d(2, 4, 3, padding=1), trained(nn.BatchNorm2d(4))],
        lambda: [trained(nn.BatchNorm2d(2)), nn.Conv2d(2, 4, 3)],
        lambda: [trained(nn.BatchNorm2d(2)), nn.Conv2d(2, 4, 3, padding=1)],
        lambda: [nn.Flatten(), nn.Linear(72, 5), trained(nn.BatchNorm1d(5))],
        lambda: [trained(nn.BatchNorm2d(2)), nn.Flatten(), nn.Linear(72, 5)],
    ],
)
def test_batch_norm_costs_no_level(make):
    assert check(nn.Sequential(*make()), torch.rand(1, 2, 6, 6), encrypted=False).report.depth == 1


def test_batch_norm_follows_its_statistics():
    model, x = nn.Sequential(nn.Linear(6, 4), trained(nn.BatchNorm1d(4))), torch.rand(2, 6)
    run = Deployment(fhelium.build(model, x))
    model[1].running_var *= 1.2
    model[1].running_mean *= -1
    assert_within(run(x), model(x))


@pytest.mark.parametrize(
    "model",
    [
        nn.BatchNorm1d(4),
        nn.BatchNorm1d(4, track_running_stats=False).eval(),
        lambda x: F.batch_norm(x, torch.zeros(4), torch.ones(4), training=True),
    ],
)
def test_batch_norm_in_training_mode_is_refused(model):
    with pytest.raises(FheliumError, match=r"call model\.eval\(\)"):
        fhelium.build(model, torch.rand(3, 4))


class Branches(nn.Module):
    """A residual block and a concatenation, with two inputs and two results."""

    def __init__(self):
        super().__init__()
        self.block = nn.Sequential(
            nn.Conv2d(2, 3, 3, padding=1, bias=False),
            trained(nn.BatchNorm2d(3)),
            Square(),
            nn.Dropout2d(),
            nn.Conv2d(3, 2, 3, padding=1),
        )
        self.head = nn.Sequential(
            nn.Conv2d(3, 4, 1), nn.AvgPool2d(2), nn.Flatten(), nn.Dropout(), nn.Linear(16, 3)
        )

    def forward(self, x, extra):
        y = self.block(x)
        y += x
        return self.head(torch.cat([y, extra], 1)), y


@pytest.mark.parametrize(("batch", "dtype"), [(1, torch.float32), (3, torch.float64)])
def test_branches(batch, dtype):
    check(Branches().to(dtype).eval(), *(uniform(batch, c, 4, 4, dtype=dtype) for c in (2, 1)))
