"""Fills absent bindings from the providers and the keys that a caller supplies."""

from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

import torch

from fhelium.backend.materials import read_materials
from fhelium.ckks.parameters import Parameters
from fhelium.compile.compilation import Compilation
from fhelium.compile.keys import KeyCandidates, Keys
from fhelium.errors import FheliumError
from fhelium.mlir import ir


@runtime_checkable
class Provider(Protocol):
    def provide(self, description: ir.Attribute) -> torch.Tensor | None: ...


Resources = Provider | Iterable[Provider]


def list_providers(resources: object) -> list[Provider]:
    providers: list[Any] = list(resources) if isinstance(resources, Iterable) else [resources]
    for provider in providers:
        if not isinstance(provider, Provider) or isinstance(provider, type):
            raise FheliumError(
                f"resources are CkksDeviceResources, RnsContext or NttContext objects, not {provider!r}"
            )
    return providers


def prepare_material_bindings(
    compilation: Compilation, *, resources: Resources = (), keys: Keys = ()
) -> tuple[str, ...]:
    """Fills the absent entries of `compilation.material_bindings`, and returns the symbols still absent.

    A named key goes to the material with that symbol or label. Otherwise a material is bound only if
    exactly one distinct Tensor fits its description. Existing entries are not looked at, and no key is made.
    """
    if not isinstance(compilation, Compilation):
        raise FheliumError(f"materials are bound in a Compilation, not in a {type(compilation).__name__}")
    providers, candidates = list_providers(resources), KeyCandidates(keys)
    module, bindings = compilation.program.module, compilation.material_bindings
    materials, parameters = read_materials(module), Parameters.of(module)
    for symbol in compilation.find_unbound():
        if (material := materials.get(symbol)) is None:
            continue
        if (named := candidates.find_named(material)) is not None:
            bindings[symbol] = named
        elif material.description is not None:
            provided = (provider.provide(material.description) for provider in providers)
            found = {*candidates.find_matches(material, parameters), *(t for t in provided if t is not None)}
            if len(found) == 1:
                bindings[symbol] = found.pop()
    return compilation.find_unbound()
