"""What the files in data/jax compute. With JAX and torch-mlir installed, running this file exports them."""

import re
import subprocess
import sys
from pathlib import Path

import torch
from torch.nn import functional

FOLDER = Path(__file__).parent / "data" / "jax"

# The shapes of the arguments, of which the first is secret, and the function in torch.
MODELS = {
    "mlp": ([(2, 6), (6, 4), (4,), (4, 3)], lambda x, w, b, v: (x @ w + b).relu() @ v),
    "convolution": (
        [(1, 5, 5, 2), (3, 3, 2, 2)],
        lambda x, k: functional.conv2d(x.movedim(3, 1), k.permute(3, 2, 0, 1), None, 2, 1).movedim(1, 3),
    ),
    "max_pool": ([(2, 5)], lambda x: functional.max_pool1d(x, 2, ceil_mode=True)),
    "softmax": ([(1, 4)], lambda x: x.softmax(1)),
    "log_softmax": ([(3, 2)], lambda x: x.log_softmax(0)),
    "movement": ([(2, 4)], lambda x: torch.cat([x.flip(1), x.cumsum(1)], 1)),
}

if __name__ == "__main__":
    import jax
    from jax import lax, nn
    from jax import numpy as jnp

    functions = {
        "mlp": lambda x, w, b, v: nn.relu(x @ w + b) @ v,
        "convolution": lambda x, k: lax.conv_general_dilated(
            x, k, (2, 2), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
        ),
        "max_pool": lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (1, 2), (1, 2), "SAME"),
        "softmax": nn.softmax,
        "log_softmax": lambda x: nn.log_softmax(x, 0),
        "movement": lambda x: jnp.concatenate([x[:, ::-1], jnp.cumsum(x, 1)], 1),
    }
    for name, (shapes, _) in MODELS.items():
        stablehlo = jax.jit(functions[name]).lower(*map(jnp.zeros, shapes)).as_text()
        option = "" if name in ("softmax", "movement") else "=enable-primitive-ops"
        command = [Path(sys.executable).parent / "torch-mlir-opt", f"--stablehlo-legalize-to-linalg{option}"]
        text = subprocess.run(command, input=stablehlo, text=True, capture_output=True, check=True).stdout
        (FOLDER / f"{name}.mlir").write_text(re.sub(r"@main\(%arg0: [^>]*>", r"\g<0> {secret.secret}", text))
