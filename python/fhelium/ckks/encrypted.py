"""Requests and responses."""

from dataclasses import dataclass, field, replace

import torch

from fhelium.backend.plan import AnyRows
from fhelium.backend.rns.runtime import to_device
from fhelium.ckks.parameters import Parameters
from fhelium.errors import FheliumError


@dataclass(frozen=True, eq=False)
class Encrypted:
    """The encrypted tensors of one request or one response.

    Each has rows [ciphertext, part, limb]. `format` names their layouts, levels and scales. In a
    request, each ciphertext's second part follows from one of `seeds`.
    """

    parameters: Parameters = field(repr=False)
    key_id: str
    format: str = field(repr=False)
    is_response: bool
    tensors: tuple[AnyRows, ...] = field(repr=False)
    seeds: tuple[bytes, ...] = field(repr=False, default=())

    def to(self, device: str | torch.device) -> "Encrypted":
        """The same on another device. On the CPU its rows are arrays, and on a GPU Tensors."""
        if not any(isinstance(rows, torch.Tensor) for rows in self.tensors) and str(device) == "cpu":
            return self
        moved = [torch.as_tensor(rows).to(to_device(device)) for rows in self.tensors]
        return replace(self, tensors=tuple(rows.numpy() if rows.is_cpu else rows for rows in moved))


def check_encrypted(value: object, *, is_response: bool, format: str, key_id: str | None) -> Encrypted:
    """`value`, once it is known to be of the right kind, program and client."""
    kind, origin = ("response", "the executable") if is_response else ("request", "client.encrypt")
    if not isinstance(value, Encrypted) or value.is_response != is_response:
        given = type(value).__name__
        if isinstance(value, Encrypted):
            given = "response" if value.is_response else "request"
        raise FheliumError(f"expected a {kind} from {origin}, not a {given}")
    if value.format != format:
        raise FheliumError(
            f"this {kind} belongs to another program or other parameters; "
            "make the client from this compilation's signature"
        )
    if key_id is not None and value.key_id != key_id:
        raise FheliumError(
            f"this {kind} is encrypted under the key of client {value.key_id}, "
            f"but the keys here belong to client {key_id}"
        )
    return value
