"""Passes on a compilation, in C++ or in Python."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch

from fhelium import native
from fhelium.compile._materials import find_weights
from fhelium.compile.approximation import approximate
from fhelium.compile.budget import Budget
from fhelium.compile.compilation import Compilation
from fhelium.compile.facts import find_nonlinear, write_facts
from fhelium.compile.outline import digest_computation
from fhelium.compile.weights import Snapshot, find_live, read_weights
from fhelium.errors import FheliumError


def _measure(compilation: Compilation) -> dict[str, torch.Tensor] | None:
    """Writes the facts, and gives the weights that they are true of. There are none while one is unbound."""
    module, derivation, budget = compilation.program.module, compilation.derivation, compilation.budget
    if budget.samples is None:
        raise FheliumError("the compilation was saved without its examples, so nothing can be measured")
    shapes = find_weights(module)
    live, digests, weights = find_live(shapes, derivation), None, None
    if all(symbol in compilation.material_bindings for symbol in live):
        snapshot = Snapshot(live, compilation.material_bindings)
        digests = snapshot.get_digests()
        are_new = budget.digests is None or any(digests.get(s, d) != d for s, d in budget.digests.items())
        weights = read_weights(shapes, derivation, snapshot.get_tensors())
        write_facts(module, weights, budget.samples, are_weights_new=are_new)
    compilation.budget = Budget(budget.samples, digests)
    return weights


def _are_facts_spent(compilation: Compilation) -> bool:
    """Once scales are assigned, no pass reads facts."""
    return "fhe.statistics" in compilation.program.module.attributes


def _take_fingerprint(compilation: Compilation) -> str | None:
    if compilation.budget.digests is None or compilation.program.level == "rns":
        return None
    return digest_computation(compilation.program.module)


@contextmanager
def hold(compilation: Compilation) -> Iterator[None]:
    """Goes around a run of passes. Whatever changes the IR after it is noticed by the next."""
    if not isinstance(compilation, Compilation):
        raise FheliumError(f"a pass runs on a Compilation, not on a {type(compilation).__name__}")
    compilation.program.verify()
    yield
    compilation.program.fingerprint = compilation.program.fingerprint or _take_fingerprint(compilation)


class Pass(ABC):
    """Changes a compilation in place. It prints as its name and its options.

    Unless it `keeps_values`, the IR that it leaves is verified and, if it changed, measured again.
    """

    name = ""
    keeps_values = False

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

    def __repr__(self) -> str:
        return self.name

    @abstractmethod
    def apply(self, compilation: Compilation) -> None:
        """Runs with the program's context current, and its remarks collected."""

    def run(self, compilation: Compilation) -> None:
        with hold(compilation):
            self.run_held(compilation)

    def run_held(self, compilation: Compilation) -> None:
        program = compilation.program
        if program.fingerprint and _take_fingerprint(compilation) not in (None, program.fingerprint):
            if _are_facts_spent(compilation):
                # Linking then checks the parameters against what the program has become.
                compilation.budget = Budget(compilation.budget.samples)
            else:
                _measure(compilation)
        program.fingerprint = None if self.keeps_values else _take_fingerprint(compilation)
        program.remember()
        context = program.module.context
        with context, program.entry.location, native.collect_remarks(context) as remarks:
            self.apply(compilation)
        compilation.remarks += (*remarks,)
        if not self.keeps_values:
            try:
                program.verify()
            except FheliumError as error:
                raise FheliumError(f"the pass {self.name} left invalid IR: {error}") from None


class NativePass(Pass):
    """One pass of `fhelium-opt`: `NativePass("fhe-place-levels", levels=3)`, or the same as text.

    The two that choose domains and polynomials get the facts that they read, and their outcome is checked.
    """

    keeps_values = True

    def __init__(self, name: str, **options: object) -> None:
        self.text = native.spell_pass(name, **options)
        if len(native.expand_pipeline(self.text)) != 1:
            raise FheliumError(f"{self.text!r} is not a single pass; use Pipeline.parse")
        self.name = self.text.partition("{")[0]

    def __repr__(self) -> str:
        return self.text

    def apply(self, compilation: Compilation) -> None:
        # The C++ passes leave a lower program alone, and so would ignore a new tolerance or ring.
        if self.name == "fhelium-select-slots" and compilation.program.level == "rns":
            raise FheliumError("this compilation is already built; build or capture its source again")
        program, samples = compilation.program, compilation.budget.samples
        needs_facts = program.level == "tensor" and (
            (self.name == "rotom-expand-softmax" and program.find("rotom.softmax"))
            or (self.name == "rotom-approximate" and find_nonlinear(program.entry))
        )
        weights = _measure(compilation) if needs_facts else None
        if self.name == "rotom-approximate" and samples and weights is not None:
            option = re.search(r"tolerance=([^ }]+)", native.expand_pipeline(self.text)[0])
            assert option
            program.module = approximate(program.module, weights, samples, float(option[1]))
        else:
            native.run_pipeline(program.module, self.text)


class PythonPass(Pass):
    """A function of the compilation."""

    def __init__(self, function: Callable[[Compilation], object], name: str | None = None) -> None:
        self.function, self.name = function, name or getattr(function, "__name__", type(function).__name__)

    def apply(self, compilation: Compilation) -> None:
        self.function(compilation)


class MeasureFactsPass(Pass):
    """Evaluates the program on its weights and examples, and writes the facts that later passes read.

    While a weight is unbound it writes none. Passes then use sound bounds, and linking checks the budget.
    """

    name, keeps_values = "measure-facts", True

    def apply(self, compilation: Compilation) -> None:
        level = compilation.program.level
        is_lowered_since = compilation.budget.digests is not None and level != "tensor"
        if not (is_lowered_since or _are_facts_spent(compilation)):
            _measure(compilation)
