"""The models in data/torch_mlir. With torch-mlir installed, running this file exports them again."""

import re
from pathlib import Path

import torch
from torch import nn

FOLDER = Path(__file__).parent / "data" / "torch_mlir"


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def _lenet(pooling):
    return nn.Conv2d(1, 2, 3, padding=1), nn.ReLU(), pooling, nn.Flatten(), nn.Linear(8, 3)


LINEAR = {
    "batch_norm": ((1, 2, 5, 5), nn.Conv2d(2, 3, 3, stride=2, padding=1), nn.BatchNorm2d(3)),
    "groups": ((1, 4, 5, 5), nn.Conv2d(4, 4, 2, groups=2), nn.Conv2d(4, 4, 2, groups=4, dilation=2)),
    "transposed": ((1, 2, 3, 3), nn.ConvTranspose2d(2, 1, 3, stride=2)),
    "average": ((1, 2, 5, 5), nn.AvgPool2d(3, 2, 1, count_include_pad=False)),
    "resample": ((1, 1, 3, 3), nn.ReflectionPad2d((1, 2, 0, 0)), nn.Upsample(scale_factor=2)),
    "movement": ((4, 4), Function(lambda x: x.flip(1) + x.roll(1, 0).tril())),
}
NONLINEAR = {
    "mlp": ((2, 6), nn.Linear(6, 4), nn.ReLU(), nn.Linear(4, 3)),
    "lenet_max": ((1, 1, 4, 4), *_lenet(nn.MaxPool2d(2))),
    "lenet_average": ((1, 1, 4, 4), *_lenet(nn.AvgPool2d(2))),
    "padded_max": ((1, 2, 4), nn.MaxPool1d(2, 2, 1)),
    "gelu_sigmoid": ((2, 4), nn.GELU(), nn.Sigmoid()),
    "softmax": ((2, 4), nn.Softmax(1)),
    "log_softmax": ((2, 4), nn.LogSoftmax(1)),
    "layer_norm": ((2, 8), nn.LayerNorm(8)),
}


def make(name):
    """The model, with weights that depend on no random generator, and the shape of its input."""
    shape, *layers = (LINEAR | NONLINEAR)[name]
    model = nn.Sequential(*layers).eval()
    for number, (key, tensor) in enumerate(model.state_dict().items()):
        if tensor.is_floating_point():
            wave = (torch.arange(tensor.numel()) * 7 + number * 3) % 11 / 10 - 0.5
            tensor.copy_(wave.view_as(tensor) + key.endswith("running_var"))
    return model, shape


if __name__ == "__main__":
    from torch_mlir import fx

    for name in LINEAR | NONLINEAR:
        model, shape = make(name)
        text = str(fx.export_and_import(model, torch.zeros(shape), output_type="linalg-on-tensors"))
        (FOLDER / f"{name}.mlir").write_text(re.sub(r"@main\(%arg0: [^)]*", r"\g<0> {secret.secret}", text))
