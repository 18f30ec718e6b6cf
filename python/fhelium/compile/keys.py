"""Matches a client's evaluation keys to the materials of a program."""

from collections.abc import Iterable, Mapping
from typing import Any

import torch

from fhelium.backend.memory import Rows
from fhelium.ckks.keys import EvaluationKey, EvaluationKeySet
from fhelium.ckks.signature import KeyRole, Signature
from fhelium.errors import FheliumError

Keys = Mapping[str, EvaluationKey] | Iterable[EvaluationKey]
"""By symbol, as `client.evaluation_keys()` gives them, or to be told apart by their steps."""


def _describe(key: EvaluationKey | KeyRole) -> str:
    action = "relinearises" if key.step is None else f"rotates by {key.step}"
    return f"{action} at level {key.level}"


def _by_symbol(signature: Signature, keys: object) -> Mapping[str, object]:
    if isinstance(keys, Mapping):
        return keys
    candidates: list[Any] = list(keys) if isinstance(keys, Iterable) else [keys]
    if not all(isinstance(key, EvaluationKey) for key in candidates):
        raise FheliumError(f"keys must come from client.evaluation_keys(), not be a {type(keys).__name__}")
    named = {}
    for role in signature.keys:
        matches = {key for key in candidates if key.step == role.step}
        if len(matches) > 1:
            raise FheliumError(f"several keys fit @{role.symbol}; pass those of one client")
        if matches:
            named[role.symbol] = matches.pop()
    return named


def resolve_keys(
    signature: Signature, bindings: Mapping[str, object], keys: object
) -> tuple[dict[str, Rows], str | None]:
    """The rows of each key, with `keys` laid over `bindings`, and the client that they belong to."""
    supplied = {**bindings, **_by_symbol(signature, keys)}
    if missing := [f"@{role.symbol}" for role in signature.keys if role.symbol not in supplied]:
        raise FheliumError(f"the key(s) {', '.join(missing)} are missing; pass keys=client.evaluation_keys()")
    key_id = keys.key_id if isinstance(keys, EvaluationKeySet) else None
    rows = {}
    for role in signature.keys:
        key, name = supplied[role.symbol], f"@{role.symbol}"
        if not isinstance(key, EvaluationKey):
            raise FheliumError(
                f"{name} needs a key from client.evaluation_keys(), not a {type(key).__name__}"
            )
        if key.parameters != signature.parameters:
            raise FheliumError(f"{name} was made for other parameters; make the client from this signature")
        if (key.step, key.level) != (role.step, role.level):
            raise FheliumError(f"{name} needs a key that {_describe(role)}, not one that {_describe(key)}")
        key_id = key_id or key.key_id
        if key.key_id != key_id:
            raise FheliumError(f"{name} belongs to client {key.key_id}, but other keys to client {key_id}")
        if not isinstance(key.rows, torch.Tensor) or not key.rows.is_cpu or key.rows.dtype != torch.int64:
            raise FheliumError(f"the rows of {name} must be an int64 Tensor on the CPU")
        rows[role.symbol] = key.rows.numpy()
    return rows, key_id
