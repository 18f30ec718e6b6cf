"""Holds a bound table to its description. Kernels would compute with any numbers."""

import torch

from fhelium.backend.materials import Material
from fhelium.backend.private_tables import get_private_table
from fhelium.ckks.encoding import get_codec
from fhelium.errors import FheliumError
from fhelium.mlir.dialects import fhe

# The sines and cosines of two machines may differ in their last bits.
_CODEC_SLACK = 2**-50


def check_table(material: Material, tensor: torch.Tensor) -> None:
    """Passes whatever is not described as one of our tables."""
    description = material.description
    if isinstance(description, fhe.CodecAttr):
        expected = torch.from_numpy(getattr(get_codec(description.slots), description.field))
        is_right = tensor.shape == expected.shape and bool(
            (tensor.cpu() - expected).abs().max() <= _CODEC_SLACK
        )
    else:
        table = None if description is None else get_private_table(description)
        is_right = table is None or torch.equal(table, tensor.cpu())
    if not is_right:
        raise FheliumError(
            f"@{material.symbol} does not hold the table that it is declared as; it may be for other primes, "
            "or not yet in Montgomery form. Delete the binding, and call prepare_material_bindings"
        )
