"""What a client must know of a program. It holds no weights."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import torch

from fhelium.ckks.parameters import Parameters
from fhelium.ckks.sampling import SEED_BYTES
from fhelium.errors import FheliumError
from fhelium.tensors import to_doubles

Results = torch.Tensor | tuple[torch.Tensor, ...]


@dataclass(frozen=True)
class Port:
    """An encrypted tensor: `shape` is the source's, which the client reshapes to `packed_shape`."""

    shape: tuple[int, ...]
    dtype: torch.dtype
    packed_shape: tuple[int, ...]
    layout: str
    count: int
    level: int
    scale: float


@dataclass(frozen=True)
class Input(Port):
    """`position` is its place among the source's arguments, public ones included."""

    position: int
    low: float
    high: float


@dataclass(frozen=True)
class Output(Port):
    """`allowed` to `approximation` are those of `#fhe.precision`."""

    allowed: float
    noise: float
    bound: float
    limit: float
    limbs: int
    approximation: float


@dataclass(frozen=True)
class Guard(Output):
    """The operand of a polynomial, which a response holds too. `low` to `slack` are those of `#fhe.guard`."""

    low: float
    high: float
    reach: float
    slack: float
    where: str = field(repr=False, compare=False)

    def check(self, least: float, greatest: float) -> None:
        """Raises unless the slots, from `least` to `greatest`, are in the domain. NaN is an overflow."""
        if -self.reach <= least and greatest <= self.reach:
            return
        value = self.low + (max(least, greatest, key=abs) + 1) / 2 * (self.high - self.low)
        fate = "overflowed" if math.isnan(value) else f"reached {value:.3g}"
        raise FheliumError(
            f"{self.where or 'a function'}: its operand {fate}, outside [{self.low:.3g}, {self.high:.3g}] "
            "where its approximation is right, so the results are void; include such inputs in "
            "`calibration`, or widen the domain that the source gives, and build again"
        )


@dataclass(frozen=True)
class KeyRole:
    """A key that rotates left by `step` or, without one, relinearises, up to `level`."""

    symbol: str
    step: int | None
    level: int


@dataclass(frozen=True)
class Signature:
    parameters: Parameters
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    keys: tuple[KeyRole, ...]
    returns_tuple: bool
    guards: tuple[Guard, ...] = ()

    @cached_property
    def request_format(self) -> str:
        """Equal for two programs exactly if they take the same requests."""
        return hashlib.sha256(repr((self.parameters, self.inputs)).encode()).hexdigest()

    @cached_property
    def response_format(self) -> str:
        return hashlib.sha256(repr((self.parameters, self.outputs + self.guards)).encode()).hexdigest()

    @property
    def key_bytes(self) -> int:
        """The keys with their residues bit-packed, and a seed for each uniform half."""
        parameters = self.parameters
        return sum(
            SEED_BYTES
            + len(parameters.digits_at(key.level))
            * parameters.packed_bytes(parameters.primes_at(key.level) + parameters.p)
            for key in self.keys
        )

    @property
    def request_bytes(self) -> int:
        """The same for one request."""
        parameters = self.parameters
        return sum(
            port.count * (SEED_BYTES + parameters.packed_bytes(parameters.primes_at(port.level)))
            for port in self.inputs
        )

    def check_inputs(self, values: tuple[object, ...]) -> list[torch.Tensor]:
        """`values` in float64, once they are known to have the right shapes and to be finite."""
        if len(values) != len(self.inputs):
            raise FheliumError(f"the program takes {len(self.inputs)} secret input(s), not {len(values)}")
        return [to_doubles(f"input {i}", values[i], port.shape) for i, port in enumerate(self.inputs)]

    def restore_results(self, values: Sequence[torch.Tensor]) -> Results:
        """`values` with the source's shapes and dtypes, and as a tuple only if it returns one."""
        results = tuple(
            value.reshape(port.shape).to(port.dtype).contiguous()
            for value, port in zip(values, self.outputs, strict=True)
        )
        return results if self.returns_tuple else results[0]


def check_range(name: str, tensor: torch.Tensor, low: float, high: float) -> None:
    values = tensor.numpy()
    least, greatest = values.min(), values.max()
    # A float32 that stands for an end of the range may lie just past it.
    slack = 2**-23 * max(-low, high)
    if least < low - slack or greatest > high + slack:
        raise FheliumError(
            f"{name} holds {least if least < low - slack else greatest:.9g}, outside its range "
            f"[{low:.9g}, {high:.9g}]; widen the range by building with "
            "fhelium.Secret(example, range=(low, high))"
        )
