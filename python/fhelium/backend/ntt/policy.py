"""Which NTT a program runs."""

from dataclasses import dataclass

from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.mlir.dialects import rns

_WIDTHS = {"prepared": (4, 8, 16), "compact": (4, 8, 16), "radix": (4, 8, 16), "indexed": (2,)}


@dataclass(frozen=True)
class NttBackendPolicy:
    """A family with its width: how many words a group of stages joins, or the strict radix.

    The families are "prepared", "compact" and "indexed", which are radix-2, and "radix". Without a
    width, selection chooses one.
    """

    family: str
    width: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.family, str) or self.family not in _WIDTHS:
            raise FheliumError(f"the NTT family is one of {', '.join(_WIDTHS)}, not {self.family!r}")
        widths = _WIDTHS[self.family]
        if self.width is not None and not (isinstance(self.width, int) and self.width in widths):
            raise FheliumError(
                f"the width of the {self.family} family is one of {widths}, not {self.width!r}"
            )

    def __str__(self) -> str:
        return f"{self.family} {self.width}" if self.width else self.family

    @staticmethod
    def all() -> list["NttBackendPolicy"]:
        return [NttBackendPolicy(family, width) for family, widths in _WIDTHS.items() for width in widths]

    @property
    def radix(self) -> int | None:
        """What the tables depend on besides the family. Group widths share theirs."""
        return self.width if self.family == "radix" else None

    def fits(self, log_n: int) -> bool:
        """A strict radix needs a whole number of digits."""
        return not self.radix or log_n % (self.radix.bit_length() - 1) == 0

    def to_attribute(self, context: ir.Context | None = None) -> ir.Attribute:
        """The `rns.schedule` that pins an op to this policy."""
        return rns.ScheduleAttr.get(self.family, self.width, context=context)
