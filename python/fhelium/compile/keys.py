"""Matches evaluation keys to the materials of a program, and checks those that are bound."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import torch

from fhelium.backend.materials import Material, is_dense
from fhelium.ckks.keys import EvaluationKey, EvaluationKeySet, KeyIdentity, digest_parameters
from fhelium.ckks.parameters import Parameters
from fhelium.ckks.signature import KeyRole, Signature
from fhelium.errors import FheliumError
from fhelium.mlir.dialects import fhe

Keys = EvaluationKeySet | Mapping[str, EvaluationKey | torch.Tensor] | Iterable[EvaluationKey]
"""As `client.evaluation_keys()` gives them, named by symbol or label, or to be told apart by their roles."""


class KeyCandidates:
    """The keys that a caller offers."""

    def __init__(self, keys: object) -> None:
        is_named = isinstance(keys, Mapping) and not isinstance(keys, EvaluationKeySet)
        self._named: Mapping[object, object] = keys if is_named and isinstance(keys, Mapping) else {}
        if isinstance(keys, Mapping):
            keys = keys.values()
        self._by_step: dict[int | None, list[EvaluationKey]] = defaultdict(list)
        for key in (
            keys if isinstance(keys, Iterable) and not isinstance(keys, torch.Tensor | str) else [keys]
        ):
            if isinstance(key, EvaluationKey):
                self._by_step[key.step].append(key)
            elif not (is_named and isinstance(key, torch.Tensor)):
                raise FheliumError(
                    f"keys must come from client.evaluation_keys(), not be a {type(key).__name__}"
                )

    def find_named(self, material: Material) -> torch.Tensor | None:
        entry = self._named.get(material.symbol, self._named.get(material.label))
        return entry.rows if isinstance(entry, EvaluationKey) else entry  # type: ignore[return-value]

    def find_matches(self, material: Material, parameters: Parameters | None) -> list[torch.Tensor]:
        """The Tensors that fit the material's description."""
        role = material.description
        if not isinstance(role, fhe.KeyAttr):
            return []
        return [
            key.rows
            for key in self._by_step[role.step]
            if (key.level, key.parameters) == (role.level, parameters)
        ]

    def find_misfits(self, material: Material) -> list[torch.Tensor]:
        """Those of the right step, at any level and for any parameters."""
        return [key.rows for key in self._by_step[material.description.step]]  # type: ignore[union-attr]


def choose_keys(
    signature: Signature, materials: Mapping[str, Material], keys: object
) -> dict[str, torch.Tensor]:
    """The keys that linking lays over the bindings. A misfit is taken too, for `check_keys` to explain."""
    candidates, chosen = KeyCandidates(keys), {}
    for role in signature.keys:
        material = materials[role.symbol]
        named = candidates.find_named(material)
        found = (
            candidates.find_matches(material, signature.parameters) or candidates.find_misfits(material)[:1]
        )
        if named is None and len(set(found)) > 1:
            raise FheliumError(f"several keys fit @{role.symbol}; pass those of one client")
        if named is not None or found:
            chosen[role.symbol] = found[0] if named is None else named
    return chosen


def _describe(key: KeyIdentity | KeyRole) -> str:
    action = "relinearises" if key.step is None else f"rotates by {key.step}"
    return f"{action} at level {key.level}"


def check_keys(
    signature: Signature,
    materials: Mapping[str, Material],
    tensors: Mapping[str, torch.Tensor],
    key_id: str | None = None,
) -> str | None:
    """The client that the bound keys belong to, which must be `key_id` if that is given."""
    for role in signature.keys:
        name, rows = f"@{role.symbol}", tensors[role.symbol]
        key = KeyIdentity.read(rows) if is_dense(rows) else None
        if key is None:
            materials[role.symbol].check(rows)
            raise FheliumError(f"{name} needs the rows of a key from client.evaluation_keys()")
        if key.parameters != digest_parameters(signature.parameters):
            raise FheliumError(f"{name} was made for other parameters; make the client from this signature")
        if (key.step, key.level) != (role.step, role.level):
            raise FheliumError(f"{name} needs a key that {_describe(role)}, not one that {_describe(key)}")
        materials[role.symbol].check(rows)
        key_id = key_id or key.key_id
        if key.key_id != key_id:
            raise FheliumError(f"{name} belongs to client {key.key_id}, but other keys to client {key_id}")
    return key_id
