"""A compiled program's IR, and what can be read off it."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from fhelium import native
from fhelium.backend.memory import Rows
from fhelium.ckks import encoding
from fhelium.ckks.parameters import Parameters
from fhelium.ckks.signature import Input, KeyRole, Output, Signature
from fhelium.compile.evaluator import Evaluator
from fhelium.frontend.source import Source, TensorType
from fhelium.mlir import ir
from fhelium.rotom import Packing


class _Preparer(Evaluator):
    """Runs the public part of a program, and keeps the plaintexts that it defines."""

    def __init__(self, materials: Mapping[str, torch.Tensor]) -> None:
        super().__init__(materials)
        self.defined: dict[str, Rows] = {}

    def apply(self, op: ir.Operation, operands: Sequence[torch.Tensor]) -> torch.Tensor | None:
        if op.name == "material.define":
            self.defined[op.attributes["symbol"].value] = operands[0].numpy()
            return None
        if op.name == "fhe.encode":
            scale, primes = op.attributes["scale"].value, tuple(op.attributes["primes"])
            return torch.from_numpy(
                encoding.encode(operands[0][0].numpy(), scale, primes, op.result.type.shape[1])
            )
        return super().apply(op, operands)


def _describe_port(
    source: TensorType, ciphertext: ir.Type, attributes: Mapping[str, ir.Attribute]
) -> dict[str, Any]:
    packed, kind = attributes["fhe.tensor"].value, native.fields(ciphertext)
    return {
        "shape": source.shape,
        "dtype": source.dtype,
        "packed_shape": tuple(packed.shape),
        "layout": str(packed.encoding),
        **{name: kind[name] for name in ("count", "level", "scale")},
    }


class Program:
    """One program as three MLIR modules, `rotom`, `fhe` and `rns`. It prints as the second."""

    def __init__(self, rotom: ir.Operation, **options: object) -> None:
        """Lowers a copy of `rotom`, with the options of `--fhelium-to-fhe`."""
        self.options = options
        self.rotom, self.fhe = rotom, native.clone(rotom)
        native.run_pipeline(self.fhe, "fhelium-to-fhe", **options)
        self.rns = native.clone(self.fhe)
        native.run_pipeline(self.rns, "convert-fhe-to-rns")

    def __str__(self) -> str:
        return str(self.fhe)

    def read_signature(self, source: Source) -> Signature:
        entry = native.entry_of(self.fhe)
        function = entry.attributes["function_type"].value
        inputs, outputs, keys = [], [], []
        for index, (secret, kind) in enumerate(zip(source.inputs, function.inputs, strict=True)):
            attributes = native.argument_attributes(entry, index)
            limits = native.fields(attributes["material.range"])
            inputs.append(
                Input(**_describe_port(secret.type, kind, attributes), position=secret.position, **limits)
            )
        for index, (result, kind) in enumerate(zip(source.results, function.results, strict=True)):
            attributes = native.result_attributes(entry, index)
            precision = native.fields(attributes["fhe.precision"])
            outputs.append(Output(**_describe_port(result, kind, attributes), **precision))
        for op in native.operations(self.rns):
            if op.name == "material.declare" and "description" in op.attributes:
                key = native.fields(op.attributes["description"])
                if "level" in key:
                    keys.append(KeyRole(op.attributes["sym_name"].value, key.get("step"), key["level"]))
        parameters = Parameters(**native.fields(self.fhe.attributes["fhe.parameters"]))
        return Signature(parameters, (*inputs,), (*outputs,), (*keys,), source.returns_tuple)

    def encode_weights(self, weights: Mapping[str, torch.Tensor]) -> dict[str, Rows]:
        """The plaintexts that the `rns` module reads, by symbol."""
        preparer = _Preparer(weights)
        for function in native.operations(self.rns):
            is_defined = function.name == "func.func" and len(function.regions[0].blocks) > 0
            if is_defined and any(op.name == "material.define" for op in native.operations(function)):
                preparer.run(function)
        return preparer.defined

    def evaluate(
        self, signature: Signature, weights: Mapping[str, torch.Tensor], inputs: Sequence[torch.Tensor]
    ) -> list[torch.Tensor]:
        """Runs the `rotom` module on clear tensors, without regard to layouts."""
        batches = [x.reshape(1, *port.packed_shape) for port, x in zip(signature.inputs, inputs, strict=True)]
        return Evaluator(weights).run(native.entry_of(self.rotom), batches)

    def simulate(
        self, signature: Signature, weights: Mapping[str, torch.Tensor], inputs: Sequence[torch.Tensor]
    ) -> list[torch.Tensor]:
        """Runs the `fhe` module on clear slots."""
        slots = [
            Packing(port.layout, port.packed_shape).fill(tensor)[None]
            for port, tensor in zip(signature.inputs, inputs, strict=True)
        ]
        results = Evaluator(weights).run(native.entry_of(self.fhe), slots)
        return [
            Packing(port.layout, port.packed_shape).unpack(packed[0])
            for port, packed in zip(signature.outputs, results, strict=True)
        ]
