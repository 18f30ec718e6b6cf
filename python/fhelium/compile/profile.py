"""Cost profiles: how fast a machine runs the kernels."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.mlir import ir
from fhelium.mlir.dialects import fhe, rns


@dataclass(frozen=True)
class NttTiming:
    """The fields of `#rns.timing`."""

    family: str
    width: int
    log_n: int
    time: float


@dataclass(frozen=True)
class Profile:
    """The fields of `#fhe.profile`, in nanoseconds per word, and NTT timings. Its file is this as JSON."""

    ntt: float
    term: float
    sum: float
    stream: float
    transforms: tuple[NttTiming, ...] = ()

    @property
    def times(self) -> tuple[float, ...]:
        return self.ntt, self.term, self.sum, self.stream

    def attach(self, module: ir.Operation) -> None:
        with module.context:
            module.attributes["fhe.profile"] = fhe.ProfileAttr.get(*self.times)
            if self.transforms:
                timings = [rns.TimingAttr.get(*astuple(each)) for each in self.transforms]
                module.attributes["rns.profile"] = ir.ArrayAttr.get(timings)

    def save(self, path: Path) -> None:
        try:
            path.write_text(json.dumps(asdict(self), indent=2) + "\n")
        except OSError as error:
            raise FheliumError(f"cannot write {path}: {error.strerror}") from None


def read_target(target: object) -> Callable[[ir.Operation], None]:
    """What gives a module the profile that `build`'s `target` names."""
    if str(target) == "cpu":
        return lambda module: None
    if str(target).partition(":")[0] == "cuda":
        return lambda module: native.run_pipeline(module, "fhelium-use-gpu-profile")
    if not isinstance(target, str | os.PathLike) or not os.path.isfile(target):
        raise FheliumError(
            f"target {target!r} is neither 'cpu', 'cuda' nor the file of a profile from `fhelium tune`"
        )
    try:
        fields = json.loads(Path(target).read_bytes())
        transforms = tuple(NttTiming(**each) for each in fields.pop("transforms", ()))
        profile = Profile(**{name: float(time) for name, time in fields.items()}, transforms=transforms)
        profile.attach(ir.Module.create(ir.Location.unknown(native.create_context())).operation)
        return profile.attach
    except (FheliumError, OSError, ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        raise FheliumError(f"{target} is not a profile as `fhelium tune` writes it") from None
