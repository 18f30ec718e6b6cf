"""Our files: safetensors with a versioned header and a checksum, written atomically."""

import hashlib
import json
import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

from fhelium.errors import FheliumError

VERSION = 1
FilePath = str | os.PathLike[str]


def _checksum(header: str, tensors: Mapping[str, torch.Tensor]) -> str:
    digest = hashlib.sha256(header.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(json.dumps([name, str(tensor.dtype), tensor.shape]).encode())
        digest.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def _to_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path) or not Path(path).name:
        raise FheliumError(f"{path!r} is not the path of a file")
    return Path(path)


def write_file(
    path: FilePath,
    kind: str,
    header: Mapping[str, Any],
    tensors: Mapping[str, torch.Tensor],
    *,
    is_private: bool,
) -> None:
    """Replaces `path` whole, or leaves it as it was. Only its owner may read a private file."""
    path, text = _to_path(path), json.dumps(header)
    copies = {
        name: torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor.detach())
        for name, tensor in tensors.items()
    }
    metadata = {"fhelium": kind, "version": str(VERSION), "header": text, "sha256": _checksum(text, copies)}
    content = safetensors.torch.save(copies, metadata)
    temporary = path.with_name(f".fhelium-{secrets.token_hex(8)}")
    try:
        with open(
            os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if is_private else 0o666), "wb"
        ) as file:
            try:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
                temporary.replace(path)
            finally:
                temporary.unlink(missing_ok=True)
    except OSError as error:
        raise FheliumError(f"cannot write {path}: {error.strerror}") from None


def read_file(path: FilePath, kind: str) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """The header and the tensors, once the checksum agrees."""
    path = _to_path(path)
    try:
        path.open("rb").close()
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("fhelium") != kind:
                raise FheliumError(f"{path} is not a Fhelium {kind}")
            if metadata.get("version") != str(VERSION):
                raise FheliumError(
                    f"{path} has format version {metadata.get('version')}, "
                    f"but this Fhelium reads version {VERSION}; upgrade it"
                )
            # The library's tensors are views of the file.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except OSError as error:
        raise FheliumError(f"cannot read {path}: {error.strerror or error}") from None
    except safetensors.SafetensorError:
        raise FheliumError(f"{path} is cut short or damaged, or is not a Fhelium {kind}") from None
    if metadata.get("sha256") != _checksum(metadata.get("header", ""), tensors):
        raise FheliumError(f"{path} is damaged: its checksum does not match")
    return json.loads(metadata["header"]), tensors
