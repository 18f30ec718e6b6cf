"""Execution handles: live objects that a program uses, and that are not numerical data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import torch

from fhelium.errors import FheliumError


@dataclass(frozen=True)
class ResourceRequirement:
    """A handle that a program or an implementation needs, such as a sampler or a process group."""

    symbol: str
    kind: str


@dataclass(frozen=True, eq=False)
class BoundResource:
    symbol: str
    kind: str
    value: object = field(repr=False)

    def __post_init__(self) -> None:
        if isinstance(self.value, torch.Tensor):
            raise FheliumError(f"@{self.symbol} is a Tensor, and so a material; put it in material_bindings")


Materializer = Callable[[ResourceRequirement], object]
"""Makes a missing handle, bare or as a `BoundResource`, or gives None."""


class BackendWorkspace:
    """Handles by symbol. What the `materializer` makes is kept, for later links too."""

    def __init__(
        self, named_resources: Iterable[BoundResource] = (), materializer: Materializer | None = None
    ) -> None:
        given = named_resources.values() if isinstance(named_resources, dict) else named_resources
        resources = list(given) if isinstance(given, Iterable) else [given]
        if not all(isinstance(resource, BoundResource) for resource in resources):
            raise FheliumError("named_resources holds BoundResource(symbol, kind, value) entries")
        self.named_resources = {resource.symbol: resource for resource in resources}
        if len(self.named_resources) < len(resources):
            raise FheliumError("two of named_resources have the same symbol")
        self.materializer = materializer

    def resolve(self, requirement: ResourceRequirement) -> BoundResource | None:
        symbol, kind = requirement.symbol, requirement.kind
        resource = self.named_resources.get(symbol)
        if resource is None and self.materializer and (made := self.materializer(requirement)) is not None:
            resource = made if isinstance(made, BoundResource) else BoundResource(symbol, kind, made)
        if resource is None:
            return None
        if not isinstance(resource, BoundResource) or (resource.symbol, resource.kind) != (symbol, kind):
            raise FheliumError(
                f"the handle @{symbol} must be a BoundResource of kind {kind!r}, not {resource!r}"
            )
        return self.named_resources.setdefault(symbol, resource)
