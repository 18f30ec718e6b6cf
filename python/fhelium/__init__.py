"""Compiles PyTorch models and MLIR tensor programs to run on CKKS-encrypted data.

compilation = fhelium.build(model, x)
client = fhelium.Client(compilation.signature)
executable = compilation.link(keys=client.evaluation_keys())
y = client.decrypt(executable(client.encrypt(x)))
"""

from fhelium import backend, compile, rotom
from fhelium.ckks.client import Client
from fhelium.ckks.encrypted import Encrypted
from fhelium.ckks.keys import EvaluationKey, EvaluationKeySet
from fhelium.ckks.parameters import CkksConfig
from fhelium.ckks.sampling import Sampler
from fhelium.ckks.signature import Signature
from fhelium.compile import (
    Compilation,
    Executable,
    Report,
    build,
    inspect_compilation,
    load_compilation,
    save_compilation,
)
from fhelium.errors import FheliumError
from fhelium.frontend import Public, Secret, pin

__all__ = [
    "CkksConfig",
    "Client",
    "Compilation",
    "Encrypted",
    "EvaluationKey",
    "EvaluationKeySet",
    "Executable",
    "FheliumError",
    "Public",
    "Report",
    "Sampler",
    "Secret",
    "Signature",
    "backend",
    "build",
    "compile",
    "inspect_compilation",
    "load_compilation",
    "pin",
    "rotom",
    "save_compilation",
]
