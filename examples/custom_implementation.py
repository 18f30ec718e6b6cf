"""Takes over `rns.permute` with torch. The implementation needs one table and one handle."""

from collections import Counter
from typing import Any, cast

import torch

import fhelium
from fhelium import backend
from fhelium.mlir import ir
from fhelium.mlir.dialects import rns


class TorchPermute(backend.Implementation):
    name, op_name = "torch-permute", "rns.permute"

    def tensor_requirements(self, operation: ir.Operation, config: Any) -> backend.TensorRequirements:
        # The default providers know this description, and so bind the table.
        description = rns.PermutationAttr.get(config.log_n, operation.attributes["galois"].value)
        table = backend.TensorRequirement([1, 1 << config.log_n], torch.int32, description)
        return backend.TensorRequirements({"order": table})

    def resource_requirements(
        self, operation: ir.Operation, config: Any
    ) -> list[backend.ResourceRequirement]:
        return [backend.ResourceRequirement("tally", "counter")]

    def execute(self, invocation: backend.Invocation) -> torch.Tensor:
        cast(Counter[int], invocation.resources["tally"])[invocation.attributes["galois"].value] += 1
        return invocation.inputs[0].index_select(1, invocation.tensors["order"][0])


def main() -> None:
    x = torch.rand(4096)
    compilation = fhelium.build(lambda x: x.roll(1) + x.roll(2), x, implementations=[TorchPermute()])
    workspace = backend.BackendWorkspace(materializer=lambda requirement: Counter())

    client = fhelium.Client(compilation.signature)
    executable = compilation.link(keys=client.evaluation_keys(), workspace=workspace)
    y = client.decrypt(executable(client.encrypt(x)))
    torch.testing.assert_close(y, x.roll(1) + x.roll(2), rtol=0, atol=2e-3)
    print("Calls for each exponent:", workspace.named_resources["tally"].value)


if __name__ == "__main__":
    main()
