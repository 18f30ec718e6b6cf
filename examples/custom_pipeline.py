"""Edits the pipeline that `build` runs: a Python pass between C++ ones, run in two parts and timed."""

import torch

import fhelium
from fhelium import compile as fc
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe


def clear_every_other_slot(compilation: fc.Compilation) -> None:
    """Multiplies the result by a mask, which is a new material. Levels are placed later, and allow for it."""
    (end,) = compilation.program.find("func.return")
    mask = compilation.program.add_material("mask", [1, 2])
    compilation.material_bindings[mask.symbol.value] = torch.tensor([[1.0, 0.0]])
    with ir.InsertionPoint(end):
        end.operands[0] = fhe.mul_plain(end.operands[0].type, end.operands[0], mask)


def main() -> None:
    x = torch.rand(4096)
    pipeline = fc.default_pipeline(slots=4096)
    pipeline.insert_before("fhe-place-levels", clear_every_other_slot)
    print(pipeline)

    compilation = fc.capture(lambda x: x * x.roll(1), x)
    head, tail = pipeline.split_after("fhe-place-levels")
    head.run(compilation)
    print(compilation.program)
    print(tail.run(compilation))

    client = fhelium.Client(compilation.signature)
    executable = compilation.link(keys=client.evaluation_keys())
    y = torch.as_tensor(client.decrypt(executable(client.encrypt(x))))
    expected = x * x.roll(1) * torch.tensor([1.0, 0.0]).repeat(2048)
    torch.testing.assert_close(y, expected, rtol=0, atol=1e-3)
    print("The decrypted result is masked.")


if __name__ == "__main__":
    main()
