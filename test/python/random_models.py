"""Seeded random networks. `python random_models.py FIRST LAST` decrypts each of a range of seeds."""

import random
import sys
import time

import torch
from approximated import check_approximated
from support import Square, uniform
from torch import nn

from fhelium import Secret

SMOOTH = nn.Sigmoid, nn.Tanh, nn.GELU, nn.SiLU, nn.Softplus, nn.Mish
CORNERED = nn.ReLU, nn.LeakyReLU, nn.ELU, nn.Hardswish, nn.Hardtanh
ANY_SIZE = Square, nn.ReLU, nn.LeakyReLU
"""These keep their shape when the input is scaled. The others get inputs of size 1."""
TIGHTEST_WITH_A_CORNER = 1e-3
CALIBRATION = 32


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


def size_of(tensor):
    """Its root mean square, or 1 after a ReLU that lets nothing through."""
    return tensor.square().mean().sqrt().item() or 1


class Drawer:
    """Draws layers for `batch`, and passes it through them."""

    def __init__(self, rng, batch, tolerance):
        self.rng, self.batch = rng, batch
        self.has_corners = tolerance >= TIGHTEST_WITH_A_CORNER
        self.sizes = rng.choice([[1], [1], [1, 1e3, 1e6], [1, 1e-3, 1e-6], [1e-4, 1e4]])

    def add(self, layer, size=None):
        """With a `size`, the weights are scaled to give results of about that size."""
        layer.double().eval().requires_grad_(False)
        if size:
            bias, layer.bias = layer.bias, None
            layer.weight *= size / size_of(layer(self.batch))
            layer.bias = None if bias is None else bias.uniform_(-size / 2, size / 2)
        self.batch = layer(self.batch)
        return layer

    def draw_linear(self, size, width=None):
        """With a `width`, it keeps the other axes as they are."""
        rng, (_, channels, *axes) = self.rng, self.batch.shape
        outputs, has_bias = width or rng.randint(1, 4 if axes else 12), rng.random() < 0.7
        if not axes:
            return self.add(nn.Linear(channels, outputs, has_bias), size)
        dilation, stride = rng.choice([1, 1, 2]), 1 if width else rng.choice([1, 1, 2])
        kernel = rng.choice([1, 3, 3] if width else [1, 2, 3])
        is_padded = width or rng.random() < 0.5 or dilation * (kernel - 1) >= min(axes)
        padding = dilation * (kernel // 2) if is_padded else 0
        groups = rng.choice([g for g in range(1, channels + 1) if channels % g == outputs % g == 0])
        kind = nn.Conv1d if len(axes) == 1 else nn.Conv2d
        return self.add(kind(channels, outputs, kernel, stride, padding, dilation, groups, has_bias), size)

    def draw_batch_norm(self, size):
        norm = (nn.BatchNorm2d if self.batch.dim() == 4 else nn.BatchNorm1d)(self.batch.shape[1]).double()
        before = size_of(self.batch)
        norm.eps *= before**2
        norm.running_mean.uniform_(-before / 2, before / 2)
        norm.running_var.uniform_(before**2 / 2, 2 * before**2)
        norm.weight.data.uniform_(size / 2, size)
        norm.bias.data.uniform_(-size / 2, size / 2)
        return self.add(norm)

    def draw_pool(self):
        rng, axes = self.rng, self.batch.shape[2:]
        average, adaptive, largest = (
            getattr(nn, f"{name}Pool{len(axes)}d") for name in ("Avg", "AdaptiveAvg", "Max")
        )
        pools = [adaptive(rng.randint(1, 4)), average(2, rng.randint(1, 2), 1, rng.random() < 0.5, False)]
        if min(axes) > 1:
            pools += [average(2), *[largest(2)] * self.has_corners]
        return self.add(rng.choice(pools))

    def draw_block(self):
        """A linear layer, perhaps batch norm, and an activation."""
        activation = self.rng.choice([Square, Square, *SMOOTH, *CORNERED * self.has_corners])
        size = self.rng.choice(self.sizes) if activation in ANY_SIZE else 1
        if self.rng.random() < 0.4:
            layers = [self.draw_linear(self.rng.choice(self.sizes)), self.draw_batch_norm(size)]
        else:
            layers = [self.draw_linear(size)]
        return [*layers, self.add(activation())]

    def draw_residual(self):
        before = self.batch
        size, width = size_of(before), before.shape[1]
        activation = self.rng.choice([Square, *SMOOTH])
        layers = (
            self.draw_linear(1, self.rng.randint(1, 4)),
            self.add(activation()),
            self.draw_linear(size, width),
        )
        self.batch = before
        return self.add(Residual(*layers))


def draw_model(seed):
    """A model, its example, and the options of `build`."""
    rng = random.Random(seed)
    torch.manual_seed(seed)
    tolerance = rng.choice([1e-2, 1e-2, 1e-3, 1e-3, 1e-4, 1e-6, 1e-8])
    axes = [rng.randint(3, 8) for _ in range(rng.randint(0, 2))]
    shape = rng.choice([1, 1, 2]), rng.randint(1, 3) if axes else rng.randint(2, 20), *axes
    inputs = uniform(CALIBRATION, *shape)
    drawer = Drawer(rng, inputs.flatten(0, 1), tolerance)

    layers = drawer.draw_block()
    if axes and rng.random() < 0.6:
        layers.append(drawer.draw_pool())
    layers += rng.choice([list, drawer.draw_block, lambda: [drawer.draw_residual()]])()
    if axes and rng.random() < 0.7:
        layers.append(drawer.add(nn.Flatten()))
    layers.append(drawer.draw_linear(rng.choice(drawer.sizes)))
    options = {"tolerance": tolerance, "calibration": [(x,) for x in inputs[1:]]}
    return nn.Sequential(*layers).eval(), Secret(inputs[0], range=(-1, 1)), options


def sweep(seeds):
    """The seeds that fail."""
    for seed in seeds:
        model, example, options = draw_model(seed)
        start = time.perf_counter()
        try:
            report = check_approximated(model, example, **options).report
            outcome = f"depth {report.depth}, log N {report.log_n}"
        except Exception as error:
            outcome = f"FAILED: {error!r}"
            yield seed
        print(
            f"{seed}: {options['tolerance']:.0e}, {time.perf_counter() - start:.1f} s, {outcome}", flush=True
        )


if __name__ == "__main__":
    if failed := list(sweep(range(int(sys.argv[1]), int(sys.argv[2]) + 1))):
        sys.exit(f"failed: {failed}")
