"""A linked program: kernels, encoded weights, handles and one client's keys."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import torch

from fhelium.backend.materials import Material, StorageGuard, get_version
from fhelium.backend.plan import BoundProgram, LoadedProgram
from fhelium.ckks.encrypted import Encrypted, check_encrypted
from fhelium.ckks.keys import IDENTITY_WORDS, EvaluationKeySet
from fhelium.ckks.signature import Signature
from fhelium.compile.keys import Keys, check_keys, choose_keys
from fhelium.compile.plaintexts import Plaintexts
from fhelium.compile.weights import UNBOUND
from fhelium.errors import FheliumError


def refuse_missing(signature: Signature, symbols: Iterable[str], handles: Iterable[str] = ()) -> None:
    """Raises one error that lists them all, if there are any."""
    absent, roles = list(symbols), [role.symbol for role in signature.keys]
    groups = {
        "the key(s) {} are missing; pass keys=client.evaluation_keys()": [s for s in roles if s in absent],
        UNBOUND: [s for s in absent if s not in roles],
        "the handle(s) {} are missing; pass a BackendWorkspace that has or makes them": list(handles),
    }
    if causes := [text.format(", ".join(f"@{s}" for s in group)) for text, group in groups.items() if group]:
        raise FheliumError(". Also, ".join(causes))


@dataclass(frozen=True, eq=False)
class LinkedProgram:
    """What all clients of a program share. `bindings` are those of the moment of linking."""

    signature: Signature
    materials: Mapping[str, Material]
    bindings: Mapping[str, torch.Tensor]
    handles: Mapping[str, object]
    program: LoadedProgram
    is_on_cpu: bool
    plaintexts: Plaintexts
    guard: StorageGuard


class Executable:
    """Maps a request to a response. `Compilation.link` makes one."""

    def __init__(
        self, linked: LinkedProgram, keys: Mapping[str, torch.Tensor], owner: object, threads: int
    ) -> None:
        """`keys` are laid over the bindings. `owner` is what they were chosen from."""
        self._linked, self.threads = linked, threads
        self._tensors = {**linked.bindings, **keys}
        signature = linked.signature
        owner_id = owner.key_id if isinstance(owner, EvaluationKeySet) else None
        self._key_id = check_keys(signature, linked.materials, self._tensors, owner_id)
        self._guard = StorageGuard([(role.symbol, self._tensors[role.symbol]) for role in signature.keys])
        linked.guard.check()
        self._bound: tuple[object, BoundProgram] | None = None
        if not linked.plaintexts.is_stochastic:
            self._bind()
        # Reading a GPU's memory would wait for it, so there it is torch that must tell of a write.
        rows = [self._tensors[role.symbol] for role in signature.keys]
        self._identity_rows = [each[-1, :IDENTITY_WORDS].numpy() for each in rows if each.is_cpu]
        self._remote_keys = [each for each in rows if not each.is_cpu]
        self._identities = self._read_identities()

    def _read_identities(self) -> list[bytes | int]:
        return [*map(np.ndarray.tobytes, self._identity_rows), *map(get_version, self._remote_keys)]

    def _bind(self) -> BoundProgram:
        linked, known = self._linked, self._bound
        plaintexts = linked.plaintexts.get()
        if known is None or known[0] is not plaintexts:
            known = self._bound = (
                plaintexts,
                linked.program.bind({**self._tensors, **plaintexts}, linked.handles),
            )
        return known[1]

    def with_keys(self, keys: Keys) -> "Executable":
        """Serves another client, from the same kernels and encoded weights."""
        linked = self._linked
        chosen = choose_keys(linked.signature, linked.materials, keys)
        absent = (
            role.symbol for role in linked.signature.keys if role.symbol not in {*chosen, *linked.bindings}
        )
        refuse_missing(linked.signature, absent)
        return Executable(linked, chosen, keys, self.threads)

    def __call__(self, request: Encrypted) -> Encrypted:
        signature = self._linked.signature
        self._guard.check()
        self._linked.guard.check()
        # Other keys may have been copied into the same Tensors.
        if (identities := self._read_identities()) != self._identities:
            self._key_id = check_keys(signature, self._linked.materials, self._tensors)
            self._identities, self._bound = identities, None
        check_encrypted(request, is_response=False, format=signature.request_format, key_id=self._key_id)
        inputs = (request.to("cpu") if self._linked.is_on_cpu else request).tensors
        results = self._bind().run(inputs, threads=self.threads)
        return Encrypted(signature.parameters, request.key_id, signature.response_format, True, (*results,))
