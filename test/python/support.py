"""What the end-to-end tests share."""

import torch

import fhelium


def uniform(*shape, low=-1.0, high=1.0, dtype=torch.float64):
    return torch.empty(shape, dtype=dtype).uniform_(low, high)


def as_tuple(results):
    return tuple(results) if isinstance(results, tuple | list) else (results,)


def bound_weights(compilation):
    """The bindings that are not tables."""
    described = compilation.program.material_descriptions
    return {symbol: t for symbol, t in compilation.material_bindings.items() if symbol not in described}


class Square(torch.nn.Module):
    def forward(self, x):
        return x * x


class Deployment:
    """A client and a server for one compilation."""

    def __init__(self, compilation, **options):
        self.compilation = compilation
        self.client = fhelium.Client(compilation.signature)
        self.keys = self.client.evaluation_keys()
        self.executable = compilation.link(keys=self.keys, **options)

    def __call__(self, *inputs):
        return self.client.decrypt(self.executable(self.client.encrypt(*inputs)))


def assert_within(results, expected, tolerance=1e-3):
    """As the tolerance is defined: relative to each result's largest magnitude, or absolute for zeros."""
    for result, clear in zip(as_tuple(results), as_tuple(expected), strict=True):
        assert (result.shape, result.dtype) == (clear.shape, clear.dtype)
        assert (result.double() - clear.double()).abs().max() <= tolerance * (clear.abs().max().item() or 1)


def check(function, *examples, tolerance=1e-3, encrypted=True, **options):
    """Builds `function`, and holds its simulated and its decrypted results to what torch gives."""
    compilation = fhelium.build(function, *examples, tolerance=tolerance, **options)
    tensors = [getattr(example, "tensor", example) for example in examples]
    secrets = [
        t for t, example in zip(tensors, examples, strict=True) if not isinstance(example, fhelium.Public)
    ]
    with torch.no_grad():
        expected = function(*(tensor.clone() for tensor in tensors))
    exact = 1e-11 if as_tuple(expected)[0].dtype == torch.float64 else 1e-5
    assert_within(compilation.simulate(*secrets), expected, exact)
    if encrypted:
        assert_within(Deployment(compilation)(*secrets), expected, tolerance)
    return compilation
