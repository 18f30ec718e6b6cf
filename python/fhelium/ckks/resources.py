"""The provider of every material that is neither a weight nor a key."""

import torch

from fhelium.backend.ntt.context import NttContext
from fhelium.backend.ntt.policy import NttBackendPolicy
from fhelium.backend.rns.context import RnsContext
from fhelium.backend.rns.ring import RingLike
from fhelium.ckks.encoding import get_codec
from fhelium.ckks.sampling import make_rounding_state
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe


class CkksDeviceResources:
    """Provides what `rns` and `ntt` do, the codec tables, and one rounding state. It holds no key.

    With a `config` it serves that ring alone, and with a `policy` only the NTT tables of that layout.
    Encoding always runs on the CPU, so its tables and its state stay there.
    """

    def __init__(
        self,
        config: RingLike | None = None,
        policy: NttBackendPolicy | None = None,
        *,
        device: str | torch.device = "cpu",
    ) -> None:
        self.rns, self.ntt = RnsContext(config, device=device), NttContext(config, policy, device=device)
        self.policy = policy
        self.rounding_state = torch.from_numpy(make_rounding_state())
        self._codec: dict[tuple[str, int], torch.Tensor] = {}

    def provide(self, description: ir.Attribute) -> torch.Tensor | None:
        """The Tensor that `description` asks for, or None if this provider has no such thing."""
        if isinstance(description, fhe.RoundingAttr):
            return self.rounding_state
        if isinstance(description, fhe.CodecAttr):
            field, slots = description.field, description.slots
            if (field, slots) not in self._codec:
                self._codec[field, slots] = torch.tensor(getattr(get_codec(slots), field))
            return self._codec[field, slots]
        table = self.ntt.provide(description)
        return self.rns.provide(description) if table is None else table
