"""Passes on a compilation, in C++ or in Python."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from fhelium import native
from fhelium.compile._materials import find_weights
from fhelium.compile.budget import Budget
from fhelium.compile.compilation import Compilation
from fhelium.compile.facts import write_facts
from fhelium.compile.weights import Snapshot, find_live, read_weights
from fhelium.errors import FheliumError


class Pass(ABC):
    """Changes a compilation in place. It prints as its name and its options."""

    name: str

    def __repr__(self) -> str:
        return self.name

    @abstractmethod
    def apply(self, compilation: Compilation) -> None: ...

    def run(self, compilation: Compilation) -> None:
        """`apply`, with the program's context current and its remarks collected."""
        if not isinstance(compilation, Compilation):
            raise FheliumError(f"a pass runs on a Compilation, not on a {type(compilation).__name__}")
        program = compilation.program
        program.remember()
        with (
            program.module.context,
            program.entry.location,
            native.collect_remarks(program.module.context) as remarks,
        ):
            self.apply(compilation)
        compilation.remarks += (*remarks,)


class NativePass(Pass):
    """One pass of `fhelium-opt`: `NativePass("fhe-place-levels", levels=3)`, or the same as text."""

    def __init__(self, name: str, **options: object) -> None:
        self.text = native.spell_pass(name, **options)
        if len(native.expand_pipeline(self.text)) != 1:
            raise FheliumError(f"{self.text!r} is not a single pass; use Pipeline.parse")
        self.name = self.text.partition("{")[0]

    def __repr__(self) -> str:
        return self.text

    def apply(self, compilation: Compilation) -> None:
        native.run_pipeline(compilation.program.module, self.text)


class PythonPass(Pass):
    """A function of the compilation. The IR that it leaves is verified."""

    def __init__(self, function: Callable[[Compilation], object], name: str | None = None) -> None:
        self.function, self.name = function, name or getattr(function, "__name__", type(function).__name__)

    def apply(self, compilation: Compilation) -> None:
        self.function(compilation)
        try:
            with native.diagnosed():
                compilation.program.module.verify()
        except FheliumError as error:
            raise FheliumError(f"the pass {self.name} left invalid IR: {error}") from None


class MeasureFactsPass(Pass):
    """Evaluates the program on its weights and examples, and writes the facts that later passes read.

    While a weight is unbound it writes none. Passes then use sound bounds, and linking checks the budget.
    """

    name = "measure-facts"

    def apply(self, compilation: Compilation) -> None:
        module, derivation, samples = (
            compilation.program.module,
            compilation.derivation,
            compilation.budget.samples,
        )
        is_measured = compilation.budget.digests is not None and compilation.program.level != "tensor"
        if is_measured or "fhe.statistics" in module.attributes or compilation.program.level == "rns":
            return
        if samples is None:
            raise FheliumError("the compilation was saved without its examples, so nothing can be measured")
        shapes = find_weights(module)
        live = find_live(shapes, derivation)
        if all(symbol in compilation.material_bindings for symbol in live):
            snapshot = Snapshot(live, compilation.material_bindings)
            write_facts(module, read_weights(shapes, derivation, snapshot.get_tensors()), samples)
            compilation.budget = Budget(samples, snapshot.get_digests())
