"""Runs the public part of a program, and keeps its plaintexts true to the bound Tensors."""

import threading
from collections.abc import Mapping, Sequence

import torch

from fhelium import native
from fhelium.backend.materials import Material, StorageGuard, view_for_kernels
from fhelium.ckks import encoding
from fhelium.ckks.signature import Signature
from fhelium.compile._materials import Shapes, count_inputs
from fhelium.compile.budget import Budget
from fhelium.compile.evaluator import Evaluator
from fhelium.compile.program import Program
from fhelium.compile.tables import check_table
from fhelium.compile.weights import Snapshot, find_live, read_weights
from fhelium.errors import FheliumError
from fhelium.frontend.derivation import Derivation
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe

_ROLES = {"order": fhe.CodecAttr, "twist": fhe.CodecAttr, "rounding": fhe.RoundingAttr}


def _find_operands(encode: ir.Operation, materials: Mapping[str, Material]) -> dict[str, str]:
    """The symbols of an `fhe.encode`'s materials, by the names of the operands."""
    names = [name.value for name in encode.opview.names or ()]
    given, found = dict(zip(names, list(encode.operands)[count_inputs(encode) :], strict=True)), {}
    for name in list(_ROLES)[: 2 + ("stochastic" in encode.attributes)]:
        source = given[name].owner if name in given else None
        symbol = source.symbol.value if getattr(source, "name", "") == "material.ref" else None  # type: ignore[union-attr]
        role = materials[symbol].description if symbol else None
        wanted = {} if name == "rounding" else {"field": name, "slots": encode.operands[0].type.shape[1]}
        if symbol is None or not isinstance(role, _ROLES[name]) or role.parameters != wanted:
            raise FheliumError(
                f"'fhe.encode' lacks its described operand {name}; run PrepareOperationOperandsPass"
            )
        found[name] = symbol
    return found


class _Preparer(Evaluator):
    def __init__(
        self,
        weights: Mapping[str, torch.Tensor],
        operands: Mapping[ir.Value, Mapping[str, torch.Tensor]],
        chain: tuple[int, ...],
    ) -> None:
        super().__init__(weights)
        self.defined: dict[str, torch.Tensor] = {}
        self._operands, self._chain = operands, chain

    def apply(self, op: ir.Operation, operands: Sequence[torch.Tensor]) -> torch.Tensor | None:
        if op.name == "material.define":
            self.defined[op.attributes["symbol"].value] = operands[0][0]
            return None
        if op.name != "fhe.encode":
            return super().apply(op, operands)
        named = {name: tensor.numpy(force=True) for name, tensor in self._operands[op.result].items()}
        rows = encoding.encode(
            operands[0][0].numpy(),
            op.attributes["scale"].value,
            tuple(op.attributes["primes"]),
            op.result.type.shape[1],
            chain=self._chain,
            codec=encoding.Codec(named["order"], named["twist"]),
            rounding=named.get("rounding"),
        )
        return torch.from_numpy(rows)[None]


class Plaintexts:
    """What a program's `@prepare` defines. All clients of one link share these."""

    def __init__(
        self,
        program: Program,
        signature: Signature,
        materials: Mapping[str, Material],
        bindings: Mapping[str, torch.Tensor],
        weights: Shapes,
        derivation: Derivation,
        budget: Budget,
    ) -> None:
        self._program, self._signature, self._materials, self._bindings = (
            program,
            signature,
            materials,
            bindings,
        )
        self._shapes, self._derivation, self._budget = weights, derivation, budget
        self._live = find_live(weights, derivation)
        encodes = native.find(program.module, "fhe.encode")
        users = (*encodes, *native.find(program.module, "material.define"))
        self._functions = {
            op.parent.attributes["sym_name"].value: op.parent.operation for op in users
        }.values()

        self._operands: dict[ir.Value, dict[str, torch.Tensor]] = {}
        tables: dict[str, torch.Tensor] = {}
        states: dict[str, torch.Tensor] = {}
        for op in encodes:
            symbols = _find_operands(op, materials)
            self._operands[op.result] = {name: materials[s].check(bindings[s]) for name, s in symbols.items()}
            for name, symbol in symbols.items():
                (states if name == "rounding" else tables)[symbol] = bindings[symbol]
        for symbol, state in states.items():
            if view_for_kernels(symbol, state).shape != (5,) or not state.is_contiguous():
                raise FheliumError(f"@{symbol} must be five adjacent words")
        self._tables, self.is_stochastic = list(tables), bool(states)
        self._guard = StorageGuard([*tables.items(), *states.items()])
        self._lock = threading.Lock()
        self._current: dict[str, torch.Tensor] | None = None
        self._read()

    def _read(self) -> None:
        for symbol in self._live:
            if symbol in self._materials:
                self._materials[symbol].check(self._bindings[symbol], is_weight=True)
        for symbol in self._tables:
            check_table(self._materials[symbol], self._bindings[symbol])
        snapshot = Snapshot((*self._live, *self._tables), self._bindings)
        weights = read_weights(self._shapes, self._derivation, snapshot.get_tensors())
        digests = snapshot.get_digests()
        self._budget.check(self._program, self._signature, {s: digests[s] for s in self._live}, weights)
        self._snapshot, self._weights, self._current = snapshot, weights, None

    def _encode(self) -> dict[str, torch.Tensor]:
        preparer = _Preparer(self._weights, self._operands, self._signature.parameters.qp_primes)
        for function in self._functions:
            preparer.run(function)
        return preparer.defined

    def get(self) -> Mapping[str, torch.Tensor]:
        """The same object for as long as nothing changes. Calls in flight keep the one that they have."""
        with self._lock:
            self._guard.check()
            if self._snapshot.differs_from(self._bindings):
                self._read()
            if self._current is None or self.is_stochastic:
                self._current = self._encode()
            return self._current
