"""A program on its way to an executable, with the Tensors that it is bound to."""

from collections.abc import Iterable, Mapping

import torch

from fhelium import native
from fhelium.backend.devices import Device, load_program, open_gpu
from fhelium.backend.implementations import ImplementationRegistry
from fhelium.backend.materials import StorageGuard, read_materials
from fhelium.backend.workspace import BackendWorkspace, ResourceRequirement
from fhelium.ckks.signature import Results, Signature, check_range
from fhelium.compile._materials import Shapes, find_defined, find_referenced, find_weights
from fhelium.compile.budget import Budget
from fhelium.compile.evaluator import Evaluator
from fhelium.compile.executable import Executable, LinkedProgram, refuse_missing
from fhelium.compile.keys import Keys, choose_keys
from fhelium.compile.plaintexts import Plaintexts
from fhelium.compile.ports import Interface, read_signature
from fhelium.compile.program import Program
from fhelium.compile.report import Report, make_report
from fhelium.compile.tables import check_table
from fhelium.compile.weights import find_live, read_weights
from fhelium.errors import FheliumError
from fhelium.frontend.derivation import Derivation
from fhelium.mlir import ir
from fhelium.rotom import Packing

_MOST_THREADS = 1024


class Compilation:
    """`build` gives one that is ready to link, and `capture` one that no pass has run on.

    `material_bindings` maps each symbol to the live Tensor that it stands for. `registry` holds the Python
    implementations that may take over ops. `remarks` say what each op costs, and why each layout won.
    """

    def __init__(
        self,
        program: Program,
        material_bindings: Mapping[str, torch.Tensor],
        interface: Interface,
        derivation: Derivation,
        budget: Budget,
    ) -> None:
        self.program, self.material_bindings = program, dict(material_bindings)
        self.interface, self.derivation, self.budget = interface, derivation, budget
        self.registry = ImplementationRegistry()
        self.remarks: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Compilation(at the {self.program.level} level, {len(self.material_bindings)} bindings)"

    @property
    def signature(self) -> Signature:
        """All that a client needs."""
        return read_signature(self.program, self.interface)

    @property
    def report(self) -> Report:
        return make_report(self.program, self.signature)

    def _find_weights(self) -> Shapes:
        """Those of every level, as the error budget is checked on an earlier one."""
        modules = (*self.program.earlier.values(), self.program.module)
        return {symbol: shape for module in modules for symbol, shape in find_weights(module).items()}

    def find_unbound(self) -> tuple[str, ...]:
        """The symbols that linking needs, and that `material_bindings` lacks."""
        needed = find_live((*self._find_weights(), *find_referenced(self.program.module)), self.derivation)
        return tuple(symbol for symbol in needed if symbol not in self.material_bindings)

    def _check_symbols(self, declared: Iterable[str]) -> None:
        """A binding that nothing would read is a mistake."""
        symbols = self.material_bindings.keys()
        for symbol in symbols & {*find_defined(self.program.module), *self.derivation.results}:
            raise FheliumError(f"@{symbol} is computed from other materials; bind those instead")
        for symbol in symbols - {*declared, *self.derivation.inputs}:
            raise FheliumError(f"material_bindings has {symbol!r}, but the program has no such material")

    def link(
        self,
        keys: Keys = (),
        *,
        device: Device = "cpu",
        threads: int | None = None,
        workspace: BackendWorkspace | None = None,
    ) -> Executable:
        """Compiles the kernels, checks the bindings and encodes the weights. The compilation stays as it is.

        `keys` are laid over the bindings, and `workspace` supplies the handles. Later writes to a bound
        Tensor are seen by the next call. `threads` are the CPU's, and default to torch's setting.
        """
        if threads is None:
            threads = torch.get_num_threads()
        if not isinstance(threads, int) or not 1 <= threads <= _MOST_THREADS:
            raise FheliumError(f"threads must be an integer from 1 to {_MOST_THREADS}, not {threads!r}")
        if not isinstance(workspace, BackendWorkspace | None):
            raise FheliumError(f"workspace must be a BackendWorkspace, not a {type(workspace).__name__}")
        self.program.verify()
        if self.program.level != "rns":
            raise FheliumError(
                f"the program is at the {self.program.level} level; run the rest of the pipeline"
            )

        gpu = open_gpu(device)
        signature, bindings, program = self.signature, dict(self.material_bindings), self.program.clone()
        materials, weights = read_materials(program.module), self._find_weights()
        self._check_symbols(materials)
        chosen = choose_keys(signature, materials, keys)
        resources = {
            op.symbol.value: (workspace or BackendWorkspace()).resolve(
                ResourceRequirement(op.symbol.value, op.result.type.kind)
            )
            for op in program.find("material.resource")
        }
        refuse_missing(
            signature,
            (symbol for symbol in self.find_unbound() if symbol not in chosen),
            (symbol for symbol, resource in resources.items() if resource is None),
        )
        loaded = load_program(program.module, self.registry, gpu)
        roles = {role.symbol for role in signature.keys}
        shared = [
            (s, each.check(bindings[s]))
            for s, each in loaded.plan.materials.items()
            if s in bindings and s not in roles
        ]
        for symbol, tensor in shared:
            check_table(materials[symbol], tensor)
        plaintexts = Plaintexts(
            program, signature, materials, bindings, weights, self.derivation, self.budget
        )
        handles = {symbol: resource.value for symbol, resource in resources.items() if resource}
        linked = LinkedProgram(
            signature, materials, bindings, handles, loaded, gpu is None, plaintexts, StorageGuard(shared)
        )
        return Executable(linked, chosen, keys, threads)

    def simulate(self, *secret_inputs: object) -> Results:
        """Runs the packed program in the clear: the same slots, rotations and polynomials, without noise."""
        signature = self.signature
        inputs = list(zip(signature.inputs, signature.check_inputs(secret_inputs), strict=True))
        # Polynomials are right only for inputs in range.
        for index, (port, tensor) in enumerate(
            inputs if any(p.approximation for p in signature.outputs) else ()
        ):
            check_range(f"input {index}", tensor, port.low, port.high)
        slots = [Packing(port.layout, port.packed_shape).fill(tensor)[None] for port, tensor in inputs]
        found = self._run_clear(self.program.at("fhe"), slots)
        for guard, scaled in zip(signature.guards, found[len(signature.outputs) :], strict=True):
            guard.check(scaled.min().item(), scaled.max().item())
        results = zip(signature.outputs, found, strict=False)
        return signature.restore_results(
            [Packing(port.layout, port.packed_shape).unpack(packed[0]) for port, packed in results]
        )

    def reference(self, *secret_inputs: object) -> Results:
        """What the tolerance refers to: the source program in the clear, computed in float64."""
        if "rotom" not in self.program.earlier:
            return self.simulate(*secret_inputs)
        signature = self.signature
        inputs = zip(signature.inputs, signature.check_inputs(secret_inputs), strict=True)
        batches = [x.reshape(1, *port.packed_shape) for port, x in inputs]
        return signature.restore_results(self._run_clear(self.program.at("rotom"), batches))

    def _run_clear(self, module: ir.Operation, inputs: list[torch.Tensor]) -> list[torch.Tensor]:
        weights = read_weights(find_weights(module), self.derivation, self.material_bindings)
        return Evaluator(weights).run(native.entry_of(module), inputs)
