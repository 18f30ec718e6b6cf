"""Python implementations that take over ops from the generated kernels."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import torch

from fhelium import native
from fhelium.backend.rns.ring import RingLike
from fhelium.backend.workspace import ResourceRequirement
from fhelium.errors import FheliumError
from fhelium.mlir import ir


@dataclass(frozen=True)
class TensorRequirement:
    """A material that an op needs. A size of None is open until a binding resolves it.

    Equal descriptions share a material, which a provider may supply. `symbol` defaults to the
    implementation's name, a dot and the operand's name.
    """

    shape: Sequence[int | None]
    dtype: torch.dtype = torch.int64
    description: ir.Attribute | None = None
    symbol: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class TensorRequirements:
    """Materials by the names of their operands, and attributes that the op must have."""

    tensors: Mapping[str, TensorRequirement] = field(default_factory=dict)
    attributes: Mapping[str, ir.Attribute] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Invocation:
    """One execution of an op.

    A polynomial is int64 [limb, N], a ciphertext [ciphertext · part · limb, N], and public slots are
    float64. The result has `shape`, and its rows cycle through `primes`. Also under a GPU, polynomials
    and the result are on the CPU; `tensors` are where they were bound.
    """

    op_name: str
    attributes: Mapping[str, ir.Attribute]
    signature: ir.FunctionType
    inputs: Sequence[torch.Tensor]
    tensors: Mapping[str, torch.Tensor]
    resources: Mapping[str, object]
    primes: tuple[int, ...]
    shape: tuple[int, ...]


class Implementation(ABC):
    """Takes over the ops called `op_name`. `config` is the program's parameters, once it has any."""

    name: str
    op_name: str

    def supports(self, operation: ir.Operation) -> bool:
        return True

    def tensor_requirements(
        self, operation: ir.Operation, config: RingLike | None
    ) -> TensorRequirements | None:
        """None defers: a later preparation asks again."""
        return TensorRequirements()

    def resource_requirements(
        self, operation: ir.Operation, config: RingLike | None
    ) -> Sequence[ResourceRequirement]:
        """The handles that `execute` finds under their symbols."""
        return ()

    @abstractmethod
    def execute(self, invocation: Invocation) -> torch.Tensor:
        """The op's result, as residues in [0, p). Several threads may call this at once."""


Implementations = Implementation | Iterable[Implementation] | Mapping[str, Implementation]


class ImplementationRegistry(Mapping[str, Implementation]):
    """Implementations by name. An unassigned op goes to the first that supports it."""

    def __init__(self, implementations: Implementations = ()) -> None:
        self._implementations: dict[str, Implementation] = {}
        if isinstance(implementations, Mapping):
            implementations = implementations.values()
        for each in implementations if isinstance(implementations, Iterable) else [implementations]:
            self.register(each)

    def register(self, implementation: Implementation) -> None:
        is_named = all(isinstance(getattr(implementation, each, None), str) for each in ("name", "op_name"))
        if not isinstance(implementation, Implementation) or not is_named:
            raise FheliumError("register an instance of Implementation that has a `name` and an `op_name`")
        context, dialect = native.create_context(), implementation.op_name.partition(".")[0]
        if dialect not in ("fhe", "rns") or not (
            context.dialects[dialect] and context.is_registered_operation(implementation.op_name)
        ):
            raise FheliumError(f"{implementation.op_name!r} is not an op of the fhe or the rns dialect")
        if self._implementations.setdefault(implementation.name, implementation) is not implementation:
            raise FheliumError(f"another implementation is already registered as {implementation.name!r}")

    def __getitem__(self, name: str) -> Implementation:
        return self._implementations[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._implementations)

    def __len__(self) -> int:
        return len(self._implementations)
