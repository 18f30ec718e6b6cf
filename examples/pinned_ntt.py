"""Pins an NTT family, and binds tables that were prepared by hand. The response has the same bits."""

import numpy as np
import torch

import fhelium
from fhelium import compile as fc
from fhelium.backend.ntt.tables import NttBackendPolicy, RnsRuntime, prepare_ntt_tables
from fhelium.mlir.dialects import rns


def function(x: torch.Tensor) -> torch.Tensor:
    return x * x.roll(1)


def main() -> None:
    x, policy = torch.rand(2048), NttBackendPolicy("radix", 4)
    config = fhelium.CkksConfig(log_n=14, q_bits=[50, 40], p_bits=[50])

    runtime = RnsRuntime(config)
    tables = prepare_ntt_tables(
        policy, config, materialize_parameter_rows=runtime.materialize_parameter_rows, device=runtime.device
    )
    runtime.convert_tables_(tables)

    # Without providers, a build declares its tables and binds none.
    pinned = fhelium.build(function, x, config=config, ntt=policy, resources=())
    for symbol, description in pinned.program.material_descriptions.items():
        if isinstance(description, rns.NttTableAttr):
            pinned.material_bindings[symbol] = getattr(tables, description.field)
            print(symbol, list(pinned.material_bindings[symbol].shape))
    print("Still unbound:", fc.prepare_material_bindings(pinned, resources=fc.CkksDeviceResources(config)))

    client = fhelium.Client(pinned.signature)
    keys, request = client.evaluation_keys(), client.encrypt(x)
    response = pinned.link(keys=keys)(request)
    torch.testing.assert_close(client.decrypt(response), function(x), rtol=0, atol=1e-3)
    selected = fhelium.build(function, x, config=config).link(keys=keys)(request)
    np.testing.assert_array_equal(response.tensors[0], selected.tensors[0])
    print("The pinned NTT and the selected one give the same bits.")


if __name__ == "__main__":
    main()
