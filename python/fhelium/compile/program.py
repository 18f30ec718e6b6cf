"""A program's IR, at whichever level the passes have brought it to."""

from collections.abc import Mapping, Sequence
from typing import NoReturn

import torch

from fhelium import native
from fhelium.backend.implementations import TensorRequirement
from fhelium.backend.materials import read_materials
from fhelium.compile import _materials
from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.mlir.dialects import material


class Program:
    """`module` is the IR that passes change. It prints as that.

    `earlier` keeps the last form that the program had at the `rotom` and at the `fhe` level. The clear
    evaluator and the error budget work on those.
    """

    def __init__(self, module: ir.Operation, earlier: Mapping[str, ir.Operation] | None = None) -> None:
        self.module, self.earlier = module, dict(earlier or {})
        self.fingerprint: str | None = None
        """Of the IR that the facts are true of, while others than our own passes may change it."""

    def __str__(self) -> str:
        return str(self.module)

    @property
    def level(self) -> str:
        """One of "tensor", "rotom", "fhe" and "rns"."""
        return native.level_of(self.module)

    @property
    def entry(self) -> ir.Operation:
        """The function that is compiled."""
        return native.entry_of(self.module)

    @property
    def material_descriptions(self) -> dict[str, ir.Attribute]:
        """What each described material is for, as an attribute such as `fhe.KeyAttr`."""
        materials = read_materials(self.module).items()
        return {symbol: each.description for symbol, each in materials if each.description is not None}

    def find(self, name: str) -> list[ir.OpView]:
        """The ops called `name`, in order. They are valid only until the next pass runs."""
        return [op.opview for op in native.find(self.module, name)]

    def add_material(
        self,
        symbol: str,
        shape: Sequence[int | None],
        dtype: torch.dtype = torch.float64,
        *,
        description: ir.Attribute | None = None,
        label: str | None = None,
    ) -> material.MaterialRefOp:
        """Declares a material, and refers to it at the top of the entry.

        If `symbol` is taken it gets a fresh variant, which is the reference's `symbol.value`.
        """
        need = TensorRequirement(shape, dtype, description, label=label)
        declared, entry = _materials.declare(self.module, symbol, need), self.entry
        with entry.context, entry.location, ir.InsertionPoint.at_block_begin(entry.regions[0].blocks[0]):
            return material.MaterialRefOp(declared.attributes["type"].value, declared.sym_name.value)

    def verify(self) -> None:
        with native.diagnosed():
            self.module.verify()

    def __reduce__(self) -> NoReturn:
        raise FheliumError(
            "a compilation is not pickled or copied; use save_compilation and load_compilation"
        )

    def _is_at(self, level: str) -> bool:
        # The analyses know nothing of an op that an implementation has taken over.
        return self.level == level and not native.find(self.module, "material.invoke")

    def remember(self) -> None:
        """Called before each pass, which may take the program to a lower level."""
        for level in ("rotom", "fhe"):
            if self._is_at(level):
                self.earlier[level] = native.clone(self.module)

    def at(self, level: str) -> ir.Operation:
        """The program as it is, or last was, at `level`."""
        if self._is_at(level):
            return self.module
        if level not in self.earlier:
            raise FheliumError(
                f"the program is at the {self.level} level, and has not been at the {level} level"
            )
        return self.earlier[level]

    def clone(self) -> "Program":
        return Program(native.clone(self.module), self.earlier)
