"""A linked program: kernels, encoded weights and one client's keys."""

import threading
from collections.abc import Mapping

from fhelium import native
from fhelium.backend.memory import Rows
from fhelium.backend.plan import LaunchPlan
from fhelium.ckks.encrypted import Encrypted, check_encrypted
from fhelium.ckks.signature import Signature
from fhelium.compile.budget import Budget
from fhelium.compile.keys import Keys, resolve_keys
from fhelium.compile.program import Program


class LinkedProgram:
    """What all clients of a program share. Its plaintexts follow the bound Tensors."""

    def __init__(
        self, program: Program, signature: Signature, budget: Budget, bindings: Mapping[str, object]
    ) -> None:
        self.signature, self.bindings = signature, dict(bindings)
        self._program, self._budget = program, budget
        self._lock = threading.Lock()
        self._encode()
        self.plan = LaunchPlan(native.clone(program.rns), len(signature.inputs))

    def _encode(self) -> None:
        weights = self._budget.weights.read_again(self.bindings)
        self._budget.check(self._program, self.signature, weights)
        self._plaintexts = self._program.encode_weights(weights.values)
        self._weights = weights

    def get_plaintexts(self) -> Mapping[str, Rows]:
        """The same object for as long as no weight changes. Calls in flight keep the one that they have."""
        with self._lock:
            if self._weights.find_changes(self.bindings):
                self._encode()
            return self._plaintexts


class Executable:
    """Maps a request to a response. `Compilation.link` makes one."""

    def __init__(
        self, linked: LinkedProgram, keys: Mapping[str, Rows], key_id: str | None, threads: int
    ) -> None:
        self._linked, self._keys, self._key_id, self.threads = linked, keys, key_id, threads
        plaintexts = linked.get_plaintexts()
        self._bound = plaintexts, linked.plan.bind({**plaintexts, **keys})

    def with_keys(self, keys: Keys) -> "Executable":
        """Serves another client, from the same kernels and encoded weights."""
        return Executable(
            self._linked, *resolve_keys(self._linked.signature, self._linked.bindings, keys), self.threads
        )

    def __call__(self, request: Encrypted) -> Encrypted:
        signature, plan = self._linked.signature, self._linked.plan
        check_encrypted(request, is_response=False, format=signature.request_format, key_id=self._key_id)
        plaintexts, (known, materials) = self._linked.get_plaintexts(), self._bound
        if plaintexts is not known:
            materials = plan.bind({**plaintexts, **self._keys})
            self._bound = plaintexts, materials
        results = plan.run(request.tensors, bound=materials, threads=self.threads)
        return Encrypted(signature.parameters, request.key_id, signature.response_format, True, (*results,))
