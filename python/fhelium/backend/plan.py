"""Launch plans: `rns` programs compiled to kernels, with their tables."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from fhelium import native
from fhelium.backend.memory import RowPool, Rows
from fhelium.backend.ntt.tables import twiddles
from fhelium.backend.rns.tables import permutation
from fhelium.errors import FheliumError
from fhelium.mlir import ir

_ISAS = ("host", "avx512-ifma", "avx512", "avx2", "neon", "scalar")
_tables: WeakValueDictionary[object, NDArray[Any]] = WeakValueDictionary()


def selected_isa() -> str:
    isa = os.environ.get("FHELIUM_ISA") or "host"
    if isa not in _ISAS:
        raise FheliumError(f"FHELIUM_ISA is {isa!r}; choose one of {', '.join(_ISAS)}")
    return isa


def _cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return Path(os.environ.get("FHELIUM_CACHE") or home / "fhelium")


def _provide_table(degree: int, description: dict[str, Any]) -> NDArray[Any] | None:
    """The table that `description` asks for, shared by all plans, or None if it is no table."""
    if "encoding" not in description and "galois" not in description:
        return None
    key = degree, tuple(description.items())
    table = _tables.get(key)
    if table is None:
        table = _tables[key] = (twiddles if "encoding" in description else permutation)(degree, **description)
    return table


def check_rows(name: str, rows: object, shape: tuple[int, ...]) -> None:
    """Kernels trust their pointers, so every buffer passes through here."""
    if not (
        isinstance(rows, np.ndarray)
        and rows.dtype == np.int64
        and rows.shape == shape
        and rows.strides[1] == rows.itemsize
        and rows.flags.aligned
    ):
        raise FheliumError(f"{name} must be int64 rows of shape {list(shape)}, with adjacent words")


class LaunchPlan:
    """Machine code for one program. Several threads may run it at once."""

    def __init__(self, module: ir.Operation, inputs: int) -> None:
        """Lowers `module`, whose entry takes `inputs` arguments, in place."""
        native.run_pipeline(module, "fhelium-to-plan", isa=selected_isa())
        self._plan = native.library.Plan(module, str(_cache_folder()))
        entry = native.entry_of(module)
        shapes = [tuple(argument.type.shape) for argument in entry.regions[0].blocks[0].arguments]
        self._input_shapes = shapes[:inputs]
        self._pools = [RowPool(*shape) for shape in shapes[inputs:]]

        symbols = ir.SymbolTable(module)
        self._symbols: list[str] = []
        self._tables: dict[str, NDArray[Any]] = {}
        self._shapes: dict[str, tuple[int, ...]] = {}
        for op in native.operations(entry):
            if op.name != "material.ref":
                continue
            symbol, shape = op.attributes["symbol"].value, tuple(op.result.type.shape)
            self._symbols.append(symbol)
            declared = symbols[symbol].attributes
            description = native.fields(declared["description"]) if "description" in declared else {}
            table = _provide_table(shape[1], description)
            if table is None:
                self._shapes[symbol] = shape
            else:
                self._tables[symbol] = table

    def bind(self, materials: Mapping[str, Rows]) -> list[NDArray[Any]]:
        """Checks `materials` and adds the tables, for `run`."""
        for symbol, shape in self._shapes.items():
            check_rows(f"the material @{symbol}", materials.get(symbol), shape)
        return [materials[s] if s in self._shapes else self._tables[s] for s in self._symbols]

    def run(
        self,
        inputs: Sequence[Rows],
        *,
        bound: list[NDArray[Any]] | None = None,
        out: Sequence[Rows] | None = None,
        threads: int = 1,
    ) -> Sequence[Rows]:
        """The program's results. `bound` comes from `bind`, and `out` supplies their memory."""
        if len(inputs) != len(self._input_shapes):
            raise FheliumError(f"the program takes {len(self._input_shapes)} input(s), not {len(inputs)}")
        for rows, shape in zip(inputs, self._input_shapes, strict=True):
            check_rows("an input", rows, shape)
        if out is None:
            out = [pool.take() for pool in self._pools]
        else:
            for rows, pool in zip(out, self._pools, strict=True):
                check_rows("an output", rows, pool.shape)
        self._plan.run([*inputs, *out, *(self.bind({}) if bound is None else bound)], threads)
        return out
