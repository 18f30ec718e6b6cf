"""A list of passes that can be edited, cut, printed and timed."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TextIO

from fhelium import native
from fhelium.compile.compilation import Compilation
from fhelium.compile.passes import NativePass, Pass, PythonPass, hold
from fhelium.errors import FheliumError

PassLike = Pass | str | Callable[[Compilation], object]
"""Text stands for the C++ passes that it names, and a function for a `PythonPass`."""

Place = int | str | Pass
"""A position, a pass, or the name of the first pass that has it."""


@dataclass(frozen=True)
class Timings:
    """The name and the seconds of each pass that ran. It prints as a table."""

    passes: tuple[tuple[str, float], ...]

    @property
    def total(self) -> float:
        return sum(seconds for _, seconds in self.passes)

    def __str__(self) -> str:
        return "\n".join(
            f"{seconds * 1e3:10.1f} ms  {name}" for name, seconds in (*self.passes, ("total", self.total))
        )


def _to_passes(entries: Iterable[PassLike]) -> list[Pass]:
    passes: list[Pass] = []
    for entry in entries:
        if isinstance(entry, str):
            passes += map(NativePass, native.expand_pipeline(entry))
        elif isinstance(entry, Pass):
            passes.append(entry)
        elif callable(entry) and not isinstance(entry, type):
            passes.append(PythonPass(entry))
        else:
            raise FheliumError(f"a pipeline holds passes, their names and functions, not {entry!r}")
    return passes


class Pipeline:
    """`passes` is a plain list. The editing methods change it in place."""

    def __init__(self, passes: PassLike | Iterable[PassLike] = ()) -> None:
        self.passes = _to_passes(
            passes if isinstance(passes, Iterable) and not isinstance(passes, str) else [passes]
        )

    @staticmethod
    def parse(text: str, **options: object) -> "Pipeline":
        """The single C++ passes of a pipeline as `fhelium-opt` takes it, such as "fhelium-to-fhe"."""
        return Pipeline([native.spell_pass(text, **options)])

    def __iter__(self) -> Iterator[Pass]:
        return iter(self.passes)

    def __len__(self) -> int:
        return len(self.passes)

    def __repr__(self) -> str:
        return "\n".join(f"{index:3}  {each!r}" for index, each in enumerate(self.passes))

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.passes]

    def index(self, place: Place) -> int:
        try:
            if isinstance(place, int):
                return range(len(self.passes))[place]
            return self.names.index(place) if isinstance(place, str) else self.passes.index(place)
        except (IndexError, ValueError):
            raise FheliumError(
                f"the pipeline has no pass {place!r}; it has {', '.join(self.names)}"
            ) from None

    def append(self, *passes: PassLike) -> None:
        self.passes += _to_passes(passes)

    def insert_before(self, place: Place, *passes: PassLike) -> None:
        index = self.index(place)
        self.passes[index:index] = _to_passes(passes)

    def insert_after(self, place: Place, *passes: PassLike) -> None:
        index = self.index(place) + 1
        self.passes[index:index] = _to_passes(passes)

    def replace(self, place: Place, *passes: PassLike) -> None:
        index = self.index(place)
        self.passes[index : index + 1] = _to_passes(passes)

    def remove(self, place: Place) -> None:
        self.replace(place)

    def split_after(self, place: Place) -> tuple["Pipeline", "Pipeline"]:
        """The passes up to and including that one, and the rest."""
        index = self.index(place) + 1
        return Pipeline(self.passes[:index]), Pipeline(self.passes[index:])

    def run(self, compilation: Compilation, *, print_to: TextIO | None = None) -> Timings:
        """Runs each pass in turn. `print_to` receives the IR after each."""
        if print_to is not None and not hasattr(print_to, "write"):
            raise FheliumError(f"print_to is an open text file such as sys.stderr, not {print_to!r}")
        times = []
        with hold(compilation):
            for each in self.passes:
                start = time.perf_counter()
                each.run_held(compilation)
                times.append((each.name, time.perf_counter() - start))
                if print_to is not None:
                    print(f"// ----- after {each!r}\n{compilation.program}", file=print_to)
        return Timings((*times,))
